//! Reads the report that `darner_report.py` writes.

use darner_domain::{
    Coverage, Failure, FailureKind, Frame, LinesByFile, Moment, TestCoverage, TestOutcome,
    TestResult, Typing,
};
use darner_sandbox::Shell;
use serde::Deserialize;

use crate::batch::Screened;
use crate::report::Report;

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Event {
    Start {
        test: String,
    },
    Result {
        test: String,
        outcome: TestOutcome,
        failure: Option<Raised>,
        /// `None` unless they were measured.
        lines: Option<LinesByFile>,
    },
    /// The runner found tests in this file.
    Collected {
        file: String,
    },
    SubtestFailed {
        test: String,
    },
    Moment(Moment),
    Types(Typing),
    /// What became of the next of a batch of candidates.
    Screened {
        result: Screened,
    },
    /// A module could not be loaded.
    Error {
        failure: Raised,
    },
    /// A module came from an installed copy of the project.
    Shadowed {
        file: String,
    },
    /// A plugin runs the tests in a random order.
    Shuffled,
    End,
}

#[derive(Deserialize)]
struct Raised {
    error_type: Option<String>,
    message: String,
    frames: Vec<Frame>,
    output: String,
}

impl Raised {
    fn into_failure(self, kind: FailureKind, shell: &Shell<'_>) -> Failure {
        let named = self
            .frames
            .into_iter()
            .filter(|frame| !frame.file.starts_with('<'));
        let failure = shell.localize(Failure {
            kind,
            error_type: self.error_type,
            message: self.message,
            frames: named.collect(),
            output: self.output,
            ..Failure::default()
        });
        match failure.error_type.as_deref() {
            Some("DarnerHang") => failure.into_hang(),
            Some("DarnerEndlessLoop") => failure.into_endless_loop(),
            _ => failure,
        }
    }
}

pub(super) struct Events(Vec<Event>);

impl Events {
    pub(super) fn parse(lines: &str) -> Self {
        Self(
            lines
                .lines()
                .filter_map(|line| serde_json::from_str(line).ok())
                .collect(),
        )
    }

    /// `files` has one installed copy on each line.
    pub(super) fn add_copies(&mut self, files: &str) {
        let file = files.lines().next().map(str::to_owned);
        self.0.extend(file.map(|file| Event::Shadowed { file }));
    }

    pub(super) fn is_shuffled(&self) -> bool {
        self.0.iter().any(|it| matches!(it, Event::Shuffled))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `ending` is the end of the runner's output, which explains a run that broke off.
    pub(super) fn into_report(self, shell: &Shell<'_>, ending: &str) -> Report {
        let mut report = Report::default();
        let mut running = Vec::new();
        let mut ended = false;
        let mut shadowed = None;
        for event in self.0 {
            ended = matches!(event, Event::End);
            match event {
                Event::Start { test } => running.push(test),
                Event::Result {
                    test,
                    outcome,
                    failure,
                    lines,
                } => {
                    running.retain(|started| *started != test);
                    let covered = test_coverage(shell, test.clone(), outcome, lines);
                    report.coverage.tests.extend(covered);
                    let failure =
                        failure.map(|raised| raised.into_failure(FailureKind::TestFailure, shell));
                    report.add(&test, TestResult { outcome, failure });
                }
                Event::Error { failure } => report
                    .errors
                    .push(failure.into_failure(FailureKind::BuildError, shell)),
                Event::Collected { file } => drop(report.test_files.insert(shell.relative(&file))),
                Event::SubtestFailed { test } => *report.failed_parts.entry(test).or_default() += 1,
                Event::Shadowed { file } => shadowed = Some(file),
                Event::Moment(_)
                | Event::Types(_)
                | Event::Screened { .. }
                | Event::Shuffled
                | Event::End => {}
            }
        }
        if let Some(file) = shadowed {
            return Report::incomplete(format!(
                "The tests import {file}, a copy that no patch reaches. Install this checkout with `pip install -e .`."
            ));
        }
        for test in running {
            let failure = Failure {
                message: "The test run ended in the middle of this test.".to_owned(),
                output: ending.to_owned(),
                ..Failure::default()
            };
            report.add(&test, TestResult::failed(failure));
        }
        // A conftest.py that cannot be loaded ends the run, and is the whole explanation.
        let explained = report.tests.is_empty() && !report.errors.is_empty();
        report.incomplete = (!ended && !explained).then(|| ending.to_owned());
        report
    }

    pub(super) fn into_screened(self) -> Vec<Screened> {
        let result = |event| match event {
            Event::Screened { result } => Some(result),
            _ => None,
        };
        self.0.into_iter().filter_map(result).collect()
    }

    pub(super) fn into_coverage(self, shell: &Shell<'_>) -> Coverage {
        let mut coverage = Coverage::default();
        for event in self.0 {
            match event {
                Event::Result {
                    test,
                    outcome,
                    lines,
                    ..
                } => (coverage.tests).extend(test_coverage(shell, test, outcome, lines)),
                Event::Moment(mut moment) => {
                    let made_at = moment.made_at.iter_mut().map(|it| &mut it.file);
                    for file in made_at.chain(moment.values.iter_mut().map(|it| &mut it.file)) {
                        *file = shell.relative(file);
                    }
                    coverage.moments.push(Moment {
                        last_lines: local(shell, moment.last_lines),
                        new_lines: local(shell, moment.new_lines),
                        ..moment
                    });
                }
                Event::Types(mut typing) => {
                    typing
                        .functions
                        .iter_mut()
                        .for_each(|it| it.file = shell.relative(&it.file));
                    coverage.typing.add(typing);
                }
                _ => {}
            }
        }
        coverage
    }
}

fn test_coverage(
    shell: &Shell<'_>,
    test: String,
    outcome: TestOutcome,
    lines: Option<LinesByFile>,
) -> Option<TestCoverage> {
    Some(TestCoverage {
        test,
        passed: outcome == TestOutcome::Passed,
        lines: local(shell, lines.filter(|_| outcome != TestOutcome::Skipped)?),
    })
}

fn local(shell: &Shell<'_>, lines: LinesByFile) -> LinesByFile {
    let files = lines.into_iter();
    files
        .map(|(file, lines)| (shell.relative(&file), lines))
        .collect()
}
