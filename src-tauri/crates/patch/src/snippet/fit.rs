//! How a stretch of a snippet compares with the lines that it would replace.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::hunk::{Line, Role};
use crate::lines::{indentation, is_blank, opens_scope};
use crate::nearest::{defined_name, is_revision};

pub(super) struct Fit<'a> {
    new: &'a [&'a [u8]],
    file: &'a [&'a [u8]],
    runs: Vec<MatchedLines>,
}

struct MatchedLines {
    is_kept: bool,
    old: Range<usize>,
    new: Range<usize>,
}

pub(super) fn is_same(a: &[u8], b: &[u8]) -> bool {
    a.trim_ascii_end() == b.trim_ascii_end()
}

/// Whether the line names one place in the file.
pub(super) fn is_landmark(line: &[u8], file: &[&[u8]]) -> bool {
    line.iter().any(u8::is_ascii_alphanumeric)
        && file.iter().filter(|it| is_same(it, line)).count() == 1
}

impl<'a> Fit<'a> {
    pub(super) fn of(new: &'a [&'a [u8]], file: &'a [&'a [u8]], range: Range<usize>) -> Self {
        let trimmed = |lines: &[&'a [u8]]| -> Vec<&'a [u8]> {
            lines.iter().map(|line| line.trim_ascii_end()).collect()
        };
        let mut runs: Vec<MatchedLines> = Vec::new();
        let (mut old_end, mut new_end) = (range.start, 0);
        for operation in
            capture_diff_slices(Algorithm::Myers, &trimmed(&file[range]), &trimmed(new))
        {
            let (tag, old, new) = operation.as_tag_tuple();
            let (old, new) = (old_end..old_end + old.len(), new_end..new_end + new.len());
            (old_end, new_end) = (old.end, new.end);
            runs.push(MatchedLines {
                is_kept: tag == DiffTag::Equal,
                old,
                new,
            });
        }
        Self { new, file, runs }
    }

    pub(super) fn lines(&self) -> Vec<Line> {
        let lines = self.runs.iter().flat_map(|run| {
            let (role, added) = if run.is_kept {
                (Role::Kept, 0..0)
            } else {
                (Role::Removed, run.new.clone())
            };
            let old = self.file[run.old.clone()]
                .iter()
                .map(move |line| Line::new(role, line));
            old.chain(
                self.new[added]
                    .iter()
                    .map(|line| Line::new(Role::Added, line)),
            )
        });
        lines.collect()
    }

    /// The file's lines that stay, blank ones aside.
    pub(super) fn kept(&self) -> impl Iterator<Item = usize> {
        self.written(true)
    }

    fn removed(&self) -> impl Iterator<Item = usize> {
        self.written(false)
    }

    fn written(&self, is_kept: bool) -> impl Iterator<Item = usize> {
        let runs = self.runs.iter().filter(move |run| run.is_kept == is_kept);
        runs.flat_map(|run| run.old.clone())
            .filter(|&index| !is_blank(self.file[index]))
    }

    fn added(&self) -> impl Iterator<Item = &'a [u8]> {
        let runs = self.runs.iter().filter(|run| !run.is_kept);
        runs.flat_map(|run| &self.new[run.new.clone()])
            .copied()
            .filter(|line| !is_blank(line))
    }

    /// A line outside the outermost kept ones may go only for a new form of itself: else it is one
    /// that a marker stands for.
    pub(super) fn spares_surroundings(&self) -> bool {
        let (first, last) = (self.kept().next(), self.kept().last());
        let is_outside =
            |&index: &usize| first.is_none_or(|it| index < it) || last.is_none_or(|it| index > it);
        let mut unused: Vec<&[u8]> = self.added().collect();
        self.removed().filter(is_outside).all(|index| {
            let successor = unused
                .iter()
                .position(|new| is_revision(self.file[index], new));
            successor.map(|position| unused.remove(position)).is_some()
        })
    }

    /// Whether it drops the start of a block on the word of lines that might match by chance, such
    /// as the `}` of a new function and that of the next.
    pub(super) fn swallows_block(&self) -> bool {
        let written = self.new.iter().filter(|line| !is_blank(line));
        let outermost = written.map(|line| indentation(line)).min().unwrap_or(0);
        self.removed().any(|index| {
            let (line, depth) = (self.file[index], indentation(self.file[index]));
            let is_revised = || {
                self.added().any(|new| match defined_name(line) {
                    Some(name) => defined_name(new) == Some(name),
                    None => is_revision(line, new),
                })
            };
            let is_closed_off = || {
                let mut later = self
                    .kept()
                    .filter(|&kept| kept > index)
                    .map(|kept| self.file[kept]);
                later.any(|kept| indentation(kept) <= depth && is_landmark(kept, self.file))
            };
            let is_outer = depth <= outermost || defined_name(line).is_some();
            is_outer && opens_scope(self.file, index) && !is_revised() && !is_closed_off()
        })
    }
}
