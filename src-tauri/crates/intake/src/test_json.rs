//! The JSON reports of Jest, Vitest, Mocha, Playwright and RSpec.

use darner_domain::{Failure, FailureKind, Reading, TestResult};
use serde_json::Value;

use crate::lint_json::number;
use crate::test_report::{Tests, failure_in, failure_of, reading_of};
use crate::text::uncoloured;

/// `None` for a document of another kind.
pub(crate) fn read(report: &Value) -> Option<Reading> {
    let has = |keys: [&str; 2]| keys.iter().all(|key| report.get(key).is_some());
    let is_counted = |count: &Value| count.as_u64().is_some_and(|it| it > 0);
    let (tests, claims_failure) = if has(["testResults", "numTotalTests"]) {
        let files = items(&report["testResults"]);
        (files.flat_map(jest).collect(), report["success"] == false)
    } else if has(["stats", "failures"]) {
        (mocha(report), is_counted(&report["stats"]["failures"]))
    } else if has(["config", "suites"]) {
        let files = items(&report["suites"]);
        let tests = files.flat_map(|it| playwright(it, &format!("{}::", text(&it["title"]))));
        (tests.collect(), items(&report["errors"]).next().is_some())
    } else if has(["examples", "summary_line"]) {
        let outside = &report["summary"]["errors_outside_of_examples_count"];
        let tests = items(&report["examples"]).map(rspec);
        (tests.collect(), is_counted(outside))
    } else {
        return None;
    };
    Some(reading_of(tests, claims_failure))
}

fn jest(file: &Value) -> Tests {
    let path = text(&file["name"]);
    let read = |test: &Value| {
        let titles = items(&test["ancestorTitles"]).chain([&test["title"]]);
        let id = format!("{path}::{}", Vec::from_iter(titles.map(text)).join(" > "));
        let failure = || failure_in(&id, &text(&test["failureMessages"][0]));
        let failure = || or_at(failure(), &path, &test["location"]["line"]);
        (id.clone(), result_of(&test["status"], failure))
    };
    let tests = Vec::from_iter(items(&file["assertionResults"]).map(read));
    if file["status"] != "failed" || tests.iter().any(|(_, it)| it.failure.is_some()) {
        return tests;
    }
    let said = text(&file["message"]).replace("● Test suite failed to run", "");
    let unloaded = Failure {
        kind: FailureKind::BuildError,
        test: None,
        ..or_at(failure_in("", &said), &path, &Value::Null)
    };
    vec![(path, TestResult::failed(unloaded))]
}

fn mocha(report: &Value) -> Tests {
    let lists = [
        ("failures", "failed"),
        ("passes", "passed"),
        ("pending", ""),
    ];
    let read = |test: &Value, status: &str| {
        let id = text(&test["fullTitle"]);
        let failure = || failure_in(&id, &text(&test["err"]["stack"]));
        let failure = || or_at(failure(), &text(&test["file"]), &Value::Null);
        (id.clone(), result_of(&status.into(), failure))
    };
    let tests = lists.map(|(list, status)| items(&report[list]).map(move |it| read(it, status)));
    tests.into_iter().flatten().collect()
}

/// `scope` is what the ids of the suite's tests start with.
fn playwright(suite: &Value, scope: &str) -> Tests {
    let read = |spec: &Value, test: &Value| {
        let id = format!("{scope}{}", text(&spec["title"]));
        let error = &test["results"][0]["error"];
        let said = error.get("stack").unwrap_or(&error["message"]);
        let failure = || {
            or_at(
                failure_in(&id, &text(said)),
                &text(&spec["file"]),
                &spec["line"],
            )
        };
        (id.clone(), result_of(&test["status"], failure))
    };
    let own = items(&suite["specs"])
        .flat_map(|spec| items(&spec["tests"]).map(move |test| read(spec, test)));
    let nested = items(&suite["suites"])
        .flat_map(|it| playwright(it, &format!("{scope}{} > ", text(&it["title"]))));
    own.chain(nested).collect()
}

fn rspec(example: &Value) -> (String, TestResult) {
    let file = text(&example["file_path"]);
    let file = file.trim_start_matches("./");
    let id = format!("{file}::{}", text(&example["full_description"]));
    let failure = || {
        let error = &example["exception"];
        let frames = Vec::from_iter(items(&error["backtrace"]).map(text)).join("\n");
        let failure = Failure {
            error_type: error["class"].as_str().map(str::to_owned),
            ..failure_of(&id, &text(&error["message"]), &frames)
        };
        or_at(failure, file, &example["line_number"])
    };
    (id.clone(), result_of(&example["status"], failure))
}

/// A test that passed only on a rerun counts as neither passed nor failed.
fn result_of(status: &Value, failure: impl FnOnce() -> Failure) -> TestResult {
    match status.as_str() {
        Some("failed" | "unexpected") => TestResult::failed(failure()),
        Some("passed" | "expected") => TestResult::PASSED,
        _ => TestResult::SKIPPED,
    }
}

/// At the test itself, unless a frame has given a place.
fn or_at(mut failure: Failure, file: &str, line: &Value) -> Failure {
    if failure.file.is_none() && !file.is_empty() {
        (failure.file, failure.line) = (Some(file.to_owned()), number(line));
    }
    failure
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> String {
    uncoloured(value.as_str().unwrap_or_default()).into_owned()
}
