//! A review as SARIF 2.1.0.

use darner_domain::{Finding, Gravity, Mark, Review, Topic, name_of};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

const IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'_')
    .remove(b'-');

/// GitHub shows no more, and refuses a run with five times as many. A review lists its most severe findings first.
const MOST_RESULTS: usize = 5000;
/// Of each text in a message. GitHub refuses a file of over 10 MB after compression.
const LONGEST_TEXT: usize = 1000;

pub fn sarif(review: &Review) -> Value {
    let findings = review.issues.iter();
    let findings = Vec::from_iter(findings.filter(|it| it.mark != Some(Mark::Wrong)));
    let results = Vec::from_iter(findings.iter().copied().take(MOST_RESULTS).map(result));
    let left_out = (findings.len() > MOST_RESULTS).then(|| {
        format!(
            "Only {MOST_RESULTS} of {} findings are listed.",
            findings.len()
        )
    });
    let notes = (review.notes.iter().chain(&review.gaps).chain(&left_out))
        .map(|it| json!({"level": "warning", "message": {"text": plain(it)}}));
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

/// GitHub requires all three texts.
fn rule(topic: Topic) -> Value {
    let meaning = match topic {
        Topic::Security => {
            "The change may give away data or access, or trust input that it should check."
        }
        Topic::Performance => "The change may take more time or memory than it needs.",
        Topic::Logic => "The change may give a wrong result, or break the build or a test.",
        Topic::Style => "The change may make the code harder to read or to maintain.",
    };
    json!({
        "id": name_of(topic),
        "shortDescription": {"text": format!("A {} problem in a change", name_of(topic))},
        "fullDescription": {"text": meaning},
        "help": {"text": "The alert has a suggestion and the evidence. If it says `confirmed`, a tool or a test showed the problem. Otherwise, check it yourself."},
    })
}

fn result(finding: &Finding) -> Value {
    let status = name_of(finding.status);
    let text = format!(
        "{}\nSuggestion: {}\nEvidence ({status}): {}",
        plain(&finding.description),
        plain(&finding.suggestion),
        plain(&finding.evidence)
    );
    json!({
        "ruleId": name_of(finding.category),
        "level": match finding.severity {
            Gravity::High => "error",
            Gravity::Medium => "warning",
            Gravity::Low => "note",
        },
        "message": {"text": text},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": utf8_percent_encode(&finding.file, IN_A_PATH).to_string()},
            "region": {"startLine": finding.line.max(1)},
        }}],
        // GitHub's upload adds its own `primaryLocationLineHash`, and warns of any other value for it.
        "partialFingerprints": {"darner/v1": finding.fingerprint},
        "properties": {"status": status, "source": finding.source},
    })
}

/// In a message, square brackets make a link and braces a placeholder.
fn plain(text: &str) -> String {
    String::from_iter(text.chars().take(LONGEST_TEXT))
        .replace("](", "] (")
        .replace('{', "{{")
        .replace('}', "}}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn review(findings: usize, description: &str, gaps: &[&str]) -> Review {
        let finding = json!({
            "id": "", "fingerprint": "f", "severity": "high", "category": "logic", "file": "a.py", "line": 0, "quote": "",
            "description": description, "suggestion": "", "status": "confirmed", "evidence": "", "source": "tests",
            "origin": "", "claim": "other", "failures": [],
        });
        serde_json::from_value(json!({
            "id": "", "repository": {"id": "", "name": "", "path": ""}, "title": "", "base_commit": "", "base_tree": "",
            "head_tree": "", "from_fork": false, "issues": vec![finding; findings], "hidden": [], "skipped": [],
            "is_skipped": false, "summary": "", "checked_by": [], "notes": [], "gaps": gaps,
            "seconds": darner_domain::StageSeconds::default(), "spend": darner_domain::Spend::default(), "at": 0,
        }))
        .unwrap()
    }

    #[test]
    fn a_huge_review_stays_within_the_limits_of_the_upload() {
        let report = sarif(&review(25_001, "Wrong.", &[]));
        let run = &report["runs"][0];
        assert_eq!(run["results"].as_array().unwrap().len(), 5000);
        assert!(run["invocations"][0]["toolExecutionNotifications"][0].is_object());
        let long = sarif(&review(1, &"a".repeat(1 << 20), &[]));
        assert!(long.to_string().len() < 5000);
    }

    #[test]
    fn a_run_with_gaps_has_failed_only_if_it_found_nothing() {
        for (findings, gaps, has_succeeded) in [
            (0, &[][..], true),
            (1, &["gap"], true),
            (0, &["gap"], false),
        ] {
            let report = sarif(&review(findings, "Wrong.", gaps));
            assert_eq!(
                report["runs"][0]["invocations"][0]["executionSuccessful"],
                has_succeeded
            );
        }
    }
}
