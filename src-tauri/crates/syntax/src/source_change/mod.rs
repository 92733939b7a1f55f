//! A changed source file, read as syntax on both sides of the patch.

mod side;

use std::hash::Hash;
use std::ops::Range;

use darner_domain::{Place, SourceTree};
pub use side::{Side, overlaps};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::masking::MaskingPatterns;
use crate::node::{Kind, Node};
use crate::spelling::identifiers;
use crate::test_files::TestFiles;

/// Generated and minified files are larger, and slow to parse.
const LARGEST_FILE: usize = 2 << 20;

pub struct SourceChange {
    pub path: String,
    /// Empty for a new file.
    pub before: Side,
    pub after: Side,
    pub hunks: Vec<Hunk>,
    is_test: bool,
}

/// Adjoining changed lines, as bytes of each side. Either may be empty.
#[derive(Clone, PartialEq)]
pub struct Hunk {
    pub removed: Range<usize>,
    pub added: Range<usize>,
}

impl SourceChange {
    pub fn of_paths(
        base: &dyn SourceTree,
        patched: &dyn SourceTree,
        paths: Vec<String>,
        test_files: &TestFiles,
    ) -> Vec<Self> {
        let read = |path: String| {
            let after = patched.file(&path)?.bytes;
            let before = base.file(&path).map(|file| file.bytes).unwrap_or_default();
            Some(Self {
                is_test: test_files.holds(&path),
                ..Self::between(&path, &before, &after)?
            })
        };
        paths.into_iter().filter_map(read).collect()
    }

    /// `None` for a file that is too large, or in a language without a table.
    pub fn between(path: &str, before: &[u8], after: &[u8]) -> Option<Self> {
        let hunks = (after.len() <= LARGEST_FILE).then(|| hunks(before, after))?;
        Some(Self {
            before: Side::parse(path, before, hunks.iter().map(|hunk| hunk.removed.clone()))?,
            after: Side::parse(path, after, hunks.iter().map(|hunk| hunk.added.clone()))?,
            path: path.to_owned(),
            hunks,
            is_test: false,
        })
    }

    /// Those that change more than tests, comments and layout.
    pub fn code_hunks(&self) -> impl Iterator<Item = &Hunk> {
        let lines = |code: String| -> Vec<String> {
            let lines = code.lines().map(str::trim_end);
            lines
                .filter(|line| !line.is_empty())
                .map(str::to_owned)
                .collect()
        };
        let is_code = move |hunk: &&Hunk| {
            let mut tests = self.after.source.inline_tests().iter();
            lines(self.before.code(&hunk.removed)) != lines(self.after.code(&hunk.added))
                && !tests.any(|test| {
                    test.bytes.start < hunk.added.end && hunk.added.start < test.bytes.end
                })
        };
        self.hunks
            .iter()
            .filter(|_| !self.is_test_file())
            .filter(is_code)
    }

    pub fn is_test_file(&self) -> bool {
        self.is_test
    }

    pub fn masking(&self) -> &'static MaskingPatterns {
        self.after.source.language().masking
    }

    /// What the patch wrote or changed of a kind, outside tests. What it only moved is left out.
    pub fn written(&self, kind: Kind) -> Vec<&Node> {
        let mut nodes = self.after.unmatched(&self.before, kind);
        nodes.retain(|node| !self.after.source.is_test_code(&node.bytes));
        nodes
    }

    /// What it removed or changed, likewise.
    pub fn gone(&self, kind: Kind) -> Vec<&Node> {
        let mut nodes = self.before.unmatched(&self.after, kind);
        nodes.retain(|node| !self.before.source.is_test_code(&node.bytes));
        nodes
    }

    /// The matches in added code whose text the file did not hold as often before.
    pub fn new_matches(&self, idiom: &regex::bytes::Regex) -> Vec<Range<usize>> {
        let mut old = self.before.changed_matches(idiom);
        let mut found = self.after.changed_matches(idiom);
        found.retain(|range| {
            let same = old
                .iter()
                .position(|was| self.before.text(was) == self.after.text(range));
            same.map(|position| old.remove(position)).is_none()
        });
        found
    }

    /// Whether the base's file, tests apart, had this name anywhere.
    pub fn knew(&self, name: &str) -> bool {
        identifiers(&self.before.without_tests()).any(|known| known == name)
    }

    /// Whether the statement or expression at `range` of the patched file was there before.
    pub fn kept(&self, range: &Range<usize>) -> bool {
        !self.after.is_changed(range)
            || self
                .before
                .tokens(&self.before.all())
                .contains(&self.after.tokens(range))
    }

    /// Where a position that the patch did not change lay in the base's file.
    pub fn old_offset(&self, offset: usize) -> Option<usize> {
        let earlier = self.hunks.iter().rfind(|hunk| hunk.added.start <= offset);
        earlier.map_or(Some(offset), |hunk| {
            Some(hunk.removed.end + offset.checked_sub(hunk.added.end)?)
        })
    }

    pub fn hunk_at(&self, range: &Range<usize>) -> Option<&Hunk> {
        self.hunks.iter().find(|hunk| overlaps(&hunk.added, range))
    }

    /// The edit of the patched file that takes a hunk back.
    pub fn undoing(&self, hunk: &Hunk) -> Edit {
        (
            hunk.added.clone(),
            self.before.source.bytes()[hunk.removed.clone()].to_vec(),
        )
    }

    /// The first added line within `range` of the patched file, or else its first line.
    pub fn place(&self, range: &Range<usize>) -> Place {
        let start = self
            .hunk_at(range)
            .map_or(range.start, |hunk| hunk.added.start.max(range.start));
        Place {
            file: self.path.clone(),
            line: self.after.source.line_of(start),
            removed: false,
        }
    }

    /// The same, for the base's file.
    pub fn old_place(&self, range: &Range<usize>) -> Place {
        let hunk = self
            .hunks
            .iter()
            .find(|hunk| overlaps(&hunk.removed, range));
        let start = hunk.map_or(range.start, |hunk| hunk.removed.start.max(range.start));
        Place {
            file: self.path.clone(),
            line: self.before.source.line_of(start),
            removed: true,
        }
    }

    pub fn place_of(&self, hunk: &Hunk) -> Place {
        match hunk.added.is_empty() {
            true => self.old_place(&hunk.removed),
            false => self.place(&hunk.added),
        }
    }
}

/// Bytes of a file, and what replaces them.
pub type Edit = (Range<usize>, Vec<u8>);

pub fn hunks(before: &[u8], after: &[u8]) -> Vec<Hunk> {
    let [old, new] = [before, after].map(|bytes| {
        bytes
            .split_inclusive(|byte| *byte == b'\n')
            .collect::<Vec<_>>()
    });
    let bytes_of = |lines: &[&[u8]], range: Range<usize>| {
        let offset = |line| lines[..line].iter().map(|line| line.len()).sum::<usize>();
        offset(range.start)..offset(range.end)
    };
    changed_ranges(&old, &new)
        .into_iter()
        .map(|(removed, added)| Hunk {
            removed: bytes_of(&old, removed),
            added: bytes_of(&new, added),
        })
        .collect()
}

/// Each range of `old` that differs, with the range of `new` that takes its place.
pub fn changed_ranges<T: Ord + Hash>(old: &[T], new: &[T]) -> Vec<(Range<usize>, Range<usize>)> {
    let mut found: Vec<(Range<usize>, Range<usize>)> = Vec::new();
    // Counted here, since an empty side of a change does not always tell its own place.
    let (mut old_end, mut new_end) = (0, 0);
    for change in capture_diff_slices(Algorithm::Patience, old, new) {
        let old = old_end..old_end + change.old_range().len();
        let new = new_end..new_end + change.new_range().len();
        (old_end, new_end) = (old.end, new.end);
        match found.last_mut() {
            _ if change.tag() == DiffTag::Equal => {}
            Some(last) if (last.0.end, last.1.end) == (old.start, new.start) => {
                (last.0.end, last.1.end) = (old.end, new.end);
            }
            _ => found.push((old, new)),
        }
    }
    found
}
