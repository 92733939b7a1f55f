//! Tells a failure that was fixed already from one that only does not show here.

use darner_domain::{
    Candidate, DefectId, DefectRecord, DefectStatus, Landing, Reproduction, Result, Symptoms,
};
use darner_git::Snapshot;
use darner_verify::Target;

use super::recorder::Recorder;
use crate::intake::{Intake, passes_wholly};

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

    /// Whether a teammate has fixed all that fails `today`, in a commit that this branch is still to get.
    pub(super) fn lacks_a_teammates_fix(
        &self,
        defect: &DefectRecord,
        today: &Symptoms,
    ) -> Result<bool> {
        let (store, mended) = (&self.journal.engine.store, defect.symptoms.tests());
        let is_the_same = today.failures.iter().all(|it| defect.symptoms.holds(it))
            && today.tests().iter().all(|it| mended.contains(it));
        if defect.closed_as != Some(DefectStatus::Fixed)
            || !is_the_same
            || !store.landings_for(&defect.id)?.is_empty()
        {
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
                    "It fails here at commit {commit}, and no longer does in your files."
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
