use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A function that may hold the cause. Lines count from 1, and `end_line` is included.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Suspect {
    pub file: String,
    pub function: String,
    pub start_line: u32,
    pub end_line: u32,
    /// From 0 to 1.
    pub score: f64,
    pub reasons: Vec<String>,
    /// Most suspicious first.
    pub lines: Vec<SuspectLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct SuspectLine {
    pub line: u32,
    pub score: f64,
}

/// The lines that each test ran. Empty when the toolchain cannot tell.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    pub tests: Vec<TestCoverage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestCoverage {
    pub test: String,
    pub passed: bool,
    /// By path in the repository.
    pub lines: BTreeMap<String, Vec<u32>>,
}
