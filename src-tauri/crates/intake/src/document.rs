//! Inputs that are one JSON or XML document.

use darner_domain::{Conclusion, Error, Failure, Passes, Reading, Result, pattern};
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::json_report::from_json;
use crate::limits::{DEEPEST_NESTING, refusal};
use crate::reading::{concluded, of_failures};
use crate::text::clipped;
use crate::{checkstyle, dotnet, junit, log, sarif, test_json, xml};

pattern!(
    XML = r"^\s*<(?:\?xml|!--|!DOCTYPE (?:test|check)|testsuite|checkstyle|TestRun |test-run |test-results |assemblies)"
);
pattern!(JSON = r#"^\s*(?:\{\s*"|\[\s*[\[{\]])"#);
// By these, broken JSON is told from a log that only starts with a bracket.
pattern!(
    REPORT_KEY = r#""(?:\$schema|runs|filePath|end_location|event_id|eventID|exception)"\s*:"#
);

/// False for JSON lines, which are a log.
pub(crate) fn may_start(head: &str) -> bool {
    let is_one_of_many = head
        .trim()
        .split_once('\n')
        .is_some_and(|(first, _)| serde_json::from_str::<IgnoredAny>(first).is_ok());
    XML.is_match(head) || JSON.is_match(head) && !is_one_of_many
}

/// `None` when it turns out to be a log.
pub(crate) fn read(text: &str) -> Result<Option<Reading>> {
    if XML.is_match(text) {
        return xml::read(text, from_xml).map(Some);
    }
    match serde_json::from_str::<Value>(text) {
        Ok(value) if sarif::is_sarif(&value) => sarif::read(text).map(Some),
        Ok(value) => Ok(Some(match from_json(&value, text)? {
            Some(failures) => of_analysers(&value, failures),
            None => test_json::read(&value).unwrap_or_else(|| log::read_json(&value)),
        })),
        Err(error) if error.to_string().starts_with("recursion limit") => {
            Err(refusal(format!("it nests over {DEEPEST_NESTING} deep")))
        }
        Err(error) if error.is_eof() || REPORT_KEY.is_match(clipped(text, 4096)) => {
            Err(Error::bad_input(
                format!("The report is not valid JSON: {error}."),
                "Check that the tool finished, and that the file holds its report and nothing else.",
            ))
        }
        Err(_) => Ok(None),
    }
}

/// A JSON report, with the analysers that it shows to have run to their end.
fn of_analysers(report: &Value, failures: Vec<Failure>) -> Reading {
    let texts = |items: &Value, key: &str| {
        let items = items.as_array().into_iter().flatten();
        Vec::from_iter(items.filter_map(|it| Some(it[key].as_str()?.to_owned())))
    };
    let mut passes = Passes::default();
    if report["generated_at"].is_string() {
        let is_whole = texts(&report["errors"], "filename").is_empty();
        passes
            .analysers
            .extend(is_whole.then(|| "bandit".to_owned()));
    } else if report[0]["filePath"].is_string() {
        passes.analysers.push("eslint".to_owned());
        passes.analysed = texts(report, "filePath");
    } else if report.is_array() {
        passes
            .analysers
            .extend(failures.first().and_then(|it| it.tool.clone()));
    }
    Reading {
        passes,
        ..of_failures(failures)
    }
}

fn from_xml(document: &roxmltree::Document) -> Result<Reading> {
    let root = document.root_element().tag_name().name();
    if root == "checkstyle" {
        let files = document.descendants().filter(|it| it.has_tag_name("file"));
        let passes = Passes {
            analysers: vec!["checkstyle".to_owned()],
            analysed: files
                .filter_map(|it| Some(it.attribute("name")?.to_owned()))
                .collect(),
            ..Passes::default()
        };
        return Ok(Reading {
            passes,
            ..of_failures(checkstyle::findings_in(document))
        });
    } else if root.starts_with("testsuite") {
        return junit::read(document);
    }
    let why = format!("It is XML, but <{root}> is no report that Darner knows.");
    Ok(dotnet::read(document).unwrap_or_else(|| concluded(Conclusion::NotUnderstood, why)))
}
