//! The XML reports of .NET: TRX, and those of NUnit and xUnit.net.

use std::collections::HashMap;

use darner_domain::{Failure, Reading, TestResult};
use roxmltree::{Document, Node};

use crate::test_report::{Tests, failure_of, method_id, reading_of};
use crate::xml::attribute;

/// `None` for a document of another kind.
pub(crate) fn read(document: &Document) -> Option<Reading> {
    let root = document.root_element();
    let (tests, run) = match root.tag_name().name() {
        "TestRun" => (trx(root), named(root, "ResultSummary").next()),
        "test-run" | "test-results" => (cases(root, "test-case"), Some(root)),
        "assemblies" | "assembly" => (cases(root, "test"), None),
        _ => return None,
    };
    // xUnit.net lists apart what failed outside its tests.
    let has_errors = named(root, "errors").any(|it| it.first_element_child().is_some());
    let claims_failure = has_errors || run.and_then(has_passed) == Some(false);
    Some(reading_of(tests, claims_failure))
}

fn trx(root: Node) -> Tests {
    let class_of = |test: Node| {
        let class = named(test, "TestMethod").next()?.attribute("className")?;
        // MSTest may add the assembly.
        let class = class.split(',').next()?.to_owned();
        Some((test.attribute("id")?.to_owned(), class))
    };
    let classes: HashMap<_, _> = named(root, "UnitTest").filter_map(class_of).collect();
    // The result of a test with rows of data holds one for each row.
    let is_innermost = |result: &Node| named(*result, "UnitTestResult").nth(1).is_none();
    let read = |result: Node| {
        let class = result.attribute("testId").and_then(|id| classes.get(id));
        let id = id_of(class.map(String::as_str), attribute(result, "testName")?);
        Some(with_result(id, result, ["Message", "StackTrace"]))
    };
    let results = named(root, "UnitTestResult").filter(is_innermost);
    results.filter_map(read).collect()
}

fn cases(root: Node, tag: &str) -> Tests {
    let read = |case: Node| {
        let class = attribute(case, "classname").or_else(|| attribute(case, "type"));
        let id = id_of(class, attribute(case, "name")?);
        let (id, mut result) = with_result(id, case, ["message", "stack-trace"]);
        if let Some(failure) = result.failure.as_mut().filter(|it| it.file.is_none()) {
            failure.file = attribute(case, "source-file").map(str::to_owned);
            failure.line = attribute(case, "source-line").and_then(|it| it.parse().ok());
        }
        Some((id, result))
    };
    named(root, tag).filter_map(read).collect()
}

fn id_of(class: Option<&str>, name: &str) -> String {
    match class {
        Some(class) if !name.starts_with(class) => format!("{class}::{name}"),
        _ => method_id(name),
    }
}

fn with_result(id: String, test: Node, tags: [&str; 2]) -> (String, TestResult) {
    let result = match has_passed(test) {
        Some(true) => TestResult::PASSED,
        None => TestResult::SKIPPED,
        Some(false) => {
            let text = |tag| named(test, tag).next().and_then(|it| it.text());
            let [message, frames] = tags.map(|tag| text(tag).unwrap_or_default().replace('\r', ""));
            TestResult::failed(Failure {
                output: format!("{}\n{frames}", message.trim_end()),
                ..failure_of(&id, &message, &frames)
            })
        }
    };
    (id, result)
}

/// `None` for what did not run, or came to no result.
fn has_passed(node: Node) -> Option<bool> {
    let mut words = ["outcome", "result", "success"].into_iter();
    match words.find_map(|name| node.attribute(name))? {
        "Passed" | "Pass" | "Success" | "True" | "Completed" => Some(true),
        "NotExecuted" | "NotRun" | "Inconclusive" | "Pending" | "Skip" | "Skipped" | "Ignored"
        | "Warning" => None,
        _ => Some(false),
    }
}

/// `node` and all below it that have this name, in any namespace.
fn named<'a, 'b>(node: Node<'a, 'b>, tag: &str) -> impl Iterator<Item = Node<'a, 'b>> {
    node.descendants()
        .filter(move |it| it.tag_name().name() == tag)
}
