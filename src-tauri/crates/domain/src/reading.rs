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
    #[serde(skip)]
    pub passes: Passes,
}

/// What a log or a report shows to have run and passed. It is never stored or shown.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Passes {
    pub tests: Vec<String>,
    pub skipped_tests: Vec<String>,
    /// Files in which every test that ran passed, and none was skipped.
    pub suites: Vec<PassedSuite>,
    /// The analysers that ran to their end.
    pub analysers: Vec<String>,
    /// The files that they examined. Empty if they do not say.
    pub analysed: Vec<String>,
    /// The extensions of the source files that were built or loaded.
    pub built: Vec<&'static str>,
    /// The CI service says that the whole job passed.
    pub job: bool,
    /// Failures in steps that were allowed to fail.
    pub tolerated: Vec<Failure>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PassedSuite {
    /// What the names of its tests start with.
    pub name: String,
    pub file: String,
    /// How many tests ran. `None` for a runner that reports the tests that it leaves out as skipped.
    pub count: Option<usize>,
}

impl Passes {
    pub fn absorb(&mut self, other: Self) {
        self.tests.extend(other.tests);
        self.skipped_tests.extend(other.skipped_tests);
        self.suites.extend(other.suites);
        self.analysers.extend(other.analysers);
        self.analysed.extend(other.analysed);
        self.built.extend(other.built);
        self.job |= other.job;
        self.tolerated.extend(other.tolerated);
    }
}

impl From<Failure> for Repeated {
    fn from(failure: Failure) -> Self {
        Self { failure, count: 1 }
    }
}
