//! What a row of the queue says about its defect's best patch.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::id::CandidateId;
use crate::{Candidate, Level, RiskLevel};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Lead {
    pub id: CandidateId,
    pub summary: String,
    pub confidence: Level,
    pub risk: Option<RiskLevel>,
    pub branch: Option<String>,
    /// Lines.
    pub added: u32,
    pub removed: u32,
}

impl Lead {
    pub fn of(candidate: &Candidate, added: u32, removed: u32) -> Self {
        Self {
            id: candidate.id.clone(),
            summary: candidate.summary.clone(),
            confidence: candidate.confidence.level,
            risk: candidate.risk.level,
            branch: candidate.branch().map(str::to_owned),
            added,
            removed,
        }
    }
}
