//! What the failures show about the kind of mistake.

use std::collections::BTreeSet;

use darner_domain::Failure;
use darner_syntax::{Effect, Kind, Language, Source, identifiers, words};

use super::TemplateClues;

/// A message with more values than this is a dump, in which any literal may occur by chance.
const MOST_VALUES: usize = 4;

pub(super) struct Clues<'a> {
    pub(super) evidence: TemplateClues<'a>,
    pub(super) failures: &'a [Failure],
    headlines: Vec<String>,
    /// The numbers at the start of each failure's message: mostly what was expected and what came.
    pub(super) numbers: Vec<Vec<String>>,
    /// Likewise the quoted strings, without their quotes.
    pub(super) strings: Vec<Vec<String>>,
    sources: Vec<&'a Source>,
}

impl<'a> Clues<'a> {
    pub(super) fn of(
        evidence: TemplateClues<'a>,
        sources: impl Iterator<Item = &'a Source>,
    ) -> Self {
        let failures = evidence.failures;
        let values = |find: fn(&str) -> Vec<&str>| {
            let found = failures.iter().filter_map(|failure| {
                // Some tools put the two sides of a comparison on the lines after the first.
                let lines = failure.message.lines().take(3).map(find);
                let mut values = BTreeSet::new();
                for found in lines {
                    if values.len() < 2 {
                        values.extend(found.into_iter().map(str::to_owned));
                    }
                }
                (2..=MOST_VALUES)
                    .contains(&values.len())
                    .then(|| Vec::from_iter(values))
            });
            Vec::from_iter(found.collect::<BTreeSet<_>>())
        };
        Self {
            evidence,
            failures,
            headlines: failures.iter().map(Failure::headline).collect(),
            numbers: values(numbers),
            strings: values(strings),
            sources: sources.collect(),
        }
    }

    pub(super) fn is_out_of_range(&self, language: &Language) -> bool {
        self.failures_saying(language.out_of_range).next().is_some()
    }

    /// How much likelier than usual a boundary is at fault.
    pub(super) fn boundary_factor(&self, language: &Language) -> f64 {
        let has_neighbours = |numbers: &Vec<String>| {
            let whole: Vec<i64> = numbers
                .iter()
                .filter_map(|text| text.parse().ok())
                .collect();
            whole
                .iter()
                .any(|one| whole.iter().any(|other| one.abs_diff(*other) == 1))
        };
        if self.is_out_of_range(language) {
            3.0
        } else if self.numbers.iter().any(has_neighbours) {
            2.0
        } else {
            1.0
        }
    }

    /// Whether what came differs from what was expected in the way that `effect` would mend.
    pub(super) fn shows(&self, effect: Effect) -> bool {
        let pair = |groups: &[Vec<String>], test: &dyn Fn(&str, &str) -> bool| {
            groups.iter().any(|all| {
                all.iter()
                    .any(|one| all.iter().any(|other| one != other && test(one, other)))
            })
        };
        let sorted = |text: &str| {
            let mut letters: Vec<_> = text.trim().chars().collect();
            letters.sort_unstable();
            letters
        };
        let mut headlines = self.headlines.iter();
        match effect {
            Effect::Case => pair(&self.strings, &|one, other| {
                one.to_lowercase() == other.to_lowercase()
            }),
            Effect::Space => pair(&self.strings, &|one, other| one.trim() == other.trim()),
            Effect::Rounding => pair(&self.numbers, &|one, other| {
                one.parse::<f64>()
                    .ok()
                    .zip(other.parse::<f64>().ok())
                    .is_some_and(|(one, other)| (one - other).abs() <= 1.0)
            }),
            Effect::Sign => headlines.any(|it| {
                it.split(" -")
                    .skip(1)
                    .any(|rest| rest.starts_with(char::is_numeric))
            }),
            Effect::Order => headlines
                .filter_map(|it| it.rsplit("assert ").next()?.split_once("=="))
                .any(|(one, other)| sorted(one) == sorted(other)),
            Effect::Type => headlines.any(|it| {
                it.contains("TypeError")
                    || it.contains("mismatched")
                    || it.contains("incompatible types")
            }),
            Effect::Other => false,
        }
    }

    /// From 0 to 1: the share of the words in `code` that the failing tests' names have too.
    pub(super) fn relevance(&self, code: &str) -> f64 {
        let named: BTreeSet<_> = self
            .failures
            .iter()
            .take(MOST_VALUES)
            .flat_map(|it| words(it.test.as_deref().unwrap_or_default()))
            .collect();
        let own = words(code);
        own.iter()
            .filter(|word| word.len() > 2 && named.contains(*word))
            .count() as f64
            / own.len().max(1) as f64
    }

    /// The names in the failures that say a name does not exist.
    pub(super) fn unknown_names(&self, language: &Language) -> BTreeSet<&str> {
        let failures = self.failures_saying(language.unknown_name);
        failures
            .flat_map(|failure| identifiers(&failure.message))
            .collect()
    }

    /// Every name in the suspects' files and in the tools' output, which may hold a "did you mean".
    pub(super) fn known_names(&self) -> BTreeSet<String> {
        let printed = self
            .failures
            .iter()
            .flat_map(|failure| identifiers(&failure.message).chain(identifiers(&failure.output)));
        let mut names: BTreeSet<_> = printed.map(str::to_owned).collect();
        for source in &self.sources {
            let ranges = source.nodes().iter().filter_map(|node| {
                node.name
                    .as_ref()
                    .or((node.kind == Kind::Binding).then_some(&node.bytes))
            });
            names.extend(ranges.map(|range| source.text(range).into_owned()));
        }
        names
    }

    fn failures_saying(&self, signs: &'static [&str]) -> impl Iterator<Item = &'a Failure> {
        let all = self.failures.iter().zip(&self.headlines);
        all.filter(move |(_, headline)| signs.iter().any(|sign| headline.contains(sign)))
            .map(|(failure, _)| failure)
    }
}

fn numbers(line: &str) -> Vec<&str> {
    line.split(|letter: char| !letter.is_alphanumeric() && letter != '.' && letter != '_')
        .map(|token| token.trim_end_matches('.'))
        .filter(|token| {
            token.starts_with(|first: char| first.is_ascii_digit()) && token.parse::<f64>().is_ok()
        })
        .collect()
}

fn strings(mut line: &str) -> Vec<&str> {
    let mut found = Vec::new();
    while let Some(start) = line.find(['"', '\''])
        && let Some((content, rest)) = line[start + 1..].split_once(&line[start..=start])
    {
        found.push(content);
        line = rest;
    }
    found
}
