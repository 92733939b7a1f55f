//! Reads the JSON lines that Darner's reporters for mocha and `node --test` write.

use darner_domain::{TestOutcome, TestResult};
use darner_sandbox::{Finished, Shell};
use serde::Deserialize;

use super::failure::{names_an_error, test_id, thrown, unloaded};
use crate::report::Report;
use crate::run_failure::RunFailure;

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Event {
    Result {
        file: String,
        name: String,
        outcome: TestOutcome,
        #[serde(default)]
        error: String,
    },
    /// Something failed outside any test.
    Error {
        file: Option<String>,
        error: String,
    },
    /// An error that a test caused after it had ended.
    Late {
        error: String,
    },
    /// A process ended with tests still to run.
    Unfinished {
        file: String,
    },
    End,
}

pub(super) fn read(shell: &Shell<'_>, lines: &str, finished: &Finished) -> Report {
    let mut report = Report::default();
    // mocha loads every file before it starts a reporter.
    if lines.is_empty() && !finished.succeeded() && names_an_error(&finished.output) {
        let error = unloaded(shell, None, &finished.output);
        if error.file.is_some() || error.message.starts_with("Cannot find") {
            report.errors.push(error);
            return report;
        }
    }
    let (mut ended, mut late) = (false, String::new());
    for event in lines
        .lines()
        .filter_map(|line| serde_json::from_str(line).ok())
    {
        match event {
            Event::Result {
                file,
                name,
                outcome,
                error,
            } => {
                let failure = (outcome == TestOutcome::Failed).then(|| thrown(shell, &error));
                report.add(
                    &test_id(shell, &file, &name),
                    TestResult { outcome, failure },
                );
            }
            Event::Error { file, error } => {
                report.errors.push(unloaded(shell, file.as_deref(), &error));
            }
            Event::Late { error } => late += &format!("{error}\n"),
            Event::Unfinished { file } => {
                let file = shell.relative(&file);
                report.incomplete = Some(format!("{file} exited before its tests had run."));
            }
            Event::End => ended = true,
        }
    }
    if !finished.succeeded() {
        (report.run_failures).extend(RunFailure::printed("`node --test`", &late));
    }
    if !ended {
        let reason = format!(
            "The runner exited before its end.\n{}",
            finished.last_words()
        );
        report.incomplete = Some(reason);
    }
    report
}
