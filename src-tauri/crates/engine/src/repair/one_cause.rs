//! Joins defects that turn out to have one cause.

use darner_domain::{
    Candidate, Failure, Proof, Reproduction, Result, Stage, Symptoms, Verdict, counted,
    is_same_test,
};
use darner_store::DefectRecord;
use darner_verify::Target;

use super::session::Repair;
use crate::Engine;
use crate::intake::Known;
use crate::record::{Tried, title};

/// Each costs a whole proof.
const MOST_PROVEN_AGAIN: usize = 3;

/// Symptoms with the id of their defect.
type Sorted = Vec<(String, Symptoms)>;

impl Repair<'_> {
    /// The proof of a verified patch for all of `defect` that holds for these files and awaits a
    /// decision, whoever brought it.
    pub(super) fn waiting_patch(&self, defect: &DefectRecord) -> Result<Option<Proof>> {
        let candidates = self.journal.engine.store.candidates(&defect.id)?;
        let mut proofs = candidates
            .into_iter()
            .filter(is_waiting)
            .filter_map(|it| it.proof);
        Ok(proofs
            .find(|it| it.binding == *self.prover.binding() && it.gap(&defect.symptoms).is_none()))
    }

    /// Keeps together the `groups` that one waiting patch is proven to mend. Gives the others too.
    pub(super) fn sort_by_waiting_patches(
        &self,
        known: &Known,
        mut groups: Vec<Symptoms>,
    ) -> Result<(Sorted, Vec<Symptoms>)> {
        let mut sorted = Vec::new();
        let has_several_tests = |it: &&DefectRecord| !it.arranged && it.symptoms.tests().len() > 1;
        for whole in known.open().filter(has_several_tests) {
            let is_inside = |group: &mut Symptoms| {
                group.repro.is_none() && group.failures.iter().all(|it| whole.symptoms.holds(it))
            };
            if self.waiting_patch(whole)?.is_some() {
                let parts: Vec<_> = groups.extract_if(.., is_inside).collect();
                if !parts.is_empty() {
                    sorted.push((whole.id.clone(), Symptoms::joined(parts)));
                }
            }
        }
        Ok((sorted, groups))
    }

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
            let mut failures = other.symptoms.failures.iter();
            tried.verdict() == Verdict::Verified
                && !other.arranged
                && !other.symptoms.failures.is_empty()
                && failures.all(|failure| as_mended(failure, tried).is_some())
        };
        let mended: Vec<_> = others
            .filter(|other| tried.first().is_some_and(|best| mends(best, other)))
            .collect();
        if mended.is_empty()
            || defect.arranged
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
        let failures = mended.iter().flat_map(|other| &other.symptoms.failures);
        symptoms
            .failures
            .extend(failures.filter_map(|failure| as_mended(failure, &tried[0])));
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
        let is_inside = |other: &&&DefectRecord| {
            other
                .symptoms
                .failures
                .iter()
                .all(|it| whole.symptoms.holds(it))
        };
        let absorbed: Vec<_> = mended
            .iter()
            .filter(is_inside)
            .map(|other| other.id.clone())
            .collect();
        defect.symptoms = whole.symptoms.clone();
        defect.title = title(&defect.symptoms);
        self.journal.engine.store.merge_defects(defect, &absorbed)?;
        *target = whole;
        Ok(absorbed)
    }
}

impl Engine {
    /// The same for a patch that was proven outside a repair: its defect takes in the others that it mends.
    pub(crate) fn absorb_mended_by(&self, candidate: &Candidate) -> Result<()> {
        let proven = candidate.proof.as_ref().and_then(|it| it.tests.as_ref());
        let Some(proven) = proven.filter(|it| it.len() > 1 && is_waiting(candidate)) else {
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
                && !self.store.candidates(&other.id)?.iter().any(is_waiting);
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

pub(super) fn is_waiting(candidate: &Candidate) -> bool {
    candidate.verdict == Verdict::Verified && candidate.decision.is_none()
}

/// The failed test under this project's own name for it, if the patch makes it pass.
fn as_mended(failure: &Failure, tried: &Tried) -> Option<Failure> {
    let (name, passing) = (failure.test.as_ref()?, &tried.evidence.also_passing);
    let own = passing
        .iter()
        .find(|own| *own == name)
        .or_else(|| passing.iter().find(|own| is_same_test(own, name)))?;
    Some(Failure {
        test: Some(own.clone()),
        ..failure.clone()
    })
}
