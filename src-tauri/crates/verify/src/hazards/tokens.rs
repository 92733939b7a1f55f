//! Splits code into tokens and changes, roughly and in any language.

use std::ops::Range;

use darner_domain::pattern;
use darner_syntax::Language;
use similar::{Algorithm, DiffTag, capture_diff_slices};

pattern!(
    TOKEN =
        r#""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`|\d[\w]*(?:\.\d\w*)?|\w+|//|[<>=!&|]+|\S"#
);

/// The tokens of each line.
pub(super) type Lines<'a> = Vec<Vec<&'a str>>;

/// Lines of the old text that are replaced by lines of the new one.
pub(super) struct Hunk {
    pub(super) old: Range<usize>,
    pub(super) new: Range<usize>,
}

/// Comments are left out. Where indentation has a meaning, it is a line's first token.
pub(super) fn lines_of<'a>(path: &str, text: &'a str) -> Lines<'a> {
    let language = Language::of(path);
    let comment = language.map_or("//", |it| it.comment);
    let keeps_indent = language.is_some_and(|it| it.indentation_has_meaning);
    let line = |line: &'a str| {
        let mut tokens: Vec<_> = tokens_of(line).take_while(|it| *it != comment).collect();
        if keeps_indent && !tokens.is_empty() {
            tokens.insert(0, &line[..line.len() - line.trim_start().len()]);
        }
        tokens
    };
    text.lines().map(line).collect()
}

pub(super) fn tokens_of(line: &str) -> impl Iterator<Item = &str> {
    TOKEN.find_iter(line).map(|it| it.as_str())
}

pub(super) fn hunks<'a>(old: &[Vec<&'a str>], new: &[Vec<&'a str>]) -> Vec<Hunk> {
    let changes = capture_diff_slices(Algorithm::Patience, old, new).into_iter();
    let mut found: Vec<Hunk> = Vec::new();
    // Counted here, since an empty side of a change does not always tell its own place.
    let (mut old_end, mut new_end) = (0, 0);
    for change in changes {
        let old = old_end..old_end + change.old_range().len();
        let new = new_end..new_end + change.new_range().len();
        (old_end, new_end) = (old.end, new.end);
        match found.last_mut() {
            _ if change.tag() == DiffTag::Equal => {}
            Some(last) if (last.old.end, last.new.end) == (old.start, new.start) => {
                (last.old.end, last.new.end) = (old.end, new.end);
            }
            _ => found.push(Hunk { old, new }),
        }
    }
    found
}
