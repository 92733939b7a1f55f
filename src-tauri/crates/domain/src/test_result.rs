use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Failure;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TestOutcome {
    Passed,
    Failed,
    /// Skipped, ignored, or expected to fail. Never a pass.
    Skipped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestResult {
    pub outcome: TestOutcome,
    pub failure: Option<Failure>,
}

impl TestResult {
    pub const PASSED: Self = Self {
        outcome: TestOutcome::Passed,
        failure: None,
    };
    pub const SKIPPED: Self = Self {
        outcome: TestOutcome::Skipped,
        failure: None,
    };

    pub fn failed(failure: Failure) -> Self {
        Self {
            outcome: TestOutcome::Failed,
            failure: Some(failure),
        }
    }
}
