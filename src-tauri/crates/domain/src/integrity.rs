use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::id::CandidateId;

/// A way to pass a test without mending the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Masking {
    ChangedTest,
    RunnerDetection,
    SpecialCase,
    SwallowedError,
    HidingGuard,
    RiggedEquality,
    CallOrder,
    Suppression,
    DeadCode,
    /// Only a model's word speaks for the test that it passes, or against the patch.
    ModelOpinion,
}

/// One piece of evidence that a patch only masks its failure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Suspicion {
    pub kind: Masking,
    pub place: Place,
    /// One sentence that can be checked against the diff.
    pub message: String,
}

/// A line of a diff.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Place {
    pub file: String,
    /// In the patched file, or in the base's if the line was `removed`.
    pub line: u32,
    pub removed: bool,
}

/// How much a passing patch's tests say about it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Strength {
    /// The first changed statement of each block, for as many as were measured.
    pub lines: Vec<LineRun>,
    /// Hunks without which every gate still passes.
    pub droppable: Vec<Place>,
    /// The id of the candidate that lacks them.
    pub smaller: Option<CandidateId>,
    /// The same, in sentences.
    pub summary: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct LineRun {
    pub place: Place,
    /// The tests seen to run it. Null when that could not be measured.
    pub tests: Option<u32>,
    /// Whether tests that were not watched may run it too.
    pub at_least: bool,
}

impl std::fmt::Display for Place {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}:{}", self.file, self.line)
    }
}

impl std::fmt::Display for Suspicion {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}: {}", self.place, self.message)
    }
}
