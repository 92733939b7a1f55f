//! Starts pytest or unittest with Darner's reporter inside it.

use darner_domain::{Remedy, Result};
use darner_sandbox::{Command, Finished, Shell, user_settings};
use serde::Serialize;

use super::environment::Environment;
use super::events::Events;
use super::layout;
use super::own_code::{IMPORTED_COPIES, OwnCode};
use crate::adapter::cannot_start;
use crate::batch::Batch;
use crate::site::Site;
use crate::words::plain_words;

const HELPERS: [(&str, &str); 6] = [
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
const PATH_REPLACED: &str = "A script of the test command replaces PYTHONPATH, through which Darner \
    learns the results. Let it add to the variable (PYTHONPATH=src:$PYTHONPATH), or name the pytest \
    command itself with --test.";

pub(super) enum Runner {
    Pytest,
    /// A command of the user's that ends up running pytest.
    Script(String),
    Unittest(Unittest),
}

/// The parts of `VARIABLES python OPTIONS -m unittest ARGUMENTS`.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Unittest {
    variables: Vec<String>,
    options: Vec<String>,
    arguments: Vec<String>,
}

#[derive(Default, Serialize)]
pub(super) struct Request<'a> {
    pub(super) only: Option<&'a [String]>,
    pub(super) first: &'a [String],
    pub(super) screening: bool,
    /// Leaves out tracebacks, which take far longer to print than a small test takes to run.
    pub(super) quiet: bool,
    pub(super) coverage: bool,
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

impl Unittest {
    pub(super) fn parse(command: &str) -> Option<Self> {
        let words = plain_words(command)?;
        let position = words
            .windows(2)
            .position(|pair| pair == ["-m", "unittest"])?;
        let before = &words[..position];
        let python = before
            .iter()
            .position(|word| word.contains("python") && !word.contains('='));
        let options = python.map_or(&[][..], |python| &before[python + 1..]);
        // With these, Python would not find Darner's reporter.
        let hides_reporter = |word: &String| word == "-I" || word == "-E";
        // `python -m coverage run -m unittest` has no options that are the interpreter's alone.
        let are_pythons = !options.iter().any(|word| word == "-m");
        Some(Self {
            variables: before
                .iter()
                .take_while(|it| it.contains('='))
                .cloned()
                .collect(),
            options: options
                .iter()
                .filter(|it| are_pythons && !hides_reporter(it))
                .cloned()
                .collect(),
            arguments: words[position + 2..].to_vec(),
        })
    }
}

impl Runner {
    pub(super) fn choose(site: &Site<'_>, environment: &Environment) -> Result<Self> {
        if let Some(command) = site.command {
            let unittest = Unittest::parse(command);
            return Ok(unittest.map_or_else(|| Self::Script(command.to_owned()), Self::Unittest));
        }
        match environment.has("pytest") {
            false if !layout::needs_pytest(site) => Ok(Self::Unittest(Unittest {
                arguments: layout::discovery_arguments(site),
                ..Unittest::default()
            })),
            false if !site.preparing => Err(cannot_start(
                format!(
                    "The tests need pytest, which {} does not have.",
                    environment.describe()
                ),
                (
                    "Install the project's test dependencies there, or let Darner fetch them.",
                    Remedy::Prepare,
                ),
            )),
            _ => Ok(Self::Pytest),
        }
    }

    /// As a person would type it, given how they start Python.
    pub(super) fn line(&self, python: &str) -> String {
        match self {
            Self::Pytest => format!("{python} -m pytest"),
            Self::Script(line) => line.clone(),
            Self::Unittest(unittest) => {
                let rest = Command::new(&unittest.options)
                    .args(["-m", "unittest"])
                    .args(&unittest.arguments);
                let variables = unittest.variables.iter().map(|it| format!("{it} "));
                format!("{}{python} {}", String::from_iter(variables), rest.line())
            }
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

        // Rewriting assertions takes half of a short run, and only improves their messages.
        let plain = if request.screening || request.calls.is_some() {
            " --assert=plain"
        } else {
            ""
        };
        let options = format!("{PYTEST_OPTIONS}{plain}");
        let mut request = serde_json::json!(request);
        request["root"] = shell.root().to_string_lossy().into();
        request["report"] = shell.report_path("python.jsonl").into();
        request["copies"] = code.copies.iter().map(|it| it.to_string_lossy()).collect();
        let request = shell.provide("python/request.json", request.to_string())?;

        let users = user_settings::options("PYTEST_ADDOPTS").unwrap_or_default();
        let pytest = |command: Command| {
            command
                .env("PYTEST_ADDOPTS", format!("{users} {options}"))
                .env("DARNER_PYTEST_OPTIONS", &options)
        };
        let command = match self {
            Self::Pytest => pytest(Command::new([python, "-m", "pytest"])),
            Self::Script(line) => {
                // The reporter is found through this variable, so the command may only add to it.
                let line = line.replace("PYTHONPATH=", "PYTHONPATH=$PYTHONPATH:");
                pytest(Command::script(&line))
            }
            Self::Unittest(unittest) => {
                let mut command = Command::new([python])
                    .args(&unittest.options)
                    .args(["-m", "darner_unittest"])
                    .args(&unittest.arguments);
                for (name, value) in unittest
                    .variables
                    .iter()
                    .filter_map(|it| it.split_once('='))
                {
                    match name {
                        "PYTHONPATH" => import_path.push(value.to_owned()),
                        _ => command = command.env(name, value),
                    }
                }
                command
            }
        };
        let finished = shell.run(
            command
                .env("PYTHONPATH", import_path.join(":"))
                .env("DARNER_REQUEST", request),
        )?;
        let mut events = Events::parse(&shell.take_reports("python.jsonl")?.concat());
        events.add_copies(&shell.take_reports(IMPORTED_COPIES)?.concat());
        let ran_nothing =
            events.is_empty() && finished.succeeded() && matches!(self, Self::Script(_));
        let words = match ran_nothing {
            true => String::new(),
            false if finished.output.contains(REPORTER_LOST) => PATH_REPLACED.to_owned(),
            false => finished.last_words(),
        };
        Ok((events, Ending { words, finished }))
    }
}
