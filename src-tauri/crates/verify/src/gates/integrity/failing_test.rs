//! The source of the tests that failed.

use std::collections::BTreeSet;
use std::ops::Range;

use darner_domain::{Failure, SourceTree, Symptoms, pattern};
use darner_git::Tree;
use darner_syntax::{Function, Language, Side, TestFiles, identifiers, words};

use super::literal::{Literal, Value};

/// Further cases of one defect repeat what these hold.
const MOST_TESTS: usize = 10;
const MOST_FILES_SEARCHED: usize = 500;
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

pub(super) struct TestBody {
    pub(super) path: String,
    pub(super) side: Side,
    pub(super) bytes: Range<usize>,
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

fn own_name(test: &str) -> String {
    let unparameterised = test.split('[').next().unwrap_or(test);
    unparameterised
        .rsplit("::")
        .next()
        .unwrap_or(test)
        .to_owned()
}

/// The function that the id names, looked for in the failure's files and then in all tests.
fn body_of(tree: &Tree, files: &TestFiles, failure: &Failure) -> Option<TestBody> {
    let id = failure.test.as_deref()?;
    let name = own_name(id);
    let is_named = |function: &&Function| {
        let own = function.short_name.as_str();
        !function.is_constant
            && (name.ends_with(own) && own.contains(' ')
                || name.split(['/', '.', ' ', '(']).any(|part| part == own))
    };
    let paths = tree.paths();
    let framed = failure
        .frames
        .iter()
        .rev()
        .map(|frame| &frame.file)
        .chain(&failure.file);
    let in_the_id = paths.iter().filter(|path| id.contains(path.as_str()));
    let others = paths
        .iter()
        .filter(|path| files.holds(path) && Language::of(path).is_some());
    in_the_id
        .chain(framed)
        .chain(others.take(MOST_FILES_SEARCHED))
        .find_map(|path| {
            let bytes = tree.file(path)?.bytes;
            let text = String::from_utf8_lossy(&bytes);
            identifiers(&name).find(|word| text.contains(word))?;
            let side = Side::parse(path, &bytes, [])?;
            let is_a_test = |function: &&Function| {
                files.holds(path) || side.source.is_test_code(&function.bytes)
            };
            let named: Vec<_> = side
                .source
                .definitions()
                .iter()
                .filter(is_named)
                .filter(is_a_test)
                .collect();
            // Several classes may have a test of one name.
            let is_framed = |function: &Function| {
                let mut frames = failure.frames.iter().filter(|frame| frame.file == *path);
                frames.any(|frame| (function.start_line..=function.end_line).contains(&frame.line))
            };
            let is_owned = |function: &Function| {
                function
                    .owner
                    .as_deref()
                    .is_some_and(|owner| id.contains(owner))
            };
            let best = named.into_iter().max_by_key(|function| {
                (
                    is_owned(function),
                    is_framed(function),
                    function.short_name.len(),
                )
            });
            let mut any = side.source.definitions().iter().filter(is_a_test);
            let bytes = best
                .or_else(|| any.find(|function| is_framed(function)))?
                .bytes
                .clone();
            Some(TestBody {
                path: path.clone(),
                side,
                bytes,
            })
        })
}
