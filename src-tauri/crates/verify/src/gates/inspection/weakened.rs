//! What a change does to existing tests, as far as reading tells.

use std::collections::HashSet;

use darner_domain::{Masking, Place, Result, SourceTree, Suspicion};
use darner_git::Tree;
use darner_syntax::{Language, SourceChange, TestFiles};

use crate::gates::integrity::changes_an_existing_test;

const WORDS_OF_A_CHECK: [&str; 9] = [
    "assert", "expect", "raises", "throws", "should", "require", "t.error", "t.fatal", "want",
];

/// Existing tests that lose a check, gain a way round one, or are deleted.
pub fn weakened_tests(base: &Tree, head: &Tree, files: &TestFiles) -> Result<Vec<Suspicion>> {
    let mut with_tests = base.changed_paths(head)?;
    with_tests.retain(|path| {
        Language::of(path).is_some_and(|it| files.holds(path) || it.has_inline_tests())
    });
    let tests = Vec::from_iter(with_tests.iter().filter(|it| files.holds(it)).cloned());
    let lines = |tree: &Tree, path: &str| -> HashSet<String> {
        tree.text(path)
            .unwrap_or_default()
            .lines()
            .map(|it| it.trim().to_owned())
            .collect()
    };
    let gained: HashSet<_> = tests
        .iter()
        .flat_map(|it| &lines(head, it) - &lines(base, it))
        .collect();
    // Checks that turn up in another file were moved.
    let loses_a_check = |path: &str| {
        (&lines(base, path) - &lines(head, path))
            .iter()
            .any(|it| is_a_check(it) && !gained.contains(it))
    };
    let is_about_a_check = |file: &SourceChange, it: &Suspicion| {
        let (source, line) = (&file.before.source, it.place.line);
        let whole = source.lines(line, line);
        let statement = source.text(file.before.statement_around(&whole).unwrap_or(&whole));
        let is_moved = gained.contains(source.text(&whole).trim())
            && !lines(head, &file.path).contains(source.text(&whole).trim());
        !it.place.removed
            || (is_a_check(&statement) || is_a_check(&it.message))
                && (!is_moved || loses_a_check(&file.path))
    };
    let revisions = SourceChange::of_paths(base, head, with_tests, files);
    let edited = revisions
        .iter()
        .filter_map(|file| changes_an_existing_test(file).filter(|it| is_about_a_check(file, it)));
    let deleted = tests
        .iter()
        .filter(|it| head.file(it).is_none() && loses_a_check(it))
        .map(|path| Suspicion {
            kind: Masking::ChangedTest,
            place: Place {
                file: path.clone(),
                line: 1,
                removed: true,
            },
            message: "It deletes a file of tests, and not all of its checks turn up elsewhere."
                .to_owned(),
        });
    Ok(edited.chain(deleted).collect())
}

fn is_a_check(code: &str) -> bool {
    let code = code.to_lowercase();
    WORDS_OF_A_CHECK.iter().any(|word| code.contains(word))
}
