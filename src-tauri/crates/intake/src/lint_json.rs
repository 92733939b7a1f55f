//! The JSON reports of ESLint, ruff, bandit and mypy.

use darner_domain::{Failure, FailureKind, Replacement, Severity, SuggestedFix};
use serde_json::Value;

/// `None` when it is no report of theirs.
pub(crate) fn findings_in(report: &Value) -> Option<Vec<Failure>> {
    match report {
        Value::Array(items) if items.iter().all(|item| item["filePath"].is_string()) => {
            let files = items.iter().map(eslint).collect::<Option<Vec<_>>>()?;
            Some(files.concat())
        }
        Value::Array(items) => items.iter().map(ruff).collect(),
        _ if report["generated_at"].is_string() => {
            report["results"].as_array()?.iter().map(bandit).collect()
        }
        _ if report["severity"] == "note" && mypy(report).is_some() => Some(Vec::new()),
        _ => Some(vec![ruff(report).or_else(|| mypy(report))?]),
    }
}

/// The values are its file, line, rule and message.
fn finding(tool: &str, severity: Severity, values: [&Value; 4]) -> Option<Failure> {
    let [file, line, rule, message] = values;
    Some(Failure {
        kind: FailureKind::Finding,
        file: Some(file.as_str()?.to_owned()),
        line: number(line),
        error_type: rule.as_str().map(str::to_owned),
        message: message.as_str()?.to_owned(),
        output: message.as_str()?.to_owned(),
        tool: Some(tool.to_owned()),
        severity: Some(severity),
        ..Failure::default()
    })
}

pub(crate) fn number(value: &Value) -> Option<u32> {
    value.as_u64()?.try_into().ok()
}

fn eslint(file: &Value) -> Option<Vec<Failure>> {
    let read = |it: &Value| {
        let severity = match number(&it["severity"]) {
            Some(2) => Severity::Error,
            _ => Severity::Warning,
        };
        finding(
            "eslint",
            severity,
            [
                &file["filePath"],
                &it["line"],
                &it["ruleId"],
                &it["message"],
            ],
        )
    };
    file["messages"].as_array()?.iter().map(read).collect()
}

fn ruff(it: &Value) -> Option<Failure> {
    let place = |at: &Value| number(&at["row"]).zip(number(&at["column"]));
    place(&it["location"])?;
    let replacement = |edit: &Value| {
        Some(Replacement {
            start: place(&edit["location"])?,
            end: place(&edit["end_location"])?,
            text: edit["content"].as_str()?.to_owned(),
        })
    };
    let fix = it["fix"]["edits"].as_array().and_then(|edits| {
        Some(SuggestedFix {
            description: it["fix"]["message"].as_str().unwrap_or_default().to_owned(),
            replacements: edits.iter().map(replacement).collect::<Option<_>>()?,
        })
    });
    let values = [
        &it["filename"],
        &it["location"]["row"],
        &it["code"],
        &it["message"],
    ];
    Some(Failure {
        fixes: fix.into_iter().collect(),
        ..finding("ruff", Severity::Warning, values)?
    })
}

fn bandit(it: &Value) -> Option<Failure> {
    let severity = bandit_severity(it["issue_severity"].as_str()?);
    finding(
        "bandit",
        severity,
        [
            &it["filename"],
            &it["line_number"],
            &it["test_id"],
            &it["issue_text"],
        ],
    )
}

pub(crate) fn bandit_severity(word: &str) -> Severity {
    match word.to_lowercase().as_str() {
        "high" => Severity::Error,
        "medium" => Severity::Warning,
        _ => Severity::Note,
    }
}

fn mypy(it: &Value) -> Option<Failure> {
    it.get("hint")?;
    finding(
        "mypy",
        Severity::Error,
        [&it["file"], &it["line"], &it["code"], &it["message"]],
    )
}
