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
    if counts(&shell.run(whole)?.output) != Some(expected) {
        return Ok(None);
    }
    let printed = shell.run(chosen.clone())?.output;
    let fails_as_usual = |test: &String| {
        let failure = usual.tests.get(test).and_then(|it| it.failure.as_ref());
        failure.is_some_and(|it| is_among(it, &printed))
    };
    let agrees = counts(&printed).is_some_and(|(_, failed)| failed == tests.len())
        && tests.iter().all(fails_as_usual);
    let run = move |shell: &Shell<'_>| {
        let result = match counts(&shell.run(chosen.clone())?.output) {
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

fn with_companions(class_path: &str) -> String {
    let jars = class_path.split(':').filter(|it| !it.is_empty());
    let mut all = Vec::from_iter(jars.clone().map(str::to_owned));
    for (named, added) in COMPANIONS {
        let found = jars.clone().find(|it| it.contains(named));
        all.extend(found.map(|it| it.replace(named, added)));
    }
    all.join(":")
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
