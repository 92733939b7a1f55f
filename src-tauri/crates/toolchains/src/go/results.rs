//! Turns the runs of one package's test program into results.

use std::collections::BTreeSet;

use darner_domain::{Failure, FailureKind, Frame, SourceTree, TestOutcome, TestResult};
use darner_sandbox::Shell;

use super::events::{Program, Test, function_of};
use super::failure;
use super::packages::{Declarations, Package};
use crate::report::Report;
use crate::run_failure::RunFailure;

pub(super) struct Results<'a> {
    shell: &'a Shell<'a>,
    package: &'a Package,
    declared: Declarations,
    /// Test functions that have a result.
    finished: BTreeSet<String>,
}

/// The file and the function of a test's id.
pub(super) fn split_id(test: &str) -> Option<(&str, &str)> {
    let (file, name) = test.split_once("::")?;
    Some((file, name.split(['[', ' ']).next()?))
}

impl<'a> Results<'a> {
    pub(super) fn new(shell: &'a Shell<'a>, package: &'a Package) -> Self {
        Self {
            shell,
            package,
            declared: package.declarations(shell),
            finished: BTreeSet::new(),
        }
    }

    /// Whether a test took the program down, so that those after it have yet to run.
    pub(super) fn add(&mut self, mut program: Program, report: &mut Report) -> bool {
        let blamed = match program.reached_end {
            true => Vec::new(),
            false => program.blame_for_crash(),
        };
        if program.has_hung && !blamed.is_empty() {
            self.shell.explain_stalls(1);
        }
        for (name, test) in &program.tests {
            // The subtests of a function that was cut short run again with it.
            let whole = program.tests.get(function_of(name));
            let result = match test
                .outcome
                .filter(|_| whole.is_some_and(|it| it.outcome.is_some()))
            {
                None => continue,
                Some(TestOutcome::Passed) => TestResult::PASSED,
                Some(TestOutcome::Skipped) => TestResult::SKIPPED,
                Some(TestOutcome::Failed) => {
                    TestResult::failed(self.failure(&program, name, &blamed))
                }
            };
            report.add(&self.id(name), result);
            self.finished.insert(function_of(name).to_owned());
        }
        let has_failure = program.tests.values().any(is_failed);
        let is_cut_short = !program.reached_end && !program.tests.is_empty() && blamed.is_empty();
        if is_cut_short || !program.succeeded && !has_failure && !program.was_not_built {
            self.add_unexplained(&program, report);
        } else if let Some((_, ending)) = program.output.split_once("\nFAIL\n") {
            // What `TestMain` finds after the tests, which their failure would hide.
            let own = |line: &&str| !line.starts_with("FAIL") && !line.starts_with("exit status");
            let ending = Vec::from_iter(ending.lines().filter(own)).join("\n");
            let step = format!("the test program of {}", self.package.import_path);
            report
                .run_failures
                .extend(RunFailure::printed(&step, &ending));
        }
        !blamed.is_empty()
    }

    pub(super) fn unfinished(&self) -> impl Iterator<Item = &str> {
        let functions = self.declared.keys().map(String::as_str);
        functions.filter(|function| !self.finished.contains(*function))
    }

    /// A subtest is written as a parameter, so that it forms one defect with its function.
    fn id(&self, name: &str) -> String {
        let file = match self.declared.get(function_of(name)) {
            Some((file, _)) => file.clone(),
            None => self
                .package
                .test_files(self.shell)
                .into_iter()
                .next()
                .unwrap_or_default(),
        };
        match name.split_once('/') {
            Some((function, subtest)) => {
                let source = || self.shell.tree().text(&self.shell.relative(&file));
                format!(
                    "{file}::{function}[{}]",
                    crate::random_id::steady(subtest, source)
                )
            }
            None => format!("{file}::{name}"),
        }
    }

    fn failure(&self, program: &Program, name: &str, blamed: &[String]) -> Failure {
        let own = &program.tests[name].output;
        let logged = |output| failure::logged(output, &self.package.dir);
        let inside = format!("{name}/");
        let failed_inside = || {
            let mut tests = program.tests.iter();
            let (subtest, _) =
                tests.find(|(other, it)| other.starts_with(&inside) && is_failed(it))?;
            Some(self.failure(program, subtest, blamed))
        };
        // A panic in a subtest is printed under its function.
        let crashed = blamed.iter().any(|culprit| {
            culprit == name || culprit == function_of(name) && logged(own).is_none()
        });
        let mut found = if crashed && program.has_hung {
            failure::stopped(&program.output).into_hang()
        } else if crashed {
            failure::crash(&program.output).unwrap_or_else(|| Failure {
                message: "The test program ended during this test.".to_owned(),
                output: own.clone(),
                ..Failure::default()
            })
        } else if let Some(inner) = failed_inside() {
            return inner;
        } else {
            let exists = |frame: &Frame| {
                self.shell
                    .tree()
                    .file(&self.shell.relative(&frame.file))
                    .is_some()
            };
            let mut found = logged(own).unwrap_or_else(|| failure::unexplained(own));
            found.frames.retain(exists);
            found
        };
        let function = function_of(name);
        if let Some((file, line)) = self
            .declared
            .get(function)
            .filter(|_| found.frames.is_empty())
        {
            found.frames.push(Frame {
                file: file.clone(),
                line: *line,
                function: Some(function.to_owned()),
            });
        }
        self.shell.localize(found)
    }

    /// The program failed outside any test: in `init`, in `TestMain`, or between two tests.
    fn add_unexplained(&self, program: &Program, report: &mut Report) {
        let crash = failure::crash(&program.output).map(|crash| self.shell.localize(crash));
        match crash.filter(|crash| program.tests.is_empty() && crash.file.is_some()) {
            Some(crash) => report.errors.push(Failure {
                kind: FailureKind::BuildError,
                ..crash
            }),
            None => {
                let lines: Vec<_> = program.output.lines().collect();
                report.incomplete = Some(format!(
                    "The test program of {} failed or ended outside its tests:\n{}",
                    self.package.import_path,
                    lines[lines.len().saturating_sub(8)..].join("\n")
                ));
            }
        }
    }
}

fn is_failed(test: &Test) -> bool {
    test.outcome == Some(TestOutcome::Failed)
}
