//! Statements, and new code laid out as they are.

use std::ops::Range;

use darner_syntax::{Kind, Node, fill};

use super::site::Site;

/// A statement that starts a line.
#[derive(Clone, Copy)]
pub(super) struct Statement<'a> {
    pub(super) block: &'a Node,
    pub(super) position: usize,
}

impl<'a> Statement<'a> {
    pub(super) fn bytes(&self) -> &'a Range<usize> {
        &self.block.items[self.position]
    }

    pub(super) fn next(&self) -> Option<Self> {
        (self.position + 1 < self.block.items.len()).then_some(Self {
            position: self.position + 1,
            ..*self
        })
    }
}

impl<'a> Site<'a> {
    /// Those within `range`, in the order of their blocks.
    pub(super) fn statements_in(&self, range: &Range<usize>) -> Vec<Statement<'a>> {
        let blocks = self
            .flow
            .iter()
            .filter(|it| it.kind == Kind::Block && darner_syntax::encloses(range, &it.bytes));
        let all = blocks.flat_map(|block| {
            (0..block.items.len()).map(move |position| Statement { block, position })
        });
        // Documentation has no nodes.
        let is_code = |it: &Range<usize>| {
            !self.source.nodes_in(it).is_empty()
                || self.text(it).starts_with(char::is_alphabetic)
                    && !self.text(it).contains(['"', '\''])
        };
        all.filter(|it| self.indent(it.bytes()).trim().is_empty() && is_code(it.bytes()))
            .collect()
    }

    pub(super) fn statements(&self) -> Vec<Statement<'a>> {
        self.statements_in(&self.bytes)
    }

    /// The innermost one that starts on or before `line` and reaches it.
    pub(super) fn statement_on(&self, line: u32) -> Option<Statement<'a>> {
        let holds = |it: &Statement| {
            (self.line(it.bytes())..=self.source.line_of(it.bytes().end)).contains(&line)
        };
        self.statements()
            .into_iter()
            .filter(holds)
            .min_by_key(|it| it.bytes().len())
    }

    /// Whether it holds no block of its own.
    pub(super) fn is_simple(&self, statement: &Range<usize>) -> bool {
        !self.flow.iter().any(|it| {
            it.kind == Kind::Block
                && it.bytes.start > statement.start
                && it.bytes.start < statement.end
        })
    }

    /// What stands before `range` on its line.
    pub(super) fn indent(&self, range: &Range<usize>) -> String {
        let line = self.line(range);
        self.text(&(self.source.lines(line, line).start..range.start))
            .into_owned()
    }

    /// A line end as the file has them, and the indent of `range`.
    pub(super) fn new_line(&self, range: &Range<usize>) -> String {
        let is_windows = self.text(&self.source.lines(1, 1)).ends_with("\r\n");
        format!(
            "{}{}",
            if is_windows { "\r\n" } else { "\n" },
            self.indent(range)
        )
    }

    /// `form` filled in, to stand at `range`. A value after a tab is indented on all of its lines.
    pub(super) fn phrase(
        &self,
        form: &str,
        values: &[(&str, &str)],
        range: &Range<usize>,
    ) -> String {
        let step = self.indent_step();
        let deeper: Vec<_> = values
            .iter()
            .map(
                |(name, value)| match form.contains(&format!("\t«{name}»")) {
                    true => (*name, indented(value, &step)),
                    false => (*name, (*value).to_owned()),
                },
            )
            .collect();
        let deeper: Vec<_> = deeper
            .iter()
            .map(|(name, value)| (*name, value.as_str()))
            .collect();
        fill(
            &form
                .replace('\t', &step)
                .replace('\n', &self.new_line(range)),
            &deeper,
        )
    }

    pub(super) fn branch(&self, condition: &str, body: &str, range: &Range<usize>) -> String {
        self.phrase(
            self.language.snippets.branch,
            &[("condition", condition), ("body", body)],
            range,
        )
    }

    fn indent_step(&self) -> String {
        let indents = self
            .flow(Kind::Block)
            .filter_map(|it| Some(self.indent(it.items.first()?)));
        let own = self.text(&self.bytes);
        let outer = own.len() - own.trim_start().len();
        let step = indents
            .filter(|it| it.trim().is_empty() && it.len() > outer)
            .min_by_key(String::len);
        step.and_then(|it| Some(it.get(outer..)?.to_owned()))
            .unwrap_or_else(|| "    ".to_owned())
    }
}

fn indented(code: &str, step: &str) -> String {
    let mut lines = code.split_inclusive('\n');
    let first = lines.next().unwrap_or_default().to_owned();
    lines.fold(first, |text, line| {
        text + if line.trim().is_empty() { "" } else { step } + line
    })
}
