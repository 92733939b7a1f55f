//! Replaces secrets with placeholders, for good or until a reply comes back.

use std::collections::HashMap;
use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};
use darner_domain::pattern;
use regex::Captures;

use crate::detect::{self, Found, Kind};
use crate::known;

const SHORTEST_FOLLOWED: usize = 6;

pattern!(PLACEHOLDER = r"\[REDACTED(?:-[A-Z]+)+-([0-9a-f]+)\]");

/// Replaces each secret with a placeholder such as `[REDACTED-PASSWORD-3fa2c1d0]`. One value always
/// gets the same one. Quotes stay, so JSON is still JSON.
pub fn redact(text: &str) -> String {
    Redactor::default().hide(text)
}

/// The same, and also for personal data such as e-mail addresses and card numbers.
pub fn redact_personal(text: &str) -> String {
    let mut redactor = Redactor::default();
    let found = redactor.notice(text, Search::PersonalData);
    redactor.replace(text, found)
}

pub fn holds_secret(text: &str) -> bool {
    !find(text, Search::Secrets).is_empty()
}

/// Why a diff, which cannot be redacted, must stay on this machine.
pub fn why_withheld(diff: &str) -> Option<&'static str> {
    match diff.contains("\nGIT binary patch\n") {
        true => {
            Some("changes a file that is binary or not UTF-8, and cannot be searched for secrets")
        }
        false => holds_secret(diff).then_some("holds what looks like a secret"),
    }
}

/// What to look for. Each includes those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Search {
    /// Secrets that the text itself gives away.
    Shapes,
    /// Also the values of the user's secrets.
    Secrets,
    PersonalData,
}

fn find(text: &str, search: Search) -> Vec<Found> {
    let mut found = detect::secrets(text);
    if search == Search::PersonalData {
        found.extend(detect::personal_data(text));
    }
    found.retain(|it| !known::is_example(&text[it.range.clone()]));
    if search >= Search::Secrets {
        let secrets = known::secrets();
        let places = secrets
            .iter()
            .flat_map(|it| text.match_indices(it.as_str()));
        let ranges = places.map(|(at, it)| (at..at + it.len(), Kind::Secret));
        found.extend(outside_placeholders(text, ranges.collect()));
    }
    detect::merged(found)
}

/// Swaps secrets for placeholders, and back.
#[derive(Default)]
pub struct Redactor {
    /// By the id in their placeholder.
    hidden: HashMap<String, (String, Kind)>,
    /// Finds those values again. It is built when it is needed.
    follower: Option<(AhoCorasick, Vec<Kind>)>,
}

impl Redactor {
    /// Hiding a text twice gives the same as hiding it once.
    pub fn hide(&mut self, text: &str) -> String {
        let found = self.notice(text, Search::Secrets);
        self.replace(text, found)
    }

    /// Only what this one has hidden comes back.
    pub fn restore(&self, text: &str) -> String {
        let restored = PLACEHOLDER.replace_all(text, |found: &Captures| {
            let hidden = self.hidden.get(&found[1]);
            hidden.map_or(&found[0], |(value, _)| value).to_owned()
        });
        restored.into_owned()
    }

    /// Finds what is to be masked in `text`, and remembers the values.
    pub(crate) fn notice(&mut self, text: &str, search: Search) -> Vec<Found> {
        let found = find(text, search);
        for it in &found {
            self.placeholder(&text[it.range.clone()], it.kind);
        }
        found
    }

    /// Masks `found`, and every value that was noticed before, since a failed assertion repeats
    /// a secret without its name.
    pub(crate) fn replace(&mut self, text: &str, mut found: Vec<Found>) -> String {
        found.extend(self.repeats_in(text));
        let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
        for Found { range, kind } in detect::merged(found) {
            result += &text[copied..range.start];
            copied = range.end;
            result += &self.placeholder(&text[range], kind);
        }
        result + &text[copied..]
    }

    fn repeats_in(&mut self, text: &str) -> Vec<Found> {
        if self.hidden.is_empty() {
            return Vec::new();
        }
        let (searcher, kinds) = self.follower.get_or_insert_with(|| {
            let is_word = |value: &str| value.chars().all(|it| it.is_alphabetic() || it == '_');
            let (values, kinds): (Vec<_>, Vec<_>) = (self.hidden.values())
                .filter(|(value, _)| value.len() >= SHORTEST_FOLLOWED && !is_word(value))
                .cloned()
                .unzip();
            let mut builder = AhoCorasick::builder();
            let built = builder.match_kind(MatchKind::LeftmostLongest).build(values);
            (built.expect("the values fit in memory"), kinds)
        });
        let places = searcher.find_iter(text);
        let ranges = places.map(|it| (it.range(), kinds[it.pattern().as_usize()]));
        outside_placeholders(text, ranges.collect())
    }

    fn placeholder(&mut self, value: &str, kind: Kind) -> String {
        let id = known::id_of(value);
        let (_, kind) = self.hidden.entry(id.clone()).or_insert_with(|| {
            self.follower = None;
            (value.to_owned(), kind)
        });
        format!("[REDACTED-{}-{id}]", label(*kind))
    }
}

fn outside_placeholders(text: &str, ranges: Vec<(Range<usize>, Kind)>) -> Vec<Found> {
    if ranges.is_empty() {
        return Vec::new();
    }
    let taken: Vec<_> = PLACEHOLDER.find_iter(text).map(|it| it.range()).collect();
    let is_free = |range: &Range<usize>| {
        let next = taken.partition_point(|it| it.end <= range.start);
        taken.get(next).is_none_or(|it| it.start >= range.end)
    };
    let free = ranges.into_iter().filter(|(range, _)| is_free(range));
    free.map(|(range, kind)| Found { range, kind }).collect()
}

fn label(kind: Kind) -> &'static str {
    match kind {
        Kind::Password => "PASSWORD",
        Kind::Token => "TOKEN",
        Kind::Key => "KEY",
        Kind::PrivateKey => "PRIVATE-KEY",
        Kind::Cookie => "COOKIE",
        Kind::Signature => "SIGNATURE",
        Kind::Secret => "SECRET",
        Kind::Email => "EMAIL",
        Kind::Card => "CARD",
        Kind::Phone => "PHONE",
        Kind::Account => "BANK-ACCOUNT",
        Kind::Identity => "ID-NUMBER",
        Kind::Address => "IP-ADDRESS",
        Kind::Personal => "PERSONAL",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{learn_examples, learn_variables};

    #[test]
    fn a_placeholder_keeps_its_kind_and_is_the_same_for_the_same_value() {
        let [first, again, other] = ["mask0first", "mask0first", "mask0other"]
            .map(|value| redact(&format!("DB_PASSWORD={value}")));
        assert!(
            first.starts_with("DB_PASSWORD=[REDACTED-PASSWORD-"),
            "{first}"
        );
        assert!(first == again && first != other);
        assert_eq!(redact(&first), first);
    }

    #[test]
    fn what_is_hidden_comes_back_and_stays_hidden_without_its_name() {
        let mut redactor = Redactor::default();
        let text = "DB_PASSWORD = \"hunter2xyz\"";
        let hidden = redactor.hide(text);
        assert_eq!(redactor.restore(&hidden), text);
        assert!(
            !redactor
                .hide("assert 'hunter2xyz' != ''")
                .contains("hunter2")
        );
        assert_eq!(Redactor::default().restore(&hidden), hidden);
    }

    #[test]
    fn the_users_own_values_are_masked_without_a_name_or_a_shape() {
        let folder = std::env::temp_dir().display().to_string();
        let variables = [
            ("SHOP_API_KEY", "own0value0key"),
            (
                "DATABASE_URL",
                "postgres://app:own0value0url@db.example/shop",
            ),
            ("DB_PASSWORD", "postgres"),
            ("PWD", &folder),
            ("SHOP_REGION", "own0value0region"),
        ];
        learn_variables(variables.map(|(name, value)| (name.to_owned(), value.to_owned())));
        let masked = redact("own0value0key own0value0url");
        assert!(!masked.contains("own0"), "{masked}");
        let harmless = format!("postgres {folder} own0value0region");
        assert_eq!(redact(&harmless), harmless);
    }

    #[test]
    fn an_example_from_the_tests_is_no_secret_unless_the_user_has_it_too() {
        learn_examples("shop", |value| value.starts_with("sample0"));
        assert!(!holds_secret("DB_PASSWORD=sample0first"));
        learn_variables([("DB_PASSWORD".to_owned(), "sample0real".to_owned())]);
        assert!(holds_secret("DB_PASSWORD=sample0real"));
    }

    #[test]
    fn personal_data_is_masked_only_on_request() {
        let text = "cannot charge first.buyer@customer.example";
        assert_eq!(redact(text), text);
        assert!(redact_personal(text).starts_with("cannot charge [REDACTED-EMAIL-"));
    }
}
