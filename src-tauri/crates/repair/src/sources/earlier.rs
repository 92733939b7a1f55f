use darner_domain::{CandidateSource, Result};

use super::{Proposer, SearchAids};
use crate::search::CandidateSearch;
use crate::tried::{Provenance, trees_of};

/// What was verified for the parts that a person merged, and what was brought for other files.
pub(super) struct EarlierPatches;

impl Proposer for EarlierPatches {
    fn propose(&self, search: &CandidateSearch<'_>, _: &SearchAids<'_>) -> Result<()> {
        let (past, prover) = (search.past, search.repair.prover);
        // The search finds its own patches again, but not one that a person brought.
        let brought = (past.candidates.iter())
            .find(|it| it.source == CandidateSource::External && it.is_waiting())
            .filter(|_| past.waiting_patch(prover, search.defect).is_none());
        for earlier in past.of_parts.iter().chain(brought) {
            if let Ok(Some((from, to))) = trees_of(prover.base().objects(), earlier)
                && let Ok(Some(patched)) = prover.base().replay(&from, &to)
            {
                search.offer(0, Provenance::of(earlier), patched)?;
            }
        }
        Ok(())
    }
}
