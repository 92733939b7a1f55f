//! When a defect closes without a patch from here: only once its own test or check has run and passed.

use darner_domain::{
    Conclusion, DefectId, DefectRecord, Failure, FailureKind, Occasion, Reproduction, Result,
    SourceTree, Symptoms,
};
use darner_intake::{is_tolerated, shows_check_passing, shows_test_passing};
use darner_verify::{Prover, Target};

use super::series::names_its_job;
use super::{IncomingLog, Intake};
use crate::context::RepositoryContext;
use crate::landing::Landings;

/// What an arrival says of the earlier failures in its scope that it does not show.
pub(crate) enum Clears<'a> {
    Nothing,
    /// Those that it shows to have run and passed.
    WhatPassed {
        /// Everything in its scope comes from one job, so its word on a build or an analyser counts.
        is_same_job: bool,
    },
    /// Those that passed in a run here.
    Those(&'a dyn Fn(&Failure) -> bool),
    /// All of them, as obsolete. They were not seen to pass.
    AllUnlisted,
}

impl Clears<'_> {
    pub(crate) fn for_log(name: &str) -> Self {
        Self::WhatPassed {
            is_same_job: names_its_job(name),
        }
    }
}

impl IncomingLog<'_> {
    /// `files` are those that ran.
    pub(super) fn shows_gone(&self, defect: &DefectRecord, files: &dyn SourceTree) -> bool {
        let reading = &self.reading;
        let is_green = reading.conclusion == Conclusion::Green;
        let is_cleared = |failure: &Failure| match (&self.clears, failure.kind) {
            (Clears::Nothing, _) => false,
            (Clears::Those(is_gone), _) => is_gone(failure),
            (Clears::AllUnlisted, _) => true,
            (Clears::WhatPassed { .. }, FailureKind::TestFailure) => {
                is_green && shows_test_passing(&reading.passes, failure, files)
            }
            (Clears::WhatPassed { is_same_job }, kind) => {
                // A report may list other alerts, as long as none was left out.
                let lists_all = kind == FailureKind::Finding
                    && reading.conclusion == Conclusion::Failed
                    && reading.notes.is_empty();
                *is_same_job
                    && (is_green || lists_all)
                    && shows_check_passing(&reading.passes, failure)
            }
        };
        let failures = &defect.symptoms.failures;
        !failures.is_empty() && failures.iter().all(|it| is_cleared(it) && !self.lists(it))
    }

    pub(super) fn is_a_green_run(&self) -> bool {
        matches!(self.clears, Clears::WhatPassed { .. })
            && self.reading.conclusion == Conclusion::Green
    }

    /// Whether a pass of the defect's own test here would supply the evidence that this green run
    /// lacks. That takes a failure that showed here before, or the same job passing in CI.
    pub(super) fn can_be_confirmed(&self, defect: &DefectRecord) -> bool {
        let passes = &self.reading.passes;
        let has_job_passed =
            passes.job && matches!(self.clears, Clears::WhatPassed { is_same_job: true });
        let can_run = |it: &Failure| it.kind != FailureKind::Crash && !is_tolerated(passes, it);
        (has_job_passed || defect.reproduction == Reproduction::Real)
            && defect.symptoms.failures.iter().all(can_run)
    }

    fn lists(&self, failure: &Failure) -> bool {
        self.reading
            .defects
            .iter()
            .any(|it| it.failure.is_same_as(failure))
    }
}

/// Whether all of a defect was looked for and passed. A target counts as absent at its first absent alert.
pub(crate) fn passes_wholly(prover: &Prover, target: &Target) -> Result<bool> {
    if target.is_absent && target.symptoms.of_kind(FailureKind::Finding).count() > 1 {
        for part in target.symptoms.parts() {
            if !prover.reproduce(part)?.is_absent {
                return Ok(false);
            }
        }
    }
    Ok(target.is_absent)
}

/// Runs a defect's own tests or checks, and says whether all of them are still there and pass.
pub(crate) fn passes(prover: &Prover, symptoms: &Symptoms) -> Result<bool> {
    let mut baseline = prover.baseline(symptoms)?;
    baseline.obstacle.take().map_or(Ok(()), Err)?;
    let today = Symptoms::joined(baseline.defects);
    // For a test that is gone, the survey takes the one with the nearest name.
    let is_all_there = symptoms.failures.iter().all(|it| today.holds(it));
    Ok(is_all_there && passes_wholly(prover, &prover.reproduce(today)?)?)
}

impl Intake<'_> {
    /// Those of `ids` that were seen failing where a pass on `occasion` says nothing: after it, on
    /// another branch, or in code that it lacks: a teammate's, or the revert of a patch.
    pub(crate) fn failing_elsewhere(
        &self,
        repo: &RepositoryContext,
        ids: &[DefectId],
        occasion: &Occasion,
        is_local: bool,
    ) -> Result<Vec<DefectId>> {
        let RepositoryContext {
            checkout, objects, ..
        } = repo;
        let includes = |earlier: &str| {
            let commit = occasion.commit.as_ref();
            commit.is_some_and(|it| checkout.is_ancestor(objects, earlier, it))
        };
        let is_another_branch = |branch: &String| {
            // A log names no branch. A detached HEAD here is on none.
            let differs = occasion
                .branch
                .as_ref()
                .map_or(is_local, |own| own != branch);
            let is_covered = |tip: &String| {
                occasion.commit.as_ref() == Some(tip) || occasion.on_default_branch && includes(tip)
            };
            differs
                && checkout
                    .branch_tip(branch)
                    .is_some_and(|tip| !is_covered(&tip))
        };
        let is_apart = |seen: &Occasion| {
            seen.at > occasion.at || seen.branch.as_ref().is_some_and(is_another_branch)
        };
        let follows = |theirs: &Occasion| {
            !is_local && occasion.on_default_branch
                || theirs.commit.as_deref().is_some_and(includes)
        };
        let tested = occasion.commit.as_deref().or(is_local.then_some("HEAD"));
        let mut failing = Vec::new();
        for id in ids {
            let lacks_a_revert = tested.map(|it| Landings(self).lacks_a_revert(repo, id, it));
            let sightings = self.store.sightings(id)?;
            let teammates = self.store.last_seen_elsewhere(id)?;
            if teammates.is_some_and(|it| !follows(&it))
                || lacks_a_revert.transpose()? == Some(true)
                || sightings
                    .iter()
                    .any(|it| !it.cleared && is_apart(&it.occasion))
            {
                failing.push(id.clone());
            }
        }
        Ok(failing)
    }
}
