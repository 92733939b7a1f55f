//! What failed before no longer does.

use std::time::Instant;

use darner_domain::{
    Cause, Failure, FailureKind, Mention, Outcome, Reproduction, Result, TestOutcome, counted,
};
use darner_toolchains::same_error;

use super::{GateResult, Proving, listed, placed};
use crate::Target;
use crate::reproduce::REPEAT_TIME;
use crate::run_results::StepRuns;

/// After the first, as far as they are cheap.
const MORE_RUNS: u32 = 2;

impl Proving<'_> {
    pub(super) fn failure_gone(&mut self) -> Result<GateResult> {
        let Some(target) = self.target else {
            return Ok(GateResult::stopped(
                Cause::NothingFailed,
                format!(
                    "Nothing failed before the patch, so there is nothing to fix. Add a test that fails without it, or give {reproducer}.",
                    reproducer = Mention::Reproducer
                ),
            ));
        };
        if !target.fails_steadily() {
            return Ok(GateResult::stopped(
                Cause::NotReproduced,
                format!(
                    "The failure is not certain without the patch. {}",
                    target.note
                ),
            ));
        }
        let has = |kind| target.symptoms.of_kind(kind).next().is_some();
        let mut parts = Vec::new();
        if has(FailureKind::BuildError) {
            parts.push(self.errors_gone(target)?);
        }
        if has(FailureKind::TestFailure) {
            parts.push(self.tests_pass(target)?);
        }
        if has(FailureKind::Finding) {
            parts.push(self.findings_gone(target)?);
        }
        if let Some(command) = &target.symptoms.repro {
            parts.push(self.reproducer_succeeds(command)?);
        }
        let mut finding = together(parts);
        if finding.outcome == Outcome::Failed && target.reproduction == Reproduction::Environmental
        {
            let detail = format!("{} {}", finding.detail, target.note);
            finding.amend(Cause::FailsWithoutPatch, detail);
            finding.ends_the_proof = false;
        }
        Ok(finding)
    }

    fn tests_pass(&mut self, target: &Target) -> Result<GateResult> {
        let tests = target.symptoms.tests();
        let plan = if target.needs_suite {
            self.prover.whole_suite()
        } else {
            self.prover.plan_for(&tests)
        };
        let reference = self.prover.base_tests(&plan)?;
        let (prover, patched, started) = (self.prover, self.patched, Instant::now());
        let run = || prover.run_tests(patched, &plan, &reference);
        let passes = |run: &StepRuns| run.all_pass(&tests) && run.incomplete().is_none();
        let (mut after, mut runs) = (run()?, 1);
        // The regression gate runs them once more.
        if passes(&after) {
            let is_cheap = |runs: &u32| started.elapsed() * *runs < *REPEAT_TIME;
            let more = Vec::from_iter((1..=MORE_RUNS).filter(is_cheap));
            let again = prover.in_pairs(&more, |_| run())?;
            runs += again.len();
            after = again.into_iter().find(|it| !passes(it)).unwrap_or(after);
        }
        let unmended = tests
            .iter()
            .find(|test| after.outcome(test) != Some(TestOutcome::Passed));
        let mut finding = match (unmended, after.incomplete()) {
            (None, Some(reason)) if reference.incomplete().is_none() => GateResult::stopped(
                Cause::TestsUnfinished,
                format!("The tests did not finish. {reason}"),
            ),
            (None, _) => {
                let whose = if target.with_new_tests.is_some() {
                    ", which the patch brings,"
                } else {
                    ""
                };
                let verb = if tests.len() == 1 { "passes" } else { "pass" };
                let detail = format!(
                    "{}{whose} failed before and now {verb} ({}).",
                    listed(&tests, "test"),
                    counted(runs, "run")
                );
                GateResult::passed(detail)
            }
            (Some(test), _) if runs > 1 => GateResult::stopped(
                Cause::TestFlaky,
                format!("{test} passes only some of the time."),
            ),
            (Some(test), _) => GateResult::not_passed(test, &after),
        }
        .with_tests(&tests, &reference, &after)
        .with_log(after.log());
        // The reference is the base alone, which lacks a test that the patch brings.
        finding
            .tests
            .iter_mut()
            .for_each(|test| test.before = Some(TestOutcome::Failed));
        Ok(finding)
    }

    fn errors_gone(&mut self, target: &Target) -> Result<GateResult> {
        let errors: Vec<_> = target.symptoms.of_kind(FailureKind::BuildError).collect();
        let is_targeted = |error: &&_| errors.iter().any(|named| same_error(named, error));
        let still_there = |error: &Failure| {
            GateResult::stopped(
                Cause::DoesNotBuild,
                format!("It still does not build: {}", placed(error)),
            )
        };
        if let Some(error) = self.build_errors.iter().find(is_targeted) {
            return Ok(still_there(error));
        }
        let runs = self.comparison()?;
        let was_blocking = runs.before.errors().any(|error| is_targeted(&error));
        let outcomes = runs.after.outcomes();
        let runs_more = outcomes
            .keys()
            .any(|test| runs.before.outcome(test).is_none());
        let is_new = |error: &&_| !runs.before.errors().any(|old| same_error(old, error));
        Ok(match runs
            .after
            .errors()
            .find(|error| is_targeted(error) || is_new(error))
        {
            Some(error) => still_there(error),
            None if was_blocking && !runs_more => GateResult::stopped(
                Cause::TestMissing,
                "The error is gone, but the tests that it blocked still do not run.",
            ),
            None => GateResult::passed(format!(
                "It builds, where before it gave {}.",
                counted(errors.len(), "error")
            )),
        }
        .with_log(runs.after.log()))
    }
}

/// The first part that did not pass, or else all of them.
fn together(mut parts: Vec<GateResult>) -> GateResult {
    if let Some(position) = parts
        .iter()
        .position(|part| part.outcome != Outcome::Passed)
    {
        return parts.swap_remove(position);
    }
    let joined = parts.into_iter().reduce(|mut whole, part| {
        whole.detail = format!("{} {}", whole.detail, part.detail);
        whole.tests.extend(part.tests);
        whole.log.push_str(&part.log);
        whole
    });
    joined.unwrap_or_else(|| {
        GateResult::stopped(Cause::NotReproduced, "Nothing here triggers the failure.")
    })
}
