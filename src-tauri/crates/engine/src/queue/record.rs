//! Turns what a run found into stored defects and candidates.

use darner_domain::{
    DefectId, DefectRecord, Overrides, Repository, Reproduction, Result, Search, Symptoms,
    content_id, now,
};
use darner_repair::{DefectHistory, Entry, title};
use darner_store::NewCandidate;

use super::Queue;

pub(crate) fn defect_id(repository: &Repository, symptoms: &Symptoms) -> DefectId {
    content_id([&*repository.id, &symptoms.fingerprint()]).into()
}

impl Queue<'_> {
    /// Without the patches of its parts.
    pub(crate) fn past(&self, defect_id: &DefectId) -> Result<DefectHistory> {
        Ok(DefectHistory {
            candidates: self.store.candidates(defect_id)?,
            of_parts: Vec::new(),
            finding: self.store.finding_behind(defect_id)?,
        })
    }

    pub(crate) fn save_entry(&self, entry: &Entry, position: Option<i64>) -> Result<()> {
        // First, so that nothing stored refers to a candidate that is not.
        if let Some(smaller) = &entry.smaller {
            self.save_entry(smaller, Some(position.unwrap_or_default() + 1))?;
        }
        let logs = entry
            .logs
            .iter()
            .map(|log| (log.id.as_str(), log.text.as_str()));
        self.store.save_candidate(&NewCandidate {
            candidate: &entry.candidate,
            position,
            logs: logs.collect(),
        })?;
        self.absorb_mended_by(&entry.candidate)?;
        self.save_routes(&entry.candidate.defect_id)
    }

    /// The defect as it was just seen, on top of whatever is known of it. It is not stored yet.
    pub(crate) fn sighting(
        &self,
        id: DefectId,
        repository: &Repository,
        symptoms: &Symptoms,
        overrides: &Overrides,
    ) -> Result<DefectRecord> {
        let known = self.store.defect(&id)?;
        let arranged = known.as_ref().is_some_and(|known| known.arranged);
        let (first_seen, suspects, located, search) = match known {
            Some(known) => (
                known.first_seen,
                known.suspects,
                known.located,
                known.search,
            ),
            None => (now(), Vec::new(), Default::default(), Search::default()),
        };
        Ok(DefectRecord {
            id,
            repository: repository.clone(),
            title: title(symptoms),
            symptoms: symptoms.clone(),
            reproduction: Reproduction::Real,
            suspects,
            located,
            search,
            overrides: overrides.clone(),
            run_id: None,
            closed_as: None,
            merged_into: None,
            arranged,
            first_seen,
            last_seen: now(),
        })
    }
}
