//! Builds and test runs, of the base and of patched trees.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use darner_domain::{Error, ErrorCode, Failure, Result, TestOutcome};
use darner_git::Tree;
use darner_sandbox::{Log, Shell, Workspace, storable};
use darner_toolchains::{Package, Report, Selection};

use crate::Prover;
use crate::reproduce::REPEAT_TIME;
use crate::run_results::{StepRun, StepRuns};
use crate::runner::Task;

pub(crate) const BASE_LIMIT: Duration = Duration::from_secs(60 * 60);
const LEAST_FOR_TESTS: Duration = Duration::from_secs(20);
const LEAST_FOR_A_BUILD: Duration = Duration::from_secs(10 * 60);
/// A patched tree may take this many times as long as the base.
const SLACK: f64 = 5.0;
/// Further runs of the base, which show whether a test that failed there can pass.
const MOST_SAMPLES: usize = 4;
/// Kept from each end of one failure's message and output.
const FAILURE_END: usize = 8 << 10;

/// What to run in each package, by its position in the project.
pub(crate) type Plan = Vec<(usize, Selection)>;

/// The same plan, for runs whose reports nobody reads.
pub(crate) fn quietly(plan: &Plan) -> Plan {
    let quiet = |(package, selection): &(usize, Selection)| match selection {
        Selection::Tests(tests) => (*package, Selection::Quietly(tests.clone())),
        other => (*package, other.clone()),
    };
    plan.iter().map(quiet).collect()
}

impl Prover {
    pub(crate) fn whole_suite(&self) -> Plan {
        (0..self.project.packages.len())
            .map(|package| (package, Selection::All))
            .collect()
    }

    /// Leaves out tests that belong to no package.
    pub(crate) fn plan_for(&self, tests: &[String]) -> Plan {
        let mut by_package: BTreeMap<usize, Vec<String>> = BTreeMap::new();
        for test in tests {
            if let Some(owner) = self.project.owner_of(test) {
                let folder = &self.project.packages[owner].folder;
                by_package
                    .entry(owner)
                    .or_default()
                    .push(test[folder.len()..].to_owned());
            }
        }
        by_package
            .into_iter()
            .map(|(package, tests)| (package, Selection::Tests(tests)))
            .collect()
    }

    /// What the plan gives on the base, with the command's other checks. From the cache where possible.
    pub(crate) fn base_tests(&self, plan: &Plan) -> Result<StepRuns> {
        let run = |step: &(usize, Selection)| {
            let limit = self.time_limit(BASE_LIMIT);
            let run =
                self.known
                    .get_or_run(step, || match self.suite_with_coverage(step, limit)? {
                        Some(run) => Ok(run),
                        None => self.test_with_checks(self.base(), step, limit),
                    })?;
            self.collected.add(&run.report.test_files);
            Ok(run)
        };
        Ok(StepRuns(plan.iter().map(run).collect::<Result<_>>()?))
    }

    /// Several runs of the plan on the base, which all patches share.
    pub(crate) fn base_samples(&self, plan: &Plan) -> Result<Vec<StepRuns>> {
        let mut samples: Vec<StepRuns> = Vec::new();
        while samples.len() < MOST_SAMPLES
            && samples.iter().map(StepRuns::seconds).sum::<f64>() <= REPEAT_TIME.as_secs_f64()
        {
            let run = |step| {
                self.known.get_or_run(&("sample", samples.len(), step), || {
                    self.test(self.base(), step, self.time_limit(BASE_LIMIT))
                })
            };
            let sample = StepRuns(plan.iter().map(run).collect::<Result<_>>()?);
            samples.push(sample);
        }
        Ok(samples)
    }

    /// Runs the plan now, under a limit taken from `reference`: the base's runs of the same plan.
    pub(crate) fn run_tests(
        &self,
        tree: &Tree,
        plan: &Plan,
        reference: &StepRuns,
    ) -> Result<StepRuns> {
        self.run_each(plan, reference, |step, limit| {
            self.test(tree, step, limit).map(Arc::new)
        })
    }

    /// The same, but a run that this process has made before is not repeated.
    pub(crate) fn run_once(
        &self,
        tree: &Tree,
        plan: &Plan,
        reference: &StepRuns,
    ) -> Result<StepRuns> {
        self.run_each(plan, reference, |step, limit| {
            let run = || self.test(tree, step, limit).map(Arc::new);
            self.known.once(&("tests", tree.id(), step), run)
        })
    }

    /// As `run_once`, with all else that decides how the user's command ends.
    pub(crate) fn run_with_checks(
        &self,
        tree: &Tree,
        plan: &Plan,
        reference: &StepRuns,
    ) -> Result<StepRuns> {
        self.run_each(plan, reference, |step, limit| {
            let run = || self.test_with_checks(tree, step, limit).map(Arc::new);
            self.known.once(&("with checks", tree.id(), step), run)
        })
    }

    /// The same as `run_tests`, with those paths of the checkout shown empty.
    pub(crate) fn run_without(
        &self,
        hidden: &[String],
        tree: &Tree,
        plan: &Plan,
        reference: &StepRuns,
    ) -> Result<StepRuns> {
        self.run_each(plan, reference, |(package, selection), limit| {
            let package = &self.project.packages[*package];
            let limits = (limit, self.patience(tree, Some(selection)));
            let run = self.step_with_patience(tree, package, limits, |shell| {
                shell.hide(hidden);
                package.toolchain.test(shell, selection).map(Some)
            });
            run.map(Arc::new)
        })
    }

    fn run_each(
        &self,
        plan: &Plan,
        reference: &StepRuns,
        test: impl Fn(&(usize, Selection), Duration) -> Result<Arc<StepRun>>,
    ) -> Result<StepRuns> {
        let run = |(position, step): (usize, _)| {
            let limit = match reference.0.get(position) {
                // A base that stopped early says nothing of how long the tests take.
                Some(base) if !base.report.is_blocked() => {
                    LEAST_FOR_TESTS.max(Duration::from_secs_f64(base.seconds * SLACK))
                }
                _ => LEAST_FOR_A_BUILD,
            };
            test(step, self.time_limit(limit))
        };
        Ok(StepRuns(
            plan.iter().enumerate().map(run).collect::<Result<_>>()?,
        ))
    }

    pub(crate) fn test(
        &self,
        tree: &Tree,
        (package, selection): &(usize, Selection),
        limit: Duration,
    ) -> Result<StepRun> {
        self.run(tree, *package, Task::Test(selection), limit)
    }

    /// A threshold means nothing for a few chosen tests, so they run without the checks.
    fn test_with_checks(
        &self,
        tree: &Tree,
        step: &(usize, Selection),
        limit: Duration,
    ) -> Result<StepRun> {
        match step.1.tests() {
            Some(_) => self.test(tree, step, limit),
            None => self.run(tree, step.0, Task::TestWithChecks(&step.1), limit),
        }
    }

    pub(crate) fn base_build(&self, position: usize) -> Result<Arc<StepRun>> {
        self.known.get_or_run(&("build", position), || {
            self.run(
                self.base(),
                position,
                Task::Build(&[]),
                self.time_limit(BASE_LIMIT),
            )
        })
    }

    pub(crate) fn build(
        &self,
        tree: &Tree,
        position: usize,
        changed: &[String],
    ) -> Result<StepRun> {
        let share = self.project.packages[position].share_of(changed);
        self.run(
            tree,
            position,
            Task::Build(&share),
            self.build_limit(position)?,
        )
    }

    pub(crate) fn build_ahead(
        &self,
        tree: &Tree,
        (package, selection): &(usize, Selection),
    ) -> Result<StepRun> {
        self.run(
            tree,
            *package,
            Task::BuildAhead(selection),
            self.build_limit(*package)?,
        )
    }

    pub(crate) fn run(
        &self,
        tree: &Tree,
        package: usize,
        task: Task<'_>,
        limit: Duration,
    ) -> Result<StepRun> {
        (self.runner)(self, tree, &self.project.packages[package], task, limit)
    }

    pub(crate) fn build_limit(&self, position: usize) -> Result<Duration> {
        let derived = Duration::from_secs_f64(self.base_build(position)?.seconds * SLACK);
        Ok(self.time_limit(LEAST_FOR_A_BUILD.max(derived)))
    }

    /// Builds the base in a workspace, so that each patch there compiles only what it changes.
    pub(crate) fn fill_caches(&self, workspace: &Workspace) -> Result<()> {
        for package in self
            .project
            .packages
            .iter()
            .filter(|package| !package.requirements.needs.caches.is_empty())
        {
            package.toolchain.build(
                &self.shell(workspace, package, self.time_limit(BASE_LIMIT)),
                &[],
            )?;
        }
        Ok(())
    }

    pub(crate) fn shell<'a>(
        &'a self,
        workspace: &'a Workspace,
        package: &'a Package,
        limit: Duration,
    ) -> Shell<'a> {
        let needs = &package.requirements.needs;
        let shell = Shell::new(workspace, &package.folder, needs, limit, &self.cancel)
            .with_patience(self.patience(workspace.tree(), None));
        if workspace.tree() != self.base() {
            shell.hide(&self.hidden);
        }
        shell
    }

    pub(crate) fn step(
        &self,
        tree: &Tree,
        package: &Package,
        limit: Duration,
        work: impl FnOnce(&Shell<'_>) -> Result<Option<Report>>,
    ) -> Result<StepRun> {
        self.step_with_patience(tree, package, (limit, None), work)
    }

    /// The limits are for the whole step, and for one test.
    pub(crate) fn step_with_patience(
        &self,
        tree: &Tree,
        package: &Package,
        (limit, patience): (Duration, Option<Duration>),
        work: impl FnOnce(&Shell<'_>) -> Result<Option<Report>>,
    ) -> Result<StepRun> {
        self.with_tree(tree, |workspace| {
            let started = Instant::now();
            let shell = self
                .shell(workspace, package, limit)
                .with_patience(patience);
            let report = work(&shell);
            self.cancel.check()?;
            workspace.refuse_if_disk_is_full()?;
            let report = report.or_else(as_a_report)?;
            let happened = report.is_some();
            let mut report = report.unwrap_or_default();
            report.incomplete = shell.stopped().or(report.incomplete);
            Ok(StepRun {
                report: self.as_private(for_the_repository(report, package)),
                happened,
                seconds: started.elapsed().as_secs_f64(),
                log: Log::new(&shell.into_log()).text,
                rewritten: self.rewritten_in(workspace),
                remembered: false,
            })
        })
    }

    fn rewritten_in(&self, workspace: &Workspace) -> Vec<String> {
        let mut products = Vec::from_iter(self.products.iter().map(|it| it.path.clone()));
        if !products.is_empty() {
            let mut written = Vec::from_iter(workspace.written().map(|it| it.0));
            written.retain(|it| !it.ends_with(".log") && !it.contains("__pycache__"));
            products.retain(|product| written.iter().any(|it| Path::new(it).starts_with(product)));
        }
        products
    }
}

/// An adapter's error is about one tree, and must not end the search for a better one. Darner's own
/// trouble says nothing about the tree, so no gate may take it for a tool that cannot run.
fn as_a_report(error: Error) -> Result<Option<Report>> {
    match error.code {
        ErrorCode::NoSandbox | ErrorCode::Git | ErrorCode::Storage | ErrorCode::Internal => {
            Err(error)
        }
        _ => Ok(Some(Report::incomplete(error.message))),
    }
}

pub(crate) fn for_the_repository(report: Report, package: &Package) -> Report {
    let redacted = |mut failure: Failure| {
        failure.message = storable(&failure.message, FAILURE_END);
        failure.output = storable(&failure.output, FAILURE_END);
        failure
    };
    let tests = report.tests.into_iter().map(|(test, mut result)| {
        let test = format!("{}{test}", package.folder);
        let failure = (result.outcome == TestOutcome::Failed)
            .then(|| result.failure.take().unwrap_or_default());
        result.failure = failure.map(|failure| Failure {
            kind: darner_domain::FailureKind::TestFailure,
            test: Some(test.clone()),
            ..redacted(failure)
        });
        (test, result)
    });
    Report {
        tests: tests.collect(),
        failed_parts: (report.failed_parts.into_iter())
            .map(|(test, count)| (format!("{}{test}", package.folder), count))
            .collect(),
        errors: report.errors.into_iter().map(redacted).collect(),
        incomplete: report
            .incomplete
            .map(|reason| storable(&reason, FAILURE_END)),
        ..report
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_tools_own_error_becomes_a_report() {
        let report = |code| as_a_report(Error::new(code, "It broke.", ""));
        let of_a_tool = report(ErrorCode::TestsCannotStart).unwrap().unwrap();
        assert_eq!(of_a_tool.incomplete.unwrap(), "It broke.");
        for code in [ErrorCode::NoSandbox, ErrorCode::Git, ErrorCode::Storage] {
            assert_eq!(report(code).err().map(|it| it.code), Some(code));
        }
    }
}
