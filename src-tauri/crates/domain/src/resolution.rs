//! How a defect has ended, or where it stands. Each has exactly one resolution, so they add up.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Course, DefectStatus, Objection, Reach, Reproduction};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Resolution {
    Fixed,
    Waiting,
    FixedByAPerson,
    WentAway,
    Dismissed,
    NotTried,
    Reverted,
    Rejected,
    OnlyDoubtful,
    NoPatch,
    Flaky,
    Environmental,
    NotReproduced,
}

impl Resolution {
    pub(crate) fn of(course: &Course) -> Self {
        let is_fixed_by_a_person = course.has(|_, fate| fate.is_kept());
        let waits = course.closed_as.is_none()
            && !is_fixed_by_a_person
            && course.has(|it, fate| {
                it.reach == Reach::Verified && fate.objection.is_none() && !fate.is_reverted
            });
        let has_only_brought_patches =
            !course.attempts.is_empty() && !course.has(|it, _| it.is_own()) && course.screened == 0;
        match (course.closed_as, course.reproduction) {
            _ if course.has(|it, fate| it.is_own() && fate.is_kept()) => Self::Fixed,
            // What a person did afterwards does not undo Darner's miss.
            _ if course.has(|it, fate| it.is_own() && fate.is_reverted) => Self::Reverted,
            _ if course.has(|_, fate| fate.objection == Some(Objection::NotADefect)) => {
                Self::Dismissed
            }
            (None, Reproduction::AlreadyFixed) if waits => Self::WentAway,
            _ if waits => Self::Waiting,
            _ if course.has(|it, fate| it.is_own() && fate.objection.is_some()) => Self::Rejected,
            _ if is_fixed_by_a_person => Self::FixedByAPerson,
            (Some(DefectStatus::Dismissed), _) => Self::Dismissed,
            (Some(_), _) | (_, Reproduction::AlreadyFixed) => Self::WentAway,
            (_, Reproduction::Flaky) => Self::Flaky,
            (_, Reproduction::Environmental) => Self::Environmental,
            (_, Reproduction::NotReproduced) => Self::NotReproduced,
            _ if course.has(|it, _| it.is_own() && it.reach >= Reach::Tested) => Self::OnlyDoubtful,
            _ if has_only_brought_patches => Self::NotTried,
            (_, Reproduction::Real) => Self::NoPatch,
            (_, Reproduction::NotRun) => Self::NotTried,
        }
    }

    /// Whether Darner tried, and failed.
    pub fn is_a_miss(self) -> bool {
        self >= Self::Reverted
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Fixed => "Fixed by Darner",
            Self::Waiting => "A patch waits for a decision",
            Self::FixedByAPerson => "Fixed by a person's own patch",
            Self::WentAway => "Stopped failing without a patch",
            Self::Dismissed => "Dismissed",
            Self::NotTried => "Not tried yet",
            Self::Reverted => "The patch was reverted",
            Self::Rejected => "A person rejected the patch",
            Self::OnlyDoubtful => "Only doubtful patches were found",
            Self::NoPatch => "No patch passed the tests",
            Self::Flaky => "The test is flaky",
            Self::Environmental => "The environment caused it",
            Self::NotReproduced => "It could not be reproduced",
        }
    }
}
