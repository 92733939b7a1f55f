//! The test commands that a project declares to PDM, Hatch, tox or nox.
//!
//! These tools build environments from the network, and run the repository's code to learn their
//! settings. So their files are read, and the commands run in the environment that is there.

mod nox;
mod scripts;
mod tox;

use darner_domain::{Error, ErrorCode, Remedy, SourceTree};
use darner_git::Tree;

use super::PYTHON;
use super::invocation::Invocation;
use crate::adapter::Detected;
use crate::recipe::{Followed, Step, Steps};
use crate::site::Site;
use crate::words::{plain_words, quoted};

/// Stands for the folder of temporary files until a word is quoted.
const TEMPORARY: &str = "\u{1}";

/// In the order in which they are asked for tests.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Tool {
    Pdm,
    Hatch,
    Tox,
    Nox,
}

/// What a task runner is asked to run: a script, an environment or a session.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Task {
    tool: Tool,
    /// `None` for the one that holds the tests.
    name: Option<String>,
}

/// The package whose files are read.
#[derive(Clone, Copy)]
struct Files<'a> {
    tree: &'a dyn SourceTree,
    package: &'a str,
    /// Of the environment, as in `3.11`.
    python: &'a str,
}

struct Declared {
    shown: String,
    steps: Steps,
}

impl Files<'_> {
    fn text(&self, name: &str) -> Option<String> {
        self.tree.text(&format!("{}{name}", self.package))
    }

    fn toml(&self, name: &str, path: &[&str]) -> Option<toml::Value> {
        let table = toml::Value::Table(self.text(name)?.parse().ok()?);
        path.iter().try_fold(&table, |it, key| it.get(key)).cloned()
    }

    /// `folder` is in the form of `Site::package`.
    fn has_folder(&self, folder: &str) -> bool {
        self.tree.paths().iter().any(|it| it.starts_with(folder))
    }

    fn start(&self) -> Step {
        Step {
            folder: self.package.to_owned(),
            ..Step::default()
        }
    }
}

impl Task {
    pub(super) fn parse(command: &str) -> Option<Self> {
        let words = plain_words(command)?;
        let mut words = Vec::from_iter(words.iter().map(String::as_str));
        if let ["python" | "python3", "-m", ..] = words[..] {
            words.drain(..2);
        }
        let (tool, name) = match words[..] {
            ["tox"] | ["tox", "run" | "r" | "-p"] => (Tool::Tox, None),
            ["tox", "-e", name] | ["tox", "run" | "r", "-e", name] => (Tool::Tox, Some(name)),
            ["nox"] => (Tool::Nox, None),
            ["nox", "-s" | "-e" | "--session", name] => (Tool::Nox, Some(name)),
            ["hatch", "test"] => (Tool::Hatch, Some(scripts::HATCH_TEST)),
            ["hatch", "run", name] => (Tool::Hatch, Some(name)),
            ["pdm", "run", name] | ["pdm", name @ "test"] => (Tool::Pdm, Some(name)),
            _ => return None,
        };
        let name = name.map(str::to_owned);
        Some(Self { tool, name })
    }

    fn read(&self, files: Files<'_>) -> Option<Declared> {
        let name = self.name.as_deref();
        match self.tool {
            Tool::Pdm => scripts::pdm(files, name),
            Tool::Hatch => scripts::hatch(files, name),
            Tool::Tox => tox::read(files, name),
            Tool::Nox => nox::read(files, name),
        }
    }
}

/// The toolchain that follows `site.command`, or else the first task runner that has tests.
/// `None` if there is no such task.
pub(super) fn follow(site: &Site<'_>, python: &str) -> Option<Detected> {
    let tasks = match site.command {
        Some(command) => Vec::from_iter(Task::parse(command)),
        None => [Tool::Pdm, Tool::Hatch, Tool::Tox, Tool::Nox]
            .map(|tool| Task { tool, name: None })
            .into(),
    };
    let files = Files {
        tree: site.tree,
        package: site.package,
        python,
    };
    let mut found = tasks
        .into_iter()
        .filter_map(|it| Some((it.read(files)?, it)));
    let (Declared { shown, steps }, task) = found.next()?;
    // A task may start only a tool that comes later, so that following them has an end.
    let leads_back =
        |step: &&Step| Task::parse(&step.shown()).is_some_and(|it| it.tool <= task.tool);
    let circle = steps.iter().flatten().find(leads_back).map(Step::shown);
    let mut followed = match circle.map_or_else(|| steps.clone(), Err) {
        Ok(steps) => steps,
        Err(part) => return Some(Err(cannot_follow(&shown, &part))),
    };
    followed.retain(|step| !step.is_idle());
    followed.iter_mut().for_each(start_without_task_runner);
    let is_known = |step: &Step| (PYTHON.recognises)(&step.bare_line());
    let has_known = followed.iter().any(is_known);
    let script = followed.iter().rfind(|step| !step.is_linter()).cloned();
    let is_runner = |step: &Step| is_known(step) || !has_known && Some(step) == script.as_ref();
    let (package, python) = (site.package.to_owned(), python.to_owned());
    let is_changed_in = move |tree: &Tree| {
        let (package, python) = (package.as_str(), python.as_str());
        let now = task.read(Files {
            tree,
            package,
            python,
        });
        now.is_none_or(|now| now.steps != steps)
    };
    match Followed::of(&PYTHON, site, &shown, &followed, &is_runner) {
        Ok(Some(followed)) => Some(Ok(Some(Box::new(followed.unless(is_changed_in))))),
        // A task that only lints is not the project's test command.
        Ok(None) => script.map(|step| Err(cannot_follow(&shown, &step.shown()))),
        Err(error) => Some(Err(error)),
    }
}

fn cannot_follow(task: &str, part: &str) -> Error {
    Error::new(
        ErrorCode::NoTestCommand,
        format!(
            "The tests are run by `{task}`, and Darner cannot follow `{part}` in its settings."
        ),
        (
            "Name the command with which it starts the tests.",
            Remedy::NameTestCommand,
        ),
    )
}

fn start_without_task_runner(step: &mut Step) {
    if let Some(mut invocation) = Invocation::parse(&step.shown()) {
        invocation.start_without_task_runner();
        step.words = crate::words::split(&invocation.line("python", true));
    }
}

/// `text` as one word for `sh`.
fn word(text: &str) -> String {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "=,:./_-".contains(it);
    let part = |part: &str| match part.chars().all(is_plain) && !text.is_empty() {
        true => part.to_owned(),
        false => quoted(part),
    };
    Vec::from_iter(text.split(TEMPORARY).map(part)).join("\"$TMPDIR\"")
}

fn assignment(name: &str, value: &str) -> String {
    format!("{}={}", name.trim(), word(value.trim()))
}

/// A string, or a list of them.
fn strings(value: Option<&toml::Value>) -> Vec<&str> {
    match value {
        Some(toml::Value::Array(items)) => items.iter().filter_map(|it| it.as_str()).collect(),
        other => Vec::from_iter(other.and_then(toml::Value::as_str)),
    }
}

#[cfg(test)]
mod tests;
