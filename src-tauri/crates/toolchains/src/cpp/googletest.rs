//! GoogleTest's flags and XML reports.

use std::collections::BTreeMap;

use darner_domain::{Failure, TestResult, pattern};
use roxmltree::{Document, Node};

use super::crash::EXCEPTION;
use super::files::frame;
use super::framework::{Framework, Listed, Reported, unequal};

const FILTER: &str = "--gtest_filter=";

pattern!(
    EQUALITY = r"^Expected equality of these values:\n  (.*)(?:\n    Which is: (.*))?\n  (.*)(?:\n    Which is: (.*))?"
);
pattern!(
    VALUE = r"^Value of: (.*)\n(?: +Actual: (.*)\nExpected: (.*)|Expected: (.*)\n +Actual: (.*))"
);
pattern!(
    NOT_THROWN = r"^Expected: (.*) throws an exception.*\n +Actual: it (?:throws nothing|doesn't)"
);
pattern!(
    THROWN = r#"(?s)^C\+\+ exception with description "(.*)" thrown in|^Unknown C\+\+ exception"#
);

pub(super) struct GoogleTest;

impl Framework for GoogleTest {
    fn split_filter(&self, arguments: &[String]) -> (Vec<String>, Option<String>) {
        let filter = arguments
            .iter()
            .rev()
            .find_map(|it| it.strip_prefix(FILTER));
        let is_kept = |it: &&String| !it.starts_with(FILTER) && !it.starts_with("--gtest_output");
        let others = arguments.iter().filter(is_kept).cloned();
        (others.collect(), filter.map(str::to_owned))
    }

    fn chooses(&self, filter: &str, name: &str) -> bool {
        let (wanted, unwanted) = filter.split_once('-').unwrap_or((filter, ""));
        let is_among = |all: &str| {
            all.split(':')
                .any(|it| matches(it.as_bytes(), name.as_bytes()))
        };
        (wanted.is_empty() || is_among(wanted)) && !is_among(unwanted)
    }

    fn listing(&self, report: &str) -> Vec<String> {
        self.running(&["--gtest_list_tests".to_owned()], &[], report)
    }

    fn cases(&self, listing: &str) -> Option<Vec<Listed>> {
        let listed = |(suite, case): (&str, Node<'_, '_>)| {
            let name = case.attribute("name")?;
            // `Prefix/Suite.Name/0` has a value, and `Prefix/Suite/0.Name` has a type.
            let mut parameters = Vec::from_iter(suite.split('/'));
            let has_a_type = case.has_attribute("type_param") && parameters.len() > 1;
            let own = parameters.remove(parameters.len() - 1 - usize::from(has_a_type));
            let (function, value) = name.split_once('/').unzip();
            Some(Listed {
                name: format!("{suite}.{name}"),
                title: format!("{own}::{}", function.unwrap_or(name)),
                parameters: parameters
                    .into_iter()
                    .chain(value)
                    .map(str::to_owned)
                    .collect(),
                file: case.attribute("file").unwrap_or_default().to_owned(),
                line: case
                    .attribute("line")
                    .and_then(|it| it.parse().ok())
                    .unwrap_or(1),
            })
        };
        cases(&Document::parse(listing).ok()?).map(listed).collect()
    }

    /// Of two flags with one name, the last counts.
    fn running(&self, arguments: &[String], only: &[&str], report: &str) -> Vec<String> {
        let mut all = arguments.to_vec();
        all.extend((!only.is_empty()).then(|| format!("{FILTER}{}", only.join(":"))));
        all.push(format!("--gtest_output=xml:{report}"));
        all
    }

    fn results(&self, report: &str) -> BTreeMap<String, Reported> {
        let Ok(report) = Document::parse(report) else {
            return BTreeMap::new();
        };
        let read = |(suite, case): (&str, Node<'_, '_>)| {
            let failed = case.children().filter(|it| it.has_tag_name("failure"));
            let failures = Vec::from_iter(failed.map(|it| failure(it.text().unwrap_or_default())));
            let has_run = case.attribute("status") == Some("run")
                && case.attribute("result").is_none_or(|it| it == "completed");
            let failed_parts = failures.len();
            let result = match failures
                .into_iter()
                .min_by_key(|it| it.error_type.is_none())
            {
                Some(failure) => TestResult::failed(failure),
                None if has_run => TestResult::PASSED,
                None => TestResult::SKIPPED,
            };
            let name = format!("{suite}.{}", case.attribute("name")?);
            Some((
                name,
                Reported {
                    result,
                    failed_parts,
                },
            ))
        };
        cases(&report).filter_map(read).collect()
    }

    fn keeps_its_output(&self) -> bool {
        true
    }
}

/// Each with the name of its suite.
fn cases<'a, 'b>(report: &'a Document<'b>) -> impl Iterator<Item = (&'a str, Node<'a, 'b>)> {
    let cases = report
        .descendants()
        .filter(|it| it.has_tag_name("testcase"));
    cases.filter_map(|it| Some((it.parent()?.attribute("name")?, it)))
}

/// With `*` and `?` as GoogleTest's filters have them.
fn matches(pattern: &[u8], name: &[u8]) -> bool {
    match (pattern, name) {
        ([b'*', rest @ ..], _) => (0..=name.len()).any(|at| matches(rest, &name[at..])),
        ([own, rest @ ..], [first, others @ ..]) => {
            (own == first || *own == b'?') && matches(rest, others)
        }
        _ => pattern.is_empty() && name.is_empty(),
    }
}

/// `text` starts with a line that gives its place.
fn failure(text: &str) -> Failure {
    let (place, said) = text.split_once('\n').unwrap_or(("", text));
    let mut error_type = None;
    let message = if let Some(found) = EQUALITY.captures(said) {
        // A literal is not repeated as a value.
        let value = |code: usize| found.get(code + 1).map_or(&found[code], |it| it.as_str());
        let check = format!("{} == {}", &found[1], &found[3]);
        unequal(&check, value(1), value(3)) + &said[found.get_match().end()..]
    } else if let Some(found) = VALUE.captures(said) {
        let part = |one, other| {
            found
                .get(one)
                .or(found.get(other))
                .map_or("", |it| it.as_str())
        };
        let (code, actual, expected) = (&found[1], part(2, 5), part(3, 4));
        format!("`{code}` is {actual}. Expected: {expected}\n actual: {actual}")
    } else if let Some(found) = NOT_THROWN.captures(said) {
        format!("`{}` did not throw", &found[1])
    } else if let Some(found) = THROWN.captures(said) {
        error_type = Some(EXCEPTION.to_owned());
        found.get(1).map_or("", |it| it.as_str()).to_owned()
    } else {
        said.strip_prefix("Failed\n").unwrap_or(said).to_owned()
    };
    let place = place.rsplit_once(':');
    Failure {
        frames: Vec::from_iter(place.and_then(|(file, line)| frame(file, line))),
        output: text.to_owned(),
        error_type,
        message,
        ..Failure::default()
    }
}

#[cfg(test)]
mod tests {
    use darner_domain::TestOutcome::{Failed, Passed, Skipped};

    use super::*;

    const REPORT: &str = r#"<testsuites>
<testsuite name="Cart">
  <testcase name="Adds" status="run" result="completed"><failure>/r/t.cc:2
Expected equality of these values:
  total(2)
    Which is: 4
  7</failure></testcase>
  <testcase name="DISABLED_Old" status="notrun" result="suppressed"/>
  <testcase name="Later" status="run" result="skipped"/>
</testsuite>
<testsuite name="Small/Sizes"><testcase name="Fit/0" status="run" result="completed"/></testsuite>
<testsuite name="Typed/1"><testcase name="Fit" type_param="int" status="run"/></testsuite>
</testsuites>"#;

    #[test]
    fn parameters_are_set_apart_from_a_cases_name() {
        let cases = GoogleTest.cases(REPORT).unwrap();
        let told = |it: &Listed| format!("{} {}", it.title, it.parameters.join("/"));
        assert_eq!(told(&cases[3]), "Sizes::Fit Small/0");
        assert_eq!(told(&cases[4]), "Typed::Fit 1");
    }

    #[test]
    fn only_a_case_that_ran_to_its_end_passes() {
        let results = GoogleTest.results(REPORT);
        let outcomes = Vec::from_iter(results.values().map(|it| it.result.outcome));
        assert_eq!(outcomes, [Failed, Skipped, Skipped, Passed, Passed]);
        let failure = results["Cart.Adds"].result.failure.as_ref().unwrap();
        assert_eq!(failure.headline(), "`total(2) == 7` fails, as 4 is not 7");
        assert_eq!(failure.frames[0].line, 2);
        assert!(GoogleTest.results(&REPORT[..200]).is_empty());
    }

    #[test]
    fn a_filter_chooses_as_googletest_does() {
        for (filter, is_chosen) in [
            ("Cart.Adds", true),
            ("Cart.Add", false),
            ("Box.*:C?rt.*", true),
            ("-Box.*", true),
            ("*-*.Adds", false),
        ] {
            assert_eq!(
                GoogleTest.chooses(filter, "Cart.Adds"),
                is_chosen,
                "{filter}"
            );
        }
    }
}
