use darner_domain::SourceTree;
use darner_git::Tree;
use darner_syntax::FileRole;

use super::{expected_value, undoing};
use crate::{Prover, Target};

/// Why a person must read a patch, going by what it writes and not by who wrote it.
pub fn doubts(
    prover: &Prover,
    patched: &Tree,
    changed: &[String],
    target: Option<&Target>,
) -> Vec<String> {
    let base = prover.base();
    let failures = target.map_or(&[][..], |it| &it.symptoms.failures);
    let stated = expected_value::stated_by(failures, base);
    let (mut undoing, mut fitting) = (None, None);
    for path in changed {
        let [before, after] = [base, patched].map(|it| it.text(path).unwrap_or_default());
        undoing = undoing.or_else(|| undoing::bar(prover, path, &before, &after));
        if !matches!(FileRole::of(path), FileRole::Test | FileRole::Prose) {
            fitting =
                fitting.or_else(|| expected_value::bar(path, &before, &after, stated.as_deref()?));
        }
    }
    let bars = undoing.into_iter().chain(fitting);
    bars.map(|it| darner_redact::redact(&it)).collect()
}
