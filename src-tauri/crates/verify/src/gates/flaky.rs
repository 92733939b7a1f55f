//! Tests that come and go without the patch too. They are excused only where the patch is no worse.

use darner_domain::TestOutcome::{Failed, Passed};
use darner_domain::{Failure, Result};
use darner_git::Tree;

use super::blind_spots::step_of;
use super::{Comparison, Trial};
use crate::runs::Runs;

/// More broken tests than this are not bad luck.
const MOST_EXCUSED: usize = 5;
/// A test that passes every second time fails all of these once in a thousand proofs.
const MOST_RETRIES: usize = 10;
/// One lucky pass says little about the ways in which it fails.
const FEWEST_RETRIES: usize = 2;

impl Trial<'_> {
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
            let on_base = self.prover.repeated(self.prover.base(), &plan)?;
            failing.retain(|test| {
                was_seen(&on_base, test, Passed) && was_seen(&on_base, test, Failed)
            });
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

    /// Those of the `flaky` tests that can pass in `tree`, and fail there only as on the base.
    fn no_worse(
        &self,
        flaky: &[String],
        on_base: &[Runs],
        first: &Runs,
        tree: &Tree,
    ) -> Result<Vec<String>> {
        let mut with_patch = vec![first.clone()];
        let fails_as_before = |test: &String, runs: &[Runs]| {
            let mut failures = runs.iter().filter_map(|run| run.failure_of(test));
            failures.all(|new| {
                let mut known = on_base.iter().filter_map(|run| run.failure_of(test));
                known.any(|old| self.is_same_way(old, new))
            })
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

fn was_seen(runs: &[Runs], test: &str, outcome: darner_domain::TestOutcome) -> bool {
    runs.iter().any(|run| run.outcome(test) == Some(outcome))
}
