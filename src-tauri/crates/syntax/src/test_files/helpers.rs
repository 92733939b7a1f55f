//! Finds source files that serve only tests, though the runner finds no test in them.
//!
//! That only tests use a file is not enough, since the same is true of a library's public
//! modules. It must also look like a helper.

use std::collections::{BTreeSet, HashSet};

use darner_domain::{file_name, folder_of, pattern};

use super::mentions::paths_in;
use super::{Code, stem_of};
use crate::{Language, words};

pattern!(
    TEST_LIBRARY = concat!(
        r"(?m)^\s*(?:import|from) +(?:pytest|unittest|hypothesis)\b",
        r#"|(?:require\(|from |import )\s*['"](?:(?:node:)?assert(?:/strict)?|node:test|chai|sinon|vitest|mocha|@jest/globals)['"]"#,
        r#"|^\s*(?:import +)?"(?:testing|github\.com/stretchr/testify/\w+)"\s*$"#,
        r"|^import +(?:static +)?org\.(?:junit|testng|mockito|assertj|hamcrest)\.",
        r#"|^\s*#\s*include\s*[<"](?:gmock/|gtest/gtest\.h|catch2/|catch\.hpp)"#,
    )
);
// A file without any of these only states values.
pattern!(
    BEHAVIOUR = r"(?m)^[^#/\n]*(?:\b(?:def|class|lambda|function|func|fn|if|for|while|print|console|interface|enum)\b|=>|\)\s*\{)"
);
// The last form is one name of an import that spans several lines.
pattern!(
    IMPORT_LINE = r"(?m)^\s*(?:(?:from|import|(?:pub\S* )?(?:mod|use)) .*|\w+(?: as \w+)?,?\s*$)"
);

const HELPER_WORDS: &str = "helper helpers support fixture fixtures mock mocks fake fakes stub stubs \
    factories expected expectations golden test testing testutil testutils testlib spec specs \
    cases samples scenarios snapshots baselines";
/// A toolchain starts from these, so nothing has to import them.
const ENTRY_POINTS: [&str; 7] = [
    "__init__", "__main__", "index", "main", "lib", "build", "setup",
];

/// The helpers among `code`, given the files that are known to be tests.
pub(super) fn among(code: &[Code], tests: &BTreeSet<String>) -> Vec<String> {
    let subjects: HashSet<_> = tests.iter().map(|test| subject(test)).collect();
    let has_own_test = |file: &Code| subjects.contains(&subject(&file.path));
    let (of_tests, others): (Vec<_>, Vec<_>) = code.iter().partition(|it| tests.contains(&it.path));
    let mut used_by_tests = HashSet::new();
    for file in code {
        used_by_tests.extend(references(&file.path, &file.tests));
    }
    for file in &of_tests {
        used_by_tests.extend(references(&file.path, &file.product));
    }
    let is_product =
        |file: &Code| has_own_test(file) || ENTRY_POINTS.contains(&stem_of(&file.path));
    let test_folders = test_folders(&of_tests, &others, &used_by_tests, &is_product);

    let (mut helpers, product): (Vec<_>, Vec<_>) = others.into_iter().partition(|file| {
        let Some(language) = Language::of(&file.path) else {
            return false;
        };
        // With inline tests, the module tree alone says who uses a file.
        let looks_like_one = language.has_inline_tests()
            || has_helper_word(&file.path)
            || !BEHAVIOUR.is_match(&file.product)
            || test_folders.contains(folder_of(&file.path));
        // Tests find such files by a pattern, and name only their folder.
        let is_in_a_folder_of_data = |file: &Code| {
            let folder = file_name(folder_of(&file.path));
            imports_by_file(&file.path) && has_helper_word(folder) && used_by_tests.contains(folder)
        };
        let is_compiled_for_tests = language.has_inline_tests() && file.product.trim().is_empty();
        is_compiled_for_tests
            || !is_product(file)
                && (TEST_LIBRARY.is_match(&file.product)
                    || looks_like_one && is_among(file, &used_by_tests)
                    || is_in_a_folder_of_data(file))
    });
    // The tests are about something. If all files look like helpers, none is.
    if !product.iter().any(|it| Language::of(&it.path).is_some()) {
        return Vec::new();
    }
    let mut users = product;
    while !users.is_empty() && !helpers.is_empty() {
        let used = users
            .iter()
            .flat_map(|file| references(&file.path, &file.product))
            .collect();
        users = helpers
            .extract_if(.., |file| is_among(file, &used))
            .collect();
    }
    helpers.into_iter().map(|file| file.path.clone()).collect()
}

pub(super) fn has_helper_word(path: &str) -> bool {
    let own = words(path);
    (HELPER_WORDS.split_whitespace()).any(|word| own.iter().any(|it| it == word))
}

/// Folders with tests of code that lies elsewhere, and with nothing that is plainly the product.
fn test_folders<'a>(
    tests: &[&'a Code],
    others: &[&Code],
    used_by_tests: &HashSet<&str>,
    is_product: &dyn Fn(&Code) -> bool,
) -> BTreeSet<&'a str> {
    let mut folders: BTreeSet<_> = tests.iter().map(|it| folder_of(&it.path)).collect();
    folders.retain(|folder| {
        let (inside, outside): (Vec<&Code>, Vec<_>) =
            others.iter().partition(|it| folder_of(&it.path) == *folder);
        !folder.is_empty()
            && !inside.is_empty()
            && !inside
                .iter()
                .any(|it| is_product(it) || !imports_by_file(&it.path))
            && !folder.split('/').any(|part| part == "src" || part == "lib")
            && (outside.iter())
                .any(|it| Language::of(&it.path).is_some() && is_among(it, used_by_tests))
    });
    folders
}

pub(super) fn imports_by_file(path: &str) -> bool {
    !Language::of(path).is_some_and(|it| it.needs_no_import)
}

/// The names by which `text`, a part of `path`, may refer to other source files.
pub(super) fn references<'a>(path: &str, text: &'a str) -> Vec<&'a str> {
    let parts: Vec<_> = match imports_by_file(path) {
        true => (IMPORT_LINE.find_iter(text).map(|line| line.as_str()))
            .chain(paths_in(text).filter(|it| it.contains(['/', '.'])))
            .collect(),
        false => (text.lines())
            .filter(|line| !line.trim_start().starts_with(['/', '*']))
            .collect(),
    };
    let is_in_name = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '-');
    let names = parts
        .into_iter()
        .flat_map(|it| it.split(move |letter| !is_in_name(letter)));
    names.filter(|name| !name.is_empty()).collect()
}

fn is_among(file: &Code, references: &HashSet<&str>) -> bool {
    match (file_name(&file.path), Language::of(&file.path)) {
        ("mod.rs" | "__init__.py", _) => references.contains(file_name(folder_of(&file.path))),
        (_, Some(language)) if language.folder_is_module => {
            let declared = language.declared_names(file.product.as_bytes());
            declared.iter().any(|it| references.contains(it.as_str()))
        }
        (name, _) => references.contains(name.split('.').next().unwrap_or(name)),
    }
}

/// What a file is about: `cart` for `cart.py`, `test_cart.py` and `CartTest.java`.
pub(super) fn subject(path: &str) -> Vec<String> {
    let mut words = words(stem_of(path));
    words.retain(|word| !["test", "tests", "spec", "check"].contains(&word.as_str()));
    if words.is_empty() {
        words.push(path.to_owned());
    }
    words
}
