use serde::Serialize;
use ts_rs::TS;

use crate::{Conclusion, DefectSummary};

/// What a log or a report brought into the queue.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Imported {
    pub conclusion: Conclusion,
    /// The conclusion and its evidence, in a sentence.
    pub summary: String,
    /// New and known ones alike.
    pub defects: Vec<DefectSummary>,
    /// What was left out, and paths that could mean several files.
    pub notes: Vec<String>,
}
