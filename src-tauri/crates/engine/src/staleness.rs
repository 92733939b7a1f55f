//! Tells whether a stored proof still holds.

use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use darner_domain::{Binding, Cancel, DefectRecord, Error, ErrorCode, Proof, Result};

use crate::Engine;
use crate::branch::missing;
use crate::record::overrides_of;

/// Long enough to serve one listing. Landing never relies on it.
const SHELF_LIFE: Duration = Duration::from_secs(2);

type Known = HashMap<String, (Instant, Result<Binding>)>;

/// How old the look at a checkout may be.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Recency {
    Now,
    LastSeen,
}

/// What a proof made now would be bound to, by checkout, branch and overrides.
#[derive(Default)]
pub(crate) struct Bindings {
    known: Mutex<Known>,
    /// Held while one is worked out, which must not hold up those that are known.
    working: Mutex<()>,
}

impl Bindings {
    pub(crate) fn forget(&self) {
        let _alone = locked(&self.working);
        locked(&self.known).clear();
    }

    fn get(&self, key: &str, oldest: Duration) -> Option<Result<Binding>> {
        let known = locked(&self.known);
        let (since, binding) = known.get(key)?;
        (since.elapsed() < oldest).then(|| binding.clone())
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn key_of(defect: &DefectRecord, branch: Option<&str>) -> String {
    format!("{} {branch:?} {}", defect.repository.path, defect.overrides)
}

impl Engine {
    /// Looks at the branches of the defect's patches, and tells whether `glance` may now give another answer.
    pub fn recheck(&self, id: &str) -> Result<bool> {
        let defect = self.defect_record(id)?;
        let candidates = self.scored_candidates(&defect)?;
        let mut has_changed = false;
        for branch in HashSet::<_>::from_iter(candidates.iter().map(|it| it.branch())) {
            let last_seen = self.bindings.get(&key_of(&defect, branch), Duration::MAX);
            has_changed |=
                last_seen.is_some_and(|it| it != self.binding(&defect, branch, SHELF_LIFE));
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
                "Its verdict is a claim by {place}. It is proven again here before it lands."
            ));
        }
        // One that was taken before the proof was made would call a fresh proof stale.
        let proof_age =
            Duration::from_millis((darner_domain::now() - proof.proved_at).max(0) as u64);
        let oldest = match recency {
            Recency::Now => proof_age.min(SHELF_LIFE),
            Recency::LastSeen => proof_age,
        };
        match self.binding(defect, proof.branch.as_deref(), oldest) {
            Ok(now) => proof
                .binding
                .staleness(&now)
                .or_else(|| proof.gap(&defect.symptoms)),
            Err(error) => Some(format!("It could not be proven now. {error}")),
        }
    }

    fn binding(
        &self,
        defect: &DefectRecord,
        branch: Option<&str>,
        oldest: Duration,
    ) -> Result<Binding> {
        let key = key_of(defect, branch);
        let known = || self.bindings.get(&key, oldest);
        known().unwrap_or_else(|| {
            let _alone = locked(&self.bindings.working);
            known().unwrap_or_else(|| {
                let binding = self.binding_now(defect, branch);
                locked(&self.bindings.known).insert(key.clone(), (Instant::now(), binding.clone()));
                binding
            })
        })
    }

    fn binding_now(&self, defect: &DefectRecord, branch: Option<&str>) -> Result<Binding> {
        let mut reached = self.branch_to_prove_on(defect, branch)?;
        reached.connected = self.only_reading(reached.connected)?;
        let (files, connected) = (reached.files()?, reached.connected);
        let is_gone = |it: &&str| {
            files.head.branch.as_deref() != Some(it) && connected.checkout.find_branch(it).is_none()
        };
        if let Some(gone) = branch.filter(is_gone) {
            let next_step = "Prove the patch again on the branch that is checked out.";
            return Err(Error::new(ErrorCode::NeedsBranch, missing(gone), next_step));
        }
        let prover = connected.prover(files, &overrides_of(defect), &Cancel::default())?;
        Ok(prover.binding().clone())
    }
}
