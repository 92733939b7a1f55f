//! Runs a selection of tests, and goes on past any that ends its program.

use std::collections::BTreeSet;

use darner_domain::{Result, TestOutcome};
use darner_sandbox::{Command, Finished, Shell};

use super::arguments::Arguments;
use super::compiler;
use super::events::Events;
use super::packages::{self, Package};
use super::results::{Results, split_id};
use crate::report::{Report, Selection};

/// Each costs one more link of the package's test program.
const MOST_CRASHES: usize = 50;

/// A longer filter may not fit a command line.
const MOST_NAMES: usize = 1500;

/// With `true` in the place of each test program, it fails just where `go test` would.
pub(super) fn build(
    shell: &Shell<'_>,
    arguments: &Arguments,
    patterns: &[String],
) -> Result<Report> {
    let command = Command::new(["go", "test"])
        .args(&arguments.flags)
        .args(["-count=1", "-exec=true"])
        .args(patterns);
    Ok(compiler::outcome(shell, &shell.run(command)?))
}

/// The packages that hold the selected tests.
pub(super) fn patterns_for(
    shell: &Shell<'_>,
    arguments: &Arguments,
    packages: &[Package],
    selection: &Selection,
) -> Vec<String> {
    let named = selection.tests().unwrap_or_default().iter();
    let files = BTreeSet::from_iter(named.filter_map(|test| Some(split_id(test)?.0)));
    let is_selected = |package: &&Package| match selection {
        Selection::Modules(paths) => paths.contains(&package.import_path),
        _ => (package.test_files(shell).iter()).any(|file| files.contains(file.as_str())),
    };
    match selection {
        Selection::All => arguments.patterns.clone(),
        _ => (packages.iter().filter(is_selected))
            .map(|it| it.import_path.clone())
            .collect(),
    }
}

pub(super) fn run(
    shell: &Shell<'_>,
    arguments: &Arguments,
    selection: &Selection,
) -> Result<Report> {
    let packages = packages::list(shell, arguments, &["-find"])?;
    let named = selection.tests().unwrap_or_default().iter();
    let functions = BTreeSet::from_iter(named.filter_map(|test| Some(split_id(test)?.1)));
    let patterns = patterns_for(shell, arguments, &packages, selection);
    if patterns.is_empty() && *selection != Selection::All {
        return Ok(Report::default());
    }
    let is_filtered = (1..=MOST_NAMES).contains(&functions.len()) && !arguments.chooses_tests();
    let only = is_filtered.then(|| filter(functions.iter().copied()));
    let (finished, mut events) = go_test(shell, arguments, only, &patterns)?;
    let mut report = compiler::read(shell, &finished.output);
    let was_not_built = events
        .programs
        .values()
        .any(|program| program.was_not_built);
    if was_not_built && !report.is_blocked() {
        report.incomplete = Some(finished.last_words());
    }
    let resumes = !arguments.chooses_tests() && !matches!(selection, Selection::Screen(_));
    for package in &packages {
        let Some(program) = events.programs.remove(&package.import_path) else {
            continue;
        };
        let mut results = Results::new(shell, package);
        if results.add(program, &mut report) && resumes {
            let wanted = |function: &&str| !is_filtered || functions.contains(function);
            resume(shell, arguments, package, results, &wanted, &mut report)?;
        }
    }
    let has_failure = report
        .tests
        .values()
        .any(|it| it.outcome == TestOutcome::Failed);
    if !finished.succeeded() && !has_failure && !report.is_blocked() {
        report.incomplete = Some(finished.last_words());
    }
    Ok(report)
}

/// Without this, a panic would hide whether the tests after it pass.
fn resume(
    shell: &Shell<'_>,
    arguments: &Arguments,
    package: &Package,
    mut results: Results<'_>,
    wanted: &dyn Fn(&&str) -> bool,
    report: &mut Report,
) -> Result<()> {
    let path = &package.import_path;
    for _ in 0..MOST_CRASHES {
        let left: Vec<_> = results.unfinished().filter(wanted).collect();
        if left.is_empty() || shell.stopped().is_some() {
            return Ok(());
        }
        let only = Some(filter(left.into_iter()));
        let (_, mut events) = go_test(shell, arguments, only, std::slice::from_ref(path))?;
        if !results.add(events.programs.remove(path).unwrap_or_default(), report) {
            return Ok(());
        }
    }
    report.incomplete = Some(format!("More than {MOST_CRASHES} tests of {path} crash."));
    Ok(())
}

pub(super) fn filter<'a>(functions: impl Iterator<Item = &'a str>) -> String {
    let names: Vec<_> = functions.map(regex::escape).collect();
    format!("^({})$", names.join("|"))
}

fn go_test(
    shell: &Shell<'_>,
    arguments: &Arguments,
    filter: Option<String>,
    patterns: &[String],
) -> Result<(Finished, Events)> {
    // Any `-count` keeps Go from repeating a result that it has cached.
    let command = Command::new(["go", "test", "-json", "-count=1"])
        .args(&arguments.flags)
        .args(filter.map(|it| format!("-run={it}")))
        .args(patterns);
    let mut finished = shell.run(command.capture().watched(Events::is_in_a_test))?;
    let mut events = Events::parse(&finished.captured);
    for program in events
        .programs
        .values_mut()
        .filter(|_| shell.unexplained_stalls() > 0)
    {
        program.has_hung = !program.reached_end && program.output.contains("SIGABRT: abort");
    }
    let printed = events.programs.values().map(|it| it.output.as_str());
    shell.note(&(events.build_output.clone() + &printed.collect::<String>()));
    // Back where the compiler's messages were before Go 1.24 made events of them.
    finished.output.push_str(&events.build_output);
    Ok((finished, events))
}
