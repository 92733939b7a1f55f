//! What a review of a change found.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::id::{DefectId, FindingId, ReviewId};
use crate::{Failure, Place, Repository, Request, Spend, Timestamp};

/// A finding's severity. Ordered from the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Gravity {
    Low,
    Medium,
    High,
}

/// A finding's category.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Security,
    Performance,
    Logic,
    Style,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FindingStatus {
    Confirmed,
    Unconfirmed,
    /// A model's, which a tool's finding in the same place stands for.
    Duplicate,
    /// A tool or a test showed that it does not hold.
    Refuted,
    /// Its file, line or quoted code is no part of the change.
    Invented,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Finder {
    Compiler,
    Analyser,
    Tests,
    /// Darner's own, on changed tests and added secrets.
    Rule,
    Model,
    Person,
}

/// What would settle a model's finding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Claim {
    /// It does not parse.
    Syntax,
    /// A name is not defined.
    Name,
    /// The compiler refuses its types.
    Type,
    /// Some input gives a wrong result.
    Behaviour,
    #[default]
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Right,
    Wrong,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Finding {
    pub id: FindingId,
    /// The same in a later version of the change, wherever its line has moved.
    pub fingerprint: String,
    pub severity: Gravity,
    pub category: Topic,
    pub file: String,
    /// In the changed file. For lines that were only removed, the one before them.
    pub line: u32,
    /// The code that it is about.
    pub quote: String,
    pub description: String,
    pub suggestion: String,
    pub status: FindingStatus,
    /// What was run or looked up, and what that showed.
    pub evidence: String,
    pub source: Finder,
    /// The analyser, or the model with its prompt's version.
    pub origin: String,
    pub claim: Claim,
    /// The name that it says is not defined.
    pub name: Option<String>,
    /// What the tools reported of it.
    pub failures: Vec<Failure>,
    /// The diff that adds the test which a model wrote for it.
    pub test: Option<String>,
    /// That test never passed, so only the model says that it expects the right thing.
    #[serde(default)]
    pub is_models_word: bool,
    /// The id of the log of what was run.
    pub log: Option<String>,
    pub mark: Option<Mark>,
    /// Set once it was sent to the repair queue.
    pub defect_id: Option<DefectId>,
}

/// A changed file that was not reviewed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct SkippedFile {
    pub path: String,
    pub reason: String,
}

/// What each stage took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct StageSeconds {
    pub classify: f64,
    pub detect: f64,
    pub grade: f64,
    /// Of the check: the compiler, the analysers and the project's tests.
    pub tools: f64,
    /// Of the check: the trials of single findings.
    pub check: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Review {
    pub id: ReviewId,
    pub repository: Repository,
    /// The range, the patch's file, the request or the candidate.
    pub title: String,
    pub base_commit: String,
    pub base_tree: String,
    pub head_tree: String,
    /// Null for a change that is not committed.
    pub head_commit: Option<String>,
    /// The local branch that the range ends at, if it names one.
    #[serde(default)]
    pub head_branch: Option<String>,
    pub request: Option<Request>,
    pub from_fork: bool,
    /// The most severe first.
    pub issues: Vec<Finding>,
    /// A model's findings that the check took out.
    pub hidden: Vec<Finding>,
    pub skipped: Vec<SkippedFile>,
    /// No file needed a review.
    pub is_skipped: bool,
    /// What it came to, in a sentence.
    pub summary: String,
    /// What was run.
    pub checked_by: Vec<String>,
    /// What could not be.
    pub notes: Vec<String>,
    /// What was to be read or run, and was not.
    pub gaps: Vec<String>,
    pub model: Option<String>,
    pub seconds: StageSeconds,
    pub spend: Spend,
    pub at: Timestamp,
}

/// What the project's own tools say of a change.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Inspection {
    /// Build and load errors that were not there before.
    pub errors: Vec<Failure>,
    pub alerts: Vec<Failure>,
    pub broken: Vec<Broken>,
    /// Tests that passed, and are now skipped or gone.
    pub lost: Vec<String>,
    /// Why the build or the tests, which came to an end before, do not now.
    pub unfinished: Option<String>,
    /// It builds with no error at all, so the compiler saw all that it looks at.
    pub builds: bool,
    /// Every test that ran with the change.
    pub tests: Vec<String>,
    pub test_seconds: f64,
    pub ran: Vec<String>,
    pub notes: Vec<String>,
    /// Why tests or a build that were to run did not.
    pub gaps: Vec<String>,
    pub log: String,
}

/// Tests that fail with a change, and the part of it that is to blame.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Broken {
    /// Null when no source file changed.
    pub place: Option<Place>,
    /// How the place was found, in a sentence.
    pub blame: String,
    pub failures: Vec<Failure>,
    /// The change itself brought these tests.
    pub are_new: bool,
}

impl Topic {
    pub const ALL: [Self; 4] = [Self::Security, Self::Performance, Self::Logic, Self::Style];
}

impl Finding {
    /// Unconfirmed, and with no id yet.
    pub fn new(
        source: Finder,
        (file, line): (String, u32),
        category: Topic,
        description: String,
    ) -> Self {
        Self {
            id: FindingId::default(),
            fingerprint: String::new(),
            severity: if category == Topic::Style {
                Gravity::Low
            } else {
                Gravity::Medium
            },
            category,
            file,
            line,
            quote: String::new(),
            description,
            suggestion: String::new(),
            status: FindingStatus::Unconfirmed,
            evidence: String::new(),
            source,
            origin: String::new(),
            claim: Claim::Other,
            name: None,
            failures: Vec::new(),
            test: None,
            is_models_word: false,
            log: None,
            mark: None,
            defect_id: None,
        }
    }

    pub fn settle(&mut self, status: FindingStatus, evidence: impl Into<String>) {
        (self.status, self.evidence) = (status, evidence.into());
    }

    pub fn is_in_doubt(&self) -> bool {
        self.is_models_word && self.mark != Some(Mark::Right)
    }

    pub fn is_shown(&self) -> bool {
        self.status <= FindingStatus::Unconfirmed
    }
}

impl Review {
    /// A finding that severe is confirmed by more than a model's word, or the review has a gap.
    pub fn blocks(&self, least: Gravity) -> bool {
        let blocks = |it: &Finding| {
            it.severity >= least
                && it.status == FindingStatus::Confirmed
                && it.mark != Some(Mark::Wrong)
                && !it.is_in_doubt()
        };
        self.issues.iter().any(blocks) || !self.gaps.is_empty()
    }

    /// Sorts the findings into those to show and to hide, and sums them up.
    pub fn conclude(&mut self, findings: Vec<Finding>) {
        (self.issues, self.hidden) = findings
            .into_iter()
            .partition(|it| it.is_shown() || it.mark == Some(Mark::Right));
        self.issues.sort_by_key(|it| {
            (
                std::cmp::Reverse(it.severity),
                it.status,
                it.file.clone(),
                it.line,
            )
        });
        let confirmed = self
            .issues
            .iter()
            .filter(|it| it.status == FindingStatus::Confirmed)
            .count();
        let looked = self
            .model
            .iter()
            .chain(&self.checked_by)
            .map(String::as_str);
        let looked = Vec::from_iter(looked).join(", ");
        self.summary = match (self.is_skipped, self.issues.len()) {
            (true, 0) => {
                "Skipped: it changes only documentation or inert configuration.".to_owned()
            }
            (_, 0) if looked.is_empty() => {
                "Not reviewed: no model was asked, and nothing could be run.".to_owned()
            }
            (_, 0) => format!("No finding from {looked}."),
            (_, 1) => format!(
                "1 finding, {}.",
                if confirmed == 1 {
                    "confirmed"
                } else {
                    "unconfirmed"
                }
            ),
            (_, count) => format!("{count} findings, {confirmed} confirmed."),
        };
        if !self.gaps.is_empty() && !looked.is_empty() {
            self.summary += " The review is not complete.";
        }
    }
}

/// The title of a review of the working tree.
/// The title of a review of the working tree.
pub const UNCOMMITTED: &str = "Uncommitted changes";
