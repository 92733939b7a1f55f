//! How much the tests say about a verified patch, and whether a part of it would do.

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::Instant;

use darner_domain::{LineRun, Place, Result, Strength, TestOutcome, counted};
use darner_git::Tree;
use darner_syntax::{Hunk, Kind, Side, SourceChange, identifiers, overlaps};

use super::Proving;
use super::experiment::Experiments;
use crate::alteration::edited;
use crate::challenge::TestLines;
use crate::needs_consent;

/// Each costs a run of the tests.
const MOST_TRAPS: usize = 4;
const MOST_HUNKS: usize = 8;

impl Proving<'_> {
    /// Adds the strength of a verified patch to its evidence. It tries to drop hunks until `shrink_until`.
    pub(super) fn measure(&mut self, shrink_until: Option<Instant>) -> Result<()> {
        let Some(target) = self.target else {
            return Ok(());
        };
        let files = self.prover.source_changes(self.patched)?;
        let bench = Experiments::new(self.prover, self.patched, target, self.comparison()?);
        let lines = lines_run(&bench, &files, &self.recorded_lines)?;
        let mut droppable = Vec::new();
        if let Some(end) = shrink_until
            && let Some((tree, places)) = without_needless_hunks(&bench, &files, end)?
        {
            let mut smaller =
                self.prover
                    .through_the_gates(&tree, self.target, self.examiner, &|_| {})?;
            if smaller.evidence.is_verified() {
                smaller.measure(None)?;
                let evidence = smaller.evidence;
                (self.evidence.smaller, droppable) = (Some(Box::new((tree, evidence))), places);
            }
        }
        let mut summary = in_sentences(&lines, &droppable);
        if bench.refused() > 0 {
            summary.push(needs_consent(
                "Smaller versions of the patch were not tried.",
            ));
        }
        self.evidence.strength = Some(Strength {
            summary,
            lines,
            droppable,
            smaller: None,
        });
        Ok(())
    }
}

/// Counts the tests that run each changed statement. One that no recorded test ran is made to fail,
/// which also shows a run in another process.
fn lines_run(
    bench: &Experiments<'_>,
    files: &[SourceChange],
    recorded: &[TestLines],
) -> Result<Vec<LineRun>> {
    let (mut lines, mut traps) = (Vec::new(), Vec::new());
    for (file, hunk) in code_hunks(files) {
        let statements = first_statements(file, hunk);
        let unknown = |place| LineRun {
            place,
            tests: None,
            at_least: false,
        };
        lines.extend(statements.is_empty().then(|| unknown(file.place_of(hunk))));
        for statement in statements {
            let mut line = unknown(match hunk.added.is_empty() {
                true => file.place_of(hunk),
                false => file.place(&statement),
            });
            match recorded_runs(bench, file, &statement, recorded) {
                Some((tests, at_least)) => (line.tests, line.at_least) = (Some(tests), at_least),
                None if traps.len() < MOST_TRAPS => {
                    let trap = file.after.trap(statement.start);
                    traps.push((lines.len(), bench.altered(file, vec![trap])?));
                }
                None => {}
            }
            lines.push(line);
        }
    }
    let results = (bench.prover).in_pairs(&traps, |(_, tree)| bench.broken_in(tree))?;
    for ((position, _), broken) in traps.iter().zip(results) {
        let line = &mut lines[*position];
        line.at_least = broken.as_ref().is_some_and(|broken| !broken.is_complete);
        line.tests = broken
            .map(|broken| broken.tests.len() as u32)
            .filter(|tests| *tests > 0 || !line.at_least);
    }
    Ok(lines)
}

/// How many passing tests ran the statement, and whether others went unrecorded. `None` if a trap
/// would tell more.
fn recorded_runs(
    bench: &Experiments<'_>,
    file: &SourceChange,
    statement: &Range<usize>,
    recorded: &[TestLines],
) -> Option<(u32, bool)> {
    let (source, after) = (&file.after.source, &bench.known.after);
    let line = (file.path.clone(), source.line_of(statement.start));
    // In `if empty: return`, the line runs even where the statement does not.
    let before_it = source.text(&(source.lines(line.1, line.1).start..statement.start));
    let passes = |it: &&TestLines| after.outcome(&it.test) == Some(TestOutcome::Passed);
    let passing = recorded.iter().filter(passes);
    let tests = passing
        .clone()
        .filter(|it| it.lines.contains(&line))
        .count();
    let is_partial = passing.count() < after.count(TestOutcome::Passed);
    let is_enough = tests > 0 && !(is_partial && bench.counts_all_tests());
    (is_enough && before_it.trim().is_empty()).then_some((tests as u32, is_partial))
}

/// In each block that the hunk touches, the first statement that it changes.
pub(super) fn first_statements(file: &SourceChange, hunk: &Hunk) -> Vec<Range<usize>> {
    let side = &file.after;
    let starts_here = |statement: &&Range<usize>| {
        // Directly in a class, a statement runs when the file is loaded.
        hunk.added.contains(&statement.start) && !is_declaration(file, statement)
    };
    let blocks = side
        .nodes(Kind::Block)
        .filter(|block| overlaps(&block.bytes, &hunk.added));
    let firsts: Vec<_> = blocks
        .filter_map(|block| side.statements_of(block).find(starts_here))
        .cloned()
        .collect();
    if !firsts.is_empty() {
        return firsts;
    }
    // The hunk lies inside a statement, or only removes some: the next one stands for them.
    let rest = &side.source.bytes()[hunk.added.start..];
    let start = hunk.added.start + rest.len() - rest.trim_ascii_start().len();
    let around = side.statement_around(&(start..start + 1));
    around
        .filter(|statement| !is_declaration(file, statement))
        .cloned()
        .into_iter()
        .collect()
}

fn is_declaration(file: &SourceChange, statement: &Range<usize>) -> bool {
    let is_in_a_function = file
        .after
        .function_around(statement)
        .is_some_and(|function| function.bytes != *statement);
    file.after.around(statement, Kind::Record).is_some() && !is_in_a_function
}

/// The patched tree without each hunk that no test needs, and where those are.
fn without_needless_hunks(
    bench: &Experiments<'_>,
    files: &[SourceChange],
    end: Instant,
) -> Result<Option<(Tree, Vec<Place>)>> {
    let hunks: Vec<_> = code_hunks(files).collect();
    if !(2..=MOST_HUNKS).contains(&hunks.len()) {
        return Ok(None);
    }
    let mut dropped = BTreeSet::new();
    let tree_without = |dropped: &BTreeSet<usize>| {
        files.iter().try_fold(bench.patched.clone(), |tree, file| {
            let own = dropped
                .iter()
                .map(|position| hunks[*position])
                .filter(|(of, _)| of.path == file.path);
            edited(
                &tree,
                &file.path,
                own.map(|(_, hunk)| file.undoing(hunk)).collect(),
            )
        })
    };
    // From the end, since what a hunk uses is mostly declared above it.
    for position in (0..hunks.len()).rev().take_while(|_| Instant::now() < end) {
        let kept = (0..hunks.len()).filter(|other| *other != position && !dropped.contains(other));
        let kept: Vec<_> = kept.map(|other| hunks[other]).collect();
        if kept.is_empty() || is_entangled(hunks[position], &kept) {
            continue;
        }
        dropped.insert(position);
        let tree = tree_without(&dropped)?;
        if !(bench.look_in(&tree)?.is_still_gone() && bench.breaks_nothing(&tree)?) {
            dropped.remove(&position);
        }
    }
    let places: Vec<_> = dropped
        .iter()
        .map(|position| hunks[*position].0.place_of(hunks[*position].1))
        .collect();
    Ok(Some((tree_without(&dropped)?, places)).filter(|_| !dropped.is_empty()))
}

/// Whether it shares a name with a kept hunk that only one side of the patch has. Taking it back
/// alone could leave that name undefined on a path that no test runs.
fn is_entangled((file, hunk): (&SourceChange, &Hunk), kept: &[(&SourceChange, &Hunk)]) -> bool {
    let (added, removed) = (
        file.after.code(&hunk.added),
        file.before.code(&hunk.removed),
    );
    let patched_text = file.after.code(&file.after.all());
    let introduced: Vec<_> = identifiers(&added)
        .filter(|name| !file.knew(name))
        .collect();
    let retired: Vec<_> = identifiers(&removed)
        .filter(|name| !identifiers(&patched_text).any(|left| left == *name))
        .collect();
    let declares = |side: &Side, range: &Range<usize>, name: &str| {
        let bound = side
            .within(range, Kind::Binding)
            .any(|binding| side.text(&binding.bytes) == name);
        let mut definitions = side.source.definitions().iter();
        bound
            || definitions
                .any(|defined| defined.short_name == name && range.contains(&defined.bytes.start))
    };
    kept.iter().any(|(other, kept)| {
        identifiers(&other.after.code(&kept.added))
            .any(|name| introduced.contains(&name) && declares(&file.after, &hunk.added, name))
            || retired
                .iter()
                .any(|name| declares(&other.before, &kept.removed, name))
    })
}

/// Tests, comments and layout are not the tests' to judge.
fn code_hunks(files: &[SourceChange]) -> impl Iterator<Item = (&SourceChange, &Hunk)> {
    files
        .iter()
        .flat_map(|file| file.code_hunks().map(move |hunk| (file, hunk)))
}

fn in_sentences(lines: &[LineRun], droppable: &[Place]) -> Vec<String> {
    let mut sentences = Vec::new();
    let mut unmeasured = Vec::new();
    for LineRun {
        place,
        tests,
        at_least,
    } in lines
    {
        match tests {
            None => unmeasured.push(place.to_string()),
            Some(0) => sentences.push(format!("No test runs {place}.")),
            Some(tests) => {
                let bound = if *at_least { "at least " } else { "" };
                sentences.push(format!(
                    "{place} is run by {bound}{}.",
                    counted(*tests as usize, "test")
                ));
            }
        }
    }
    match unmeasured.as_slice() {
        [] => {}
        [only] => sentences.push(format!("Coverage is unknown for {only}.")),
        [first, rest @ ..] => sentences.push(format!(
            "Coverage is unknown for {first} and {}.",
            counted(rest.len(), "more place")
        )),
    }
    if !droppable.is_empty() {
        let places: Vec<_> = droppable.iter().map(Place::to_string).collect();
        sentences.push(format!(
            "Every gate still passes without the change at {}: it is needless, or untested.",
            places.join(", ")
        ));
    }
    sentences
}
