//! Accepted patches, while they are under observation.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::id::DefectId;
use crate::{Decision, Repository, Timestamp};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Omen {
    /// The failure that it mended is back, and the cause is not known.
    Recurred,
    LinesReverted,
    /// Something else fails in what it touched, and the cause is not known.
    NewFailure,
    /// Something passes just before the patch, and fails with it.
    CausedFailure,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Alarm {
    pub omen: Omen,
    pub detail: String,
    /// Darner has shown that the patch caused the failure, so reverting it is the remedy.
    #[serde(default)]
    pub blames_patch: bool,
    pub at: Timestamp,
    /// A person has said that the patch is not at fault, or Darner has since found another cause.
    pub is_dismissed: bool,
}

/// Those that need a person first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum LandedState {
    Alarmed,
    Observed,
    /// Its time has passed with no alarm standing.
    Settled,
    Reverted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Landed {
    pub defect_id: DefectId,
    pub repository: Repository,
    /// The defect's.
    pub title: String,
    /// The patch's.
    pub summary: String,
    pub acceptance: Decision,
    pub state: LandedState,
    /// When the observation ends.
    pub until: Timestamp,
    /// The latest.
    pub alarm: Option<Alarm>,
}

impl Alarm {
    pub fn new(omen: Omen, detail: String, at: Timestamp) -> Self {
        Self {
            omen,
            detail,
            blames_patch: omen == Omen::CausedFailure,
            at,
            is_dismissed: false,
        }
    }
}

impl LandedState {
    pub fn of(is_reverted: bool, alarm: Option<&Alarm>, is_over: bool) -> Self {
        match alarm {
            _ if is_reverted => Self::Reverted,
            Some(alarm) if !alarm.is_dismissed => Self::Alarmed,
            _ if is_over => Self::Settled,
            _ => Self::Observed,
        }
    }
}
