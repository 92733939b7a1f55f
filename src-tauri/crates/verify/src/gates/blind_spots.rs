//! Tests that do not pass with or without the patch, and so could hide what it breaks.

use std::collections::BTreeSet;

use darner_domain::TestOutcome::{Failed, Skipped};
use darner_domain::{Failure, Frame, Mention, Permission, Result, SourceTree};
use darner_syntax::{FileRole, Language};

use super::{Comparison, Proving, placed};
use crate::environmental::obstacle;
use crate::reach::{Reach, Reached};

impl Proving<'_> {
    /// The tests that fail on both sides, and that the patch makes worse.
    pub(super) fn failing_worse(
        &mut self,
        runs: &Comparison,
        reach: &Reach<'_>,
    ) -> Result<Vec<String>> {
        let failing = self.still_failing(runs, reach);
        let mut worse = failing.clone();
        worse.retain(|test| self.fails_worse(test, runs));
        if !worse.is_empty() {
            // A flaky test may fail at more than one of its lines.
            self.excuse_flaky(&mut worse, runs, self.patched)?;
        }
        match worse.is_empty() && !failing.is_empty() {
            true => self.broken_for_good(&failing, runs),
            false => Ok(worse),
        }
    }

    /// Those outside the target that fail on both sides, and could run what the patch changes.
    fn still_failing(&self, runs: &Comparison, reach: &Reach<'_>) -> Vec<String> {
        let targets = self.target_tests();
        let could_notice = |test: &&str| {
            let file = reach.file_of(Some(test), runs.after.failure_of(test));
            self.is_within(&reach.from(file.as_deref()))
        };
        let outcomes = runs.after.outcomes().into_iter();
        outcomes
            .filter(|(test, now)| *now == Failed && runs.before.outcome(test) == Some(Failed))
            .map(|(test, _)| test)
            .filter(|test| !targets.iter().any(|target| target == test))
            .filter(could_notice)
            .map(str::to_owned)
            .collect()
    }

    /// Whether a test that failed before now fails sooner, in more subtests, or with a crash where
    /// it only gave a wrong answer.
    fn fails_worse(&self, test: &str, runs: &Comparison) -> bool {
        let (Some(old), Some(new)) = (runs.before.failure_of(test), runs.after.failure_of(test))
        else {
            return false;
        };
        if runs.after.failed_parts(test) > runs.before.failed_parts(test).max(1) {
            return true;
        }
        let (Some(was), Some(is)) = (step_of(old), step_of(new)) else {
            return false;
        };
        let crashes = |failure: &Failure| {
            let innermost = failure.frames.iter().find(|it| !it.file.starts_with('/'));
            innermost.is_some_and(|frame| frame.file != is.file) && !failure.is_a_failed_check()
        };
        (&was.file, &was.function) == (&is.file, &is.function)
            && !self.changed.contains(&is.file)
            && (is.line < was.line || is.line == was.line && crashes(new) && !crashes(old))
    }

    /// A test that could run the change, but that the sandbox may keep from showing it. The answer
    /// names the test and the remedy.
    pub(super) fn blind_spot(&self, runs: &Comparison, reach: &Reach<'_>) -> Option<String> {
        let (left_out, paths) = (&self.prover.left_out, self.patched.paths());
        let read_in = |file: &String| left_out.read_by(&self.patched.text(file)?);
        let mut seen = BTreeSet::new();
        for failure in runs.after.errors().chain(runs.after.failures()) {
            let file = reach.file_of(failure.test.as_deref(), Some(failure));
            let reached = reach.from(file.as_deref());
            if !self.is_within(&reached) {
                continue;
            }
            let unseen = (reached.files.iter()).filter(|it| seen.insert((*it).clone()));
            let cause = (left_out.missed_by(failure))
                .or_else(|| obstacle(failure, &paths))
                .or_else(|| { unseen }.find_map(read_in))
                .or_else(|| unexplained(failure));
            if let Some(cause) = cause {
                let what = match (&failure.test, &file) {
                    (Some(test), _) => format!("{test} fails"),
                    (None, Some(file)) => format!("{file} cannot be loaded"),
                    (None, None) => format!("Tests cannot be loaded ({})", placed(failure)),
                };
                return Some(format!(
                    "{what} in the sandbox, with or without the patch, so it cannot show what the patch breaks. {cause}"
                ));
            }
        }
        let (mut seen, test_files) = (BTreeSet::new(), self.prover.test_files());
        let tests = runs.after.outcomes().into_keys();
        let with_tests: BTreeSet<_> = tests
            .filter_map(|it| reach.file_of(Some(it), None))
            .collect();
        let outcomes = runs.after.outcomes().into_iter();
        for (test, _) in outcomes.filter(|(_, outcome)| *outcome == Skipped) {
            let file = reach.file_of(Some(test), None);
            let Some(file) = file.filter(|file| seen.insert(file.clone())) else {
                continue;
            };
            let reached = reach.from(Some(&file));
            // Only the tests and their helpers decide whether one is skipped.
            let mut deciding = (reached.files.iter())
                .filter(|it| **it == file || test_files.holds(it) && !with_tests.contains(*it));
            let cause = deciding.find_map(|file| left_out.skips_in(&self.patched.text(file)?));
            if let Some(cause) = cause.filter(|_| self.is_within(&reached)) {
                return Some(format!(
                    "{test} is skipped in the sandbox, and may run for you. {cause}"
                ));
            }
        }
        let unnoticed = || self.unnoticed_lack(&with_tests, reach);
        if let Some(cause) = left_out.test_data(&test_files).or_else(unnoticed) {
            return Some(cause);
        }
        let family = |path: &str| Language::of(path).map(|language| language.family);
        let (file, remedy) = left_out.test_files().find(|(file, _)| {
            // One that was compiled from a tracked file holds the same tests.
            let stem = &file[..=file.rfind('.').unwrap_or_default()];
            !paths.iter().any(|path| path.starts_with(stem))
                && self.changed.iter().any(|path| family(path) == family(file))
        })?;
        Some(format!("The tests in {file} did not run. {remedy}"))
    }

    /// Something that the sandbox lacks, and without which the tests in `with_tests` pass all the
    /// same. They may then show less than the user's run does.
    fn unnoticed_lack(&self, with_tests: &BTreeSet<String>, reach: &Reach<'_>) -> Option<String> {
        let (left_out, test_files) = (&self.prover.left_out, self.prover.test_files());
        let reached = with_tests.iter().map(|file| reach.from(Some(file)));
        let reached = Vec::from_iter(reached.filter(|it| self.is_within(it)));
        let files: BTreeSet<_> = reached.iter().flat_map(|it| &it.files).collect();
        files.into_iter().find_map(|file| {
            let code = self.patched.text(file)?;
            let is_test = with_tests.contains(file) || test_files.holds(file);
            let in_new_lines = || left_out.read_by(&self.new_lines(file, &code)?);
            let cause = (left_out.passed_over_by(file, &code, is_test)).or_else(in_new_lines)?;
            Some(format!(
                "{file} may behave otherwise for you than in the sandbox. {cause}"
            ))
        })
    }

    /// The lines of `code` that the base's `file` lacks.
    fn new_lines(&self, file: &String, code: &str) -> Option<String> {
        self.changed.contains(file).then(|| {
            let old = self.prover.base().text(file).unwrap_or_default();
            let old: BTreeSet<_> = old.lines().collect();
            Vec::from_iter(code.lines().filter(|line| !old.contains(line))).join("\n")
        })
    }

    fn is_within(&self, reached: &Reached) -> bool {
        self.changed.iter().any(|path| match Language::of(path) {
            Some(language) if language.is_native() => true,
            Some(_) => {
                reached.is_open || reached.files.contains(path) || self.patched.file(path).is_none()
            }
            // Any test may read any other file.
            None => FileRole::of(path) != FileRole::Prose,
        })
    }
}

/// Tests that cannot load hide all that they would find, so the cause must plainly lie in the code.
fn unexplained(failure: &Failure) -> Option<String> {
    let is_plain = failure.test.is_some()
        || failure.frames.is_empty()
        || darner_syntax::is_error_in_code(failure)
        || failure.is_a_failed_check();
    (!is_plain).then(|| {
        format!(
            "It gives: {}\nMend that first. If it loads for you, {allow} can give the sandbox what it lacks.",
            failure.headline(), allow = Mention::Allow(Permission::Any))
    })
}

/// The line of the test itself at which it failed.
pub(super) fn step_of(failure: &Failure) -> Option<&Frame> {
    let test = failure.test.as_deref().unwrap_or_default();
    let own = || {
        failure
            .frames
            .iter()
            .rev()
            .filter(|it| !it.file.starts_with('/'))
    };
    own()
        .find(|frame| test.starts_with(&frame.file))
        .or_else(|| own().next())
}
