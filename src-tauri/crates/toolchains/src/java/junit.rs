//! Screens candidates with JUnit alone, since the build tool's start takes far longer than a test.

use std::collections::BTreeSet;

use darner_domain::{Failure, Result, TestOutcome, TestResult, pattern};
use darner_sandbox::{Command, Shell};

use super::jdk::SHORT_LIVED_JVM;
use super::sources::{Sources, module_and_class};
use crate::adapter::Tester;
use crate::report::Report;

/// Each jar that a build tool adds, after one of the same version that the project names.
const COMPANIONS: [(&str, &str); 3] = [
    ("junit-platform-commons", "junit-platform-engine"),
    ("junit-platform-commons", "junit-platform-launcher"),
    ("junit-jupiter-api", "junit-jupiter-engine"),
];

pattern!(COUNTS = r"(?m)^Darner ran (\d+) (\d+)$");

/// The module and the outermost class of `tests`, if they share them.
pub(super) fn only_class<'a>(shell: &Shell<'_>, tests: &'a [String]) -> Option<(&'a str, &'a str)> {
    let mut classes = Sources::of(shell).classes_of(tests)?;
    classes.pop_first().filter(|_| classes.is_empty())
}

/// Tells only whether all of `tests` pass. `usual` is the build tool's run of their class, with
/// `class_path`. `None` unless JUnit alone gives the same results: the build may add settings.
pub(super) fn screener<'a>(
    shell: &Shell<'_>,
    tests: &'a [String],
    class_path: &str,
    usual: &Report,
) -> Result<Option<Tester<'a>>> {
    let Some((module, class)) = only_class(shell, tests) else {
        return Ok(None);
    };
    let source = match class_path.contains(COMPANIONS[0].0) {
        true => include_str!("JUnitPlatform.java.in"),
        false => include_str!("JUnit4.java.in"),
    };
    let source = shell.provide("java/DarnerRun.java", source)?;
    let classes = shell.report_path("");
    let class_path = format!("{}:{classes}", with_companions(class_path));
    let javac = Command::new(["javac", "-proc:none", "-cp", &class_path, "-d", &classes]);
    if !shell.run(javac.args([source]))?.succeeded() {
        return Ok(None);
    }
    let folder = shell.folder().join(module).display().to_string();
    let whole = Command::new([
        "sh",
        "-c",
        r#"cd "$0" && exec "$@""#,
        &folder,
        "java",
        "-ea",
    ])
    .args(SHORT_LIVED_JVM.split(' '))
    .args([
        &format!("-Dbasedir={folder}"),
        "-cp",
        &class_path,
        "DarnerRun",
        class,
    ]);
    let chosen = whole.clone().args(methods_of(tests));
    let count = |outcome| {
        let is_of_the_class = |test: &str| {
            let own = module_and_class(test).filter(|it| it.0 == module);
            own.and_then(|it| it.1.split('$').next()) == Some(class)
        };
        let results = usual.tests.iter();
        (results.filter(|(test, it)| it.outcome == outcome && is_of_the_class(test))).count()
    };
    let expected = (count(TestOutcome::Passed), count(TestOutcome::Failed));
    let agrees = counts(shell, whole)? == Some(expected)
        && counts(shell, chosen.clone())?.is_some_and(|(_, failed)| failed == tests.len());
    let run = move |shell: &Shell<'_>| {
        let result = match counts(shell, chosen.clone())? {
            Some((1.., 0)) => TestResult::PASSED,
            _ => TestResult::failed(Failure::default()),
        };
        let mut report = Report::default();
        tests.iter().for_each(|it| report.add(it, result.clone()));
        Ok(report)
    };
    Ok(agrees.then(|| Tester {
        builds_in_the_tree: true,
        ..Tester::new(run)
    }))
}

/// How many tests passed, and how many failed.
fn counts(shell: &Shell<'_>, command: Command) -> Result<Option<(usize, usize)>> {
    let output = shell.run(command)?.output;
    let found = COUNTS.captures(&output);
    Ok(found.and_then(|it| it[1].parse().ok().zip(it[2].parse().ok())))
}

fn methods_of(tests: &[String]) -> BTreeSet<&str> {
    let names = tests.iter().filter_map(|it| it.split_once("::"));
    (names.filter_map(|(_, name)| name.split(['(', '[', '{', ' ']).next())).collect()
}

fn with_companions(class_path: &str) -> String {
    let jars = class_path.split(':').filter(|it| !it.is_empty());
    let mut all = Vec::from_iter(jars.clone().map(str::to_owned));
    for (named, added) in COMPANIONS {
        let found = jars.clone().find(|it| it.contains(named));
        all.extend(found.map(|it| it.replace(named, added)));
    }
    all.join(":")
}
