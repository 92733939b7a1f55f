//! Which tests to run, and what the run showed.

use std::collections::{BTreeMap, BTreeSet};

use darner_domain::{Coverage, Failure, TestOutcome, TestResult};
use serde::{Deserialize, Serialize};

use crate::run_failure::RunFailure;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Selection {
    All,
    Tests(Vec<String>),
    /// The same, but only to learn whether all pass: it may stop at the first that does not.
    Screen(Vec<String>),
    /// The same as `Tests`, where many will fail and nobody reads the runner's own report.
    Quietly(Vec<String>),
    /// As given by `Toolchain::dependents`.
    Modules(Vec<String>),
}

impl Selection {
    pub fn tests(&self) -> Option<&[String]> {
        match self {
            Self::Tests(tests) | Self::Screen(tests) | Self::Quietly(tests) => Some(tests),
            Self::All | Self::Modules(_) => None,
        }
    }
}

/// What a build or a test run showed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    pub tests: BTreeMap<String, TestResult>,
    /// Files of the project that did not compile or load.
    pub errors: Vec<Failure>,
    /// Why the tool did not reach its end, or failed in a way that no test or error accounts for.
    pub incomplete: Option<String>,
    /// Why a run that reached its end fails, apart from its tests.
    pub run_failures: Vec<RunFailure>,
    /// The runner's exit status, where failing tests alone do not decide it.
    pub status: i32,
    /// For tests with subtests that have no results of their own: how many of those failed.
    pub failed_parts: BTreeMap<String, usize>,
    /// The files of the repository in which the runner found tests, and which hold nothing else.
    pub test_files: BTreeSet<String>,
    /// Only if the shell gave time to measure it, and the runner can do that in passing.
    #[serde(skip)]
    pub coverage: Coverage,
}

impl Report {
    pub fn of_errors(errors: Vec<Failure>) -> Self {
        Self {
            errors,
            ..Self::default()
        }
    }

    pub fn incomplete(reason: impl Into<String>) -> Self {
        Self {
            incomplete: Some(reason.into()),
            ..Self::default()
        }
    }

    /// Tests that share a name are numbered, so that none hides another.
    pub fn add(&mut self, test: &str, result: TestResult) {
        let numbered = (2..).map(|number| format!("{test} #{number}"));
        let mut names = std::iter::once(test.to_owned()).chain(numbered);
        if let Some(free) = names.find(|name| !self.tests.contains_key(name)) {
            self.tests.insert(free, result);
        }
    }

    /// A test that both ran has the worse of its results.
    pub fn absorb(&mut self, other: Self) {
        for (test, result) in other.tests {
            let known = self.tests.entry(test).or_insert_with(|| result.clone());
            if known.failure.is_none() && result.outcome != TestOutcome::Skipped {
                *known = result;
            }
        }
        for error in other.errors {
            let is_it = |known: &Failure| same_error(known, &error) && known.line == error.line;
            if !self.errors.iter().any(is_it) {
                self.errors.push(error);
            }
        }
        for (test, count) in other.failed_parts {
            let known = self.failed_parts.entry(test).or_default();
            *known = count.max(*known);
        }
        self.incomplete = self.incomplete.take().or(other.incomplete);
        self.run_failures.extend(other.run_failures);
        self.status = self.status.max(other.status);
        self.test_files.extend(other.test_files);
        self.coverage.add(other.coverage);
    }

    /// Whether something kept tests from running.
    pub fn is_blocked(&self) -> bool {
        self.incomplete.is_some() || !self.errors.is_empty()
    }
}

/// Whether two build errors are the same one, wherever its line has moved.
pub fn same_error(one: &Failure, other: &Failure) -> bool {
    one.file == other.file
        && one.error_type == other.error_type
        && one.message.lines().next() == other.message.lines().next()
}
