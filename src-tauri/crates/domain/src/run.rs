use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Timestamp;
use crate::id::{DefectId, RunId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Snapshot,
    Prepare,
    Baseline,
    Locate,
    Search,
    Prove,
    Land,
    Watch,
    Evaluate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RunState {
    Running,
    Finished,
    /// Cancelled, killed, or ended by an error after it had stored something.
    Stopped,
}

/// One line of a run's progress.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RunEvent {
    pub stage: Stage,
    pub message: String,
    pub at: Timestamp,
}

/// A repair or a verification, whichever process started it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Run {
    pub id: RunId,
    pub repository_path: String,
    pub state: RunState,
    /// The defect that it is working on.
    pub defect_id: Option<DefectId>,
    /// Candidates run so far.
    pub tried: u32,
    /// Oldest first. The last one of an ended run sums it up.
    pub events: Vec<RunEvent>,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
}
