//! What all reports of tests have in common, whatever their syntax.

use darner_domain::{Conclusion, Failure, Passes, Reading, TestOutcome, TestResult, pattern};

use crate::reading::{concluded, of_failures};
use crate::trace;

pub(crate) const FAILED: &str = "The test failed.";

/// Each test by its id, in the report's order.
pub(crate) type Tests = Vec<(String, TestResult)>;

/// `claims_failure` is the report's own word on the whole run.
pub(crate) fn reading_of(tests: Tests, claims_failure: bool) -> Reading {
    let with = |outcome| {
        let tests = tests.iter().filter(|(_, test)| test.outcome == outcome);
        tests.map(|(name, _)| name.clone()).collect()
    };
    let passes = Passes {
        tests: with(TestOutcome::Passed),
        skipped_tests: with(TestOutcome::Skipped),
        ..Passes::default()
    };
    let failures = Vec::from_iter(tests.into_iter().filter_map(|(_, test)| test.failure));
    let not_understood = |why| concluded(Conclusion::NotUnderstood, why);
    match failures.is_empty() {
        true if claims_failure => not_understood("The report counts failures, but names none."),
        true if passes.tests.is_empty() => not_understood("The report holds no test that ran."),
        _ => Reading {
            passes,
            ..of_failures(failures)
        },
    }
}

/// A failed test, placed at the innermost line of `details` that is not a library's.
pub(crate) fn failure_of(test: &str, message: &str, details: &str) -> Failure {
    let texts = [details, message];
    let traced = texts.iter().map(|it| trace::frames(it));
    let named = texts.iter().map(|it| trace::places(it));
    let frames = traced.chain(named).find(|it| !it.is_empty());
    let frames = frames.unwrap_or_default();
    let placed = frames.iter().find(|frame| !trace::is_library(frame));
    let message = Some(message.trim()).filter(|it| !it.is_empty());
    let raised = pattern!(r"^((?:[\w$]+(?:\.|::|\\))*\w*(?:Error|Exception))(?: \[\w+\])? ?:");
    Failure {
        file: placed.map(|frame| frame.file.clone()),
        line: placed.map(|frame| frame.line),
        error_type: message.and_then(|it| Some(raised.captures(it)?[1].to_owned())),
        message: message.unwrap_or(FAILED).to_owned(),
        test: Some(test.to_owned()),
        output: details.trim_matches('\n').to_owned(),
        frames,
        ..Failure::default()
    }
}

/// The same, from a text that has its message above its frames.
pub(crate) fn failure_in(test: &str, text: &str) -> Failure {
    let is_a_frame = |line: &&str| pattern!(r"^(?:at |# \S+:\d+|\S+:\d+$)").is_match(line);
    let lines = text.trim().lines().map(str::trim);
    let message = Vec::from_iter(lines.take_while(|line| !is_a_frame(line)));
    failure_of(test, &message.join("\n"), text)
}

/// `Shop.Cart.Adds(1.5)` becomes `Shop.Cart::Adds(1.5)`, as the tests of all classes are named.
pub(crate) fn method_id(name: &str) -> String {
    let qualified = pattern!(r"^([\w.$+`]+)\.([\w$]+(?: ?[(\[{<].*)?)$");
    qualified.replace(name, "$1::$2").into_owned()
}
