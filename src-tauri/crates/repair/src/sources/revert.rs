use std::time::Instant;

use darner_domain::{CandidateSource, Result, Stage};
use darner_propose::Revert;
use darner_toolchains::Screened;

use super::{Proposer, SearchAids};
use crate::context::breaking_change;
use crate::search::CandidateSearch;
use crate::tried::Provenance;

/// A larger revert may throw away what its commit was for, so a template's edit comes first.
const LINES_OF_A_SLIP: usize = 2;

/// The least of the breaking change that has to go back.
pub(super) struct SmallestRevert;

impl Proposer for SmallestRevert {
    fn propose(&self, search: &CandidateSearch<'_>, aids: &SearchAids<'_>) -> Result<()> {
        let halfway = aids.halfway();
        let (prover, start) = (search.repair.prover, search.start());
        let breakage = search.defect.located.breakage.as_ref();
        let Some((before, after)) = breaking_change(prover.checkout(), prover.base(), breakage)
        else {
            return Ok(());
        };
        let Some(reverted) = start.replay(&after, &before)? else {
            return Ok(());
        };
        let change = match breakage.and_then(|it| it.commit.as_ref()) {
            Some(commit) => format!("commit {}", &commit[..8]),
            None => "the uncommitted changes".to_owned(),
        };
        search
            .repair
            .step(Stage::Search, format!("Taking back parts of {change}"));
        let mut is_whole = true;
        let changed = start.changed_paths(&reverted)?;
        let revert = Revert::between(start, &reverted, &changed, &prover.test_files());
        let smallest = revert.smallest(|patch| {
            // The whole revert comes first. A part of it is a mix that nobody wrote.
            let may_run = std::mem::take(&mut is_whole) || prover.may_experiment();
            if !may_run || Instant::now() >= halfway {
                return Ok(false);
            }
            search.count_tries(1);
            Ok(aids.screener.screen(patch)? == Screened::Survived)
        })?;
        let Some((patch, lines)) = smallest else {
            return Ok(());
        };
        let patched = start.patched(&patch)?;
        if search.is_unseen(&patched)? {
            let summary = format!("Partly revert {change}");
            let provenance =
                Provenance::new(CandidateSource::Template, "revert".to_owned(), summary);
            let order = if lines <= LINES_OF_A_SLIP {
                0
            } else {
                usize::MAX
            };
            search.keep(order, search.prove(provenance, patched)?);
        }
        Ok(())
    }
}
