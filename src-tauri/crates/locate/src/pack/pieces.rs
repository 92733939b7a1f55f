//! What could go into a pack, in the order of its usefulness.

use darner_domain::{Failure, FailureKind, SourceTree, Suspect, tokens_in};
use darner_syntax::{SyntaxCache, is_library_path};

use super::neighbours::Neighbours;
use crate::declarations::Declarations;
use crate::index::{Index, UnitId};
use crate::{failing_tests, stack};

const LEADING_SUSPECTS: usize = 3;
const LIKELY_SUSPECTS: usize = 6;
const MOST_SUSPECTS: usize = 10;
/// Of the best suspect's score. Above this, a suspect is a real rival.
const CLOSE: f64 = 0.7;
/// Above this, a short one is worth its few tokens.
const NEAR: f64 = 0.4;
const MOST_FAILURES: usize = 3;
const MOST_FRAMES: usize = 10;
const LINES_AROUND: u32 = 12;
/// In tokens. A longer outline keeps only what the other pieces name.
const LONGEST_OUTLINE: u32 = 300;
/// In tokens, these are the most that is shown of one piece, by its role.
const SHORT: u32 = 200;
const MEDIUM: u32 = 400;
const LONG: u32 = 800;
const WHOLE: u32 = u32::MAX;

#[derive(Clone)]
pub(super) struct Piece {
    pub(super) path: String,
    pub(super) role: String,
    /// Of its function or constant.
    pub(super) name: Option<String>,
    pub(super) body: Body,
    /// In tokens. Longer lines are narrowed to their focus.
    pub(super) longest: u32,
    /// Other pieces are shown only while the pack is small.
    pub(super) is_needed: bool,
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
    /// For the pieces that are added next.
    are_needed: bool,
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
        are_needed: true,
    };

    all.suspects(suspects, 0..1, |_, _| Some(WHOLE));
    for (test, failure) in tests.iter().zip(failures).take(1) {
        test.iter().for_each(|it| all.test(it.unit, failure));
    }
    // A frame is shown by its own line, so that no step of the traceback is missing.
    failures.iter().for_each(|failure| all.frames(failure));
    all.suspects(suspects, 1..LIKELY_SUSPECTS, |share, tokens| {
        (share >= CLOSE || share >= NEAR && tokens <= SHORT).then_some(LONG)
    });
    for (path, diff) in breaking {
        all.add(
            path,
            "the change that brought the failure",
            Body::Text(diff.clone()),
            WHOLE,
        );
    }
    leading.iter().take(1).for_each(|best| all.head(&best.file));
    near.constants
        .iter()
        .for_each(|id| all.unit(*id, "used by a suspect", None, MEDIUM));
    // Where nothing was run, as in a build error, the types and signatures are the evidence.
    all.are_needed = failures.iter().any(|it| it.kind == FailureKind::BuildError);
    for (caller, callee) in &near.callers {
        let focus = all.first_mention(*caller, callee);
        all.unit(*caller, &format!("calls {callee}"), focus, MEDIUM);
    }
    near.callees
        .iter()
        .for_each(|id| all.unit(*id, "used by a suspect", None, MEDIUM));
    all.suspects(suspects, 1..LEADING_SUSPECTS, |_, _| Some(MEDIUM));
    leading
        .iter()
        .take(1)
        .for_each(|best| all.outline(&best.file, "outline"));
    near.downstream
        .iter()
        .for_each(|path| all.outline(path, "outline of a file that the suspects use"));
    all.are_needed = false;
    near.upstream
        .iter()
        .for_each(|path| all.outline(path, "outline of a file that uses the suspects"));
    for (test, failure) in tests.iter().zip(failures).skip(1) {
        test.iter().for_each(|it| all.test(it.unit, failure));
    }
    all.suspects(suspects, LEADING_SUSPECTS..MOST_SUSPECTS, |_, _| {
        Some(MEDIUM)
    });
    all.pieces
}

impl Gatherer<'_> {
    fn add(&mut self, path: &str, role: &str, body: Body, longest: u32) {
        self.add_named(path, (role, None), body, longest);
    }

    /// The same lines are added again only to show another place in them.
    fn add_named(
        &mut self,
        path: &str,
        (role, name): (&str, Option<&str>),
        body: Body,
        longest: u32,
    ) {
        let is_same = |it: &Piece| {
            it.path == path
                && (it.body == body && it.longest >= longest
                    || it.longest == WHOLE
                        && it.body.lines().is_some()
                        && it.body.lines() == body.lines())
        };
        if !self.pieces.iter().any(is_same) {
            self.pieces.push(Piece {
                path: path.to_owned(),
                role: role.to_owned(),
                name: name.filter(|it| !it.is_empty()).map(str::to_owned),
                is_needed: self.are_needed,
                body,
                longest,
            });
        }
    }

    /// `longest` is given a suspect's share of the best score and its tokens. With `None`, it is passed over.
    fn suspects(
        &mut self,
        suspects: &[Suspect],
        ranks: std::ops::Range<usize>,
        longest: impl Fn(f64, u32) -> Option<u32>,
    ) {
        for (suspect, rank) in suspects.iter().zip(1..).take(ranks.end).skip(ranks.start) {
            let (mut first, mut last) = (suspect.start_line, suspect.end_line);
            let focus = suspect.lines.first().map_or(first, |it| it.line);
            if first == last {
                (first, last) = (
                    first.saturating_sub(2).max(1),
                    self.within(&suspect.file, last + 2),
                );
            }
            let tokens = tokens_in(&super::lines_of(self.tree, &suspect.file, (first, last)));
            if let Some(longest) = longest(suspect.score / suspects[0].score, tokens) {
                let role = (&*format!("suspect {rank}"), Some(&*suspect.function));
                self.add_named(
                    &suspect.file,
                    role,
                    Body::Lines { first, last, focus },
                    longest,
                );
            }
        }
    }

    fn unit(&mut self, id: UnitId, role: &str, focus: Option<u32>, longest: u32) {
        let unit = self.index.unit(id).clone();
        let (first, last) = (unit.definition.start_line, unit.definition.end_line);
        let focus = focus.unwrap_or(unit.definition.body_line.clamp(first, last));
        self.add_named(
            &unit.path,
            (role, Some(&unit.definition.name)),
            Body::Lines { first, last, focus },
            longest,
        );
    }

    fn test(&mut self, id: UnitId, failure: &Failure) {
        let unit = self.index.unit(id);
        let failed = stack::positions(failure)
            .into_iter()
            .find(|(path, line)| *path == unit.path && unit.holds(*line));
        self.unit(id, "failing test", failed.map(|it| it.1), LONG);
    }

    fn first_mention(&self, id: UnitId, name: &str) -> Option<u32> {
        let unit = self.index.unit(id);
        let mut references = unit.nodes().iter().filter_map(|it| it.reference());
        references
            .find(|it| unit.source.text(it) == name)
            .map(|it| unit.source.line_of(it.start))
    }

    fn frames(&mut self, failure: &Failure) {
        let role = "named in the failure";
        let (mut positions, mut seen) =
            (stack::positions(failure), std::collections::HashSet::new());
        positions.retain(|it| {
            seen.insert(*it) && !is_library_path(it.0) && self.within(it.0, it.1) == it.1
        });
        for (depth, (path, line)) in positions.into_iter().take(MOST_FRAMES).enumerate() {
            match self.index.definition_at(path, line) {
                Some(id) => self.unit(id, role, Some(line), if depth == 0 { LONG } else { SHORT }),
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
                        MEDIUM,
                    );
                }
            }
        }
    }

    /// The imports before the first function, so that a patch can add one.
    fn head(&mut self, path: &str) {
        let Some(source) = self.index.source(path) else {
            return;
        };
        let function = source.definitions().iter().find(|it| !it.is_constant);
        let end = function.map_or(usize::MAX, |it| it.bytes.start);
        let mut imports = source.imports().iter().filter(|it| it.bytes.end <= end);
        if let Some(import) = imports.next() {
            let first = source.line_of(import.bytes.start);
            let last = source.line_of(imports.next_back().unwrap_or(import).bytes.end - 1);
            self.add(
                path,
                "imports",
                Body::Lines {
                    first,
                    last,
                    focus: first,
                },
                MEDIUM,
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
            self.add(path, role, Body::Text(outline), WHOLE);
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
