//! Works out what a patch from outside is meant to mend.

use darner_domain::{FailureKind, Reproduction, Result, Symptoms, TestOutcome};
use darner_git::Tree;
use darner_toolchains::same_error;

use crate::alerts::compare;
use crate::reproducer::fails_like;
use crate::test_changes::with_tests_of;
use crate::{Baseline, Prover, Target};

impl Prover {
    /// The defect to hold `patched` against: what it mends among the baseline's defects, or else what
    /// its own new tests or an analyser show, or else the defect that it comes closest to. `None`
    /// when nothing fails at all. `named` says that the user chose the baseline's defects.
    pub fn target_of(
        &self,
        patched: &Tree,
        baseline: &Baseline,
        named: bool,
    ) -> Result<Option<Target>> {
        let changes_tests =
            with_tests_of(patched, self.base(), &*self.test_files_with(patched)?)? != *patched;
        let is_obvious = baseline.defects.len() == 1 && !changes_tests;
        let defects = match is_obvious {
            true => baseline.defects.iter().collect(),
            false => self.mended_by(patched, &baseline.defects)?,
        };
        // Failing tests are reproduced together, since each round costs several runs.
        let (tests, others): (Vec<_>, Vec<_>) = defects
            .into_iter()
            .cloned()
            .partition(|defect: &Symptoms| !defect.tests().is_empty());
        let tests = tests.into_iter().reduce(|mut all, defect| {
            all.absorb(defect);
            all
        });
        let mended = others
            .into_iter()
            .chain(tests)
            .map(|defect| self.reproduce(defect))
            .collect::<Result<Vec<_>>>()?;
        if let Some(target) = joined(&mended) {
            return Ok(Some(target));
        }
        // A named test must be the one that shows it; a test for a crash must fail as the crash did.
        let named_tests: Vec<_> = baseline.defects.iter().flat_map(Symptoms::tests).collect();
        let without_a_trigger = baseline.defects.iter().filter(|it| it.repro.is_none());
        let crashes = without_a_trigger.flat_map(|it| it.of_kind(FailureKind::Crash));
        let crashes: Vec<_> = crashes.collect();
        let shows_a_crash = |target: &Target| {
            let mut seen = target.symptoms.failures.iter();
            seen.any(|seen| crashes.iter().any(|it| fails_like(it, seen, self.base())))
        };
        let is_wanted = |target: &Target| {
            !named
                || shows_a_crash(target)
                || target
                    .symptoms
                    .tests()
                    .iter()
                    .any(|test| named_tests.contains(test))
        };
        if changes_tests && let Some(target) = self.shown_by_new_tests(patched)?.filter(is_wanted) {
            return Ok(Some(target));
        }
        let closest = match mended.into_iter().next() {
            Some(unsteady) => Some(unsteady),
            None => self.closest(patched, &baseline.defects)?,
        };
        if named
            || closest
                .as_ref()
                .is_some_and(|target| target.reproduction == Reproduction::Real)
        {
            return Ok(closest);
        }
        Ok(self.shown_by_analysers(patched)?.or(closest))
    }

    /// `target`, and whatever else of `defect` fails steadily. `parts` are from its baseline.
    pub fn with_the_rest(
        &self,
        mut target: Target,
        defect: &Symptoms,
        parts: Vec<Symptoms>,
    ) -> Result<Target> {
        if !target.fails_steadily() {
            return Ok(target);
        }
        for part in parts {
            let own = &target.symptoms;
            let is_owed = match part.failures.first().map(|failure| failure.kind) {
                _ if part.repro.is_some() => own.repro.is_none(),
                Some(FailureKind::TestFailure) => {
                    own.tests().is_empty() || target.with_new_tests.is_some()
                }
                // The baseline has the build errors of other defects too.
                Some(FailureKind::BuildError) => {
                    (part.failures.iter()).any(|error| defect.holds(error) && !own.holds(error))
                }
                Some(FailureKind::Finding) => true,
                Some(FailureKind::Crash) | None => false,
            };
            let rest = is_owed.then(|| self.reproduce(part)).transpose()?;
            if let Some(mut rest) = rest.filter(Target::fails_steadily) {
                rest.symptoms
                    .failures
                    .retain(|it| !own.failures.contains(it));
                target.needs_suite |= rest.needs_suite;
                target.symptoms.absorb(rest.symptoms);
            }
        }
        Ok(target)
    }

    /// Whether any test runs with the patch, where none did without.
    pub fn makes_tests_run(&self, patched: &Tree) -> Result<bool> {
        let plan = self.whole_suite();
        let after = self.run_tests(patched, &plan, &self.base_tests(&plan)?)?;
        Ok(!after.outcomes().is_empty())
    }

    fn mended_by<'a>(&self, patched: &Tree, defects: &'a [Symptoms]) -> Result<Vec<&'a Symptoms>> {
        let has_errors = defects
            .iter()
            .any(|defect| defect.of_kind(FailureKind::BuildError).next().is_some());
        let tests: Vec<_> = defects.iter().flat_map(Symptoms::tests).collect();
        let plan = if has_errors {
            self.whole_suite()
        } else {
            self.plan_for(&tests)
        };
        let changed = self.base().changed_paths(patched)?;
        let builds = plan
            .iter()
            .map(|(package, _)| self.build(patched, *package, &changed))
            .collect::<Result<Vec<_>>>()?;
        let after = self.run_tests(patched, &plan, &self.base_tests(&plan)?)?;
        let errors = || {
            after
                .errors()
                .chain(builds.iter().flat_map(|build| &build.report.errors))
        };
        let is_mended = |defect: &&Symptoms| {
            defect.failures.iter().all(|failure| match failure.kind {
                FailureKind::TestFailure => after.all_pass(failure.test.as_slice()),
                FailureKind::BuildError => !errors().any(|error| same_error(error, failure)),
                // Cheap tests of relevance; the gates decide.
                FailureKind::Finding => failure.file.as_ref().is_some_and(|file| {
                    changed
                        .iter()
                        .any(|path| path.ends_with(file) || file.ends_with(path))
                }),
                FailureKind::Crash => defect.repro.is_some(),
            })
        };
        let mut mended: Vec<_> = defects.iter().filter(is_mended).collect();
        if mended
            .iter()
            .any(|defect| defect.of_kind(FailureKind::Finding).next().is_some())
        {
            let gone = self.alerts_removed_by(patched)?;
            let is_gone = |finding: &darner_domain::Failure| -> Result<bool> {
                let here = self.reproduce_findings(Symptoms::of(vec![finding.clone()]))?;
                Ok(gone.contains(&here.symptoms.failures[0]))
            };
            let mut kept = Vec::new();
            for defect in mended {
                if defect
                    .of_kind(FailureKind::Finding)
                    .next()
                    .map_or(Ok(true), is_gone)?
                {
                    kept.push(defect);
                }
            }
            mended = kept;
        }
        Ok(mended)
    }

    /// The target that the tests of `patched` give, when they fail steadily on the base.
    pub fn shown_by_new_tests(&self, patched: &Tree) -> Result<Option<Target>> {
        let tests_only = self.with_only_tests_of(patched)?;
        let changed = self.base().changed_paths(patched)?;
        let plan = self.scope(&changed, &[])?.plan;
        let base = self.base_tests(&plan)?;
        for (package, _) in &plan {
            self.build(&tests_only, *package, &changed)?;
        }
        let shown = self.run_tests(&tests_only, &plan, &base)?;
        let is_new = |test: &String| base.outcome(test) != Some(TestOutcome::Failed);
        let failures: Vec<_> = shown
            .failures()
            .filter(|failure| failure.test.as_ref().is_some_and(is_new))
            .cloned()
            .collect();
        if failures.is_empty() {
            return Ok(None);
        }
        let mut target = self.reproduce_tests(&tests_only, Symptoms::of(failures))?;
        target.with_new_tests = Some(tests_only);
        self.mark_private(&mut target)?;
        Ok(Some(target).filter(Target::fails_steadily))
    }

    fn shown_by_analysers(&self, patched: &Tree) -> Result<Option<Target>> {
        let gone = self.alerts_removed_by(patched)?;
        (!gone.is_empty())
            .then(|| self.reproduce_findings(Symptoms::of(gone)))
            .transpose()
    }

    fn alerts_removed_by(&self, patched: &Tree) -> Result<Vec<darner_domain::Failure>> {
        let changed = self.base().changed_paths(patched)?;
        let mut gone = Vec::new();
        for analysis in self.analyses_of(&changed) {
            let before = self.base_alerts(analysis)?;
            if !before.report.errors.is_empty() {
                let after = self.alerts(patched, analysis)?.report;
                if after.incomplete.is_none() {
                    gone.extend(compare(&before.report.errors, &after.errors).gone);
                }
            }
        }
        Ok(gone)
    }

    /// The first real defect, taking those that pass through a changed file first.
    fn closest(&self, patched: &Tree, defects: &[Symptoms]) -> Result<Option<Target>> {
        let changed = self.base().changed_paths(patched)?;
        let touches = |defect: &Symptoms| {
            let mut files = defect.failures.iter().flat_map(|failure| {
                failure
                    .frames
                    .iter()
                    .map(|frame| &frame.file)
                    .chain(&failure.file)
            });
            files.any(|file| changed.contains(file))
        };
        let mut ordered: Vec<_> = defects.iter().collect();
        ordered.sort_by_key(|defect| !touches(defect));
        let mut first = None;
        for defect in ordered.into_iter().take(MOST_REPRODUCED) {
            let target = self.reproduce(defect.clone())?;
            if target.reproduction == Reproduction::Real {
                return Ok(Some(target));
            }
            first.get_or_insert(target);
        }
        Ok(first)
    }
}

/// Each costs several runs, and a suite with more unsteady defects has a larger problem.
const MOST_REPRODUCED: usize = 5;

/// One target from all that fail steadily. One that fails only in company passes alone under any
/// patch, so it counts only when there is no other.
fn joined(targets: &[Target]) -> Option<Target> {
    let steady = targets.iter().filter(|target| target.fails_steadily());
    let mut alone = steady.clone().filter(|target| !target.needs_suite).cloned();
    let Some(mut first) = alone.next() else {
        return steady.clone().next().cloned();
    };
    for other in alone {
        first.symptoms.absorb(other.symptoms);
    }
    Some(first)
}
