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
mod result;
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
    Cause, Check, ErrorCode, Failure, FailureKind, Gate, Outcome, Result, Suspicion, counted,
};
use darner_git::Tree;
use darner_sandbox::Log;
pub use inspection::{Shown, TestedClaim, weakened_tests};
use result::GateResult;
use scope::Scope;

use crate::challenge::{TestLines, VariedInputs};
use crate::run_results::StepRuns;
use crate::side_by_side::at_once;
use crate::{Evidence, Examiner, NoExam, Prover, Target};

/// The search for a smaller patch gets as long as the gates took, or this long.
const LEAST_TIME_TO_SHRINK: Duration = Duration::from_secs(30);

/// How far a proof has come.
pub enum Reached<'a> {
    Gate(Gate),
    /// Only its strength and a smaller patch are still to come.
    Verified(&'a Evidence),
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
        let mut proving =
            self.through_the_gates(patched, target, examiner, &|it| tell(Reached::Gate(it)))?;
        if proving.evidence.is_verified() {
            tell(Reached::Verified(&proving.evidence));
            let end = Instant::now() + started.elapsed().max(LEAST_TIME_TO_SHRINK);
            match proving.measure(Some(end)) {
                // The verdict stands without it.
                Err(error) if error.code == ErrorCode::Cancelled => {}
                measured => measured?,
            }
        }
        Ok(proving.evidence)
    }

    fn through_the_gates<'a>(
        &'a self,
        patched: &'a Tree,
        target: Option<&'a Target>,
        examiner: &'a dyn Examiner,
        on_gate: &dyn Fn(Gate),
    ) -> Result<Proving<'a>> {
        let mut proving = Proving {
            examiner,
            ..Proving::new(self, patched, target)?
        };
        proving.evidence.retrial.lifted = examiner.lifted()?;
        proving.evidence.notes.extend(
            self.project
                .packages
                .iter()
                .flat_map(|package| package.requirements.notes.clone()),
        );
        let changes_code = !proving.changed.iter().all(|it| crate::is_configuration(it));
        let mut has_failed = false;
        for gate in Gate::ALL {
            let started = Instant::now();
            let finding = if has_failed {
                GateResult::skipped("Not run, as an earlier gate did not pass.")
            } else {
                let _span = tracing::info_span!("gate", ?gate).entered();
                if proving.has_work_for(gate) {
                    on_gate(gate);
                }
                proving.meet(gate)?.unless_out_of_room(target)
            };
            // Without a build of the patch, later gates would only judge the code as it was.
            has_failed |= finding.ends_the_proof
                || gate == Gate::Builds && finding.outcome == Outcome::Inconclusive && changes_code;
            let log = (!finding.log.is_empty()).then(|| Log::new(&finding.log));
            let suspicions = finding.suspicions.into_iter().map(|suspicion| Suspicion {
                message: darner_redact::redact(&suspicion.message),
                ..suspicion
            });
            proving.evidence.checks.push(Check {
                cause: finding.cause,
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
            proving.evidence.logs.extend(log);
        }
        self.base().require_intact()?;
        patched.require_intact()?;
        Ok(proving)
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
            Gate::Applies if self.changed.is_empty() => Ok(GateResult::stopped(
                Cause::NoChange,
                "The patch changes nothing.",
            )),
            Gate::Applies => Ok(GateResult::passed(format!(
                "It changes {}.",
                listed(&self.changed, "file")
            ))),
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
