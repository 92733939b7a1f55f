//! An input on which a patch is wrong, and how long that is held against the patch.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Challenge;

/// Of one flaw. A person who lifts a counterexample must be able to read them all.
const MOST_ALIKE: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Flaw {
    NewCrash,
    NewHang,
    SameFailure,
    SpecialCase,
    /// The patch corrects a value after another function has made it wrongly.
    Downstream,
    /// A test that a model wrote fails.
    FailedExample,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Counterexample {
    /// The same for each patch of a defect, so that a person can lift it for all.
    pub id: String,
    pub kind: Flaw,
    pub input: String,
    pub expected: String,
    pub got: String,
    /// Other inputs that go wrong in the same way. They are lifted together with this one.
    #[serde(default)]
    pub alike: Vec<Counterexample>,
}

/// What a new proof knows about the counterexamples of an earlier one.
#[derive(Clone, Default)]
pub struct Retrial {
    /// The ids of those that a person called wrong.
    pub lifted: Vec<String>,
    /// Each input that ran to an end with the patch, and its result.
    pub results: Vec<(String, String)>,
}

impl Counterexample {
    /// Itself, and those that are alike.
    pub fn all(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.alike)
    }

    /// Without the inputs that `counts` refuses.
    pub fn filtered(&self, counts: impl Fn(&Self) -> bool) -> Option<Self> {
        let alone = |it: &Self| Self {
            alike: Vec::new(),
            ..it.clone()
        };
        let mut left = self.all().filter(|it| counts(it)).map(alone);
        let first = left.next()?;
        Some(Self {
            alike: left.take(MOST_ALIKE).collect(),
            ..first
        })
    }
}

impl Challenge {
    /// An earlier counterexample stands until it is lifted, or its input gives another result.
    pub fn keep_counterexamples(&mut self, earlier: &Self, retrial: &Retrial) {
        let stands = |old: &Counterexample| {
            let results = retrial.results.iter().filter(|it| it.0 == old.input);
            let results = Vec::from_iter(results.map(|it| &it.1));
            let mut found = self.counterexamples.iter().flat_map(Counterexample::all);
            (results.is_empty() || results.contains(&&old.got))
                && !retrial.lifted.contains(&old.id)
                && self.examples.iter().all(|held| held.id != old.id)
                && found.all(|it| it.id != old.id)
        };
        let standing = earlier.counterexamples.iter();
        let standing = Vec::from_iter(standing.filter_map(|it| it.filtered(stands)));
        self.counterexamples.extend(standing);
    }
}

impl Flaw {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::NewCrash => "It adds a crash.",
            Self::NewHang => "It adds a hang.",
            Self::SameFailure => "The same failure comes back for a similar input.",
            Self::SpecialCase => "It fixes only the exact value that the test uses.",
            Self::Downstream => "It corrects the result afterwards, and the cause remains.",
            Self::FailedExample => "It fails a test that a model wrote without seeing the patch.",
        }
    }
}

impl std::fmt::Display for Counterexample {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self {
            input,
            expected,
            got,
            ..
        } = self;
        let flaw = self.kind.sentence();
        write!(
            formatter,
            "{flaw} Input: `{input}`. Expected: {expected}. Got: {got}."
        )
    }
}
