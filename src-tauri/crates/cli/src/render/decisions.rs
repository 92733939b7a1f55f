//! Decisions, landed patches, and the record of auto-merge.

use console::style;
use darner_engine::{
    AcceptedInBulk, AdviceKind, CandidateId, Decider, Decision, DecisionKind, Delivered, Landed,
    LandedState, Landing, Pushed, Record, Trust, counted,
};

use super::metrics::{rate, table};
use super::{next, plain, short, time};

const PICKS_LISTED: usize = 10;
const KEPT: &str = " The change stays in your files, because they had it, or a part of it, before.";

pub(crate) fn decision(decision: &Decision) -> String {
    let what = match (decision.decision, decision.by) {
        (DecisionKind::Accepted, Decider::Rule) => "Merged automatically",
        (DecisionKind::Accepted, _) if decision.overrode.is_some() => {
            "Accepted although not verified"
        }
        (DecisionKind::Accepted, _) => "Accepted",
        (DecisionKind::Rejected, _) => "Rejected",
        (DecisionKind::Reverted, _) => "Reverted",
    };
    plain(&match (&decision.landing, &decision.reason) {
        (Some(it), _) => format!("{what}, and {}\n", landing(it)),
        (None, Some(reason)) => format!("{what}: {reason}\n"),
        (None, None) => format!("{what}.\n"),
    })
}

pub(crate) fn delivered(
    Delivered {
        decision: made,
        repository,
    }: &Delivered,
) -> String {
    let place = format!("Repository: {} ({})", repository.name, repository.path);
    format!("{}{}\n", decision(made), style(plain(&place)).dim())
}

pub(crate) fn accepted_in_bulk(done: &AcceptedInBulk) -> String {
    let mut text = String::new();
    for it in &done.accepted {
        let id = style(short(&it.decision.candidate_id)).cyan();
        text += &format!("{id} {}", delivered(it));
    }
    for it in &done.left_out {
        let id = style(short(&it.defect_id)).cyan();
        text += &format!(
            "{id} Left out: {}\n  {}\n",
            plain(&it.title),
            plain(&it.reason)
        );
    }
    match text.is_empty() {
        true => "No patch waits for a decision.\n".to_owned(),
        false => text,
    }
}

/// Empty when there are none.
pub(crate) fn unpushed(patches: &[CandidateId]) -> String {
    let line = |id: &CandidateId| {
        let command = style(format!("darner push {}", short(id))).bold();
        format!("Not pushed yet: {command}\n")
    };
    patches.iter().map(line).collect()
}

pub(crate) fn pushed(pushed: &Pushed) -> String {
    let Pushed {
        remote,
        branch,
        commits,
        request,
    } = pushed;
    let mut text = match commits {
        0 => format!("The patch is on {remote}/{branch}.\n"),
        _ => format!(
            "Pushed {} to {remote}/{branch}.\n",
            counted(*commits as usize, "commit")
        ),
    };
    text.extend(
        request
            .iter()
            .map(|it| format!("Its request is {}\n", it.url)),
    );
    plain(&text)
}

pub(crate) fn undone(decision: &Decision) -> String {
    let what = match decision.decision {
        DecisionKind::Accepted => "acceptance",
        DecisionKind::Rejected => "rejection",
        DecisionKind::Reverted => "revert",
    };
    let effect = match &decision.landing {
        Some(Landing::Commit {
            commit,
            was_in_files,
            ..
        }) => {
            format!(
                " Commit {} is dropped.{}",
                short(commit),
                if *was_in_files { KEPT } else { "" }
            )
        }
        Some(Landing::WorkingTree { was_in_files: true }) => KEPT.to_owned(),
        Some(Landing::WorkingTree { .. }) => " Your working tree is edited back.".to_owned(),
        Some(Landing::Branch { branch, .. }) => format!(" The branch {branch} is deleted."),
        Some(Landing::Request { request, .. }) => format!(" {} is closed.", request.url),
        Some(Landing::File { path }) => format!(" {path} stays."),
        Some(Landing::Merged { .. }) | None => String::new(),
    };
    plain(&format!("The {what} is undone.{effect}\n"))
}

fn landing(landing: &Landing) -> String {
    match landing {
        Landing::Commit {
            commit,
            branch,
            instead_of,
            ..
        } => format!(
            "committed as {} on {}.{}",
            short(commit),
            branch.as_deref().unwrap_or("a detached HEAD"),
            instead_of
                .as_ref()
                .map(|own| format!(" The defect stays on {own} until you merge it there."))
                .unwrap_or_default()
        ),
        Landing::WorkingTree { .. } => {
            "written to your working tree. It is not committed.".to_owned()
        }
        Landing::Branch { commit, branch } => {
            format!("committed as {} on the new branch {branch}.", short(commit))
        }
        Landing::Request { request, .. } => format!("opened as {}", request.url),
        Landing::Merged { commit, request } => {
            format!("merged into {} as {}.", request.target, short(commit))
        }
        Landing::File { path } => format!("written to {path}"),
    }
}

pub(super) fn alarm(landed: &Landed) -> Option<String> {
    let alarm = landed
        .alarm
        .as_ref()
        .filter(|_| landed.state == LandedState::Alarmed)?;
    let id = short(&landed.acceptance.candidate_id);
    let revert = match alarm.blames_patch {
        true => format!("{} or ", style(format!("darner revert {id}")).bold()),
        false => String::new(),
    };
    Some(format!(
        "  {} {}\n  {revert}{}\n",
        style("Alarm:").red().bold(),
        plain(&alarm.detail),
        style(format!("darner keep {id}")).bold()
    ))
}

pub(crate) fn landed(all: &[Landed]) -> String {
    let one = |landed: &Landed| {
        let state = match landed.state {
            LandedState::Alarmed => "alarm".to_owned(),
            LandedState::Observed => format!("observed until {}", &time(landed.until)[..10]),
            LandedState::Settled => "settled".to_owned(),
            LandedState::Reverted => "reverted".to_owned(),
        };
        format!(
            "{} {}  {}  ({state})\n  {}{}",
            style(short(&landed.acceptance.candidate_id)).cyan(),
            style(plain(&landed.repository.name)).dim(),
            plain(&landed.summary),
            decision(&landed.acceptance),
            alarm(landed).unwrap_or_default()
        )
    };
    match all {
        [] => "No patch has landed lately.\n".to_owned(),
        _ => all.iter().map(one).collect(),
    }
}

pub(crate) fn trust(trust: &Trust) -> String {
    let mut text = plain(&match (&trust.branch, &trust.suspended) {
        (Some(_), Some(reason)) => format!("Auto-merge is suspended. {reason}\n"),
        (Some(branch), None) => format!("Auto-merge is on, for {branch}.\n"),
        (None, _) => "Auto-merge is off. Darner records what it would have merged.\n".to_owned(),
    });
    let advice = match trust.advice.kind {
        AdviceKind::Recommended => "You can have it on.",
        AdviceKind::TooEarly => "It is too early to have it on.",
        AdviceKind::NotRecommended => "It is better off.",
    };
    text += &format!("{advice} {}\n", trust.advice.reason);
    if !trust.picks.is_empty() {
        text += &format!("\nBelow {}:\n", trust.threshold);
        text += &records(
            "Class",
            trust
                .classes
                .iter()
                .map(|it| (it.class.clone(), &it.record)),
        );
        text.push('\n');
        for pick in trust.picks.iter().take(PICKS_LISTED) {
            text += &format!(
                "{} {:.2}  {}  ({})\n",
                style(short(&pick.candidate_id)).cyan(),
                pick.score,
                plain(&pick.summary),
                pick.fate
            );
        }
    }
    if trust.previews.iter().any(|it| it.record.picked > 0) {
        text.push('\n');
        text += &records(
            "Threshold",
            trust
                .previews
                .iter()
                .map(|it| (it.threshold.to_string(), &it.record)),
        );
    }
    let is_advised = trust.advice.kind == AdviceKind::Recommended;
    if trust.branch.is_none() && is_advised || trust.suspended.is_some() {
        text += &next("darner auto-merge on");
    }
    text
}

fn records<'a>(heading: &str, rows: impl Iterator<Item = (String, &'a Record)>) -> String {
    let row = |(name, record): (String, &Record)| {
        let counts = [record.picked, record.undecided, record.reverted].map(|it| it.to_string());
        [
            vec![name],
            counts.into(),
            vec![rate(&record.agreement), rate(&record.bad_merges)],
        ]
        .concat()
    };
    table(
        &[
            heading,
            "Picked",
            "Undecided",
            "Reverted",
            "People accepted and kept",
            "Bad auto-merges",
        ],
        rows.map(row),
    )
}
