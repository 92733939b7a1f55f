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
    pub fn of(candidate: &Candidate) -> Self {
        let (added, removed) = changed_lines(candidate.diff.as_deref().unwrap_or_default());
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

fn changed_lines(diff: &str) -> (u32, u32) {
    let (mut added, mut removed, mut is_in_a_hunk) = (0, 0, false);
    for line in diff.lines() {
        is_in_a_hunk = line.starts_with("@@") || is_in_a_hunk && !line.starts_with("diff --git ");
        added += u32::from(is_in_a_hunk && line.starts_with('+'));
        removed += u32::from(is_in_a_hunk && line.starts_with('-'));
    }
    (added, removed)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_files_header_is_no_changed_line_and_a_line_that_looks_like_one_is() {
        let file = "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1,2 +1,3 @@\n x\n--- note\n+a\n+b\n";
        assert_eq!(super::changed_lines(&file.repeat(2)), (4, 2));
    }
}
