//! The test command that a project declares in a Makefile or to a task runner, as a list of steps.
//!
//! A declaration is only read here. Its steps run in the sandbox.

mod followed;
mod justfile;
mod make_variables;
mod makefile;
mod target;
mod taskfile;

use std::path::Path;

use darner_domain::pattern;
use darner_sandbox::normalized;
pub(crate) use followed::Followed;
pub(crate) use target::{Target, detect_through_target};

use crate::words::{self, is_assignment, program, unquoted};

/// They only read the code or its coverage, so no runner depends on them.
const LINTERS: &str = "bandit biome black check-manifest codespell coverage diff-cover doc8 eslint \
    flake8 gofmt gofumpt goimports golangci-lint golint isort mypy oxlint pep8 pre-commit prettier \
    pycodestyle pydocstyle pyflakes pylint pyright revive ruff shellcheck sphinx-build staticcheck \
    twine ty yamllint";
const LINTING_SUBCOMMANDS: [&str; 5] = ["fmt", "vet", "clippy", "doc", "deny"];
const INSTALLERS: &str =
    "cargo conda go hatch mamba npm pdm pip pip3 pipenv pnpm poetry rustup uv yarn";
const INSTALLING: [&str; 8] = [
    "install",
    "sync",
    "ci",
    "get",
    "mod",
    "fetch",
    "venv",
    "component",
];
/// They say nothing of the code, or talk to a service.
const IDLE: [&str; 7] = [
    ":",
    "true",
    "open",
    "xdg-open",
    "codecov",
    "coveralls",
    "goveralls",
];
/// `NAME run COMMAND` starts a command in the project's environment, where steps run anyway.
const LAUNCHERS: [&str; 4] = ["poetry", "pipenv", "uv", "rye"];
const LAUNCHER_VALUED: &str = "--with --extra --group --python -p --package --only-group";

pattern!(PLACEHOLDER = r"\{\{\s*(.*?)\s*\}\}");

/// One simple command.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Step {
    /// Where it runs, in the form of `Site::package`.
    pub(crate) folder: String,
    /// Each as `NAME=VALUE`, quoted for `sh`.
    pub(crate) variables: Vec<String>,
    pub(crate) words: Vec<String>,
}

/// The steps, or the part of the declaration that only running it would explain.
pub(crate) type Steps = Result<Vec<Step>, String>;

impl Step {
    /// The commands of a line for `sh` that starts where `self` does, and with its variables.
    pub(crate) fn followed_by(&self, line: &str) -> Steps {
        let (mut context, mut steps) = (self.clone(), Vec::new());
        for mut words in words::commands(line) {
            if let Some(comment) = words.iter().position(|word| word.starts_with('#')) {
                words.truncate(comment);
            }
            match Vec::from_iter(words.iter().map(String::as_str))[..] {
                ["cd", folder] => context.enter(&unquoted(folder))?,
                ["set" | "unset", ..] => {}
                ["." | "source", file] if file.ends_with("activate") => {}
                ["." | "source" | "cd", ..] => return Err(words.join(" ")),
                _ if words::sets_context(&words) => {
                    (context.variables).extend(words.into_iter().filter(|it| is_assignment(it)));
                }
                _ => steps.push(context.with_words(words)),
            }
        }
        Ok(steps)
    }

    pub(crate) fn enter(&mut self, folder: &str) -> Result<(), String> {
        let path = normalized(&Path::new(&self.folder).join(folder));
        self.folder = match &*path.to_string_lossy() {
            path if path.starts_with('/')
                || path.starts_with("..")
                || path.contains(['$', '`']) =>
            {
                return Err(format!("cd {folder}"));
            }
            "." => String::new(),
            path => format!("{path}/"),
        };
        Ok(())
    }

    fn with_words(&self, words: Vec<String>) -> Self {
        let mut step = self.clone();
        let mut words = words.as_slice();
        loop {
            words = match words {
                [first, rest @ ..] if is_assignment(first) && !rest.is_empty() => {
                    step.variables.push(first.clone());
                    rest
                }
                [first, next, ..] if first == "env" && !next.starts_with('-') => &words[1..],
                [first, run, rest @ ..]
                    if run == "run" && LAUNCHERS.contains(&&*program(first)) =>
                {
                    &rest[words::options(rest, LAUNCHER_VALUED)..]
                }
                // Any other name is that of a script.
                [first, run, next, ..]
                    if run == "run"
                        && ["pdm", "hatch"].contains(&&**first)
                        && (["python", "pytest"].contains(&&**next) || is_among(LINTERS, next)) =>
                {
                    &words[2..]
                }
                _ => break,
            };
        }
        step.words = words.to_vec();
        step
    }

    /// Its words from the program on, where `python -m flake8` counts as `flake8`.
    fn call(&self) -> (String, &[String]) {
        match self.words.as_slice() {
            [python, flag, module, rest @ ..] if flag == "-m" && python.contains("python") => {
                (module.clone(), rest)
            }
            [first, rest @ ..] => (program(first), rest),
            [] => Default::default(),
        }
    }

    /// Tests run offline, with the dependencies that are installed already.
    pub(crate) fn installs(&self) -> bool {
        let (name, rest) = self.call();
        let mut subcommands = rest.iter().filter(|word| !word.starts_with('-')).take(2);
        let is_installing = match subcommands.next().map(String::as_str) {
            Some("pip") => true,
            Some(first) => INSTALLING.contains(&first),
            None => name == "yarn",
        };
        ["venv", "virtualenv", "pip-sync"].contains(&&*name)
            || is_installing && is_among(INSTALLERS, &name)
    }

    pub(crate) fn is_idle(&self) -> bool {
        let (name, rest) = self.call();
        let only_prints = ["echo", "printf"].contains(&&*name)
            && words::before_operators(rest).len() == rest.len();
        // Each run has a new tree, and the build caches are Darner's own.
        let cleans = matches!(rest, [first, ..] if first == "clean" && !rest.iter().any(|it| it == "test" || it == "verify" || it == "install"));
        self.words.is_empty() || only_prints || cleans || IDLE.contains(&&*name) || self.installs()
    }

    pub(crate) fn is_linter(&self) -> bool {
        let (name, rest) = self.call();
        let first = rest.iter().find(|it| !it.starts_with('+'));
        match (name.as_str(), first.map(String::as_str)) {
            ("coverage", Some("run")) => false,
            ("go", Some("tool")) => rest.iter().any(|it| it == "cover" || is_among(LINTERS, it)),
            ("go" | "cargo", Some(first)) => LINTING_SUBCOMMANDS.contains(&first),
            ("npm" | "pnpm" | "yarn", _) => rest.iter().any(|word| word == "lint"),
            (name, _) => is_among(LINTERS, name),
        }
    }

    pub(crate) fn shown(&self) -> String {
        self.words.join(" ")
    }

    /// As a runner's command in `package`, without the pipes that only present its output.
    pub(crate) fn runner_line(&self, package: &str) -> String {
        let words = [&self.variables[..], words::before_operators(&self.words)].concat();
        self.way_from(package) + &words.join(" ")
    }

    /// The same without its folder and its variables.
    pub(crate) fn bare_line(&self) -> String {
        words::before_operators(&self.words).join(" ")
    }

    /// A line for `sh` that starts in `package`.
    pub(crate) fn line(&self, package: &str) -> String {
        let exports = self.variables.iter().map(|it| format!("export {it} && "));
        self.way_from(package) + &String::from_iter(exports) + &self.shown()
    }

    fn way_from(&self, package: &str) -> String {
        let up = || "../".repeat(package.matches('/').count()) + &self.folder;
        match self
            .folder
            .strip_prefix(package)
            .map_or_else(up, str::to_owned)
        {
            path if path.is_empty() => path,
            path => format!("cd {} && ", words::quoted(path.trim_end_matches('/'))),
        }
    }
}

/// `text` with a value for each `{{NAME}}`, or the first one that has none.
fn filled(text: &str, value_of: impl Fn(&str) -> Option<String>) -> Result<String, String> {
    let value = |found: &regex::Captures<'_>| value_of(&found[1]).filter(|it| !it.contains("{{"));
    match PLACEHOLDER
        .captures_iter(text)
        .find(|it| value(it).is_none())
    {
        Some(unknown) => Err(unknown[0].to_owned()),
        None => Ok(PLACEHOLDER
            .replace_all(text, |it: &regex::Captures<'_>| {
                value(it).unwrap_or_default()
            })
            .into_owned()),
    }
}

fn is_among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|known| known == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps(line: &str) -> Vec<Step> {
        Step::default().followed_by(line).unwrap()
    }

    #[test]
    fn a_step_keeps_the_folder_and_the_variables_that_hold_for_it() {
        let line = ". .venv/bin/activate; cd api && export A=1 && B=2 uv run --extra db pytest -q | tee log";
        let [step] = &steps(line)[..] else { panic!() };
        assert_eq!(step.runner_line(""), "cd api && A=1 B=2 pytest -q");
        assert_eq!(
            step.line("web/"),
            "cd ../api && export A=1 && export B=2 && pytest -q | tee log"
        );
        for unknown in ["cd /srv && pytest", "cd .. && pytest", ". ./env.sh; pytest"] {
            assert!(Step::default().followed_by(unknown).is_err(), "{unknown}");
        }
    }

    #[test]
    fn steps_are_idle_or_linters_or_neither() {
        for (line, expected) in [
            ("python3 -m pip install -e .", (true, false)),
            ("go mod download", (true, false)),
            ("cargo clean", (true, false)),
            ("echo done", (true, false)),
            ("poetry run python -m flake8", (false, true)),
            ("cargo +nightly fmt --check", (false, true)),
            ("coverage report", (false, true)),
            ("coverage run -m pytest", (false, false)),
            ("echo 1 > version.txt", (false, false)),
            ("mvn clean test", (false, false)),
            ("go generate ./...", (false, false)),
        ] {
            let step = &steps(line)[0];
            assert_eq!((step.is_idle(), step.is_linter()), expected, "{line}");
        }
    }
}
