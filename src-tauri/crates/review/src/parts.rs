//! A change as a model reads it: in whole functions, with their callers, and in as many parts as it takes.

use std::ops::Range;

use darner_domain::{name_of, tokens_in};
use darner_syntax::{Function, functions};

use crate::FileChange;
use crate::change::anchor;

/// Around a change that is in no function.
const LINES_AROUND: usize = 5;
/// Of a longer function, only this much around each change is shown.
const LONGEST_FUNCTION: usize = 200;
/// A change outside any function can affect the whole file, so one up to this long is shown whole.
const LONGEST_WHOLE_FILE: usize = 120;
/// In characters. A longer line goes on in the next row.
const LONGEST_ROW: usize = 400;
/// Shown again at the start of the next part.
const OVERLAP: usize = 8;

/// Lines of one file that hold a change.
#[derive(Clone)]
pub struct Section {
    pub path: String,
    /// The indices of its lines.
    lines: Range<usize>,
    heading: String,
    rows: Vec<String>,
    /// Each a heading with its code.
    pub callers: Vec<String>,
}

/// What one request shows.
#[derive(Clone, Default)]
pub struct Part {
    sections: Vec<Section>,
    room: u32,
}

/// The outermost that hold a changed line.
pub fn enclosing_functions(file: &FileChange) -> Vec<Function> {
    let mut found = functions(&file.path, file.new_text.as_bytes());
    let mut end = 0;
    found.retain(|it| {
        let lines = it.start_line..=it.end_line;
        let is_changed = file.hunks.iter().any(|(_, new)| {
            anchor(new) <= *lines.end() && anchor(new).max(new.end as u32) >= *lines.start()
        });
        let is_kept = is_changed && it.start_line > end;
        end = if is_kept { it.end_line } else { end };
        is_kept
    });
    found
}

/// `hide` takes the secrets out of a text, and leaves each line in its place.
pub fn sections(file: &FileChange, hide: &dyn Fn(&str) -> String) -> Vec<Section> {
    let [old, new] = [&file.old_text, &file.new_text].map(|it| hide(it));
    let [old, new] = [&old, &new].map(|it| Vec::from_iter(it.lines()));
    let whole = enclosing_functions(file)
        .into_iter()
        .map(|it| it.start_line as usize - 1..it.end_line as usize);
    let around = |added: &Range<usize>, lines| added.start.saturating_sub(lines)..added.end + lines;
    let mut wanted: Vec<_> = file
        .hunks
        .iter()
        .map(|(_, added)| around(added, LINES_AROUND))
        .collect();
    let is_top_level = |line: usize| {
        new.get(line).is_some_and(|it| !it.trim().is_empty())
            && !whole.clone().any(|it| it.contains(&line))
    };
    if new.len() <= LONGEST_WHOLE_FILE
        && file
            .hunks
            .iter()
            .any(|(_, added)| added.clone().any(is_top_level))
    {
        wanted.push(0..new.len());
    }
    for function in whole {
        let inside = file
            .hunks
            .iter()
            .filter(|(_, added)| function.contains(&added.start));
        match function.len() <= LONGEST_FUNCTION {
            true => wanted.push(function),
            false => wanted.extend(
                inside
                    .map(|(_, added)| around(added, LONGEST_FUNCTION / 4))
                    .chain(std::iter::once(function.start..function.start + 1)),
            ),
        }
    }
    // A change of mode alone has no lines.
    wanted.extend(wanted.is_empty().then_some(0..LINES_AROUND));
    wanted.sort_by_key(|it| it.start);
    wanted.dedup_by(|next, kept| {
        let joins = next.start <= kept.end;
        kept.end = if joins {
            kept.end.max(next.end)
        } else {
            kept.end
        };
        joins
    });
    let section = |lines: Range<usize>| {
        let mut rows = Vec::new();
        for at in lines.start..lines.end.min(new.len() + 1) {
            let next = file.hunks.partition_point(|(_, added)| added.end < at);
            let near = || file.hunks[next..].iter().take(2);
            for (removed, _) in near().filter(|(_, added)| added.start == at) {
                rows.extend(
                    removed
                        .clone()
                        .filter_map(|it| old.get(it))
                        .flat_map(|it| rows_of(None, '-', it)),
                );
            }
            let mark = if near().any(|(_, added)| added.contains(&at)) {
                '+'
            } else {
                ' '
            };
            rows.extend(
                new.get(at)
                    .into_iter()
                    .flat_map(|it| rows_of(Some(at + 1), mark, it)),
            );
        }
        Section {
            path: file.path.clone(),
            heading: heading(file),
            lines,
            rows,
            callers: Vec::new(),
        }
    };
    wanted.into_iter().map(section).collect()
}

/// Lines `first` to `last` of a text, under a heading.
pub fn numbered(heading: &str, text: &str, first: u32, last: u32) -> String {
    let lines = (1..)
        .zip(text.lines())
        .filter(|(number, _)| (first as usize..=last as usize).contains(number));
    fenced(
        heading,
        &Vec::from_iter(lines.flat_map(|(number, line)| rows_of(Some(number), ' ', line))),
    )
}

fn heading(file: &FileChange) -> String {
    let mode = |it: &darner_domain::File| name_of(format!("{:?}", it.mode).to_lowercase());
    let what = match (file.old.as_ref().map(mode), file.new.as_ref().map(mode)) {
        (None, None) => " (a submodule, which moves to another commit)".to_owned(),
        (None, Some(new)) => format!(" (a new {new} file)"),
        (_, None) => " (deleted)".to_owned(),
        (Some(old), Some(new)) if old != new => format!(" (was {old}, is now {new})"),
        _ => String::new(),
    };
    format!("{}{what}", file.path)
}

fn rows_of(number: Option<usize>, mark: char, line: &str) -> Vec<String> {
    let (number, letters) = (
        number.map(|it| it.to_string()).unwrap_or_default(),
        Vec::from_iter(line.chars()),
    );
    let pieces = letters
        .chunks(LONGEST_ROW)
        .chain(letters.is_empty().then_some(&[][..]));
    pieces
        .map(|it| format!("{number:>5} {mark} {}\n", String::from_iter(it)))
        .collect()
}

fn fenced(heading: &str, rows: &[String]) -> String {
    format!("## {heading}\n\n````\n{}````\n\n", rows.concat())
}

impl Section {
    pub fn holds(&self, line: u32) -> bool {
        self.lines.contains(&(line as usize).saturating_sub(1))
    }

    fn tokens(&self) -> u32 {
        tokens_in(&fenced(&self.heading, &self.rows))
    }

    fn split(self, room: u32) -> Vec<Self> {
        if self.tokens() <= room || self.rows.len() < 2 {
            return vec![self];
        }
        let (half, overlap) = (self.rows.len() / 2, OVERLAP.min(self.rows.len() / 8));
        let halves = [&self.rows[..half], &self.rows[half - overlap..]];
        halves
            .into_iter()
            .flat_map(|rows| {
                Self {
                    rows: rows.to_vec(),
                    heading: self.heading.clone(),
                    path: self.path.clone(),
                    lines: self.lines.clone(),
                    callers: self.callers.clone(),
                }
                .split(room)
            })
            .collect()
    }
}

impl Part {
    /// Every row of `sections` is in one at least. A quarter of `tokens` is left for callers.
    pub fn all(sections: Vec<Section>, tokens: u32) -> Vec<Self> {
        let (mut parts, room) = (Vec::<Self>::new(), tokens * 3 / 4);
        for section in sections.into_iter().flat_map(|it| it.split(room)) {
            match parts
                .last_mut()
                .filter(|it| it.tokens() + section.tokens() <= room)
            {
                Some(part) => part.sections.push(section),
                None => parts.push(Self {
                    sections: vec![section],
                    room: tokens,
                }),
            }
        }
        parts
    }

    /// For a model that could not take it whole. `None` when it cannot shrink.
    pub fn halved(&self) -> Option<Vec<Self>> {
        Some(Self::all(self.sections.clone(), self.tokens() * 3 / 4)).filter(|it| it.len() > 1)
    }

    pub fn code(&self) -> String {
        self.sections
            .iter()
            .map(|it| fenced(&it.heading, &it.rows))
            .collect()
    }

    /// As many as fit.
    pub fn callers(&self) -> String {
        let (mut shown, mut left) = (String::new(), self.room.saturating_sub(self.tokens()));
        for caller in self.sections.iter().flat_map(|it| &it.callers) {
            if tokens_in(caller) <= left && !shown.contains(caller) {
                left -= tokens_in(caller);
                shown += caller;
            }
        }
        shown
    }

    pub fn paths(&self) -> String {
        let mut paths = Vec::from_iter(self.sections.iter().map(|it| it.path.as_str()));
        paths.dedup();
        paths.join(", ")
    }

    fn tokens(&self) -> u32 {
        self.sections.iter().map(Section::tokens).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::change_of;

    fn parts(old: &str, new: &str, tokens: u32) -> Vec<Part> {
        Part::all(
            sections(&change_of("a.py", old, new).files[0], &str::to_owned),
            tokens,
        )
    }

    #[test]
    fn a_change_is_shown_in_its_whole_function() {
        let function = |last: &str| format!("def f(a):\n{}    {last}\n", "    a += 1\n".repeat(20));
        let code = parts(&function("return a"), &function("return -a"), 8000)[0].code();
        assert!(
            code.contains("    1   def f(a):\n")
                && code.contains("      -     return a\n   22 +     return -a\n"),
            "{code}"
        );
    }

    #[test]
    fn a_change_outside_any_function_is_shown_with_its_whole_short_file() {
        let old = format!("{}LIMIT = 2\n", "\n".repeat(20));
        assert!(
            parts(&old, &format!("LIMIT = 1\n{old}"), 8000)[0]
                .code()
                .contains("LIMIT = 2")
        );
    }

    #[test]
    fn a_large_change_is_split_and_loses_no_line() {
        let lines = |name: &str| {
            (0..900)
                .map(|it| format!("    {name}_{it}_ = {it}\n"))
                .collect::<Vec<_>>()
                .concat()
        };
        let long = format!("    text = '{}end_of_it'\n", "x".repeat(20_000));
        let parts = parts(
            &format!("def f():\n{}", lines("old")),
            &format!("def f():\n{}{long}", lines("new")),
            1000,
        );
        let shown: String = parts.iter().map(Part::code).collect();
        assert!(parts.iter().all(|it| tokens_in(&it.code()) <= 1000));
        assert!((0..900).all(
            |it| shown.contains(&format!("old_{it}_")) && shown.contains(&format!("new_{it}_"))
        ));
        assert!(shown.contains("end_of_it") && parts[0].halved().is_some());
    }
}
