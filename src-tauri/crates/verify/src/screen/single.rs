//! Screens one candidate, in a run of its own.

use std::time::Duration;

use darner_domain::{FailureKind, Result};
use darner_git::Tree;
use darner_toolchains::{Screened, Selection, same_error};

use crate::alerts::compare;
use crate::{Prover, Target};

/// In seconds, on top of a few times what the failure itself took.
pub(super) const GRACE: f64 = 2.0;
pub(super) const SLACK: f64 = 4.0;
const WITHOUT_A_MEASURE: Duration = Duration::from_secs(60);

impl Prover {
    /// Whether the failure is gone in `patched`.
    pub(crate) fn mends(&self, patched: &Tree, target: &Target) -> Result<bool> {
        Ok(self.screened(patched, target)? == Screened::Survived)
    }

    pub(super) fn screened(&self, patched: &Tree, target: &Target) -> Result<Screened> {
        let changed = self.base().changed_paths(patched)?;
        let symptoms = &target.symptoms;
        let tests = symptoms.tests();
        let plan = if tests.is_empty() || target.needs_suite {
            self.whole_suite()
        } else {
            self.plan_for(&tests)
        };
        for (position, selection) in plan {
            // A build that is kept is made first, so that the tests can have a tight limit.
            if !self.project.packages[position]
                .requirements
                .needs
                .caches
                .is_empty()
            {
                let before = self.base_build(position)?;
                let is_old = |error| {
                    before
                        .report
                        .errors
                        .iter()
                        .any(|old| same_error(old, error))
                };
                if !self
                    .build(patched, position, &changed)?
                    .report
                    .errors
                    .iter()
                    .all(is_old)
                {
                    return Ok(Screened::StillFails);
                }
            }
            if tests.is_empty() && symptoms.of_kind(FailureKind::BuildError).next().is_none() {
                continue;
            }
            let base = self.base_tests(&vec![(position, selection.clone())])?;
            let limit = match base.errors().next() {
                Some(_) => WITHOUT_A_MEASURE,
                None => Duration::from_secs_f64(GRACE + base.seconds() * SLACK),
            };
            let quick = selection
                .tests()
                .map_or(Selection::All, |tests| Selection::Screen(tests.to_vec()));
            let after =
                crate::runs::StepRuns(vec![self.test(patched, &(position, quick), limit)?.into()]);
            let ours: Vec<_> = tests
                .iter()
                .filter(|test| self.project.owner_of(test) == Some(position))
                .cloned()
                .collect();
            let is_tolerated = |error| {
                base.errors().any(|old| same_error(old, error))
                    && !symptoms
                        .failures
                        .iter()
                        .any(|named| same_error(named, error))
            };
            if !after.all_pass(&ours)
                && after.incomplete().is_some()
                && after.errors().next().is_none()
            {
                return Ok(Screened::TimedOut);
            } else if !after.all_pass(&ours) || !after.errors().all(is_tolerated) {
                return Ok(Screened::StillFails);
            }
        }
        for finding in symptoms.of_kind(FailureKind::Finding) {
            for analysis in self
                .analyses()
                .filter(|analysis| analysis.reported(finding))
            {
                let after = self.alerts(patched, analysis)?.report;
                if !compare(&self.base_alerts(analysis)?.report.errors, &after.errors)
                    .gone
                    .contains(finding)
                {
                    return Ok(Screened::StillFails);
                }
            }
        }
        let rerun = |command| self.run_reproducer(patched, command, WITHOUT_A_MEASURE);
        let run = symptoms.repro.as_deref().map(rerun).transpose()?;
        Ok(match run.is_some_and(|it| it.report.is_blocked()) {
            true => Screened::StillFails,
            false => Screened::Survived,
        })
    }
}
