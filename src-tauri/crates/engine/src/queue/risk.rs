//! Stored candidates, with their risk.

use darner_domain::{Candidate, DefectId, DefectRecord, Result};

use super::Queue;
use crate::settings::{Scorer, Settings};

impl Queue<'_> {
    /// Without their diffs. Settings that cannot be read leave them unscored, and so for review.
    pub(crate) fn scored_candidates(&self, defect: &DefectRecord) -> Result<Vec<Candidate>> {
        let mut all = self.store.candidates(&defect.id)?;
        self.add_branches(&defect.id, &mut all)?;
        let scorer = Settings::read(&self.home.settings())
            .and_then(|it| Scorer::new(&it, &defect.repository));
        let is_a_models_finding = self
            .store
            .finding_behind(&defect.id)?
            .is_some_and(|it| it.test.is_some());
        let mut scored = all.clone();
        for candidate in &mut scored {
            candidate.weigh(&all);
            match &scorer {
                Ok(scorer) => scorer.score(candidate, defect, is_a_models_finding),
                Err(error) => candidate.risk.bars.push(error.message.clone()),
            }
        }
        Ok(scored)
    }

    /// A candidate that was just saved, with its decision and its risk.
    pub(crate) fn as_stored(&self, candidate: Candidate) -> Result<Candidate> {
        let (_, stored) = self.candidate_record(&candidate.id)?;
        // The stored texts are the redacted ones.
        let is_this_proof =
            stored.proof.as_ref().map(|it| &it.id) == candidate.proof.as_ref().map(|it| &it.id);
        let (checks, proof) = match is_this_proof {
            true => (stored.checks, stored.proof),
            false => (candidate.checks, candidate.proof),
        };
        Ok(Candidate {
            checks,
            proof,
            decision: stored.decision,
            is_decided_elsewhere: stored.is_decided_elsewhere,
            confidence: stored.confidence,
            behaviour: stored.behaviour,
            risk: stored.risk,
            ..candidate
        })
    }

    /// For the metrics. A candidate's route and confidence stay as they were when it was decided on.
    pub(crate) fn save_routes(&self, defect_id: &DefectId) -> Result<()> {
        let mut open = self.scored_candidates(&self.defect_record(defect_id)?)?;
        open.retain(Candidate::is_waiting);
        self.store.save_routes(&open)
    }
}
