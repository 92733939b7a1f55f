//! Linters whose text has a layout of its own.

use darner_domain::{Failure, FailureKind, Severity, pattern};

use super::{Block, Format, Found, diagnostics};
use crate::lint_json::bandit_severity;

const STYLISH_ROW: &str = r"^ +[0-9]+:[0-9]+ +(?:error|warning)  ";

/// ESLint's default: a file's path, and a row for each finding.
pub(super) static STYLISH: Format = Format {
    opens: STYLISH_ROW,
    continues: |_, line| line.starts_with(' '),
    read: stylish,
};

/// ruff's `grouped`, which is laid out alike.
pub(super) static GROUPED: Format = Format {
    opens: r"^ +[0-9]+:[0-9]+ +[A-Z]+[0-9]{3,4} ",
    continues: |_, line| line.starts_with(' '),
    read: |block| {
        let file = block
            .before
            .last()
            .map_or("", |file| file.trim_end_matches(':'));
        let rows = pattern!(r"(?m)^ +(\d+:\d+) +(.*)$").captures_iter(&block.text);
        let findings = rows
            .filter_map(|row| diagnostics::one_line(&format!("{file}:{}: {}", &row[1], &row[2])));
        findings.map(Found::Failure).collect()
    },
};

pub(super) static BANDIT: Format = Format {
    opens: r"^>> Issue: \[",
    continues: |_, line| line.starts_with("   "),
    read: |block| bandit(block).map(Found::Failure).into_iter().collect(),
};

fn stylish(block: &Block) -> Vec<Found> {
    let row = pattern!(r"(?m)^ +(\d+):\d+ +(error|warning) +(.*?)(?:  +(\S+))?$");
    let read = |found: regex::Captures| Failure {
        kind: FailureKind::Finding,
        file: block.before.last().map(|file| file.trim().to_owned()),
        line: found[1].parse().ok(),
        error_type: found.get(4).map(|rule| rule.as_str().to_owned()),
        message: found[3].to_owned(),
        output: found[3].to_owned(),
        tool: Some("eslint".to_owned()),
        severity: Some(if &found[2] == "error" {
            Severity::Error
        } else {
            Severity::Warning
        }),
        ..Failure::default()
    };
    row.captures_iter(&block.text)
        .map(read)
        .map(Found::Failure)
        .collect()
}

fn bandit(block: &Block) -> Option<Failure> {
    let issue =
        pattern!(r"(?s)\[(\w+):\w+\] ([^\n]*).*Severity: (\w+).*Location: (?:\.[/\\])?(.+?):(\d+)");
    let (_, [rule, message, severity, file, line]) = issue.captures(&block.text)?.extract();
    Some(Failure {
        kind: FailureKind::Finding,
        file: Some(file.to_owned()),
        line: line.parse().ok(),
        error_type: Some(rule.to_owned()),
        message: message.to_owned(),
        output: message.to_owned(),
        tool: Some("bandit".to_owned()),
        severity: Some(bandit_severity(severity)),
        ..Failure::default()
    })
}
