//! Python: pytest or unittest, in the project's own environment.

mod environment;
mod events;
mod layout;

use std::collections::BTreeMap;

use darner_domain::{Coverage, Failure, FailureKind, Result, SourceTree};
use darner_syntax::is_test_path;
use serde::Serialize;

use super::{Detected, Ecosystem, Report, Selection, Site, Toolchain, cannot_start, plain_words};
use crate::needs::Needs;
use crate::shell::{Command, Shell};
use environment::Environment;
use events::Events;

pub(super) const PYTHON: Ecosystem = Ecosystem {
    name: "Python",
    manifests: &[
        "pyproject.toml",
        "setup.py",
        "setup.cfg",
        "pytest.ini",
        "requirements.txt",
    ],
    sources: &["py", "pyi"],
    is_configuration: |name| CONFIGURATION.contains(&name),
    recognises: |command| command.contains("pytest") || unittest_arguments(command).is_some(),
    follows_scripts: true,
    detect,
};

const CONFIGURATION: [&str; 13] = [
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

const HELPERS: [(&str, &str); 3] = [
    ("python/darner_report.py", include_str!("darner_report.py")),
    ("python/darner_pytest.py", include_str!("darner_pytest.py")),
    (
        "python/darner_unittest.py",
        include_str!("darner_unittest.py"),
    ),
];

/// Given through the environment, so that they also reach a pytest started by a script.
const PYTEST_OPTIONS: &str = "-p darner_pytest -p no:randomly";

/// Prints `path`, `line` and `message` for each file that does not compile.
const COMPILE: &str = "import sys
for path in sys.argv[1:]:
    try: compile(open(path, 'rb').read(), path, 'exec', dont_inherit=True)
    except SyntaxError as error: print(path, error.lineno or 1, error.msg, sep='\\t')";

enum Runner {
    Pytest,
    /// A command of the user's that ends up running pytest.
    Script(String),
    Unittest(Vec<String>),
}

struct Python {
    environment: Environment,
    runner: Runner,
    needs: Needs,
    /// Folders of the package that go first on the import path.
    import_roots: Vec<&'static str>,
    /// Subfolders that have an environment of their own.
    independent: Vec<String>,
}

#[derive(Default, Serialize)]
struct Request<'a> {
    only: Option<&'a [String]>,
    first: &'a [String],
    screening: bool,
    coverage: bool,
    root: String,
    report: String,
}

fn detect(site: &Site<'_>) -> Detected {
    let has_tests = layout::test_files(site).next().is_some() || layout::configures_pytest(site);
    if !has_tests && site.command.is_none() {
        return Ok(None);
    }
    let environment = Environment::find(site)?;
    let runner = match site.command {
        Some(command) => unittest_arguments(command)
            .map_or_else(|| Runner::Script(command.to_owned()), Runner::Unittest),
        None if environment.has("pytest") || site.preparing && layout::needs_pytest(site) => {
            Runner::Pytest
        }
        None if layout::needs_pytest(site) => {
            return Err(cannot_start(
                format!(
                    "The tests need pytest, which {} does not have.",
                    environment.describe()
                ),
                "Install the project's test dependencies there, or let `darner prepare` fetch them.",
            ));
        }
        None => Runner::Unittest(layout::discovery_arguments(site)),
    };
    let mut needs = environment.needs();
    needs.installed.extend(layout::generated_files(site));
    Ok(Some(Box::new(Python {
        import_roots: layout::import_roots(site, &environment),
        independent: layout::independent_packages(site),
        environment,
        runner,
        needs,
    })))
}

fn unittest_arguments(command: &str) -> Option<Vec<String>> {
    let words = plain_words(command)?;
    let position = words
        .windows(2)
        .position(|pair| pair == ["-m", "unittest"])?;
    Some(words[position + 2..].to_vec())
}

impl Python {
    fn run(&self, shell: &Shell<'_>, request: Request<'_>) -> Result<(Events, String)> {
        let mut helper = String::new();
        for (name, source) in HELPERS {
            helper = shell.provide(name, source)?;
        }
        let helpers = helper
            .rsplit_once('/')
            .map_or("", |(folder, _)| folder)
            .to_owned();
        let roots = self
            .import_roots
            .iter()
            .map(|root| shell.folder().join(root).display().to_string());
        let request = Request {
            root: shell.root().display().to_string(),
            report: shell.report_path("python.jsonl"),
            ..request
        };
        let request = shell.provide(
            "python/request.json",
            serde_json::json!(request).to_string(),
        )?;
        let python = self.environment.interpreter();
        let pytest = |command: Command| {
            command
                .env("PYTEST_ADDOPTS", PYTEST_OPTIONS)
                .env("DARNER_PYTEST_OPTIONS", PYTEST_OPTIONS)
        };
        let command = match &self.runner {
            Runner::Pytest => pytest(Command::new([&python, "-m", "pytest"])),
            Runner::Script(line) => pytest(Command::script(line)),
            Runner::Unittest(arguments) => {
                Command::new([&python, "-m", "darner_unittest"]).args(arguments)
            }
        };
        let import_path: Vec<_> = roots.chain([helpers]).collect();
        let finished = shell.run(
            command
                .env("PYTHONPATH", import_path.join(":"))
                .env("DARNER_REQUEST", request),
        )?;
        let events = Events::parse(&shell.take_reports("python.jsonl")?.concat());
        // A script that succeeds without ever starting pytest has simply run no tests.
        let ending = match events.is_empty()
            && finished.succeeded()
            && matches!(self.runner, Runner::Script(_))
        {
            true => String::new(),
            false => finished.last_words(),
        };
        Ok((events, ending))
    }
}

impl Toolchain for Python {
    fn name(&self) -> &'static str {
        match self.runner {
            Runner::Unittest(_) => "unittest",
            Runner::Pytest | Runner::Script(_) => "pytest",
        }
    }

    fn command(&self) -> String {
        let python = self.environment.shown();
        match &self.runner {
            Runner::Pytest => format!("{python} -m pytest"),
            Runner::Script(line) => line.clone(),
            Runner::Unittest(arguments) => Command::new([python, "-m", "unittest"])
                .args(arguments)
                .line(),
        }
    }

    fn needs(&self) -> Needs {
        self.needs.clone()
    }

    fn tools(&self) -> BTreeMap<String, String> {
        self.environment.tools()
    }

    fn covers(&self, subfolder: &str) -> bool {
        !self.independent.iter().any(|package| package == subfolder)
    }

    fn owns(&self, test: &str) -> bool {
        let file = test.split("::").next().unwrap_or(test);
        matches!(self.runner, Runner::Unittest(_)) && !test.contains("::")
            || [".py", ".rst", ".txt", ".md", ".yml", ".yaml", ".ipynb"]
                .iter()
                .any(|ending| file.ends_with(ending))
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
            Command::new([&self.environment.interpreter(), "-I", "-Wignore", &script])
                .args(sources),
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
            ..Request::default()
        };
        let (events, ending) = self.run(shell, request)?;
        Ok(if ending.is_empty() {
            Report::default()
        } else {
            events.into_report(shell, &ending)
        })
    }

    fn coverage(&self, shell: &Shell<'_>, failing: &[String]) -> Result<Coverage> {
        let request = Request {
            first: failing,
            coverage: true,
            ..Request::default()
        };
        Ok(self.run(shell, request)?.0.into_coverage(shell))
    }
}
