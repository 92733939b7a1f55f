//! A command line that starts Python's tests.

use darner_domain::pattern;

use crate::words::{self, is_assignment, program, unquoted};

const INTERPRETER_VALUED: &str = "-W -X";
const COVERAGE_VALUED: &str =
    "--source --rcfile --omit --include --context --data-file --concurrency";
/// With these, Python would not find Darner's reporter.
const HIDING: [&str; 2] = ["-I", "-E"];

pattern!(INTERPRETER = r"^(?:python|pypy)[\d.]*$");

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Framework {
    Pytest,
    Unittest,
    Django,
}

/// All words are quoted for `sh`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Invocation {
    pub(super) framework: Framework,
    /// A `cd`, and variables.
    context: Vec<String>,
    /// With its options. Empty when a program such as `pytest` is started by itself.
    interpreter: Vec<String>,
    /// The options of `coverage run`, where that starts the tests.
    coverage: Option<Vec<String>>,
    /// From `-m`, the script or the program on.
    rest: Vec<String>,
}

impl Invocation {
    pub(super) fn parse(line: &str) -> Option<Self> {
        let words = words::split(line);
        let moves = if words.first()? == "cd" && words.get(2)? == "&&" {
            3
        } else {
            0
        };
        let variables = words[moves..].iter().take_while(|it| is_assignment(it));
        let (context, mut rest) = words.split_at(moves + variables.count());
        if words::before_operators(rest).len() < rest.len() || rest.iter().any(|it| it == ";") {
            return None;
        }
        let mut interpreter = Vec::new();
        if INTERPRETER.is_match(&program(rest.first()?)) {
            let (own, after) = rest.split_at(1 + options(&rest[1..], INTERPRETER_VALUED));
            interpreter.extend(
                own.iter()
                    .filter(|it| !HIDING.contains(&it.as_str()))
                    .cloned(),
            );
            rest = after;
        }
        let mut coverage = None;
        if let (name, [run, after @ ..]) = called(rest)?
            && name == "coverage"
            && run == "run"
        {
            let (own, after) = after.split_at(options(after, COVERAGE_VALUED));
            interpreter.extend(interpreter.is_empty().then(|| "python".to_owned()));
            (coverage, rest) = (Some(own.to_vec()), after);
        }
        let (name, arguments) = called(rest)?;
        let framework = match name.as_str() {
            "pytest" | "py.test" => Framework::Pytest,
            "unittest" => Framework::Unittest,
            "manage.py" | "django-admin" | "django" if arguments.first()? == "test" => {
                Framework::Django
            }
            _ => return None,
        };
        Some(Self {
            framework,
            context: context.to_vec(),
            interpreter,
            coverage,
            rest: rest.to_vec(),
        })
    }

    /// A task runner installs the project, so its tests can import it. Started as a module, the
    /// runner finds the project in the current folder instead. It also keeps its own folder for
    /// temporary files, since the task runner's is not there.
    pub(super) fn start_without_task_runner(&mut self) {
        self.rest = words::without(&self.rest, &[], &["--basetemp"]);
        let module = match self.rest[0].as_str() {
            "pytest" | "py.test" => "pytest",
            "django-admin" => "django",
            _ => return,
        };
        self.rest.splice(..1, ["-m", module].map(str::to_owned));
        (self.interpreter).extend(self.interpreter.is_empty().then(|| "python".to_owned()));
    }

    /// For a short run, in which pytest's own start is most of the time.
    pub(super) fn quick(&self) -> Self {
        let mut quick = self.clone();
        if let [flag, module, ..] = &mut quick.rest[..]
            && flag == "-m"
            && module == "pytest"
        {
            *module = "darner_quick".to_owned();
        }
        quick
    }

    /// Whether it takes Python from the project's environment, and names no other.
    pub(super) fn needs_environment(&self) -> bool {
        let first = self.interpreter.first().unwrap_or(&self.rest[0]);
        ["python", "python3", "pytest", "./manage.py", "django-admin"].contains(&first.as_str())
    }

    /// Leaves out the options of plugins that are not installed, and that change no test's result.
    /// Says whether a measure of coverage was among them.
    pub(super) fn fit(&mut self, has: impl Fn(&str) -> bool) -> bool {
        let (before, measured) = (self.rest.len(), self.coverage.is_some());
        self.coverage.take_if(|_| !has("coverage"));
        if self.framework == Framework::Pytest && !has("pytest_cov") {
            let mut words = std::mem::take(&mut self.rest).into_iter().peekable();
            while let Some(word) = words.next() {
                let is_switch = ["--cov-append", "--cov-branch", "--cov-reset"].contains(&&*word);
                if !unquoted(&word).starts_with("--cov") {
                    self.rest.push(word);
                } else if !word.contains('=') && !is_switch {
                    words.next_if(|value| !value.starts_with('-'));
                }
            }
        }
        let lost_coverage = self.rest.len() < before || measured && self.coverage.is_none();
        if self.framework == Framework::Pytest && !has("xdist") {
            self.rest.retain(|word| word != "-nauto");
            self.rest = words::without(&self.rest, &[], &["-n", "--numprocesses", "--dist"]);
        }
        lost_coverage
    }

    /// `python` stands for an interpreter that the line names only as `python` or `python3`.
    pub(super) fn line(&self, python: &str, measures: bool) -> String {
        let mut words = [&self.context[..], &self.interpreter].concat();
        if let Some(first) = words.get_mut(self.context.len())
            && ["python", "python3"].contains(&first.as_str())
        {
            *first = python.to_owned();
        }
        if let Some(options) = self.coverage.as_ref().filter(|_| measures) {
            words.push("-m coverage run".to_owned());
            words.extend_from_slice(options);
        }
        [words, self.rest.clone()].concat().join(" ")
    }
}

/// The module or the program that the words start, and its arguments.
fn called(words: &[String]) -> Option<(String, &[String])> {
    match words {
        [flag, module, rest @ ..] if flag == "-m" => Some((module.clone(), rest)),
        [first, rest @ ..] => Some((program(first), rest)),
        [] => None,
    }
}

fn options(words: &[String], valued: &str) -> usize {
    let module = words.iter().position(|word| word == "-m");
    words::options(&words[..module.unwrap_or(words.len())], valued)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_keeps_all_but_what_hides_the_reporter_or_measures_coverage() {
        for (line, framework, plain) in [
            (
                "A=1 pytest -m 'not slow'",
                Framework::Pytest,
                "A=1 pytest -m 'not slow'",
            ),
            (
                "python3 -I -W error -m coverage run --source shop -m unittest -v",
                Framework::Unittest,
                "PY -W error -m unittest -v",
            ),
            (
                "cd src && coverage run manage.py test shop",
                Framework::Django,
                "cd src && PY manage.py test shop",
            ),
            ("pypy3 -m pytest", Framework::Pytest, "pypy3 -m pytest"),
        ] {
            let invocation = Invocation::parse(line).unwrap();
            assert_eq!(invocation.framework, framework, "{line}");
            assert_eq!(invocation.line("PY", false), plain);
        }
    }

    #[test]
    fn a_line_that_only_names_a_runner_is_not_its_invocation() {
        for line in [
            "docker compose run web python -m unittest",
            "rm -rf .pytest_cache",
            "python manage.py migrate",
            "pytest && flake8",
            "",
        ] {
            assert_eq!(Invocation::parse(line), None, "{line}");
        }
    }

    #[test]
    fn without_its_task_runner_pytest_is_a_module_and_has_its_own_temporary_folder() {
        let mut invocation = Invocation::parse(r#"pytest --basetemp="$TMPDIR" -v"#).unwrap();
        invocation.start_without_task_runner();
        assert_eq!(invocation.line("PY", true), "PY -m pytest -v");
    }

    #[test]
    fn only_the_options_of_absent_plugins_are_left_out() {
        let line = "pytest --cov shop --cov-branch -n auto --cov-report=xml tests";
        let fitted = |installed: bool| {
            let mut invocation = Invocation::parse(line).unwrap();
            (invocation.fit(|_| installed), invocation.line("PY", true))
        };
        assert_eq!(fitted(true), (false, line.to_owned()));
        assert_eq!(fitted(false), (true, "pytest tests".to_owned()));
    }
}
