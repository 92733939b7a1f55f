//! A call with its arguments out of order, an argument too many, or no business being there.

use std::ops::Range;

use darner_syntax::Kind;

use super::edit::{Edit, quote};
use super::site::Site;

pub(super) fn swap_arguments(site: &Site) -> Vec<Edit> {
    let mut edits = Vec::new();
    for call in site.nodes(Kind::Call) {
        let positional: Vec<_> = call
            .items
            .iter()
            .filter(|item| !is_named(site, item))
            .collect();
        for (at, first) in positional.iter().enumerate() {
            for (gap, second) in positional[at + 1..].iter().take(2).enumerate() {
                // Two plain names are mixed up far more often than a name and a literal.
                let are_names = [first, second].iter().all(|item| is_name(site, item));
                let odds = if are_names { 0.3 } else { 0.06 } / (1 + 2 * gap) as f64;
                edits.push(Edit::swap(site.source, first, second, odds));
            }
        }
    }
    edits
}

/// Only an argument that may be optional: a named one, or the last of several.
pub(super) fn drop_argument(site: &Site) -> Vec<Edit> {
    let mut edits = Vec::new();
    for call in site.nodes(Kind::Call) {
        for (previous, argument) in call.items.iter().zip(call.items.iter().skip(1)) {
            let odds = if is_named(site, argument) {
                0.12
            } else if call.items.last() == Some(argument) {
                0.04
            } else {
                continue;
            };
            let action = format!("Drop the argument {}", quote(&site.text(argument)));
            edits.push(Edit::new(&(previous.end..argument.end), "", odds).saying(action));
        }
    }
    edits
}

/// `f(x)` and `x.f()` become `x`.
pub(super) fn unwrap(site: &Site) -> Vec<Edit> {
    site.nodes(Kind::Call)
        .filter_map(|call| {
            let inner = match (&call.object, &call.items[..]) {
                (None, [argument]) if !is_named(site, argument) && !site.is_compound(argument) => {
                    argument
                }
                (Some(object), []) if !site.language.receivers.contains(&&*site.text(object)) => {
                    object
                }
                _ => return None,
            };
            // Unwrapping a call that stands alone would only disguise its deletion.
            let line = site.source.line_of(call.bytes.start);
            let whole_line = site.text(&site.source.lines(line, line));
            if whole_line.trim().trim_end_matches(';') == site.text(&call.bytes) {
                return None;
            }
            let action = format!(
                "Drop the call to {}",
                quote(&site.text(call.name.as_ref()?))
            );
            Some(Edit::new(&call.bytes, site.text(inner), 0.08).saying(action))
        })
        .collect()
}

fn is_named(site: &Site, argument: &Range<usize>) -> bool {
    site.node_at(argument, Kind::NamedArgument).is_some()
}

fn is_name(site: &Site, argument: &Range<usize>) -> bool {
    let mut nodes = site.source.nodes_at(argument);
    nodes.any(|node| matches!(node.kind, Kind::Variable | Kind::Member))
}
