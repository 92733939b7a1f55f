//! How the test command ends, apart from its tests: its exit status, thresholds and other steps.

use darner_domain::{Cause, Failure, SourceTree};
use darner_toolchains::{Difference, RunFailure};

use super::{Comparison, GateResult, Proving};
use crate::environmental::obstacle;

impl Proving<'_> {
    /// `None` when the command ends no worse with the patch.
    pub(super) fn ends_worse(&mut self, runs: &Comparison) -> Option<GateResult> {
        let mut doubt = None;
        for (before, after) in runs.before.0.iter().zip(&runs.after.0) {
            let has_hung = before.hangs().next().is_some();
            let (earlier_log, before, after) = (&before.log, &before.report, &after.report);
            // A run that never got to its end cannot show that the end was fine.
            let was_blocked = has_hung || before.is_blocked() && !after.is_blocked();
            for failure in &after.run_failures {
                let RunFailure { step, reason, .. } = failure;
                let news = || failure.news_beside(earlier_log);
                let fails = format!("{step} {}", failure.ending());
                let detail = match failure.compared_with(&before.run_failures) {
                    Difference::Worse if was_blocked => format!(
                        "{fails}, apart from any failing test. It could not finish before, so this may or may not be the patch's doing: {}",
                        news()
                    ),
                    Difference::Worse => {
                        let detail = format!(
                            "With the patch, {fails}, apart from any failing test: {}",
                            news()
                        );
                        return Some(GateResult::stopped(Cause::CommandFails, detail));
                    }
                    Difference::Says(line) => format!(
                        "{fails} with or without the patch, but only with it does it say: {line}\nMake it succeed without the patch first."
                    ),
                    Difference::Same => match failure
                        .obstacle
                        .clone()
                        .or_else(|| self.obstacle_to(failure))
                    {
                        Some(cause) => format!(
                            "{fails} in the sandbox, with or without the patch, so it cannot show what the patch breaks. {cause}"
                        ),
                        None => {
                            let note = format!("{fails}, as it does without the patch: {reason}");
                            if !self.evidence.notes.contains(&note) {
                                self.evidence.notes.push(note);
                            }
                            continue;
                        }
                    },
                };
                doubt.get_or_insert(detail);
            }
            // Some runners exit with the number of failures, which flaky tests change.
            let is_comparable = !before.is_blocked() && self.evidence.unsteady.is_empty();
            if after.status > before.status && is_comparable {
                let detail = format!(
                    "With the patch, the runner exits with status {}. Without it, the status is {}.",
                    after.status, before.status
                );
                return Some(GateResult::stopped(Cause::CommandFails, detail));
            }
        }
        doubt.map(|detail| GateResult::stopped(Cause::FailsWithoutPatch, detail))
    }

    /// Why a step that runs the project's code may fail only in the sandbox.
    fn obstacle_to(&self, failure: &RunFailure) -> Option<String> {
        let failure = failure.runs_code.then(|| Failure {
            message: failure.reason.clone(),
            ..Failure::default()
        })?;
        (self.prover.left_out.missed_by(&failure))
            .or_else(|| obstacle(&failure, &self.patched.paths()))
    }
}
