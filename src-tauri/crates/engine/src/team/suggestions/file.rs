//! The file in which a job that runs the project's code hands its patches to one that may comment.

use std::path::Path;

use darner_domain::{ChangedCall, Confidence, DefectId, Error, Result, Verdict};
use serde::{Deserialize, Serialize};

use crate::input::text_in;

pub(super) const VERSION: u32 = 1;
const LARGEST_MB: u64 = 16;

#[derive(Serialize, Deserialize)]
pub(super) struct Suggestions {
    pub(super) version: u32,
    /// That the patches were proven on.
    pub(super) commit: String,
    pub(super) patches: Vec<Suggestion>,
    /// The ids of the open defects that have a patch here.
    pub(super) repaired: Vec<DefectId>,
    /// The other open ones. Another shard may have a patch for them.
    pub(super) unrepaired: Vec<DefectId>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Suggestion {
    /// Its defect's title.
    pub(super) defect: String,
    pub(super) summary: String,
    pub(super) verdict: Verdict,
    pub(super) confidence: Confidence,
    pub(super) behaviour: Vec<ChangedCall>,
    /// The numbers of inputs for which the patch gives another result, and the same one.
    pub(super) changed: u32,
    pub(super) unchanged: u32,
    #[serde(flatten)]
    pub(super) content: Content,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Content {
    Diff(String),
    Withheld(Withheld),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Withheld {
    Secret,
    NotText,
    Uncommitted,
    DoesNotApply,
    TooLarge,
}

impl Withheld {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Secret => "It holds what looks like a secret.",
            Self::NotText => "It holds binary data, or characters that a comment cannot show.",
            Self::Uncommitted => "It was proven together with files that are not committed.",
            Self::DoesNotApply => "It does not apply to this commit.",
            Self::TooLarge => "It does not fit in the comment.",
        }
    }
}

impl Content {
    pub(super) fn of(diff: String) -> Self {
        match darner_redact::why_withheld(&diff) {
            None => Self::Diff(diff),
            Some(_) if darner_redact::holds_secret(&diff) => Self::Withheld(Withheld::Secret),
            Some(_) => Self::Withheld(Withheld::NotText),
        }
    }
}

impl Suggestions {
    pub(super) fn read(file: &Path) -> Result<Self> {
        let read = serde_json::from_str::<Self>(&text_in(file, LARGEST_MB)?).ok();
        read.filter(|it| it.version == VERSION).ok_or_else(|| {
            Error::bad_input(
                format!(
                    "{} is not a file of suggestions that this Darner can read. Nothing was posted.",
                    file.display()
                ),
                "Write it and post it with the same version of Darner.",
            )
        })
    }
}
