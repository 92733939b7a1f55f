//! Splits code into tokens and changes, roughly and in any language.

use std::ops::Range;

use darner_domain::pattern;
use darner_syntax::Language;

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
    let ranges = darner_syntax::changed_ranges(old, new).into_iter();
    ranges.map(|(old, new)| Hunk { old, new }).collect()
}
