//! Stops a test that does not end on the base, so that it is a defect like any other.
//!
//! Nothing tells such a test from a slow one for sure. So a stopped test is never excused: it must
//! end at once with the patch, or else Darner waits longer for it.

use std::collections::BTreeSet;
use std::time::Duration;

use darner_domain::{Failure, Result, Symptoms, TestOutcome, in_seconds};
use darner_git::Tree;
use darner_toolchains::Selection;

use crate::runs::{StepRun, StepRuns};
use crate::{Baseline, Prover};

/// The least and the most that one test may compute at first.
const FIRST_PATIENCE: [Duration; 2] = [Duration::from_secs(5), Duration::from_secs(30)];
const LONG_PATIENCE: Duration = Duration::from_secs(120);
/// For a test that is known to hang. The gap to the first patience keeps a slow test from seeming mended.
const BRIEF_PATIENCE: Duration = Duration::from_secs(1);
/// For screening and clues, where most runs hang again.
const LEAST_PATIENCE: Duration = Duration::from_millis(250);
const SLOW_TESTS: &str = "slow-tests.json";

#[derive(Default)]
pub(crate) struct Hangs {
    /// `None` while no test is stopped.
    patience: Option<Duration>,
    /// The tests that were stopped on the base.
    tests: BTreeSet<String>,
}

impl Prover {
    /// A `timeout` of the user's says how long tests may take, and is then the only limit.
    pub fn stop_hangs_after(&self, wanted: Duration) {
        let patience = wanted.clamp(FIRST_PATIENCE[0], FIRST_PATIENCE[1]);
        let needed = self.noted(SLOW_TESTS).unwrap_or_default();
        if self.config.timeout.is_none() {
            self.hangs
                .lock()
                .patience
                .get_or_insert(patience.max(needed));
        }
    }

    /// The baseline against which `patched` is judged.
    pub fn baseline_for(&self, patched: &Tree, named: &Symptoms) -> Result<Baseline> {
        self.stop_hangs_after(Duration::ZERO);
        let baseline = self.baseline(named)?;
        let stopped = Vec::from_iter(self.hangs.lock().tests.iter().cloned());
        let with_patch = self.run_tests(patched, &self.plan_for(&stopped), &StepRuns::default())?;
        match !with_patch.all_pass(&stopped) && self.wait_longer() {
            true => self.baseline(named),
            false => Ok(baseline),
        }
    }

    /// Whether these stopped tests pass on the base, given time.
    pub fn is_only_slow(&self, tests: &[String]) -> Result<bool> {
        self.wait_longer();
        let still_hang = tests.iter().any(|it| self.hangs.lock().tests.contains(it));
        Ok(!still_hang && self.base_tests(&self.plan_for(tests))?.all_pass(tests))
    }

    /// Forgets the runs in which a test was stopped. False if Darner waits that long already.
    pub(crate) fn wait_longer(&self) -> bool {
        let mut hangs = self.hangs.lock();
        let can_wait = hangs.patience.is_some_and(|it| it < LONG_PATIENCE);
        if can_wait {
            (hangs.patience, hangs.tests) = (Some(LONG_PATIENCE), BTreeSet::new());
            drop(hangs);
            self.known.forget_hangs();
        }
        can_wait
    }

    /// `selection` is `None` for a run that only gives clues.
    pub(crate) fn patience(&self, tree: &Tree, selection: Option<&Selection>) -> Option<Duration> {
        let hangs = self.hangs.lock();
        match selection {
            None | Some(Selection::Screen(_) | Selection::Quietly(_)) => {
                (!hangs.tests.is_empty()).then_some(LEAST_PATIENCE)
            }
            // A hang that a patch brings meets the run's time limit.
            _ if hangs.tests.is_empty() => hangs.patience.filter(|_| tree == self.base()),
            // Such an id lacks its package's folder.
            Some(Selection::Tests(tests))
                if (tests.iter()).all(|test| hangs.tests.iter().any(|it| it.ends_with(test))) =>
            {
                Some(BRIEF_PATIENCE)
            }
            _ => hangs.patience,
        }
    }

    /// Not every tool that measures coverage can stop a single test.
    pub(crate) fn limit_for_clues(&self, wanted: Duration) -> Duration {
        match self.hangs.lock().tests.is_empty() {
            true => wanted,
            false => wanted.min(FIRST_PATIENCE[0]),
        }
    }

    /// Takes note of a run of the base that was made with `patience`.
    pub(crate) fn note_hangs(&self, run: &StepRun, patience: Option<Duration>) {
        let stopped = run.hangs().filter_map(|it| it.test.clone());
        if patience > Some(BRIEF_PATIENCE) {
            self.hangs.lock().tests.extend(stopped);
        }
        let needed = Duration::from_secs_f64(run.seconds * 2.0).min(LONG_PATIENCE);
        if patience == Some(LONG_PATIENCE)
            && run.hangs().next().is_none()
            && Some(needed) > self.noted(SLOW_TESTS)
        {
            self.note(SLOW_TESTS, needed);
        }
    }
}

impl StepRun {
    pub(crate) fn hangs(&self) -> impl Iterator<Item = &Failure> {
        let results = self.report.tests.values();
        results.filter_map(|it| it.failure.as_ref().filter(|it| it.is_a_hang()))
    }
}

/// Why the two runs cannot be compared, if a test that is none of `targets` was stopped.
pub(crate) fn unended(before: &StepRuns, after: &StepRuns, targets: &[String]) -> Option<String> {
    let runs = before.0.iter().chain(&after.0);
    let mut stopped = runs
        .flat_map(|it| it.hangs())
        .filter_map(|it| it.test.as_ref());
    let is_open = |test: &&String| {
        !targets.contains(test) && after.outcome(test) != Some(TestOutcome::Passed)
    };
    Some(format!(
        "{} did not end within {}, so nobody knows whether the patch breaks it. If it is only slow, set `timeout` in darner.toml.",
        stopped.find(is_open)?,
        in_seconds(LONG_PATIENCE)
    ))
}
