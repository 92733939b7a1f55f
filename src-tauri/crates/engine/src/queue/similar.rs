//! Offers an edit wherever else the code has the pattern that it mended.

use std::path::Path;

use darner_domain::{
    Cancel, Check, Defect, DefectId, DefectRecord, DefectStatus, Error, Gate, Outcome, Overrides,
    Proposal, Reproduction, Result, Symptoms, Verdict, content_id,
};
use darner_git::{Snapshot, Tree};
use darner_repair::{Tried, trees_of};
use darner_verify::{Evidence, Prover};

use super::Queue;
use crate::context::RepositoryContext;

const NOT_RUN: &str = "Not run yet.";

impl Queue<'_> {
    /// For the uncommitted edits in the checkout around `folder`.
    pub fn similar_to_edits(&self, folder: &Path) -> Result<Vec<Defect>> {
        let repo = self.connect(folder)?;
        let before = repo.checkout.committed(&repo.objects)?.tree;
        let ids = self.offer(&repo, &before, repo.snapshot()?)?;
        ids.iter().map(|id| self.defect(id)).collect()
    }

    /// For a candidate that has landed.
    pub fn similar_to(&self, id: &str) -> Result<Vec<Defect>> {
        let (defect, candidate) = self.candidate_record(id)?;
        let repo = self.connect_to(&defect)?;
        let change = trees_of(&repo.objects, &candidate)?;
        let ids = change
            .map(|it| self.offer_elsewhere(&repo, &it))
            .transpose()?
            .flatten()
            .ok_or_else(|| {
                Error::bad_input(
                    "This patch is not in the files as they are now.",
                    "Accept it first, or leave out the id to go by your uncommitted edits.",
                )
            })?;
        ids.iter().map(|id| self.defect(id)).collect()
    }

    /// The ids of the defects that hold the offers; `None` unless the checkout has the change.
    pub(crate) fn offer_elsewhere(
        &self,
        repo: &RepositoryContext,
        (from, to): &(Tree, Tree),
    ) -> Result<Option<Vec<DefectId>>> {
        let now = repo.snapshot()?;
        let before = now.tree.replay(to, from)?.filter(|it| *it != now.tree);
        before.map(|it| self.offer(repo, &it, now)).transpose()
    }

    fn offer(
        &self,
        repo: &RepositoryContext,
        before: &Tree,
        now: Snapshot,
    ) -> Result<Vec<DefectId>> {
        self.withdraw_overtaken(repo, &now.tree)?;
        let places = darner_propose::same_edit_elsewhere(
            before,
            &now.tree,
            &before.changed_paths(&now.tree)?,
        );
        if places.is_empty() {
            return Ok(Vec::new());
        }
        let prover = repo.prover(now, &Overrides::default(), &Cancel::default())?;
        let _sorting = self.lock_defects()?;
        let (base, repaired) = (prover.base(), self.with_each_repair(repo, &prover)?);
        let mut ids = Vec::new();
        for (proposal, _) in places {
            let mut is_taken = false;
            let patched = base.patched(&proposal.patch)?;
            for tree in &repaired {
                is_taken |= is_overtaken(tree, base, &patched)?;
            }
            if !is_taken {
                ids.extend(self.file_offer(repo, &prover, proposal)?);
            }
        }
        Ok(ids)
    }

    /// The base with each verified patch that waits for a decision.
    fn with_each_repair(&self, repo: &RepositoryContext, prover: &Prover) -> Result<Vec<Tree>> {
        let (defects, mut trees) = (self.store.defects(&repo.repository.id)?, Vec::new());
        for defect in defects.iter().filter(|it| it.closed_as.is_none()) {
            for candidate in self.store.candidates(&defect.id)? {
                if candidate.verdict == Verdict::Verified
                    && candidate.decision.is_none()
                    && let Ok(Some((from, to))) = trees_of(&repo.objects, &candidate)
                {
                    trees.extend(prover.base().replay(&from, &to).ok().flatten());
                }
            }
        }
        Ok(trees)
    }

    /// Dismisses what was offered for a change that has been taken back.
    pub(crate) fn dismiss_offers(
        &self,
        repo: &RepositoryContext,
        [from, to]: [&Tree; 2],
    ) -> Result<()> {
        let _sorting = self.lock_defects()?;
        for (proposal, _) in darner_propose::same_edit_elsewhere(from, to, &from.changed_paths(to)?)
        {
            let id = offer_id(repo, to, &to.patched(&proposal.patch)?)?;
            if self.is_open_offer(&id)? == Some(true) {
                self.store
                    .close_defect(&id, Some(DefectStatus::Dismissed))?;
            }
        }
        Ok(())
    }

    /// `None` when it was never made.
    fn is_open_offer(&self, id: &DefectId) -> Result<Option<bool>> {
        let Some(known) = self.store.defect(id)? else {
            return Ok(None);
        };
        let candidates = self.store.candidates(id)?;
        Ok(Some(
            known.closed_as.is_none() && candidates.iter().all(|it| it.decision.is_none()),
        ))
    }

    /// Closes the offers whose lines have changed since, by the same edit or another.
    fn withdraw_overtaken(&self, repo: &RepositoryContext, now: &Tree) -> Result<()> {
        let _sorting = self.lock_defects()?;
        let may_be_offer = |it: &DefectRecord| {
            it.closed_as.is_none()
                && it.symptoms == Symptoms::default()
                && it.repository.path == repo.repository.path
        };
        let defects = self.store.defects(&repo.repository.id)?;
        for defect in defects.into_iter().filter(may_be_offer) {
            if let [offer] = &self.store.candidates(&defect.id)?[..]
                && offer.origin == darner_propose::SAME_PATTERN
                && offer.decision.is_none()
                && let Ok(Some((from, to))) = trees_of(&repo.objects, offer)
                && is_overtaken(now, &from, &to).unwrap_or_default()
            {
                self.store
                    .close_defect(&defect.id, Some(DefectStatus::Obsolete))?;
            }
        }
        Ok(())
    }

    /// `None` when a person has dealt with it already.
    fn file_offer(
        &self,
        repo: &RepositoryContext,
        prover: &Prover,
        proposal: Proposal,
    ) -> Result<Option<DefectId>> {
        let patched = prover.base().patched(&proposal.patch)?;
        let id = offer_id(repo, prover.base(), &patched)?;
        if let Some(is_open) = self.is_open_offer(&id)? {
            return Ok(is_open.then_some(id));
        }
        let mut defect = self.sighting(
            id,
            &repo.repository,
            &Symptoms::default(),
            &Overrides::default(),
        )?;
        (defect.title, defect.reproduction) = (proposal.summary.clone(), Reproduction::NotRun);
        let checks = Gate::ALL.map(|gate| match gate {
            Gate::Applies => Check::new(gate, Outcome::Passed, "It applies."),
            _ => Check::new(gate, Outcome::Skipped, NOT_RUN),
        });
        let tried = Tried {
            provenance: proposal.into(),
            patched: Some(patched),
            evidence: Evidence {
                checks: checks.into(),
                ..Evidence::default()
            },
        };
        let entry = tried.entry(prover, &defect.id, None)?;
        self.store.save_defect(&defect)?;
        self.save_entry(&entry, None)?;
        Ok(Some(defect.id))
    }
}

/// It stays the same when the offer's lines move.
fn offer_id(repo: &RepositoryContext, base: &Tree, patched: &Tree) -> Result<DefectId> {
    let diff = base.diff(patched)?;
    let lasting = diff
        .lines()
        .filter(|line| line.starts_with(['+', '-', ' ']));
    Ok(content_id([repo.repository.id.as_str()].into_iter().chain(lasting)).into())
}

/// Whether `tree` has changed the lines that the edit from `from` to `to` is about.
fn is_overtaken(tree: &Tree, from: &Tree, to: &Tree) -> Result<bool> {
    Ok(tree.replay(from, to)?.is_none_or(|it| it == *tree))
}
