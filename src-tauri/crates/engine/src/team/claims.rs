//! A teammate's patch, laid on the nearest base that this machine has.

use std::collections::HashMap;

use darner_domain::{Candidate, CandidateId, Merit, ProvenPatch, TeamRecord, one_line};
use darner_git::Tree;
use darner_repair::{Provenance, candidate_id, trees_of};
use darner_verify::Evidence;

use crate::Engine;
use crate::context::RepositoryContext;

pub(super) struct Claims<'a> {
    engine: &'a Engine,
    repo: &'a RepositoryContext,
    /// By the commit, or for the one that is checked out, by none.
    commits: HashMap<Option<String>, Option<Tree>>,
    /// Without and with the patch, by the ids of the candidates that are not stored yet.
    laid: HashMap<CandidateId, (Tree, Tree)>,
}

/// A candidate's id is made from its diff as it was first proven.
pub(super) fn is_first_proof(record: &TeamRecord, patch: &ProvenPatch) -> bool {
    candidate_id(&record.defect_id, &patch.diff) == patch.candidate_id
}

impl<'a> Claims<'a> {
    pub(super) fn new(engine: &'a Engine, repo: &'a RepositoryContext) -> Self {
        Self {
            engine,
            repo,
            commits: HashMap::new(),
            laid: HashMap::new(),
        }
    }

    /// `None` until a base fits.
    pub(super) fn candidate(
        &mut self,
        record: &TeamRecord,
        patch: &ProvenPatch,
    ) -> Option<Candidate> {
        let applied = |base: Option<Tree>| {
            let base = base?;
            let edits = darner_patch::from_diff(patch.diff.as_bytes(), &base).ok()?;
            Some((base.patched(&edits).ok()?, base))
        };
        let (patched, base) = applied(self.repo.objects.tree(&patch.proof.binding.base_tree).ok())
            .or_else(|| applied(self.commit(Some(&patch.proof.base_commit))))
            .or_else(|| applied(self.commit(None)))?;
        // Or a record could put another change under the id of one that a person has just read.
        if !is_first_proof(record, patch) {
            let (from, to) = self.known(record, &patch.candidate_id)?;
            base.replay(&from, &to).ok()?.filter(|it| *it == patched)?;
        }
        patched.keep().and_then(|()| base.keep()).ok()?;
        let mut proof = patch.proof.clone();
        (proof.binding.base_tree, proof.patched_tree) = (base.id(), patched.id());
        proof.binding.elsewhere = Some(record.place());
        let evidence = Evidence {
            strength: proof.strength.clone(),
            ..Evidence::default()
        };
        let risk_facts = darner_verify::risk_facts(
            &base,
            &patched,
            &base.changed_paths(&patched).ok()?,
            &Default::default(),
            &evidence,
        );
        self.laid
            .entry(patch.candidate_id.clone())
            .or_insert((base, patched));
        let provenance = Provenance {
            merit: Merit {
                revises: patch.revises.clone(),
                ..Merit::default()
            },
            ..Provenance::new(
                patch.source,
                one_line(&patch.origin),
                one_line(&patch.summary),
            )
        };
        Some(Candidate {
            proof: Some(proof),
            risk_facts: Some(risk_facts),
            created_at: record.at,
            ..provenance.candidate(
                patch.candidate_id.clone(),
                &record.defect_id,
                patch.checks.clone(),
            )
        })
    }

    fn commit(&mut self, id: Option<&String>) -> Option<Tree> {
        let RepositoryContext {
            checkout, objects, ..
        } = self.repo;
        let read = || match id {
            Some(id) => Some(checkout.at_commit(objects, id).ok()??.tree),
            None => Some(checkout.committed(objects).ok()?.tree),
        };
        self.commits.entry(id.cloned()).or_insert_with(read).clone()
    }

    fn known(&self, record: &TeamRecord, id: &CandidateId) -> Option<(Tree, Tree)> {
        self.laid.get(id).cloned().or_else(|| {
            let stored = self.engine.store.candidates(&record.defect_id).ok()?;
            trees_of(&self.repo.objects, stored.iter().find(|it| it.id == *id)?).ok()?
        })
    }
}
