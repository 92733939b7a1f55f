//! Tells a failure that was fixed already from one that only does not show here.

use darner_domain::{DefectId, Reproduction, Result, Symptoms};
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
