//! Joins defects that turn out to have one cause.

use darner_domain::{Result, Stage, Verdict};
use darner_store::DefectRecord;
use darner_verify::Target;

use super::counted;
use super::session::Repair;
use crate::record::Tried;

/// Each costs a whole proof.
const MOST_PROVEN_AGAIN: usize = 3;

impl Repair<'_> {
    /// Makes one defect of all that the best patch mends, and holds the patches against the whole.
    /// Gives the ids of those that were taken in.
    pub(super) fn absorb<'a>(
        &self,
        defect: &mut DefectRecord,
        target: &mut Target,
        tried: &mut Vec<Tried>,
        others: impl Iterator<Item = &'a DefectRecord>,
    ) -> Result<Vec<String>> {
        let mends = |tried: &Tried, other: &DefectRecord| {
            let tests = other.symptoms.tests();
            let also_passing = &tried.evidence.also_passing;
            tried.verdict() == Verdict::Verified
                && !tests.is_empty()
                && tests.iter().all(|test| also_passing.contains(test))
        };
        let mended: Vec<_> = others
            .filter(|other| tried.first().is_some_and(|best| mends(best, other)))
            .collect();
        if mended.is_empty()
            || target.symptoms.tests().is_empty()
            || self.journal.cancel().is_requested()
        {
            return Ok(Vec::new());
        }
        self.journal.step(
            Stage::Prove,
            format!(
                "The same patch mends {}",
                counted(mended.len(), "more defect")
            ),
        );
        let mut symptoms = target.symptoms.clone();
        mended
            .iter()
            .for_each(|other| symptoms.absorb(other.symptoms.clone()));
        let whole = self.prover.reproduce(symptoms)?;
        let mut again = Vec::new();
        let mends_all = |tried: &&Tried| mended.iter().all(|other| mends(tried, other));
        for earlier in tried.iter().filter(mends_all).take(MOST_PROVEN_AGAIN) {
            again.extend(earlier.proven_against(self.prover, &whole)?);
        }
        if !again
            .iter()
            .any(|tried| tried.verdict() == Verdict::Verified)
        {
            return Ok(Vec::new());
        }
        tried.retain(|tried| tried.verdict() == Verdict::Rejected);
        tried.splice(..0, again);

        // A test that does not fail steadily was left out, and stays a defect of its own.
        let tests = whole.symptoms.tests();
        let is_inside = |other: &&&DefectRecord| {
            other
                .symptoms
                .tests()
                .iter()
                .all(|test| tests.contains(test))
        };
        let absorbed: Vec<_> = mended
            .iter()
            .filter(is_inside)
            .map(|other| other.id.clone())
            .collect();
        let merged = self.claim(&whole.symptoms)?;
        for id in absorbed
            .iter()
            .chain([&defect.id])
            .filter(|id| **id != merged.id)
        {
            self.journal.engine.store.forget_defect(id)?;
        }
        *defect = DefectRecord {
            suspects: defect.suspects.clone(),
            search: defect.search.clone(),
            ..merged
        };
        *target = whole;
        Ok(absorbed)
    }
}
