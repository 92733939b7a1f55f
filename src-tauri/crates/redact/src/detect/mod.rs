//! Says where the secrets and the personal data in a text are. It changes nothing.

mod commands;
mod fields;
mod files;
mod headers;
mod looks;
mod masked;
mod named;
mod names;
mod numbers;
mod personal;
mod providers;
mod secrets;
mod shapes;
#[cfg(test)]
mod tests;
mod values;

use std::ops::Range;

pub use files::{is_secret_file, values_in_file};
pub use names::is_secret_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Password,
    Token,
    Key,
    PrivateKey,
    Cookie,
    Signature,
    Secret,
    Email,
    Card,
    Phone,
    /// An IBAN.
    Account,
    /// A national identity number.
    Identity,
    /// A public IP address.
    Address,
    /// A value known by its field's name.
    Personal,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub range: Range<usize>,
    pub kind: Kind,
}

/// Where the secrets are: in order, not overlapping, and never in a placeholder.
pub fn secrets(text: &str) -> Vec<Found> {
    masked::search(text, secrets::find)
}

/// Where the personal data is: in order, not overlapping, and never in a placeholder.
pub fn personal_data(text: &str) -> Vec<Found> {
    masked::search(text, personal::find)
}

/// Sorts, and joins overlapping ranges. The one that starts first gives the kind, unless
/// another is a private key.
pub fn merged(mut found: Vec<Found>) -> Vec<Found> {
    found.sort_by_key(|it| it.range.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        if overlaps {
            kept.range.end = kept.range.end.max(next.range.end);
            if next.kind == Kind::PrivateKey {
                kept.kind = next.kind;
            }
        }
        overlaps
    });
    found
}

/// Classes such as `\w` and `\b` mean ASCII here: the Unicode ones are slow to compile and to run.
fn pattern(source: &str) -> regex::bytes::Regex {
    let built = regex::bytes::RegexBuilder::new(source)
        .unicode(false)
        .build();
    built.expect("the pattern is valid")
}

/// Whether `word` is in a list of words that are separated by spaces. Case does not count.
fn listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace()
        .any(|it| it.eq_ignore_ascii_case(word))
}
