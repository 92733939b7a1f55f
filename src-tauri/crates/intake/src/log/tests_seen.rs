//! A runner tells of one failed test in several places. This joins them.

use std::collections::VecDeque;

use darner_domain::{Failure, is_same_test};

use crate::limits::MOST_FAILURES;
use crate::reading::shorten;

/// Of tests that may yet fail. Only those that run side by side lie between output and result.
const MOST_PRINTED: usize = 200;

#[derive(Default)]
pub(super) struct TestsSeen {
    failed: Vec<Entry>,
    printed: VecDeque<Failure>,
    unnamed: VecDeque<Failure>,
    /// The file that Jest is reporting on.
    suite: Option<String>,
    /// Entries before this one have their Go package.
    packaged: usize,
    /// The test that has begun and not ended, where the runner says so.
    pub(super) running: Option<String>,
}

struct Entry {
    failure: Failure,
    is_named: bool,
    is_described: bool,
}

fn name(failure: &Failure) -> &str {
    failure.test.as_deref().unwrap_or_default()
}

fn is_a_step(step: &str, test: &str) -> bool {
    step.strip_prefix(test)
        .is_some_and(|rest| rest.starts_with(" > "))
}

impl TestsSeen {
    pub(super) fn is_empty(&self) -> bool {
        self.failed.is_empty()
    }

    pub(super) fn start_suite(&mut self, file: String) {
        self.suite = Some(file);
    }

    pub(super) fn described(&mut self, mut failure: Failure) {
        if self.is_full() {
            return;
        }
        if let Some(suite) = self
            .suite
            .as_ref()
            .filter(|_| !name(&failure).contains("::"))
        {
            failure.test = Some(format!("{suite}::{}", name(&failure)));
            failure.file.get_or_insert_with(|| suite.clone());
        }
        if let Some(failure) = self
            .describe(failure)
            .filter(|it| !self.is_told_already(it))
        {
            self.push(failure, false);
        }
    }

    pub(super) fn unnamed(&mut self, failure: Failure) {
        if self.unnamed.len() < MOST_FAILURES {
            self.unnamed.push_back(failure);
        }
    }

    pub(super) fn named(&mut self, mut failure: Failure) {
        if self.is_full() {
            return;
        }
        let said = failure.message.trim_end_matches("...");
        if let Some(place) = self.unnamed.pop_front_if(|it| it.message.starts_with(said)) {
            failure = Failure {
                test: failure.test,
                ..place
            };
        }
        let is_it = |other: &Failure| is_same_test(name(other), name(&failure));
        let open = &mut self.failed[self.packaged..];
        let again = open
            .iter()
            .position(|it| it.is_named && it.failure.test == failure.test);
        let known = again.or_else(|| {
            open.iter()
                .position(|it| !it.is_named && is_it(&it.failure))
        });
        if let Some(entry) = known.map(|position| &mut open[position]) {
            entry.is_named = true;
            if !entry.is_described && !failure.message.is_empty() {
                entry.failure = failure;
            } else if name(&failure).len() > name(&entry.failure).len() {
                entry.failure.test = failure.test;
            }
        } else {
            let output = self.printed.iter().rposition(is_it);
            let output = output.and_then(|position| self.printed.remove(position));
            self.push(failure, true);
            output.and_then(|output| self.describe(output));
        }
    }

    pub(super) fn subtest(&mut self, failure: Failure) {
        let is_told =
            |it: &Entry| it.is_described && is_same_test(name(&it.failure), name(&failure));
        if !self.failed.iter().any(is_told) {
            self.described(failure);
        }
    }

    pub(super) fn with_steps(&mut self, failure: Failure) {
        for entry in self.failed.iter_mut().filter(|it| !it.is_named) {
            if is_a_step(name(&entry.failure), name(&failure)) {
                entry.failure.test.clone_from(&failure.test);
            }
        }
        self.named(failure);
    }

    /// For a run that has failed before its last test could end.
    pub(super) fn blame_running(&mut self) {
        if let Some(test) = self.running.take() {
            self.named(Failure {
                test: Some(test),
                message: "The test program ended during this test.".to_owned(),
                ..Failure::default()
            });
        }
    }

    /// Forgets the failures of a test that has passed on a rerun, and says whether it had any.
    pub(super) fn flaky(&mut self, test: &str) -> bool {
        let is_it = |entry: &mut Entry| {
            is_same_test(name(&entry.failure), test) || is_a_step(name(&entry.failure), test)
        };
        self.failed.extract_if(self.packaged.., is_it).count() > 0
    }

    pub(super) fn summarised(&mut self, failure: Failure) {
        let is_a_case = |entry: &Entry| {
            let test = name(&entry.failure).split(['(', '[', '{']).next();
            is_same_test(test.unwrap_or_default(), name(&failure))
        };
        if !self.is_full() && !self.failed.iter().any(is_a_case) {
            self.push(failure, true);
        }
    }

    pub(super) fn printed(&mut self, failure: Failure) {
        if let Some(mut failure) = self.describe(failure) {
            shorten(&mut failure);
            let is_full = self.printed.len() == MOST_PRINTED;
            self.printed.pop_front_if(|_| is_full);
            self.printed.push_back(failure);
        }
    }

    /// Go names the package last, and its files without their folder.
    pub(super) fn end_package(&mut self, package: &str) {
        for Entry { failure, .. } in &mut self.failed[self.packaged..] {
            failure.test = Some(format!("{package}::{}", name(failure)));
            let frames = failure.frames.iter_mut().map(|frame| &mut frame.file);
            for file in frames
                .chain(&mut failure.file)
                .filter(|it| !it.contains('/'))
            {
                *file = format!("{package}/{file}");
            }
        }
        self.packaged = self.failed.len();
        self.printed.clear();
    }

    /// Without the Go tests that failed along with a subtest. A subtest that said nothing takes
    /// their report, since that is where its panic is printed.
    pub(super) fn into_failures(self) -> Vec<Failure> {
        let is_within = |child: &Entry, parent: &Entry| {
            let rest = name(&child.failure).strip_prefix(name(&parent.failure));
            let is_go = || {
                parent
                    .failure
                    .file
                    .as_ref()
                    .is_none_or(|file| file.ends_with(".go"))
            };
            rest.is_some_and(|rest| rest.starts_with('/')) && is_go()
        };
        let is_a_parent = |entry: &Entry| self.failed.iter().any(|it| is_within(it, entry));
        let told = |entry: &Entry| {
            if !entry.failure.headline().is_empty() {
                return entry.failure.clone();
            }
            let parent = self
                .failed
                .iter()
                .find(|it| it.is_described && is_within(entry, it));
            match parent {
                Some(parent) => Failure {
                    test: entry.failure.test.clone(),
                    ..parent.failure.clone()
                },
                None => Failure {
                    message: "The test failed.".to_owned(),
                    ..entry.failure.clone()
                },
            }
        };
        self.failed
            .iter()
            .filter(|entry| !is_a_parent(entry))
            .map(told)
            .collect()
    }

    /// Gives it back unless a test that is only named so far takes it.
    fn describe(&mut self, mut failure: Failure) -> Option<Failure> {
        let awaits_it = |entry: &&mut Entry| {
            !entry.is_described && is_same_test(name(&entry.failure), name(&failure))
        };
        let Some(entry) = self.failed[self.packaged..].iter_mut().find(awaits_it) else {
            return Some(failure);
        };
        if name(&entry.failure).len() > name(&failure).len() {
            failure.test = entry.failure.test.take();
        }
        shorten(&mut failure);
        (entry.failure, entry.is_described) = (failure, true);
        None
    }

    /// By a summary, or by an earlier try.
    fn is_told_already(&self, failure: &Failure) -> bool {
        self.failed[self.packaged..]
            .iter()
            .any(|Entry { failure: told, .. }| {
                (told.line, &told.file) == (failure.line, &failure.file)
                    && is_same_test(name(told), name(failure))
            })
    }

    /// Past the limit, with room for the tests that turn out to be parents or repeats.
    fn is_full(&self) -> bool {
        self.failed.len() >= MOST_FAILURES * 2
    }

    fn push(&mut self, mut failure: Failure, is_named: bool) {
        shorten(&mut failure);
        self.failed.push(Entry {
            failure,
            is_named,
            is_described: !is_named,
        });
    }
}
