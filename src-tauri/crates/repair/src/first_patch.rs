//! Shows a search's first verified patch at once, while the search goes on.

use darner_domain::{Candidate, Early, Level, Result, Verdict};
use parking_lot::Mutex;

use crate::entry::Entry;
use crate::records::Event;
use crate::search::CandidateSearch;
use crate::tried::Tried;

#[derive(Default)]
pub(crate) struct FirstPatch {
    shown: Mutex<Option<Entry>>,
    /// One with low confidence, which waits for the proofs that run beside it.
    held: Mutex<Option<Tried>>,
}

impl FirstPatch {
    pub(crate) fn show(&self, search: &CandidateSearch<'_>, mut tried: Tried) -> Result<()> {
        let (mut shown, repair, defect_id) = (self.shown.lock(), search.repair, &search.defect.id);
        if shown.is_some() || tried.verdict() != Verdict::Verified {
            return Ok(());
        }
        // Only one patch is shown early, and the other proof may be of a better one.
        if tried.confidence() == Level::Low && search.proofs_running() > 1 {
            self.held.lock().get_or_insert(tried);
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

    pub(crate) fn show_the_held_one(&self, search: &CandidateSearch<'_>) -> Result<()> {
        let held = self.held.lock().take();
        held.map_or(Ok(()), |it| self.show(search, it))
    }

    /// A person may be reading it, so it stays even where the ranking has dropped it.
    pub(crate) fn add_to(self, ranked: &mut Vec<Entry>, stored: &[Candidate]) {
        let Some(mut shown) = self.shown.into_inner() else {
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
