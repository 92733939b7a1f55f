//! Readings, sources and jobs.

use console::style;
use darner_engine::{Defect, Imported, Job, JobState, Occasion, Reading, Source, counted};

use super::{failure, hanging, next, plain, short, time};

const ENDED_JOBS_LISTED: usize = 10;
/// Where the text after an id starts.
const COLUMN: usize = 9;

pub(crate) fn reading(reading: &Reading) -> String {
    let mut text = String::new();
    for each in &reading.defects {
        let title = style(plain(&each.failure.title())).bold();
        text += &format!(
            "{title}{}\n  {}\n",
            repeats(each.count),
            failure(&each.failure)
        );
    }
    text + &conclusion(&reading.summary, &reading.notes)
}

pub(crate) fn imported(imported: &Imported) -> String {
    let mut text = String::new();
    for defect in &imported.defects {
        let closed = if defect.status.is_closed() {
            "  (closed)"
        } else {
            ""
        };
        text += &format!(
            "{} {}{}{closed}\n",
            style(short(&defect.id)).dim(),
            plain(&defect.title),
            repeats(defect.count)
        );
    }
    text += &conclusion(&imported.summary, &imported.notes);
    if imported
        .defects
        .iter()
        .any(|defect| !defect.status.is_closed())
    {
        text += &next("darner watch --once");
    }
    text
}

fn conclusion(summary: &str, notes: &[String]) -> String {
    let notes: String = notes
        .iter()
        .map(|note| format!("{}\n", plain(note)))
        .collect();
    format!("{notes}{}\n", style(plain(summary)).bold())
}

pub(super) fn repeats(count: u32) -> String {
    if count > 1 {
        format!("  (seen {count} times)")
    } else {
        String::new()
    }
}

pub(crate) fn sources(sources: &[Source]) -> String {
    if sources.is_empty() {
        return format!("No source is connected.\n{}", next("darner connect --help"));
    }
    let mut text = String::new();
    for Source {
        id,
        repository,
        name,
        health,
        ..
    } in sources
    {
        let state = match (health.checked_at, health.failures_in_a_row) {
            (None, _) => style("not read yet".to_owned()).dim(),
            (Some(at), 0) => style(format!("read at {}", time(at))).green(),
            (_, failures) => style(format!(
                "{} in a row",
                counted(failures as usize, "failed read")
            ))
            .red(),
        };
        text += &format!(
            "{} {}  {}  {state}\n",
            style(short(id)).dim(),
            style(plain(&repository.name)).dim(),
            plain(name)
        );
        text.extend(health.latest.as_deref().map(below));
        if let Some((error, at)) = health.last_error.as_ref().zip(health.last_error_at) {
            text += &below(&format!(
                "Last error, at {}: {error} {}",
                time(at),
                error.advice()
            ));
        }
    }
    text
}

pub(crate) fn jobs(jobs: &[Job]) -> String {
    if jobs.is_empty() {
        return format!("There are no jobs.\n{}", next("darner sources"));
    }
    let open = jobs.iter().filter(|job| !job.state.is_over()).count();
    let mut text = String::new();
    for job in jobs.iter().take(open + ENDED_JOBS_LISTED) {
        let repository = style(plain(&job.repository.name)).dim();
        text += &format!(
            "{} {:<10} {repository}  {}\n",
            style(short(&job.id)).dim(),
            state(job),
            plain(&job.title)
        );
        text.extend(
            Some(detail(job))
                .filter(|it| !it.is_empty())
                .as_deref()
                .map(below),
        );
    }
    text
}

/// Where a defect was seen, its job and its parts.
pub(super) fn history(defect: &Defect) -> String {
    let mut text = String::new();
    if defect.count > 1 {
        text += &format!(
            "  Seen {} times, from {} to {}.\n",
            defect.count,
            time(defect.first_seen),
            time(defect.last_seen)
        );
    }
    for sighting in &defect.sightings {
        let cleared = if sighting.cleared {
            "  (passed since)"
        } else {
            ""
        };
        text += &format!(
            "  In: {}{}{cleared}\n",
            occasion(&sighting.occasion),
            repeats(sighting.count)
        );
        text.extend(
            sighting
                .notes
                .iter()
                .map(|note| format!("      {}\n", plain(note))),
        );
    }
    if let Some(job) = defect
        .job
        .as_ref()
        .filter(|job| job.state != JobState::Done)
    {
        text += &format!(
            "  Job {}: {}. {}\n",
            short(&job.id),
            state(job),
            hanging(&detail(job), 2)
        );
    }
    if defect.parts.len() > 1 {
        text.extend(
            (1..)
                .zip(&defect.parts)
                .map(|(number, part)| format!("  Part {number}: {}\n", plain(part))),
        );
    }
    text
}

fn occasion(occasion: &Occasion) -> String {
    let facts = [
        Some(occasion.label.as_str()),
        occasion.branch.as_deref(),
        occasion.commit.as_deref().map(short),
        occasion.url.as_deref(),
    ];
    plain(&facts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

fn detail(job: &Job) -> String {
    match job.state {
        JobState::Held => format!(
            "{} Read it ({}), then run `darner jobs allow {}`.",
            job.detail,
            occasion(&job.occasion),
            short(&job.id)
        ),
        _ => job.detail.clone(),
    }
}

fn state(job: &Job) -> &'static str {
    match job.state {
        JobState::Running => "running",
        JobState::Held => "held",
        JobState::Queued => "queued",
        JobState::Failed => "failed",
        JobState::Done => "done",
        JobState::Cancelled => "cancelled",
        JobState::Superseded => "superseded",
    }
}

fn below(text: &str) -> String {
    format!("{:COLUMN$}{}\n", "", hanging(text, COLUMN))
}
