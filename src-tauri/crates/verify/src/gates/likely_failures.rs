//! Runs the tests that are likeliest to notice a change before the others.

use std::collections::HashSet;

use darner_domain::Result;
use darner_domain::TestOutcome::{Failed, Passed};
use darner_git::Tree;
use darner_toolchains::Selection;

use super::scope::Scope;
use super::{Comparison, GateResult, Proving};
use crate::Prover;
use crate::challenge::most_alike;
use crate::run_results::StepRuns;
use crate::runs::Plan;

pub(super) const MOST_LIKELY: usize = 60;
/// In seconds. A right patch pays for the extra run, so a quicker suite just runs whole.
const SLOW_SUITE: f64 = 10.0;
/// How many times as long as its failing tests the suite must take.
const LEAST_SAVING: f64 = 3.0;

impl Prover {
    /// Tests that pass in `runs`: first those that run a changed line, as far as that was measured,
    /// and then the neighbours of the `failing` ones.
    pub(super) fn likely_to_notice(
        &self,
        patched: &Tree,
        failing: &[String],
        runs: &StepRuns,
    ) -> Result<Vec<String>> {
        let (coverage, outcomes) = (self.measured.lock().whole.clone(), runs.outcomes());
        let mut tests = Vec::new();
        for file in self.source_changes(patched)? {
            for hunk in file.code_hunks() {
                let [first, last] = [hunk.removed.start, hunk.removed.end.saturating_sub(1)]
                    .map(|it| file.before.source.line_of(it));
                let covering = coverage.passing_tests_at(&file.path, first..=last.max(first));
                tests.extend(covering.map(str::to_owned));
            }
        }
        if let Some(file) = failing.first().and_then(|it| it.split("::").next()) {
            let start = format!("{file}::");
            let neighbours = outcomes.keys().filter(|it| it.starts_with(&start));
            let neighbours = neighbours.map(|it| (*it).to_owned()).collect();
            tests.extend(most_alike(neighbours, failing));
        }
        let mut seen = HashSet::<_>::from_iter(failing.iter().cloned());
        tests.retain(|it| outcomes.get(it.as_str()) == Some(&Passed) && seen.insert(it.clone()));
        tests.truncate(MOST_LIKELY);
        Ok(tests)
    }
}

impl Proving<'_> {
    /// Rejects the patch at its first failure, without the wait for a slow suite. It never passes one.
    pub(super) fn early_regression(&mut self) -> Result<Option<GateResult>> {
        let (prover, patched) = (self.prover, self.patched);
        let known =
            |plan: Plan| StepRuns(plan.iter().flat_map(|it| prover.known.get(it)).collect());
        let suite = known(prover.whole_suite());
        // Some runners run all tests, whichever are chosen.
        let short = known(prover.plan_for(&self.target_tests()));
        let is_worth_it = suite.seconds() >= SLOW_SUITE.max(short.seconds() * LEAST_SAVING)
            && suite.count(Passed) > MOST_LIKELY
            && !short.0.is_empty();
        if self.in_scope.is_some() || !is_worth_it {
            return Ok(None);
        }
        let mut worse = prover.likely_to_notice(patched, &self.target_tests(), &suite)?;
        let until_a_failure = |(package, selection)| match selection {
            Selection::Tests(tests) => (package, Selection::Screen(tests)),
            other => (package, other),
        };
        let plan = Vec::from_iter(prover.plan_for(&worse).into_iter().map(until_a_failure));
        let glance = prover.run_tests(patched, &plan, &suite)?;
        worse.retain(|it| glance.outcome(it) == Some(Failed));

        // Out of its usual company, a test may fail whatever the code is.
        let plan = prover.plan_for(&worse);
        let before = prover.base_tests(&plan)?;
        let after = prover.run_tests(patched, &plan, &before)?;
        worse.retain(|it| (before.outcome(it), after.outcome(it)) == (Some(Passed), Some(Failed)));
        if worse.is_empty() {
            return Ok(None);
        }
        let description = "the tests nearest to the change";
        let runs = Comparison {
            scope: Scope { plan, description },
            before,
            after,
        };
        self.excuse_flaky(&mut worse, &runs, patched)?;
        Ok(worse.first().map(|first| {
            GateResult::not_passed(first, &runs.after)
                .followed_by(" (The whole suite was not run.)")
                .with_tests(&worse, &runs.before, &runs.after)
                .with_log(runs.after.log())
        }))
    }
}
