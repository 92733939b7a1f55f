use darner_domain::Result;
use darner_toolchains::Screened;

use super::{Proposer, SearchAids};
use crate::search::CandidateSearch;

/// The fixes that compilers and analysers suggest.
pub(super) struct ToolFixes;

impl Proposer for ToolFixes {
    fn propose(&self, search: &CandidateSearch<'_>, aids: &SearchAids<'_>) -> Result<()> {
        let proposals =
            darner_propose::tool_proposals(search.start(), &search.target.symptoms.failures);
        for (order, proposal) in proposals.into_iter().enumerate() {
            let patched = search.start().patched(&proposal.patch)?;
            if search.is_new(&patched)?
                && (order == 0 || aids.screener.screen(&proposal.patch)? == Screened::Survived)
            {
                search.keep(0, search.prove(proposal.into(), patched)?);
            }
        }
        Ok(())
    }
}
