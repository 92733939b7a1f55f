//! Takes off what CI services, containers and system logs put in front of each line.

use std::sync::LazyLock;

use regex::Regex;

use crate::pattern::pattern;

/// Prefixes that name the stream which the line belongs to.
static NAMED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:[a-zA-Z][a-zA-Z0-9_.-]*[a-zA-Z0-9] +\|(?: |$)", // docker compose
        r"|\[pod/[^\] ]+\] ",                                 // kubectl --prefix
        r"|(?:app|heroku)\[[a-z0-9.-]+\]: ?",                 // Heroku
        r"|[@a-z0-9/_-]+:(?:test|build|lint|check)[a-z:-]*:(?: |$)", // Turborepo
        r"|[a-z0-9/_-]+/[a-z0-9_-]+ (?:test|build|lint):(?: |$))", // pnpm
    ))
});
static SYSLOG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:[A-Z][a-z]{2} [ 0-9]{2} [0-9:]{8} )?[a-zA-Z0-9._-]+ [a-zA-Z0-9._@-]+\[[0-9]+\]:(?: |$)")
});
/// Prefixes that only say when or where.
static PLAIN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:#[0-9]+ [0-9]+\.[0-9]+(?: |$)",                 // BuildKit
        r"| *\[(?:java|javac|junit|exec)\](?: |$)",           // Ant
        r"|\[[0-9]{4}-[0-9-]{5}T[0-9:.]+Z\] ",                // Jenkins
        r"|std(?:out|err) [FP](?: |$)",                       // Kubernetes nodes
        r"|[0-9a-f]{2}[OE][ +]",                              // GitLab, with timestamps
        r"|(?:section_(?:start|end):[0-9]+:[^\r]*\r)+)",      // GitLab
    ))
});

pub(super) struct Frame<'a> {
    pub(super) stream: &'a str,
    /// The job and step, in the output of `gh run view --log`.
    pub(super) step: Option<&'a str>,
    pub(super) starts_step: bool,
    pub(super) is_error: bool,
    pub(super) text: &'a str,
}

pub(super) fn unframe(line: &str) -> Frame<'_> {
    let (step, line) = match step_of(line) {
        Some((step, rest)) => (Some(step), rest),
        None => (None, line),
    };
    let mut text = untimed(line.trim_start_matches(['\u{feff}', '\0']));
    let is_error = text.starts_with("##[error]");
    let starts_step = text.starts_with("##[group]Run ");
    if text.starts_with("##[") {
        text = text.split_once(']').map_or(text, |(_, rest)| rest);
    }
    if let Some(prefix) = PLAIN.find(text) {
        text = &text[prefix.end()..];
    }
    let mut stream = "";
    if let Some(prefix) = NAMED.find(text) {
        stream = prefix.as_str().trim_end_matches([' ', '|']);
        text = untimed(&text[prefix.end()..]);
    } else if let Some(prefix) = SYSLOG.find(text) {
        stream = prefix.as_str().trim_end().rsplit(' ').next().unwrap_or_default();
        text = &text[prefix.end()..];
    }
    Frame {
        stream,
        step,
        starts_step,
        is_error,
        text,
    }
}

fn step_of(line: &str) -> Option<(&str, &str)> {
    let (job, rest) = line.split_once('\t')?;
    let (step, rest) = rest.split_once('\t')?;
    let rest = rest.trim_start_matches('\u{feff}');
    let is_timed = !job.is_empty() && untimed(rest).len() < rest.len();
    is_timed.then(|| (&line[..job.len() + 1 + step.len()], rest))
}

/// Without a leading RFC 3339 time.
fn untimed(line: &str) -> &str {
    match line.as_bytes() {
        [b'0'..=b'9', _, _, _, b'-', _, _, b'-', _, _, b'T', _, _, b':', ..] => {
            line.split_once(' ').map_or("", |(_, rest)| rest)
        }
        _ => line,
    }
}
