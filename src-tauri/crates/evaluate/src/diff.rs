//! What a diff that git wrote changes, file by file.

use darner_syntax::{FileRole, Language};

const HEADER: &str = "diff --git ";

pub(crate) struct Part<'a> {
    /// Letters outside ASCII stay escaped, which changes neither its role nor its language.
    pub(crate) path: &'a str,
    pub(crate) text: &'a str,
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
