//! Runs the base and its patches on the calls that tests make, and on calls like them. No proof
//! rests on it.

mod input;
mod reach;
mod replay;
mod vary;

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use darner_domain::{
    Error, ErrorCode, Example, File, Patch, Remedy, Result, SourceTree, TestOutcome,
};
use darner_git::Tree;
use darner_syntax::{identifiers, is_test_path};
use darner_toolchains::{Caller, Package, Selection, usual_quote};
pub(crate) use input::Input;
use reach::Changed;
use serde_json::Value;

use crate::{NEEDS_CONSENT, Prover, Target};

const MOST_TESTS: usize = 60;
const MOST_FUNCTIONS: usize = 5;
const MOST_SEEDS: usize = 12;
const MOST_SUGGESTIONS: usize = 20;
const NOT_AVAILABLE: &str = "Comparing behaviour is available only for Python and JavaScript, \
    with a test runner that Darner knows.";

/// The calls that the tests make on their way to some patches.
pub struct Recording {
    package: usize,
    has_one_number_type: bool,
    quote: char,
    /// For each function, the changed ones first.
    seeds: Vec<Vec<Input>>,
    suggested: Vec<Input>,
    /// For each patch.
    pub changed: Vec<Changed>,
    /// Where a regression test belongs.
    pub test_file: String,
}

impl Recording {
    /// Each function that was called, after its file.
    pub fn functions(&self) -> Vec<(String, String)> {
        let first = self.seeds.iter().flat_map(|seeds| seeds.first());
        first.map(|it| (it.file.clone(), it.function())).collect()
    }

    /// Adds a call with these arguments, which are taken as data, if the tests call `function`.
    pub fn suggest(&mut self, function: &str, arguments: &[Value]) {
        let mut seeds = self.seeds.iter().flatten();
        let seed = seeds.find(|it| it.function() == function);
        let seed = seed.filter(|_| self.suggested.len() < MOST_SUGGESTIONS);
        (self.suggested).extend(seed.map(|it| it.with_literals(arguments)));
    }
}

impl Prover {
    /// Runs the tests near the target on the first of `patched`, where they get to their end. The
    /// error says why there is nothing to compare.
    pub fn record_calls(
        &self,
        patched: &[&Tree],
        target: &Target,
        deadline: Instant,
    ) -> Result<Recording> {
        let start = target.with_reproducer().unwrap_or(self.base());
        let changed =
            (patched.iter().map(|it| reach::changed(start, it))).collect::<Result<Vec<_>>>()?;
        let all: Changed = changed.iter().flatten().cloned().collect();
        let found = all.iter().find_map(|(file, _)| self.caller_for(file));
        let (Some((position, package, caller)), Some(tree)) = (found, patched.first()) else {
            return Err(nothing_to_compare(NOT_AVAILABLE));
        };
        let (test_file, tests) = (self.tests_near(position, tree, target, &all))
            .ok_or_else(|| nothing_to_compare("No test of the changed code was found."))?;
        let text = tree.text(&test_file).unwrap_or_default();
        let watched = reach::leading_to(tree, &all, &text, |it| package.holds_source(it));
        if !self.may_experiment() {
            let why = format!("No made-up inputs were tried. {NEEDS_CONSENT}");
            return Err(nothing_to_compare(&why));
        }
        let limit = time_until(deadline);
        let lines = self.with_tree(tree, |workspace| {
            let shell = self.shell(workspace, package, limit);
            caller.record(&shell, &watched, &tests)
        })?;
        self.cancel.check()?;
        let seeds = seeds_in(&lines, &all);
        if seeds.is_empty() {
            return Err(nothing_to_compare(
                "No call was recorded that leads to the change and has plain data as arguments.",
            ));
        }
        Ok(Recording {
            package: position,
            has_one_number_type: caller.has_one_number_type(),
            quote: usual_quote(&text),
            seeds,
            suggested: Vec::new(),
            changed,
            test_file,
        })
    }

    /// `patched`, with a test of `example` at the end of `test_file`.
    pub fn with_regression_test(
        &self,
        patched: &Tree,
        test_file: &str,
        function: &str,
        example: &Example,
    ) -> Result<Tree> {
        let cannot = || {
            Error::new(
                ErrorCode::Stale,
                format!("No test can be added to {test_file}."),
                (
                    "Repair it again, to compare the patches on the files as they are now.",
                    Remedy::Fix,
                ),
            )
        };
        let (.., caller) = self.caller_for(test_file).ok_or_else(cannot)?;
        let File { bytes, mode } = patched.file(test_file).ok_or_else(cannot)?;
        let text = String::from_utf8(bytes).map_err(|_| cannot())?;
        let mut longer =
            caller.with_test(test_file, &text.replace("\r\n", "\n"), function, example);
        if text.contains("\r\n") {
            longer = longer.replace('\n', "\r\n");
        }
        let bytes = longer.into_bytes();
        let files = [(test_file.to_owned(), Some(File { bytes, mode }))].into();
        self.formatted(&patched.patched(&Patch { files })?)
    }

    /// Whether a test that `tested` adds to `patched` is run, and passes.
    pub fn passes_more_tests(&self, patched: &Tree, tested: &Tree) -> Result<bool> {
        let plan = self.scope(&patched.changed_paths(tested)?, &[])?.plan;
        let reference = self.base_tests(&plan)?;
        let passing = |tree: &Tree| -> Result<usize> {
            let changed = self.base().changed_paths(tree)?;
            for (package, _) in &plan {
                self.build(tree, *package, &changed)?;
            }
            Ok(self
                .run_tests(tree, &plan, &reference)?
                .count(TestOutcome::Passed))
        };
        Ok(passing(tested)? > passing(patched)?)
    }

    fn caller_for(&self, file: &str) -> Option<(usize, &Package, &dyn Caller)> {
        let packages = self.project.packages.iter().enumerate();
        let (position, package) = packages
            .filter(|(_, it)| it.holds_source(file))
            .max_by_key(|(_, it)| (it.folder.len(), it.toolchain.caller().is_some()))?;
        Some((position, package, package.toolchain.caller()?))
    }

    /// The failing test's file, or else one that names what is changed; and its tests.
    fn tests_near(
        &self,
        position: usize,
        tree: &Tree,
        target: &Target,
        changed: &Changed,
    ) -> Option<(String, Selection)> {
        let package = &self.project.packages[position];
        let mut tests = package.share_of(&target.symptoms.tests());
        let suite = self.known.get(&(position, Selection::All));
        tests.extend(suite.iter().flat_map(|run| {
            package.share_of(&run.report.tests.keys().cloned().collect::<Vec<_>>())
        }));
        let file_of = |test: &str| format!("{}{}", package.folder, before_name(test));
        let is_test_file = |path: &String| is_test_path(path) && package.holds_source(path);
        let names_change = |path: &String| {
            let text = tree.text(path).unwrap_or_default();
            let mut names = changed.iter().flat_map(|(_, name)| name.rsplit('.').next());
            names.any(|name| identifiers(&text).any(|it| it == name))
        };
        let failing = target.symptoms.tests();
        let file = (failing.iter().map(|test| before_name(test).to_owned()))
            .find(|path| is_test_file(path) && tree.file(path).is_some())
            .or_else(|| (tree.paths().into_iter().filter(is_test_file)).find(names_change))?;
        let mut seen = BTreeSet::new();
        tests.retain(|test| file_of(test) == file && seen.insert(test.clone()));
        tests.truncate(MOST_TESTS);
        Some(match tests.is_empty() {
            true => (file, Selection::All),
            false => (file, Selection::Tests(tests)),
        })
    }
}

fn before_name(test: &str) -> &str {
    test.split("::").next().unwrap_or(test)
}

fn seeds_in(lines: &str, changed: &Changed) -> Vec<Vec<Input>> {
    let mut by_function: BTreeMap<_, Vec<Input>> = BTreeMap::new();
    for line in BTreeSet::from_iter(lines.lines()) {
        if let Ok(input) = serde_json::from_str::<Input>(line) {
            let place = (input.file.clone(), input.function());
            let key = (!changed.contains(&place), place);
            by_function.entry(key).or_default().push(input);
        }
    }
    let wanted = by_function.into_values().take(MOST_FUNCTIONS);
    wanted.map(|it| vary::spread(it, MOST_SEEDS)).collect()
}

fn time_until(deadline: Instant) -> Duration {
    deadline.saturating_duration_since(Instant::now())
}

fn nothing_to_compare(why: &str) -> Error {
    Error::new(ErrorCode::NotFound, why, "Compare the diffs.")
}
