//! Darner's types and pure rules.

mod cancel;
mod candidate;
mod decision;
mod defect;
mod error;
mod failure;
mod id;
mod integrity;
mod proof;
mod repository;
mod risk;
mod run;
mod suspect;
mod symptoms;
mod test_result;
mod tree;

pub use cancel::Cancel;
pub use candidate::{Candidate, CandidateSource, Proposal, rank};
pub use decision::{Case, Decision, DecisionKind, Landing};
pub use defect::{Defect, DefectStatus, DefectSummary, Reproduction, Search};
pub use error::{Error, ErrorCode, IoContext, Result};
pub use failure::{Failure, FailureKind, Frame, Severity};
pub use id::content_id;
pub use integrity::{LineRun, Masking, Place, Strength, Suspicion};
pub use proof::{Binding, Check, Gate, Isolation, Outcome, Proof, TestChange, Verdict};
pub use repository::{DetectedAnalyser, DetectedPackage, Detection, Repository};
pub use risk::{Risk, RiskFactor, Route};
pub use run::{Run, RunEvent, RunState, Stage};
pub use suspect::{Coverage, Suspect, SuspectLine, TestCoverage};
pub use symptoms::Symptoms;
pub use test_result::{TestOutcome, TestResult};
pub use tree::{File, FileMode, MemoryTree, Patch, SourceTree};

/// Milliseconds since the Unix epoch.
pub type Timestamp = i64;
