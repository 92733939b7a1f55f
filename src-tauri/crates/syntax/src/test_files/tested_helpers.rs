//! Finds helpers of tests that have tests of their own, such as a package `testutil`.
//!
//! Such a file can be the cause when its own tests fail, and some libraries publish theirs. When
//! other tests fail, it is only the instrument that measures the product.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use darner_domain::{Failure, FailureKind};

use super::Code;
use super::helpers::{imports_by_file, references, subject};
use crate::{Language, words};

const NAMES: &str = "testing testutil testutils testlib testkit testhelper testhelpers testsupport";
/// Products have such files too. The name counts only where an import would show the product's use.
const NAMES_OF_MODULES: &str = "helper helpers fixtures mocks fakes stubs factories";

/// Each file, with its own tests.
#[derive(Clone, Default)]
pub(super) struct TestedHelpers(BTreeMap<String, BTreeSet<String>>);

impl TestedHelpers {
    /// `tests` are the files that are known to be tests or helpers.
    pub(super) fn among(code: &[Code], tests: &BTreeSet<String>) -> Self {
        let others = code.iter().filter(|it| !tests.contains(&it.path));
        let (mut named, product): (Vec<_>, Vec<_>) = others
            .filter(|it| Language::of(&it.path).is_some())
            .partition(|it| named_part(&it.path).is_some());
        if named.is_empty() || product.is_empty() {
            return Self::default();
        }
        let subjects: HashSet<_> = product.iter().map(|it| subject(&it.path)).collect();
        let mut users = product;
        while !users.is_empty() {
            let used = users
                .iter()
                .flat_map(|it| references(&it.path, &it.product));
            let used: HashSet<_> = used.collect();
            let is_used =
                |file: &mut &Code| named_part(&file.path).is_some_and(|it| used.contains(it.0));
            users = named.extract_if(.., is_used).collect();
        }
        let of_tests = code.iter().filter(|it| tests.contains(&it.path));
        let used_by_tests: Vec<(_, HashSet<_>)> = of_tests
            .map(|it| {
                (
                    &it.path,
                    HashSet::from_iter(references(&it.path, &it.product)),
                )
            })
            .collect();
        let with_own_tests = |file: &Code| {
            let (name, place) = named_part(&file.path)?;
            let own_subject = Some(subject(place)).filter(|it| !subjects.contains(it));
            let is_own = |test: &&String| {
                test.starts_with(&format!("{place}/"))
                    || own_subject == Some(subject(test))
                    || test.split('/').any(|part| part == name)
            };
            let own: BTreeSet<_> = tests.iter().filter(is_own).cloned().collect();
            let mut users = used_by_tests.iter().filter(|it| it.1.contains(name));
            users
                .any(|it| !own.contains(it.0))
                .then(|| (file.path.clone(), own))
        };
        Self(named.into_iter().filter_map(with_own_tests).collect())
    }

    pub(super) fn only_serves(&self, path: &str, failures: &[Failure]) -> bool {
        let Some(own) = self.0.get(path) else {
            return false;
        };
        let is_own = |failure: &Failure| {
            let frames = failure.frames.iter().map(|it| it.file.as_str());
            let in_the_id = failure.test.iter().filter_map(|it| it.split("::").next());
            let mut files = frames.chain(failure.file.as_deref()).chain(in_the_id);
            files.any(|it| own.contains(it))
        };
        (failures.iter()).any(|it| it.kind == FailureKind::TestFailure)
            && !failures.iter().any(is_own)
    }
}

/// The folder or file that is named as a tool for tests: its name, and the path up to it.
fn named_part(path: &str) -> Option<(&str, &str)> {
    let mut end = 0;
    path.split_inclusive('/').find_map(|part| {
        end += part.len();
        let name = part.split(['.', '/']).next()?;
        let plain = words(name).concat();
        let is_among = |names: &str| names.split(' ').any(|it| it == plain);
        let is_module = end == path.len() && imports_by_file(path);
        (is_among(NAMES) || is_module && is_among(NAMES_OF_MODULES))
            .then(|| (name, path[..end].trim_end_matches('/')))
    })
}
