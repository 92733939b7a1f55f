//! Where a probe can go to tell that some lines ran. For JavaScript, TypeScript and Java.

use std::cmp::Reverse;
use std::ops::Range;

use tree_sitter::Node;

use crate::Language;
use crate::parse::parse;

/// Statements outside these run on loading, or only declare.
const FUNCTIONS: [&str; 8] = [
    "arrow_function",
    "function_declaration",
    "function_expression",
    "generator_function",
    "generator_function_declaration",
    "method_definition",
    "block",
    "constructor_body",
];
const STATEMENT_LISTS: [&str; 6] = [
    "statement_block",
    "switch_case",
    "switch_default",
    "block",
    "constructor_body",
    "switch_block_statement_group",
];
/// Those whose kind does not end in `_statement`.
const OTHER_STATEMENTS: [&str; 4] = [
    "lexical_declaration",
    "variable_declaration",
    "local_variable_declaration",
    "switch_expression",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// Before a statement of a block.
    Before,
    /// After a call of another constructor, which must come first.
    After,
    /// Before the only statement of a branch or a loop, with braces around both.
    Braced,
    /// Before the expression that is a function's whole body.
    Expression,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProbeSite {
    pub placement: Placement,
    pub bytes: Range<usize>,
    /// Counting from 1, without those that hold only the sites inside it.
    pub lines: Vec<u32>,
}

/// In source order, the outer before the inner. None in a file with a syntax error.
pub fn probe_sites(path: &str, bytes: &[u8]) -> Vec<ProbeSite> {
    let tree = Language::of(path).and_then(|language| parse(language, bytes, None));
    let Some(tree) = tree.filter(|tree| !tree.root_node().has_error()) else {
        return Vec::new();
    };
    let mut sites: Vec<ProbeSite> = Vec::new();
    // Each node comes with the site that it lies in, and whether it lies in a function.
    let mut pending = vec![(tree.root_node(), None::<Placement>, None::<usize>, false)];
    while let Some((node, placement, mut site, in_function)) = pending.pop() {
        if let Some(placement) = placement {
            site = Some(sites.len());
            sites.push(ProbeSite {
                placement,
                bytes: node.start_byte()..end_of_code(node),
                lines: Vec::new(),
            });
        }
        if let Some(site) = site.filter(|_| placement.is_some() || node.child_count() == 0) {
            let line = node.start_position().row as u32 + 1;
            if sites[site].lines.last() != Some(&line) {
                sites[site].lines.push(line);
            }
        }
        let in_function = in_function || FUNCTIONS.contains(&node.kind());
        let first = pending.len();
        for child in node.named_children(&mut node.walk()) {
            if !child.is_extra() {
                let placement = placement_of(child, node).filter(|_| in_function);
                pending.push((child, placement, site, in_function));
            }
        }
        pending[first..].reverse();
    }
    sites
}

/// Puts texts before and after ranges, which are nested or apart, the outer before the inner.
pub fn surround(source: &[u8], ranges: Vec<(Range<usize>, String, String)>) -> Vec<u8> {
    let mut insertions = Vec::new();
    for (order, (range, before, after)) in ranges.into_iter().enumerate() {
        // At one place, what ends there closes from the inside out before anything opens.
        insertions.push(((range.start, Some(order), Reverse(order)), before));
        insertions.push(((range.end, None, Reverse(order)), after));
    }
    insertions.sort_unstable();
    let (mut whole, mut copied) = (Vec::new(), 0);
    for ((at, ..), text) in insertions {
        whole.extend(&source[copied..at]);
        whole.extend(text.bytes());
        copied = at;
    }
    whole.extend(&source[copied..]);
    whole
}

fn placement_of(node: Node<'_>, parent: Node<'_>) -> Option<Placement> {
    let kind = node.kind();
    let is_field = |name: &str| parent.child_by_field_name(name) == Some(node);
    if parent.kind() == "arrow_function" {
        return (kind != "statement_block" && is_field("body")).then_some(Placement::Expression);
    } else if kind == "explicit_constructor_invocation" {
        return Some(Placement::After);
    }
    let is_statement = kind.ends_with("_statement") || OTHER_STATEMENTS.contains(&kind);
    if !is_statement || kind == "empty_statement" {
        return None;
    }
    if STATEMENT_LISTS.contains(&parent.kind()) {
        let expression = node.child(0).filter(|_| kind == "expression_statement");
        let callee = expression.and_then(|call| call.child_by_field_name("function"));
        return match (expression.map(|it| it.kind()), callee.map(|it| it.kind())) {
            // A directive, such as "use strict", counts only at the start.
            (Some("string"), _) => None,
            (_, Some("super")) => Some(Placement::After),
            _ => Some(Placement::Before),
        };
    }
    let is_branch = parent.kind() == "else_clause"
        || parent.kind() != "labeled_statement"
            && ["consequence", "alternative", "body"]
                .into_iter()
                .any(is_field);
    is_branch.then_some(Placement::Braced)
}

/// A statement without a semicolon takes in the comment that follows it.
pub(crate) fn end_of_code(mut node: Node<'_>) -> usize {
    loop {
        let children = node.children(&mut node.walk()).collect::<Vec<_>>();
        match children.into_iter().rfind(|child| !child.is_extra()) {
            Some(last) => node = last,
            None => return node.end_byte(),
        }
    }
}
