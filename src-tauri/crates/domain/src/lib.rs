//! Darner's types and pure rules.

mod basis;
mod bulk;
mod cancel;
mod candidate;
mod cause;
mod challenge;
mod coverage;
mod decision;
mod defect;
mod editing;
mod error;
mod evaluation;
mod failure;
mod history;
mod id;
mod import;
mod insights;
mod integrity;
mod job;
mod landed;
mod lead;
mod masked;
mod mention;
mod merit;
mod metrics;
mod model;
mod pack;
mod path;
mod proof;
mod provider;
mod question;
mod rate;
mod reading;
mod remedy;
mod repository;
mod resolution;
mod review;
mod risk;
mod run;
mod setting;
mod source;
mod spend;
mod suspect;
mod symptoms;
mod tally;
mod team;
mod test_name;
mod test_result;
mod text;
mod tree;
mod trust;

pub use basis::Basis;
pub use bulk::{BulkPlan, LeftOut, bulk_obstacle};
pub use cancel::{Cancel, TimeLimit};
pub use candidate::{Candidate, CandidateSource, PART_OF, Proposal, Remark, first_origin, rank};
pub use cause::{Cause, Outcome};
pub use challenge::*;
pub use coverage::{Coverage, LinesByFile, Moment, TestCoverage, TypedFunction, Typing, Value};
pub use decision::{
    Decider, Decision, DecisionKind, Delivered, Destination, Landing, Objection, Pushed, Request,
};
pub use defect::{
    Activity, CrashTest, Defect, DefectRecord, DefectStatus, DefectSummary, Located, Overrides,
    Reproduction, Search, TestSource, Wanted,
};
pub use editing::{NextEdit, PatchedFile};
pub use error::{Error, ErrorCode, IoContext, Result, is_about_a_full_disk};
pub use evaluation::*;
pub use failure::{
    Failure, FailureKind, Frame, Replacement, Severity, SuggestedFix, Variable, mending,
};
pub use history::{Breakage, Revision};
pub use id::{
    CandidateId, DecisionId, DefectId, EvaluationId, FindingId, JobId, ProofId, RepositoryId,
    ReviewId, RunId, SourceId, TrialId, content_id, unique_id,
};
pub use import::Imported;
pub use insights::{Calibration, Insights, Period, ResolutionShare};
pub use integrity::{LineRun, Masking, Place, Strength, Suspicion};
pub use job::{Job, JobState, Task};
pub use landed::{Alarm, Landed, LandedState, Omen};
pub use lead::Lead;
pub use mention::{Mention, Permission};
pub use merit::{Criterion, Early, Factor, Merit, RankWeights};
pub use metrics::{
    ConfidenceRecord, Cost, Dimension, Figures, Group, Metrics, Rejections, Routes, Step, Week,
};
pub use model::{
    Abilities, Effort, ModelSetup, NamedProfile, Offer, Prices, Profile, PromptVersion, Role,
};
pub use pack::{Dropped, Pack, PackPart, Preview, clipped, tokens_in};
pub use path::{file_name, folder_of};
pub use proof::{Binding, Check, Gate, Isolation, Proof, TestChange, Verdict};
pub use provider::{PRESETS, Preset, Provider, ProviderKind};
pub use question::{Answer, Behaviour, Example, Question};
pub use rate::{Rate, Wait};
pub use reading::{Conclusion, PassedSuite, Passes, Reading, Repeated};
pub use remedy::{NextStep, Remedy};
pub use repository::{BranchName, DetectedAnalyser, DetectedPackage, Detection, Repository};
pub use resolution::Resolution;
pub use review::{
    Broken, Claim, Finder, Finding, FindingStatus, Gravity, Inspection, Mark, Review, SkippedFile,
    StageSeconds, Topic, UNCOMMITTED,
};
pub use risk::{
    Circumstances, Concern, Risk, RiskFact, RiskFactor, RiskFacts, RiskLevel, RiskLine, RiskRules,
    Route,
};
pub use run::{Run, RunEvent, RunState, Stage};
pub use setting::{Checkup, Setting, SettingKind, Usage};
pub use source::{Feed, Health, Hosted, Occasion, Service, Sighting, Source};
pub use spend::{Call, Caps, Spend};
pub use suspect::{Channel, Suspect, SuspectLine};
pub use symptoms::Symptoms;
pub use tally::{Attempt, Course, Fate, Reach, Slice, Tally};
pub use team::{
    Comment, Discussion, Exchanged, News, ProvenPatch, Story, SyncState, TeamRecord,
    is_assigned_to, order_of,
};
pub use test_name::{RANDOM_PART, is_same_test, without_parameters};
pub use test_result::{TestOutcome, TestResult};
pub use text::{
    MOST_BACKTICKS, as_cell, code_span, counted, dollars, duration, in_seconds, name_of, one_line,
};
pub use tree::{File, FileMode, MemoryTree, Patch, Patched, SourceTree};
pub use trust::{Advice, AdviceKind, ClassRecord, Pick, Picked, Record, ThresholdRecord, Trust};

/// Milliseconds since the Unix epoch.
pub type Timestamp = i64;

pub const DAY: Timestamp = 24 * 60 * 60 * 1000;

/// A built-in regular expression, compiled on first use. A mistake in one is a bug, not bad input.
///
/// `pattern!(NAME = source)` declares one. `pattern!(source)` gives one where it is used.
#[macro_export]
macro_rules! pattern {
    ($visibility:vis $name:ident: $kind:ty = $source:expr) => {
        $visibility static $name: std::sync::LazyLock<$kind> =
            std::sync::LazyLock::new(|| <$kind>::new($source).expect("the pattern is valid"));
    };
    ($visibility:vis $name:ident = $source:expr) => {
        $crate::pattern!($visibility $name: regex::Regex = $source);
    };
    ($source:expr) => {{
        $crate::pattern!(COMPILED = $source);
        &*COMPILED
    }};
}

pub fn now() -> Timestamp {
    let since_epoch = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
    since_epoch.as_millis() as Timestamp
}
