//! Which real lines resemble a line that a model wrote.

use crate::lines::{self, content, indentation, is_blank};

const LONGEST_QUOTE: usize = 200;
const ALIKE: f64 = 0.6;

/// Whole or not at all, since half a secret would escape redaction.
pub(crate) fn quote(line: &[u8]) -> String {
    match content(line).len() {
        ..=LONGEST_QUOTE => format!("`{}`", lines::text(line)),
        length => format!("a line of {length} bytes"),
    }
}

/// Says, as a clause, that `wanted` was not found, and what comes nearest.
pub fn missing(wanted: &[u8], file: &[&[u8]]) -> String {
    format!(
        "the file does not have {} there{}",
        quote(wanted),
        hint(wanted, file)
    )
}

/// A clause to append, which is empty only for a blank file.
pub(crate) fn hint(wanted: &[u8], file: &[&[u8]]) -> String {
    let written = file
        .iter()
        .enumerate()
        .rev()
        .filter(|(_, line)| !is_blank(line));
    written
        .map(|(index, line)| (similarity(wanted, line), index))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, index)| {
            format!(
                "; the nearest text is {} at line {}",
                quote(file[index]),
                index + 1
            )
        })
        .unwrap_or_default()
}

/// Whether `new` reads as a changed form of `old`, rather than as another line.
pub(crate) fn is_revision(old: &[u8], new: &[u8]) -> bool {
    // Two definitions share their keyword, so they go by their names.
    if let (Some(old), Some(new)) = (defined_name(old), defined_name(new)) {
        return old == new;
    }
    let first_word = |line: &[u8]| {
        lines::text(line)
            .split_whitespace()
            .next()
            .map(str::to_owned)
    };
    indentation(old) == indentation(new)
        && (first_word(old) == first_word(new) || similarity(old, new) >= ALIKE)
}

/// What stands before the parameters in a line that opens a block: `def total`.
pub(crate) fn defined_name(line: &[u8]) -> Option<&[u8]> {
    let line = line.trim_ascii();
    let parameters = line.iter().position(|&byte| byte == b'(')?;
    matches!(line.last(), Some(b':' | b'{' | b'(')).then_some(&line[..parameters])
}

fn similarity(a: &[u8], b: &[u8]) -> f64 {
    strsim::sorensen_dice(&lines::text(a), &lines::text(b))
}
