//! What could go into a pack, in the order of its usefulness.

use darner_domain::{Failure, SourceTree, Suspect, tokens_in};
use darner_syntax::{SyntaxCache, is_library_path};

use super::neighbours::Neighbours;
use crate::declarations::Declarations;
use crate::index::{Index, UnitId};
use crate::{failing_tests, stack};

const LEADING_SUSPECTS: usize = 3;
const LIKELY_SUSPECTS: usize = 6;
const MOST_SUSPECTS: usize = 10;
const MOST_FAILURES: usize = 3;
const MOST_FRAMES: usize = 4;
const LONGEST_HEAD: u32 = 60;
const LINES_AROUND: u32 = 12;
/// In tokens. A longer outline keeps only what the other pieces name.
const LONGEST_OUTLINE: u32 = 500;

#[derive(Clone)]
pub(super) struct Piece {
    pub(super) path: String,
    pub(super) role: String,
    pub(super) body: Body,
}

#[derive(Clone, PartialEq)]
pub(super) enum Body {
    /// `focus` is the line to keep when the rest does not fit.
    Lines {
        first: u32,
        last: u32,
        focus: u32,
    },
    Text(String),
}

impl Body {
    pub(super) fn lines(&self) -> Option<(u32, u32)> {
        match self {
            Self::Lines { first, last, .. } => Some((*first, *last)),
            Self::Text(_) => None,
        }
    }

    pub(super) fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Lines { .. } => None,
        }
    }
}

struct Gatherer<'a> {
    tree: &'a dyn SourceTree,
    index: Index<'a>,
    pieces: Vec<Piece>,
}

pub(super) fn by_usefulness(
    tree: &dyn SourceTree,
    test_files: &darner_syntax::TestFiles,
    cache: SyntaxCache,
    failures: &[Failure],
    suspects: &[Suspect],
    breaking: &[(String, String)],
) -> Vec<Piece> {
    let mut index = Index::new(tree, test_files, cache);
    let declarations = &mut Declarations::new(tree);
    let failures = &failures[..failures.len().min(MOST_FAILURES)];
    let leading = &suspects[..suspects.len().min(LEADING_SUSPECTS)];
    let tests: Vec<_> = failures
        .iter()
        .map(|it| failing_tests::find(&mut index, declarations, it))
        .collect();
    let near = Neighbours::of(&mut index, declarations, leading);
    let mut all = Gatherer {
        tree,
        index,
        pieces: Vec::new(),
    };

    all.suspects(suspects, 0..1);
    for test in tests.iter().take(1).flatten() {
        all.unit(test.unit, "failing test");
    }
    all.suspects(suspects, 1..LEADING_SUSPECTS);
    for (path, diff) in breaking {
        all.add(
            path,
            "the change that brought the failure",
            Body::Text(diff.clone()),
        );
    }
    leading.iter().take(1).for_each(|best| all.head(&best.file));
    near.constants
        .iter()
        .for_each(|id| all.unit(*id, "used by a suspect"));
    failures.iter().for_each(|failure| all.frames(failure));
    for (caller, callee) in &near.callers {
        all.unit(*caller, &format!("calls {callee}"));
    }
    all.suspects(suspects, LEADING_SUSPECTS..LIKELY_SUSPECTS);
    near.upstream
        .iter()
        .for_each(|path| all.outline(path, "outline of a file that uses the suspects"));
    near.downstream
        .iter()
        .for_each(|path| all.outline(path, "outline of a file that the suspects use"));
    for test in tests.iter().skip(1).flatten() {
        all.unit(test.unit, "failing test");
    }
    leading.iter().for_each(|it| all.head(&it.file));
    near.callees
        .iter()
        .for_each(|id| all.unit(*id, "used by a suspect"));
    all.suspects(suspects, LIKELY_SUSPECTS..MOST_SUSPECTS);
    leading
        .iter()
        .take(1)
        .for_each(|best| all.outline(&best.file, "outline"));
    all.pieces
}

impl Gatherer<'_> {
    fn add(&mut self, path: &str, role: &str, body: Body) {
        let is_same = |it: &Piece| {
            it.path == path && it.body.lines() == body.lines() && it.body.text() == body.text()
        };
        if !self.pieces.iter().any(is_same) {
            self.pieces.push(Piece {
                path: path.to_owned(),
                role: role.to_owned(),
                body,
            });
        }
    }

    fn suspects(&mut self, suspects: &[Suspect], ranks: std::ops::Range<usize>) {
        for (suspect, rank) in suspects.iter().zip(1..).take(ranks.end).skip(ranks.start) {
            let (mut first, mut last) = (suspect.start_line, suspect.end_line);
            let focus = suspect.lines.first().map_or(first, |it| it.line);
            if first == last {
                (first, last) = (
                    first.saturating_sub(2).max(1),
                    self.within(&suspect.file, last + 2),
                );
            }
            self.add(
                &suspect.file,
                &format!("suspect {rank}"),
                Body::Lines { first, last, focus },
            );
        }
    }

    fn unit(&mut self, id: UnitId, role: &str) {
        let unit = self.index.unit(id);
        let (first, last) = (unit.definition.start_line, unit.definition.end_line);
        self.add(
            &unit.path.clone(),
            role,
            Body::Lines {
                first,
                last,
                focus: first,
            },
        );
    }

    fn frames(&mut self, failure: &Failure) {
        let role = "named in the failure";
        let mut positions = stack::positions(failure);
        positions
            .retain(|(path, line)| !is_library_path(path) && self.within(path, *line) == *line);
        for (path, line) in positions.into_iter().take(MOST_FRAMES) {
            match self.index.definition_at(path, line) {
                Some(id) => self.unit(id, role),
                None => {
                    let first = line.saturating_sub(LINES_AROUND).max(1);
                    let last = self.within(path, line + LINES_AROUND);
                    self.add(
                        path,
                        role,
                        Body::Lines {
                            first,
                            last,
                            focus: line,
                        },
                    );
                }
            }
        }
    }

    /// From the first import or constant to the first function.
    fn head(&mut self, path: &str) {
        let Some(source) = self.index.source(path) else {
            return;
        };
        let definitions = source.definitions();
        let Some(end) = definitions
            .iter()
            .find(|it| !it.is_constant)
            .map(|it| it.start_line)
        else {
            return;
        };
        let imports = source
            .imports()
            .iter()
            .map(|it| source.line_of(it.bytes.start));
        let first = imports
            .chain(definitions.iter().map(|it| it.start_line))
            .min()
            .unwrap_or(end);
        if first < end {
            let last = (end - 1).min(first + LONGEST_HEAD);
            self.add(
                path,
                "start of the file",
                Body::Lines {
                    first,
                    last,
                    focus: first,
                },
            );
        }
    }

    fn outline(&mut self, path: &str, role: &str) {
        let Some(source) = self.index.source(path) else {
            return;
        };
        let mut outline = source.outline(|_| true);
        if tokens_in(&outline) > LONGEST_OUTLINE {
            let named = self.names_so_far();
            let constructors = source.language().constructors;
            outline = source.outline(|it| {
                let makes_named = constructors.contains(&&*it.short_name)
                    && it.owner.as_ref().is_some_and(|owner| named.contains(owner));
                makes_named
                    || named.contains(&it.short_name) && !constructors.contains(&&*it.short_name)
            });
        }
        if !outline.is_empty() {
            self.add(path, role, Body::Text(outline));
        }
    }

    fn names_so_far(&mut self) -> std::collections::BTreeSet<String> {
        let mut names = std::collections::BTreeSet::new();
        for piece in self.pieces.iter().take(1 + LEADING_SUSPECTS) {
            if let (Some((first, last)), Some(source)) =
                (piece.body.lines(), self.index.source(&piece.path))
            {
                let nodes = source.nodes_in(&source.lines(first, last)).iter();
                let ranges = nodes.filter_map(|node| node.reference().or(node.name.as_ref()));
                names.extend(ranges.map(|range| source.text(range).into_owned()));
            }
        }
        names
    }

    /// `line`, or the file's last if it has fewer.
    fn within(&self, path: &str, line: u32) -> u32 {
        let length = self.tree.text(path).map_or(0, |text| text.lines().count());
        line.min(length as u32)
    }
}
