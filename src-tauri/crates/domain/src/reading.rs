use serde::Serialize;
use ts_rs::TS;

use crate::Failure;

/// What a log or a report says as a whole. Where several are read together, the first of these wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    Failed,
    /// The machine, the network or a registry failed, and not the code.
    Infrastructure,
    NotUnderstood,
    Green,
}

/// One failure, and how often a log repeats it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Repeated {
    #[serde(flatten)]
    pub failure: Failure,
    pub count: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reading {
    pub conclusion: Conclusion,
    /// The conclusion and its evidence, in a sentence.
    pub summary: String,
    pub defects: Vec<Repeated>,
    /// What was left out, and why.
    pub notes: Vec<String>,
}

impl From<Failure> for Repeated {
    fn from(failure: Failure) -> Self {
        Self { failure, count: 1 }
    }
}
