use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::id::RepositoryId;
use crate::{Error, Isolation};

/// A checkout on this machine. Clones of one project share an `id`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Repository {
    pub id: RepositoryId,
    pub name: String,
    pub path: String,
}

/// What Darner would run in a repository, and how.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Detection {
    pub packages: Vec<DetectedPackage>,
    /// Null when no sandbox works.
    pub isolation: Option<Isolation>,
    /// What the user allowed beyond the default sandbox.
    pub loosened: Vec<String>,
    /// The configured model's name.
    pub model: Option<String>,
    /// The CI services that the repository has files for.
    pub ci: Vec<String>,
    /// What would stop a repair.
    pub problems: Vec<Error>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct DetectedPackage {
    /// Relative to the repository's root; `.` for the root.
    pub path: String,
    pub toolchain: String,
    pub test_command: String,
    pub analysers: Vec<DetectedAnalyser>,
    pub notes: Vec<String>,
    /// Dependencies that it declares, and that are not installed.
    #[serde(default)]
    pub lacking: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct DetectedAnalyser {
    pub name: String,
    /// How to connect it; null when it is ready.
    pub missing: Option<String>,
}

/// A local branch, or one of a remote as it was last fetched.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct BranchName {
    pub name: String,
    pub is_checked_out: bool,
    pub is_default: bool,
}
