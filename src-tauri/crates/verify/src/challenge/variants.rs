//! Runs copies of the failing test and of tests like it, each with one literal changed. That needs
//! no tracing, so it works in every language.

use std::collections::BTreeSet;
use std::ops::Range;

use darner_domain::{
    CallEnding, Experiment, Failure, Observation, Result, Slot, TestOutcome, TestResult, Variation,
    one_line, without_parameters,
};
use darner_git::Tree;
use darner_syntax::{encloses, identifiers};

use super::extra_tests::{ExtraRun, ExtraTest, TestSite};
use super::literals::{Literal, Value, inputs_in};
use super::neighbours::Hints;
use super::outcome::{Reader, is_a_missing_refusal, tells_what_happened};
use super::reach;
use crate::side_by_side::at_once;
use crate::{Prover, Target};

const MOST_FAILING_TESTS: usize = 2;
const MOST_PASSING_TESTS: usize = 2;
/// So many passing tests are read, to find those that call the same code.
const MOST_TESTS_READ: usize = 12;
/// For a failing test, and for a passing one.
const MOST_VARIANTS: [usize; 2] = [40, 12];
const MOST_LITERALS: [usize; 2] = [4, 2];
/// Each copy runs all cases of its test.
const MOST_CASES: usize = 400;

/// A copy of a test.
struct Variant {
    /// The number of the unchanged copy of the same test.
    control: usize,
    function: String,
    input: String,
    kind: Variation,
    slot: Option<Slot>,
    wants_a_refusal: bool,
    /// The test gets to the changed literal before the check that fails on the base.
    is_reached: bool,
    /// The changed literal is outside any call, as in a table of cases.
    is_a_row: bool,
}

#[derive(Default)]
struct Variants {
    tests: Vec<ExtraTest>,
    about: Vec<Variant>,
}

impl Prover {
    /// `first_seed` is the lowest number that no other experiment has as its seed.
    pub(crate) fn vary_tests(
        &self,
        patched: &Tree,
        target: &Target,
        first_seed: usize,
    ) -> Result<Vec<Experiment>> {
        let start = target.with_reproducer().unwrap_or(self.base());
        let Variants { tests, about } = self.variants(start, patched, target)?;
        if about.iter().all(|it| it.kind == Variation::Recorded) {
            return Ok(Vec::new());
        }
        let all = Vec::from_iter(0..tests.len());
        let run_all = |tree| self.run_extra_tests(tree, &tests, &all);
        let (before, early) = match self.has_a_free_core() {
            true => at_once(|| run_all(start), || run_all(patched).map(Some))?,
            false => (run_all(start)?, None),
        };
        let answered =
            Vec::from_iter((0..tests.len()).filter(|it| !before.results[*it].is_empty()));
        // A test with no result on the base could spoil the run for the others.
        let after = (early.filter(|_| answered == all))
            .map_or_else(|| self.run_extra_tests(patched, &tests, &answered), Ok)?;
        let hanging = match after.was_cut_short && !before.was_cut_short {
            true => self.find_a_hang(patched, &tests, &after, answered)?,
            false => None,
        };

        let test_files = self.test_files_with(patched)?;
        let readers = [&before, &after].map(|it| Reader::new(&it.tree, &test_files));
        let observe = |run: &ExtraRun, number: usize| {
            let (variant, results) = (&about[number], &run.results[number]);
            let own = Reader::new(&run.tree, &test_files);
            let reader = (readers.iter())
                .find(|it| it.reads(&run.tree))
                .unwrap_or(&own);
            let failure = telling_failure(results, &run.results[variant.control]);
            let has_run = results.iter().any(|it| it.outcome != TestOutcome::Skipped);
            has_run
                .then(|| reader.observation(failure, &tests[number].code, variant.wants_a_refusal))
        };
        // Copies may share a file or a port, and so crash each other.
        let is_a_new_crash = |number: &usize| {
            observe(&after, *number).is_some_and(|it| it.crashes())
                && observe(&before, *number).is_some_and(|it| it.returns())
        };
        if let Some(number) = (0..tests.len()).find(is_a_new_crash) {
            let alone = self.run_extra_tests(patched, &tests, &[number])?;
            if !observe(&alone, number).is_some_and(|it| it.crashes()) {
                return Ok(Vec::new());
            }
        }
        let mut experiments = Vec::new();
        for (number, variant) in about.iter().enumerate() {
            let control = variant.control;
            // A test that behaves otherwise under another name shows nothing.
            let is_sound =
                !has_failed(&after.results[control]) && !before.results[control].is_empty();
            let fails_as_the_control = has_failed(&before.results[control])
                && said(&before.results[number]) == said(&before.results[control]);
            let is_news = variant.is_reached || !fails_as_the_control;
            let old = observe(&before, number).filter(|it| is_sound && (is_news || it.crashes()));
            let new = match hanging == Some(number) {
                true => Some(Observation {
                    ending: CallEnding::Hangs,
                    result: "does not finish".to_owned(),
                    ..Observation::default()
                }),
                false => observe(&after, number),
            };
            let input = variant.input.clone();
            experiments.extend(old.zip(new).map(|(before, after)| {
                Experiment {
                    function: variant.function.clone(),
                    seed: first_seed + control,
                    variation: variant.kind,
                    slot: variant
                        .slot
                        .clone()
                        .filter(|_| tells_what_happened(&before)),
                    before: Observation {
                        may_be_of_another_case: variant.is_a_row && fails_as_the_control,
                        ..before
                    },
                    after: vec![Observation { input, ..after }],
                }
            }));
        }
        experiments.sort_by_key(|it| it.patched().input.len());
        Ok(experiments)
    }

    fn variants(&self, start: &Tree, patched: &Tree, target: &Target) -> Result<Variants> {
        let changed = reach::changed(start, patched)?;
        let hints = reach::hints(&[start, patched], &changed);
        let mut sites: Vec<(TestSite, Option<&Failure>)> = Vec::new();
        for failure in target.symptoms.failures.iter().take(MOST_TESTS_READ) {
            let is_wanted = |site: &TestSite| {
                sites.len() < MOST_FAILING_TESTS
                    && sites
                        .iter()
                        .all(|(it, _)| it.path == site.path && it.bytes != site.bytes)
            };
            let site = self.test_site(start, failure).filter(is_wanted);
            sites.extend(site.map(|it| (it, Some(failure))));
        }
        let names = Vec::from_iter(
            changed
                .iter()
                .flat_map(|(_, it)| it.rsplit('.').next())
                .map(str::to_owned),
        );
        let passing = self.tests_like(start, &sites, &names);
        sites.extend(passing.into_iter().map(|it| (it, None)));

        let mut all = Variants::default();
        for (site, failure) in &sites {
            let known = self
                .project
                .owner_of(&site.id)
                .map(|it| self.passing_tests(it));
            let cases = known
                .iter()
                .flatten()
                .filter(|it| without_parameters(it) == without_parameters(&site.id));
            let most =
                MOST_VARIANTS[usize::from(failure.is_none())].min(MOST_CASES / (cases.count() + 1));
            all.add(site, *failure, &hints, most);
        }
        Ok(all)
    }

    /// Passing tests of the same file that name what is changed, or what the failing test calls.
    fn tests_like(
        &self,
        start: &Tree,
        failing: &[(TestSite, Option<&Failure>)],
        changed: &[String],
    ) -> Vec<TestSite> {
        let Some((first, _)) = failing.first() else {
            return Vec::new();
        };
        let code = first.side.text(&first.bytes);
        let calls = inputs_in(&code, first.side.source.language())
            .into_iter()
            .filter_map(|it| it.call);
        let called = calls.filter_map(|it| identifiers(code[it].split('(').next()?).last());
        let wanted = BTreeSet::from_iter(called.chain(changed.iter().map(String::as_str)));
        let prefix = first.id.rsplit_once("::").map_or("", |it| it.0);
        let package = self.project.owner_of(&first.id);
        let mut tests = package.map(|it| self.passing_tests(it)).unwrap_or_default();
        tests.retain(|it| it.starts_with(prefix));
        tests.dedup_by(|one, other| without_parameters(one) == without_parameters(other));
        let names = [changed, &[first.name()]].concat();
        let mut found: Vec<TestSite> = Vec::new();
        for test in reach::most_alike(tests, &names)
            .iter()
            .take(MOST_TESTS_READ)
        {
            let known = || found.iter().chain(failing.iter().map(|it| &it.0));
            let site = self.site_of(start, test).filter(|site| {
                site.path == first.path
                    && known().all(|it| it.bytes != site.bytes)
                    && identifiers(&site.side.text(&site.bytes)).any(|it| wanted.contains(it))
            });
            found.extend(site);
            if found.len() == MOST_PASSING_TESTS {
                break;
            }
        }
        found
    }
}

impl Variants {
    /// The test's unchanged copy, and up to `most` changed ones.
    fn add(&mut self, site: &TestSite, failure: Option<&Failure>, hints: &Hints, most: usize) {
        let code = site.side.text(&site.bytes).into_owned();
        let name = site.name.start - site.bytes.start..site.name.end - site.bytes.start;
        let check = failure.and_then(|it| failing_statement(site, it));
        let mut literals = inputs_in(&code, site.side.source.language());
        // A list before the name may be a row of cases, which must keep its length.
        let is_a_row =
            |it: &Literal| matches!(it.value, Value::List(_)) && it.bytes.end < name.start;
        literals.retain(|it| !encloses(&it.bytes, &name) && !is_a_row(it));
        let said = failure
            .map(|it| format!("{} {}", site.id, it.message))
            .unwrap_or_default();
        literals.sort_by_cached_key(|it| {
            let line = line_around(&code, &it.bytes);
            let is_in_the_check = check
                .as_ref()
                .is_some_and(|check| encloses(check, &it.bytes));
            (
                !is_in_the_check,
                !is_the_failing_row(&code[line], &said),
                it.call.is_none(),
            )
        });
        literals.truncate(MOST_LITERALS[usize::from(failure.is_none())]);

        let first_call = literals.first().and_then(|it| it.call.clone());
        let own_call =
            first_call.filter(|it| check.as_ref().is_some_and(|check| encloses(check, it)));
        let own_call = own_call.map_or_else(|| site.name(), |it| one_line(&code[it]));
        let control = self.tests.len();
        let mut push = |literal: Option<&Literal>, written: &str, kind| {
            let replaced = literal.map_or(0..0, |it| it.bytes.clone());
            let varied = |range: Range<usize>| {
                [
                    &code[range.start..replaced.start],
                    written,
                    &code[replaced.end..range.end],
                ]
                .concat()
            };
            let shift = |at: usize| {
                if replaced.end <= at {
                    at + written.len() - replaced.len()
                } else {
                    at
                }
            };
            self.tests.push(ExtraTest {
                beside: site.id.clone(),
                imports: Vec::new(),
                code: varied(0..code.len()),
                name: shift(name.start)..shift(name.end),
            });
            self.about.push(Variant {
                control,
                function: site.name(),
                input: match literal.map(|it| it.call.clone()) {
                    Some(Some(call)) => one_line(&varied(call)),
                    Some(None) => format!(
                        "{} in {}",
                        one_line(&varied(line_around(&code, &replaced))),
                        site.name()
                    ),
                    None => own_call.clone(),
                },
                kind,
                slot: literal
                    .filter(|it| it.call.is_some() && !matches!(it.value, Value::List(_)))
                    .map(|it| Slot {
                        position: format!("{control}/{}", it.bytes.start),
                        original: code[it.bytes.clone()].to_owned(),
                    }),
                wants_a_refusal: failure.is_some_and(is_a_missing_refusal),
                is_a_row: literal.is_some_and(|it| it.call.is_none()),
                is_reached: literal.is_none()
                    || check.as_ref().is_some_and(|it| replaced.start < it.end),
            });
        };
        push(None, "", Variation::Recorded);
        // In turns, so that each literal gets its most telling neighbours.
        let mut varied = Vec::new();
        for literal in &literals {
            varied.extend(
                literal
                    .neighbours(hints)
                    .into_iter()
                    .enumerate()
                    .map(|it| (literal, it)),
            );
        }
        varied.sort_by_key(|(_, (rank, _))| *rank);
        for (literal, (_, (written, kind))) in varied.into_iter().take(most) {
            push(Some(literal), &written, kind);
        }
    }
}

/// Within the test's text. `None` inside a loop or a branch, where the order of lines says nothing.
fn failing_statement(site: &TestSite, failure: &Failure) -> Option<Range<usize>> {
    let (side, source) = (&site.side, &site.side.source);
    let frames = failure.frames.iter().filter(|it| it.file == site.path);
    let mut lines = frames.map(|it| source.lines(it.line, it.line));
    let line = lines.find(|it| darner_syntax::overlaps(it, &site.bytes))?;
    let mut statements = side.statements_of(side.body_of(&site.bytes)?);
    let statement = statements.find(|it| darner_syntax::overlaps(it, &line))?;
    let is_a_loop =
        identifiers(&side.text(statement)).any(|it| ["for", "while", "forEach"].contains(&it));
    (!is_a_loop).then(|| statement.start - site.bytes.start..statement.end - site.bytes.start)
}

fn line_around(code: &str, bytes: &Range<usize>) -> Range<usize> {
    let start = code[..bytes.start].rfind('\n').map_or(0, |it| it + 1);
    start
        ..code[bytes.end..]
            .find('\n')
            .map_or(code.len(), |it| bytes.end + it)
}

/// Whether the failure, or the name of its case, quotes a string of this line.
fn is_the_failing_row(line: &str, said: &str) -> bool {
    let mut strings = line.split(['"', '\'']).skip(1).step_by(2);
    strings.any(|it| it.len() > 1 && (said.contains(it) || said.contains(&it.replace(' ', "_"))))
}

fn has_failed(results: &[TestResult]) -> bool {
    results.iter().any(|it| it.failure.is_some())
}

fn said(results: &[TestResult]) -> BTreeSet<&str> {
    results
        .iter()
        .flat_map(|it| &it.failure)
        .map(|it| it.message.as_str())
        .collect()
}

/// Of a test with several cases, the one that the unchanged copy does not have.
fn telling_failure<'a>(results: &'a [TestResult], control: &[TestResult]) -> Option<&'a Failure> {
    let known = said(control);
    let failures = results.iter().flat_map(|it| &it.failure);
    failures.min_by_key(|it| (it.frames.is_empty(), known.contains(it.message.as_str())))
}
