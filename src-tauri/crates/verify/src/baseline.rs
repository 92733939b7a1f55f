//! Finds what fails on the base, and groups it by cause.

use std::collections::BTreeMap;
use std::sync::Arc;

use darner_domain::{
    Error, ErrorCode, Failure, FailureKind, Remedy, Result, SourceTree, Symptoms, TestOutcome,
    counted, is_same_test,
};
use darner_sandbox::Log;
use darner_syntax::TestFiles;
use darner_toolchains::{cannot_start, same_error};

use crate::Prover;
use crate::environmental::obstacle;
use crate::run_results::StepRuns;

/// What fails without any patch.
#[derive(Default)]
pub struct Baseline {
    /// One for each cause, as far as that can be told before a fix exists.
    pub defects: Vec<Symptoms>,
    /// Sorted. Empty unless the whole suite ran.
    pub passing: Vec<String>,
    /// Why the test command fails apart from its tests, if it does.
    pub run_failure: Option<String>,
    /// Whether the result comes from an earlier run of the same tree.
    pub remembered: bool,
    pub log: Option<Log>,
    /// Set when not one test ran, for a reason that lies outside the code.
    pub obstacle: Option<Error>,
}

impl Baseline {
    /// For one that found no defect.
    pub fn summary(&self) -> String {
        let passed = counted(self.passing.len(), "test");
        match &self.run_failure {
            Some(failure) => format!("{passed} passed, but {failure}"),
            None if self.passing.is_empty() => "Nothing fails.".to_owned(),
            None => format!("Nothing fails: {passed} passed."),
        }
    }
}

impl Prover {
    /// Runs the failures that were named, or with none named, the whole suite.
    pub fn baseline(&self, named: &Symptoms) -> Result<Baseline> {
        let needs_suite =
            named.is_empty() || named.of_kind(FailureKind::BuildError).next().is_some();
        let mut baseline = match needs_suite {
            true => self.baseline_of_everything()?,
            false => Baseline::default(),
        };
        if named.is_empty() {
            return Ok(baseline);
        }
        baseline.defects.retain(|defect| defect.tests().is_empty());
        let named_errors: Vec<_> = named.of_kind(FailureKind::BuildError).cloned().collect();
        if baseline.defects.is_empty() && !named_errors.is_empty() {
            baseline.defects.push(Symptoms::of(named_errors));
        }
        let named_tests = self.named_tests(named)?;
        baseline
            .defects
            .extend(by_cause(named_tests, &self.test_files()));
        baseline.defects.extend(
            named
                .of_kind(FailureKind::Finding)
                .map(|finding| Symptoms::of(vec![finding.clone()])),
        );
        let crashes = Symptoms::of(named.of_kind(FailureKind::Crash).cloned().collect());
        match &named.repro {
            Some(_) => baseline.defects.push(Symptoms {
                repro: named.repro.clone(),
                ..crashes
            }),
            None => baseline.defects.extend(crashes.parts()),
        }
        Ok(baseline)
    }

    fn baseline_of_everything(&self) -> Result<Baseline> {
        let packages = 0..self.project.packages.len();
        let builds = StepRuns(
            packages
                .map(|package| self.base_build(package))
                .collect::<Result<_>>()?,
        );
        let tests = self.base_tests(&self.whole_suite())?;
        self.note_suite_time(&tests);
        let paths = self.base().paths();
        let mut defects = Vec::new();
        for (build, run) in builds.0.iter().zip(&tests.0) {
            let mut errors = build.report.errors.clone();
            for error in &run.report.errors {
                if !errors.iter().any(|known| same_error(known, error)) {
                    errors.push(error.clone());
                }
            }
            // Nothing builds until every error is mended, so they are one defect.
            let (missing, broken): (Vec<_>, Vec<_>) = errors
                .into_iter()
                .partition(|error| obstacle(error, &paths).is_some());
            defects.extend(
                [broken, missing]
                    .into_iter()
                    .filter(|errors| !errors.is_empty())
                    .map(Symptoms::of),
            );
        }
        // Tests that wait for the same consent are one defect, so that the user is asked once.
        let (mut waiting, mut others) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for failure in tests.failures().cloned() {
            match self
                .lack_behind(&failure, &paths)
                .filter(|it| it.wanted.is_some())
            {
                Some(lack) => waiting.entry(lack.sentence).or_default().push(failure),
                None => others.push(failure),
            }
        }
        defects.extend(by_cause(others, &self.test_files()));
        defects.extend(waiting.into_values().map(Symptoms::of));
        let outcomes = tests.outcomes();
        let passing = outcomes
            .iter()
            .filter(|(_, outcome)| **outcome == TestOutcome::Passed);
        Ok(Baseline {
            obstacle: self.why_nothing_ran(&tests, &paths),
            passing: passing.map(|(test, _)| (*test).to_owned()).collect(),
            run_failure: (tests.run_failures().next())
                .map(|it| format!("{} {}: {}", it.step, it.ending(), it.reason))
                .or(tests
                    .incomplete()
                    .map(|why| format!("the run does not finish: {why}"))),
            remembered: tests.0.iter().all(|run| run.remembered),
            log: Some(Log::new(&(builds.log() + &tests.log()))),
            defects,
        })
    }

    fn why_nothing_ran(&self, tests: &StepRuns, paths: &[String]) -> Option<Error> {
        let command = self.project.packages[0].command();
        if !tests.outcomes().is_empty()
            || tests.errors().any(|error| obstacle(error, paths).is_none())
        {
            None
        } else if let Some(error) = tests.errors().next() {
            Some(cannot_start(
                format!("The tests cannot start: {}", error.headline()),
                obstacle(error, paths)?,
            ))
        } else if let Some(reason) = tests.incomplete() {
            Some(cannot_start(
                format!("The tests cannot start. `{command}` gave:\n{reason}"),
                (
                    "Tests run offline. Check the test command, and that the dependencies are installed.",
                    Remedy::Prepare,
                ),
            ))
        } else {
            Some(Error::new(
                ErrorCode::NoTestCommand,
                format!("`{command}` reported no tests."),
                (
                    "Add a test that shows the failure, or name a command that runs some.",
                    Remedy::NameTestCommand,
                ),
            ))
        }
    }

    /// The named tests under this project's own ids, with today's failure where they still fail.
    /// They run first and alone; the suite is needed only to look up a name from another tool.
    fn named_tests(&self, named: &Symptoms) -> Result<Vec<Failure>> {
        let tests = named.tests();
        let mut runs = self.base_tests(&self.plan_for(&tests))?;
        if tests.iter().any(|test| runs.outcome(test).is_none()) {
            runs.0.extend(
                self.base_tests(&self.whole_suite())?
                    .0
                    .iter()
                    .map(Arc::clone),
            );
        }
        if let Some(error) = self
            .why_nothing_ran(&runs, &self.base().paths())
            .filter(|_| !tests.is_empty())
        {
            return Err(error);
        }
        let known = runs.outcomes();
        let resolve = |failure: &Failure| {
            let name = failure.test.as_deref().unwrap_or_default();
            let test = known
                .get_key_value(name)
                .map(|(test, _)| *test)
                .or_else(|| only_match(name, known.keys().copied()))
                .or_else(|| best_match(name, known.keys().copied()));
            // A log may leave out the file that tells tests of one name apart.
            let namesakes = known.keys().copied().filter(|it| is_same_test(name, it));
            let meant = test.map_or_else(|| namesakes.collect(), |it| vec![it]);
            let today = meant.iter().filter_map(|test| runs.failure_of(test));
            let mut failures = Vec::from_iter(today.cloned());
            if failures.is_empty() {
                failures.push(Failure {
                    test: Some(test.unwrap_or(name).to_owned()),
                    ..failure.clone()
                });
            }
            failures
        };
        let mut failures = Vec::new();
        for failure in named.of_kind(FailureKind::TestFailure).flat_map(resolve) {
            if !failures.contains(&failure) {
                failures.push(failure);
            }
        }
        Ok(failures)
    }
}

/// Groups failed tests that plainly share a cause.
pub fn by_cause(failures: Vec<Failure>, test_files: &TestFiles) -> Vec<Symptoms> {
    Symptoms::by_cause(failures, |file| {
        !file.starts_with('/') && !test_files.holds(file)
    })
}

fn only_match<'a>(name: &str, tests: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let mut matches = tests.filter(|test| is_same_test(name, test));
    matches.next().filter(|_| matches.next().is_none())
}

/// The one test that ends in the same word as `name` and shares the most words with it.
fn best_match<'a>(name: &str, tests: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let words = |text: &'_ str| {
        text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
            .filter(|word| !word.is_empty())
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    let wanted = words(name);
    let mut scored: Vec<_> = tests
        .map(|test| (words(test), test))
        .filter(|(own, _)| own.last() == wanted.last())
        .map(|(own, test)| {
            (
                wanted.iter().filter(|word| own.contains(word)).count(),
                test,
            )
        })
        .collect();
    scored.sort_unstable();
    let (best, test) = scored.pop()?;
    scored
        .last()
        .is_none_or(|(next, _)| *next < best)
        .then_some(test)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_from_another_tool_finds_one_test_or_none() {
        let known = [
            "tests/test_a.py::test_sum",
            "tests/test_b.py::test_sum",
            "tests/test_b.py::test_div[2]",
        ];
        let find = |name| best_match(name, known.into_iter());
        assert_eq!(find("tests.test_b::test_sum"), Some(known[1]));
        assert_eq!(find("test_div[2]"), Some(known[2]));
        assert_eq!(find("test_sum"), None);
        assert_eq!(find("tests.test_a::test_product"), None);
    }
}
