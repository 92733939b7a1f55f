//! The search for an input on which a patch is wrong, and what it leaves behind.

mod confidence;
mod contrast;
mod counterexample;
mod experiment;
mod rules;
mod table;
#[cfg(test)]
mod tests;

pub use confidence::{Confidence, Grounds, Level};
pub use contrast::Contrast;
pub use counterexample::{Counterexample, Flaw, Retrial};
pub use experiment::{CallEnding, Experiment, InnerCall, Observation, Slot, Variation};
pub use rules::{Findings, PatchFacts};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Behaviour, content_id};

/// What the challenge saw of one patch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Challenge {
    /// The most surprising first.
    pub behaviour: Vec<ChangedCall>,
    /// How many inputs give another result with the patch.
    pub changed: u32,
    pub unchanged: u32,
    pub counterexamples: Vec<Counterexample>,
    /// The examples that the patch passes. A person may add them as regression tests.
    pub examples: Vec<HeldExample>,
    /// A test for a guard that no test pins, made from what the patch does now.
    pub guard_test: Option<Behaviour>,
    /// No input changes but those of the failing test and their neighbours.
    pub is_contained: bool,
    /// It corrects a token or two, and the tests refuse each similar edit.
    pub is_pinned: bool,
    /// It crashes for an input that may have no right result. Its first doubt says which.
    pub loses_a_result: bool,
    /// What speaks against it without being a counterexample.
    pub doubts: Vec<String>,
    /// The position of the doubt about a fixed value, which a person's answer settles.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub doubt_about_a_value: Option<u32>,
}

/// One call that gives another result with the patch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ChangedCall {
    pub call: String,
    pub before: String,
    pub after: String,
}

/// A small test that a model wrote without sight of any patch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelExample {
    pub input: String,
    pub expected: String,
    /// The model says that it fails until the defect is fixed.
    pub shows_the_defect: bool,
    /// One test, perhaps after its imports.
    pub code: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct HeldExample {
    pub id: String,
    pub input: String,
    pub expected: String,
    /// It fails without the patch.
    pub is_mended: bool,
}

/// What is kept for all of a defect's candidates.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Exam {
    /// The failure for which the model was asked. `None` until it has answered.
    pub written_for: Option<String>,
    /// The test beside which the examples run.
    pub beside: Option<String>,
    pub examples: Vec<ModelExample>,
    /// The ids of the examples and counterexamples that a person called wrong.
    pub lifted: Vec<String>,
    /// Why a model that is set up has written no examples. It is not stored.
    pub obstacle: Option<String>,
}

fn short_id<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    content_id(parts)[..8].to_owned()
}

impl ModelExample {
    pub fn id(&self) -> String {
        short_id([self.code.as_str()])
    }
}
