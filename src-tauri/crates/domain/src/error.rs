use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::remedy::{NextStep, Remedy};

pub type Result<T> = std::result::Result<T, Error>;

/// Why something could not be done, and what to do about it.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[ts(rename = "DarnerError")]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
    pub next_step: String,
    #[serde(default)]
    pub remedy: Option<Remedy>,
    #[serde(skip)]
    pub source: Option<Arc<dyn std::error::Error + Send + Sync>>,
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
    /// A hosted service understood a write, and turned it down.
    ServiceRefused,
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
    /// A bug in Darner.
    Internal,
}

impl Error {
    pub fn new(
        code: ErrorCode,
        message: impl Into<String>,
        next_step: impl Into<NextStep>,
    ) -> Self {
        let NextStep(next_step, remedy) = next_step.into();
        Self {
            code,
            message: message.into(),
            next_step,
            remedy,
            source: None,
        }
    }

    pub fn bad_input(message: impl Into<String>, next_step: impl Into<NextStep>) -> Self {
        Self::new(ErrorCode::BadInput, message, next_step)
    }

    pub fn caused_by(mut self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        self.source = Some(Arc::new(source));
        self
    }

    pub fn panic(cause: impl fmt::Display) -> Self {
        Self::new(
            ErrorCode::Internal,
            format!("Darner hit a bug of its own: {cause}"),
            "Try again. If it happens again, report it with the log in Darner's data folder.",
        )
    }

    /// The next step, with the remedy as a command.
    pub fn advice(&self) -> String {
        match self.remedy {
            Some(remedy) => format!("{} {}", self.next_step, remedy.command()),
            None => self.next_step.clone(),
        }
    }

    /// For a note that is stored as text.
    pub fn in_full(&self) -> String {
        format!("{self} {}", self.advice())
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

impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        (self.code, self.in_full()) == (other.code, other.in_full())
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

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
        self.map_err(Into::into).map_err(|error| {
            Error::new(
                ErrorCode::Storage,
                format!("Cannot use {}: {error}.", path.display()),
                "Check the path, its permissions and the free disk space.",
            )
            .caused_by(error)
        })
    }
}
