//! A wrong literal or keyword.

use std::ops::Range;

use darner_syntax::Kind;

use super::edit::Edit;
use super::site::Site;

/// `true` for `false`, `break` for `continue`.
pub(super) fn opposite_keyword(site: &Site) -> Vec<Edit> {
    site.nodes(Kind::Keyword)
        .flat_map(|node| {
            let opposites = site.language.confused_with(&site.text(&node.bytes));
            opposites
                .into_iter()
                .map(|(opposite, odds)| Edit::new(&node.bytes, opposite, odds))
        })
        .collect()
}

/// A literal that shows up on one side of a failed comparison becomes the other side.
pub(super) fn from_failure(site: &Site) -> Vec<Edit> {
    let numbers = site
        .nodes(Kind::Number)
        .flat_map(|node| replacements(site, &node.bytes, &site.clues.numbers));
    let strings = site
        .nodes(Kind::String)
        .filter_map(|node| node.value.as_ref())
        .flat_map(|value| replacements(site, value, &site.clues.strings));
    numbers.chain(strings).collect()
}

fn replacements(site: &Site, literal: &Range<usize>, comparisons: &[Vec<String>]) -> Vec<Edit> {
    let written = site.text(literal);
    // A single digit or letter is in many messages by chance.
    let odds = if written.len() > 1 { 1.5 } else { 0.2 };
    comparisons
        .iter()
        .filter(|values| values.iter().any(|value| *value == written))
        .flat_map(|values| {
            // Messages come from the project's code, so nothing in them may leave the literal.
            let inert = values
                .iter()
                .filter(|value| !value.contains(['"', '\'', '\\', '{']));
            inert.map(|value| Edit::new(literal, value, odds / (values.len() - 1) as f64))
        })
        .collect()
}
