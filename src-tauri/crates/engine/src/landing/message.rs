//! What a commit and a pull request say about a patch.

use darner_domain::{Candidate, Check, Decider, Gate, Outcome, Verdict, code_span, one_line};

use crate::proving::summary;

const LONGEST_SUBJECT: usize = 200;
pub(super) const UNREAD: &str = "Merged automatically: nobody has read it.";

pub(super) fn trailer(candidate_id: &str) -> String {
    format!("Darner-Candidate: {candidate_id}")
}

pub(super) fn subject(candidate: &Candidate, typed: Option<&str>) -> String {
    let typed = typed.filter(|it| !it.trim().is_empty());
    one_line(typed.unwrap_or(&candidate.summary))
        .chars()
        .take(LONGEST_SUBJECT)
        .collect()
}

pub(super) fn commit_message(
    candidate: &Candidate,
    subject: &str,
    title: &str,
    by: Decider,
) -> String {
    let shown = |check: &&Check| {
        check.outcome == Outcome::Suspect
            || check.outcome == Outcome::Passed
                && matches!(check.name, Gate::FailureGone | Gate::NoRegression)
    };
    let line = |check: &Check| match check.outcome {
        Outcome::Suspect => format!("Accepted although suspect: {}", check.detail),
        _ => check.detail.clone(),
    };
    let mut lines =
        Vec::from_iter((title != candidate.summary).then(|| format!("Defect: {title}")));
    lines.extend(candidate.checks.iter().filter(shown).map(line));
    if candidate.verdict > Verdict::Suspect {
        lines.push(format!(
            "Accepted although not verified. {}",
            summary(candidate)
        ));
    }
    lines.extend(risk(candidate).map(|it| format!("Risk: {it}.")));
    lines.extend((by == Decider::Rule).then(|| UNREAD.to_owned()));
    let lines: Vec<_> = lines.iter().map(|it| one_line(it)).collect();
    format!(
        "{subject}\n\n{}\n\n{}\n",
        lines.join("\n"),
        trailer(&candidate.id)
    )
}

/// Markdown, in which all text from the repository, a tool or a model is in code spans: there it
/// can mention nobody, close no issue and start no command of the host's.
pub(super) fn request_body(candidate: &Candidate, title: &str) -> String {
    let mut body = format!(
        "For {}.\n\n### Proof: {}\n\n",
        code_span(title),
        crate::proving::verdict_word(candidate.verdict)
    );
    if candidate.verdict != Verdict::Verified {
        body += "**Accepted although not verified.**\n\n";
    }
    for check in candidate
        .checks
        .iter()
        .filter(|it| it.outcome != Outcome::Skipped)
    {
        let tick = if check.outcome == Outcome::Passed {
            "✓"
        } else {
            "✗"
        };
        body += &format!("- {tick} {}\n", code_span(&check.detail));
    }
    body += &format!(
        "\n### Risk: {}\n\n| Factor | Score | Weight |\n| --- | --- | --- |\n",
        risk(candidate).unwrap_or("not scored".to_owned())
    );
    for factor in &candidate.risk.factors {
        body += &format!(
            "| {} | {:.2} | {:.2} |\n",
            factor.name.label(),
            factor.score,
            factor.weight
        );
    }
    body.push('\n');
    for factor in &candidate.risk.factors {
        for line in &factor.lines {
            body += &format!(
                "- {}: {}\n",
                factor.name.label(),
                code_span(&format!("{}: {}", line.place, line.reason))
            );
        }
    }
    for bar in &candidate.risk.bars {
        body += &format!("- Needs a person: {}\n", code_span(bar));
    }
    body + &format!("\n{}\n", code_span(&trailer(&candidate.id)))
}

fn risk(candidate: &Candidate) -> Option<String> {
    Some(format!(
        "{:.2}, route {}",
        candidate.risk.score?,
        candidate.risk.route.name()
    ))
}
