//! Where a hunk ends. Its counts are believed when they fit, and it is recounted when they do not.

use darner_domain::pattern;
use regex::bytes::Regex;

use super::header::starts_file;
use crate::hunk::{Hunk, Line, Origin, Role};
use crate::lines::{self, content, is_fence};

pattern!(RANGES: Regex = r"^@@ -([0-9]+)(?:,([0-9]+))? \+[0-9]+(?:,([0-9]+))? @@");

const CUT_OFF: &str = "it is cut off";

/// What surrounds the diff, which decides what may follow a hunk.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Setting {
    PatchFile,
    Prose,
    CodeFence,
}

impl Setting {
    pub(super) fn origin(self) -> Origin {
        match self {
            Self::PatchFile => Origin::PatchFile,
            Self::Prose | Self::CodeFence => Origin::Reply,
        }
    }
}

#[derive(Clone, Copy)]
struct Ranges {
    old_start: usize,
    old_count: usize,
    new_count: usize,
}

/// Takes a hunk off the front of `rest`. The error is the cause, as a clause.
pub(super) fn read(rest: &mut &[&[u8]], label: String, setting: Setting) -> Result<Hunk, String> {
    let (heading, lines) = (rest[0], &rest[1..]);
    if heading.starts_with(b"@@@") {
        return Err("it is the combined diff of a merge".to_owned());
    }
    let ranges = ranges_in(heading);
    let counted = ranges.and_then(|ranges| counted_length(lines, ranges));
    let length = match counted {
        Some(length) if ends_cleanly(&lines[length..], setting) => length,
        _ => recounted_length(lines, setting, ranges.is_some() && counted.is_none())?,
    };
    let (body, after) = lines.split_at(length);
    let stops_mid_line = body
        .last()
        .is_some_and(|line| line.starts_with(b"+") && !line.ends_with(b"\n"));
    if body.is_empty()
        || (stops_mid_line && (setting == Setting::PatchFile || counted != Some(length)))
    {
        return Err(CUT_OFF.to_owned());
    }
    *rest = after;
    Ok(Hunk {
        label,
        // A range of no lines names the line before it.
        stated_start: ranges.map(|it| it.old_start.saturating_sub(usize::from(it.old_count > 0))),
        lines: hunk_lines(body, heading.ends_with(b"\r\n")),
        ..Hunk::default()
    })
}

fn ranges_in(heading: &[u8]) -> Option<Ranges> {
    let found = RANGES.captures(heading)?;
    let number = |group| {
        found
            .get(group)
            .map_or(Some(1), |it| lines::text(it.as_bytes()).parse().ok())
    };
    Some(Ranges {
        old_start: number(1)?,
        old_count: number(2)?,
        new_count: number(3)?,
    })
}

/// Editors and models drop the space from an empty line of context.
pub(crate) fn role_of(line: &[u8]) -> Option<Role> {
    match content(line).first() {
        None | Some(b' ') => Some(Role::Kept),
        Some(b'-') => Some(Role::Removed),
        Some(b'+') => Some(Role::Added),
        Some(_) => None,
    }
}

fn is_no_newline_mark(line: &[u8]) -> bool {
    line.starts_with(b"\\ ")
}

fn counted_length(lines: &[&[u8]], ranges: Ranges) -> Option<usize> {
    let (mut old, mut new) = (ranges.old_count, ranges.new_count);
    let mut length = 0;
    while old > 0
        || new > 0
        || lines
            .get(length)
            .is_some_and(|line| is_no_newline_mark(line))
    {
        let line = lines.get(length)?;
        length += 1;
        if !is_no_newline_mark(line) {
            let role = role_of(line)?;
            old = old.checked_sub(usize::from(role != Role::Added))?;
            new = new.checked_sub(usize::from(role != Role::Removed))?;
        }
    }
    Some(length)
}

/// Whether stopping before `after` leaves no change behind.
fn ends_cleanly(after: &[&[u8]], setting: Setting) -> bool {
    let (run, next) = after.split_at(run_length(after));
    let is_change = |line: &&[u8]| matches!(role_of(line), Some(Role::Added | Role::Removed));
    let is_bullet =
        |line: &[u8]| matches!(line, [b'-', b' ', first, ..] if !first.is_ascii_whitespace());
    let starts_paragraph = run.first().is_some_and(|line| content(line).is_empty());
    let mut changes = run.iter().copied().filter(is_change);
    match setting {
        Setting::PatchFile => changes.next().is_none(),
        Setting::Prose => changes.all(|line| starts_paragraph && is_bullet(line)),
        Setting::CodeFence => changes.next().is_none() && is_boundary(next),
    }
}

fn recounted_length(
    lines: &[&[u8]],
    setting: Setting,
    counts_want_more: bool,
) -> Result<usize, String> {
    let (run, next) = lines.split_at(run_length(lines));
    let length = run
        .iter()
        .rposition(|line| !content(line).is_empty())
        .map_or(0, |last| last + 1);
    let may_end = match next {
        _ if is_boundary(next) => true,
        _ if counts_want_more || setting == Setting::CodeFence => false,
        [] => true,
        _ => setting == Setting::Prose && length < run.len(),
    };
    match next.first() {
        _ if may_end => Ok(length),
        None => Err(CUT_OFF.to_owned()),
        Some(line) => Err(format!(
            "`{}` does not start with a space, + or -",
            lines::text(line)
        )),
    }
}

/// How many lines could belong to a hunk.
fn run_length(lines: &[&[u8]]) -> usize {
    let could_belong = |&index: &usize| {
        (role_of(lines[index]).is_some() || is_no_newline_mark(lines[index]))
            && !is_boundary(&lines[index..])
    };
    (0..lines.len()).take_while(could_belong).count()
}

fn is_boundary(lines: &[&[u8]]) -> bool {
    let Some(first) = lines.first() else {
        return false;
    };
    let is_signature = matches!(content(first), b"-- " | b"--")
        && lines
            .get(1)
            .is_some_and(|it| role_of(it).is_none() && !is_boundary(&lines[1..]));
    let is_file = starts_file(lines) && lines.get(2).is_some_and(|line| line.starts_with(b"@@"));
    is_signature
        || is_file
        || is_fence(first)
        || [b"@@".as_slice(), b"diff ", b"Index: "]
            .iter()
            .any(|start| first.starts_with(start))
}

fn hunk_lines(body: &[&[u8]], saved_with_crlf: bool) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for &line in body {
        if let Some(role) = role_of(line) {
            let line = if saved_with_crlf {
                content(line)
            } else {
                line.strip_suffix(b"\n").unwrap_or(line)
            };
            let text = line.get(1..).unwrap_or_default();
            lines.push(Line {
                role,
                bytes: [text, b"\n"].concat(),
            });
        } else if let Some(last) = lines.last_mut() {
            last.bytes.pop_if(|byte| *byte == b'\n');
        }
    }
    lines
}
