//! Starts the project's test command with Darner's reporter inside it.

use darner_domain::{Mention, Remedy, Result};
use darner_sandbox::{Command, Finished, Needs, Shell, program_needs, user_settings};
use serde::Serialize;

use super::environment::Environment;
use super::events::Events;
use super::invocation::{Framework, Invocation};
use super::layout;
use super::own_code::{IMPORTED_COPIES, OwnCode};
use crate::adapter::cannot_start;
use crate::batch::Batch;
use crate::recipe::Step;
use crate::site::Site;
use crate::words::quoted;

const HELPERS: [(&str, &str); 12] = [
    ("python/darner_quick.py", include_str!("darner_quick.py")),
    ("python/darner_loop.py", include_str!("darner_loop.py")),
    ("python/darner_hang.py", include_str!("darner_hang.py")),
    (
        "python/darner_bytecode.py",
        include_str!("darner_bytecode.py"),
    ),
    (
        "python/darner_coverage.py",
        include_str!("darner_coverage.py"),
    ),
    ("python/darner_ids.py", include_str!("darner_ids.py")),
    ("python/darner_fork.py", include_str!("darner_fork.py")),
    ("python/darner_swap.py", include_str!("darner_swap.py")),
    ("python/darner_trace.py", include_str!("darner_trace.py")),
    ("python/darner_report.py", include_str!("darner_report.py")),
    ("python/darner_pytest.py", include_str!("darner_pytest.py")),
    (
        "python/darner_unittest.py",
        include_str!("darner_unittest.py"),
    ),
];

/// Given through the environment, so that they also reach a pytest started by a script.
const PYTEST_OPTIONS: &str = "-p darner_pytest";

const REPORTER_LOST: &str = "No module named 'darner_pytest'";
fn path_replaced() -> String {
    format!(
        "A script of the test command replaces PYTHONPATH, through which Darner \
    learns the results. Let it add to the variable (PYTHONPATH=src:$PYTHONPATH), or name the pytest \
    command itself with {test_command}.",
        test_command = Mention::TestCommand
    )
}

pub(super) struct Runner {
    /// As a person would type it.
    pub(super) shown: String,
    /// `None` for a script, which may start any runner.
    invocation: Option<Invocation>,
    pub(super) note: Option<String>,
}

#[derive(Default, Serialize)]
pub(super) struct Request<'a> {
    pub(super) only: Option<&'a [String]>,
    pub(super) first: &'a [String],
    pub(super) screening: bool,
    /// Leaves out tracebacks, which take far longer to print than a small test takes to run.
    pub(super) quiet: bool,
    pub(super) coverage: bool,
    /// For how long a run of the suite also notes each test's lines.
    pub(super) seconds_to_measure: Option<f64>,
    /// Whether the project's own coverage threshold applies.
    pub(super) checks: bool,
    /// Turns round the order into which a plugin has shuffled the tests.
    pub(super) reversed: bool,
    pub(super) candidates: Option<&'a Batch<'a>>,
    /// Asks for the tests' calls to be recorded, or for calls to be made inside the tests.
    pub(super) calls: Option<serde_json::Value>,
}

pub(super) struct Ending {
    /// The end of the output. Empty when a script succeeded with no tests.
    pub(super) words: String,
    pub(super) finished: Finished,
}

impl Runner {
    pub(super) fn choose(site: &Site<'_>, environment: &Environment) -> Result<Self> {
        let line = site
            .command
            .map_or_else(|| usual(site, environment), str::to_owned);
        // This takes off a launcher such as `uv run`.
        let mut invocation = Invocation::parse(&line).or_else(|| {
            match &Step::default().followed_by(&line).ok()?[..] {
                [step] => Invocation::parse(&step.line("")),
                _ => None,
            }
        });
        let needed = invocation.as_ref().and_then(|it| match it.framework {
            Framework::Pytest => Some("pytest"),
            Framework::Django => Some("django"),
            Framework::Unittest => None,
        });
        let is_absent =
            |name: &&str| !environment.has(name) && environment.distribution(name).is_none();
        let is_ours = invocation
            .as_ref()
            .is_some_and(Invocation::needs_environment);
        if let Some(name) = needed
            .filter(is_absent)
            .filter(|_| is_ours && !site.preparing)
        {
            return Err(cannot_start(
                format!(
                    "The tests need {name}, which {} does not have.",
                    environment.describe()
                ),
                (
                    "Install the project's test dependencies there, or let Darner fetch them.",
                    Remedy::Prepare,
                ),
            ));
        }
        let fit = |it: &mut Invocation| is_ours && it.fit(|module| environment.has(module));
        let note = invocation.as_mut().is_some_and(fit).then(|| {
            format!(
                "The test command measures coverage with a package that {} does not have, so no threshold is checked.",
                environment.describe()
            )
        });
        let shown = match (&invocation, site.command) {
            (Some(invocation), None) => invocation.line(&environment.shown, true),
            _ => line,
        };
        Ok(Self {
            shown,
            invocation,
            note,
        })
    }

    pub(super) fn framework(&self) -> Option<Framework> {
        self.invocation.as_ref().map(|it| it.framework)
    }

    pub(super) fn may_be_pytest(&self) -> bool {
        self.framework().is_none_or(|it| it == Framework::Pytest)
    }

    pub(super) fn needs(&self) -> Needs {
        match self.invocation {
            Some(_) => Needs::default(),
            None => program_needs(&self.shown),
        }
    }

    pub(super) fn run(
        &self,
        shell: &Shell<'_>,
        python: &str,
        code: &OwnCode,
        request: Request<'_>,
    ) -> Result<(Events, Ending)> {
        let mut helper = String::new();
        for (name, source) in HELPERS {
            helper = shell.provide(name, source)?;
        }
        let helpers = helper.rsplit_once('/').map_or("", |(folder, _)| folder);
        let mut import_path = code.import_path(shell);
        import_path.push(helpers.to_owned());
        if self.framework() != Some(Framework::Pytest) {
            shell.provide(
                "python/site/sitecustomize.py",
                include_str!("darner_site.py"),
            )?;
            import_path.insert(0, format!("{helpers}/site"));
        }
        let line = match &self.invocation {
            Some(invocation) if !request.checks => invocation.quick().line(&quoted(python), false),
            Some(invocation) => invocation
                .line(&quoted(python), true)
                .replace(" -m coverage run", " -m darner_coverage run"),
            None => self.shown.clone(),
        };

        // Rewriting assertions takes half of a short run, and only improves their messages.
        let plain = if request.screening || request.calls.is_some() {
            " --assert=plain"
        } else {
            ""
        };
        let options = format!("{PYTEST_OPTIONS}{plain}");
        let compiled = match request.checks {
            true => String::new(),
            false => shell.compiled_folder(),
        };
        let mut request = serde_json::json!(request);
        request["patience"] = shell.patience().map(|it| it.as_secs_f64()).into();
        request["root"] = shell.root().to_string_lossy().into();
        request["folder"] = shell.folder().to_string_lossy().into();
        request["report"] = shell.report_path("python.jsonl").into();
        request["copies"] = code.copies.iter().map(|it| it.to_string_lossy()).collect();
        let request = shell.provide("python/request.json", request.to_string())?;

        let users = user_settings::options("PYTEST_ADDOPTS").unwrap_or_default();
        // The reporter is found through this variable, so the command may only add to it.
        let command = Command::script(&line.replace("PYTHONPATH=", "PYTHONPATH=$PYTHONPATH:"))
            .env("PYTEST_ADDOPTS", format!("{users} {options}"))
            .env("DARNER_PYTEST_OPTIONS", &options)
            .env("PYTHONPATH", import_path.join(":"))
            .env("DARNER_COMPILED", compiled)
            .env("DARNER_REQUEST", request);
        let finished = shell.run(command)?;
        let mut events = Events::parse(&shell.take_reports("python.jsonl")?.concat());
        events.add_copies(&shell.take_reports(IMPORTED_COPIES)?.concat());
        let ran_nothing = events.is_empty() && finished.succeeded() && self.invocation.is_none();
        let words = match ran_nothing {
            true => String::new(),
            false if finished.output.contains(REPORTER_LOST) => path_replaced(),
            false => finished.last_words(),
        };
        Ok((events, Ending { words, finished }))
    }
}

/// The command of a project that declares none.
fn usual(site: &Site<'_>, environment: &Environment) -> String {
    let pytest = "python -m pytest".to_owned();
    match layout::django_folder(site) {
        Some(_) if layout::uses_pytest_django(site) || layout::needs_pytest(site) => pytest,
        Some("") => "python manage.py test".to_owned(),
        Some(folder) => format!("cd {} && python manage.py test", quoted(folder)),
        None if environment.has("pytest") || layout::needs_pytest(site) => pytest,
        None => {
            let command = Command::new(["python", "-m", "unittest"]);
            command.args(layout::discovery_arguments(site)).line()
        }
    }
}
