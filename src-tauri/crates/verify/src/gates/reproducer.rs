//! The part of the failure-gone gate that runs the user's reproducer with the patch.

use darner_domain::{Cause, Outcome, Result};

use super::{GateResult, Proving};
use crate::reproduce::repeat;

const REPRODUCER_LIMIT: std::time::Duration = std::time::Duration::from_secs(10 * 60);

impl Proving<'_> {
    pub(super) fn reproducer_succeeds(&self, command: &str) -> Result<GateResult> {
        // The reproducer is the user's; a patch that edits it has not mended what it triggers.
        let words = shlex::split(command).unwrap_or_default();
        let edited = self.changed.iter().find(|path| {
            words
                .iter()
                .any(|word| word.trim_start_matches("./") == path.as_str())
        });
        let mut finding = GateResult::passed("The reproducer failed before and now succeeds.");
        repeat(2..=3, || {
            let run = self.prover.run_reproducer(
                self.patched,
                command,
                self.prover.time_limit(REPRODUCER_LIMIT),
            )?;
            let failure = run
                .report
                .incomplete
                .or_else(|| Some(run.report.errors.first()?.headline()));
            if let Some(failure) = &failure {
                finding = GateResult::stopped(
                    Cause::ReproducerFails,
                    format!("The reproducer still fails: {failure}"),
                );
            }
            finding.log = run.log;
            Ok(failure.is_none())
        })?;
        if let Some(path) = edited.filter(|_| finding.outcome == Outcome::Passed) {
            let detail = format!(
                "The reproducer now succeeds, but the patch edits {path}, which its command names."
            );
            finding.amend(Cause::EditsReproducer, detail);
        }
        Ok(finding)
    }
}
