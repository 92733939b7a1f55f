//! The parts of a file that more than the file itself depends on.

use std::ops::Range;

use tree_sitter::{Node, QueryCursor, StreamingIterator};

use crate::{Source, encloses};

/// Ranges are byte offsets.
#[derive(Default)]
pub struct RiskSites {
    pub public: Vec<Declaration>,
    /// Defines a table, or a form in which values are stored or sent.
    pub shapes: Vec<Range<usize>>,
    pub strings: Vec<Range<usize>>,
    /// Locks, threads, pools and shared state.
    pub concurrent: Vec<Range<usize>>,
}

#[derive(PartialEq)]
pub struct Declaration {
    pub bytes: Range<usize>,
    /// The part that may change without its users knowing. It can be empty.
    pub body: Range<usize>,
}

impl Source {
    /// Found anew on each call, from these captures of the language's table:
    ///
    /// - `public`: a declaration, less its body or value; `whole`: one that has neither.
    /// - `local`: public only if its name is `exported`; `hidden`: nothing in it is public.
    /// - `shape`, `string`, `concurrent`; and `shaping`, an attribute that makes the next item a shape.
    pub fn risk_sites(&self, path: &str) -> RiskSites {
        let Some(tree) = self.tree() else {
            return RiskSites::default();
        };
        let query = self.language().risk_query();
        let mut risk_sites = RiskSites::default();
        let (mut hidden, mut local, mut exported) = (Vec::new(), Vec::new(), Vec::new());
        let mut cursor = QueryCursor::new();
        let mut matches = cursor.matches(query, tree.root_node(), self.bytes());
        while let Some(found) = matches.next() {
            for capture in found.captures() {
                let (node, bytes) = (capture.node, capture.node.byte_range());
                match query.capture_names()[capture.index as usize] {
                    "public" => risk_sites.public.push(declaration(node)),
                    "whole" => risk_sites.public.push(whole(bytes)),
                    "local" => local.push(node),
                    "exported" => exported.push(self.text(&bytes)),
                    "hidden" => hidden.push(bytes),
                    "shape" => risk_sites.shapes.push(bytes),
                    "shaping" => risk_sites
                        .shapes
                        .push(bytes.start..item_after(node).end_byte()),
                    "string" => risk_sites.strings.push(bytes),
                    "concurrent" => risk_sites.concurrent.push(bytes),
                    _ => {}
                }
            }
        }
        for node in local {
            let name = node.child_by_field_name("name");
            match name.is_some_and(|it| exported.contains(&self.text(&it.byte_range()))) {
                true => risk_sites.public.push(declaration(node)),
                false => hidden.push(node.byte_range()),
            }
        }
        if self
            .language()
            .export_files
            .contains(&path.rsplit('/').next().unwrap_or(path))
        {
            risk_sites
                .public
                .extend(self.imports().iter().map(|it| whole(it.bytes.clone())));
        }
        risk_sites.public.retain(|it| {
            !hidden.iter().any(|around| encloses(around, &it.bytes))
                && !self.is_test_code(&it.bytes)
        });
        risk_sites
            .public
            .sort_by_key(|it| (it.bytes.start, it.bytes.end));
        risk_sites.public.dedup();
        for ranges in [
            &mut risk_sites.shapes,
            &mut risk_sites.strings,
            &mut risk_sites.concurrent,
        ] {
            ranges.retain(|it| !self.is_test_code(it));
        }
        risk_sites
    }
}

fn whole(bytes: Range<usize>) -> Declaration {
    Declaration {
        body: bytes.end..bytes.end,
        bytes,
    }
}

fn declaration(node: Node<'_>) -> Declaration {
    let holder = node.child_by_field_name("declarator").unwrap_or(node);
    let value = || {
        holder
            .child_by_field_name("value")
            .or_else(|| holder.child_by_field_name("right"))
    };
    // A function that is given as a value still has a signature.
    let is_function = |it: &Node<'_>| {
        ["parameters", "parameter"]
            .iter()
            .any(|field| it.child_by_field_name(field).is_some())
    };
    let body = node
        .child_by_field_name("body")
        .or_else(|| value().filter(is_function)?.child_by_field_name("body"))
        .or_else(value);
    body.map_or_else(
        || whole(node.byte_range()),
        |body| Declaration {
            bytes: node.byte_range(),
            body: body.byte_range(),
        },
    )
}

fn item_after(attribute: Node<'_>) -> Node<'_> {
    let mut following = std::iter::successors(Some(attribute), Node::next_named_sibling);
    following
        .find(|it| it.kind() != attribute.kind() && !it.is_extra())
        .unwrap_or(attribute)
}
