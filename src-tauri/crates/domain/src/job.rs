use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::id::{DefectId, JobId, SourceId};
use crate::{Failure, FailureKind, Occasion, Repository, Severity, Timestamp};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Task {
    /// Runs the tests and analysers, and files what fails under a source's `scope`.
    Check {
        source_id: SourceId,
        scope: String,
    },
    /// Runs the tests of defects that a green log does not name, and clears those that pass from a source's `scope`.
    Confirm {
        source_id: SourceId,
        scope: String,
        defect_ids: Vec<DefectId>,
    },
    Repair {
        defect_id: DefectId,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum JobState {
    Running,
    /// The code is a fork's, and runs only with consent.
    Held,
    Queued,
    Failed,
    Done,
    Cancelled,
    /// A newer job took its place, or its defect was closed.
    Superseded,
}

/// Work that the watcher does by itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Job {
    pub id: JobId,
    pub repository: Repository,
    pub title: String,
    pub task: Task,
    /// With no commit, the job works on the files as they are.
    pub occasion: Occasion,
    pub state: JobState,
    /// Higher goes first.
    pub priority: u32,
    pub attempts: u32,
    /// What it came to.
    pub detail: String,
    pub created_at: Timestamp,
}

impl JobState {
    pub fn is_waiting(self) -> bool {
        matches!(self, Self::Held | Self::Queued)
    }

    pub fn is_over(self) -> bool {
        self != Self::Running && !self.is_waiting()
    }
}

impl Job {
    /// Checks are quick, and may make queued repairs needless.
    pub const CHECK_PRIORITY: u32 = 10_000;

    /// The default branch first, then the more severe, then the more frequent.
    pub fn repair_priority(failure: Option<&Failure>, count: u32, on_default_branch: bool) -> u32 {
        let severity = match failure.map(|failure| (failure.kind, failure.severity)) {
            Some((FailureKind::BuildError, _)) => 5,
            Some((FailureKind::Crash, _)) => 4,
            Some((FailureKind::TestFailure, _)) | None => 3,
            Some((FailureKind::Finding, Some(Severity::Error))) => 2,
            Some((FailureKind::Finding, Some(Severity::Note))) => 0,
            Some((FailureKind::Finding, _)) => 1,
        };
        u32::from(on_default_branch) * 1000 + severity * 100 + count.max(1).ilog2()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn branch_outranks_severity_which_outranks_frequency() {
        let priority = |kind, count, on_default| {
            let failure = Failure {
                kind,
                ..Failure::default()
            };
            Job::repair_priority(Some(&failure), count, on_default)
        };
        let descending = [
            Job::CHECK_PRIORITY,
            priority(FailureKind::Crash, 1, true),
            priority(FailureKind::Finding, u32::MAX, true),
            priority(FailureKind::Finding, 1, true),
            priority(FailureKind::BuildError, u32::MAX, false),
        ];
        assert!(descending.is_sorted_by(|one, next| one > next));
    }
}
