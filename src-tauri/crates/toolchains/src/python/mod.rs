//! Python: pytest, unittest or Django's runner, in the project's own environment.

mod analysers;
mod calls;
mod declared;
mod discovery;
mod distribution;
mod environment;
mod events;
mod index;
mod invocation;
mod layout;
mod lock;
mod managers;
mod manifest;
mod own_code;
mod poetry;
mod prepare;
mod program;
mod regression_test;
mod runner;

use std::collections::BTreeSet;
use std::path::Path;

use analysers::Analysers;
use darner_domain::{Coverage, Failure, FailureKind, Result, SourceTree};
use darner_sandbox::{Command, Shell};
use darner_syntax::is_test_path;
use declared::Task;
use environment::Environment;
use events::Events;
use invocation::{Framework, Invocation};
use lock::Lock;
use manifest::Manifest;
use own_code::OwnCode;
use prepare::Preparation;
pub(super) use program::Program;
use runner::{Ending, Request, Runner};

use crate::adapter::{Analyser, Caller, Detected, Ecosystem, Requirements, Toolchain};
use crate::batch::{Batch, Screened};
use crate::report::{Report, Selection};
use crate::run_failure::RunFailure;
use crate::site::Site;

pub(crate) const PYTHON: Ecosystem = Ecosystem {
    name: "Python",
    manifests: &[
        "pyproject.toml",
        "setup.py",
        "setup.cfg",
        "pytest.ini",
        "requirements.txt",
    ],
    sources: &["py", "pyi"],
    formatters: &[
        r#"ruff format --no-cache --stdin-filename "$DARNER_FILE""#,
        r#"black --quiet --stdin-filename "$DARNER_FILE" -"#,
    ],
    tool_folders: &[
        "__pycache__",
        ".pytest_cache",
        ".mypy_cache",
        ".ruff_cache",
        ".hypothesis",
        ".venv",
    ],
    registry_variables: &[
        "REQUESTS_CA_BUNDLE",
        "PIP_CERT",
        "PIP_INDEX_URL",
        "PIP_EXTRA_INDEX_URL",
        "PIP_FIND_LINKS",
        "UV_DEFAULT_INDEX",
    ],
    is_configuration: |name| CONFIGURATION.contains(&name),
    recognises: |command| Invocation::parse(command).is_some() || Task::parse(command).is_some(),
    follows_scripts: true,
    follows_targets: |_| true,
    reads_whole_recipes: false,
    detect,
};

const CONFIGURATION: [&str; 18] = [
    "tox.toml",
    "noxfile.py",
    "hatch.toml",
    "pyrightconfig.json",
    ".coveragerc",
    "pyproject.toml",
    "setup.cfg",
    "tox.ini",
    "pytest.ini",
    ".pytest.ini",
    "pytest.toml",
    ".pytest.toml",
    "sitecustomize.py",
    "usercustomize.py",
    "ruff.toml",
    ".ruff.toml",
    "mypy.ini",
    ".mypy.ini",
];

const USER_SETTINGS: [&str; 5] = [
    "PYTHONWARNINGS",
    "PYTHONDEVMODE",
    "PYTHONOPTIMIZE",
    "PYTHONHASHSEED",
    "PYTEST_ADDOPTS",
];

const FORKS_IN_A_BATCH: usize = 800;

/// Prints `path`, `line` and `message` for each file that does not compile.
const COMPILE: &str = "import sys
for path in sys.argv[1:]:
    try: compile(open(path, 'rb').read(), path, 'exec', dont_inherit=True)
    except SyntaxError as error: print(path, error.lineno or 1, error.msg, sep='\\t')";

struct Python {
    environment: Environment,
    runner: Runner,
    code: OwnCode,
    analysers: Analysers,
    /// Only when detected for `prepare`.
    preparation: Option<Preparation>,
    notes: Vec<String>,
    lacking: Vec<String>,
    /// Subfolders that have an environment of their own.
    independent: Vec<String>,
}

fn detect(site: &Site<'_>) -> Detected {
    let has_tests = layout::test_files(site).next().is_some() || layout::configures_pytest(site);
    if !has_tests && site.command.is_none() {
        return Ok(None);
    }
    let manifest = Manifest::read(site);
    let lock = Lock::read(site, &manifest.wanted(false).files);
    let environment = discovery::environment(site, &lock)?;
    if let Some(followed) = declared::follow(site, &environment.release()) {
        return followed;
    }
    let runner = Runner::choose(site, &environment)?;
    let notes = [lock.note(&environment), runner.note.clone()];
    let code = OwnCode::find(site, &environment, manifest.name().as_deref());
    let analysers = Analysers::find(site, &manifest, &environment, &code);
    let mut tools = analysers.to_fetch.clone();
    tools.extend(runner.may_be_pytest().then_some("pytest"));
    let plan = || Preparation::plan(site, &manifest, &environment, tools);
    Ok(Some(Box::new(Python {
        analysers,
        preparation: site.preparing.then(plan).transpose()?,
        notes: notes.into_iter().flatten().collect(),
        lacking: Vec::from_iter(
            manifest
                .declared(site)
                .into_iter()
                .filter(|it| environment.distribution(it).is_none()),
        ),
        independent: layout::independent_packages(site),
        environment,
        runner,
        code,
    })))
}

impl Python {
    fn run(&self, shell: &Shell<'_>, request: Request<'_>) -> Result<(Events, Ending)> {
        self.runner
            .run(shell, &self.environment.python(), &self.code, request)
    }

    fn report(&self, shell: &Shell<'_>, request: Request<'_>) -> Result<Report> {
        let (has_checks, is_reversed) = (request.checks, request.reversed);
        let (events, Ending { words, finished }) = self.run(shell, request)?;
        if words.is_empty() {
            return Ok(Report::default());
        }
        let is_shuffled = events.is_shuffled();
        let mut report = events.into_report(shell, &words);
        // The reporter keeps failing tests out of the exit status, so any other status has another cause.
        let found_no_test = report.tests.is_empty();
        if has_checks && !finished.succeeded() && report.incomplete.is_none() && !found_no_test {
            let step = format!("`{}`", self.command());
            report.run_failures.push(RunFailure::of(&step, &finished));
        }
        // The user's runs take any order. With the opposite one too, each test runs after each other.
        if has_checks && is_shuffled && !is_reversed && !report.is_blocked() {
            let request = Request {
                checks: true,
                reversed: true,
                ..Request::default()
            };
            report.absorb(self.report(shell, request)?);
        }
        Ok(report)
    }
}

impl Toolchain for Python {
    fn name(&self) -> &'static str {
        match self.runner.framework() {
            Some(Framework::Unittest) => "unittest",
            Some(Framework::Django) => "Django",
            Some(Framework::Pytest) => "pytest",
            None => "Python",
        }
    }

    fn command(&self) -> String {
        self.runner.shown.clone()
    }

    fn requirements(&self) -> Requirements {
        let mut needs = self.environment.needs();
        needs.installed.extend(self.code.generated.clone());
        needs.merge(self.analysers.needs.clone());
        needs.masked.extend(self.code.watched.clone());
        needs.merge(self.runner.needs());
        needs.inherit(&USER_SETTINGS);
        let mut tools = self.environment.tools();
        tools.extend(self.analysers.versions.clone());
        let built = self.code.stamp();
        tools.extend(built.map(|stamp| ("built Python files".to_owned(), stamp)));
        Requirements {
            needs: self.preparation.as_ref().map_or(needs, |it| it.needs()),
            tools,
            notes: self.notes.clone(),
            lacking: self.lacking.clone(),
        }
    }

    fn other_step(&self, shell: &Shell<'_>, line: &str) -> Command {
        Command::script(line).env("PYTHONPATH", self.code.import_path(shell).join(":"))
    }

    fn covers(&self, subfolder: &str) -> bool {
        !self.independent.iter().any(|package| package == subfolder)
    }

    fn owns(&self, test: &str) -> bool {
        let file = test.split("::").next().unwrap_or(test);
        !self.runner.may_be_pytest() && !test.contains("::")
            || [".py", ".rst", ".txt", ".md", ".yml", ".yaml", ".ipynb"]
                .iter()
                .any(|ending| file.ends_with(ending))
    }

    fn blind_spot(&self, _patched: &darner_git::Tree, changed: &[String]) -> Option<String> {
        self.code.blind_spot(changed)
    }

    fn build(&self, shell: &Shell<'_>, changed: &[String]) -> Result<Option<Report>> {
        let exists = |path: &&String| shell.tree().file(&shell.relative(path)).is_some();
        let sources: Vec<_> = changed
            .iter()
            .filter(|path| path.ends_with(".py") && !is_test_path(path))
            .filter(exists)
            .collect();
        if sources.is_empty() {
            return Ok(None);
        }
        let script = shell.provide("python/compile.py", COMPILE)?;
        let finished = shell.run(
            Command::new([&self.environment.python(), "-IS", "-Wignore", &script]).args(sources),
        )?;
        let errors = finished.output.lines().filter_map(|line| {
            let mut fields = line.splitn(3, '\t');
            Some(Failure {
                kind: FailureKind::BuildError,
                file: Some(shell.relative(fields.next()?)),
                line: fields.next()?.parse().ok(),
                error_type: Some("SyntaxError".to_owned()),
                message: fields.next()?.to_owned(),
                ..Failure::default()
            })
        });
        Ok(Some(Report {
            errors: errors.collect(),
            incomplete: (!finished.succeeded()).then(|| finished.last_words()),
            ..Report::default()
        }))
    }

    fn test(&self, shell: &Shell<'_>, selection: &Selection) -> Result<Report> {
        let request = Request {
            only: selection.tests(),
            screening: matches!(selection, Selection::Screen(_)),
            quiet: matches!(selection, Selection::Quietly(_)),
            ..Request::default()
        };
        self.report(shell, request)
    }

    fn test_with_checks(&self, shell: &Shell<'_>, _selection: &Selection) -> Result<Report> {
        let request = Request {
            checks: true,
            seconds_to_measure: shell.time_to_measure().map(|it| it.as_secs_f64()),
            ..Request::default()
        };
        self.report(shell, request)
    }

    fn warm_batch(&self) -> Option<usize> {
        self.runner.may_be_pytest().then_some(FORKS_IN_A_BATCH)
    }

    fn screen_warm(&self, shell: &Shell<'_>, batch: &Batch<'_>) -> Result<Vec<Screened>> {
        let guards = batch.guards.iter().flatten();
        let tests: BTreeSet<_> = batch.failing.iter().chain(guards).cloned().collect();
        let request = Request {
            only: Some(&Vec::from_iter(tests)),
            screening: true,
            candidates: Some(batch),
            ..Request::default()
        };
        Ok(self.run(shell, request)?.0.into_screened())
    }

    fn coverage(&self, shell: &Shell<'_>, failing: &[String]) -> Result<Coverage> {
        let request = Request {
            first: failing,
            coverage: true,
            ..Request::default()
        };
        Ok(self.run(shell, request)?.0.into_coverage(shell))
    }

    fn coverage_of_failing(&self, shell: &Shell<'_>, failing: &[String]) -> Result<Coverage> {
        let request = Request {
            only: Some(failing),
            first: failing,
            coverage: true,
            ..Request::default()
        };
        Ok(self.run(shell, request)?.0.into_coverage(shell))
    }

    fn caller(&self) -> Option<&dyn Caller> {
        Some(self)
    }

    fn analysers(&self) -> &[Box<dyn Analyser>] {
        &self.analysers.all
    }

    fn prepare(&self, shell: &Shell<'_>, store: &Path) -> Result<()> {
        let preparation = self.preparation.as_ref();
        preparation.map_or(Ok(()), |preparation| preparation.run(shell, store))
    }
}
