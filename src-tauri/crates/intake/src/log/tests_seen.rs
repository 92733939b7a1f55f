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
    /// The file that Jest is reporting on.
    suite: Option<String>,
    /// Entries before this one have their Go package.
    packaged: usize,
}

struct Entry {
    failure: Failure,
    is_named: bool,
    is_described: bool,
}

fn name(failure: &Failure) -> &str {
    failure.test.as_deref().unwrap_or_default()
}

impl TestsSeen {
    pub(super) fn is_empty(&self) -> bool {
        self.failed.is_empty()
    }

    pub(super) fn start_suite(&mut self, file: String) {
        self.suite = Some(file);
    }

    pub(super) fn described(&mut self, mut failure: Failure) {
        if let Some(suite) = self.suite.as_ref().filter(|_| !name(&failure).contains("::")) {
            failure.test = Some(format!("{suite}::{}", name(&failure)));
            failure.file.get_or_insert_with(|| suite.clone());
        }
        if let Some(failure) = self.describe(failure) {
            self.push(failure, false);
        }
    }

    pub(super) fn named(&mut self, failure: Failure) {
        let is_it = |other: &Failure| is_same_test(name(other), name(&failure));
        let open = &mut self.failed[self.packaged..];
        let again = open.iter().position(|it| it.is_named && it.failure.test == failure.test);
        let known = again.or_else(|| open.iter().position(|it| !it.is_named && is_it(&it.failure)));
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

    pub(super) fn summarised(&mut self, failure: Failure) {
        let is_a_case = |entry: &Entry| {
            let test = name(&entry.failure).split(['(', '[', '{']).next();
            is_same_test(test.unwrap_or_default(), name(&failure))
        };
        if !self.failed.iter().any(is_a_case) {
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
            for file in frames.chain(&mut failure.file).filter(|it| !it.contains('/')) {
                *file = format!("{package}/{file}");
            }
        }
        self.packaged = self.failed.len();
        self.printed.clear();
    }

    /// Without the tests that only failed because a subtest did.
    pub(super) fn into_failures(self) -> Vec<Failure> {
        let is_a_parent = |entry: &Entry| {
            let prefix = format!("{}/", name(&entry.failure));
            !entry.is_described && self.failed.iter().any(|it| name(&it.failure).starts_with(&prefix))
        };
        let own = self.failed.iter().filter(|entry| !is_a_parent(entry));
        own.map(|entry| match entry.failure.headline().is_empty() {
            true => Failure {
                message: "The test failed.".to_owned(),
                ..entry.failure.clone()
            },
            false => entry.failure.clone(),
        })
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

    /// Room for twice the limit, as a test may be listed twice, and the excess is counted later.
    fn push(&mut self, mut failure: Failure, is_named: bool) {
        if self.failed.len() < MOST_FAILURES * 2 {
            shorten(&mut failure);
            self.failed.push(Entry {
                failure,
                is_named,
                is_described: !is_named,
            });
        }
    }
}
