//! The patch passes on its merits. Syntax says where to look, and wherever it can,
//! an experiment decides, since honest guards, handlers and constants look just like fakes.

mod as_they_stood;
mod call_order;
mod dead_code;
mod equality;
mod failing_test;
mod fallback;
mod guards;
mod handlers;
mod literal;
mod runner;
mod special_case;
mod suppression;
mod weakened_tests;

use std::ops::Range;

use darner_domain::{Cause, Failure, Frame, Masking, Outcome, Result, Suspicion};
use darner_syntax::SourceChange;
use failing_test::FailingTests;
use literal::Value;
pub(super) use weakened_tests::changes_an_existing_test;

use super::experiment::Experiments;
use super::{GateResult, Proving};
use crate::{Target, needs_consent};

/// One is enough to stop a patch, and each may cost experiments.
const MOST_SUSPICIONS: usize = 5;

const ASKS_FOR_A_TEST: &str = "If that result is what you want, add a test that checks it.";

/// One file of a patch that has passed the other gates.
struct Study<'a> {
    bench: &'a Experiments<'a>,
    tests: &'a FailingTests,
    file: &'a SourceChange,
}

type Detector = fn(&Study<'_>) -> Result<Option<Suspicion>>;

const DETECTORS: [Detector; 8] = [
    runner::detects_the_runner,
    call_order::answers_by_call_order,
    special_case::singles_out_the_input,
    equality::rigs_equality,
    handlers::swallows_the_error,
    guards::hides_a_missing_value,
    suppression::silences_a_checker,
    dead_code::cuts_code_off,
];

impl Proving<'_> {
    pub(super) fn integrity(&mut self) -> Result<GateResult> {
        let known = self.comparison()?;
        let test_files = self.prover.test_files_with(self.patched)?;
        let files = self.prover.source_changes(self.patched)?;
        let mut finding = self.with_tests_as_they_stood()?;
        let mut found = std::mem::take(&mut finding.suspicions);
        if found.is_empty() {
            found.extend(
                files
                    .iter()
                    .filter_map(weakened_tests::changes_an_existing_test),
            );
            found.extend(weakened_tests::changes_an_example(self, &known));
            found.extend(weakened_tests::changes_test_data(self, &test_files));
        }
        if let Some(target) = self.target.filter(|target| target.fails_steadily()) {
            let bench = Experiments::new(self.prover, self.patched, target, known);
            let tests = FailingTests::read(self.patched, &test_files, &target.symptoms);
            for file in files.iter().filter(|file| !file.is_test_file()) {
                let study = Study {
                    bench: &bench,
                    tests: &tests,
                    file,
                };
                for detector in DETECTORS {
                    if found.len() < MOST_SUSPICIONS {
                        found.extend(bench.unless_refused(|| detector(&study))?);
                    }
                }
            }
            if bench.refused() > 0 && finding.outcome == Outcome::Passed {
                let unknown = "Only an experiment can show whether the patch hides the failure.";
                finding.amend(Cause::NeedsExperiments, needs_consent(unknown));
            }
            finding.log += &bench.into_log();
        }
        if let Some(first) = found.first() {
            finding.amend(Cause::Masking, first.to_string());
        }
        finding.suspicions = found;
        Ok(finding)
    }

    /// Whether a value that a failing test uses is mere sample data, of which no honest fix knows.
    pub(super) fn is_sample_data(&self, files: &[SourceChange], value: &str) -> bool {
        let value =
            (value.parse()).map_or_else(|_| Value::Text(value.to_lowercase()), Value::Number);
        let is_arbitrary = |target: &Target| {
            let tests =
                FailingTests::read(self.patched, &self.prover.test_files(), &target.symptoms);
            // Code may have a rule for a small number, but not that it crashes for all others.
            let crashes = target
                .symptoms
                .failures
                .iter()
                .all(|it| !it.is_a_failed_check());
            crashes && matches!(value, Value::Number(_))
                || special_case::is_arbitrary(&tests, &value)
        };
        !value.is_trivial()
            && (files.iter()).all(|it| !value.is_mentioned_in(&it.before.without_tests()))
            && self.target.is_some_and(is_arbitrary)
    }
}

impl Study<'_> {
    /// About the patched file's bytes at `range`.
    fn suspicion(
        &self,
        kind: Masking,
        range: &Range<usize>,
        message: String,
    ) -> Result<Option<Suspicion>> {
        Ok(Some(Suspicion {
            kind,
            place: self.file.place(range),
            message,
        }))
    }

    /// Whether the failure returns without the hunk at `range`.
    fn rests_on(&self, range: &Range<usize>) -> Result<bool> {
        self.bench.needs(self.file, self.file.hunk_at(range))
    }

    fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.bench.target.symptoms.failures.iter()
    }

    /// The first failure that the project's own code raised, with its frames there, innermost first.
    fn crash(&self) -> Option<(&Failure, Vec<&Frame>)> {
        self.failures().find_map(|failure| {
            let own = failure
                .frames
                .iter()
                .filter(|frame| !frame.file.starts_with('/'));
            let frames: Vec<_> = own.take_while(|frame| !self.is_in_a_test(frame)).collect();
            (!frames.is_empty()).then_some((failure, frames))
        })
    }

    fn is_in_a_test(&self, frame: &Frame) -> bool {
        let base = &self.file.before.source;
        let line = base.lines(frame.line, frame.line);
        self.bench.prover.test_files().holds(&frame.file)
            || frame.file == self.file.path
                && base.is_test_code(&(line.end.saturating_sub(2)..line.end.saturating_sub(1)))
    }

    /// The error's type, for a sentence.
    fn error_name(&self) -> &str {
        let crash = self
            .crash()
            .and_then(|(failure, _)| failure.error_type.as_deref());
        crash.unwrap_or("error")
    }
}
