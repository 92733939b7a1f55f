//! The repair prompt, within a budget.

use darner_domain::{Error, ErrorCode, Result, content_id};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;

use super::excerpts::{self, Excerpt};
use super::problem::{Attempt, Problem, Secrets};

const NAME: &str = "repair";
const TEMPLATE: &str = include_str!("../../../../../prompts/repair.md.jinja");
const MOST_FAILURES: usize = 3;
const MOST_ATTEMPTS: usize = 3;
const LONGEST_LINE: usize = 400;
/// Less than this of a log or a diff says nothing.
const SHORTEST_CLIP: usize = 200;

#[derive(Serialize)]
struct Context {
    failures: Vec<ShownFailure>,
    more_failures: usize,
    attempts: Vec<ShownAttempt>,
    excerpts: Vec<Excerpt>,
}

#[derive(Serialize)]
struct ShownFailure {
    title: String,
    headline: String,
    output: String,
}

#[derive(Serialize)]
struct ShownAttempt {
    diff: String,
    why_it_failed: String,
}

pub(super) fn version() -> String {
    format!("{NAME}@{}", &content_id([TEMPLATE])[..8])
}

/// Logs may take a quarter of `budget` and earlier attempts an eighth; code gets what is left. The
/// first failure and the best suspect are always shown, even when they do not fit.
pub(super) fn render(
    problem: &Problem,
    budget: usize,
    secrets: &mut dyn Secrets,
) -> Result<String> {
    let (log_room, attempt_room) = (budget / 4, budget / 8);
    let failure_count = (log_room / LONGEST_LINE / 2).clamp(1, MOST_FAILURES);
    let failures = &problem.failures[..problem.failures.len().min(failure_count)];
    let attempt_count = (attempt_room / LONGEST_LINE).min(MOST_ATTEMPTS);
    let attempts =
        &problem.earlier_attempts[problem.earlier_attempts.len().saturating_sub(attempt_count)..];

    // Hidden before it is clipped: half a secret would not be recognised.
    let mut shown = |text: &str, room| clipped(secrets.hide(text).trim_end(), room);
    let mut context = Context {
        failures: failures
            .iter()
            .map(|failure| ShownFailure {
                title: shown(&failure.title(), LONGEST_LINE),
                headline: shown(&failure.headline(), LONGEST_LINE),
                output: shown(
                    if failure.output.is_empty() {
                        &failure.message
                    } else {
                        &failure.output
                    },
                    log_room / failures.len(),
                ),
            })
            .collect(),
        more_failures: problem.failures.len() - failures.len(),
        attempts: attempts
            .iter()
            .map(
                |Attempt {
                     diff,
                     why_it_failed,
                 }| ShownAttempt {
                    diff: shown(
                        diff.as_deref().unwrap_or_default(),
                        attempt_room / attempts.len(),
                    ),
                    why_it_failed: shown(why_it_failed, LONGEST_LINE),
                },
            )
            .collect(),
        excerpts: Vec::new(),
    };
    let code_room = budget.saturating_sub(filled(&context)?.len());
    context.excerpts = excerpts::choose(problem, failures, code_room);
    for excerpt in &mut context.excerpts {
        excerpt.code = secrets.hide(&excerpt.code);
    }
    filled(&context)
}

fn filled(context: &Context) -> Result<String> {
    let fill = || {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).build()?);
        environment.render_named_str(NAME, TEMPLATE, Serde(context))
    };
    fill().map_err(|error| {
        Error::new(
            ErrorCode::ModelFailed,
            format!("The prompt {} cannot be filled in: {error}.", version()),
            "Report this as a bug in Darner, and pass --no-model meanwhile.",
        )
    })
}

/// Keeps both ends, where tools put the error, and says what is missing.
fn clipped(text: &str, room: usize) -> String {
    if text.len() <= room {
        return text.to_owned();
    }
    if room < SHORTEST_CLIP {
        return String::new();
    }
    let head = text.floor_char_boundary(room / 2);
    let tail = text.ceil_char_boundary(text.len() - room / 2);
    format!(
        "{}\n[{} bytes left out]\n{}",
        &text[..head],
        tail - head,
        &text[tail..]
    )
}
