//! Screens candidates with JUnit alone, since the build tool's start takes far longer than a test.

use std::collections::BTreeSet;

use darner_domain::{Failure, Result, SourceTree, TestOutcome, TestResult, pattern};
use darner_sandbox::{Command, Shell};
use darner_syntax::Switch;

use super::jdk::SHORT_LIVED_JVM;
use super::sources::{Sources, is_source, module_and_class};
use crate::adapter::Tester;
use crate::report::Report;

/// Each jar that a build tool adds, after one of the same version that the project names.
const COMPANIONS: [(&str, &str); 3] = [
    ("junit-platform-commons", "junit-platform-engine"),
    ("junit-platform-commons", "junit-platform-launcher"),
    ("junit-jupiter-api", "junit-jupiter-engine"),
];

pattern!(STARTS_A_PROGRAM = r"ProcessBuilder|ProcessExecutor|DefaultExecutor|\.exec\(");
pattern!(COUNTS = r"(?m)^Darner ran (\d+) (\d+)$");

/// These stay loaded between candidates. They keep nothing of a run.
const JUNIT_JARS: [&str; 5] = [
    "/org/junit/",
    "/junit/junit/",
    "/org/opentest4j/",
    "/org/hamcrest/",
    "/org/apiguardian/",
];
const NO_CANDIDATE: &str = "none";

/// Failing tests that share their outermost class.
pub(super) struct Class<'a> {
    module: &'a str,
    pub(super) name: &'a str,
    pub(super) tests: Vec<String>,
}

impl<'a> Class<'a> {
    /// One class is enough to discard most candidates.
    pub(super) fn first_of(shell: &Shell<'_>, tests: &'a [String]) -> Option<Self> {
        let (module, name) = Sources::of(shell).classes_of(tests)?.pop_first()?;
        let mut class = Self {
            module,
            name,
            tests: Vec::new(),
        };
        class.tests = Vec::from_iter(tests.iter().filter(|it| class.holds(it)).cloned());
        Some(class)
    }

    fn holds(&self, test: &str) -> bool {
        let own = module_and_class(test).filter(|it| it.0 == self.module);
        own.and_then(|it| it.1.split('$').next()) == Some(self.name)
    }

    /// How many of its tests passed, and how many failed.
    fn counts_in(&self, report: &Report) -> (usize, usize) {
        let count = |outcome| {
            let results = report.tests.iter();
            (results.filter(|(test, it)| it.outcome == outcome && self.holds(test))).count()
        };
        (count(TestOutcome::Passed), count(TestOutcome::Failed))
    }
}

/// Tells only whether all of the class's failing tests pass. `usual` is the build tool's run of the
/// class, with `class_path`. `None` unless JUnit alone gives the same results: the build may add settings.
pub(super) fn screener<'a>(
    shell: &Shell<'_>,
    class: Class<'a>,
    class_path: &str,
    usual: &Report,
) -> Result<Option<Tester<'a>>> {
    let Some(jvm) = compiled_launcher(shell, &class, class_path)? else {
        return Ok(None);
    };
    let whole = jvm.clone().args(["", NO_CANDIDATE]);
    if counts(&shell.run(whole)?.output) != Some(class.counts_in(usual)) {
        return Ok(None);
    }
    let chosen = jvm.args([Vec::from_iter(methods_of(&class.tests)).join(" ")]);
    let agrees = |printed: &str| {
        let fails_as_usual = |test: &String| {
            let failure = usual.tests.get(test).and_then(|it| it.failure.as_ref());
            failure.is_some_and(|it| is_among(it, printed))
        };
        counts(printed).is_some_and(|(_, failed)| failed == class.tests.len())
            && class.tests.iter().all(fails_as_usual)
    };
    // A second run differs if the first left something in the JVM, such as an open port.
    let twice = shell.run(chosen.clone().args([NO_CANDIDATE; 2]))?.output;
    let most_in_a_jvm = match runs_in(&twice).take_while(|it| agrees(it)).count() {
        0 => return Ok(None),
        2 if !may_start_a_program(shell) => usize::MAX,
        _ => 1,
    };
    let run = move |shell: &Shell<'_>, numbers: &[usize]| {
        let numbers = numbers.iter().take(most_in_a_jvm).map(usize::to_string);
        let report_of = |printed| {
            let result = match counts(printed) {
                Some((1.., 0)) => TestResult::PASSED,
                _ => TestResult::failed(Failure::default()),
            };
            let mut report = Report::default();
            (class.tests.iter()).for_each(|it| report.add(it, result.clone()));
            report
        };
        let printed = shell.run(chosen.clone().args(numbers))?.output;
        Ok(runs_in(&printed).map(report_of).collect())
    };
    Ok(Some(Tester {
        run: Box::new(run),
        builds_in_the_tree: true,
    }))
}

/// The command that starts `DarnerMany`. It still needs the methods and the candidates.
fn compiled_launcher(
    shell: &Shell<'_>,
    class: &Class<'_>,
    class_path: &str,
) -> Result<Option<Command>> {
    let run = match class_path.contains(COMPANIONS[0].0) {
        true => include_str!("JUnitPlatform.java.in"),
        false => include_str!("JUnit4.java.in"),
    };
    let sources = [
        shell.provide("java/DarnerRun.java", run)?,
        shell.provide("java/DarnerMany.java", include_str!("DarnerMany.java.in"))?,
    ];
    let (junit, others): (Vec<_>, Vec<_>) = with_companions(class_path)
        .into_iter()
        .partition(|jar| JUNIT_JARS.iter().any(|it| jar.contains(it)));
    let classes = shell.report_path("");
    let kept = format!("{}:{classes}", junit.join(":"));
    let javac = Command::new(["javac", "-proc:none", "-cp", &kept, "-d", &classes]);
    let folder = shell.folder().join(class.module).display().to_string();
    let java = Command::new(["sh", "-c", r#"cd "$0" && exec "$@""#, &folder])
        .args(["java", "-ea", &format!("-Dbasedir={folder}")])
        .args(SHORT_LIVED_JVM.split(' '))
        .args(["-cp", &kept, "DarnerMany", Switch::VARIABLE])
        .args([&others.join(":"), class.name]);
    Ok(shell.run(javac.args(sources))?.succeeded().then_some(java))
}

/// A program learns its candidate from the variable, which is the same for a whole JVM.
fn may_start_a_program(shell: &Shell<'_>) -> bool {
    let sources = shell.tree().paths().into_iter().filter(|it| is_source(it));
    let mut texts = sources.filter_map(|it| shell.tree().text(&it));
    texts.any(|it| STARTS_A_PROGRAM.is_match(&it))
}

/// What was printed for each candidate that began.
fn runs_in(printed: &str) -> impl Iterator<Item = &str> {
    printed.split("Darner begins").skip(1)
}

/// How many tests passed, and how many failed.
fn counts(printed: &str) -> Option<(usize, usize)> {
    let found = COUNTS.captures(printed)?;
    found[1].parse().ok().zip(found[2].parse().ok())
}

fn is_among(failure: &Failure, printed: &str) -> bool {
    let kind = failure.error_type.as_deref().unwrap_or_default();
    let said = failure.message.lines().next().unwrap_or_default().trim();
    let mut seen = printed.split("\nDarner saw ").skip(1);
    seen.any(|it| it.contains(kind) && it.contains(said))
}

fn methods_of(tests: &[String]) -> BTreeSet<&str> {
    let names = tests.iter().filter_map(|it| it.split_once("::"));
    (names.filter_map(|(_, name)| name.split(['(', '[', '{', ' ']).next())).collect()
}

fn with_companions(class_path: &str) -> Vec<String> {
    let jars = class_path.split(':').filter(|it| !it.is_empty());
    let mut all = Vec::from_iter(jars.clone().map(str::to_owned));
    for (named, added) in COMPANIONS {
        let found = jars.clone().find(|it| it.contains(named));
        all.extend(found.map(|it| it.replace(named, added)));
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_must_fail_without_the_build_tool_as_it_does_with_it() {
        let usual = Failure {
            error_type: Some("java.lang.AssertionError".to_owned()),
            message: "expected:<0> but was:<5>".to_owned(),
            ..Failure::default()
        };
        for (seen, agrees) in [
            ("java.lang.AssertionError: expected:<0> but was:<5>", true),
            ("java.lang.AssertionError: no rate is set", false),
            ("java.lang.NullPointerException", false),
        ] {
            let printed = format!("\nDarner saw {seen}\n\nDarner ran 0 1\n");
            assert_eq!(is_among(&usual, &printed), agrees, "{seen}");
            assert_eq!(counts(&printed), Some((0, 1)));
        }
    }
}
