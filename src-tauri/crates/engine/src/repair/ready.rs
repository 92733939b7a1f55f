//! Patches that need no search: the tools' own, those that were verified earlier, and a revert.

use std::time::Instant;

use darner_domain::{Candidate, CandidateSource, Proposal, Result, Stage};
use darner_propose::Revert;
use darner_toolchains::Screened;
use darner_verify::Screener;

use super::hunt::Hunt;
use super::one_cause::is_waiting;
use super::session::Repair;
use crate::intake::Known;
use crate::queue::trees_of;
use crate::record::Provenance;

impl Hunt<'_> {
    pub(super) fn try_tool_fixes(&self, screener: &Screener<'_>) -> Result<()> {
        let proposals =
            darner_propose::tool_proposals(self.start(), &self.target.symptoms.failures);
        for (order, proposal) in proposals.into_iter().enumerate() {
            let patched = self.start().patched(&proposal.patch)?;
            if self.is_new(&patched)?
                && (order == 0 || screener.screen(&proposal.patch)? == Screened::Survived)
            {
                self.keep(0, self.prove(proposal.into(), patched)?);
            }
        }
        Ok(())
    }

    /// What was verified for the parts that a person merged, and what was brought for other files.
    pub(super) fn try_earlier_patches(&self) -> Result<()> {
        let Repair {
            prover,
            journal,
            connected,
            ..
        } = self.repair;
        let store = &journal.engine.store;
        let mut earlier = Vec::new();
        if self.defect.arranged {
            for part in Known::read(store, &connected.repository)?.parts_of(&self.defect.id) {
                earlier.extend(store.candidates(&part.id)?.into_iter().find(is_waiting));
            }
        }
        if self.repair.waiting_patch(self.defect)?.is_none() {
            // The search finds its own patches again, but not one that a person brought.
            let was_brought =
                |it: &Candidate| it.source == CandidateSource::External && is_waiting(it);
            earlier.extend(
                store
                    .candidates(&self.defect.id)?
                    .into_iter()
                    .find(was_brought),
            );
        }
        for best in earlier {
            if let Ok(Some((from, to))) = trees_of(&connected.vault, &best)
                && let Ok(Some(patched)) = prover.base().replay(&from, &to)
                && self.is_new(&patched)?
            {
                self.keep(0, self.prove(Provenance::of(&best), patched)?);
            }
        }
        Ok(())
    }

    /// The least of the breaking change that has to go back, and how many lines that changes.
    pub(super) fn smallest_revert(
        &self,
        screener: &Screener<'_>,
        deadline: Instant,
    ) -> Result<Option<(Proposal, usize)>> {
        let Repair {
            prover,
            journal,
            connected,
            ..
        } = self.repair;
        let (start, breakage) = (self.start(), self.defect.located.breakage.as_ref());
        let Some((before, after)) = connected.breaking_change(prover.base(), breakage) else {
            return Ok(None);
        };
        let Some(reverted) = start.replay(&after, &before)? else {
            return Ok(None);
        };
        let change = match breakage.and_then(|it| it.commit.as_ref()) {
            Some(commit) => format!("commit {}", &commit[..8]),
            None => "the uncommitted changes".to_owned(),
        };
        journal.step(Stage::Search, format!("Taking back parts of {change}"));
        let mut is_whole = true;
        let changed = start.changed_paths(&reverted)?;
        let smallest = Revert::between(start, &reverted, &changed, &prover.test_files()).smallest(
            |patch| {
                // The whole revert comes first. A part of it is a mix that nobody wrote.
                let may_run = std::mem::take(&mut is_whole) || prover.may_experiment();
                if !may_run || Instant::now() >= deadline {
                    return Ok(false);
                }
                self.count_tries(1);
                Ok(screener.screen(patch)? == Screened::Survived)
            },
        )?;
        Ok(smallest.map(|(patch, lines)| {
            let summary = format!("Take back the part of {change} that brought the failure");
            (
                Proposal {
                    patch,
                    source: CandidateSource::Template,
                    origin: "revert".to_owned(),
                    summary,
                },
                lines,
            )
        }))
    }
}
