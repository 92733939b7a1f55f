//! Runs a declared command step by step, so that an adapter can read each runner's results.

use std::collections::BTreeMap;
use std::path::Path;

use darner_domain::{Coverage, Example, Result};
use darner_git::Tree;
use darner_sandbox::{Command, Finished, Shell, program_needs};

use super::Step;
use crate::adapter::{Analyser, Caller, Ecosystem, Requirements, Tester, Toolchain, Watched};
use crate::batch::{Batch, Screened};
use crate::report::{Report, Selection};
use crate::run_failure::RunFailure;
use crate::site::Site;
use crate::variant::VariantBuilder;
use crate::words::plain_words;

/// From this status on, a program could not start or was killed.
const NOT_STARTED: i32 = 126;

pub(crate) struct Followed {
    shown: String,
    package: String,
    /// One for each step that starts a runner. The first also measures coverage and records calls.
    runners: Vec<Box<dyn Toolchain>>,
    /// What runners may depend on.
    setup: Vec<Step>,
    /// What only a proof runs, after the runners.
    checks: Vec<Step>,
    /// For runners whose adapter starts them without a shell.
    variables: BTreeMap<String, String>,
    /// Set when the steps are not known, and the runner is the ecosystem's usual one.
    beside: Option<Tree>,
    is_changed_in: Box<dyn Fn(&Tree) -> bool + Send + Sync>,
}

impl Followed {
    /// `None` when the adapter cannot start one of the runners as the recipe does.
    pub(crate) fn of(
        ecosystem: &Ecosystem,
        site: &Site<'_>,
        shown: &str,
        steps: &[Step],
        is_runner: &dyn Fn(&Step) -> bool,
    ) -> Result<Option<Self>> {
        let mut followed = Self::around(Vec::new(), site, shown);
        let last = steps.iter().rposition(is_runner).unwrap_or_default();
        for (position, step) in steps.iter().enumerate() {
            if is_runner(step) {
                if !followed.add_runner(ecosystem, site, step)? {
                    return Ok(None);
                }
            } else if position < last && !step.is_linter() {
                followed.setup.push(step.clone());
            } else {
                followed.checks.push(step.clone());
            }
        }
        Ok(Some(followed).filter(|it| !it.runners.is_empty()))
    }

    pub(super) fn around(runners: Vec<Box<dyn Toolchain>>, site: &Site<'_>, shown: &str) -> Self {
        Self {
            shown: shown.to_owned(),
            package: site.package.to_owned(),
            runners,
            setup: Vec::new(),
            checks: Vec::new(),
            variables: BTreeMap::new(),
            beside: None,
            is_changed_in: Box::new(|_| false),
        }
    }

    /// The `usual` runner gives each test's result, and the command itself must succeed as well.
    pub(super) fn beside(usual: Box<dyn Toolchain>, site: &Site<'_>, shown: &str) -> Self {
        Self {
            beside: Some(site.tree.clone()),
            ..Self::around(vec![usual], site, shown)
        }
    }

    /// `is_changed_in` says whether a tree declares other steps.
    pub(crate) fn unless(
        self,
        is_changed_in: impl Fn(&Tree) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self {
            is_changed_in: Box::new(is_changed_in),
            ..self
        }
    }

    fn add_runner(&mut self, ecosystem: &Ecosystem, site: &Site<'_>, step: &Step) -> Result<bool> {
        let (mut line, mut variables) = (step.runner_line(site.package), BTreeMap::new());
        if !(ecosystem.recognises)(&line) && (ecosystem.recognises)(&step.bare_line()) {
            let Some(plain) = plain_words(&step.variables.join(" ")) else {
                return Ok(false);
            };
            let pairs = plain.iter().filter_map(|it| it.split_once('='));
            variables.extend(pairs.map(|(name, value)| (name.to_owned(), value.to_owned())));
            line = step.bare_line();
            if step.folder != site.package {
                return Ok(false);
            }
        }
        let command = Some(line.as_str());
        let Some(runner) = (ecosystem.detect)(&Site { command, ..*site })? else {
            return Ok(false);
        };
        let own = runner.requirements().needs.env;
        let overrides = |(name, value)| own.get(name).is_some_and(|own| own != value);
        if variables.iter().any(overrides)
            || !self.runners.is_empty() && variables != self.variables
        {
            return Ok(false);
        }
        self.variables = variables;
        self.runners.push(runner);
        Ok(true)
    }

    fn first(&self) -> &dyn Toolchain {
        self.runners[0].as_ref()
    }

    /// The one runner, when it needs nothing done before each run.
    fn alone(&self) -> Option<&dyn Toolchain> {
        (self.runners.len() == 1 && self.setup.is_empty()).then(|| self.first())
    }

    /// Goes on past a step that fails, so that it hides no test's result.
    fn run_steps(&self, shell: &Shell<'_>, steps: &[Step]) -> Result<Vec<RunFailure>> {
        let mut failures = Vec::new();
        for step in steps {
            let finished = shell.run(self.first().other_step(shell, &step.line(&self.package)))?;
            let name = format!("`{}`", step.shown());
            failures.extend(match finished.code {
                Some(0) => None,
                _ if step.is_linter() => Some(RunFailure::of_linter(&name, &finished)),
                // The runners would see stale files, if they came from this step.
                Some(..NOT_STARTED) if !self.setup.contains(step) => {
                    Some(RunFailure::of(&name, &finished))
                }
                _ => Some(self.unprovable(&name, &finished)),
            });
        }
        Ok(failures)
    }

    fn unprovable(&self, step: &str, finished: &Finished) -> RunFailure {
        RunFailure::of(step, finished).in_the_sandbox(Some(format!(
            "Make it succeed there, or name a test command without it, such as `{}`.",
            self.first().command()
        )))
    }

    fn each(
        &self,
        shell: &Shell<'_>,
        run: impl Fn(&dyn Toolchain) -> Result<Report>,
    ) -> Result<(Report, Vec<RunFailure>)> {
        let (failures, mut report) = (self.run_steps(shell, &self.setup)?, Report::default());
        for runner in &self.runners {
            report.absorb(run(runner.as_ref())?);
        }
        Ok((report, failures))
    }

    fn calls(
        &self,
        shell: &Shell<'_>,
        call: impl FnOnce(&dyn Caller) -> Result<String>,
    ) -> Result<String> {
        self.run_steps(shell, &self.setup)?;
        self.first().caller().map_or(Ok(String::new()), call)
    }
}

impl Toolchain for Followed {
    fn name(&self) -> &'static str {
        self.first().name()
    }

    fn command(&self) -> String {
        self.shown.clone()
    }

    fn requirements(&self) -> Requirements {
        let mut all = self.first().requirements();
        for other in self.runners.iter().skip(1).map(|it| it.requirements()) {
            all.needs.declared.extend(other.needs.declared.clone());
            all.needs.merge(other.needs);
            all.tools.extend(other.tools);
        }
        let steps = self.setup.iter().chain(&self.checks).map(Step::shown);
        let is_started = self.beside.is_some() || self.shown.starts_with("make ");
        for line in steps.chain(is_started.then(|| self.shown.clone())) {
            all.needs.merge(program_needs(&line));
        }
        all.needs.declared.extend(self.variables.clone());
        all.notes.extend(self.beside.as_ref().map(|_| {
            format!(
                "Darner cannot read each test's result from `{}`. It takes those from `{}`, and a proof needs both commands to succeed.",
                self.shown,
                self.first().command()
            )
        }));
        all
    }

    fn other_step(&self, shell: &Shell<'_>, line: &str) -> Command {
        self.first().other_step(shell, line)
    }

    fn covers(&self, subfolder: &str) -> bool {
        self.first().covers(subfolder)
    }

    fn owns(&self, test: &str) -> bool {
        self.runners.iter().any(|runner| runner.owns(test))
    }

    fn build(&self, shell: &Shell<'_>, changed: &[String]) -> Result<Option<Report>> {
        self.run_steps(shell, &self.setup)?;
        let mut all: Option<Report> = None;
        for runner in &self.runners {
            if let Some(report) = runner.build(shell, changed)? {
                all.get_or_insert_default().absorb(report);
            }
        }
        Ok(all)
    }

    fn build_ahead(&self, shell: &Shell<'_>, selection: &Selection) -> Result<Option<Report>> {
        match self.alone() {
            Some(runner) => runner.build_ahead(shell, selection),
            None => self.build(shell, &[]),
        }
    }

    fn blind_spot(&self, patched: &Tree, changed: &[String]) -> Option<String> {
        let changes_steps = (self.is_changed_in)(patched).then(|| {
            format!(
                "The patch changes what `{}` runs, and a proof uses the commands of the base. Commit that change first, then verify the rest.",
                self.shown
            )
        });
        let mut runners = self.runners.iter();
        changes_steps.or_else(|| runners.find_map(|it| it.blind_spot(patched, changed)))
    }

    fn variant_builders(&self) -> Vec<&dyn VariantBuilder> {
        self.first().variant_builders()
    }

    fn test(&self, shell: &Shell<'_>, selection: &Selection) -> Result<Report> {
        Ok(self.each(shell, |runner| runner.test(shell, selection))?.0)
    }

    fn test_with_checks(&self, shell: &Shell<'_>, selection: &Selection) -> Result<Report> {
        let (mut report, failures) =
            self.each(shell, |it| it.test_with_checks(shell, selection))?;
        report.run_failures.extend(failures);
        (report.run_failures).extend(self.run_steps(shell, &self.checks)?);
        if let Some(base) = &self.beside {
            let finished = shell.run(Command::script(&self.shown))?;
            let fails = report.tests.values().any(|it| it.failure.is_some());
            if !finished.succeeded() {
                let step = format!("`{}`", self.shown);
                report.run_failures.push(self.unprovable(&step, &finished));
            } else if (fails || report.is_blocked()) && shell.tree() == base {
                return Ok(Report::incomplete(format!(
                    "It succeeds, but Darner cannot read its results. `{}` fails, so that cannot stand in for it. Name the command with which it starts the tests.",
                    self.first().command()
                )));
            }
        }
        Ok(report)
    }

    fn tester<'a>(&'a self, shell: &Shell<'_>, selection: &'a Selection) -> Result<Tester<'a>> {
        match self.alone() {
            Some(runner) => runner.tester(shell, selection),
            None => Ok(Tester::new(|shell| self.test(shell, selection))),
        }
    }

    fn dependents(&self, shell: &Shell<'_>, changed: &[String]) -> Result<Option<Vec<String>>> {
        (self.alone()).map_or(Ok(None), |runner| runner.dependents(shell, changed))
    }

    fn warm_batch(&self) -> Option<usize> {
        self.alone()?.warm_batch()
    }

    fn screen_warm(&self, shell: &Shell<'_>, batch: &Batch<'_>) -> Result<Vec<Screened>> {
        self.first().screen_warm(shell, batch)
    }

    fn coverage(&self, shell: &Shell<'_>, failing: &[String]) -> Result<Coverage> {
        self.run_steps(shell, &self.setup)?;
        let mut coverage = Coverage::default();
        for runner in &self.runners {
            coverage = runner.coverage(shell, failing)?;
            if coverage.tests.iter().any(|it| failing.contains(&it.test)) {
                break;
            }
        }
        Ok(coverage)
    }

    fn coverage_of_failing(&self, shell: &Shell<'_>, failing: &[String]) -> Result<Coverage> {
        match self.alone() {
            Some(runner) => runner.coverage_of_failing(shell, failing),
            None => self.coverage(shell, failing),
        }
    }

    fn coverage_gap(&self) -> Option<String> {
        self.first().coverage_gap()
    }

    fn caller(&self) -> Option<&dyn Caller> {
        self.first().caller().map(|_| self as &dyn Caller)
    }

    fn analysers(&self) -> &[Box<dyn Analyser>] {
        self.first().analysers()
    }

    fn prepare(&self, shell: &Shell<'_>, store: &Path) -> Result<()> {
        self.first().prepare(shell, store)
    }
}

impl Caller for Followed {
    fn record(&self, shell: &Shell<'_>, watched: &Watched, tests: &Selection) -> Result<String> {
        self.calls(shell, |caller| caller.record(shell, watched, tests))
    }

    fn replay(
        &self,
        shell: &Shell<'_>,
        watched: &Watched,
        tests: &Selection,
        request: serde_json::Value,
    ) -> Result<String> {
        self.calls(shell, |it| it.replay(shell, watched, tests, request))
    }

    fn has_one_number_type(&self) -> bool {
        (self.first().caller()).is_some_and(Caller::has_one_number_type)
    }

    fn with_test(&self, path: &str, text: &str, function: &str, example: &Example) -> String {
        let caller = self.first().caller();
        caller.map_or_else(
            || text.to_owned(),
            |it| it.with_test(path, text, function, example),
        )
    }
}
