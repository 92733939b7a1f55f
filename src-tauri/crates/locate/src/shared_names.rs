//! Words and text that a function shares with the failure.

use std::collections::BTreeSet;

use darner_domain::{Failure, without_parameters};
use darner_syntax::{Kind, words};

use crate::failing_tests::FailingTest;
use crate::index::{Index, Unit};

/// A shorter string could be in the message by chance.
const SHORTEST_QUOTE: usize = 12;
const SHORTEST_LITERAL: usize = 4;
const FILLER: [&str; 16] = [
    "test", "tests", "the", "and", "with", "for", "not", "get", "set", "when", "should", "from",
    "self", "init", "new", "src",
];

pub(crate) struct Vocabulary {
    /// From the failing tests' own names.
    test_words: BTreeSet<String>,
    /// From the files, classes and modules that hold them.
    context_words: BTreeSet<String>,
    messages: String,
    /// The strings and numbers in the failing tests.
    literals: BTreeSet<String>,
}

#[derive(Default)]
pub(crate) struct Shared {
    /// From 0 to 1.
    pub(crate) weight: f64,
    /// The words of the function's name that are in a failing test's name.
    pub(crate) words: Vec<String>,
    /// The line of a string that the failure's message repeats.
    pub(crate) quoted_line: Option<u32>,
    /// The line of a string or a number that a failing test has too.
    pub(crate) literal_line: Option<u32>,
}

impl Vocabulary {
    pub(crate) fn of(failures: &[Failure], index: &Index, tests: &[FailingTest]) -> Self {
        let ids = failures
            .iter()
            .filter_map(|failure| failure.test.as_deref());
        let (contexts, names): (Vec<_>, Vec<_>) = ids
            .map(without_parameters)
            .map(|id| id.rsplit_once([':', '#', '>', '.']).unwrap_or(("", id)))
            .unzip();
        let messages = failures.iter().map(|failure| &*failure.message);
        Self {
            test_words: telling_words(&names.join(" ")),
            context_words: telling_words(&contexts.join(" ")),
            messages: messages.collect::<Vec<_>>().join("\n"),
            literals: tests
                .iter()
                .flat_map(|test| literals(index.unit(test.unit)))
                .map(|(_, text)| text)
                .collect(),
        }
    }

    pub(crate) fn shared_with(&self, unit: &Unit) -> Shared {
        let own = telling_words(&unit.definition.short_name);
        let words: Vec<_> = own
            .iter()
            .filter(|word| has(&self.test_words, word))
            .cloned()
            .collect();
        let by_name = words.len() as f64 / own.len().max(1) as f64;

        let owner = unit.definition.owner.as_deref().unwrap_or_default();
        let by_owner = share(&telling_words(owner), |word| {
            has(&self.test_words, word) || has(&self.context_words, word)
        });

        let body = telling_words(&unit.source.text(&unit.definition.bytes));
        let by_body = share(&self.test_words, |word| has(&body, word));

        let quoted_line = self.quoted_line(unit);
        let literal_line = literals(unit)
            .find(|(_, text)| self.literals.contains(text))
            .map(|(line, _)| line);
        let by_quote = quoted_line.map_or(0.0, |_| 0.3) + literal_line.map_or(0.0, |_| 0.1);
        Shared {
            weight: (0.5 * by_name + 0.15 * by_owner + 0.35 * by_body + by_quote).min(1.0),
            words,
            quoted_line,
            literal_line,
        }
    }

    fn quoted_line(&self, unit: &Unit) -> Option<u32> {
        let strings = unit.nodes().iter().filter(|node| node.kind == Kind::String);
        let quoted = strings
            .filter_map(|node| node.value.as_ref())
            .find(|value| {
                value.len() >= SHORTEST_QUOTE && self.messages.contains(&*unit.source.text(value))
            });
        quoted.map(|value| unit.source.line_of(value.start))
    }
}

/// Those long enough not to be shared by chance, each with its line.
fn literals(unit: &Unit) -> impl Iterator<Item = (u32, String)> {
    let nodes = unit.nodes().iter();
    nodes
        .filter(|node| matches!(node.kind, Kind::String | Kind::Number))
        .map(|node| node.value.as_ref().unwrap_or(&node.bytes))
        .filter(|range| range.len() >= SHORTEST_LITERAL)
        .map(|range| {
            (
                unit.source.line_of(range.start),
                unit.source.text(range).into_owned(),
            )
        })
}

fn telling_words(text: &str) -> BTreeSet<String> {
    let words = words(text).into_iter();
    words
        .filter(|word| word.len() > 2 && !FILLER.contains(&word.as_str()))
        .collect()
}

/// Allows for endings, so that `merge` is found in `merged` and `option` in `options`.
fn has(words: &BTreeSet<String>, wanted: &str) -> bool {
    let extends = |long: &str, stem: &str| stem.len() > 3 && long.starts_with(stem);
    words
        .iter()
        .any(|word| word == wanted || extends(word, wanted) || extends(wanted, word))
}

fn share(words: &BTreeSet<String>, test: impl Fn(&str) -> bool) -> f64 {
    words.iter().filter(|word| test(word)).count() as f64 / words.len().max(1) as f64
}
