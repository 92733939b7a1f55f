use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{CandidateSource, Check, Failure, Proof, Timestamp, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum DecisionKind {
    Accepted,
    Rejected,
    Reverted,
}

/// Where an accepted patch went.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Landing {
    /// `branch` is null on a detached HEAD.
    Commit {
        commit: String,
        branch: Option<String>,
    },
    /// Left uncommitted, because the failure depends on uncommitted work.
    WorkingTree,
}

/// An event that is never changed or removed; a later one supersedes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Decision {
    pub id: String,
    pub candidate_id: String,
    /// The proof that stood when the decision was made.
    pub proof_id: Option<String>,
    pub decision: DecisionKind,
    pub reason: Option<String>,
    /// The git identity of whoever decided.
    pub actor: String,
    pub landing: Option<Landing>,
    pub decided_at: Timestamp,
}

/// A decided candidate, as evaluation data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Case {
    pub schema: u32,
    /// The candidate's id.
    pub id: String,
    pub decision: DecisionKind,
    pub reason: Option<String>,
    pub diff: Option<String>,
    /// Why `diff` was left out.
    pub withheld: Option<String>,
    /// Who or what gave the label: `person`, `rule` or `model`.
    pub label_source: String,
    pub actor: String,
    pub decided_at: Timestamp,
    pub repository_id: String,
    pub repository: String,
    pub defect_id: String,
    pub failure: Option<Failure>,
    pub tests: Vec<String>,
    pub source: CandidateSource,
    pub origin: String,
    pub verdict: Verdict,
    pub checks: Vec<Check>,
    pub proof: Option<Proof>,
    pub landing: Option<Landing>,
}
