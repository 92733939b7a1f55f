//! Joins defects that turn out to have one cause.

use darner_domain::{
    Candidate, DefectId, DefectRecord, Failure, Result, Stage, Verdict, counted, is_same_test,
};
use darner_verify::Target;

use crate::records::{Event, title};
use crate::setup::Repair;
use crate::tried::Tried;

/// Each costs a whole proof.
const MOST_PROVEN_AGAIN: usize = 3;

impl Repair<'_> {
    /// Makes one defect of all that the best patch mends, and holds the patches against the whole.
    /// Gives the ids of those that were taken in.
    pub fn absorb<'a>(
        &self,
        defect: &mut DefectRecord,
        target: &mut Target,
        tried: &mut Vec<Tried>,
        others: impl Iterator<Item = &'a DefectRecord>,
    ) -> Result<Vec<DefectId>> {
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
            || self.cancel.is_requested()
        {
            return Ok(Vec::new());
        }
        self.step(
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
        let examiner = self.records.examiner(defect, &whole, self.models);
        for earlier in tried.iter().filter(mends_all).take(MOST_PROVEN_AGAIN) {
            again.extend(earlier.proven_against(self.prover, &whole, &*examiner)?);
        }
        drop(examiner);
        // A patch that was accepted in the meantime may not mend the others.
        let stored = self.records.past(defect)?.candidates;
        let is_settled = |it: &Candidate| it.is_accepted() && it.merit.early.is_some();
        if stored.iter().any(is_settled) || again.iter().all(|it| it.verdict() != Verdict::Verified)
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
        self.records.report(Event::Merged(defect, &absorbed))?;
        *target = whole;
        Ok(absorbed)
    }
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
