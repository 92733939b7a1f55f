//! Ochiai: code that the failing tests run and the passing tests do not.

use std::collections::BTreeMap;

use darner_domain::Coverage;
use darner_syntax::{TestFiles, identifiers, is_library_path, words};

use crate::failing_tests::FailingTest;
use crate::index::{Index, UnitId};

/// A failing test may run through hundreds of files; only the most suspicious are parsed.
const MOST_FILES: usize = 40;
/// What is left of the score of a method that seems to have run only to describe the failure.
const DESCRIBER: f64 = 0.05;
const LIFT: f64 = 0.6;

/// The tests that ran one line.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spectra {
    pub(crate) failing: usize,
    pub(crate) passing: usize,
    /// Ochiai's coefficient, lifted towards 1 if even the highest of any line is low. Not all the
    /// way, since coverage then says less, and the other evidence should count for more.
    pub(crate) score: f64,
}

/// Only the lines that a failing test ran.
pub(crate) type Lines = BTreeMap<u32, Spectra>;

pub(crate) fn by_function(
    index: &mut Index,
    coverage: &Coverage,
    tests: &[FailingTest],
) -> BTreeMap<UnitId, Lines> {
    let mut files: Vec<_> = by_file(coverage, index.test_files).into_iter().collect();
    files.sort_by(|(_, one), (_, other)| best(other).score.total_cmp(&best(one).score));
    let mut functions: BTreeMap<_, Lines> = BTreeMap::new();
    for (path, lines) in files.into_iter().take(MOST_FILES) {
        let units = index.units_in(path);
        for (line, runs) in lines {
            // What runs on import is charged to whichever test imports first, so it says nothing.
            let called = units.iter().rfind(|id| {
                let definition = &index.unit(**id).definition;
                !definition.is_constant
                    && (definition.body_line..=definition.end_line).contains(&line)
            });
            if let Some(id) = called.filter(|id| index.unit(**id).is_own()) {
                functions.entry(*id).or_default().insert(line, runs);
            }
        }
    }
    for (id, lines) in &mut functions {
        if only_describes_failure(index, *id, tests) {
            lines.values_mut().for_each(|runs| runs.score *= DESCRIBER);
        }
    }
    let scores = functions.values().map(|lines| best(lines).score);
    let highest = scores.fold(0.0, f64::max);
    for runs in functions.values_mut().flat_map(BTreeMap::values_mut) {
        runs.score /= highest.powf(LIFT);
    }
    functions
}

pub(crate) fn best(lines: &Lines) -> Spectra {
    let runs = lines.values().copied();
    runs.max_by(|one, other| one.score.total_cmp(&other.score))
        .unwrap_or_default()
}

/// Such a method runs in failing tests alone, which would make it the prime suspect.
fn only_describes_failure(index: &Index, id: UnitId, tests: &[FailingTest]) -> bool {
    let unit = index.unit(id);
    let name = &unit.definition.short_name;
    let language = unit.source.language();
    let is_about_it = |failing: &FailingTest| {
        let test = index.unit(failing.unit);
        let mentioned = words(&test.source.text(&test.definition.bytes));
        // Tests format many things, so that counts only in the check that failed.
        let formats = |line| {
            let check = test.source.text(&test.source.lines(line, line));
            identifiers(&check).any(|it| language.formatters.contains(&it))
        };
        words(name).iter().all(|word| mentioned.contains(word)) || failing.line.is_some_and(formats)
    };
    language.describers.contains(&name.as_str()) && !tests.iter().any(is_about_it)
}

fn by_file<'a>(coverage: &'a Coverage, test_files: &TestFiles) -> BTreeMap<&'a str, Lines> {
    let (passing, failing): (Vec<_>, Vec<_>) = coverage.tests.iter().partition(|test| test.passed);
    let mut files: BTreeMap<&str, Lines> = BTreeMap::new();
    for (path, lines) in failing.iter().flat_map(|test| &test.lines) {
        if !test_files.holds(path) && !is_library_path(path) {
            let file = files.entry(path).or_default();
            for line in lines {
                file.entry(*line).or_default().failing += 1;
            }
        }
    }
    for (path, lines) in passing.iter().flat_map(|test| &test.lines) {
        let Some(file) = files.get_mut(path.as_str()) else {
            continue;
        };
        for line in lines {
            file.entry(*line).and_modify(|runs| runs.passing += 1);
        }
    }
    for runs in files.values_mut().flat_map(BTreeMap::values_mut) {
        let product = failing.len() * (runs.failing + runs.passing);
        runs.score = runs.failing as f64 / (product as f64).sqrt();
    }
    files
}
