//! One input, and what the base and its patches make of it.

use serde::Deserialize;

use crate::Example;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CallEnding {
    Returns,
    Raises,
    Hangs,
    /// It was stopped too soon to be called a hang.
    Slow,
    /// The function could not be reached, or its arguments could not be made.
    Unbuilt,
    /// It was not run, or its result is unsteady or cannot be written down.
    #[default]
    #[serde(other)]
    Unknown,
}

/// What came of one call.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Observation {
    pub ending: CallEnding,
    pub input: String,
    pub result: String,
    /// The result without what a test for equality would overlook, or the kind of error.
    pub gist: String,
    /// The same, of the arguments and the receiver after the call.
    pub state: String,
    pub changes_an_argument: bool,
    pub printed: String,
    /// A part of the result could not be written down.
    pub is_partial: bool,
    /// It was read from a test with several cases, and another of them fails in the same way.
    pub may_be_of_another_case: bool,
    /// The project's code raised the error on purpose.
    pub is_refusal: bool,
    /// The innermost line of the project's code that the error passed through.
    pub place: Option<(String, u32)>,
    /// Known only for a call that a test made.
    pub inner: Vec<InnerCall>,
    pub example: Option<Example>,
    /// An example that also checks `state`.
    pub with_state: Option<Example>,
}

/// A call from a changed function to an unchanged, public one.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct InnerCall {
    pub caller: String,
    pub callee: String,
    pub value: String,
    /// What the caller then returned. `None` if it raised.
    pub caller_value: Option<String>,
    /// The caller has arguments, and handed all of them on.
    pub is_forwarded: bool,
    /// The caller overrides the callee, so changing its result is the caller's job.
    pub is_inherited: bool,
}

/// How an input differs from the one that a test gave. Ordered by how far it strays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Variation {
    /// A test made this very call.
    Recorded,
    /// Only case or white space differs.
    Respelt,
    /// A list lacks one item.
    Shorter,
    /// A list has no item, or a number is zero.
    Emptied,
    #[default]
    Near,
    Huge,
    /// It has nothing to do with the test's value, so its error shows how the code refuses bad input.
    Nonsense,
    OtherType,
}

/// The one value of a test's input that was replaced.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    /// Tells it from the input's other values.
    pub position: String,
    pub original: String,
}

/// One input, on the base and on each patch.
#[derive(Clone, Debug, Default)]
pub struct Experiment {
    pub function: String,
    /// The same for a test's call and all that is varied from it.
    pub seed: usize,
    pub variation: Variation,
    pub slot: Option<Slot>,
    pub before: Observation,
    pub after: Vec<Observation>,
}

impl Observation {
    pub fn is_settled(&self) -> bool {
        use CallEnding::*;
        matches!(self.ending, Returns | Raises | Hangs)
    }

    pub fn returns(&self) -> bool {
        self.ending == CallEnding::Returns
    }

    pub fn raises(&self, kind: &str) -> bool {
        self.ending == CallEnding::Raises && self.gist == kind
    }

    pub fn crashes(&self) -> bool {
        self.ending == CallEnding::Raises && !self.is_refusal
    }

    /// Whether the difference is one that can be shown, and that a test can tell.
    pub fn differs_from(&self, other: &Self) -> bool {
        self.is_settled()
            && other.is_settled()
            && self.result != other.result
            && (self.ending, &self.gist, &self.state) != (other.ending, &other.gist, &other.state)
    }

    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        !matches!(self.ending, CallEnding::Slow | CallEnding::Unknown)
            && !self.is_partial
            && (self.ending, &self.result) == (other.ending, &other.result)
            && (&self.state, &self.printed) == (&other.state, &other.printed)
    }
}

impl Experiment {
    pub fn is_changed_by(&self, patch: usize) -> bool {
        let after = &self.after[patch];
        self.before.differs_from(after) || self.before.ending == CallEnding::Slow && after.returns()
    }

    /// With the first patch, which in a challenge is the only one.
    pub fn patched(&self) -> &Observation {
        &self.after[0]
    }

    /// A call that a test made and whose result the patch changes, so the defect shows in it.
    pub fn shows_the_defect(&self) -> bool {
        self.variation == Variation::Recorded && self.is_changed_by(0)
    }

    /// On one line.
    pub fn call(&self) -> String {
        self.patched().input.replace('\n', "; ")
    }
}
