//! The source of the tests that failed.

use std::collections::BTreeSet;

use darner_domain::{Symptoms, pattern};
use darner_git::Tree;
use darner_syntax::{TestFiles, identifiers, words};

use super::literal::{Literal, Value};
use crate::test_body::{TestBody, body_of, own_name};

/// Further cases of one defect repeat what these hold.
const MOST_TESTS: usize = 10;
// Too long to be in a string or a message, and in the patch as well, by chance.
pattern!(LONG_NUMBER = r"[0-9]{5,}");

pub(super) struct FailingTests {
    pub(super) bodies: Vec<TestBody>,
    /// The last part of each id, without parameters.
    pub(super) names: Vec<String>,
    /// With the constants that they name, their parameters and any reproducer.
    text: String,
    values: Vec<Value>,
}

impl FailingTests {
    pub(super) fn read(tree: &Tree, files: &TestFiles, symptoms: &Symptoms) -> Self {
        let failures: Vec<_> = symptoms
            .failures
            .iter()
            .filter(|failure| failure.test.is_some())
            .take(MOST_TESTS)
            .collect();
        let mut bodies: Vec<_> = failures
            .iter()
            .filter_map(|failure| body_of(tree, files, failure))
            .collect();
        bodies.dedup_by(|one, other| one.path == other.path && one.bytes == other.bytes);
        let mut text = symptoms.repro.clone().unwrap_or_default();
        let quoted = text.split(['\'', '"', ' ', '(', ')', ',']);
        let mut values: Vec<_> = quoted
            .map(|word| {
                word.parse()
                    .map_or_else(|_| Value::Text(word.to_lowercase()), Value::Number)
            })
            .collect();
        for TestBody { side, bytes, .. } in &bodies {
            let own = side.code(bytes);
            let named: BTreeSet<_> = identifiers(&own).collect();
            let constants = side.source.definitions().iter().filter(|defined| {
                defined.is_constant && named.contains(defined.short_name.as_str())
            });
            for range in constants.map(|constant| &constant.bytes).chain([bytes]) {
                values.extend(
                    Literal::all_within(side, range)
                        .into_iter()
                        .map(|literal| literal.value),
                );
                text += &side.code(range);
            }
        }
        let said: String = failures.iter().map(|failure| failure.headline()).collect();
        let spelt_out = [&text, &said]
            .into_iter()
            .flat_map(|text| LONG_NUMBER.find_iter(text));
        values
            .extend(spelt_out.filter_map(|digits| digits.as_str().parse().ok().map(Value::Number)));
        let names = failures
            .iter()
            .filter_map(|failure| failure.test.as_deref())
            .map(own_name)
            .collect();
        Self {
            bodies,
            names,
            text,
            values,
        }
    }

    pub(super) fn hold(&self, value: &Value) -> bool {
        self.values.contains(value)
    }

    pub(super) fn hold_text_with(&self, part: &str) -> bool {
        self.values
            .iter()
            .any(|value| matches!(value, Value::Text(text) if text.contains(part)))
    }

    pub(super) fn mention(&self, name: &str) -> bool {
        identifiers(&self.text).any(|word| word == name)
    }

    /// Whether a word of a test's name starts with one of `stems`.
    pub(super) fn are_about(&self, stems: &[&str]) -> bool {
        let mut all = self.names.iter().flat_map(|name| words(name));
        all.any(|word| stems.iter().any(|stem| word.starts_with(stem)))
    }
}
