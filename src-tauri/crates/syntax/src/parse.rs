//! Trees, and the errors in them.

use tree_sitter::{Node, Parser, Tree};

use crate::Language;

/// `edited` is an earlier tree that has been told how its text changed into `bytes`.
pub(crate) fn parse(language: &Language, bytes: &[u8], edited: Option<&Tree>) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&(language.grammar)()).ok()?;
    match language.for_the_grammar {
        Some(rewrite) => parser.parse(rewrite(bytes), edited),
        None => parser.parse(bytes, edited),
    }
}

/// The line of each innermost error, in source order.
pub(crate) fn error_lines(tree: &Tree) -> Vec<u32> {
    let mut lines = Vec::new();
    let mut pending: Vec<_> = [tree.root_node()]
        .into_iter()
        .filter(Node::has_error)
        .collect();
    while let Some(node) = pending.pop() {
        let before = pending.len();
        pending.extend(node.children(&mut node.walk()).filter(Node::has_error));
        if pending.len() == before {
            lines.push(node.start_position().row as u32 + 1);
        }
    }
    lines.sort_unstable();
    lines
}
