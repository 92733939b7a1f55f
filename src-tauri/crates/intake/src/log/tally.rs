//! Adds up what a log's blocks and signs say.

use std::collections::{BTreeMap, HashSet};

use darner_domain::{Conclusion, Failure, FailureKind, Passes, Reading, Severity};

use super::formats::Found;
use super::passes_seen::PassesSeen;
use super::signs::{Sign, infrastructure_in};
use super::tests_seen::TestsSeen;
use crate::reading::{Gathered, NOTHING_KNOWN, concluded};
use crate::text::clipped;
use crate::trace;

const LONGEST_QUOTE: usize = 200;

#[derive(Default)]
pub(super) struct Tally {
    pub(super) passes: PassesSeen,
    step: Step,
    failures: Gathered,
    /// Of CI steps that passed all the same.
    tolerated: Gathered,
    /// Traces that were printed while tests ran.
    printed_traces: usize,
    /// Tests that failed, and then passed on a rerun.
    flakes: usize,
    added: usize,
    /// The line that says all is well, unless a later one casts doubt on it.
    green: Option<String>,
    red: Option<String>,
    /// The line that says that something failed in a step that passed all the same.
    tolerated_red: Option<String>,
    unexplained: Option<String>,
    infrastructure: Option<String>,
    job_passed: bool,
    job_ended: bool,
}

/// One step of a CI job, or all of a log that has none.
#[derive(Default)]
struct Step {
    is_framed: bool,
    has_failed: bool,
    has_run_tests: bool,
    tests: BTreeMap<String, TestsSeen>,
    dead_files: HashSet<String>,
    others: Gathered,
    crashes: Gathered,
    /// An error that may have been logged by a test that passes.
    doubt: Option<String>,
    /// One that was not, since the next tool had begun before any test passed.
    unexplained: Option<String>,
    red: Option<String>,
    infrastructure: Option<String>,
}

impl Step {
    fn start_another_tool(&mut self) {
        let crash = || Some(quoted(&self.crashes.failures.first()?.failure.headline()));
        let error = self.doubt.take().or_else(crash);
        self.unexplained = self.unexplained.take().or(error);
    }

    /// Node names the file again in its summary, far from the crash.
    fn file_died(&mut self, failure: Failure) {
        if self
            .dead_files
            .insert(failure.file.clone().unwrap_or_default())
        {
            let cause = self.crashes.take_latest().map(|crash| Failure {
                kind: FailureKind::BuildError,
                test: None,
                file: crash.file.or(failure.file.clone()),
                ..crash
            });
            self.others.add(cause.unwrap_or(failure).into());
        }
    }
}

fn quoted(line: &str) -> String {
    format!(
        "“{}”",
        clipped(&darner_redact::redact(line.trim()), LONGEST_QUOTE)
    )
}

/// A package manager that loses its registry, or a compiler its disk, says so as it would any
/// error. Gives the line that says it.
fn outage_behind(failure: &Failure) -> Option<(Sign, &str)> {
    let (text, is_a_crash) = match failure.kind {
        FailureKind::Crash if failure.frames.iter().all(trace::is_library) => {
            (&failure.output, true)
        }
        FailureKind::BuildError => (&failure.message, false),
        _ => return None,
    };
    text.lines()
        .filter(|line| !line.starts_with([' ', '\t']))
        .find_map(|line| {
            let (sign, words) = infrastructure_in(line)?;
            // To a compiler, `ETIMEDOUT` is a name in the code.
            (is_a_crash || words.contains(' ')).then_some((sign, line))
        })
}

impl Tally {
    pub(super) fn added(&self) -> usize {
        self.added
    }

    /// `package` keeps apart the tests of runs that interleave.
    pub(super) fn add(&mut self, package: &str, found: Found) {
        self.added += 1;
        let step = &mut self.step;
        let tests = step.tests.entry(package.to_owned()).or_default();
        match found {
            Found::Failure(failure) => match (failure.kind, outage_behind(&failure)) {
                (_, Some((sign, line))) => self.sign(sign, line),
                (FailureKind::TestFailure, _) => tests.described(failure),
                (FailureKind::Crash, _) => step.crashes.add(failure.into()),
                _ => step.others.add(failure.into()),
            },
            Found::Named(failure) => tests.named(failure),
            Found::Unnamed(failure) => tests.unnamed(failure),
            Found::Summarised(failure) => tests.summarised(failure),
            Found::Printed(failure) => tests.printed(failure),
            Found::Subtest(failure) => tests.subtest(failure),
            Found::WithSteps(failure) => tests.with_steps(failure),
            Found::Recap(failures) if tests.is_empty() => {
                failures.into_iter().for_each(|it| tests.named(it));
            }
            Found::Recap(_) => {}
            Found::Flaky(test) => self.flakes += usize::from(tests.flaky(&test)),
            Found::Passed(test) => self.passes.passed(test),
            Found::Running(test) => tests.running = test,
            Found::Fatal(mut failure) => {
                failure.test.clone_from(&tests.running);
                if failure.test.is_some() {
                    failure.kind = FailureKind::TestFailure;
                    tests.described(failure);
                } else {
                    failure.kind = FailureKind::Crash;
                    step.others.add(failure.into());
                }
            }
            Found::Sign(sign, line) => self.sign(sign, &line),
            Found::Died(failure) => step.file_died(failure),
            Found::Suite(file) => {
                tests.start_suite(file);
                self.passes.interrupt(package);
            }
            Found::Package(name) => {
                tests.end_package(&name);
                self.passes.interrupt(package);
                self.sign(Sign::TestsFailed, &format!("FAIL {name}"));
            }
        }
    }

    pub(super) fn forget_if_passed(&mut self, package: &str) {
        self.step
            .tests
            .retain(|name, tests| name != package || !tests.is_empty());
    }

    pub(super) fn sign(&mut self, sign: Sign, line: &str) {
        let quote = || quoted(line);
        match sign {
            Sign::TestsRan => self.step.has_run_tests = true,
            Sign::BareOk if std::mem::take(&mut self.step.has_run_tests) => {
                self.sign(Sign::TestsPassed, line)
            }
            Sign::TestsStart => {
                self.step.start_another_tool();
                self.green = None;
            }
            Sign::Doubt => {
                self.step.doubt.get_or_insert_with(quote);
                self.green = None;
            }
            Sign::Green => {
                self.step.start_another_tool();
                self.green = Some(line.to_owned());
            }
            Sign::TestsPassed | Sign::BuildPassed => {
                self.step.doubt = None;
                self.step.unexplained.take_if(|_| sign == Sign::BuildPassed);
                self.green = Some(line.to_owned());
            }
            Sign::TestsFailed | Sign::Red | Sign::CheckFailed => {
                self.step.red.get_or_insert_with(quote);
            }
            Sign::Infrastructure(cause) => {
                self.green = None;
                self.step
                    .infrastructure
                    .get_or_insert_with(|| format!("{cause}: {}", quote()));
            }
            Sign::JobPassed => {
                self.job_passed = true;
                self.green = Some(line.to_owned());
            }
            Sign::JobEnded if self.step.is_framed => {
                self.end_step();
                self.job_ended = true;
                self.green = Some("The job ended, and no step failed".to_owned());
            }
            Sign::BareOk | Sign::JobEnded | Sign::Detail => {}
        }
        // Tests log the errors that they provoke. A run that fails with no test to blame has died.
        let has_a_test_failed = || self.step.tests.values().any(|tests| !tests.is_empty());
        if sign == Sign::TestsPassed || sign == Sign::TestsFailed && has_a_test_failed() {
            self.printed_traces += std::mem::take(&mut self.step.crashes).failures.len();
        }
    }

    pub(super) fn start_step(&mut self) {
        self.step.is_framed = true;
        self.green = None;
    }

    pub(super) fn fail_step(&mut self, line: &str) {
        self.step.has_failed = true;
        self.sign(Sign::Red, line);
    }

    /// For when the next step begins, which shows that this one is whole.
    pub(super) fn end_step(&mut self) {
        self.file_step(self.step.is_framed && !self.step.has_failed);
    }

    fn file_step(&mut self, has_passed: bool) {
        let mut step = std::mem::take(&mut self.step);
        if step.red.is_some() && step.infrastructure.is_none() {
            step.tests.values_mut().for_each(TestsSeen::blame_running);
        }
        let into = if has_passed {
            &mut self.tolerated
        } else {
            &mut self.failures
        };
        let tests: Vec<_> = step
            .tests
            .into_values()
            .flat_map(TestsSeen::into_failures)
            .collect();
        let mut crashes = step.crashes;
        let is_at =
            |one: &Failure, other: &Failure| (&one.file, one.line) == (&other.file, other.line);
        crashes
            .failures
            .retain(|crash| !tests.iter().any(|test| is_at(test, &crash.failure)));
        into.absorb(step.others);
        tests.into_iter().for_each(|test| into.add(test.into()));
        into.absorb(crashes);
        if has_passed {
            self.tolerated_red = self.tolerated_red.take().or(step.red);
        } else {
            self.unexplained = self.unexplained.take().or(step.unexplained);
            self.red = self.red.take().or(step.red);
            self.infrastructure = self.infrastructure.take().or(step.infrastructure);
        }
    }

    pub(super) fn into_reading(mut self) -> Reading {
        self.file_step(self.job_passed && !self.step.has_failed);
        // A later step may fail for what an earlier one only printed.
        if self.failures.failures.is_empty() && self.red.is_some() && self.infrastructure.is_none()
        {
            std::mem::swap(&mut self.failures, &mut self.tolerated);
        }
        let tolerated = Vec::from_iter(self.tolerated.failures.iter().map(|it| it.failure.clone()));
        // A step that passes may well print a trace or a warning.
        let is_a_failure = |it: &&Failure| match it.kind {
            FailureKind::Crash => false,
            FailureKind::Finding => it.severity == Some(Severity::Error),
            FailureKind::TestFailure | FailureKind::BuildError => true,
        };
        let objection = (self.tolerated_red)
            .or_else(|| Some(quoted(&tolerated.iter().find(is_a_failure)?.title())))
            .map(|line| format!("Something failed in a step that was allowed to fail: {line}"))
            .or(self
                .unexplained
                .map(|line| format!("It shows an error that Darner did not understand: {line}")));
        let without_failures = || match (self.infrastructure, self.red, self.green, objection) {
            (Some(cause), Some(_), ..) | (Some(cause), _, None, _) => concluded(
                Conclusion::Infrastructure,
                format!("The infrastructure failed, and not the code; {cause}"),
            ),
            (_, Some(line), ..) => concluded(
                Conclusion::NotUnderstood,
                format!("It failed, but Darner did not understand why: {line}"),
            ),
            (.., Some(objection)) => concluded(Conclusion::NotUnderstood, objection),
            (_, _, Some(line), _) => concluded(
                Conclusion::Green,
                format!(
                    "Nothing fails: {}.",
                    clipped(
                        &darner_redact::redact(line.trim_matches([' ', '=', '.'])),
                        LONGEST_QUOTE
                    )
                ),
            ),
            _ => concluded(Conclusion::NotUnderstood, NOTHING_KNOWN),
        };
        let mut reading = self
            .failures
            .into_reading()
            .unwrap_or_else(without_failures);
        reading.passes = Passes {
            job: (self.job_passed || self.job_ended) && reading.conclusion == Conclusion::Green,
            tolerated,
            ..self.passes.into_passes()
        };
        for (count, what) in [
            (
                self.tolerated.failures.len(),
                "Failures in steps that passed",
            ),
            (
                self.printed_traces,
                "Traces that were printed while tests ran",
            ),
            (self.flakes, "Tests that failed and then passed on a rerun"),
        ] {
            if count > 0 {
                reading
                    .notes
                    .push(format!("{what} were left out: {count}."));
            }
        }
        reading
    }
}
