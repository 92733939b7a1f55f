//! Records the calls that tests make on their way to a change, so that they can be varied.

mod input;
mod lines;
mod replay;
mod vary;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::Duration;

use darner_domain::{Error, ErrorCode, Result, SourceTree};
use darner_git::Tree;
use darner_syntax::{identifiers, is_library_path};
use darner_toolchains::{Caller, Package, Selection, Watched, usual_quote};
use input::Input;
pub(crate) use lines::TestLines;

use super::reach::{self, Changed};
use crate::test_body::own_name;
use crate::{Prover, Target, needs_consent};

const MOST_TESTS: usize = 60;
const MOST_FUNCTIONS: usize = 5;
/// In seconds, on top of a few times what the failing tests take. What is recorded by then is used.
const TIME_TO_RECORD: f64 = 15.0;
const SLOWDOWN: f64 = 5.0;
const NOT_AVAILABLE: &str = "Comparing behaviour is available only for Python and JavaScript, \
    with a test runner that Darner knows.";

/// The calls that the tests make on their way to some patches.
pub struct Recording {
    package: usize,
    watched: Watched,
    limit: Duration,
    quote: char,
    /// For each function, with those of the failing tests first.
    calls: Vec<Vec<Input>>,
    /// Of the first patch. Empty where the adapter cannot tell.
    pub(crate) lines: Vec<TestLines>,
    /// For each patch.
    pub changed: Vec<Changed>,
    /// Where a regression test belongs.
    pub test_file: String,
}

impl Recording {
    fn is_of_a_failing_test(&self, input: &Input) -> bool {
        (input.moment.as_ref()).is_some_and(|(test, _)| self.watched.failing.contains(test))
    }
}

impl Prover {
    /// Runs the tests near the target on the first of `patched`, where they get to their end. An
    /// error with the code `NotFound` says why nothing was recorded.
    pub fn record_calls(&self, patched: &[&Tree], target: &Target) -> Result<Recording> {
        let start = target.with_reproducer().unwrap_or(self.base());
        let changed =
            (patched.iter().map(|it| reach::changed(start, it))).collect::<Result<Vec<_>>>()?;
        let test_files = self.test_files();
        let mut all: Changed = changed.iter().flatten().cloned().collect();
        all.retain(|(file, _)| !test_files.holds(file));
        let found = all.iter().find_map(|(file, _)| self.caller_for(file));
        let (Some((position, package, caller)), Some(tree)) = (found, patched.first()) else {
            return Err(nothing_recorded(NOT_AVAILABLE));
        };
        if !self.may_experiment() {
            let why = needs_consent("No made-up inputs were tried.");
            return Err(nothing_recorded(&why));
        }
        let (test_file, tests) = (self.tests_near(position, tree, target, &all))
            .ok_or_else(|| nothing_recorded("No test of the changed code was found."))?;
        let text = tree.text(&test_file).unwrap_or_default();
        let failing = target.symptoms.tests();
        let mut sources = tree.paths();
        let test_files = self.test_files_with(tree)?;
        sources
            .retain(|it| package.holds_source(it) && !test_files.holds(it) && !is_library_path(it));
        let watched = Watched {
            leading: reach::leading_to(tree, &all, &text, |it| package.holds_source(it)),
            failing: package.share_of(&failing),
            changed: all,
            sources,
        };
        let usual = self.known_seconds(&failing);
        let limit = Duration::from_secs_f64(TIME_TO_RECORD + usual * SLOWDOWN);
        let lines = self.with_tree(tree, |workspace| {
            caller.record(&self.shell(workspace, package, limit), &watched, &tests)
        })?;
        self.cancel.check()?;
        let mut recording = Recording {
            package: position,
            watched,
            limit: limit * 2,
            quote: usual_quote(&text),
            calls: Vec::new(),
            lines: lines::lines_in(&lines, &package.folder),
            changed,
            test_file,
        };
        recording.calls = calls_in(&lines, &recording);
        match recording.calls.is_empty() {
            true => Err(nothing_recorded(
                "No call was recorded that leads to the change.",
            )),
            false => Ok(recording),
        }
    }

    /// How long these tests took on the base, if they were run alone.
    pub(super) fn known_seconds(&self, tests: &[String]) -> f64 {
        let plan = self.plan_for(tests);
        plan.iter()
            .flat_map(|step| self.known.get(step))
            .map(|it| it.seconds)
            .sum()
    }

    pub(crate) fn caller_for(&self, file: &str) -> Option<(usize, &Package, &dyn Caller)> {
        let packages = self.project.packages.iter().enumerate();
        let (position, package) = packages
            .filter(|(_, it)| it.holds_source(file))
            .max_by_key(|(_, it)| (it.folder.len(), it.toolchain.caller().is_some()))?;
        Some((position, package, package.toolchain.caller()?))
    }

    /// The failing test's file, or else one that names what is changed; and the failing tests, with
    /// those of that file that are most like them.
    fn tests_near(
        &self,
        position: usize,
        tree: &Tree,
        target: &Target,
        changed: &Changed,
    ) -> Option<(String, Selection)> {
        let (package, test_files) = (
            &self.project.packages[position],
            self.test_files_with(tree).ok()?,
        );
        let is_test_file = |path: &String| test_files.holds(path) && package.holds_source(path);
        let names_change = |path: &String| {
            let text = tree.text(path).unwrap_or_default();
            let mut names = changed.iter().flat_map(|(_, name)| name.rsplit('.').next());
            names.any(|name| identifiers(&text).any(|it| it == name))
        };
        let failing = target.symptoms.tests();
        let file = (failing.iter().map(|test| before_name(test).to_owned()))
            .find(|path| is_test_file(path) && tree.file(path).is_some())
            .or_else(|| (tree.paths().into_iter().filter(is_test_file)).find(names_change))?;
        let mut others = self.passing_tests(position);
        others.retain(|test| before_name(test) == file);
        let names =
            (failing.iter().map(|it| own_name(it))).chain(changed.iter().map(|it| it.1.clone()));
        let mut tests = [
            failing.clone(),
            reach::most_alike(others, &Vec::from_iter(names)),
        ]
        .concat();
        tests.truncate(MOST_TESTS);
        Some(match package.share_of(&tests) {
            none if none.is_empty() => (file, Selection::All),
            tests => (file, Selection::Tests(tests)),
        })
    }
}

fn before_name(test: &str) -> &str {
    test.split("::").next().unwrap_or(test)
}

/// The functions that the failing tests call come first, and then those that are changed.
fn calls_in(lines: &str, recording: &Recording) -> Vec<Vec<Input>> {
    let mut inputs: Vec<Input> = (BTreeSet::from_iter(lines.lines()).into_iter())
        .flat_map(serde_json::from_str)
        .collect();
    inputs.sort_by_cached_key(|it| (!recording.is_of_a_failing_test(it), it.size()));
    let (mut by_function, mut seen) = (BTreeMap::<_, Vec<Input>>::new(), HashSet::new());
    for input in inputs {
        if seen.insert(input.identity()) {
            let place = (input.file.clone(), input.function());
            by_function.entry(place).or_default().push(input);
        }
    }
    let mut all = Vec::from_iter(by_function);
    all.sort_by_key(|(place, calls)| {
        let is_changed = recording.watched.changed.contains(place);
        (!recording.is_of_a_failing_test(&calls[0]), !is_changed)
    });
    all.into_iter()
        .take(MOST_FUNCTIONS)
        .map(|it| it.1)
        .collect()
}

fn nothing_recorded(why: &str) -> Error {
    Error::new(ErrorCode::NotFound, why, "Compare the diffs.")
}
