//! Takes off what CI services, containers and system logs put in front of each line.

use std::sync::LazyLock;

use darner_domain::pattern;
use memchr::{memchr, memchr_iter};
use regex_automata::meta::Regex;
use regex_automata::{Anchored, Input};

#[derive(Clone, Copy)]
enum Prefix {
    /// Only says when or where.
    Plain,
    /// Names the stream that the line belongs to.
    Named,
    /// Ends with that name.
    Syslog,
    /// Names a task of a monorepo, by its package and its script.
    Task,
    /// The same in brackets, unless it is a logger's label.
    Label,
}

use Prefix::*;

#[rustfmt::skip]
const PREFIXES: &[(Prefix, &str)] = &[
    (Plain, r"#[0-9]+ [0-9]+\.[0-9]+(?: |$)"),                                     // BuildKit
    (Plain, r"(?:[0-9]\.[0-9]{3}|[0-9]{2}\.[0-9]{2}|[0-9]{3,}\.[0-9])(?: |$)"),    // and its recap
    (Plain, r"::(?:error|warning)(?: .*?)?::"),                                    // GitHub's commands
    (Plain, r" *\[(?:java|javac|junit|exec)\](?: |$)"),                            // Ant
    (Plain, r"\[[0-9]{4}-[0-9-]{5}T[0-9:.]+Z\] "),                                 // Jenkins
    (Plain, r"\[[0-9]{2}:[0-9]{2}:[0-9]{2}\](?:[ iWEF]:\t*(?: \[[^\]]*\])?|\[[^\]]*\])?(?: |$)"), // TeamCity
    (Plain, r"_bk;t=[0-9]{13}\x07?"),                                              // Buildkite, less its escape
    (Plain, r"##vso\[task\.logissue[^\]]*\]"),                                     // Azure Pipelines' commands
    (Plain, r"std(?:out|err) [FP](?: |$)"),                                        // Kubernetes nodes
    (Plain, r"[0-9a-f]{2}[OE][ +]"),                                               // GitLab, with times
    (Plain, r"(?:section_(?:start|end):[0-9]+:[^\r]*\r)+"),                        // GitLab
    (Named, r"[a-zA-Z][a-zA-Z0-9_.-]*[a-zA-Z0-9] +\|(?: |$)"),                     // docker compose
    (Named, r"\[pod/[^\] ]+\] "),                                                  // kubectl --prefix
    (Named, r"(?:app|heroku)\[[a-z0-9.-]+\]: ?"),                                  // Heroku
    (Task, r"[@a-z0-9/_-]+:(?:test|build|lint|check|type|tsc|e2e)[a-z:-]*:(?: |$)"),                // Turborepo
    (Task, r"[a-z0-9/_-]+/[a-z0-9_-]+ (?:test|build|lint|check|type|tsc|e2e)[a-z:-]*:(?: |$)"),     // pnpm
    (Label, r"\[(?:[0-9]{1,2}|[@a-zA-Z][a-zA-Z0-9@/:_.-]*) *\]:? "),               // concurrently, Yarn
    (Syslog, r"(?:[A-Z][a-z]{2} [ 0-9]{2} [0-9:]{8} )?[a-zA-Z0-9._-]+ [a-zA-Z0-9._@-]+\[[0-9]+\]:(?: |$)"),
];

/// One search tells which it is, and where it ends. This runs on every line.
fn prefix_of(text: &str) -> Option<(Prefix, usize)> {
    static ANY: LazyLock<Regex> = LazyLock::new(|| {
        let sources: Vec<_> = PREFIXES
            .iter()
            .map(|(_, it)| format!("^(?:{it})"))
            .collect();
        Regex::new_many(&sources).expect("valid built-in patterns")
    });
    let end = ANY.search_half(&Input::new(text).anchored(Anchored::Yes))?;
    Some((PREFIXES[end.pattern().as_usize()].0, end.offset()))
}

pub(super) struct Frame<'a> {
    pub(super) stream: &'a str,
    /// The package of the stream's task.
    pub(super) package: Option<&'a str>,
    /// The line with its prefix, where that may as well be a logger's label.
    pub(super) labelled: Option<&'a str>,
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
    let starts_step =
        text.starts_with("##[group]Run ") || text.starts_with("##[section]Starting: ");
    if text.starts_with("##[") {
        text = text.split_once(']').map_or(text, |(_, rest)| rest);
    }
    let mut prefix = prefix_of(text);
    if let Some((Plain, end)) = prefix {
        let is_a_command = text.starts_with("::");
        text = &text[end..];
        if is_a_command {
            text = text.split("%0A").next().unwrap_or(text);
        }
        prefix = prefix_of(text);
    }
    let (mut package, mut labelled) = (None, None);
    let (stream, text) = match prefix {
        Some((Task, end)) => {
            package = text.split([':', ' ']).next();
            (text[..end].trim_end(), &text[end..])
        }
        Some((Label, end)) if !is_a_level(&text[..end]) => {
            (package, labelled) = (text[1..].split([']', ':', ' ']).next(), Some(text));
            (text[..end].trim_end(), &text[end..])
        }
        Some((Named, end)) => (
            text[..end].trim_end_matches([' ', '|']),
            untimed(&text[end..]),
        ),
        Some((Syslog, end)) => (
            text[..end].split_whitespace().last().unwrap_or_default(),
            &text[end..],
        ),
        _ => ("", text),
    };
    Frame {
        stream,
        package,
        labelled,
        step,
        starts_step,
        is_error,
        text,
    }
}

/// Other formats need these labels, as Maven's does, and so do the signs of an error.
fn is_a_level(label: &str) -> bool {
    let level = pattern!(
        r"^\[(?:(?i-u:info|warn|warning|err|error|debug|trace|fatal|severe|critical|notice|fail|failed|failure|aborted|cause)|gw[0-9]+) *\]"
    );
    level.is_match(label)
}

fn step_of(line: &str) -> Option<(&str, &str)> {
    let step_end = memchr_iter(b'\t', line.as_bytes()).nth(1)?;
    let rest = line[step_end + 1..].trim_start_matches('\u{feff}');
    let is_timed = !line.starts_with('\t') && untimed(rest).len() < rest.len();
    is_timed.then(|| (&line[..step_end], rest))
}

/// Without a leading RFC 3339 time.
fn untimed(line: &str) -> &str {
    match line.as_bytes() {
        [
            b'0'..=b'9',
            _,
            _,
            _,
            b'-',
            _,
            _,
            b'-',
            _,
            _,
            b'T',
            _,
            _,
            b':',
            ..,
        ] => memchr(b' ', line.as_bytes()).map_or("", |space| &line[space + 1..]),
        _ => line,
    }
}
