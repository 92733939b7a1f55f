//! Checkstyle XML, which many linters write.

use darner_domain::{Failure, FailureKind, Severity};
use roxmltree::{Document, Node};

use crate::xml::attribute;

pub(crate) fn findings_in(document: &Document) -> Vec<Failure> {
    let errors = document
        .descendants()
        .filter(|node| node.has_tag_name("error"));
    errors.filter_map(finding).collect()
}

fn finding(error: Node) -> Option<Failure> {
    let severity = match attribute(error, "severity") {
        Some("ignore") => return None,
        Some("error") => Severity::Error,
        Some("info") => Severity::Note,
        _ => Severity::Warning,
    };
    let source = attribute(error, "source");
    let eslint_rule = source.and_then(|source| source.strip_prefix("eslint.rules."));
    let class = source.filter(|source| source.starts_with("com.puppycrawl."));
    let check = class.and_then(|class| class.rsplit('.').next()?.strip_suffix("Check"));
    let message = attribute(error, "message").unwrap_or_default();
    let line = attribute(error, "line").and_then(|line| line.parse().ok());
    Some(Failure {
        kind: FailureKind::Finding,
        file: attribute(error.parent()?, "name").map(str::to_owned),
        line: line.filter(|line| *line > 0),
        error_type: eslint_rule.or(check).or(source).map(str::to_owned),
        tool: Some(eslint_rule.map_or("checkstyle", |_| "eslint").to_owned()),
        severity: Some(severity),
        message: message.to_owned(),
        output: message.to_owned(),
        ..Failure::default()
    })
}
