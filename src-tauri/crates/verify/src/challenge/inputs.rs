//! The part of the challenge that needs no model and no other gate.

use darner_domain::{ErrorCode, Experiment, Result};
use darner_git::Tree;

use super::TestLines;
use crate::{Prover, Target};

/// What the base and a patch did on inputs that no test has.
pub(crate) struct VariedInputs {
    pub(crate) all: Vec<Experiment>,
    pub(crate) lines: Vec<TestLines>,
    /// Where a regression test belongs.
    pub(crate) test_file: String,
    /// A call that shows the defect and can be written down in full.
    pub(crate) whole: Option<Experiment>,
    /// How many calls have a result without the patch. A copy of a test shows only whether it
    /// passes, so it does not count.
    pub(crate) had_results: usize,
    /// Whether one of those ends otherwise with the patch.
    pub(crate) changes_a_result: bool,
}

impl Prover {
    pub(crate) fn vary_inputs(&self, patched: &Tree, target: &Target) -> Result<VariedInputs> {
        let (mut all, lines, test_file) = match self.record_calls(&[patched], target) {
            Ok(recording) => (
                self.experiment(&recording, &[patched], target)?,
                recording.lines,
                recording.test_file,
            ),
            Err(error) if error.code == ErrorCode::NotFound => Default::default(),
            Err(error) => return Err(error),
        };
        let is_whole = |it: &&Experiment| it.shows_the_defect() && it.patched().example.is_some();
        let whole = all.iter().find(is_whole).cloned();
        let with_result =
            (all.iter()).filter(|it| it.before.returns() && it.patched().is_settled());
        let changes_a_result = with_result.clone().any(|it| it.is_changed_by(0));
        let had_results = with_result.count();
        // A whole call has had all its values varied.
        if whole.is_none() {
            let first_seed = all.iter().map(|it| it.seed + 1).max().unwrap_or(0);
            all.extend(self.vary_tests(patched, target, first_seed)?);
        }
        Ok(VariedInputs {
            all,
            lines,
            test_file,
            whole,
            had_results,
            changes_a_result,
        })
    }
}
