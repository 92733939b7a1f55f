//! A condition that is inverted, or that has a clause too many.

use std::ops::Range;

use darner_syntax::{Kind, Node};

use super::edit::{Edit, quote};
use super::site::Site;

pub(super) fn negate(site: &Site) -> Vec<Edit> {
    let removals = site.nodes(Kind::Negation).filter_map(|node| {
        let operand = site.text(node.value.as_ref()?);
        let action = format!("Stop negating {}", quote(&operand));
        Some(Edit::new(&node.bytes, operand, 0.45).saying(action))
    });
    let conditions = site.nodes(Kind::Condition).map(|node| &node.bytes);
    let clauses = compound_conditions(site).flat_map(|node| &node.items);
    let additions = conditions
        .chain(clauses)
        .filter_map(|clause| negation_of(site, clause));
    removals.chain(additions).collect()
}

pub(super) fn drop_clause(site: &Site) -> Vec<Edit> {
    let sides = compound_conditions(site).flat_map(|node| [(node, 0, 1), (node, 1, 0)]);
    sides
        .map(|(node, kept, dropped)| {
            let action = format!(
                "Drop the clause {}",
                quote(&site.text(&node.items[dropped]))
            );
            Edit::new(&node.bytes, site.text(&node.items[kept]), 0.3).saying(action)
        })
        .collect()
}

fn compound_conditions<'a>(site: &'a Site) -> impl Iterator<Item = &'a Node> {
    site.nodes(Kind::Operation)
        .filter(|node| joins_clauses(site, node))
}

fn joins_clauses(site: &Site, node: &Node) -> bool {
    let operator = site.binary_operator(node);
    operator.is_some_and(|operator| site.language.connectives.contains(&&*operator))
}

/// `None` where dropping a negation or turning a comparison round says it more plainly.
fn negation_of(site: &Site, clause: &Range<usize>) -> Option<Edit> {
    let is_comparison = site.node_at(clause, Kind::Operation).is_some_and(|node| {
        let operator = site.binary_operator(node);
        operator.is_some_and(|operator| {
            operator.contains(['<', '>', '=']) || operator.starts_with(char::is_alphabetic)
        }) && !joins_clauses(site, node)
    });
    if is_comparison || site.node_at(clause, Kind::Negation).is_some() {
        return None;
    }
    let (not, text) = (site.language.not, site.text(clause));
    let edit = if site.is_compound(clause) {
        Edit::new(clause, format!("{not}({text})"), 0.1)
    } else {
        Edit::new(clause, format!("{not}{text}"), 0.35)
    };
    Some(edit.saying(format!("Negate {}", quote(&text))))
}
