//! Keeps placeholders out of every search, so that masking twice changes nothing.

use std::borrow::Cow;
use std::ops::Range;

use darner_domain::pattern;
use regex::bytes::Regex;

use super::{Found, merged};

/// A limit keeps the time linear. Real text is done after two rounds.
const MOST_ROUNDS: usize = 6;

pattern!(PLACEHOLDER: Regex = r"(?-u)\[REDACTED(?:-[A-Z]+)*(?:-[0-9a-z]+)?\]");

/// Runs `find` on the text with stars in place of the placeholders. Masking a value can change how
/// its neighbour is read, so what is found becomes stars too, until nothing more turns up.
pub(super) fn search(text: &str, find: fn(&str) -> Vec<Found>) -> Vec<Found> {
    let placeholders = PLACEHOLDER.find_iter(text.as_bytes());
    let mut covered: Vec<_> = placeholders.map(|it| it.range()).collect();
    let mut all = Vec::new();
    for _ in 0..MOST_ROUNDS {
        let view = starred(text, &covered);
        let new: Vec<Found> = merged(find(&view))
            .iter()
            .flat_map(|found| uncovered(text, found, &covered))
            .collect();
        if new.is_empty() {
            break;
        }
        covered.extend(new.iter().map(|it| it.range.clone()));
        covered.sort_by_key(|range| range.start);
        all.extend(new);
    }
    merged(all)
}

/// Each byte becomes one star, so positions stay the same.
fn starred<'a>(text: &'a str, covered: &[Range<usize>]) -> Cow<'a, str> {
    if covered.is_empty() {
        return text.into();
    }
    let mut view = String::with_capacity(text.len());
    for range in covered {
        view.push_str(&text[view.len()..range.start]);
        view.push_str(&"*".repeat(range.len()));
    }
    view.push_str(&text[view.len()..]);
    view.into()
}

/// The parts of `found` that are not covered yet and hold more than punctuation.
fn uncovered(text: &str, found: &Found, covered: &[Range<usize>]) -> Vec<Found> {
    let mut start = text.floor_char_boundary(found.range.start);
    let end = text.ceil_char_boundary(found.range.end);
    let first = covered.partition_point(|it| it.end <= start);
    let mut parts = Vec::new();
    for hole in covered[first..].iter().take_while(|it| it.start < end) {
        parts.push(start..hole.start.max(start));
        start = hole.end.min(end);
    }
    parts.push(start..end);
    parts.retain(|part| text[part.clone()].contains(char::is_alphanumeric));
    let kind = found.kind;
    let with_kind = parts.into_iter().map(|range| Found { range, kind });
    with_kind.collect()
}
