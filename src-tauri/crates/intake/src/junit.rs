//! JUnit XML, in the dialects of Surefire, Gradle, pytest, jest-junit and others.

use std::collections::HashMap;
use std::fmt::Display;

use darner_domain::{
    Error, Failure, FailureKind, Reading, Result, TestOutcome, TestResult, pattern,
};
use roxmltree::{Document, Node};

use crate::test_report::{self, Tests};
use crate::xml::{self, attribute};
use crate::{log, rust_failure};

pattern!(EXCEPTION = r"^((?:[\w$]+\.)*[A-Z][\w$]*)(?::|$)");

/// Each test by `classname::name`, in the report's order. An id that is listed twice gets its worst
/// result, so that a pass cannot hide a failure.
pub fn junit(xml: &str) -> Result<Vec<(String, TestResult)>> {
    xml::read(xml, tests_in)
}

/// With the errors that belong to a whole suite, as when its set-up failed.
pub(crate) fn read(document: &Document) -> Result<Reading> {
    let mut tests = tests_in(document)?;
    for suite in document
        .descendants()
        .filter(|it| it.tag_name().name().starts_with("testsuite"))
    {
        if let Some(report) = report_of(suite) {
            let id = attribute(suite, "name").unwrap_or("The suite");
            tests.push((
                id.to_owned(),
                TestResult::failed(failure_of(suite, report, id)),
            ));
        }
    }
    // Some versions of Surefire count the tries of a flaky test among the failures.
    let is_flaky = |it: &Node| matches!(it.tag_name().name(), "flakyFailure" | "flakyError");
    let counts_failures = |node: Node| {
        let counts = ["failures", "errors"].map(|name| node.attribute(name)?.parse::<usize>().ok());
        let count = counts.into_iter().flatten().fold(0, usize::saturating_add);
        count > 0 && count > node.descendants().filter(is_flaky).count()
    };
    let claims_failure = document.descendants().any(counts_failures);
    Ok(test_report::reading_of(tests, claims_failure))
}

fn tests_in(document: &Document) -> Result<Tests> {
    let root = document.root_element().tag_name().name();
    if !matches!(root, "testsuites" | "testsuite") {
        return Err(unreadable(format!("its root element is <{root}>")));
    }

    let mut tests: Tests = Vec::new();
    let mut positions = HashMap::new();
    for case in document
        .descendants()
        .filter(|node| node.has_tag_name("testcase"))
    {
        let id = id_of(case)?;
        let result = result_of(case, &id);
        let position = *positions.entry(id.clone()).or_insert(tests.len());
        match tests.get_mut(position) {
            None => tests.push((id, result)),
            Some((_, known)) if badness(&result) > badness(known) => *known = result,
            Some(_) => {}
        }
    }
    Ok(tests)
}

fn id_of(case: Node) -> Result<String> {
    // Without a class, only its suite tells a test from a namesake.
    let suite = || attribute(case.parent()?, "name");
    match (
        attribute(case, "classname").or_else(suite),
        attribute(case, "name"),
    ) {
        // jest-junit gives the whole name twice.
        (Some(class), Some(name)) if class != name => Ok(format!("{class}::{name}")),
        (_, Some(name)) | (Some(name), None) => Ok(name.to_owned()),
        (None, None) => Err(unreadable("a <testcase> has no name")),
    }
}

/// Surefire's `flakyFailure` and `rerunFailure` record other tries, and do not decide the result.
fn result_of(case: Node, id: &str) -> TestResult {
    let status = case.attribute("status");
    let is_said_to_fail = matches!(status, Some("fail" | "failed" | "error"));
    if let Some(report) = report_of(case).or(is_said_to_fail.then_some(case)) {
        TestResult::failed(failure_of(case, report, id))
    } else if case.children().any(|node| node.has_tag_name("skipped"))
        || matches!(status, Some("notrun" | "disabled" | "skipped"))
    {
        TestResult::SKIPPED
    } else {
        TestResult::PASSED
    }
}

fn report_of<'a, 'b>(node: Node<'a, 'b>) -> Option<Node<'a, 'b>> {
    let child = |name| node.children().find(|it| it.has_tag_name(name));
    child("failure").or_else(|| child("error"))
}

fn failure_of(case: Node, report: Node, id: &str) -> Failure {
    let details = report.text().unwrap_or_default().trim_matches('\n');
    let output = format!("{details}\n{}", printed_by(case));
    if rust_failure::has_panic(&output) {
        return rust_failure::failure_of(id, &output);
    }
    // CTest and Bazel know only how a program ended. Why is in what it printed.
    if details.trim().is_empty()
        && attribute(report, "type").is_none()
        && let Some(cause) = log::failures_in(&output).into_iter().next()
    {
        return Failure {
            kind: FailureKind::TestFailure,
            test: Some(id.to_owned()),
            ..cause
        };
    }

    // PHPUnit starts with the test's name, and GoogleTest with the place.
    let name = attribute(case, "name").map(|name| format!("::{name}"));
    let is_named = |line: &&str| name.as_ref().is_some_and(|it| line.ends_with(it));
    let message = attribute(report, "message")
        .or_else(|| details.trim().lines().find(|line| !is_named(line)))
        .unwrap_or_default();
    let message = pattern!(r"^(?:\S+:\d+|unknown file)\n").replace(message, "");
    // Node's type only says that a test failed.
    let cause = pattern!(r"(?m)^  cause: (\w*Error)\b").captures(details);
    let raised =
        || pattern!(r"(?m)^(?:E +)?([\w.]*(?:Error|Exception))(?: \[\w+\])?: ").captures(details);
    let error_type = cause
        .and_then(|found| found.get(1))
        .map(|name| name.as_str())
        .or_else(|| attribute(report, "type"))
        .or_else(|| Some(EXCEPTION.captures(&message)?.get(1)?.as_str()))
        .or_else(|| message.starts_with("assert ").then_some("AssertionError"))
        .or_else(|| Some(raised()?.get(1)?.as_str()));

    let mut failure = Failure {
        error_type: error_type.map(str::to_owned),
        output: output.trim_end_matches('\n').to_owned(),
        ..test_report::failure_of(id, &message, details)
    };
    if failure.file.is_none() {
        let placed = [report, case]
            .into_iter()
            .find(|node| node.has_attribute("file"));
        let file = placed
            .or(case.parent())
            .and_then(|it| attribute(it, "file"));
        failure.file = file.map(str::to_owned);
        failure.line = placed.and_then(|node| attribute(node, "line")?.parse().ok());
    }
    failure
}

/// What a suite printed counts for its test, if it has only one.
fn printed_by(case: Node) -> String {
    let is_case = |node: &Node| node.has_tag_name("testcase");
    let is_alone =
        |suite: &Node| is_case(&case) && suite.children().filter(is_case).nth(1).is_none();
    let owners = [case].into_iter().chain(case.parent().filter(is_alone));
    let streams = owners
        .flat_map(|owner| owner.children())
        .filter(|node| matches!(node.tag_name().name(), "system-out" | "system-err"));
    Vec::from_iter(streams.filter_map(|node| node.text())).join("\n")
}

fn badness(result: &TestResult) -> u8 {
    match result.outcome {
        TestOutcome::Passed => 0,
        TestOutcome::Skipped => 1,
        TestOutcome::Failed => 2,
    }
}

fn unreadable(cause: impl Display) -> Error {
    Error::bad_input(
        format!("The test report is not JUnit XML: {cause}."),
        "Check that the test run finished and wrote its whole report.",
    )
}

#[cfg(test)]
mod tests {
    use TestOutcome::*;
    use darner_domain::ErrorCode;

    use super::*;

    fn only_failure(case: &str) -> Failure {
        let mut tests = junit(&format!("<testsuite>{case}</testsuite>")).unwrap();
        tests.remove(0).1.failure.unwrap()
    }

    #[test]
    fn outcomes_across_dialects() {
        let xml = "\u{feff}<?xml version='1.0'?><testsuites><testsuite><testsuite>
            <testcase classname='A' name='flaky'><flakyFailure message='once'/></testcase>
            <testcase classname='A' name='rerun'><failure/><rerunFailure/></testcase>
            </testsuite>
            <testcase classname='' name='skipped'><skipped/></testcase>
            <testcase name='off' status='notrun'/>
            <testcase name='twice'><error/></testcase><testcase name='twice'/>
            </testsuite></testsuites>";
        let tests = junit(xml).unwrap();
        let outcomes: Vec<_> = tests
            .iter()
            .map(|(id, it)| (id.as_str(), it.outcome))
            .collect();
        assert_eq!(
            outcomes,
            [
                ("A::flaky", Passed),
                ("A::rerun", Failed),
                ("skipped", Skipped),
                ("off", Skipped),
                ("twice", Failed)
            ]
        );
    }

    #[test]
    fn a_java_failure_is_placed_outside_the_framework() {
        let failure = only_failure(
            "<testcase classname='com.acme.CartTest' name='total'>
            <failure message='expected 6' type='java.lang.AssertionError'><![CDATA[expected 6
            at org.junit.Assert.fail(Assert.java:89)
            at com.acme.CartTest.total(CartTest.java:11)]]></failure>
            <system-out>adding hat</system-out></testcase>",
        );
        assert_eq!(failure.headline(), "java.lang.AssertionError: expected 6");
        assert_eq!(failure.file.as_deref(), Some("com/acme/CartTest.java"));
        assert_eq!((failure.line, failure.frames.len()), (Some(11), 2));
        assert!(failure.output.ends_with("adding hat"));
    }

    #[test]
    fn pytest_and_jest_give_the_type_in_the_message() {
        let pytest = only_failure(
            "<testcase name='t'><failure message=\"KeyError: 'fr'\">tax.py:16: KeyError</failure></testcase>",
        );
        assert_eq!(
            (pytest.error_type.as_deref(), pytest.line),
            (Some("KeyError"), Some(16))
        );

        let jest = only_failure(
            "<testcase name='t'><failure>TypeError: \x1b[31mno\x1b[0m\n  at sum (/a/sum.js:2:9)</failure></testcase>",
        );
        assert_eq!(jest.message, "TypeError: no");
        assert_eq!(
            (jest.error_type.as_deref(), jest.line),
            (Some("TypeError"), Some(2))
        );
    }

    #[test]
    fn other_documents_are_not_an_empty_report() {
        for xml in ["", "<html/>", "<testsuite><testcase name='a'/>"] {
            assert_eq!(junit(xml).unwrap_err().code, ErrorCode::BadInput, "{xml}");
        }
    }
}
