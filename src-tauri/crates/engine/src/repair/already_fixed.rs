//! Tells a failure that was fixed already from one that only does not show here.

use darner_domain::{
    Candidate, DefectId, DefectRecord, DefectStatus, FailureKind, Landing, Reproduction, Result,
    Symptoms,
};
use darner_git::Snapshot;
use darner_verify::Target;

use super::recorder::Recorder;
use crate::intake::{Intake, modified, passes_wholly};

impl Recorder<'_> {
    /// Why the defect counts as fixed, if its own test passes now and failed here before.
    pub(super) fn why_fixed(&self, id: &DefectId, target: &Target) -> Result<Option<String>> {
        if !passes_wholly(self.prover, target)? {
            return Ok(None);
        }
        let (engine, base) = (self.journal.engine, self.prover.snapshot());
        let here = self.repo.filing_of_a_run(base, Vec::new()).occasion;
        let failing = Intake(engine).failing_elsewhere(self.repo, &[id.to_owned()], &here, true)?;
        match failing.is_empty() {
            true => self.failed_earlier(&target.symptoms),
            false => Ok(None),
        }
    }

    /// The rest of a sentence about a fixed defect, if it is no news that it fails `today`.
    pub(super) fn why_it_stays_fixed(
        &self,
        defect: &DefectRecord,
        today: &Symptoms,
    ) -> Result<Option<&'static str>> {
        let mended = defect.symptoms.tests();
        let is_the_same = today.failures.iter().all(|it| defect.symptoms.holds(it))
            && today.tests().iter().all(|it| mended.contains(it));
        Ok(
            if defect.closed_as != Some(DefectStatus::Fixed) || !is_the_same {
                None
            } else if self.lacks_a_teammates_fix(defect)? {
                Some(
                    "is fixed by a teammate's commit, which you do not have yet. Pull it when it is pushed.",
                )
            } else if self.is_a_crash_from_before_the_fix(defect, today)? {
                Some("was fixed after this log was written, so it stays closed.")
            } else {
                None
            },
        )
    }

    /// Nothing runs a crash that has no reproducer, so only its log's age can tell.
    fn is_a_crash_from_before_the_fix(
        &self,
        defect: &DefectRecord,
        today: &Symptoms,
    ) -> Result<bool> {
        let is_only_logged = today.repro.is_none()
            && today
                .failures
                .iter()
                .all(|it| it.kind == FailureKind::Crash);
        let log = self.options.signal.from.as_ref().filter(|_| is_only_logged);
        let Some(written) = log.and_then(|it| modified(&it.metadata().ok()?)) else {
            return Ok(false);
        };
        let patches = self.journal.engine.store.candidates(&defect.id)?;
        let mut accepted = patches
            .iter()
            .filter(|it| it.is_accepted())
            .flat_map(|it| &it.decision);
        Ok(accepted.any(|it| it.decided_at > written))
    }

    /// Whether a teammate's fix is a commit that this branch is still to get.
    fn lacks_a_teammates_fix(&self, defect: &DefectRecord) -> Result<bool> {
        let store = &self.journal.engine.store;
        if !store.landings_for(&defect.id)?.is_empty() {
            return Ok(false);
        }
        let (checkout, head) = (&self.repo.checkout, &self.prover.snapshot().head);
        let leads_to =
            |earlier: &str, later: &str| checkout.is_ancestor(&self.repo.objects, earlier, later);
        let is_unpushed = store.awaits_push(&defect.id)?;
        let is_to_come = |patch: &Candidate| {
            let landing = patch.decision.as_ref().and_then(|it| it.landing.as_ref());
            let Some((Landing::Commit { commit, branch, .. }, proof)) =
                landing.zip(patch.proof.as_ref())
            else {
                return false;
            };
            // A rebase gives the commit another id, but keeps the patch's id in its message.
            let is_here = leads_to(commit, &head.commit)
                || !checkout
                    .commits_mentioning(&patch.id, &proof.base_commit, &head.commit)
                    .is_empty();
            *branch == head.branch
                && !is_here
                && (is_unpushed || leads_to(&head.commit, &proof.base_commit))
        };
        let patches = store.candidates(&defect.id)?;
        Ok(patches.iter().any(|it| it.is_accepted() && is_to_come(it)))
    }

    /// Where an earlier state of the code shows the failure on this machine, in a sentence.
    fn failed_earlier(&self, symptoms: &Symptoms) -> Result<Option<String>> {
        for earlier in self.earlier_states()? {
            let commit = earlier.head.commit[..8].to_owned();
            let prover = self
                .repo
                .prover(earlier, &self.options.overrides, self.journal.cancel());
            let target = prover.and_then(|prover| prover.reproduce(symptoms.clone()));
            self.journal.cancel().check()?;
            if target.is_ok_and(|target| target.reproduction == Reproduction::Real) {
                return Ok(Some(format!(
                    "It passes in your files. On this machine it still fails at the earlier commit {commit}."
                )));
            }
        }
        Ok(None)
    }

    fn earlier_states(&self) -> Result<Vec<Snapshot>> {
        if self
            .only
            .and_then(|(_, job)| job)
            .is_some_and(|job| job.occasion.commit.is_some())
        {
            return Ok(Vec::new());
        }
        let at = |revision: &str| self.repo.checkout.at_commit(&self.repo.objects, revision);
        if let Some(named) = &self.options.signal.commit {
            return Ok(vec![self.repo.named_commit(named)?]);
        }
        let states = [at("HEAD")?, at("HEAD~1")?].into_iter().flatten();
        Ok(states
            .filter(|state| state.tree != *self.prover.base())
            .collect())
    }
}
