//! Which lines each test runs on the base. Where it can, the baseline's own run measures that.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use darner_domain::{Coverage, Failure, Result};
use darner_toolchains::Selection;

use crate::Prover;
use crate::run_results::StepRun;
use crate::runner::Task;

#[derive(Default)]
pub(crate) struct Measured {
    /// How long the baseline may measure.
    time: Option<Duration>,
    /// What it has measured, by the package's position.
    by_the_baseline: BTreeMap<usize, Coverage>,
    /// Set if the baseline ran for longer than it could measure.
    may_be_cut: bool,
    /// The last answer of `Prover::coverage`.
    pub(crate) whole: Arc<Coverage>,
}

impl Prover {
    /// For a caller that will ask for `coverage`, and so saves a run of the suite.
    pub fn measure_in_the_baseline(&self, limit: Duration) {
        self.measured.lock().time = Some(limit);
    }

    /// The base's run of a whole package. `None` if no lines are wanted, or if measuring them may
    /// have changed a result: a test that failed for that reason would hide a regression.
    pub(crate) fn suite_with_coverage(
        &self,
        (package, selection): &(usize, Selection),
        limit: Duration,
    ) -> Result<Option<StepRun>> {
        let (Selection::All, Some(time)) = (selection, self.measured.lock().time) else {
            return Ok(None);
        };
        // Should a slow suite have to run again, that could take all of the budget.
        if self.last_suite_time().is_some_and(|it| it > time) {
            return Ok(None);
        }
        let mut run = self.run(self.base(), *package, Task::Measure(time), limit)?;
        let coverage = std::mem::take(&mut run.report.coverage);
        if coverage.tests.is_empty() {
            return Ok(Some(run));
        }
        let folder = &self.project.packages[*package].folder;
        let results = (coverage.tests.iter())
            .filter_map(|it| run.report.tests.get(&format!("{folder}{}", it.test)));
        let failures = Vec::from_iter(results.filter_map(|it| it.failure.as_ref()));
        let is_whole = run.report.incomplete.is_none() && run.report.run_failures.is_empty();
        let is_undisturbed = is_whole && self.fail_alike_unmeasured(failures)?;

        // Tests that run in other processes show no lines.
        if coverage.tests.iter().any(|it| !it.lines.is_empty()) {
            let mut measured = self.measured.lock();
            measured.may_be_cut |= run.seconds >= time.as_secs_f64();
            measured.by_the_baseline.insert(*package, coverage);
        }
        Ok(is_undisturbed.then_some(run))
    }

    fn fail_alike_unmeasured(&self, mut failures: Vec<&Failure>) -> Result<bool> {
        // Measuring stops long before a test counts as one that hangs.
        failures.retain(|it| !it.is_a_hang());
        let tests = Vec::from_iter(failures.iter().filter_map(|it| it.test.clone()));
        let plain = self.base_tests(&self.plan_for(&tests))?;
        let way = |it: &Failure| (it.error_type.clone(), it.file.clone(), it.line);
        let mut pairs = tests.iter().zip(failures);
        Ok(pairs.all(|(test, failure)| plain.failure_of(test).map(way) == Some(way(failure))))
    }

    /// Lines run by each test, within `limit`. Empty where no toolchain can tell.
    pub fn coverage(&self, failing: &[String], limit: Duration) -> Result<Coverage> {
        let question = ("coverage", failing);
        let whole = match self.known.load(&question) {
            Some(known) => known,
            None => {
                let (started, limit) = (Instant::now(), self.limit_for_clues(limit));
                let whole = self.measure_coverage(failing, limit)?;
                let is_cut = started.elapsed() >= limit || self.measured.lock().may_be_cut;
                if !is_cut && !whole.tests.is_empty() {
                    self.known.save(&question, &whole);
                }
                whole
            }
        };
        self.measured.lock().whole = Arc::new(whole.clone());
        Ok(whole)
    }

    fn measure_coverage(&self, failing: &[String], limit: Duration) -> Result<Coverage> {
        let mut whole = Coverage::default();
        for (position, selection) in self.plan_for(failing) {
            let package = &self.project.packages[position];
            let failing = selection.tests().unwrap_or_default();
            let known = self.measured.lock().by_the_baseline.remove(&position);
            let mut measured = self.with_tree(self.base(), |workspace| {
                let shell = self.shell(workspace, package, limit);
                let Some(mut known) = known else {
                    return package.toolchain.coverage(&shell, failing);
                };
                let mut closer = package.toolchain.coverage_of_failing(&shell, failing)?;
                // A test that passes by itself showed its failure only in the suite.
                closer.tests.retain(|it| !it.passed);
                known.add(closer);
                Ok(known)
            })?;
            let moments = measured.moments.iter_mut().map(|it| &mut it.test);
            for test in moments.chain(measured.tests.iter_mut().map(|it| &mut it.test)) {
                test.insert_str(0, &package.folder);
            }
            whole.add(measured);
        }
        self.cancel.check()?;
        for value in whole.moments.iter_mut().flat_map(|it| &mut it.values) {
            let is_secret = |text: &mut String| {
                darner_redact::holds_secret(&format!("{} = {text}", value.name))
            };
            value.text.take_if(is_secret);
        }
        Ok(whole)
    }
}
