//! Tries the suite in the sandbox, to say early how that differs from the user's own run.

use std::collections::BTreeMap;

use darner_domain::{Error, Result, SourceTree, Symptoms, TestOutcome, Wanted};

use crate::Prover;

/// How the base's tests go in the sandbox.
#[derive(Default)]
pub struct SuiteCheck {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub first_to_fail: Option<String>,
    /// Errors that keep tests from being built or loaded.
    pub errors: usize,
    pub ran_out_of_time: bool,
    /// Why no test ran.
    pub obstacle: Option<Error>,
    /// Why the run ended early or badly, apart from its tests.
    pub run_failure: Option<String>,
    /// What the sandbox lacks and how to supply it, each with the number of failures that it explains.
    pub lacking: BTreeMap<String, (usize, Option<Wanted>)>,
    /// The same for tests that are skipped.
    pub skipping: BTreeMap<String, usize>,
}

impl Prover {
    pub fn try_suite(&self) -> Result<SuiteCheck> {
        let baseline = self.baseline(&Symptoms::default())?;
        let runs = self.base_tests(&self.whole_suite())?;
        let mut check = SuiteCheck {
            passed: runs.count(TestOutcome::Passed),
            failed: runs.count(TestOutcome::Failed),
            skipped: runs.count(TestOutcome::Skipped),
            first_to_fail: runs.failures().find_map(|it| it.test.clone()),
            ran_out_of_time: self
                .config
                .timeout
                .is_some_and(|limit| runs.0.iter().any(|it| it.seconds >= limit as f64)),
            obstacle: baseline.obstacle,
            run_failure: baseline.run_failure,
            ..SuiteCheck::default()
        };
        let paths = self.base().paths();
        for failure in baseline.defects.iter().flat_map(|it| &it.failures) {
            check.errors += usize::from(failure.test.is_none());
            if let Some(lack) = self.lack_behind(failure, &paths) {
                check
                    .lacking
                    .entry(lack.sentence)
                    .or_insert((0, lack.wanted))
                    .0 += 1;
            }
        }
        let skipped = runs
            .outcomes()
            .into_iter()
            .filter(|it| it.1 == TestOutcome::Skipped);
        let mut causes = BTreeMap::new();
        for (test, _) in skipped {
            let file = test.split("::").next().unwrap_or(test);
            let cause = causes
                .entry(file)
                .or_insert_with(|| self.left_out.skips_in(&self.base().text(file)?));
            if let Some(cause) = cause {
                *check.skipping.entry(cause.clone()).or_default() += 1;
            }
        }
        Ok(check)
    }

    /// Why the lines that tests run cannot be measured, for each package where that is so.
    pub fn coverage_gaps(&self) -> Vec<String> {
        let packages = self.project.packages.iter();
        let mut gaps = Vec::from_iter(packages.filter_map(|it| it.toolchain.coverage_gap()));
        gaps.dedup();
        gaps
    }
}
