//! Cuts the lines of one program into blocks.

use std::collections::VecDeque;
use std::sync::LazyLock;

use darner_domain::pattern;
use regex::RegexSet;

use super::folder::WorkingFolder;
use super::formats::{Block, FORMATS, Format, resumes};
use super::signs::{SIGNS, Sign, failed_check_in};
use super::tally::Tally;
use crate::text::clipped;

/// No tool's own wording lies further along a line.
const LINE_READ: usize = 4 << 10;
/// An error's message stands this close above its frames.
const LINES_REMEMBERED: usize = 24;
/// Of a longer block, the middle is dropped.
const LONGEST_BLOCK: usize = 256 << 10;

fn sources() -> impl Iterator<Item = &'static str> {
    let openings = FORMATS.iter().map(|format| format.opens);
    openings.chain(SIGNS.iter().map(|(_, source)| *source))
}

// Nearly every line matches nothing, which one search can tell.
pattern!(
    ANY = &sources()
        .map(|it| format!("(?:{it})"))
        .collect::<Vec<_>>()
        .join("|")
);
static WHICH: LazyLock<RegexSet> =
    LazyLock::new(|| RegexSet::new(sources()).expect("valid built-in patterns"));

#[derive(Default)]
pub(super) struct Stream {
    /// The Go package or the task whose tests it holds, where the log keeps them apart.
    package: String,
    folder: WorkingFolder,
    open: Option<(&'static Format, Block)>,
    /// The block above `before`. It is not read yet, as a line may still resume it.
    paused: Option<(&'static Format, Block)>,
    /// The latest lines that are in no block.
    before: VecDeque<String>,
}

impl Stream {
    pub(super) fn of_package(package: &str) -> Self {
        Self {
            package: package.to_owned(),
            ..Self::default()
        }
    }

    /// `folder` is what the task's name says of where it runs.
    pub(super) fn of_task(task: &str, folder: &str) -> Self {
        Self {
            folder: WorkingFolder::of_task(folder),
            ..Self::of_package(task)
        }
    }

    /// Whether the open block has taken the line.
    fn goes_on(&mut self, line: &str) -> bool {
        if let Some((format, block)) = &mut self.open {
            if (format.continues)(block, line) {
                extend(&mut block.text, line);
                return true;
            }
            self.paused = self.open.take();
        }
        false
    }

    /// For a line that seems to be another stream's, but may be a logger's heading for a trace in
    /// this one. Says whether a block has taken it.
    pub(super) fn overhear(&mut self, line: &str, tally: &mut Tally) -> bool {
        let line = clipped(line, LINE_READ).trim_end();
        let is_taken = self.goes_on(line);
        if !is_taken {
            self.remember(line, tally);
        }
        is_taken
    }

    pub(super) fn line(&mut self, line: &str, tally: &mut Tally) {
        let line = clipped(line, LINE_READ).trim_end();
        if self.goes_on(line) {
            return;
        }
        self.folder.notice(line);
        if let Some((format, mut block)) = self.paused.take_if(|(format, _)| resumes(format, line))
        {
            self.before
                .drain(..)
                .for_each(|it| extend(&mut block.text, &it));
            extend(&mut block.text, line);
            return self.open = Some((format, block));
        }
        let first_match = ANY
            .is_match(line)
            .then(|| WHICH.matches(line).iter().next())
            .flatten();
        if first_match.is_some() {
            self.close(tally);
        }
        match first_match {
            Some(index) if index < FORMATS.len() => {
                let block = Block {
                    before: self.before.drain(..).collect(),
                    text: line.to_owned(),
                    folder: self.folder.current(),
                };
                return self.open = Some((FORMATS[index], block));
            }
            Some(index) => {
                tally.passes.line(&self.package, line);
                tally.sign(SIGNS[index - FORMATS.len()].0, line);
            }
            None => {}
        }
        self.remember(line, tally);
    }

    fn remember(&mut self, line: &str, tally: &mut Tally) {
        let is_full = self.before.len() == LINES_REMEMBERED;
        if is_full {
            self.close(tally);
        }
        let mut kept = self.before.pop_front_if(|_| is_full).unwrap_or_default();
        line.clone_into(&mut kept);
        self.before.push_back(kept);
    }

    pub(super) fn close(&mut self, tally: &mut Tally) {
        if let Some((format, block)) = self.open.take().or_else(|| self.paused.take()) {
            let found = (format.read)(&block);
            if found.is_empty()
                && let Some(line) = failed_check_in(&block.text)
            {
                tally.sign(Sign::CheckFailed, line);
            }
            found
                .into_iter()
                .for_each(|it| tally.add(&self.package, it.in_folder(block.folder.as_ref())));
        }
    }
}

fn extend(text: &mut String, line: &str) {
    if text.len() > LONGEST_BLOCK {
        let line_end = |near: usize| clipped(text, near).rfind('\n').unwrap_or_default();
        text.replace_range(
            line_end(LONGEST_BLOCK / 4)..line_end(LONGEST_BLOCK * 3 / 4),
            "\n[…]",
        );
    }
    text.push('\n');
    text.push_str(line);
}
