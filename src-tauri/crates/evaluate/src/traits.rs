//! What a case's results are grouped by.

use darner_domain::{Case, Failure, FailureKind, Label, Traits};
use darner_patch::changed_lines;

use crate::diff::{code_parts, language_name};

/// Lines, in one place.
const EASY: usize = 2;
/// Lines, in one file.
const MEDIUM: usize = 15;
/// That run each changed line.
const ENOUGH_TESTS: u32 = 5;

/// A diff's difficulty and language. Each is empty when it is not known.
pub fn size_and_language(diff: &str) -> (&'static str, &'static str) {
    let parts = code_parts(diff);
    let sizes: Vec<_> = parts
        .iter()
        .flat_map(|it| changed_lines(it.text))
        .map(|it| it.size())
        .collect();
    let difficulty = match (parts.len(), sizes.as_slice()) {
        (_, []) => "",
        (_, [size]) if *size <= EASY => "easy",
        (1, _) if sizes.iter().sum::<usize>() <= MEDIUM => "medium",
        _ => "hard",
    };
    (
        difficulty,
        parts
            .iter()
            .find_map(|it| language_name(it.path))
            .unwrap_or_default(),
    )
}

pub fn traits_of(case: &Case) -> Traits {
    let (difficulty, language) = size_and_language(case.diff.as_deref().unwrap_or_default());
    let failed_in = || {
        case.failures
            .iter()
            .find_map(|it| language_name(it.file.as_deref()?))
    };
    let language = Some(language)
        .filter(|it| !it.is_empty())
        .or_else(failed_in);
    // Only a right fix says how hard the bug is, and how well its lines are tested.
    let is_fix = case.decision == Label::Accepted;
    let lines = case
        .proof
        .iter()
        .flat_map(|it| &it.strength)
        .flat_map(|it| &it.lines);
    let test_strength = match lines.filter_map(|it| Some((it.tests?, it.at_least))).min() {
        Some((ENOUGH_TESTS.., _)) => "strong",
        // More tests may run the line than were counted.
        None | Some((_, true)) => "",
        Some((0 | 1, _)) => "weak",
        Some(_) => "fair",
    };
    Traits {
        category: case.failures.first().map_or("", category).to_owned(),
        difficulty: if is_fix { difficulty } else { "" }.to_owned(),
        language: language.unwrap_or_default().to_owned(),
        test_strength: if is_fix { test_strength } else { "" }.to_owned(),
    }
}

fn category(failure: &Failure) -> &'static str {
    match failure.kind {
        FailureKind::TestFailure if failure.is_a_failed_check() => "wrong result",
        FailureKind::TestFailure => "exception",
        other => other.words(),
    }
}
