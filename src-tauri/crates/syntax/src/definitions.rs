//! What a file defines.

use std::collections::HashSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Kind, Node, Source, encloses};

/// A function, or a constant outside any function. Lines count from 1; `end_line` is included.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Function {
    /// Qualified by what it lies in, as in `Class.method`.
    pub name: String,
    /// The last part of `name`.
    pub short_name: String,
    /// The innermost class or function that it lies in.
    pub owner: Option<String>,
    pub is_constant: bool,
    pub start_line: u32,
    /// The lines before this one run when it is defined, not when it is called.
    pub body_line: u32,
    pub end_line: u32,
    pub bytes: Range<usize>,
}

/// In source order.
pub(crate) fn definitions(source: &Source) -> Vec<Function> {
    let nodes_of = |kind| source.nodes().iter().filter(move |node| node.kind == kind);
    let function_names: HashSet<_> = nodes_of(Kind::Function).map(|node| &node.name).collect();
    let mut definitions = Vec::new();
    let mut seen = HashSet::new();
    let mut open: Vec<&Node> = Vec::new();
    for node in source.nodes() {
        let (Kind::Function | Kind::Container | Kind::Constant, Some(name)) =
            (node.kind, &node.name)
        else {
            continue;
        };
        open.retain(|outer| encloses(&outer.bytes, &node.bytes));
        let is_constant = node.kind == Kind::Constant;
        let is_local = open.iter().any(|outer| outer.kind == Kind::Function);
        if is_constant && (is_local || function_names.contains(&node.name)) {
            continue;
        }
        // A decorated function matches twice, and the wider match comes first.
        if !seen.insert(name) {
            continue;
        }
        if node.kind != Kind::Container {
            let owners = open.iter().filter_map(|outer| outer.name.as_ref());
            let mut path: Vec<_> = owners
                .chain(&node.object)
                .map(|owner| source.text(owner).into_owned())
                .collect();
            let owner = path.last().cloned();
            let short_name = source.text(name).into_owned();
            path.push(short_name.clone());
            definitions.push(Function {
                // A route has its path for a name, as in `router.get /users`.
                name: path.join(if short_name.starts_with('/') {
                    " "
                } else {
                    "."
                }),
                short_name,
                owner,
                is_constant,
                start_line: source.line_of(node.bytes.start),
                body_line: source.line_of(node.body.as_ref().unwrap_or(&node.bytes).start),
                end_line: source.line_of(node.bytes.end.saturating_sub(1)),
                bytes: node.bytes.clone(),
            });
        }
        if !is_constant {
            open.push(node);
        }
    }
    definitions
}
