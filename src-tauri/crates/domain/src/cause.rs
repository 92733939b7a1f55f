//! Why a gate did not pass.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use Cause::*;

/// The same as a check's `detail`, for programs. docs/proofs.md describes each value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    DoesNotApply,
    NoChange,
    DoesNotParse,
    DoesNotBuild,
    TestFails,
    TestFlaky,
    TestSkipped,
    TestMissing,
    TestFailsWorse,
    TestsUnfinished,
    TestsNotLoaded,
    CommandFails,
    ReproducerFails,
    AlertRemains,
    AlertSuppressed,
    NewAlert,
    AnalyserFails,

    NothingFailed,
    NotReproduced,
    BuildUnavailable,
    TestsUnavailable,
    NoTestPassed,
    FailsWithoutPatch,
    BlindSpot,
    NeedsExperiments,
    DiskFull,

    Masking,
    EditsReproducer,
    Counterexample,
    MaybeSlow,
    ResultUnchecked,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Passed,
    Failed,
    /// Passed, with a counterexample, or named evidence that the failure is only masked.
    Suspect,
    /// Needed, but could not give an answer.
    Inconclusive,
    /// Not needed, or an earlier gate had already failed.
    Skipped,
}

impl Cause {
    pub fn outcome(self) -> Outcome {
        match self {
            DoesNotApply | NoChange | DoesNotParse | DoesNotBuild | TestFails | TestFlaky
            | TestSkipped | TestMissing | TestFailsWorse | TestsUnfinished | TestsNotLoaded
            | CommandFails | ReproducerFails | AlertRemains | AlertSuppressed | NewAlert
            | AnalyserFails => Outcome::Failed,
            NothingFailed | NotReproduced | BuildUnavailable | TestsUnavailable | NoTestPassed
            | FailsWithoutPatch | BlindSpot | NeedsExperiments | DiskFull => Outcome::Inconclusive,
            Masking | EditsReproducer | Counterexample | MaybeSlow | ResultUnchecked => {
                Outcome::Suspect
            }
        }
    }
}
