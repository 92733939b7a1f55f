//! Screens one candidate, in a run of its own.

use std::time::Duration;

use darner_domain::{Failure, FailureKind, Result, Severity, Symptoms};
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
        let screened = self.screened(patched, target)?;
        Ok(matches!(
            screened,
            Screened::Survived | Screened::RaisesAnAlert
        ))
    }

    pub(super) fn screened(&self, patched: &Tree, target: &Target) -> Result<Screened> {
        let changed = self.base().changed_paths(patched)?;
        let symptoms = &target.symptoms;
        let analysed = self.screened_by_analysers(patched, symptoms)?;
        if analysed == Screened::StillFails {
            return Ok(analysed);
        }
        let tests = symptoms.tests();
        let errors = Vec::from_iter(symptoms.of_kind(FailureKind::BuildError));
        let is_targeted = |error: &Failure| errors.iter().any(|named| same_error(named, error));
        let plan = if tests.is_empty() || target.needs_suite {
            self.whole_suite()
        } else {
            self.plan_for(&tests)
        };
        for (position, selection) in plan {
            // A build that is kept is made first, so that the tests can have a tight limit. So is
            // one that gave the error, as a type checker's does: the tests may never show it.
            let is_kept = !self.project.packages[position]
                .requirements
                .needs
                .caches
                .is_empty();
            let gave_it = !errors.is_empty()
                && self
                    .base_build(position)?
                    .report
                    .errors
                    .iter()
                    .any(is_targeted);
            if is_kept || gave_it {
                let before = self.base_build(position)?;
                let is_old = |error| {
                    before
                        .report
                        .errors
                        .iter()
                        .any(|old| same_error(old, error))
                };
                let after = self.build(patched, position, &changed)?.report;
                if after.errors.iter().any(|it| is_targeted(it) || !is_old(it)) {
                    return Ok(Screened::StillFails);
                }
            }
            if tests.is_empty() && errors.is_empty() {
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
            let after = crate::run_results::StepRuns(vec![
                self.test(patched, &(position, quick), limit)?.into(),
            ]);
            let ours: Vec<_> = tests
                .iter()
                .filter(|test| self.project.owner_of(test) == Some(position))
                .cloned()
                .collect();
            let is_tolerated =
                |error| base.errors().any(|old| same_error(old, error)) && !is_targeted(error);
            let is_late =
                after.incomplete().is_some() || after.failures().any(Failure::may_only_be_slow);
            if !after.all_pass(&ours) && is_late && after.errors().next().is_none() {
                return Ok(Screened::TimedOut);
            } else if !after.all_pass(&ours) || !after.errors().all(is_tolerated) {
                return Ok(Screened::StillFails);
            }
        }
        let rerun = |command| self.run_reproducer(patched, command, WITHOUT_A_MEASURE);
        let run = symptoms.repro.as_deref().map(rerun).transpose()?;
        Ok(match run.is_some_and(|it| it.report.is_blocked()) {
            true => Screened::StillFails,
            false => analysed,
        })
    }

    /// Runs each analyser that raised one of the alerts, once. It holds the patch to what the
    /// gates will: that the alerts are gone, with no new one that is as serious.
    fn screened_by_analysers(&self, patched: &Tree, symptoms: &Symptoms) -> Result<Screened> {
        let findings = Vec::from_iter(symptoms.of_kind(FailureKind::Finding));
        let bar = findings.iter().filter_map(|it| it.severity).min();
        let mut result = Screened::Survived;
        for analysis in self.analyses() {
            let mut own = findings
                .iter()
                .filter(|it| analysis.reported(it))
                .peekable();
            if own.peek().is_none() {
                continue;
            }
            let after = self.alerts(patched, analysis)?.report;
            let changes = compare(&self.base_alerts(analysis)?.report.errors, &after.errors);
            if after.incomplete.is_some() || !own.all(|it| changes.has_removed(it)) {
                return Ok(Screened::StillFails);
            } else if changes
                .new
                .iter()
                .any(|it| it.severity >= bar.or(Some(Severity::Error)))
            {
                result = Screened::RaisesAnAlert;
            }
        }
        Ok(result)
    }
}
