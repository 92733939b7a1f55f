//! Reads the JSON report of jest, which vitest also writes.

use darner_domain::TestResult;
use darner_sandbox::{Finished, Shell};
use serde::Deserialize;

use super::failure::{test_id, thrown, unloaded};
use crate::report::Report;
use crate::run_failure::RunFailure;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JestRun {
    test_results: Vec<File>,
    #[serde(default)]
    snapshot: Snapshots,
}

#[derive(Default, Deserialize)]
struct Snapshots {
    added: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    name: String,
    status: String,
    message: Option<String>,
    assertion_results: Vec<Test>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Test {
    ancestor_titles: Vec<String>,
    title: String,
    status: String,
    failure_messages: Option<Vec<String>>,
}

pub(super) fn read(shell: &Shell<'_>, json: &str, finished: &Finished) -> Report {
    let Ok(run) = serde_json::from_str::<JestRun>(json) else {
        return Report::incomplete(finished.last_words());
    };
    let mut report = Report::default();
    // Outside CI, vitest writes a snapshot that is missing, and calls that a pass.
    if run.snapshot.added > 0 {
        let complaint = "error: a test has no stored snapshot to compare with\n";
        let said = complaint.repeat(run.snapshot.added);
        (report.run_failures).extend(RunFailure::printed("the check of snapshots", &said));
    }
    for file in run.test_results {
        let message = file.message.unwrap_or_default();
        let is_explained = file
            .assertion_results
            .iter()
            .any(|test| test.status == "failed");
        if file.status == "failed" && !is_explained {
            report
                .errors
                .push(unloaded(shell, Some(&file.name), &message));
        }
        for test in file.assertion_results {
            let mut titles = test.ancestor_titles;
            titles.retain(|title| !title.is_empty());
            titles.push(test.title);
            let result = match test.status.as_str() {
                "passed" => TestResult::PASSED,
                "failed" => {
                    let messages = test.failure_messages.unwrap_or_default();
                    TestResult::failed(thrown(shell, &messages.join("\n")))
                }
                _ => TestResult::SKIPPED,
            };
            report.add(&test_id(shell, &file.name, &titles.join(" > ")), result);
        }
    }
    report
}
