use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::id::{CandidateId, DefectId, RepositoryId};
use crate::{
    CandidateSource, Check, DecisionKind, Failure, Gate, Landing, Objection, Outcome, Proof,
    Symptoms, Timestamp, Verdict,
};

/// What became of a case's patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Label {
    Accepted,
    Rejected,
    Reverted,
    /// A person's edit of a candidate, which still waits for its decision.
    Edited,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Split {
    /// For working on a prompt.
    Dev,
    /// Later than all of `Dev`, and from other repositories if there are any.
    Test,
    /// In neither, as it would tie one to the other.
    Gap,
    /// The newest. Its runs give totals only.
    Blind,
}

/// What results are grouped by. An empty text is not known.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Traits {
    pub category: String,
    pub difficulty: String,
    pub language: String,
    pub test_strength: String,
}

/// Another candidate that was on offer for the same defect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Sibling {
    pub id: String,
    pub source: CandidateSource,
    pub origin: String,
    pub verdict: Verdict,
    pub diff: Option<String>,
}

/// A label that a later one took the place of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PastLabel {
    pub decision: Label,
    pub reason: Option<String>,
    pub actor: String,
    pub decided_at: Timestamp,
}

/// A labelled patch, with all that it takes to meet its defect again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Case {
    pub schema: u32,
    /// The candidate's id.
    pub id: String,
    pub decision: Label,
    pub reason: Option<String>,
    pub category: Option<Objection>,
    pub overrode: Option<Verdict>,
    pub diff: Option<String>,
    /// The candidate that it is an edit or a revision of, and that one's diff.
    pub revises: Option<CandidateId>,
    pub original_diff: Option<String>,
    /// Why `diff` or `base_patch` was left out.
    pub withheld: Option<String>,
    /// Who or what gave the label: `person`, `rule` or `model`.
    pub label_source: String,
    pub actor: String,
    pub decided_at: Timestamp,
    pub repository_id: RepositoryId,
    pub repository: String,
    pub defect_id: DefectId,
    pub failure: Option<Failure>,
    pub tests: Vec<String>,
    pub source: CandidateSource,
    pub origin: String,
    pub verdict: Verdict,
    pub checks: Vec<Check>,
    pub proof: Option<Proof>,
    pub landing: Option<Landing>,

    #[serde(default)]
    pub set: String,
    /// Shared by the cases about one occurrence of a defect.
    #[serde(default)]
    pub bug_id: String,
    #[serde(default)]
    pub title: String,
    pub split: Option<Split>,
    #[serde(default)]
    pub traits: Traits,
    /// As in `owner/name`.
    pub remote: Option<String>,
    /// The commit that a mined case is the change of.
    pub commit: Option<String>,
    pub base_commit: Option<String>,
    /// The uncommitted work that lay on the base commit.
    pub base_patch: Option<String>,
    /// An earlier commit, which was known not to fail.
    pub green_commit: Option<String>,
    /// All of them; `failure` is the first.
    #[serde(default)]
    pub failures: Vec<Failure>,
    pub repro: Option<String>,
    /// What the user gave in place of the detected ones.
    pub test_command: Option<String>,
    pub timeout: Option<u64>,
    /// Those in scope that pass both without and with the patch.
    #[serde(default)]
    pub passing_tests: Vec<String>,
    #[serde(default)]
    pub candidates: Vec<Sibling>,
    /// Oldest first.
    #[serde(default)]
    pub superseded: Vec<PastLabel>,
    pub model: Option<String>,
    pub prompt_version: Option<String>,
}

/// A case in a list.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct CaseRow {
    pub id: String,
    pub bug_id: String,
    pub set: String,
    pub repository: String,
    pub subject: String,
    pub decision: Label,
    pub label_source: String,
    pub actor: String,
    pub decided_at: Timestamp,
    pub split: Option<Split>,
    pub traits: Traits,
    /// Null unless it was mined.
    pub commit: Option<String>,
    /// The commit at which the defect is there.
    pub parent: Option<String>,
    /// The tests that show it.
    pub tests: Vec<String>,
    /// Whether the failure was seen without the patch, and gone with it.
    pub is_proven: bool,
    /// Why it cannot be run.
    pub obstacle: Option<String>,
}

impl From<DecisionKind> for Label {
    fn from(kind: DecisionKind) -> Self {
        match kind {
            DecisionKind::Accepted => Self::Accepted,
            DecisionKind::Rejected => Self::Rejected,
            DecisionKind::Reverted => Self::Reverted,
        }
    }
}

impl Split {
    pub const ALL: [Self; 4] = [Self::Dev, Self::Test, Self::Gap, Self::Blind];
}

impl Traits {
    /// Each with its name.
    pub fn named(&self) -> [(&'static str, &str); 4] {
        [
            ("category", &self.category),
            ("difficulty", &self.difficulty),
            ("language", &self.language),
            ("test_strength", &self.test_strength),
        ]
    }
}

impl Case {
    /// It changes when a field goes or means something else, and not when one is added.
    pub const SCHEMA: u32 = 1;

    pub fn symptoms(&self) -> Symptoms {
        Symptoms {
            failures: self.failures.clone(),
            repro: self.repro.clone(),
        }
    }

    /// Written or accepted by a person, and not taken back.
    pub fn is_human_fix(&self) -> bool {
        let is_by_a_person = self.label_source == "person" || self.commit.is_some();
        self.decision == Label::Accepted && is_by_a_person && self.diff.is_some()
    }

    pub fn is_turned_down(&self) -> bool {
        matches!(self.decision, Label::Rejected | Label::Reverted)
    }

    pub fn is_proven(&self) -> bool {
        let is_gone = |it: &Check| it.name == Gate::FailureGone && it.outcome == Outcome::Passed;
        self.checks.iter().any(is_gone)
    }

    /// Why it cannot be run, as far as the case itself tells.
    pub fn obstacle(&self) -> Option<String> {
        let why = if self.category == Some(Objection::NotADefect) {
            "A person said that it is no defect."
        } else if self.base_commit.is_none() {
            "Its patch never applied, so it names no base."
        } else if self.failures.is_empty() && self.repro.is_none() {
            let gone = self.checks.iter().find(|it| it.name == Gate::FailureGone);
            gone.map_or("No test is known to show it.", |it| &it.detail)
        } else {
            return None;
        };
        Some(why.to_owned())
    }

    pub fn row(&self) -> CaseRow {
        CaseRow {
            id: self.id.clone(),
            bug_id: self.bug_id.clone(),
            set: self.set.clone(),
            repository: self.repository.clone(),
            subject: self.title.clone(),
            decision: self.decision,
            label_source: self.label_source.clone(),
            actor: self.actor.clone(),
            decided_at: self.decided_at,
            split: self.split,
            traits: self.traits.clone(),
            commit: self.commit.clone(),
            parent: self.base_commit.clone(),
            tests: self.tests.clone(),
            is_proven: self.is_proven(),
            obstacle: self.obstacle(),
        }
    }
}
