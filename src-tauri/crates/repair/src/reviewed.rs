//! A defect that came from a review, and that the project's own tests do not show.

use darner_domain::{DefectRecord, Finding, Frame, Mention, Reproduction, Result};
use darner_verify::{Prover, Target};

use crate::records::DefectHistory;

fn nothing_shows_it() -> String {
    format!(
        "No test or analyser shows this finding, so no patch for it could be proven. \
    Add a test that fails because of it and run {fix}, or bring one with your patch to {verify}.",
        fix = Mention::Fix,
        verify = Mention::Verify
    )
}

impl DefectHistory {
    /// With the test that the review wrote, if there is one. Patches for it then carry that test.
    pub fn reproduce(&self, prover: &Prover, defect: &DefectRecord) -> Result<Target> {
        let finding = self.finding.as_ref();
        let base = prover.base();
        let test = finding
            .filter(|it| !it.failures.is_empty())
            .and_then(|it| it.test.as_ref());
        let tested = test.and_then(|it| {
            base.patched(&darner_patch::from_diff(it.as_bytes(), base).ok()?)
                .ok()
        });
        if let Some(target) = tested
            .map(|it| prover.shown_by_new_tests(&it))
            .transpose()?
            .flatten()
        {
            return Ok(target);
        }
        let mut target = prover.reproduce(defect.symptoms.clone())?;
        if finding.is_some_and(|it| it.failures.is_empty())
            && target.reproduction != Reproduction::Real
        {
            target.note = nothing_shows_it();
        }
        Ok(target)
    }

    /// For locating alone: a failed assertion does not pass through the line that the review named.
    pub(crate) fn with_reviewed_place(&self, target: &Target) -> Target {
        let mut target = target.clone();
        if let Some(Finding { file, line, .. }) = &self.finding {
            let failures = target.symptoms.failures.iter_mut();
            for failure in failures.filter(|it| it.frames.iter().all(|it| it.file != *file)) {
                let frame = Frame {
                    file: file.clone(),
                    line: *line,
                    function: None,
                };
                failure.frames.insert(0, frame);
            }
        }
        target
    }
}
