//! Text for a person at a terminal.

mod candidate;
mod challenge;
mod decisions;
mod defect;
pub(crate) mod evaluation;
mod housekeeping;
mod insights;
mod intake;
mod locating;
mod metrics;
mod models;
mod question;
mod review;
mod setup;
mod team;

pub(crate) use candidate::{candidate, candidate_of};
pub(crate) use challenge::examples;
use console::style;
use darner_engine::{Error, Failure, Timestamp};
pub(crate) use decisions::{
    accepted_in_bulk, decision, delivered, landed, pushed, trust, undone, unpushed,
};
pub(crate) use defect::{defect, queue, report};
pub(crate) use housekeeping::{checkups, disk_use, settings, snoozed};
pub(crate) use insights::insights;
pub(crate) use intake::{imported, jobs, reading, sources};
pub(crate) use locating::{location, previews, withheld};
pub(crate) use metrics::{metrics, metrics_csv};
pub(crate) use models::{abilities, applied, calls, model_setup, revised};
pub(crate) use review::{finding, posted, review, reviews};
pub(crate) use setup::{detection, loosened};
pub(crate) use team::{
    bundled, check_of, conflicts, discussion, exchanged, none_assigned, queue_in_markdown,
    suggestions_posted, suggestions_written, sync_state,
};

/// Enough of an id to type.
fn short(id: &str) -> &str {
    id.get(..8).unwrap_or(id)
}

/// Text from a repository, a tool or a model, with nothing left that could steer the terminal.
pub(crate) fn plain(text: &str) -> String {
    let is_steering = |letter: char| {
        letter.is_control() && !matches!(letter, '\n' | '\t')
            || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.replace("\r\n", "\n").replace(is_steering, "\u{fffd}")
}

/// `plain`, with its later lines starting at `column`.
fn hanging(text: &str, column: usize) -> String {
    plain(text.trim_end()).replace('\n', &format!("\n{:column$}", ""))
}

fn time(at: Timestamp) -> String {
    let since_epoch =
        std::time::Duration::from_millis(at.clamp(0, Timestamp::from(u32::MAX) * 1000) as u64);
    humantime::format_rfc3339_seconds(std::time::UNIX_EPOCH + since_epoch).to_string()
}

/// Its place and its headline.
fn failure(failure: &Failure) -> String {
    let place = failure
        .file
        .as_ref()
        .zip(failure.line)
        .map(|(file, line)| format!("{file}:{line}: "));
    plain(&(place.unwrap_or_default() + &failure.headline()))
}

pub(crate) fn next(command: &str) -> String {
    format!("{} {}\n", style("Next:").dim(), style(command).bold())
}

pub(crate) fn error(error: &Error) -> String {
    let message = style(plain(&error.message)).for_stderr().red();
    format!("{message}\n{}\n", plain(&error.next_step))
}
