//! Stops a test that does not end on the base, so that it is a defect like any other.
//!
//! Time alone does not tell such a test from a slow one, so no verdict `verified` rests on it.

use std::collections::BTreeSet;
use std::time::Duration;

use darner_domain::{Failure, TestOutcome};
use darner_git::Tree;
use darner_toolchains::{Package, Selection};

use crate::Prover;
use crate::run_results::{StepRun, StepRuns};

/// How long one test may compute.
pub const USUAL_PATIENCE: Duration = Duration::from_secs(120);
pub(crate) const LEAST_PATIENCE: Duration = Duration::from_secs(5);
/// For the repeats of a test that was stopped before.
const TO_HANG_AGAIN: Duration = Duration::from_secs(2);
/// For screening and clues, where most runs hang again.
const FOR_A_GLANCE: Duration = Duration::from_millis(250);
/// A compiler may well be silent for so long, and so may a suite for a few times its usual time.
const USUAL_SILENCE: Duration = Duration::from_secs(10);
const SLACK: u32 = 3;

#[derive(Default)]
pub(crate) struct Hangs {
    /// `None` while no test is stopped.
    patience: Option<Duration>,
    /// The tests that were stopped on the base.
    tests: BTreeSet<String>,
    /// The packages that were stopped for their silence, and had no test that hangs.
    harmlessly_silent: BTreeSet<(String, String)>,
}

impl Prover {
    /// A `timeout` of the user's says how long tests may take, and is then the only limit.
    pub fn stop_hangs_after(&self, wanted: Duration) {
        if self.config.timeout.is_none() {
            self.hangs.lock().patience = Some(wanted.clamp(LEAST_PATIENCE, USUAL_PATIENCE));
        }
    }

    /// `selection` is `None` for a run that only gives clues.
    pub(crate) fn patience(&self, tree: &Tree, selection: Option<&Selection>) -> Option<Duration> {
        let (hangs, is_base) = (self.hangs.lock(), tree == self.base());
        // Such an id lacks its package's folder.
        let has_hung = |test: &String| hangs.tests.iter().any(|it| it.ends_with(test));
        match selection {
            // Another defect's hang says nothing of how long these may take.
            Some(Selection::Screen(tests)) if !tests.iter().any(has_hung) => None,
            None | Some(Selection::Screen(_) | Selection::Quietly(_)) => {
                (!hangs.tests.is_empty()).then_some(FOR_A_GLANCE)
            }
            // A hang that a patch brings meets the run's time limit.
            _ if hangs.tests.is_empty() => hangs.patience.filter(|_| is_base),
            Some(Selection::Tests(tests)) if is_base && tests.iter().all(has_hung) => {
                Some(TO_HANG_AGAIN)
            }
            _ => hangs.patience,
        }
    }

    /// After which a run is repeated with guards on its loops.
    pub(crate) fn longest_silence(
        &self,
        package: &Package,
        patience: Duration,
    ) -> Option<Duration> {
        let least = USUAL_SILENCE.max(self.last_suite_time().unwrap_or_default() * SLACK);
        let is_harmless = self
            .hangs
            .lock()
            .harmlessly_silent
            .contains(&name_of(package));
        (!is_harmless).then(|| patience.max(least))
    }

    pub(crate) fn note_a_harmless_silence(&self, package: &Package) {
        self.hangs.lock().harmlessly_silent.insert(name_of(package));
    }

    /// Not every tool that measures coverage can stop a single test.
    pub(crate) fn limit_for_clues(&self, wanted: Duration) -> Duration {
        match self.hangs.lock().tests.is_empty() {
            true => wanted,
            false => wanted.min(LEAST_PATIENCE),
        }
    }

    /// Takes note of a run of the base that was made with `patience`.
    pub(crate) fn note_hangs(&self, run: &StepRun, patience: Option<Duration>) {
        if patience >= Some(LEAST_PATIENCE) {
            let stopped = run.hangs().filter_map(|it| it.test.clone());
            self.hangs.lock().tests.extend(stopped);
        }
    }
}

fn name_of(package: &Package) -> (String, String) {
    (package.folder.clone(), package.command())
}

impl StepRun {
    pub(crate) fn hangs(&self) -> impl Iterator<Item = &Failure> {
        let results = self.report.tests.values();
        results.filter_map(|it| it.failure.as_ref().filter(|it| it.is_a_hang()))
    }
}

/// Why the runs cannot be compared, if a test that may only be slow was stopped without the patch.
pub(crate) fn unended(before: &StepRuns, after: &StepRuns) -> Option<String> {
    let stopped = before.failures().filter(|it| it.may_only_be_slow());
    let mut tests = stopped.filter_map(|it| it.test.as_ref());
    Some(format!(
        "Darner stopped {}, so nobody knows whether the patch breaks it. If it is only slow, set `timeout` in darner.toml.",
        tests.find(|it| after.outcome(it) != Some(TestOutcome::Passed))?,
    ))
}
