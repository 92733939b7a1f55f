//! The wrong operator, or its operands the wrong way round.

use darner_syntax::Kind;

use super::edit::Edit;
use super::site::Site;

const ORDER_MATTERS: [&str; 8] = ["-", "/", "//", "%", "**", "<<", ">>", "in"];

pub(super) fn replace(site: &Site) -> Vec<Edit> {
    let boundary = site.clues.boundary_factor(site.language);
    let mut edits = Vec::new();
    let operations = site.nodes(Kind::Operation);
    for (node, operator) in
        operations.flat_map(|node| node.operators.iter().map(move |at| (node, at)))
    {
        let written = site.text(operator);
        for (meant, odds) in site.language.confused_with(&written) {
            let moves_boundary = written.trim_end_matches('=') == meant.trim_end_matches('=');
            let factor = if moves_boundary { boundary } else { 1.0 };
            // `a==b` must not become `ainb`.
            let is_bare = node
                .items
                .iter()
                .any(|item| item.end == operator.start || item.start == operator.end);
            let replacement = if is_bare && meant.starts_with(char::is_alphabetic) {
                format!(" {meant} ")
            } else {
                meant.to_owned()
            };
            edits.push(Edit::new(operator, replacement, odds * factor));
        }
    }
    edits
}

pub(super) fn swap_operands(site: &Site) -> Vec<Edit> {
    site.nodes(Kind::Operation)
        .filter(|node| {
            site.binary_operator(node)
                .is_some_and(|operator| ORDER_MATTERS.contains(&&*operator))
        })
        // Moving a compound operand would regroup the expression.
        .filter(|node| !node.items.iter().any(|item| site.is_compound(item)))
        .filter(|node| site.node_at(&node.items[0], Kind::String).is_none())
        .map(|node| {
            let has_number = node
                .items
                .iter()
                .any(|item| site.node_at(item, Kind::Number).is_some());
            let odds = if has_number { 0.04 } else { 0.25 };
            Edit::swap(site.source, &node.items[0], &node.items[1], odds)
        })
        .collect()
}
