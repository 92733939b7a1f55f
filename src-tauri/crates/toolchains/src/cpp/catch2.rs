//! Catch2's flags and XML reports, in its versions 2 and 3.

use std::collections::BTreeMap;

use darner_domain::{Failure, TestOutcome, TestResult, pattern};
use roxmltree::{Document, Node};

use super::crash::{EXCEPTION, SIGNAL};
use super::files::frame;
use super::framework::{Framework, Listed, Reported, unequal};
use crate::words::without;

const REPORTING: [&str; 4] = ["-r", "--reporter", "-o", "--out"];
const FATAL: &str = "FatalErrorCondition";

pattern!(NAME_AND_PLACE = r#"(?m)^(?:"(#.*)"|(.+))\t@(.+):(\d+)$"#);
// What `catch_discover_tests` passes: one name, with its special characters escaped.
pattern!(ONE_NAME = r#"^(?:\\.|[^-~\\\[*,"])(?:\\.|[^\\\[*,"])*$"#);
pattern!(SPECIAL = r#"[\\\[\],*"~]|^-"#);

pub(super) enum Catch2 {
    Second,
    Third,
}

impl Framework for Catch2 {
    fn split_filter(&self, arguments: &[String]) -> (Vec<String>, Option<String>) {
        match without(arguments, &[], &REPORTING).as_slice() {
            [name] if ONE_NAME.is_match(name) => {
                let plain = pattern!(r"\\(.)").replace_all(name, "$1");
                (Vec::new(), Some(plain.into_owned()))
            }
            others => (others.to_vec(), None),
        }
    }

    fn chooses(&self, filter: &str, name: &str) -> bool {
        filter.trim().eq_ignore_ascii_case(name)
    }

    fn listing(&self, report: &str) -> Vec<String> {
        match self {
            Self::Second => Vec::from(["--list-test-names-only", "-v", "high"].map(String::from)),
            Self::Third => self.running(&["--list-tests".to_owned()], &[], report),
        }
    }

    fn cases(&self, listing: &str) -> Option<Vec<Listed>> {
        let listed = |[name, file, line]: [&str; 3]| Listed {
            name: name.trim().to_owned(),
            title: name.trim().to_owned(),
            parameters: Vec::new(),
            file: file.to_owned(),
            line: line.parse().unwrap_or(1),
        };
        if matches!(self, Self::Second) {
            let found = NAME_AND_PLACE.captures_iter(listing);
            let cases = Vec::from_iter(found.map(|it| listed(it.extract().1)));
            return (!cases.is_empty()).then_some(cases);
        }
        let listing = Document::parse(listing).ok()?;
        let cases = listing
            .descendants()
            .filter(|it| it.has_tag_name("TestCase"));
        let parts = cases.map(|case| ["Name", "File", "Line"].map(|it| text_of(case, it)));
        Some(parts.map(listed).collect())
    }

    fn running(&self, arguments: &[String], only: &[&str], report: &str) -> Vec<String> {
        let mut all = without(arguments, &[], &REPORTING);
        let names = Vec::from_iter(only.iter().map(|it| SPECIAL.replace_all(it, r"\$0")));
        all.extend((!only.is_empty()).then(|| names.join(",")));
        all.extend(["-r", "xml", "-o", report].map(String::from));
        all
    }

    fn results(&self, report: &str) -> BTreeMap<String, Reported> {
        let mut results = BTreeMap::<_, Reported>::new();
        let Ok(report) = Document::parse(report) else {
            return results;
        };
        for case in report
            .descendants()
            .filter(|it| it.has_tag_name("TestCase"))
        {
            let name = case.attribute("name").unwrap_or_default().trim().to_owned();
            // Cases with other tags may share a name, and one may not hide the other's failure.
            if results
                .get(&name)
                .is_none_or(|it| it.result.outcome != TestOutcome::Failed)
            {
                results.extend(reported(case).map(|it| (name, it)));
            }
        }
        results
    }

    fn keeps_its_output(&self) -> bool {
        false
    }
}

fn text_of<'a>(node: Node<'a, '_>, name: &str) -> &'a str {
    let found = node.descendants().find(|it| it.has_tag_name(name));
    found.and_then(|it| it.text()).unwrap_or_default().trim()
}

fn reported(case: Node<'_, '_>) -> Option<Reported> {
    let overall = case
        .children()
        .find(|it| it.has_tag_name("OverallResult"))?;
    let is_a_failure = |it: &Node<'_, '_>| match it.tag_name().name() {
        // These only give their result to an `if`.
        "Expression"
            if it
                .attribute("type")
                .is_some_and(|it| it.starts_with("CHECKED_")) =>
        {
            false
        }
        "Expression" => it.attribute("success") == Some("false"),
        "Exception" | "Failure" | FATAL => {
            it.parent().is_none_or(|it| !it.has_tag_name("Expression"))
        }
        _ => false,
    };
    let failures = Vec::from_iter(case.descendants().filter(is_a_failure).map(failure));
    let tags = case.attribute("tags").unwrap_or_default();
    let failed_parts = failures.len();
    let result = if overall.attribute("success") != Some("true") {
        let first = failures
            .into_iter()
            .min_by_key(|it| it.error_type.is_none());
        TestResult::failed(first.unwrap_or_else(|| Failure {
            message: "The test failed.".to_owned(),
            ..Failure::default()
        }))
    } else if overall.attribute("skips").is_some_and(|it| it != "0")
        || tags.contains("[!shouldfail]")
        || tags.contains("[!mayfail]") && failed_parts > 0
    {
        TestResult::SKIPPED
    } else {
        TestResult::PASSED
    };
    Some(Reported {
        result,
        failed_parts,
    })
}

fn failure(node: Node<'_, '_>) -> Failure {
    let has = |name: &str| node.descendants().any(|it| it.has_tag_name(name));
    let (code, values) = (text_of(node, "Original"), text_of(node, "Expanded"));
    let check = node.attribute("type").unwrap_or_default();
    let (error_type, message) = if has(FATAL) {
        (Some(SIGNAL), text_of(node, FATAL).to_owned())
    } else if has("Exception") {
        (Some(EXCEPTION), text_of(node, "Exception").to_owned())
    } else if node.has_tag_name("Failure") {
        (None, text_of(node, "Failure").to_owned())
    } else if check.ends_with("_THROWS") || check.ends_with("_THROWS_AS") {
        (None, format!("`{code}` did not throw"))
    } else {
        let sides = pattern!(r"(?s)^(.*?)\s==\s(.*)$").captures(values);
        let message = match sides.map(|it| it.extract().1) {
            Some([left, right]) => unequal(code, left, right),
            None => format!("`{code}` fails with `{values}`"),
        };
        (None, message)
    };
    let sections = node.ancestors().filter(|it| it.has_tag_name("Section"));
    let sections =
        sections.filter_map(|it| Some(format!("\nIn the section: {}", it.attribute("name")?)));
    let place = node.attribute("filename").zip(node.attribute("line"));
    Failure {
        error_type: error_type.map(str::to_owned),
        frames: Vec::from_iter(place.and_then(|(file, line)| frame(file, line))),
        output: message.clone() + &String::from_iter(sections),
        message,
        ..Failure::default()
    }
}

#[cfg(test)]
mod tests {
    use darner_domain::TestOutcome::{Failed, Passed, Skipped};

    use super::*;

    #[test]
    fn a_skip_or_an_excused_failure_is_no_pass() {
        let check = r#"<Expression success="false" type="CHECK" filename="/r/t.cc" line="5">
            <Original> total(2) == 7 </Original><Expanded> 4 == 7 </Expanded></Expression>"#;
        let report = format!(
            r#"<Catch2TestRun>
            <TestCase name="a"><Section name="s">{check}{check}</Section><OverallResult success="false"/></TestCase>
            <TestCase name="b" tags="[!mayfail]">{check}<OverallResult success="true"/></TestCase>
            <TestCase name="c"><OverallResult success="true" skips="1"/></TestCase>
            <TestCase name="d"><OverallResult success="true" skips="0"/></TestCase>
            <TestCase name="e"/></Catch2TestRun>"#
        );
        let results = Catch2::Third.results(&report);
        let outcomes = Vec::from_iter(results.values().map(|it| it.result.outcome));
        assert_eq!(outcomes, [Failed, Skipped, Skipped, Passed]);
        let failure = results["a"].result.failure.as_ref().unwrap();
        assert_eq!(failure.headline(), "`total(2) == 7` fails, as 4 is not 7");
        assert_eq!((failure.frames[0].line, results["a"].failed_parts), (5, 2));
    }

    #[test]
    fn names_are_escaped_for_the_filter_and_read_back_from_it() {
        let arguments = Catch2::Third.running(&[], &["a, [b]"], "r");
        assert_eq!(arguments[0], r"a\, \[b\]");
        let (others, filter) = Catch2::Third.split_filter(&arguments);
        assert_eq!((others.len(), filter.as_deref()), (0, Some("a, [b]")));
        assert_eq!(Catch2::Third.split_filter(&["[fast]".to_owned()]).1, None);
    }
}
