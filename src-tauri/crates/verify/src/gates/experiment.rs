//! Runs altered copies of a patched tree, to observe what its passing depends on.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use darner_domain::{Failure, Result, TestOutcome};
use darner_git::Tree;
use darner_syntax::{Edit, Hunk, SourceChange};
use darner_toolchains::{Selection, same_error};
use parking_lot::Mutex;

use super::likely_failures::MOST_LIKELY;
use super::regression::worsened;
use super::{Comparison, placed};
use crate::alteration::edited;
use crate::run_results::StepRuns;
use crate::runs::{Plan, quietly};
use crate::{Prover, Target, needs_consent};

/// In seconds. With a slower scope, experiments run only the tests that failed.
const CHEAP_SCOPE: f64 = 20.0;

pub(super) struct Experiments<'a> {
    pub(super) prover: &'a Prover,
    pub(super) patched: &'a Tree,
    pub(super) target: &'a Target,
    pub(super) known: Arc<Comparison>,
    log: Mutex<String>,
    /// How many experiments were not run, for lack of the user's consent.
    refused: AtomicUsize,
}

/// What became of the failure in an altered tree.
pub(super) enum Seen {
    StillGone,
    /// With how a test failed, if one did.
    Back(Option<Box<Failure>>),
    /// The altered tree was not allowed to run, or did not build or finish, which shows nothing.
    Unknown,
}

impl Seen {
    pub(super) fn is_still_gone(&self) -> bool {
        matches!(self, Self::StillGone)
    }

    pub(super) fn is_back(&self) -> bool {
        matches!(self, Self::Back(_))
    }
}

/// The tests that passed in a tree, and fail once it is altered.
pub(super) struct Broken {
    pub(super) tests: Vec<String>,
    /// Whether every test in scope gave its answer.
    pub(super) is_complete: bool,
}

impl<'a> Experiments<'a> {
    pub(super) fn new(
        prover: &'a Prover,
        patched: &'a Tree,
        target: &'a Target,
        known: Arc<Comparison>,
    ) -> Self {
        Self {
            prover,
            patched,
            target,
            known,
            log: Mutex::default(),
            refused: AtomicUsize::default(),
        }
    }

    pub(super) fn into_log(self) -> String {
        self.log.into_inner()
    }

    pub(super) fn refused(&self) -> usize {
        self.refused.load(Ordering::Relaxed)
    }

    /// What `check` finds. Nothing, if it needed an experiment that was refused: it would be a guess.
    pub(super) fn unless_refused<T>(
        &self,
        check: impl FnOnce() -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let before = self.refused();
        Ok(check()?.filter(|_| self.refused() == before))
    }

    pub(super) fn altered(&self, file: &SourceChange, edits: Vec<Edit>) -> Result<Tree> {
        edited(self.patched, &file.path, edits)
    }

    /// Looks for the failure in the patched tree with `edits` made.
    pub(super) fn with(&self, file: &SourceChange, edits: Vec<Edit>) -> Result<Seen> {
        self.look_in(&self.altered(file, edits)?)
    }

    /// Whether the failure returns when the hunk is taken back.
    pub(super) fn needs(&self, file: &SourceChange, hunk: Option<&Hunk>) -> Result<bool> {
        let undone = self.altered(
            file,
            hunk.map(|hunk| file.undoing(hunk)).into_iter().collect(),
        )?;
        Ok(hunk.is_none()
            || undone == *self.prover.base()
            || !self.look_in(&undone)?.is_still_gone())
    }

    pub(super) fn look_in(&self, tree: &Tree) -> Result<Seen> {
        let tests = self.target.symptoms.tests();
        if tests.is_empty() {
            if !self.begin(self.patched, tree)? {
                return Ok(Seen::Unknown);
            }
            return Ok(match self.fails_to_build(tree)? {
                true => Seen::Unknown,
                false if self.prover.mends(tree, self.target)? => Seen::StillGone,
                false => Seen::Back(None),
            });
        }
        let Some(runs) = self.run(self.patched, tree, &self.failing_plan())? else {
            return Ok(Seen::Unknown);
        };
        Ok(match tests.iter().find_map(|test| runs.failure_of(test)) {
            Some(failure) => Seen::Back(Some(Box::new(failure.clone()))),
            None if runs.all_pass(&tests) => Seen::StillGone,
            None => Seen::Unknown,
        })
    }

    /// It may stop once some test is broken. `None` when the altered tree cannot run.
    pub(super) fn broken_in(&self, tree: &Tree) -> Result<Option<Broken>> {
        match self.broken_nearby(tree)? {
            None => self.broken(self.patched, &self.known.after, tree, &self.widest_plan()),
            found => Ok(found),
        }
    }

    /// Whether `tree`, which is about to be proven, breaks no test. Its proof takes over the run.
    pub(super) fn breaks_nothing(&self, tree: &Tree) -> Result<bool> {
        if !self.is_cheap() {
            return Ok(!self.fails_to_build(tree)?);
        } else if self.broken_nearby(tree)?.is_some() {
            return Ok(false);
        }
        let Comparison {
            scope,
            before,
            after,
        } = &*self.known;
        let runs = self.prover.run_with_checks(tree, &scope.plan, before)?;
        Ok(worsened(after, &runs).is_empty())
    }

    /// `None` unless some of the tests near the change are broken.
    fn broken_nearby(&self, tree: &Tree) -> Result<Option<Broken>> {
        if !self.has_a_near_plan() {
            return Ok(None);
        }
        let near = self.near_plan()?;
        Ok(
            match self.broken(self.patched, &self.known.after, tree, &near)? {
                Some(found) if !found.tests.is_empty() && self.pass_by_themselves(&near)? => {
                    Some(found)
                }
                _ => None,
            },
        )
    }

    /// All that are broken in an altered base.
    pub(super) fn broken_in_base(&self, tree: &Tree) -> Result<Option<Broken>> {
        self.broken(
            self.prover.base(),
            &self.known.before,
            tree,
            &self.widest_plan(),
        )
    }

    /// Whether the scope is so large that the tests near the change run first.
    fn has_a_near_plan(&self) -> bool {
        self.is_cheap()
            && !self.target.needs_suite
            && !self.target.symptoms.tests().is_empty()
            && self.known.after.outcomes().len() > MOST_LIKELY
    }

    fn near_plan(&self) -> Result<Plan> {
        let mut tests = self.target.symptoms.tests();
        tests.extend((self.prover).likely_to_notice(self.patched, &tests, &self.known.after)?);
        tests.truncate(MOST_LIKELY);
        Ok(quietly(&self.prover.plan_for(&tests)))
    }

    /// A test that needs others to run before it would seem to notice any alteration.
    fn pass_by_themselves(&self, near: &Plan) -> Result<bool> {
        let reference = self.prover.base_tests(&self.failing_plan())?;
        let runs = self.prover.run_once(self.patched, near, &reference)?;
        let is_blocked = runs.0.iter().any(|it| it.report.is_blocked());
        Ok(!is_blocked && runs.count(TestOutcome::Failed) == 0)
    }

    fn widest_plan(&self) -> Plan {
        match self.is_cheap() {
            true => self.known.scope.plan.clone(),
            false => self.failing_plan(),
        }
    }

    /// Whether no test in scope can tell the altered tree from the patched one.
    pub(super) fn goes_unnoticed(&self, file: &SourceChange, edits: Vec<Edit>) -> Result<bool> {
        let tree = self.altered(file, edits)?;
        let is_unnoticed = self.look_in(&tree)?.is_still_gone()
            && (!self.is_cheap()
                || self
                    .broken_in(&tree)?
                    .is_some_and(|broken| broken.is_complete && broken.tests.is_empty()));
        Ok(is_unnoticed)
    }

    /// Whether `broken_in` always runs every test in scope.
    pub(super) fn counts_all_tests(&self) -> bool {
        self.is_cheap() && !self.has_a_near_plan()
    }

    pub(super) fn is_cheap(&self) -> bool {
        self.known.after.seconds() < CHEAP_SCOPE
    }

    fn broken(
        &self,
        unaltered: &Tree,
        reference: &StepRuns,
        tree: &Tree,
        plan: &Plan,
    ) -> Result<Option<Broken>> {
        let Some(runs) = self.run(unaltered, tree, plan)? else {
            return Ok(None);
        };
        let passed = reference
            .outcomes()
            .into_iter()
            .filter(|(_, outcome)| *outcome == TestOutcome::Passed);
        let (ran, missing): (Vec<_>, Vec<_>) = passed
            .map(|(test, _)| test)
            .partition(|test| runs.outcome(test).is_some());
        let failed = ran
            .into_iter()
            .filter(|test| runs.outcome(test) == Some(TestOutcome::Failed));
        Ok(Some(Broken {
            tests: failed.map(str::to_owned).collect(),
            is_complete: missing.is_empty(),
        }))
    }

    fn failing_plan(&self) -> Plan {
        match self.target.needs_suite {
            true => self.prover.whole_suite(),
            false => self.prover.plan_for(&self.target.symptoms.tests()),
        }
    }

    pub(super) fn run(
        &self,
        unaltered: &Tree,
        tree: &Tree,
        plan: &Plan,
    ) -> Result<Option<StepRuns>> {
        if !self.begin(unaltered, tree)? {
            return Ok(None);
        }
        let packages = &self.prover.project.packages;
        // A build that is kept comes first, since the tests' time limit leaves no room for it.
        let is_kept =
            |step: &&(usize, Selection)| !packages[step.0].requirements.needs.caches.is_empty();
        for step in plan.iter().filter(is_kept) {
            let errors = self.prover.build_ahead(tree, step)?.report.errors;
            if self.has_a_new_error(step.0, &errors)? {
                return Ok(None);
            }
        }
        // The base's run only sets the time limit, so the near tests need none of their own.
        let reference = match plan.first() {
            Some((_, Selection::Quietly(_))) => self.prover.base_tests(&self.failing_plan())?,
            _ => self.prover.base_tests(plan)?,
        };
        let runs = self.prover.run_once(tree, plan, &reference)?;
        let (passed, failed) = (
            runs.count(TestOutcome::Passed),
            runs.count(TestOutcome::Failed),
        );
        self.note(&format!("Result: {passed} passed, {failed} failed."));
        for failure in runs.failures().take(3) {
            self.note(&format!("  {}: {}", failure.title(), failure.headline()));
        }
        let is_new = |error: &Failure| !self.known.after.errors().any(|old| same_error(old, error));
        let is_blocked = plan.is_empty() || runs.errors().any(is_new);
        Ok((!is_blocked).then_some(runs))
    }

    fn fails_to_build(&self, tree: &Tree) -> Result<bool> {
        for (package, errors) in self.build_errors(tree)? {
            if self.has_a_new_error(package, &errors)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether one of `errors` is not in the base's build of the package.
    fn has_a_new_error(&self, package: usize, errors: &[Failure]) -> Result<bool> {
        let old = &self.prover.base_build(package)?.report.errors;
        let new = (errors.iter()).find(|error| !old.iter().any(|old| same_error(old, error)));
        if let Some(error) = new {
            self.note(&format!("Result: it does not build. {}", placed(error)));
        }
        Ok(new.is_some())
    }

    /// By the position of each package that `tree` changes.
    pub(super) fn build_errors(&self, tree: &Tree) -> Result<Vec<(usize, Vec<Failure>)>> {
        let changed = self.prover.base().changed_paths(tree)?;
        let packages = self.prover.project.packages.iter().enumerate();
        packages
            .filter(|(_, package)| !package.share_of(&changed).is_empty())
            .map(|(position, _)| {
                Ok((
                    position,
                    self.prover.build(tree, position, &changed)?.report.errors,
                ))
            })
            .collect()
    }

    /// Logs an experiment, and says whether it may run.
    fn begin(&self, unaltered: &Tree, tree: &Tree) -> Result<bool> {
        let which = if unaltered == self.patched {
            "patched code"
        } else {
            "code without the patch"
        };
        self.note(&format!(
            "\n===== An experiment on the {which} =====\n{}",
            unaltered.diff(tree)?
        ));
        let may_run = self.prover.may_run_altered(unaltered, tree)?;
        if !may_run {
            self.refused.fetch_add(1, Ordering::Relaxed);
            self.note(&needs_consent("Result: it was not run."));
        }
        Ok(may_run)
    }

    fn note(&self, text: &str) {
        *self.log.lock() += &format!("{}\n", text.trim_end());
    }
}
