//! What builds and test runs showed.

use std::collections::BTreeMap;
use std::sync::Arc;

use darner_domain::{Failure, TestOutcome};
use darner_toolchains::{Report, RunFailure};
use serde::{Deserialize, Serialize};

/// One step in one package. Test ids start with the package's folder, and all text is redacted.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StepRun {
    pub(crate) report: Report,
    /// False when the toolchain had nothing to do.
    pub(crate) happened: bool,
    pub(crate) seconds: f64,
    pub(crate) log: String,
    /// The ignored products that it wrote to.
    #[serde(default)]
    pub(crate) rewritten: Vec<String>,
    /// Whether it comes from an earlier process.
    #[serde(skip)]
    pub(crate) remembered: bool,
}

/// The runs of a plan, in its order.
#[derive(Clone, Default)]
pub(crate) struct StepRuns(pub(crate) Vec<Arc<StepRun>>);

impl StepRuns {
    pub(crate) fn of(report: Report) -> Self {
        let log = String::new();
        Self(vec![Arc::new(StepRun {
            report,
            happened: true,
            seconds: 0.0,
            log,
            rewritten: Vec::new(),
            remembered: false,
        })])
    }

    /// A test that ran more than once has the worst of its results.
    pub(crate) fn outcome(&self, test: &str) -> Option<TestOutcome> {
        let results = self.0.iter().filter_map(|run| run.report.tests.get(test));
        results.map(|result| result.outcome).reduce(worse_of)
    }

    pub(crate) fn outcomes(&self) -> BTreeMap<&str, TestOutcome> {
        let mut outcomes = BTreeMap::new();
        for (test, result) in self.0.iter().flat_map(|run| &run.report.tests) {
            let known = outcomes.entry(test.as_str()).or_insert(result.outcome);
            *known = worse_of(*known, result.outcome);
        }
        outcomes
    }

    pub(crate) fn count(&self, wanted: TestOutcome) -> usize {
        self.outcomes()
            .values()
            .filter(|outcome| **outcome == wanted)
            .count()
    }

    pub(crate) fn failure_of(&self, test: &str) -> Option<&Failure> {
        self.0
            .iter()
            .find_map(|run| run.report.tests.get(test)?.failure.as_ref())
    }

    pub(crate) fn failures(&self) -> impl Iterator<Item = &Failure> {
        let results = self.0.iter().flat_map(|run| run.report.tests.values());
        results.filter_map(|result| result.failure.as_ref())
    }

    pub(crate) fn errors(&self) -> impl Iterator<Item = &Failure> {
        self.0.iter().flat_map(|run| &run.report.errors)
    }

    pub(crate) fn failed_parts(&self, test: &str) -> usize {
        let counts = self
            .0
            .iter()
            .filter_map(|run| run.report.failed_parts.get(test));
        counts.copied().max().unwrap_or_default()
    }

    pub(crate) fn run_failures(&self) -> impl Iterator<Item = &RunFailure> {
        self.0.iter().flat_map(|run| &run.report.run_failures)
    }

    pub(crate) fn incomplete(&self) -> Option<&str> {
        self.0
            .iter()
            .find_map(|run| run.report.incomplete.as_deref())
    }

    pub(crate) fn all_pass(&self, tests: &[String]) -> bool {
        tests
            .iter()
            .all(|test| self.outcome(test) == Some(TestOutcome::Passed))
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.0.iter().map(|run| run.seconds).sum()
    }

    pub(crate) fn log(&self) -> String {
        self.0.iter().map(|run| run.log.as_str()).collect()
    }
}

/// A skip says nothing, so any other result replaces it.
fn worse_of(one: TestOutcome, other: TestOutcome) -> TestOutcome {
    match (one, other) {
        (TestOutcome::Skipped, _) | (_, TestOutcome::Failed) => other,
        _ => one,
    }
}

#[cfg(test)]
mod tests {
    use darner_domain::TestResult;

    use super::*;

    #[test]
    fn a_test_that_is_scheduled_twice_cannot_hide_its_failure() {
        let run = |result| {
            let mut report = Report::default();
            report.add("smoke", result);
            StepRuns::of(report).0
        };
        let failed = TestResult::failed(Failure::default());
        for (results, expected) in [
            ([TestResult::PASSED, failed.clone()], TestOutcome::Failed),
            ([failed, TestResult::PASSED], TestOutcome::Failed),
            (
                [TestResult::PASSED, TestResult::SKIPPED],
                TestOutcome::Passed,
            ),
        ] {
            let runs = StepRuns(results.map(run).concat());
            assert_eq!(runs.outcome("smoke"), Some(expected));
            assert_eq!(runs.outcomes()["smoke"], expected);
        }
    }
}
