//! Which patches may be accepted several at a time.

use serde::Serialize;
use ts_rs::TS;

use crate::id::DefectId;
use crate::{Candidate, Defect, Question, Verdict};

/// Nobody reads a longer list before confirming it.
const MOST_ACCEPTED: usize = 50;

/// What a bulk accept would do with some defects.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct BulkPlan {
    /// The first candidate of each is to be accepted, in this order.
    pub taken: Vec<Defect>,
    pub left_out: Vec<LeftOut>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct LeftOut {
    pub defect_id: DefectId,
    pub title: String,
    pub reason: String,
}

impl BulkPlan {
    pub fn add(&mut self, defect: Defect) {
        let obstacle = match defect.status.is_closed() {
            true => Some("It is closed.".to_owned()),
            false => bulk_obstacle(&defect.candidates),
        };
        let reason = obstacle.or_else(|| {
            (self.taken.len() >= MOST_ACCEPTED)
                .then(|| format!("A bulk accept takes {MOST_ACCEPTED} patches at most."))
        });
        match reason {
            None => self.taken.push(defect),
            Some(reason) => self.left_out.push(LeftOut::of(&defect, reason)),
        }
    }
}

impl LeftOut {
    pub fn of(defect: &Defect, reason: String) -> Self {
        Self {
            defect_id: defect.id.clone(),
            title: defect.title.clone(),
            reason,
        }
    }
}

/// Why the first of the ranked candidates must be decided on by itself.
pub fn bulk_obstacle(candidates: &[Candidate]) -> Option<String> {
    let is_open = |it: &&Candidate| it.verdict == Verdict::Verified && it.decision.is_none();
    let Some(best) = candidates.first().filter(is_open) else {
        return Some("It has no verified patch that waits for a decision.".to_owned());
    };
    // Patches are compared only on the machine that found them.
    let is_uncompared = |rival: &Candidate| {
        best.proven_elsewhere()
            .or(rival.proven_elsewhere())
            .is_some()
    };
    if !best.deletes.is_empty() {
        Some("Its patch deletes a file.".to_owned())
    } else if best.has_rival(candidates)
        || Question::among(candidates).is_some()
        || candidates[1..].iter().filter(is_open).any(is_uncompared)
    {
        Some("Another verified patch may behave differently.".to_owned())
    } else {
        best.doubt()
    }
}
