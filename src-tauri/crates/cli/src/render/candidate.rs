//! One patch with its proof.

use console::{StyledObject, style};
use darner_engine::{
    Candidate, CandidateSource, Check, DecisionKind, Defect, Gate, Merit, Outcome, Proof, Risk,
    Strength, TestSource, Verdict, counted, name_of,
};

use super::challenge::{behaviour, confidence, offers};
use super::setup::isolation;
use super::{decision, hanging, next, plain, short};

/// Where a check's detail starts.
const DETAIL_COLUMN: usize = 20;

pub(crate) fn candidate(candidate: &Candidate) -> String {
    format!("{}{}", in_full(candidate), next_step(candidate))
}

pub(crate) fn candidate_of(
    shown: &Candidate,
    defect: &Defect,
    test: Option<&TestSource>,
) -> String {
    let next_step = if defect.status.is_closed() {
        String::new()
    } else {
        next_step(shown)
    };
    format!(
        "{}{}\n{}{next_step}",
        super::defect::heading(defect),
        super::defect::test_source(test),
        in_full(shown)
    )
}

pub(super) fn verdict(verdict: Verdict) -> StyledObject<&'static str> {
    match verdict {
        Verdict::Verified => style("verified").green(),
        Verdict::Suspect => style("suspect").yellow(),
        Verdict::Unproven => style("unproven").yellow(),
        Verdict::Rejected => style("rejected").red(),
    }
    .bold()
}

pub(super) fn line(candidate: &Candidate) -> String {
    let claimed = candidate
        .proven_elsewhere()
        .map_or("", |_| " (on a teammate's machine)");
    let standing = match (&candidate.decision, &candidate.stale) {
        (Some(decision), _) if decision.decision == DecisionKind::Accepted => " (accepted)",
        (Some(decision), _) if decision.decision == DecisionKind::Reverted => " (reverted)",
        (Some(_), _) => " (rejected by a person)",
        (None, Some(_)) if claimed.is_empty() => " (stale)",
        (None, _) => "",
    };
    format!(
        "{} {}{claimed}{standing}  {}\n",
        style(short(&candidate.id)).cyan(),
        verdict(candidate.verdict),
        plain(&candidate.summary)
    )
}

pub(super) fn in_full(candidate: &Candidate) -> String {
    let source = match candidate.source {
        CandidateSource::Tool => "the analyser's own fix",
        CandidateSource::Template => "template",
        CandidateSource::Model => "model",
        CandidateSource::Agent => "agent",
        CandidateSource::External => "given patch",
    };
    let mut text = line(candidate) + &confidence(candidate);
    let branch = candidate
        .branch()
        .map(|it| format!("; for the branch {it}"));
    text += &format!(
        "{}\n\n",
        style(plain(&format!(
            "{source}: {}{}",
            candidate.origin,
            branch.unwrap_or_default()
        )))
        .dim()
    );
    if let Some(diff) = &candidate.diff {
        text += &coloured(diff);
        text.push('\n');
    }
    text.extend(candidate.challenge().and_then(behaviour));
    text.extend(candidate.checks.iter().map(check));
    let strength = candidate
        .proof
        .as_ref()
        .and_then(|proof| proof.strength.as_ref());
    text.extend(
        strength
            .filter(|strength| !strength.summary.is_empty())
            .map(self::strength),
    );
    text.extend(risk(&candidate.risk, candidate.verdict));
    text += &merit(&candidate.merit);
    text.extend(candidate.proof.as_ref().map(conditions));
    for remark in &candidate.remarks {
        text += &format!(
            "  {} {}\n",
            style(format!("{}:", plain(&remark.author))).dim(),
            hanging(&remark.text, 4)
        );
        text += &format!(
            "  {} {}\n",
            style("Model:").dim(),
            hanging(&remark.answer, 4)
        );
    }
    if let Some(why) = &candidate.stale {
        let label = candidate
            .proven_elsewhere()
            .map_or("Stale:", |_| "Not checked here:");
        text += &format!("  {} {}\n", style(label).yellow(), plain(why));
    }
    text.extend(
        candidate
            .decision
            .as_ref()
            .map(|made| format!("  {}", decision(made))),
    );
    text + "\n"
}

pub(super) fn next_step(candidate: &Candidate) -> String {
    let id = short(&candidate.id);
    let failed_log = || Verdict::of(&candidate.checks).1?.log.as_deref();
    let decision = match candidate.verdict {
        _ if candidate.decision.is_some() => return String::new(),
        Verdict::Verified if !candidate.deletes.is_empty() => {
            next(&format!("darner accept {id} --confirm-deletion"))
        }
        Verdict::Verified => next(&format!("darner accept {id}")),
        Verdict::Suspect => {
            next(&format!("darner reject {id} --reason TEXT"))
                + &format!(
                    "   or {}\n",
                    style(format!("darner accept {id} --despite-suspicion")).bold()
                )
        }
        Verdict::Unproven if candidate.checks.iter().all(|it| it.seconds == 0.0) => {
            next(&format!("darner prove {id}"))
        }
        Verdict::Unproven | Verdict::Rejected => failed_log()
            .map(|log| next(&format!("darner show {}", short(log))))
            .unwrap_or_default(),
    };
    let offers = candidate.challenge().map(|it| offers(&candidate.id, it));
    offers.unwrap_or_default() + &decision
}

pub(super) fn coloured(diff: &str) -> String {
    let diff = plain(diff);
    let mut in_hunk = false;
    let mut text = String::new();
    for line in diff.lines() {
        in_hunk = line.starts_with("@@") || in_hunk && !line.starts_with("diff --git ");
        let styled = match line.chars().next() {
            _ if !in_hunk && line.starts_with("index ") => continue,
            _ if !in_hunk => style(line).dim(),
            Some('+') => style(line).green(),
            Some('-') => style(line).red(),
            Some('@') => style(line).cyan(),
            _ => style(line),
        };
        text += &format!("{styled}\n");
    }
    text
}

fn check(check: &Check) -> String {
    let mark = match check.outcome {
        Outcome::Passed => style("✓").green(),
        Outcome::Failed => style("✗").red(),
        Outcome::Suspect => style("!").yellow(),
        Outcome::Inconclusive => style("?").yellow(),
        Outcome::Skipped => style("-").dim(),
    };
    let gate = match check.name {
        Gate::Applies => "Applies",
        Gate::Builds => "Builds",
        Gate::FailureGone => "Failure gone",
        Gate::NoRegression => "No regression",
        Gate::StaticRecheck => "Static recheck",
        Gate::Integrity => "Integrity",
        Gate::Challenge => "Challenge",
    };
    let further = check.suspicions.iter().skip(1);
    let detail = further.fold(check.detail.clone(), |text, suspicion| {
        format!("{text}\n{suspicion}")
    });
    let log = check
        .log
        .as_deref()
        .map(|log| format!(" [log {}]", short(log)));
    format!(
        "  {mark} {gate:<15} {}{}\n",
        hanging(&detail, DETAIL_COLUMN),
        style(log.unwrap_or_default()).dim()
    )
}

fn strength(strength: &Strength) -> String {
    let mut sentences = strength.summary.clone();
    sentences.extend(
        strength
            .smaller
            .iter()
            .map(|id| format!("The smaller patch: darner show {}", short(id))),
    );
    format!(
        "    {:<15} {}\n",
        "Strength",
        hanging(&sentences.join("\n"), DETAIL_COLUMN)
    )
}

fn risk(risk: &Risk, verdict: Verdict) -> Option<String> {
    let cause = match verdict {
        Verdict::Verified => "",
        Verdict::Suspect | Verdict::Unproven => " because it is not verified",
        Verdict::Rejected => return None,
    };
    let asks = risk
        .asks
        .as_ref()
        .map(|it| format!(" (asks {it})"))
        .unwrap_or_default();
    let mut lines = vec![format!(
        "{}{cause}, route {}{asks}; score {:.2}",
        name_of(risk.level?),
        risk.route.name(),
        risk.score?
    )];
    for factor in risk.factors.iter().filter(|it| it.score > 0.0) {
        lines.push(format!(
            "{}: {:.2} × {}",
            factor.name.label(),
            factor.score,
            factor.weight
        ));
        lines.extend(
            factor
                .lines
                .iter()
                .map(|it| format!("  {}: {}", it.place, it.reason)),
        );
    }
    lines.extend(
        risk.bars
            .iter()
            .map(|it| format!("Auto-merge is blocked: {it}")),
    );
    Some(format!(
        "    {:<15} {}\n",
        "Risk",
        hanging(&lines.join("\n"), DETAIL_COLUMN)
    ))
}

fn merit(merit: &Merit) -> String {
    let mut lines = Vec::from_iter(merit.score.map(|score| format!("{score:.2} of 1")));
    lines.extend(merit.factors.iter().map(|factor| {
        let value = factor.value.map_or("left out".to_owned(), |value| {
            format!("{value:.2} × {}", factor.weight)
        });
        format!("{}, {value}: {}", name_of(factor.name), factor.detail)
    }));
    lines.extend((merit.copies > 0).then(|| {
        format!(
            "Darner also found {}.",
            counted(merit.copies as usize, "equivalent candidate")
        )
    }));
    lines.extend(merit.notes.iter().cloned());
    lines.extend(
        merit
            .revises
            .iter()
            .map(|id| format!("It revises {}.", short(id))),
    );
    match lines.is_empty() {
        true => String::new(),
        false => format!(
            "    {:<15} {}\n",
            "Rank",
            hanging(&lines.join("\n"), DETAIL_COLUMN)
        ),
    }
}

fn conditions(proof: &Proof) -> String {
    let (by, who, whose) = match &proof.binding.elsewhere {
        Some(place) => (format!(" by {place}"), "They", "their"),
        None => (String::new(), "You", "your"),
    };
    let work = proof
        .uncommitted
        .then(|| format!(" with {whose} uncommitted work"));
    let mut lines = vec![format!(
        "Tested{by} {} {}{}, in {}.",
        if by.is_empty() { "on" } else { "at" },
        short(&proof.base_commit),
        work.unwrap_or_default(),
        isolation(proof.binding.isolation)
    )];
    if !proof.binding.loosened.is_empty() {
        lines.push(format!(
            "{who} allowed: {}.",
            proof.binding.loosened.join(", ")
        ));
    }
    lines.extend(proof.notes.iter().cloned());
    lines
        .iter()
        .map(|line| format!("  {}\n", style(hanging(line, 2)).dim()))
        .collect()
}
