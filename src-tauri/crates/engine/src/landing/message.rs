//! What a commit and a pull request say about a patch.

use darner_domain::{
    Candidate, Check, Decider, Gate, Outcome, Result, SourceTree, Verdict, code_span, mending,
    one_line,
};
use darner_git::Tree;
use darner_syntax::{SourceChange, is_test_path};

use super::Lander;
use super::conventions::Conventions;
use crate::proving::summary;

const LONGEST_TYPED: usize = 200;
const BODY_WIDTH: usize = 72;
/// commitlint refuses a longer line, so a longer word is broken.
const LONGEST_LINE: usize = 100;
/// Like a trailer, it is read back from old commits. So never change its words.
pub(super) const UNREAD: &str = "Merged automatically: nobody has read it.";

pub(super) fn trailer(candidate_id: &str) -> String {
    format!("Darner-Candidate: {candidate_id}")
}

pub(super) fn revert_trailer(candidate_id: &str) -> String {
    format!("Darner-Reverts: {candidate_id}")
}

impl Lander<'_> {
    pub(super) fn subject(&self, candidate: &Candidate, typed: Option<&str>) -> Result<String> {
        if let Some(typed) = typed.filter(|it| !it.trim().is_empty()) {
            return Ok(one_line(typed).chars().take(LONGEST_TYPED).collect());
        }
        let (base, patched) = self.trees_of(candidate)?;
        let mut changed = base.changed_paths(&patched)?;
        if !changed.iter().all(|it| is_test_path(it)) {
            changed.retain(|it| !is_test_path(it));
        }
        // A test's id makes a poor subject.
        let is_unsaid = candidate.summary == mending(&self.defect.title)
            && !self.defect.symptoms.tests().is_empty();
        let summary = match is_unsaid {
            true => format!("Fix {}", place_of(&changed, &base, &patched)),
            false => one_line(&candidate.summary),
        };
        let commit = candidate
            .proof
            .as_ref()
            .map_or("HEAD", |it| &it.base_commit);
        let conventions = Conventions::of(&self.repo.checkout.latest_subjects(commit)?, &base);
        Ok(conventions.subject("fix", &summary, &changed))
    }
}

/// The functions that a patch changes if they are few, and its file.
fn place_of(changed: &[String], base: &Tree, patched: &Tree) -> String {
    let name = |path: &String| path.rsplit('/').next().unwrap_or(path).to_owned();
    let [path] = changed else {
        let names = Vec::from_iter(changed.iter().take(2).map(name));
        return match changed.len() - names.len() {
            0 => names.join(" and "),
            more => format!("{} and {more} more", names.join(", ")),
        };
    };
    let bytes = |tree: &Tree| tree.file(path).map(|it| it.bytes).unwrap_or_default();
    let change = SourceChange::between(path, &bytes(base), &bytes(patched));
    let functions = change.iter().flat_map(|change| {
        change
            .code_hunks()
            .filter_map(|it| change.after.function_around(&it.added))
    });
    let mut functions = Vec::from_iter(functions.map(|it| it.name.as_str()));
    functions.dedup();
    match functions.len() {
        1 | 2 => format!("{} in {}", functions.join(" and "), name(path)),
        _ => name(path),
    }
}

/// As an item of a list. No line of it can then be read as a trailer.
fn wrapped(text: &str) -> String {
    let options =
        |width| textwrap::Options::new(width).word_splitter(textwrap::WordSplitter::NoHyphenation);
    let text = one_line(text);
    let lines = textwrap::wrap(&text, options(BODY_WIDTH - 2).break_words(false));
    let lines = lines
        .iter()
        .flat_map(|it| textwrap::wrap(it, options(LONGEST_LINE - 2)));
    format!("- {}", Vec::from_iter(lines).join("\n  "))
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
    let is_said = title == candidate.summary
        || (candidate.checks.iter().filter(shown)).any(|it| it.detail.starts_with(title));
    let mut lines = Vec::from_iter((!is_said).then(|| format!("Defect: {title}")));
    lines.extend(subject.ends_with('…').then(|| candidate.summary.clone()));
    lines.extend(candidate.checks.iter().filter(shown).map(line));
    if candidate.verdict > Verdict::Suspect {
        lines.push(format!(
            "Accepted although not verified. {}",
            summary(candidate)
        ));
    }
    lines.extend(risk(candidate).map(|it| format!("Risk: {it}.")));
    lines.extend((by == Decider::Rule).then(|| UNREAD.to_owned()));
    let lines: Vec<_> = lines.iter().map(|it| wrapped(it)).collect();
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
