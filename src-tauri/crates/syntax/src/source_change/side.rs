//! One version of a source file, with the lines in which it differs from the other.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use super::Edit;
use crate::definitions::Function;
use crate::node::{Kind, Node, encloses};
use crate::source::Source;

const LONGEST_QUOTE: usize = 70;

pub struct Side {
    pub source: Source,
    flow: Vec<Node>,
    /// The outermost ones, in source order. Every statement is held against them.
    remarks: Vec<Range<usize>>,
    /// How many blocks have each range.
    blocks: HashMap<Range<usize>, usize>,
    changed: Vec<Range<usize>>,
}

pub fn overlaps(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start.max(other.start) < one.end.min(other.end)
}

impl Side {
    pub fn parse(
        path: &str,
        bytes: &[u8],
        changed: impl IntoIterator<Item = Range<usize>>,
    ) -> Option<Self> {
        let source = Source::parse(path, bytes)?;
        let flow = source.flow();
        let (mut remarks, mut blocks) = (Vec::new(), HashMap::new());
        for node in source.nodes().iter().chain(&flow) {
            match node.kind {
                Kind::Remark => remarks.push(node.bytes.clone()),
                Kind::Block => *blocks.entry(node.bytes.clone()).or_default() += 1,
                _ => {}
            }
        }
        remarks.sort_by_key(|it| (it.start, std::cmp::Reverse(it.end)));
        remarks.dedup_by(|inner, outer| encloses(outer, inner));
        Some(Self {
            changed: changed.into_iter().collect(),
            source,
            flow,
            remarks,
            blocks,
        })
    }

    pub fn all(&self) -> Range<usize> {
        0..self.source.bytes().len()
    }

    pub fn text(&self, range: &Range<usize>) -> Cow<'_, str> {
        self.source.text(range)
    }

    /// Its first line, short enough for a sentence.
    pub fn quote(&self, range: &Range<usize>) -> String {
        let text = self.text(range);
        let line = text
            .trim()
            .lines()
            .next()
            .unwrap_or_default()
            .trim_end_matches([' ', '{', ':', ';']);
        match line.char_indices().nth(LONGEST_QUOTE) {
            Some((cut, _)) => format!("`{}…`", &line[..cut]),
            None => format!("`{line}`"),
        }
    }

    /// The text without comments and documentation.
    pub fn code(&self, range: &Range<usize>) -> String {
        let later = &self.remarks[self.remarks.partition_point(|it| it.end <= range.start)..];
        self.without(range, later.iter().take_while(|it| it.start < range.end))
    }

    /// The same without white space, which makes it comparable across layouts.
    pub fn tokens(&self, range: &Range<usize>) -> String {
        self.code(range)
            .replace(char::is_whitespace, "")
            .replace('\'', "\"")
    }

    pub fn without_tests(&self) -> String {
        self.without(
            &self.all(),
            self.source.inline_tests().iter().map(|test| &test.bytes),
        )
    }

    pub fn without<'a>(
        &self,
        range: &Range<usize>,
        parts: impl Iterator<Item = &'a Range<usize>>,
    ) -> String {
        let (mut text, mut from) = (String::new(), range.start);
        for part in parts.filter(|part| overlaps(part, range)) {
            text += &self.text(&(from..part.start.max(from)));
            from = part.end.clamp(from, range.end);
        }
        text + &self.text(&(from..range.end))
    }

    /// In source order, the outer before the inner.
    pub fn nodes(&self, kind: Kind) -> impl DoubleEndedIterator<Item = &Node> {
        self.source
            .nodes()
            .iter()
            .chain(&self.flow)
            .filter(move |node| node.kind == kind)
    }

    pub fn within(
        &self,
        range: &Range<usize>,
        kind: Kind,
    ) -> impl DoubleEndedIterator<Item = &Node> + use<'_> {
        let range = range.clone();
        self.nodes(kind)
            .filter(move |node| encloses(&range, &node.bytes))
    }

    /// The innermost.
    pub fn around(&self, range: &Range<usize>, kind: Kind) -> Option<&Node> {
        self.nodes(kind).rfind(|node| encloses(&node.bytes, range))
    }

    pub fn function_around(&self, range: &Range<usize>) -> Option<&Function> {
        let mut definitions = self.source.definitions().iter();
        definitions.rfind(|function| !function.is_constant && encloses(&function.bytes, range))
    }

    pub fn function_named(&self, name: &str) -> Option<&Function> {
        self.source
            .definitions()
            .iter()
            .find(|function| function.name == name)
    }

    /// In Python, a class's only method is a whole block too.
    pub fn body_of(&self, function: &Range<usize>) -> Option<&Node> {
        self.within(function, Kind::Block)
            .find(|block| block.bytes.start > function.start)
    }

    /// The names of a function's own parameters.
    pub fn parameters(&self, function: &Function) -> Vec<Cow<'_, str>> {
        let body = self.body_of(&function.bytes);
        let head = function.bytes.start..body.map_or(function.bytes.end, |body| body.bytes.start);
        self.within(&head, Kind::Parameter)
            .map(|parameter| self.text(&parameter.bytes))
            .collect()
    }

    /// Every statement that can run, the outer before the inner.
    pub fn statements(&self) -> impl DoubleEndedIterator<Item = &Range<usize>> {
        self.nodes(Kind::Block)
            .flat_map(|block| self.statements_of(block))
    }

    pub fn statements_of<'a>(
        &'a self,
        block: &'a Node,
    ) -> impl DoubleEndedIterator<Item = &'a Range<usize>> {
        let is_runnable = |item: &&Range<usize>| {
            let own = usize::from(block.bytes == **item);
            let is_list = self.blocks.get(*item).is_some_and(|count| *count > own);
            !self.is_remark(item) && !is_list
        };
        block
            .items
            .iter()
            .filter(is_runnable)
            .collect::<Vec<_>>()
            .into_iter()
    }

    pub fn statement_around(&self, range: &Range<usize>) -> Option<&Range<usize>> {
        let blocks = self
            .nodes(Kind::Block)
            .rev()
            .filter(|block| encloses(&block.bytes, range));
        blocks
            .flat_map(|block| &block.items)
            .find(|item| encloses(item, range))
    }

    /// Whether a statement does nothing but return, throw or leave its loop.
    pub fn is_exit(&self, statement: &Range<usize>) -> bool {
        let is_all_of_it = |node: &Node| {
            node.bytes.start == statement.start && node.bytes.end + 1 >= statement.end
        };
        let leaves = |kind| self.within(statement, kind).any(is_all_of_it);
        leaves(Kind::Return) || leaves(Kind::Jump) || leaves(Kind::Throw)
    }

    pub fn is_remark(&self, range: &Range<usize>) -> bool {
        let earlier = &self.remarks[..self.remarks.partition_point(|it| it.start <= range.start)];
        earlier.last().is_some_and(|it| encloses(it, range))
    }

    pub fn is_changed(&self, range: &Range<usize>) -> bool {
        self.changed.iter().any(|changed| overlaps(changed, range))
    }

    /// The nodes on changed lines that have no twin on the changed lines of `other`.
    pub fn unmatched(&self, other: &Self, kind: Kind) -> Vec<&Node> {
        let theirs = other
            .nodes(kind)
            .filter(|node| other.is_changed(&node.bytes));
        let mut twins: Vec<_> = theirs.map(|node| other.tokens(&node.bytes)).collect();
        let mut is_unmatched = |node: &&Node| {
            let tokens = self.tokens(&node.bytes);
            let twin = twins.iter().position(|twin| *twin == tokens);
            twin.map(|position| twins.swap_remove(position)).is_none()
        };
        self.nodes(kind)
            .filter(|node| self.is_changed(&node.bytes))
            .filter(&mut is_unmatched)
            .collect()
    }

    /// Outside comments and tests.
    pub(super) fn changed_matches(&self, idiom: &regex::bytes::Regex) -> Vec<Range<usize>> {
        let found = idiom
            .find_iter(self.source.bytes())
            .map(|found| found.range());
        found
            .filter(|range| {
                self.is_changed(range) && !self.is_remark(range) && !self.source.is_test_code(range)
            })
            .collect()
    }

    /// The edit that fails every test which reaches the statement at `start`.
    pub fn trap(&self, start: usize) -> Edit {
        let line = self.source.line_of(start);
        let lead = self.text(&(self.source.lines(line, line).start..start));
        let gap = if lead.trim().is_empty() {
            format!("\n{lead}")
        } else {
            " ".to_owned()
        };
        (
            start..start,
            (self.source.language().masking.trap.to_owned() + &gap).into_bytes(),
        )
    }

    /// The edit that makes a condition always or never hold. It is still read, so all still compiles.
    pub fn forcing(&self, condition: &Range<usize>, to: bool) -> Edit {
        let language = self.source.language();
        let (connective, constant) = match to {
            true => (language.connectives[1], language.masking.truth),
            false => (language.connectives[0], language.masking.falsehood),
        };
        (
            condition.clone(),
            format!("(({}) {connective} {constant})", self.text(condition)).into_bytes(),
        )
    }
}
