//! Tells whether a stored proof still holds.

use std::collections::HashSet;
use std::time::Duration;

use darner_domain::{Binding, Cancel, DefectId, DefectRecord, Error, ErrorCode, Proof, Result};

use super::Queue;
use crate::context::{Look, missing};

/// Long enough to serve one listing. Landing never relies on it.
const MAX_AGE: Duration = Duration::from_secs(2);

/// How old the look at a checkout may be.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Recency {
    Now,
    LastSeen,
}

fn key_of(defect: &DefectRecord, branch: Option<&str>) -> String {
    format!(
        "{} {branch:?} {:?}",
        defect.repository.path, defect.overrides
    )
}

/// Accepting it as a commit then needs no new proof.
fn holds_for_the_last_commit(proof: &Proof, now: &Look) -> bool {
    let committed = Binding {
        base_tree: proof.binding.base_tree.clone(),
        ..now.binding.clone()
    };
    !proof.uncommitted
        && proof.base_commit == now.last_commit
        && proof.binding.staleness(&committed).is_none()
}

impl Queue<'_> {
    /// Looks at the branches of the defect's patches, and tells whether `cached_defect` may now give another answer.
    pub fn recheck(&self, id: &DefectId) -> Result<bool> {
        let defect = self.defect_record(id)?;
        let candidates = self.scored_candidates(&defect)?;
        let mut has_changed = false;
        for branch in HashSet::<_>::from_iter(candidates.iter().map(|it| it.branch())) {
            let last_seen = self.bindings.get(&key_of(&defect, branch), Duration::MAX);
            has_changed |= last_seen.is_some_and(|it| it != self.binding(&defect, branch, MAX_AGE));
        }
        Ok(has_changed)
    }

    pub(crate) fn staleness(
        &self,
        defect: &DefectRecord,
        proof: &Proof,
        recency: Recency,
    ) -> Option<String> {
        if let Some(place) = &proof.binding.elsewhere {
            return Some(format!(
                "Its verdict comes from {place}. It is proven again here before it lands."
            ));
        }
        // One that was taken before the proof was made would call a fresh proof stale.
        let proof_age =
            Duration::from_millis((darner_domain::now() - proof.proved_at).max(0) as u64);
        let oldest = match recency {
            Recency::Now => proof_age.min(MAX_AGE),
            Recency::LastSeen => proof_age,
        };
        match self.binding(defect, proof.branch.as_deref(), oldest) {
            Ok(now) => match (
                proof.binding.staleness(&now.binding),
                proof.gap(&defect.symptoms),
            ) {
                (Some(why), None) if holds_for_the_last_commit(proof, &now) => Some(format!(
                    "{why} Those changes are not committed, so the proof still holds for the last commit."
                )),
                (why, gap) => why.or(gap),
            },
            Err(error) => Some(format!("It could not be proven now. {error}")),
        }
    }

    fn binding(
        &self,
        defect: &DefectRecord,
        branch: Option<&str>,
        oldest: Duration,
    ) -> Result<Look> {
        let find = || self.binding_now(defect, branch);
        self.bindings.get_or(&key_of(defect, branch), oldest, find)
    }

    fn binding_now(&self, defect: &DefectRecord, branch: Option<&str>) -> Result<Look> {
        let mut reached = self.branch_to_prove_on(defect, branch)?;
        reached.repo = self.only_reading(reached.repo)?;
        let (files, repo) = (reached.files()?, reached.repo);
        let is_gone = |it: &&str| {
            files.head.branch.as_deref() != Some(it) && repo.checkout.find_branch(it).is_none()
        };
        if let Some(gone) = branch.filter(is_gone) {
            let next_step = "Prove the patch again on the branch that is checked out.";
            return Err(Error::new(ErrorCode::NeedsBranch, missing(gone), next_step));
        }
        let last_commit = files.head.commit.clone();
        let prover = repo.prover(files, &defect.overrides, &Cancel::default())?;
        Ok(Look {
            binding: prover.binding().clone(),
            last_commit,
        })
    }
}
