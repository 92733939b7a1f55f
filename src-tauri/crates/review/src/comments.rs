//! A review as comments on a pull request. What a tool, a model or the change says stands in code
//! spans, where it can mention nobody and give no command.

use darner_domain::{Finding, Review, code_span, name_of};

/// A comment has room for about 65,000 characters.
const MOST_LISTED: usize = 50;
const LONGEST_TEXT: usize = 500;

/// A short code span.
pub fn quoted(text: &str) -> String {
    code_span(&String::from_iter(text.chars().take(LONGEST_TEXT)))
}

fn label(finding: &Finding) -> String {
    format!(
        "**{}, {}** ({})",
        name_of(finding.severity),
        name_of(finding.category),
        name_of(finding.status)
    )
}

pub fn comment_on(finding: &Finding) -> String {
    let suggestion = Some(&finding.suggestion).filter(|it| !it.is_empty());
    format!(
        "{}: {}\n\n{}Evidence: {}\n",
        label(finding),
        quoted(&finding.description),
        suggestion
            .map(|it| format!("Suggestion: {}\n\n", quoted(it)))
            .unwrap_or_default(),
        quoted(&finding.evidence),
    )
}

pub fn summary_comment(review: &Review, findings: &[&Finding]) -> String {
    let commit = review.head_commit.as_deref().unwrap_or_default();
    let mut text = format!(
        "### Darner's review of {commit}\n\n{}\n\n",
        quoted(&review.summary)
    );
    for finding in findings.iter().take(MOST_LISTED) {
        text += &format!(
            "- {} {}: {}\n",
            label(finding),
            quoted(&format!("{}:{}", finding.file, finding.line)),
            quoted(&finding.description)
        );
    }
    if findings.len() > MOST_LISTED {
        text += &format!("- and {} more\n", findings.len() - MOST_LISTED);
    }
    text.extend(
        review
            .gaps
            .iter()
            .chain(&review.notes)
            .take(MOST_LISTED / 5)
            .map(|it| format!("\nNote: {}\n", quoted(it))),
    );
    text
}
