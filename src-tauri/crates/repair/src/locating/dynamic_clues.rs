//! The clues that take a run in the sandbox.

use std::cell::{Cell, OnceCell};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use darner_domain::{
    Breakage, Channel, Coverage, Failure, FailureKind, Reproduction, Result, Symptoms,
};
use darner_verify::{Prover, Target};

use super::bisect::Bisection;
use super::static_clues::{Location, StaticLocator};
use crate::records::Hints;

/// Runs what locating needs, once for all the defects of one base.
pub struct DynamicLocator<'a> {
    statically: StaticLocator<'a>,
    prover: &'a Prover,
    /// Every failing test, of any defect.
    failing: Vec<String>,
    is_green_named: bool,
    budget: Duration,
    /// What is left for bisecting.
    bisecting: Cell<Duration>,
    measured: OnceCell<(Coverage, Vec<Failure>)>,
}

impl<'a> DynamicLocator<'a> {
    /// Call it before a baseline of the whole suite, which then measures the coverage too.
    pub fn prepare(prover: &Prover, deadline: Instant) {
        prover.measure_in_the_baseline(deadline.saturating_duration_since(Instant::now()) / 4);
    }

    /// Coverage may take a quarter of the time until `deadline`, bisecting another, and analysers an eighth.
    pub fn new(
        prover: &'a Prover,
        hints: Hints,
        failing: Vec<String>,
        deadline: Instant,
    ) -> Result<Self> {
        let (checkout, objects, base) = (
            prover.checkout(),
            prover.base().objects(),
            prover.snapshot(),
        );
        let (history, is_green_named) = (
            checkout.history(Some(objects))?,
            hints.named_green.is_some(),
        );
        let mut statically = StaticLocator::new(
            checkout,
            &base.tree,
            base.head.commit.clone(),
            history,
            hints,
        )?;
        statically.test_files = prover.test_files();
        if base.has_uncommitted_work() {
            statically.edited = objects
                .import(checkout, &base.head.tree)?
                .changed_paths(&base.tree)?;
        }
        let budget = deadline.saturating_duration_since(Instant::now());
        Ok(Self {
            is_green_named,
            bisecting: (budget / 4).into(),
            measured: OnceCell::new(),
            statically,
            prover,
            failing,
            budget,
        })
    }

    /// `target` is the defect as it was reproduced, if it has been.
    pub fn locate(
        &self,
        symptoms: &Symptoms,
        target: Option<&Target>,
        channels: &[Channel],
        tell: &dyn Fn(String),
    ) -> Result<Location> {
        if target.is_some_and(|it| it.reproduction != Reproduction::Real) {
            return Ok(self.statically.locate(
                &symptoms.failures,
                Coverage::default(),
                &[],
                None,
                channels,
            ));
        }
        let (coverage, alerts) = match self.measured.get() {
            Some(measured) => measured,
            None => {
                let measured = self.measure(tell)?;
                self.measured.get_or_init(|| measured)
            }
        };
        let breakage = self.breakage(symptoms, target, tell)?;
        let coverage = coverage.of_defect(&symptoms.tests());
        Ok(self
            .statically
            .locate(&symptoms.failures, coverage, alerts, breakage, channels))
    }

    /// Of all tests. Empty until a defect has been located.
    pub(crate) fn coverage(&self) -> &Coverage {
        static NONE: LazyLock<Coverage> = LazyLock::new(Coverage::default);
        self.measured.get().map_or(&NONE, |(coverage, _)| coverage)
    }

    fn measure(&self, tell: &dyn Fn(String)) -> Result<(Coverage, Vec<Failure>)> {
        if self.failing.is_empty() {
            return Ok(Default::default());
        }
        tell("Measuring which lines each test runs".to_owned());
        let (prover, budget) = (self.prover, self.budget);
        let (coverage, alerts) = prover.side_by_side(
            || prover.coverage(&self.failing, budget / 4),
            || prover.alerts_within(budget / 8),
        )?;
        if coverage.tests.is_empty() {
            let advice = self.prover.coverage_gaps().join(" ");
            let said = format!(
                "No lines could be measured, so the suspects rest on less evidence. {advice}"
            );
            tell(said.trim_end().to_owned());
        }
        Ok((coverage, alerts))
    }

    fn breakage(
        &self,
        symptoms: &Symptoms,
        target: Option<&Target>,
        tell: &dyn Fn(String),
    ) -> Result<Option<Breakage>> {
        // An alert says itself where it is, and there may be fifty.
        let is_alert = symptoms.of_kind(FailureKind::Finding).next().is_some();
        if is_alert && !self.is_green_named {
            return Ok(None);
        }
        let head = &self.prover.snapshot().head.commit;
        let guess = (!self.is_green_named)
            .then(|| self.prover.checkout().fork_point(head))
            .flatten();
        if self.statically.greens.is_empty() && self.statically.edited.is_empty() && guess.is_none()
        {
            return Ok(None);
        }
        let target = target
            .cloned()
            .map_or_else(|| self.prover.reproduce(symptoms.clone()), Ok)?;
        if target.reproduction != Reproduction::Real {
            return Ok(None);
        }
        let started = Instant::now();
        let bisection = Bisection {
            prover: self.prover,
            history: &self.statically.history,
            target: &target,
            deadline: started + self.bisecting.get(),
            tell,
        };
        let breakage = bisection.since(&self.statically.greens, guess.as_deref())?;
        self.bisecting
            .set(self.bisecting.get().saturating_sub(started.elapsed()));
        Ok(breakage)
    }
}
