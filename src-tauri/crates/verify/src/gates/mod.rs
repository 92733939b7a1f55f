//! The gates, cheapest first. Every patch meets the same ones, wherever it came from.

mod blind_spots;
mod build;
mod challenge;
mod experiment;
mod failure_gone;
mod flaky;
mod inspection;
mod integrity;
mod likely_failures;
mod parsing;
mod pinned;
mod regression;
mod reproducer;
mod scope;
mod stale_products;
mod static_recheck;
mod strength;
#[cfg(test)]
mod tests;
mod unmended;
mod whole_outcome;

use std::sync::Arc;
use std::time::{Duration, Instant};

use darner_domain::{
    Check, ErrorCode, Failure, FailureKind, Gate, Outcome, Result, Suspicion, TestChange, counted,
    is_about_a_full_disk,
};
use darner_git::Tree;
use darner_sandbox::Log;
pub use inspection::{Shown, TestedClaim, weakened_tests};
use scope::Scope;

use crate::challenge::{TestLines, VariedInputs};
use crate::run_results::StepRuns;
use crate::side_by_side::at_once;
use crate::{Evidence, Examiner, NoExam, Prover, Target};

/// Enough to see the pattern; the log has the rest.
const MOST_TESTS_LISTED: usize = 50;
/// The search for a smaller patch gets as long as the gates took, or this long.
const LEAST_TIME_TO_SHRINK: Duration = Duration::from_secs(30);
const OUT_OF_ROOM: &str =
    "The run failed because a disk was full. Free some disk space, then prove the patch again.";

/// How far a proof has come.
pub enum Reached<'a> {
    Gate(Gate),
    /// Only its strength and a smaller patch are still to come.
    Verified(&'a Evidence),
}

/// One gate's answer, with its log.
struct GateResult {
    outcome: Outcome,
    detail: String,
    tests: Vec<TestChange>,
    suspicions: Vec<Suspicion>,
    log: String,
    /// No later gate could show anything.
    ends_the_proof: bool,
}

impl GateResult {
    fn new(outcome: Outcome, detail: impl Into<String>) -> Self {
        Self {
            outcome,
            detail: detail.into(),
            tests: Vec::new(),
            suspicions: Vec::new(),
            log: String::new(),
            ends_the_proof: outcome == Outcome::Failed,
        }
    }

    /// Tools delete their files as they give up, so the disk may have room again by now.
    fn unless_out_of_room(self, target: Option<&Target>) -> Self {
        let base_log = target.and_then(|it| it.log.as_ref());
        let is_new = || {
            is_about_a_full_disk(&self.log)
                && !base_log.is_some_and(|it| is_about_a_full_disk(&it.text))
        };
        match self.outcome == Outcome::Failed && is_new() {
            true => Self {
                outcome: Outcome::Inconclusive,
                detail: OUT_OF_ROOM.to_owned(),
                ..self
            },
            false => self,
        }
    }

    fn with_log(self, log: String) -> Self {
        Self { log, ..self }
    }

    fn with_tests(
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

/// One patch on its way through the gates.
struct Proving<'a> {
    prover: &'a Prover,
    patched: &'a Tree,
    /// `None` when nothing failed before.
    target: Option<&'a Target>,
    examiner: &'a dyn Examiner,
    changed: Vec<String>,
    /// The errors that the patched tree's builds gave.
    build_errors: Vec<Failure>,
    in_scope: Option<Arc<Comparison>>,
    /// Set if the challenge's inputs were tried beside the suite.
    varied_inputs: Option<VariedInputs>,
    /// What the challenge saw while it recorded the tests' calls.
    recorded_lines: Vec<TestLines>,
    evidence: Evidence,
}

/// The tests in scope, without and with the patch.
struct Comparison {
    scope: Scope,
    before: StepRuns,
    after: StepRuns,
}

impl Prover {
    /// Takes `patched` through the gates, stopping at the first that fails.
    pub fn prove(
        &self,
        patched: &Tree,
        target: Option<&Target>,
        examiner: &dyn Examiner,
        tell: &dyn Fn(Reached<'_>),
    ) -> Result<Evidence> {
        let _span = tracing::info_span!("candidate", tree = %&patched.id()[..8]).entered();
        let started = Instant::now();
        let mut trial = self.trial(patched, target, examiner, &|it| tell(Reached::Gate(it)))?;
        if trial.evidence.is_verified() {
            tell(Reached::Verified(&trial.evidence));
            let end = Instant::now() + started.elapsed().max(LEAST_TIME_TO_SHRINK);
            match trial.measure(Some(end)) {
                // The verdict stands without it.
                Err(error) if error.code == ErrorCode::Cancelled => {}
                measured => measured?,
            }
        }
        Ok(trial.evidence)
    }

    fn trial<'a>(
        &'a self,
        patched: &'a Tree,
        target: Option<&'a Target>,
        examiner: &'a dyn Examiner,
        on_gate: &dyn Fn(Gate),
    ) -> Result<Proving<'a>> {
        let mut trial = Proving {
            examiner,
            ..Proving::new(self, patched, target)?
        };
        trial.evidence.retrial.lifted = examiner.lifted()?;
        trial.evidence.notes.extend(
            self.project
                .packages
                .iter()
                .flat_map(|package| package.requirements.notes.clone()),
        );
        let changes_code = !trial.changed.iter().all(|it| crate::is_configuration(it));
        let mut has_failed = false;
        for gate in Gate::ALL {
            let started = Instant::now();
            let finding = if has_failed {
                GateResult::new(
                    Outcome::Skipped,
                    "Not run, as an earlier gate did not pass.",
                )
            } else {
                let _span = tracing::info_span!("gate", ?gate).entered();
                if trial.has_work_for(gate) {
                    on_gate(gate);
                }
                trial.meet(gate)?.unless_out_of_room(target)
            };
            // Without a build of the patch, later gates would only judge the code as it was.
            has_failed |= finding.ends_the_proof
                || gate == Gate::Builds && finding.outcome == Outcome::Inconclusive && changes_code;
            let log = (!finding.log.is_empty()).then(|| Log::new(&finding.log));
            let suspicions = finding.suspicions.into_iter().map(|suspicion| Suspicion {
                message: darner_redact::redact(&suspicion.message),
                ..suspicion
            });
            trial.evidence.checks.push(Check {
                tests: finding.tests,
                suspicions: suspicions.collect(),
                seconds: started.elapsed().as_secs_f64(),
                log: log.as_ref().map(|log| log.id.clone()),
                ..Check::new(
                    gate,
                    finding.outcome,
                    darner_redact::redact(&finding.detail),
                )
            });
            trial.evidence.logs.extend(log);
        }
        Ok(trial)
    }
}

impl<'a> Proving<'a> {
    fn new(prover: &'a Prover, patched: &'a Tree, target: Option<&'a Target>) -> Result<Self> {
        Ok(Self {
            prover,
            patched,
            target,
            examiner: &NoExam,
            changed: prover.base().changed_paths(patched)?,
            build_errors: Vec::new(),
            in_scope: None,
            varied_inputs: None,
            recorded_lines: Vec::new(),
            evidence: Evidence::default(),
        })
    }

    /// A gate that will be skipped is not announced.
    fn has_work_for(&self, gate: Gate) -> bool {
        match gate {
            Gate::StaticRecheck => self.prover.analyses_of(&self.changed).next().is_some(),
            Gate::Challenge => self.prover.may_experiment() && self.target_to_challenge().is_some(),
            _ => true,
        }
    }

    fn meet(&mut self, gate: Gate) -> Result<GateResult> {
        match gate {
            Gate::Applies if self.changed.is_empty() => Ok(GateResult::new(
                Outcome::Failed,
                "The patch changes nothing.",
            )),
            Gate::Applies => Ok(GateResult::new(
                Outcome::Passed,
                format!("It changes {}.", listed(&self.changed, "file")),
            )),
            Gate::Builds => self.builds(),
            Gate::FailureGone => self.failure_gone(),
            Gate::NoRegression => self.no_regression(),
            Gate::StaticRecheck => self.static_recheck(),
            Gate::Integrity => self.integrity(),
            Gate::Challenge => self.challenge(),
        }
    }

    fn target_tests(&self) -> Vec<String> {
        let steady = self.target.filter(|target| target.fails_steadily());
        steady
            .map(|target| target.symptoms.tests())
            .unwrap_or_default()
    }

    /// Most patches that remove their failure reach the challenge, so a free core starts on it.
    fn target_to_challenge_early(&self) -> Option<&'a Target> {
        let is_gone = |it: &Check| it.name == Gate::FailureGone && it.outcome == Outcome::Passed;
        self.target.filter(|_| {
            self.evidence.checks.iter().any(is_gone)
                && self.prover.may_experiment()
                && self.prover.has_a_free_core()
        })
    }

    /// Runs the tests in scope, once for all the gates that read them.
    fn comparison(&mut self) -> Result<Arc<Comparison>> {
        if let Some(comparison) = &self.in_scope {
            return Ok(Arc::clone(comparison));
        }
        // A build error may lie in a module that a narrower scope would never load.
        let needs_everything = |target: &Target| {
            let mut errors = target.symptoms.of_kind(FailureKind::BuildError);
            target.needs_suite || errors.next().is_some()
        };
        let scope = match self.target.is_some_and(needs_everything) {
            true => Scope::whole(self.prover),
            false => self.prover.scope(&self.changed, &self.target_tests())?,
        };
        let before = self.prover.base_tests(&scope.plan)?;
        let (prover, patched) = (self.prover, self.patched);
        let suite = || prover.run_with_checks(patched, &scope.plan, &before);
        let after = match self.target_to_challenge_early() {
            Some(target) => {
                let (after, inputs) = at_once(suite, || prover.vary_inputs(patched, target))?;
                self.varied_inputs = Some(inputs);
                after
            }
            None => suite()?,
        };
        Ok(Arc::clone(self.in_scope.insert(Arc::new(Comparison {
            scope,
            before,
            after,
        }))))
    }
}

/// The one item by name, or else how many there are.
fn listed(items: &[impl AsRef<str>], noun: &str) -> String {
    match items {
        [only] => only.as_ref().to_owned(),
        _ => counted(items.len(), noun),
    }
}

/// A build error or an alert, with its place.
fn placed(failure: &Failure) -> String {
    match (&failure.file, failure.line) {
        (Some(file), Some(line)) => format!("{file}:{line}: {}", failure.headline()),
        (Some(file), None) => format!("{file}: {}", failure.headline()),
        (None, _) => failure.headline(),
    }
}
