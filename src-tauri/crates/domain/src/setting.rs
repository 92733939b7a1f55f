//! The user's settings and data folder, as forms and the command line show them.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Setting {
    /// Its table and its name, such as `caps.day_cost`.
    pub key: String,
    pub label: String,
    pub kind: SettingKind,
    /// As one would type it. Null while the default holds.
    pub value: Option<String>,
    pub default: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SettingKind {
    Whole,
    Number,
    Switch,
    Text,
    /// Separated by commas.
    List,
}

/// One part of Darner's data folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Usage {
    pub name: String,
    pub bytes: u64,
}

/// One thing that Darner needs, as it was found on this machine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Checkup {
    pub topic: String,
    pub is_problem: bool,
    pub detail: String,
    /// How to mend it, or to get more from it.
    pub next_step: Option<String>,
    pub remedy: Option<crate::Remedy>,
    /// What the user could allow to mend it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub wanted: Option<crate::Wanted>,
}
