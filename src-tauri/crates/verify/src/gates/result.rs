//! One gate's answer.

use darner_domain::{Cause, Outcome, Suspicion, TestChange, TestOutcome, is_about_a_full_disk};

use super::placed;
use crate::Target;
use crate::run_results::StepRuns;

/// Enough to see the pattern; the log has the rest.
const MOST_TESTS_LISTED: usize = 50;
const OUT_OF_ROOM: &str =
    "The run failed because a disk was full. Free some disk space, then prove the patch again.";

pub(super) struct GateResult {
    pub(super) outcome: Outcome,
    pub(super) cause: Option<Cause>,
    pub(super) detail: String,
    pub(super) tests: Vec<TestChange>,
    pub(super) suspicions: Vec<Suspicion>,
    pub(super) log: String,
    /// No later gate could show anything.
    pub(super) ends_the_proof: bool,
}

impl GateResult {
    pub(super) fn passed(detail: impl Into<String>) -> Self {
        Self::new(Outcome::Passed, None, detail.into())
    }

    pub(super) fn skipped(detail: impl Into<String>) -> Self {
        Self::new(Outcome::Skipped, None, detail.into())
    }

    /// The cause decides whether the patch is rejected, unproven or suspect.
    pub(super) fn stopped(cause: Cause, detail: impl Into<String>) -> Self {
        Self::new(cause.outcome(), Some(cause), detail.into())
    }

    /// For a test that should have passed in `after`.
    pub(super) fn not_passed(test: &str, after: &StepRuns) -> Self {
        let blocker = (after.incomplete().map(str::to_owned))
            .or_else(|| after.errors().next().map(placed))
            .unwrap_or_default();
        let (cause, detail) = match (after.outcome(test), after.failure_of(test)) {
            (Some(TestOutcome::Skipped), _) => (
                Cause::TestSkipped,
                format!(
                    "{test} is skipped or expected to fail with the patch, which is not a pass."
                ),
            ),
            (_, Some(_)) if after.incomplete().is_some() => (
                Cause::TestsUnfinished,
                format!("{test} does not finish with the patch. {blocker}"),
            ),
            (_, Some(failure)) => (
                Cause::TestFails,
                format!("{test} fails with the patch: {}", failure.headline()),
            ),
            _ => (
                Cause::TestMissing,
                format!("{test} no longer runs with the patch. {blocker}"),
            ),
        };
        Self::stopped(cause, detail.trim_end())
    }

    fn new(outcome: Outcome, cause: Option<Cause>, detail: String) -> Self {
        Self {
            outcome,
            cause,
            detail,
            tests: Vec::new(),
            suspicions: Vec::new(),
            log: String::new(),
            ends_the_proof: outcome == Outcome::Failed,
        }
    }

    /// Gives another answer, and keeps the tests and the log.
    pub(super) fn amend(&mut self, cause: Cause, detail: String) {
        (self.outcome, self.cause, self.detail) = (cause.outcome(), Some(cause), detail);
    }

    /// Tools delete their files as they give up, so the disk may have room again by now.
    pub(super) fn unless_out_of_room(mut self, target: Option<&Target>) -> Self {
        let base_log = target.and_then(|it| it.log.as_ref());
        if self.outcome == Outcome::Failed
            && is_about_a_full_disk(&self.log)
            && !base_log.is_some_and(|it| is_about_a_full_disk(&it.text))
        {
            self.amend(Cause::DiskFull, OUT_OF_ROOM.to_owned());
        }
        self
    }

    pub(super) fn followed_by(mut self, text: &str) -> Self {
        self.detail += text;
        self
    }

    pub(super) fn with_log(self, log: String) -> Self {
        Self { log, ..self }
    }

    pub(super) fn with_tests(
        self,
        tests: impl IntoIterator<Item = impl AsRef<str>>,
        before: &StepRuns,
        after: &StepRuns,
    ) -> Self {
        let change = |test: &str| TestChange {
            test: test.to_owned(),
            before: before.outcome(test),
            after: after.outcome(test),
        };
        let tests = tests
            .into_iter()
            .take(MOST_TESTS_LISTED)
            .map(|test| change(test.as_ref()))
            .collect();
        Self { tests, ..self }
    }
}
