use darner_domain::SourceTree;
use darner_git::Tree;
use darner_syntax::FileRole;

use super::{expected_value, undoing};
use crate::crash_test::derived_tests;
use crate::{Prover, Target};

/// Why a person must read a patch, however sure it is to fix its defect.
pub fn doubts(prover: &Prover, patched: &Tree, changed: &[String]) -> Vec<String> {
    let undoes = |path: &String| {
        let [before, after] = versions(prover, patched, path);
        undoing::bar(prover, path, &before, &after)
    };
    let derived = (derived_tests(prover.base(), patched, changed) > 0).then(|| {
        "Its test was derived from a crash, and may hold values from production.".to_owned()
    });
    let undone = changed.iter().find_map(undoes);
    Vec::from_iter(
        undone
            .map(|it| darner_redact::redact(&it))
            .into_iter()
            .chain(derived),
    )
}

/// A sentence about a fixed value that the patch writes, and for which only the failing test speaks.
pub(crate) fn fitted_value(
    prover: &Prover,
    patched: &Tree,
    changed: &[String],
    target: &Target,
) -> Option<String> {
    let stated = expected_value::stated_by(&target.symptoms.failures, prover.base())?;
    let is_code = |path: &&String| !matches!(FileRole::of(path), FileRole::Test | FileRole::Prose);
    changed.iter().filter(is_code).find_map(|path| {
        let [before, after] = versions(prover, patched, path);
        expected_value::bar(path, &before, &after, &stated)
    })
}

fn versions(prover: &Prover, patched: &Tree, path: &str) -> [String; 2] {
    [prover.base(), patched].map(|it| it.text(path).unwrap_or_default())
}
