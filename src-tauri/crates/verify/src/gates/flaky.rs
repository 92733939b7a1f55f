//! Tests that come and go without the patch too. They are excused only where the patch is no worse.

use darner_domain::TestOutcome::{Failed, Passed};
use darner_domain::{Failure, Result};
use darner_git::Tree;

use super::blind_spots::step_of;
use super::{Comparison, Proving};
use crate::run_results::StepRuns;

/// More broken tests than this are not bad luck.
const MOST_EXCUSED: usize = 5;
/// A test that passes every second time fails all of these once in a thousand proofs.
const MOST_RETRIES: usize = 10;
/// One lucky pass says little about the ways in which it fails.
const FEWEST_RETRIES: usize = 2;
/// For a test that failed once with the patch, and not yet without it. The time is in seconds.
const MOST_RARE_SAMPLES: usize = 40;
const RARE_SAMPLE_TIME: f64 = 60.0;

impl Proving<'_> {
    /// Takes the flaky tests out of `worse`. `tree` is the one that gave `runs.after`.
    pub(super) fn excuse_flaky(
        &mut self,
        worse: &mut Vec<String>,
        runs: &Comparison,
        tree: &Tree,
    ) -> Result<()> {
        let Comparison { before, after, .. } = runs;
        if after.incomplete().is_some() {
            return Ok(());
        }
        let mut excused = self.renamed_each_run(worse, runs)?;
        let mut failing = worse.clone();
        failing
            .retain(|test| before.outcome(test).is_some() && after.outcome(test) == Some(Failed));
        if (1..=MOST_EXCUSED).contains(&failing.len()) {
            let plan = self.prover.plan_for(&failing);
            let mut on_base = self.prover.repeated(self.prover.base(), &plan)?;
            on_base.push(before.clone());
            let mut unexplained = failing.clone();
            unexplained.retain(|test| !is_flaky(&on_base, test));
            if !unexplained.is_empty() && self.pass_again(&unexplained, runs, tree)? {
                self.look_for_rare_failures(&unexplained, &mut on_base, before)?;
            }
            failing.retain(|test| is_flaky(&on_base, test));
            excused.extend(self.no_worse(&failing, &on_base, after, tree)?);
        }
        worse.retain(|test| !excused.contains(test));
        self.note_flaky(excused);
        Ok(())
    }

    /// Of tests that failed on both sides, those that can pass without the patch and not with it.
    pub(super) fn broken_for_good(
        &mut self,
        failing: &[String],
        runs: &Comparison,
    ) -> Result<Vec<String>> {
        let mut on_base = self.prover.base_samples(&self.prover.plan_for(failing))?;
        let mut flaky = failing.to_vec();
        flaky.retain(|test| was_seen(&on_base, test, Passed));
        on_base.push(runs.before.clone());
        let excused = self.no_worse(&flaky, &on_base, &runs.after, self.patched)?;
        flaky.retain(|test| !excused.contains(test));
        self.note_flaky(excused);
        Ok(flaky)
    }

    /// Whether tests that failed in `tree` pass there in another run, alone and among the others.
    fn pass_again(&self, tests: &[String], runs: &Comparison, tree: &Tree) -> Result<bool> {
        let (prover, alone) = (self.prover, self.prover.plan_for(tests));
        Ok(prover
            .run_tests(tree, &alone, &prover.base_tests(&alone)?)?
            .all_pass(tests)
            && prover
                .run_tests(tree, &runs.scope.plan, &runs.before)?
                .all_pass(tests))
    }

    /// Runs the base until each of `tests` has failed there. All cases of a test run, since a race
    /// that is rare in one case shows much sooner in fifty.
    fn look_for_rare_failures(
        &self,
        tests: &[String],
        on_base: &mut Vec<StepRuns>,
        before: &StepRuns,
    ) -> Result<()> {
        let is_case = |case: &&str| {
            tests
                .iter()
                .any(|test| function_of(test) == function_of(case))
        };
        let cases = before.outcomes().into_keys().filter(is_case);
        let plan = self
            .prover
            .plan_for(&Vec::from_iter(cases.map(str::to_owned)));
        let (reference, mut seconds) = (self.prover.base_tests(&plan)?, 0.0);
        for _ in 0..MOST_RARE_SAMPLES {
            if seconds > RARE_SAMPLE_TIME || tests.iter().all(|test| is_flaky(on_base, test)) {
                break;
            }
            let sample = self
                .prover
                .run_tests(self.prover.base(), &plan, &reference)?;
            seconds += sample.seconds();
            on_base.push(sample);
        }
        Ok(())
    }

    /// Those of the `flaky` tests that can pass in `tree`, and fail there only as on the base.
    fn no_worse(
        &self,
        flaky: &[String],
        on_base: &[StepRuns],
        first: &StepRuns,
        tree: &Tree,
    ) -> Result<Vec<String>> {
        let mut with_patch = vec![first.clone()];
        let fails_as_before = |test: &String, runs: &[StepRuns]| {
            let mut failures = runs.iter().filter_map(|run| run.failure_of(test));
            failures.all(|new| chance_failures(on_base, test).any(|old| self.is_same_way(old, new)))
        };
        let plan = self.prover.plan_for(flaky);
        for made in 0..MOST_RETRIES {
            let is_open = |test: &String| {
                fails_as_before(test, &with_patch)
                    && (made < FEWEST_RETRIES || !was_seen(&with_patch, test, Passed))
            };
            if !flaky.iter().any(is_open) {
                break;
            }
            let reference = self.prover.base_tests(&plan)?;
            with_patch.push(self.prover.run_tests(tree, &plan, &reference)?);
        }
        let is_no_worse = |test: &&String| {
            was_seen(&with_patch, test, Passed) && fails_as_before(test, &with_patch)
        };
        Ok(flaky.iter().filter(is_no_worse).cloned().collect())
    }

    /// Messages hold times and random values, so the error's type and the test's line decide.
    fn is_same_way(&self, old: &Failure, new: &Failure) -> bool {
        let line = |failure| {
            let step = step_of(failure).filter(|frame| !self.changed.contains(&frame.file));
            step.map(|frame| frame.line)
        };
        old.error_type == new.error_type && line(old) == line(new)
    }

    /// A name that holds a time or an address is new in every run.
    fn renamed_each_run(&self, worse: &[String], runs: &Comparison) -> Result<Vec<String>> {
        let Comparison { before, after, .. } = runs;
        let mut vanished = worse.to_vec();
        vanished.retain(|test| after.outcome(test).is_none());
        let names = after.outcomes().into_keys();
        let appeared = names.filter(|test| before.outcome(test).is_none()).count();
        if !(1..=appeared).contains(&vanished.len()) {
            return Ok(Vec::new());
        }
        let again = (self.prover).run_tests(self.prover.base(), &runs.scope.plan, before)?;
        vanished.retain(|test| again.incomplete().is_none() && again.outcome(test).is_none());
        Ok(vanished)
    }

    fn note_flaky(&mut self, mut tests: Vec<String>) {
        tests.retain(|test| !self.evidence.unsteady.contains(test));
        let note = |test| format!("{test} is not counted: it is flaky without the patch too.");
        (self.evidence.notes).extend(tests.iter().map(note).take(MOST_EXCUSED));
        self.evidence.unsteady.extend(tests);
    }
}

/// A test's id without the parameters of its case.
fn function_of(test: &str) -> &str {
    test.split('[').next().unwrap_or(test)
}

/// The failures of those cases of `test` that passed in another of the runs.
fn chance_failures<'a>(runs: &'a [StepRuns], test: &'a str) -> impl Iterator<Item = &'a Failure> {
    runs.iter()
        .flat_map(StepRuns::failures)
        .filter(move |failure| {
            let case = failure.test.as_deref().unwrap_or_default();
            function_of(case) == function_of(test) && was_seen(runs, case, Passed)
        })
}

fn is_flaky(runs: &[StepRuns], test: &str) -> bool {
    was_seen(runs, test, Passed) && chance_failures(runs, test).next().is_some()
}

fn was_seen(runs: &[StepRuns], test: &str, outcome: darner_domain::TestOutcome) -> bool {
    runs.iter().any(|run| run.outcome(test) == Some(outcome))
}
