use std::collections::BTreeSet;

use super::members::Members;
use super::nextest::Nextest;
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

/// Flags that choose what is built, and leave the choice of tests open.
const BUILD_FLAGS: &str = "--workspace --all --all-features --no-default-features \
    --locked --frozen --offline --release";

/// What follows `cargo test` or `cargo nextest run`.
#[derive(Clone, Default)]
pub(super) struct Arguments {
    pub(super) cargo: Vec<String>,
    pub(super) harness: Vec<String>,
    pub(super) nextest: Option<Nextest>,
}

impl Arguments {
    pub(super) fn parse(command: &str) -> Option<Self> {
        let words = plain_words(command)?;
        let (is_nextest, rest) = match Vec::from_iter(words.iter().map(String::as_str))[..] {
            ["cargo", "test", ..] => (false, &words[2..]),
            ["cargo", "nextest", "run" | "r", ..] => (true, &words[3..]),
            _ => return None,
        };
        let mut halves = rest.splitn(2, |word| word == "--");
        let kept = |half: Option<&[String]>| {
            let words = half.unwrap_or_default().iter();
            words
                .filter(|word| !DROPPED.contains(&word.as_str()))
                .cloned()
                .collect()
        };
        let mut cargo = kept(halves.next());
        Some(Self {
            nextest: is_nextest.then(|| Nextest::take_options(&mut cargo)),
            cargo,
            harness: kept(halves.next()),
        })
    }

    /// Whether they name no target and no test, so that Darner can.
    pub(super) fn leave_tests_open(&self) -> bool {
        let rest = crate::words::without(&self.cargo, &[], &["--features", "-F"]);
        let is_for_the_build = |it: &String| BUILD_FLAGS.split_whitespace().any(|flag| flag == it);
        self.harness.is_empty() && rest.iter().all(is_for_the_build)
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
            self.nextest = None;
            self.cargo.push("--doc".to_owned());
            self.harness.extend(filters.into_iter().filter(|_| is_few));
            return;
        }
        if let Some(nextest) = &mut self.nextest {
            nextest.with_doc_tests &= tests.iter().any(|test| output::is_doc_test(test));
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
