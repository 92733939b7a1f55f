//! What the team exchanged and said.

use console::style;
use darner_engine::{
    Candidate, Cause, CommentChange, Defect, DefectSummary, Exchanged, Outcome, Suggested,
    SyncState, Withheld, code_span, counted, name_of,
};

use super::{hanging, next, plain, short, time};

/// A job's summary has room for a megabyte.
const MOST_IN_MARKDOWN: usize = 200;

pub(crate) fn exchanged(done: &Exchanged) -> String {
    let mut text = format!(
        "Sent {}, received {}.\n",
        counted(done.sent as usize, "record"),
        done.received
    );
    text.extend(waiting(done.waiting));
    text += &notes(done);
    if done.received > 0 {
        text += &next("darner queue");
    }
    text
}

fn waiting(records: u32) -> Option<String> {
    (records > 0).then(|| {
        format!("Waiting for code that you have not pulled, or for other records: {records}.\n")
    })
}

pub(crate) fn bundled(done: &Exchanged) -> String {
    format!(
        "Wrote {}.\n{}",
        counted(done.sent as usize, "record"),
        notes(done)
    )
}

pub(crate) fn suggestions_written(done: &Suggested) -> String {
    let (commit, patches) = (short(&done.commit), done.patches);
    format!(
        "Patches written for commit {commit}: {patches}.\n{}",
        withheld(done)
    )
}

pub(crate) fn suggestions_posted(done: &Suggested) -> String {
    if done.requests.is_empty() {
        let commit = short(&done.commit);
        return format!("No open request has {commit} as its head, so nothing was posted.\n");
    }
    let mut text = String::new();
    for request in &done.requests {
        let change = match request.change {
            CommentChange::Created => "added a comment",
            CommentChange::Updated => "updated the comment",
            CommentChange::Withdrawn => "withdrew the patches for an earlier commit",
            CommentChange::Unchanged => "nothing needed to change",
        };
        text += &format!("Request {}: {change}.\n", request.number);
    }
    text + &withheld(done)
}

fn withheld(done: &Suggested) -> String {
    let line = |it: &Withheld| {
        format!(
            "{} {}\n",
            style("A patch is left out.").yellow(),
            it.reason()
        )
    };
    done.withheld.iter().map(line).collect()
}

fn notes(done: &Exchanged) -> String {
    let line = |it: &String| format!("{}\n", style(plain(it)).yellow());
    done.notes.iter().map(line).collect()
}

pub(crate) fn sync_state(state: &SyncState) -> String {
    if !state.is_enabled {
        return format!(
            "{} does not sync.\n{}",
            plain(&state.repository.name),
            next("darner sync --enable")
        );
    }
    let last = state.synced_at.map_or("never".to_owned(), time);
    let mut lines = vec![format!(
        "It syncs through {} on {}; last {last}. You are {}.",
        state.reference, state.remote, state.me
    )];
    lines.extend(
        state
            .error
            .iter()
            .map(|it| it.message.clone())
            .chain(state.set_aside.clone()),
    );
    plain(&lines.join("\n")) + "\n" + &waiting(state.waiting).unwrap_or_default()
}

/// Empty when there is none.
pub(super) fn assignee_and_conflict(defect: &Defect) -> String {
    let discussion = &defect.discussion;
    let mut text = String::from_iter(
        discussion
            .assignee
            .iter()
            .map(|it| format!("  Assigned to {}\n", plain(it))),
    );
    text.extend(discussion.conflict.iter().map(|it| {
        let line = format!(
            "{} {} {}{}",
            it.actor,
            name_of(it.decision),
            short(&it.candidate_id),
            it.reason
                .as_ref()
                .map(|it| format!(": {it}"))
                .unwrap_or_default()
        );
        format!("  {} {}\n", style("Conflict:").red(), hanging(&line, 4))
    }));
    if !discussion.conflict.is_empty() {
        text += "  It is settled when one of them runs `darner undo`, or by a later decision.\n";
    }
    text
}

pub(super) fn comments(defect: &Defect) -> String {
    let comments = defect.discussion.comments.iter();
    comments
        .map(|it| {
            format!(
                "  {}\n    {}\n",
                style(plain(&format!("{}, {}", it.author, time(it.at)))).dim(),
                hanging(&it.text, 4)
            )
        })
        .collect()
}

pub(crate) fn discussion(defect: &Defect) -> String {
    format!(
        "{} {}\n{}{}",
        style(short(&defect.id)).dim(),
        plain(&defect.title),
        assignee_and_conflict(defect),
        comments(defect)
    )
}

pub(crate) fn queue_in_markdown(defects: &[Defect]) -> String {
    let line = |defect: &Defect| {
        let best = defect.candidates.first().map(|it| {
            let place = it
                .proven_elsewhere()
                .map(|it| format!(", says {}", code_span(it)))
                .unwrap_or_default();
            format!(
                "**{}**{place}: {} {}",
                name_of(it.verdict),
                short(&it.id),
                code_span(&it.summary)
            )
        });
        format!(
            "- {} {}\n  - {}\n",
            short(&defect.id),
            code_span(&defect.title),
            best.as_deref().unwrap_or("No patch was found.")
        )
    };
    let lines = String::from_iter(defects.iter().take(MOST_IN_MARKDOWN).map(line));
    format!(
        "### Darner: {}\n\n{lines}",
        counted(defects.len(), "open defect")
    )
}

pub(crate) fn check_of(candidate: &Candidate) -> String {
    let outcome = match candidate.does_no_harm() {
        true => style("The check passes: it breaks and masks nothing.").green(),
        false => style("The check fails.").red(),
    };
    let mut shown = candidate.clone();
    // The gate's advice to add a failing test is for one who claims a fix.
    for check in &mut shown.checks {
        if check.cause == Some(Cause::NothingFailed) {
            check.outcome = Outcome::Skipped;
            "It mends no failure, and need not.".clone_into(&mut check.detail);
        }
    }
    format!("{}{outcome}\n", super::candidate::in_full(&shown))
}

/// Empty when there are none.
pub(crate) fn conflicts(defects: &[DefectSummary]) -> String {
    let line = |it: &DefectSummary| {
        format!(
            "{} teammates decided differently on {}. See `darner show {}`.\n",
            style("Conflict:").red(),
            plain(&it.title),
            short(&it.id)
        )
    };
    defects.iter().map(line).collect()
}

pub(crate) fn none_assigned(typed: &str) -> String {
    let hint = match typed.trim().eq_ignore_ascii_case("me") {
        true => {
            " `darner sync --status` says who that is, and `darner settings team.me NAME` changes it."
        }
        false => "",
    };
    format!(
        "Nothing that waits is assigned to {}.{hint}\n{}",
        plain(typed),
        next("darner queue")
    )
}
