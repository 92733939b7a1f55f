//! Finding the one place in a file where a hunk belongs.

use crate::hunk::{Hunk, Line, Origin, Role};
use crate::indent::Shift;
use crate::lines::{self, content};

const LONGEST_QUOTE: usize = 200;

/// How closely the file's lines agree with the hunk's, strictest first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Likeness {
    Exact,
    ButLineEnds,
    ButTrailingSpace,
    ButIndentation,
}

pub(crate) struct Place {
    pub(crate) start: usize,
    pub(crate) likeness: Likeness,
    pub(crate) shift: Option<Shift>,
}

/// The error is the cause, as a clause.
pub(crate) fn find(hunk: &Hunk, file: &[&[u8]], origin: Origin) -> Result<Place, String> {
    use Likeness::*;
    let old = hunk.old_lines();
    if old.is_empty() {
        return without_context(hunk, file, origin);
    }
    let likenesses: &[Likeness] = match origin {
        Origin::PatchFile => &[Exact, ButLineEnds],
        Origin::Reply => &[ButLineEnds, ButTrailingSpace, ButIndentation],
    };
    for &likeness in likenesses {
        let starts: Vec<usize> = (0..file.len())
            .filter(|&start| likeness.holds(&old, &file[start..]))
            .filter(|start| !hunk.ends_file() || start + old.len() == file.len())
            .collect();
        let start = match (starts.as_slice(), hunk.stated_start) {
            ([], _) => continue,
            ([only], _) => *only,
            (_, Some(stated)) if starts.contains(&stated) => stated,
            _ => return Err(ambiguous(&starts)),
        };
        if is_applied(hunk, file, start) {
            return Err("its new lines are there already".to_owned());
        }
        let shift = (likeness == ButIndentation)
            .then(|| shift_for(hunk, &file[start..]))
            .transpose()?;
        return Ok(Place {
            start,
            likeness,
            shift,
        });
    }
    Err(mismatch(&old, file))
}

impl Likeness {
    /// Whether `found` starts with `wanted`.
    fn holds(self, wanted: &[&[u8]], found: &[&[u8]]) -> bool {
        wanted.len() <= found.len() && self.common_lines(wanted, found) == wanted.len()
    }

    fn common_lines(self, wanted: &[&[u8]], found: &[&[u8]]) -> usize {
        let pairs = wanted.iter().zip(found);
        pairs
            .take_while(|(wanted, found)| self.part(wanted) == self.part(found))
            .count()
    }

    fn part(self, line: &[u8]) -> &[u8] {
        match self {
            Self::Exact => line,
            Self::ButLineEnds => content(line),
            Self::ButTrailingSpace => line.trim_ascii_end(),
            Self::ButIndentation => line.trim_ascii(),
        }
    }
}

/// An insertion with nothing to match rests on its line number, which only a tool gets right.
fn without_context(hunk: &Hunk, file: &[&[u8]], origin: Origin) -> Result<Place, String> {
    let (start, likeness) = match hunk.stated_start {
        _ if file.is_empty() => (0, Likeness::Exact),
        Some(start) if origin == Origin::PatchFile && start <= file.len() => {
            (start, Likeness::ButLineEnds)
        }
        _ => return Err("it quotes no lines to show where it belongs".to_owned()),
    };
    Ok(Place {
        start,
        likeness,
        shift: None,
    })
}

/// An insertion with context on one side only would otherwise apply again and again.
fn is_applied(hunk: &Hunk, file: &[&[u8]], start: usize) -> bool {
    let (old, new) = (hunk.old_lines(), hunk.new_lines());
    let is_added = |line: Option<&Line>| line.is_some_and(|it| it.role == Role::Added);
    let is_at = |start: usize| Likeness::ButLineEnds.holds(&new, &file[start..]);
    let appended = is_added(hunk.lines.last()) && is_at(start);
    let prepended = is_added(hunk.lines.first())
        && (start + old.len())
            .checked_sub(new.len())
            .is_some_and(is_at);
    hunk.lines.iter().all(|line| line.role != Role::Removed) && (appended || prepended)
}

fn shift_for(hunk: &Hunk, found: &[&[u8]]) -> Result<Shift, String> {
    let old = hunk.old_lines();
    Shift::between(&old, found)
        .filter(|shift| !shift.is_doubtful(&old, &hunk.new_lines()))
        .ok_or_else(|| "it is indented differently from the file".to_owned())
}

fn ambiguous(starts: &[usize]) -> String {
    format!(
        "its lines occur in {} places, first at lines {} and {}, and nothing says which is meant",
        starts.len(),
        starts[0] + 1,
        starts[1] + 1
    )
}

/// Shows where the nearest text parts from the hunk.
fn mismatch(old: &[&[u8]], file: &[&[u8]]) -> String {
    // Whole or not at all, since half a secret would escape redaction.
    let quote = |line: &[u8]| match line.len() {
        ..=LONGEST_QUOTE => format!("`{}`", lines::text(line)),
        length => format!("a line of {length} bytes"),
    };
    let agreeing = |start: usize| Likeness::ButLineEnds.common_lines(old, &file[start..]);
    let nearest = (0..file.len())
        .rev()
        .map(|start| (start, agreeing(start)))
        .max_by_key(|it| it.1);
    let (start, agreed) = nearest.unwrap_or_default();
    match (old.get(agreed), file.get(start + agreed)) {
        (None, _) => "it expects the file to end after its lines".to_owned(),
        (Some(wanted), Some(found)) if agreed > 0 => format!(
            "it expects {} at line {}, where the file has {}",
            quote(wanted),
            start + agreed + 1,
            quote(found)
        ),
        (Some(wanted), _) => format!("the file does not have {} there", quote(wanted)),
    }
}
