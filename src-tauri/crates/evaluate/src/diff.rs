//! What a diff that git wrote changes, file by file.

use darner_syntax::{FileRole, Language};

const HEADER: &str = "diff --git ";

pub(crate) struct Part<'a> {
    /// Letters outside ASCII stay escaped, which changes neither its role nor its language.
    pub(crate) path: &'a str,
    pub(crate) text: &'a str,
}

/// Changed lines with no other between them.
#[derive(Default)]
pub(crate) struct ChangedLines<'a> {
    /// In the old file, from 1.
    pub(crate) line: usize,
    pub(crate) removed: Vec<&'a str>,
    pub(crate) added: Vec<&'a str>,
}

pub(crate) fn parts(diff: &str) -> Vec<Part<'_>> {
    let starts = diff.match_indices(HEADER).map(|(at, _)| at);
    let mut bounds: Vec<_> = starts
        .filter(|at| *at == 0 || diff[..*at].ends_with('\n'))
        .collect();
    bounds.push(diff.len());
    let part = |pair: &[usize]| {
        let text = &diff[pair[0]..pair[1]];
        let names = text[HEADER.len()..].lines().next().unwrap_or_default();
        let path = names.rsplit_once(" \"b/").or(names.rsplit_once(" b/"));
        Part {
            path: path.map_or(names, |it| it.1).trim_end_matches('"'),
            text,
        }
    };
    bounds.windows(2).map(part).collect()
}

/// The parts that change what the program does.
pub(crate) fn code_parts(diff: &str) -> Vec<Part<'_>> {
    let mut parts = parts(diff);
    parts.retain(|it| !matches!(role(it.path), FileRole::Test | FileRole::Prose));
    parts
}

/// Whatever lies among the documentation counts as prose, pictures and scripts too.
pub(crate) fn role(path: &str) -> FileRole {
    let is_manual = ["doc/", "docs/", "man/"]
        .iter()
        .any(|it| path.starts_with(it));
    match FileRole::of(path) {
        FileRole::Other if is_manual || path.ends_with(".txt") && !path.contains('/') => {
            FileRole::Prose
        }
        role => role,
    }
}

pub(crate) fn language_name(path: &str) -> Option<&'static str> {
    Language::of(path).map(|it| it.family)
}

pub(crate) fn changed_lines(text: &str) -> Vec<ChangedLines<'_>> {
    let (mut changed_lines, mut line, mut is_open) = (Vec::<ChangedLines>::new(), 0, false);
    for row in text.lines().skip_while(|it| !it.starts_with("@@ ")) {
        if let Some(header) = row.strip_prefix("@@ -") {
            let start = header.split([',', ' ']).next().unwrap_or_default();
            (line, is_open) = (start.parse().unwrap_or_default(), false);
        } else if let Some((mark @ ("-" | "+"), rest)) = row.split_at_checked(1) {
            if !std::mem::replace(&mut is_open, true) {
                changed_lines.push(ChangedLines {
                    line,
                    ..ChangedLines::default()
                });
            }
            let last = changed_lines.len() - 1;
            match mark {
                "-" => changed_lines[last].removed.push(rest),
                _ => changed_lines[last].added.push(rest),
            }
            line += usize::from(mark == "-");
        } else if !row.starts_with('\\') {
            (line, is_open) = (line + 1, false);
        }
    }
    changed_lines
}

impl ChangedLines<'_> {
    pub(crate) fn size(&self) -> usize {
        self.removed.len().max(self.added.len())
    }
}
