//! The project's own tests that passed still run and pass.

use std::collections::BTreeSet;

use darner_domain::TestOutcome::{Failed, Passed, Skipped};
use darner_domain::{Cause, Mention, Result, counted};
use darner_toolchains::same_error;

use super::{Comparison, GateResult, Proving, placed};
use crate::hangs::unended;
use crate::reach::Reach;
use crate::run_results::StepRuns;

/// The tests that are worse off in `after`: no longer passing, no longer running, or newly failing.
pub(super) fn worsened(before: &StepRuns, after: &StepRuns) -> Vec<String> {
    let (old, new) = (before.outcomes(), after.outcomes());
    let is_worse = |test: &&str| match (old.get(test), new.get(test)) {
        (Some(Passed), now) => now != Some(&Passed),
        (Some(Failed), now) => matches!(now, None | Some(Skipped)),
        (Some(Skipped) | None, now) => now == Some(&Failed),
    };
    let all: BTreeSet<&str> = old.keys().chain(new.keys()).copied().collect();
    all.into_iter()
        .filter(is_worse)
        .map(str::to_owned)
        .collect()
}

impl Proving<'_> {
    pub(super) fn no_regression(&mut self) -> Result<GateResult> {
        if let Some(finding) = self.early_regression()? {
            return Ok(finding);
        }
        let runs = self.comparison()?;
        let Comparison { before, after, .. } = &*runs;
        let targets = self.target_tests();
        let mut worse = worsened(before, after);
        self.excuse_flaky(&mut worse, &runs, self.patched)?;
        // These could not run on the base, so nobody knows whether they passed.
        let was_blocked = before.0.iter().any(|run| run.report.is_blocked());
        let unknown: Vec<_> = worse
            .extract_if(.., |test| was_blocked && before.outcome(test).is_none())
            .collect();
        if self
            .target
            .is_some_and(|target| target.reproduction == darner_domain::Reproduction::Real)
        {
            worse.extend(
                targets
                    .iter()
                    .filter(|test| {
                        after.outcome(test) == Some(Failed) && before.outcome(test) == Some(Failed)
                    })
                    .cloned(),
            );
        }

        let reach = Reach::new(self.patched);
        let made_worse = match worse.is_empty() && after.incomplete().is_none() {
            true => self.failing_worse(&runs, &reach)?,
            false => Vec::new(),
        };

        let outcomes = after.outcomes();
        let now_passing = outcomes
            .iter()
            .filter(|(test, outcome)| **outcome == Passed && before.outcome(test) == Some(Failed));
        self.evidence.also_passing = now_passing
            .map(|(test, _)| (*test).to_owned())
            .filter(|test| !targets.contains(test))
            .collect();

        let finding = if let Some(first) = worse.first() {
            let others = if worse.len() > 1 {
                format!(" ({} more changed for the worse.)", worse.len() - 1)
            } else {
                String::new()
            };
            GateResult::not_passed(first, after)
                .followed_by(&others)
                .with_tests(&worse, before, after)
        } else if let Some(first) = made_worse.first() {
            let detail = format!(
                "{} It also failed without the patch, but the patch makes it worse.",
                GateResult::not_passed(first, after).detail
            );
            GateResult::stopped(Cause::TestFailsWorse, detail).with_tests(
                &made_worse,
                before,
                after,
            )
        } else if let Some(finding) =
            (self.run_that_fell_short(&runs)).or_else(|| self.ends_worse(&runs))
        {
            finding
        } else if let Some(first) = unknown.first() {
            let detail = format!(
                "{} It could not run before, so it may or may not be the patch's doing.",
                GateResult::not_passed(first, after).detail
            );
            GateResult::stopped(Cause::FailsWithoutPatch, detail)
                .with_tests(&unknown, before, after)
        } else if let Some(detail) =
            unended(before, after).or_else(|| self.blind_spot(&runs, &reach))
        {
            GateResult::stopped(Cause::BlindSpot, detail)
        } else if let Some(detail) = self.stale_product(&runs)? {
            GateResult::stopped(Cause::BlindSpot, detail)
        } else if after.count(Passed) == 0 {
            GateResult::stopped(
                Cause::NoTestPassed,
                format!(
                    "No test passed, so nothing shows that the rest still works. Add tests, or give {test_command}.",
                    test_command = Mention::TestCommand
                ),
            )
        } else {
            let passing = before.outcomes().into_iter().filter(|(test, outcome)| {
                *outcome == Passed && outcomes.get(test) == Some(&Passed)
            });
            let passing = passing.map(|(test, _)| test.to_owned());
            self.evidence.still_passing = passing.filter(|it| !targets.contains(it)).collect();
            GateResult::passed(summary(&runs))
        };
        Ok(finding.with_log(after.log()))
    }

    fn run_that_fell_short(&mut self, runs: &Comparison) -> Option<GateResult> {
        let project = &self.prover.project;
        let is_new = |error: &&_| !runs.before.errors().any(|old| same_error(old, error));
        if let Some(error) = runs.after.errors().find(is_new) {
            return Some(GateResult::stopped(
                Cause::TestsNotLoaded,
                format!(
                    "With the patch, tests cannot be loaded, set up or cleaned up: {}",
                    placed(error)
                ),
            ));
        }
        let mut untested = None;
        for ((position, _), (before, after)) in runs
            .scope
            .plan
            .iter()
            .zip(runs.before.0.iter().zip(&runs.after.0))
        {
            let package = &project.packages[*position];
            let reason = match (&after.report.incomplete, after.report.errors.first()) {
                (Some(reason), _) if !before.report.is_blocked() => {
                    return Some(GateResult::stopped(
                        Cause::TestsUnfinished,
                        format!("The tests do not finish with the patch. {reason}"),
                    ));
                }
                (Some(reason), _) => reason.clone(),
                (None, Some(error)) if after.report.tests.is_empty() => placed(error),
                (None, _) => continue,
            };
            let detail = format!(
                "`{}` does not finish here, with or without the patch: {reason}",
                package.command()
            );
            if self.changed.iter().any(|path| package.could_read(path)) {
                untested = Some(detail);
            } else {
                self.evidence.notes.push(detail);
            }
        }
        for package in &project.unavailable {
            let detail = package.error.in_full();
            if self.changed.iter().any(|path| package.could_read(path)) {
                untested = Some(detail);
            } else {
                self.evidence.notes.push(format!(
                    "Not run, and not touched by the patch: {}",
                    package.error.message
                ));
            }
        }
        untested.map(|detail| GateResult::stopped(Cause::TestsUnavailable, detail))
    }
}

fn summary(runs: &Comparison) -> String {
    let mut summary = format!(
        "{} in {}; none that passed before is lost.",
        counted(runs.after.count(Passed), "test")
            + if runs.after.count(Passed) == 1 {
                " passes"
            } else {
                " pass"
            },
        runs.scope.description
    );
    match runs.after.count(Failed) {
        0 => {}
        1 => summary.push_str(" 1 other test fails, as it did before."),
        failing => summary.push_str(&format!(" {failing} other tests fail, as they did before.")),
    }
    summary
}
