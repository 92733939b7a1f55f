//! Joins defects that turn out to have one cause.

use darner_domain::{Candidate, DefectRecord, Failure, Reproduction, Result, is_same_test};

use super::Queue;
use super::known::Known;

impl Queue<'_> {
    /// For a patch that was proven outside a repair: its defect takes in the others that it mends.
    pub(crate) fn absorb_mended_by(&self, candidate: &Candidate) -> Result<()> {
        let proven = candidate.proof.as_ref().and_then(|it| it.tests.as_ref());
        let Some(proven) = proven.filter(|it| it.len() > 1 && candidate.is_waiting()) else {
            return Ok(());
        };
        let _sorting = self.lock_defects()?;
        let mut whole = self.defect_record(&candidate.defect_id)?;
        // A repair joins its defects itself, and a person's arrangement stands.
        let is_free = |it: &DefectRecord| {
            it.run_id.is_none()
                && !it.arranged
                && it.closed_as.is_none()
                && it.merged_into.is_none()
        };
        if !is_free(&whole) {
            return Ok(());
        }
        let is_proven = |failure: &Failure| {
            let test = failure.test.as_ref();
            test.is_some_and(|test| proven.iter().any(|it| is_same_test(it, test)))
        };
        let mut parts = Vec::new();
        for other in Known::read(&self.store, &whole.repository)?.open() {
            let failures = &other.symptoms.failures;
            if other.id == whole.id
                || !is_free(other)
                || failures.is_empty()
                || !failures.iter().all(is_proven)
            {
                continue;
            }
            let new = Vec::from_iter(
                failures
                    .iter()
                    .filter(|it| !whole.symptoms.holds(it))
                    .cloned(),
            );
            // A test outside the target passed only once, which says little unless it fails steadily.
            let needs_this_patch = other.reproduction == Reproduction::Real
                && !self
                    .store
                    .candidates(&other.id)?
                    .iter()
                    .any(Candidate::is_waiting);
            if new.is_empty() || needs_this_patch {
                whole.symptoms.failures.extend(new);
                parts.push(other.id.clone());
            }
        }
        match parts.is_empty() {
            true => Ok(()),
            false => self.store.merge_defects(&whole, &parts),
        }
    }
}
