//! What a patch puts at stake, read from the syntax of both its sides.

mod concurrency;
mod data;
mod doubts;
mod expected_value;
mod interface;
mod tokens;
mod undoing;

use std::ops::Range;

use darner_domain::{File, Place, RiskFact, RiskFacts, RiskLine, SourceTree, Strength};
use darner_syntax::{FileRole, RiskSites, Side, SourceChange, TestFiles, hunks, overlaps};
pub use doubts::doubts;
pub(crate) use doubts::fitted_value;

use crate::Evidence;

const MOST_LINES_OF_A_FACTOR: usize = 12;
/// For a change that no run has shown to be covered or not.
const UNMEASURED: f64 = 0.5;

/// One side of a changed source file.
struct View<'a> {
    file: &'a SourceChange,
    side: &'a Side,
    risk_sites: RiskSites,
    /// The lines of code that this side alone has.
    changed: Vec<Range<usize>>,
    is_old: bool,
}

/// A line, and how much it counts.
type Mark = (f64, RiskLine);

pub fn risk_facts(
    base: &dyn SourceTree,
    patched: &dyn SourceTree,
    changed: &[String],
    test_files: &TestFiles,
    evidence: &Evidence,
) -> RiskFacts {
    let mut found = RiskFacts::default();
    let [mut interface, mut data, mut cover, mut concurrency] = <[Vec<Mark>; 4]>::default();
    for path in changed {
        let (old, new) = (base.file(path), patched.file(path));
        let [before, after] = [&old, &new].map(|it| it.as_ref().map_or(&[][..], |it| &it.bytes));
        let (role, place) = (test_files.role_of(path), first_change(path, before, after));
        found
            .bars
            .extend(bar(path, role, old.as_ref(), new.as_ref()));
        let whole_file = |score, reason: &str| mark(score, place.clone(), reason);
        match role {
            FileRole::Data => data.push(whole_file(1.0, "It is a schema or a migration.")),
            FileRole::Interface => interface.push(whole_file(1.0, "It defines an interface.")),
            _ => {}
        }
        match SourceChange::between(path, before, after) {
            _ if matches!(role, FileRole::Test | FileRole::Prose) => {}
            Some(file) => {
                let views = [View::of(&file, false), View::of(&file, true)];
                interface.extend(interface::marks(&views));
                data.extend(views.iter().flat_map(data::marks));
                concurrency.extend(views.iter().flat_map(concurrency::marks));
                cover.extend(uncovered(&file, evidence.strength.as_ref()));
            }
            None => {
                cover.push(whole_file(UNMEASURED, "Coverage is unknown."));
                if role == FileRole::Other {
                    found
                        .bars
                        .push(format!("{path} is not source code that Darner can score."));
                }
            }
        }
        found.files.push(place);
    }
    found.bars.extend(
        evidence
            .unsteady
            .first()
            .map(|test| format!("{test} is flaky.")),
    );
    let share_uncovered = cover.iter().map(|it| it.0).sum::<f64>() / cover.len().max(1) as f64;
    RiskFacts {
        interface: gravest(interface),
        data: gravest(data),
        // An empty sum is negative zero.
        cover: RiskFact {
            score: share_uncovered.abs(),
            ..gravest(cover)
        },
        concurrency: gravest(concurrency),
        ..found
    }
}

fn bar(path: &str, role: FileRole, old: Option<&File>, new: Option<&File>) -> Option<String> {
    match new {
        None => Some(format!("It deletes {path}.")),
        _ if role == FileRole::Build => Some(format!("{path} is a CI, build or dependency file.")),
        Some(new) if new.mode != old.map_or(File::regular("").mode, |it| it.mode) => {
            Some(format!("It changes the mode of {path}."))
        }
        Some(_) => None,
    }
}

/// One for each changed statement.
fn uncovered(file: &SourceChange, strength: Option<&Strength>) -> Vec<Mark> {
    let unmeasured = |place: Place, score| mark(score, place, "Coverage is unknown.");
    let Some(strength) = strength else {
        return file
            .code_hunks()
            .map(|hunk| unmeasured(file.place_of(hunk), 1.0))
            .collect();
    };
    let own = strength
        .lines
        .iter()
        .filter(|it| it.place.file == file.path);
    own.map(|line| match line.tests {
        None => unmeasured(line.place.clone(), UNMEASURED),
        Some(tests) => mark(
            f64::from(tests == 0),
            line.place.clone(),
            "No test runs it.",
        ),
    })
    .collect()
}

fn mark(score: f64, place: Place, reason: &str) -> Mark {
    (
        score,
        RiskLine {
            place,
            reason: darner_redact::redact(reason),
        },
    )
}

/// The highest score, with one reason for each line.
fn gravest(mut marks: Vec<Mark>) -> RiskFact {
    marks.retain(|it| it.0 > 0.0);
    marks.sort_by(|one, other| other.0.total_cmp(&one.0));
    let mut fact = RiskFact {
        score: marks.first().map_or(0.0, |it| it.0),
        lines: Vec::new(),
    };
    for (_, line) in marks {
        let is_known = |known: &RiskLine| {
            (&known.place.file, known.place.line) == (&line.place.file, line.place.line)
        };
        if fact.lines.len() < MOST_LINES_OF_A_FACTOR && !fact.lines.iter().any(is_known) {
            fact.lines.push(line);
        }
    }
    fact
}

fn first_change(path: &str, before: &[u8], after: &[u8]) -> Place {
    let first = hunks(before, after).into_iter().next();
    let same = &after[..first.as_ref().map_or(0, |it| it.added.start)];
    Place {
        file: path.to_owned(),
        line: same.split(|byte| *byte == b'\n').count() as u32,
        removed: first.is_some_and(|it| it.added.is_empty()),
    }
}

impl<'a> View<'a> {
    fn of(file: &'a SourceChange, is_old: bool) -> Self {
        let side = if is_old { &file.before } else { &file.after };
        let own = file
            .code_hunks()
            .map(|it| if is_old { &it.removed } else { &it.added });
        Self {
            file,
            side,
            risk_sites: side.source.risk_sites(&file.path),
            changed: own.cloned().collect(),
            is_old,
        }
    }

    fn is_changed(&self, range: &Range<usize>) -> bool {
        self.changed.iter().any(|it| overlaps(it, range)) && !self.side.is_remark(range)
    }

    /// At the first changed line of `range`.
    fn mark(&self, score: f64, range: &Range<usize>, reason: &str) -> Mark {
        let place = if self.is_old {
            self.file.old_place(range)
        } else {
            self.file.place(range)
        };
        mark(score, place, reason)
    }
}

#[cfg(test)]
mod tests;
