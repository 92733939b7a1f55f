//! Numbers that identify a person, a card or an account.

use std::ops::Range;
use std::sync::LazyLock;

use darner_domain::pattern;
use regex::bytes::Regex;

use super::{Found, Kind, pattern};

struct Format {
    kind: Kind,
    regex: Regex,
    /// How much of a match is valid. A match can take the next word or number along.
    valid: fn(&str) -> Option<usize>,
}

pattern!(CLUE: Regex = r"(?-u)\d\d[ .-]?\d");
static FORMATS: LazyLock<[Format; 5]> = LazyLock::new(|| {
    let format = |kind, source, valid| Format {
        kind,
        regex: pattern(source),
        valid,
    };
    [
        format(
            Kind::Card,
            r"\d{13,}|[2-6]\d{3}[ -]\d{4,6}[ -]\d{4,5}(?:[ -]\d{3,4}){0,2}",
            card,
        ),
        format(
            Kind::Account,
            r"[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?",
            iban,
        ),
        // Of the United States, the United Kingdom and Brazil.
        format(
            Kind::Identity,
            r"[0-8]\d\d-\d\d-\d{4}|[A-CEGHJ-PR-TW-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]|\d{3}\.\d{3}\.\d{3}-\d\d",
            |it| (!it.starts_with("000")).then_some(it.len()),
        ),
        format(
            Kind::Phone,
            r"\+[1-9]\d{0,2}(?:[ .-]?\(\d{1,4}\))?(?:[ .-]?\d){6,12}",
            international,
        ),
        // As written in North America, in France, and where numbers start with 0.
        format(
            Kind::Phone,
            r"(?:1-)?(?:\([2-9]\d\d\) ?\d{3}[ .-]|[2-9]\d\d-\d{3}-|[2-9]\d\d\.\d{3}\.)\d{4}|0[1-9](?:[ .]\d\d){4}|\(?0[1-9]\d{1,3}\)?[ /-](?:\d{3,4}[ -]\d{3,4}|\d{6,8})",
            |it| (digits(it).len() >= 10).then_some(it.len()),
        ),
    ]
});

pub(super) fn find(text: &str) -> Vec<Found> {
    if !CLUE.is_match(text.as_bytes()) {
        return Vec::new();
    }
    let mut found = Vec::new();
    for &Format {
        kind,
        ref regex,
        valid,
    } in FORMATS.iter()
    {
        let ranges = regex
            .find_iter(text.as_bytes())
            .filter_map(|it| Some(it.start()..it.start() + valid(&text[it.range()])?))
            .filter(|range| stands_alone(text, range));
        found.extend(ranges.map(|range| Found { range, kind }));
    }
    found
}

/// Not part of a digest, a fraction or a longer number.
fn stands_alone(text: &str, range: &Range<usize>) -> bool {
    let (before, after) = (&text[..range.start], &text[range.end..]);
    let is_word = |it: char| it.is_ascii_alphanumeric() || it == '_';
    let follows_escape = before.ends_with("\\n") || before.ends_with("\\t");
    let joins_before = before
        .strip_suffix(['.', '-'])
        .is_some_and(|it| it.ends_with(char::is_numeric));
    let joins_after = after
        .strip_prefix(['.', '-'])
        .is_some_and(|it| it.starts_with(char::is_numeric));
    (follows_escape || !before.ends_with(is_word))
        && !before.ends_with('.')
        && !after.starts_with(is_word)
        && !joins_before
        && !joins_after
}

fn digits(text: &str) -> Vec<u32> {
    text.chars().filter_map(|it| it.to_digit(10)).collect()
}

/// The longest start of `text` that ends with a whole group and passes the check.
fn longest(text: &str, check: fn(&str) -> bool) -> Option<usize> {
    let ends = text.rmatch_indices(' ').map(|it| it.0);
    [text.len()]
        .into_iter()
        .chain(ends)
        .find(|&end| check(&text[..end]))
}

fn card(text: &str) -> Option<usize> {
    longest(text, |it| {
        let digits = digits(it);
        let prefix = digits.iter().take(4).fold(0, |sum, it| sum * 10 + it);
        let has_issuer = match digits.len() {
            14 => matches!(prefix, 3000..=3059 | 3600..=3699 | 3800..=3899),
            15 => matches!(prefix, 3400..=3499 | 3700..=3799),
            16 => matches!(prefix, 2221..=2720 | 3528..=3589 | 4000..=5599 | 6011 | 6200..=6599),
            // Without groups, so long a number is far more often a 64-bit id.
            19 => it.len() > 19 && matches!(prefix, 4000..=4999 | 6011 | 6200..=6599),
            _ => false,
        };
        let luhn = digits
            .iter()
            .rev()
            .enumerate()
            .map(|(index, it)| match index % 2 {
                0 => *it,
                _ => it * 2 / 10 + it * 2 % 10,
            });
        has_issuer && luhn.sum::<u32>() % 10 == 0
    })
}

fn iban(text: &str) -> Option<usize> {
    longest(text, |it| {
        let (start, rest) = it.split_at(4);
        let values = rest
            .chars()
            .chain(start.chars())
            .filter_map(|it| it.to_digit(36));
        let remainder = values.fold(0, |sum, it| {
            (sum * if it < 10 { 10 } else { 100 } + it) % 97
        });
        it.replace(' ', "").len() >= 15 && remainder == 1
    })
}

fn international(text: &str) -> Option<usize> {
    let is_fraction = text.matches('.').count() == 1;
    let shortest = if text.contains([' ', '-']) { 9 } else { 11 };
    (digits(text).len() >= shortest && !is_fraction).then_some(text.len())
}
