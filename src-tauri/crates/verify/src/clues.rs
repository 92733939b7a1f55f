//! Runs that only help to find a cause. No proof rests on them.

use std::time::{Duration, Instant};

use darner_domain::{Failure, FailureKind, Result, TestOutcome};
use darner_git::Tree;
use darner_toolchains::same_error;

use crate::alerts::compare;
use crate::run_results::StepRuns;
use crate::test_changes::with_tests_of;
use crate::{Prover, Target};

/// What became of a failure in another state of the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Showing {
    Fails,
    Passes,
    /// Its tests do not exist there, and cannot run there.
    Untested,
    /// Something else is broken there.
    Unknown,
}

impl Prover {
    /// The alerts of those analysers that answer within `limit`.
    pub fn alerts_within(&self, limit: Duration) -> Result<Vec<Failure>> {
        let deadline = Instant::now() + limit;
        let mut alerts = Vec::new();
        for analysis in self.analyses().filter(|it| it.analyser.missing().is_none()) {
            let left = deadline.saturating_duration_since(Instant::now());
            let run = self.base_alerts_within(analysis, left)?;
            alerts.extend(run.iter().flat_map(|run| &run.report.errors).cloned());
        }
        Ok(alerts)
    }

    /// Looks for the failure in `tree`, with today's commands and dependencies.
    pub fn showing_in(&self, tree: &Tree, target: &Target) -> Result<Showing> {
        let showing = self.showing_as_it_is(tree, target)?;
        if showing != Showing::Untested {
            return Ok(showing);
        }
        // A test is often written after the fault that it shows.
        Ok(
            match self.showing_as_it_is(
                &with_tests_of(
                    tree,
                    target.with_reproducer().unwrap_or(self.base()),
                    &self.test_files(),
                )?,
                target,
            )? {
                Showing::Unknown => Showing::Untested,
                showing => showing,
            },
        )
    }

    fn showing_as_it_is(&self, tree: &Tree, target: &Target) -> Result<Showing> {
        let symptoms = &target.symptoms;
        let tests = symptoms.tests();
        if let Some(command) = &symptoms.repro {
            return self.reproducer_showing(tree, command, symptoms);
        }
        if let Some(finding) = symptoms.of_kind(FailureKind::Finding).next() {
            let Some(analysis) = self.analyses().find(|it| it.reported(finding)) else {
                return Ok(Showing::Unknown);
            };
            let then = self.alerts(tree, analysis)?.report;
            let changes = compare(&self.base_alerts(analysis)?.report.errors, &then.errors);
            return Ok(showing(
                !changes.gone.contains(finding),
                then.incomplete.is_some(),
            ));
        }
        let plan = match tests.is_empty() || target.needs_suite {
            true => self.whole_suite(),
            false => self.plan_for(&tests),
        };
        let mut runs = self.run_tests(tree, &plan, &self.base_tests(&plan)?)?;
        if tests.is_empty() {
            let changed = self.base().changed_paths(tree)?;
            for (package, _) in plan {
                runs.0.push(self.build(tree, package, &changed)?.into());
            }
            let is_ours = |seen| symptoms.failures.iter().any(|it| same_error(it, seen));
            return Ok(showing(runs.errors().any(is_ours), is_blocked(&runs)));
        }
        let any = |outcome| tests.iter().any(|test| runs.outcome(test) == Some(outcome));
        let fails_alike = |today: &Failure| {
            let then = today.test.as_ref().and_then(|test| runs.failure_of(test));
            then.is_some_and(|it| it.error_type == today.error_type)
        };
        Ok(match (any(TestOutcome::Failed), any(TestOutcome::Passed)) {
            (true, _) if symptoms.failures.iter().any(fails_alike) => Showing::Fails,
            (true, _) => Showing::Unknown,
            (_, true) => Showing::Passes,
            _ if is_blocked(&runs) => Showing::Unknown,
            _ => Showing::Untested,
        })
    }
}

fn is_blocked(runs: &StepRuns) -> bool {
    runs.0.iter().any(|run| run.report.is_blocked())
}

fn showing(fails: bool, is_broken: bool) -> Showing {
    match (fails, is_broken) {
        (true, _) => Showing::Fails,
        (_, true) => Showing::Unknown,
        _ => Showing::Passes,
    }
}
