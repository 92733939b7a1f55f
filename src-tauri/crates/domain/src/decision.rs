use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::id::{CandidateId, DecisionId, ProofId};
use crate::{Hosted, Repository, Timestamp, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum DecisionKind {
    Accepted,
    Rejected,
    Reverted,
}

/// Why a patch was turned down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Objection {
    /// It gives wrong results.
    Incorrect,
    WrongCause,
    MasksDefect,
    TooBroad,
    Style,
    NotADefect,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Decider {
    Person,
    /// Auto-merge, or the observation that saw the lines reverted.
    Rule,
}

/// Where an accepted patch is to go.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Destination {
    /// The branch that the defect is on, checked out or not.
    #[default]
    OwnBranch,
    /// With no name, one is made from the candidate's id.
    Branch {
        name: Option<String>,
    },
    Request {
        branch: Option<String>,
    },
    WorkingTree,
    File {
        path: String,
    },
}

/// A pull request, or a merge request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "PullRequest")]
pub struct Request {
    pub hosted: Hosted,
    pub number: u32,
    pub url: String,
    /// The branch that it is to be merged into.
    pub target: String,
}

/// Where an accepted patch, or its revert, went.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Landing {
    /// `branch` is null on a detached HEAD.
    Commit {
        commit: String,
        branch: Option<String>,
        /// The defect's own branch, if the user chose another.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        instead_of: Option<String>,
        /// The user's files held the change, or a part of it, before. An undo leaves them as they are.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        #[ts(as = "Option<bool>", optional)]
        was_in_files: bool,
    },
    /// Left uncommitted: by choice, or because the failure depends on uncommitted work.
    WorkingTree {
        /// As for `Commit`.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        #[ts(as = "Option<bool>", optional)]
        was_in_files: bool,
    },
    /// A new branch, which is not checked out.
    Branch {
        commit: String,
        branch: String,
    },
    Request {
        commit: String,
        branch: String,
        request: Request,
    },
    /// The request was merged on its host.
    Merged {
        commit: String,
        request: Request,
    },
    File {
        path: String,
    },
}

/// An event that is never changed or removed; a later one supersedes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Decision {
    pub id: DecisionId,
    pub candidate_id: CandidateId,
    /// The proof that stood when the decision was made.
    pub proof_id: Option<ProofId>,
    pub decision: DecisionKind,
    pub reason: Option<String>,
    /// Of a rejection.
    pub category: Option<Objection>,
    /// The verdict in spite of which it was accepted.
    pub overrode: Option<Verdict>,
    pub by: Decider,
    /// The git identity of whoever decided, or their name on the host.
    pub actor: String,
    pub landing: Option<Landing>,
    pub decided_at: Timestamp,
}

/// An acceptance or a revert that was just carried out.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Delivered {
    #[serde(flatten)]
    pub decision: Decision,
    /// The clone or worktree that was written to.
    pub repository: Repository,
}

/// An accepted patch that was just sent to a remote.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Pushed {
    pub remote: String,
    /// On the remote.
    pub branch: String,
    /// The patch's own, and the earlier ones that the remote lacked.
    pub commits: u32,
    pub request: Option<Request>,
}

impl Objection {
    pub const ALL: [Self; 7] = [
        Self::Incorrect,
        Self::WrongCause,
        Self::MasksDefect,
        Self::TooBroad,
        Self::Style,
        Self::NotADefect,
        Self::Other,
    ];

    pub fn words(self) -> &'static str {
        match self {
            Self::Incorrect => "incorrect",
            Self::WrongCause => "wrong cause",
            Self::MasksDefect => "masks the defect",
            Self::TooBroad => "too broad",
            Self::Style => "style",
            Self::NotADefect => "not a defect",
            Self::Other => "other",
        }
    }

    /// Whether it says that the patch is wrong, and not only that it is unwanted.
    pub(crate) fn finds_a_fault(self) -> bool {
        !matches!(self, Self::Style | Self::NotADefect)
    }

    /// The one that `text` is the name of, however its words are joined.
    pub fn named(text: &str) -> Option<Self> {
        let letters = |text: &str| {
            text.to_lowercase()
                .replace(" the ", "")
                .replace("-the-", "")
                .replace([' ', '-', '_', '.'], "")
        };
        Self::ALL
            .into_iter()
            .find(|it| letters(it.words()) == letters(text))
    }
}

impl Landing {
    /// The commit that holds it.
    pub fn commit(&self) -> Option<&str> {
        match self {
            Self::Commit { commit, .. }
            | Self::Branch { commit, .. }
            | Self::Request { commit, .. }
            | Self::Merged { commit, .. } => Some(commit),
            Self::WorkingTree { .. } | Self::File { .. } => None,
        }
    }

    /// Whether it is in the code that the team goes on with, and not only on offer.
    pub fn is_in_place(&self) -> bool {
        matches!(
            self,
            Self::Commit { .. } | Self::WorkingTree { .. } | Self::Merged { .. }
        )
    }
}
