//! A review as SARIF 2.1.0.

use darner_domain::{Finding, Gravity, Mark, Review, Topic, name_of};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

const IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'_')
    .remove(b'-');

pub fn sarif(review: &Review) -> Value {
    let rule = |topic| json!({"id": name_of(topic), "shortDescription": {"text": format!("A {} problem in a change", name_of(topic))}});
    let notes = review
        .notes
        .iter()
        .chain(&review.gaps)
        .map(|it| json!({"level": "warning", "message": {"text": plain(it)}}));
    let results = Vec::from_iter(
        review
            .issues
            .iter()
            .filter(|it| it.mark != Some(Mark::Wrong))
            .map(result),
    );
    // GitHub shows no result of a run that failed. A review with gaps that found nothing must not close alerts.
    let has_succeeded = review.gaps.is_empty() || !results.is_empty();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "Darner", "version": env!("CARGO_PKG_VERSION"), "rules": Topic::ALL.map(rule)}},
            "invocations": [{"executionSuccessful": has_succeeded, "toolExecutionNotifications": Vec::from_iter(notes)}],
            "results": results,
        }],
    })
}

fn result(finding: &Finding) -> Value {
    let status = name_of(finding.status);
    let text = format!(
        "{}\nSuggestion: {}\nEvidence ({status}): {}",
        finding.description, finding.suggestion, finding.evidence
    );
    json!({
        "ruleId": name_of(finding.category),
        "level": match finding.severity {
            Gravity::High => "error",
            Gravity::Medium => "warning",
            Gravity::Low => "note",
        },
        "message": {"text": plain(&text)},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": utf8_percent_encode(&finding.file, IN_A_PATH).to_string()},
            "region": {"startLine": finding.line.max(1)},
        }}],
        "partialFingerprints": {"darner/v1": finding.fingerprint},
        "properties": {"status": status, "source": finding.source},
    })
}

/// In a message, square brackets make a link and braces a placeholder.
fn plain(text: &str) -> String {
    text.replace("](", "] (")
        .replace('{', "{{")
        .replace('}', "}}")
}
