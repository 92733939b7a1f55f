//! Shows a search's first verified patch at once, while the search goes on.

use darner_domain::{Candidate, Early, Result, Verdict};
use parking_lot::Mutex;

use crate::entry::Entry;
use crate::records::Event;
use crate::search::CandidateSearch;
use crate::tried::Tried;

#[derive(Default)]
pub(crate) struct FirstPatch(Mutex<Option<Entry>>);

impl FirstPatch {
    pub(crate) fn show(&self, search: &CandidateSearch<'_>, mut tried: Tried) -> Result<()> {
        let (mut shown, repair, defect_id) = (self.0.lock(), search.repair, &search.defect.id);
        if shown.is_some() || tried.verdict() != Verdict::Verified {
            return Ok(());
        }
        // One that is stored already keeps what its own search found out about it.
        let id = tried.id(repair.prover, defect_id)?;
        if search.past.candidates.iter().all(|it| it.id != id) {
            tried.provenance.merit.early = Some(Early::Unranked);
            let entry = tried.entry(repair.prover, defect_id, Some(search.target))?;
            repair
                .records
                .report(Event::Verified(shown.insert(entry)))?;
        }
        Ok(())
    }

    /// A person may be reading it, so it stays even where the ranking has dropped it.
    pub(crate) fn add_to(self, ranked: &mut Vec<Entry>, stored: &[Candidate]) {
        let Some(mut shown) = self.0.into_inner() else {
            return;
        };
        // An acceptance holds for one proof, so that proof must stay the last.
        if (stored.iter()).any(|it| it.id == shown.candidate.id && it.is_accepted()) {
            return ranked.retain(|it| it.candidate.id != shown.candidate.id);
        }
        let smaller = ranked.iter().flat_map(|it| it.smaller.as_deref());
        let mut all = ranked.iter().chain(smaller).map(|it| &it.candidate);
        if all.clone().all(|it| it.id != shown.candidate.id) {
            if all.any(|it| it.verdict == Verdict::Verified) {
                shown.candidate.merit.early = Some(Early::Replaced);
            }
            let verified = |it: &&Entry| it.candidate.verdict == Verdict::Verified;
            ranked.insert(ranked.iter().take_while(verified).count(), shown);
        }
    }
}
