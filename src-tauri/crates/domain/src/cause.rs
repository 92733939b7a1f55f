//! Why a gate did not pass.

use serde::{Deserialize, Deserializer, Serialize};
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
    /// A teammate's newer Darner may have more causes. The rest of its check still holds.
    pub(crate) fn if_known<'a, D: Deserializer<'a>>(input: D) -> Result<Option<Self>, D::Error> {
        Ok(Self::deserialize(serde_json::Value::deserialize(input)?).ok())
    }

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

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;
    use crate::{Check, Gate, Verdict, name_of};

    #[test]
    fn the_manual_lists_each_cause_under_its_verdict() {
        let manual = include_str!("../../../../docs/proofs.md");
        let (_, section) = manual.split_once("### Causes").unwrap();
        let rows = section
            .lines()
            .skip_while(|it| !it.starts_with("| ---"))
            .skip(1);
        let (mut verdict, mut listed) = ("", 0);
        for row in rows.take_while(|it| it.starts_with('|')) {
            let cells = Vec::from_iter(row.split('|'));
            verdict = cells[1].split('`').nth(1).unwrap_or(verdict);
            for name in cells[2].split('`').skip(1).step_by(2) {
                let check = Check::stopped(Gate::Builds, from_value(json!(name)).unwrap(), "");
                assert_eq!(name_of(Verdict::of(&[check]).0), verdict, "{name}");
                listed += 1;
            }
        }
        assert_eq!(
            listed,
            Cause::inline(&Default::default()).split('|').count()
        );
    }

    #[test]
    fn a_check_with_an_unknown_cause_is_still_read() {
        let known = Check::stopped(Gate::Builds, DoesNotBuild, "");
        let mut stored = json!(known);
        assert_eq!(from_value::<Check>(stored.clone()).unwrap(), known);
        stored["cause"] = json!("from_a_later_version");
        let read: Check = from_value(stored).unwrap();
        assert_eq!((read.outcome, read.cause), (Outcome::Failed, None));
    }
}
