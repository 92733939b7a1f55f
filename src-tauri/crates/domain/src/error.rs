use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub type Result<T> = std::result::Result<T, Error>;

/// Why something could not be done, and what to do about it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "DarnerError")]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
    pub next_step: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    NotARepository,
    NoCommits,
    NoTestCommand,
    TestsCannotStart,
    NoSandbox,
    PatchRefused,
    ModelUnreachable,
    ModelFailed,
    PromptTooLong,
    CapReached,
    NeedsConfirmation,
    ServiceFailed,
    RateLimited,
    NotFound,
    NotVerified,
    Stale,
    AlreadyDecided,
    CheckoutConflict,
    HookRefused,
    /// The change may alter a git hook, which would then run outside the sandbox.
    ChangesHooks,
    /// It is not clear which branch to write to.
    NeedsBranch,
    /// A revert breaks more than its own defect, or could not be checked.
    UnsafeRevert,
    /// A part of a decision was written, and could not be taken back.
    Unfinished,
    BadInput,
    Cancelled,
    Git,
    Storage,
}

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            next_step: next_step.into(),
        }
    }

    /// True when Darner ran and the answer is no, as opposed to not being able to run.
    pub fn is_refusal(&self) -> bool {
        use ErrorCode::*;
        matches!(
            self.code,
            PatchRefused
                | NeedsConfirmation
                | NotVerified
                | Stale
                | AlreadyDecided
                | CheckoutConflict
                | HookRefused
                | ChangesHooks
                | NeedsBranch
                | UnsafeRevert
        )
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Whether a tool's output says that the disk, or the user's share of it, is full.
pub fn is_about_a_full_disk(text: &str) -> bool {
    let text = text.to_lowercase();
    [
        "no space left on device",
        "disk quota exceeded",
        "database or disk is full",
    ]
    .iter()
    .any(|it| text.contains(it))
}

/// Names the path in a file system error.
pub trait IoContext<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<std::io::Error>> IoContext<T> for std::result::Result<T, E> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|error| {
            Error::new(
                ErrorCode::Storage,
                format!("Cannot use {}: {}.", path.display(), error.into()),
                "Check the path, its permissions and the free disk space.",
            )
        })
    }
}
