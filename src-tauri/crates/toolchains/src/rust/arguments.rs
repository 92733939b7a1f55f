use std::collections::BTreeSet;

use super::members::Members;
use super::output;
use crate::report::Selection;
use crate::words::plain_words;

/// More names than this are not worth a filter, and may not fit a command line.
const MOST_FILTERS: usize = 200;

/// These would change the output that the results are read from.
const DROPPED: [&str; 8] = [
    "-q",
    "--quiet",
    "-v",
    "-vv",
    "--verbose",
    "--no-fail-fast",
    "--nocapture",
    "--no-capture",
];

/// What follows `cargo test`.
#[derive(Clone, Default)]
pub(super) struct Arguments {
    pub(super) cargo: Vec<String>,
    pub(super) harness: Vec<String>,
}

impl Arguments {
    pub(super) fn parse(command: &str) -> Option<Self> {
        let words = plain_words(command)?;
        let rest = words.strip_prefix(&["cargo".to_owned(), "test".to_owned()])?;
        let mut halves = rest.splitn(2, |word| word == "--");
        let kept = |half: Option<&[String]>| {
            let words = half.unwrap_or_default().iter();
            words
                .filter(|word| !DROPPED.contains(&word.as_str()))
                .cloned()
                .collect()
        };
        Some(Self {
            cargo: kept(halves.next()),
            harness: kept(halves.next()),
        })
    }

    /// Replaces detected arguments with those that run little more than `selection`.
    pub(super) fn narrow(&mut self, selection: &Selection, members: &Members) {
        if let Selection::Modules(packages) = selection {
            let flags = packages.iter().map(|name| format!("--package={name}"));
            self.cargo = flags.collect();
        }
        let Some(tests) = selection.tests() else {
            return;
        };
        let each = |part: fn(&str) -> Option<&str>| -> Option<BTreeSet<String>> {
            let parts = tests.iter().map(|test| part(test).map(str::to_owned));
            parts.collect()
        };
        let is_few = tests.len() <= MOST_FILTERS;
        if let Some(filters) = each(output::doc_filter) {
            self.cargo.push("--doc".to_owned());
            self.harness.extend(filters.into_iter().filter(|_| is_few));
            return;
        }
        let targets: Option<BTreeSet<_>> =
            tests.iter().map(|test| members.target_flag(test)).collect();
        self.cargo.extend(targets.into_iter().flatten());
        if let Some(names) = each(output::harness_name).filter(|_| is_few) {
            self.harness.push("--exact".to_owned());
            self.harness.extend(names);
        }
    }
}
