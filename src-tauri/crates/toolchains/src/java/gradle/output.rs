//! What a Gradle run showed: its log, and the events that the init script wrote.

use std::collections::BTreeSet;
use std::path::PathBuf;

use darner_domain::{Failure, Result, TestResult, pattern};
use darner_sandbox::{Finished, Shell};
use serde::Deserialize;

use super::super::javac;
use super::super::sources::{self, Sources};
use crate::java::messages::explained;
use crate::report::Report;

pub(super) const EVENTS: &str = "gradle.jsonl";

pattern!(GAVE_UP = r"(?s)\* What went wrong:\n(.*?)\n+\* Try:");

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
enum Event {
    Test(Test),
    Module(Module),
}

#[derive(Deserialize)]
struct Test {
    folder: PathBuf,
    class: String,
    name: String,
    outcome: String,
    trace: String,
    output: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Module {
    folder: PathBuf,
    /// Such as `:core`.
    path: String,
    needs: Vec<String>,
    has_tests: bool,
}

fn events(shell: &Shell<'_>) -> Result<Vec<Event>> {
    let text = shell.take_reports(EVENTS)?.concat();
    let lines = text.lines().map(serde_json::from_str);
    Ok(lines.filter_map(std::result::Result::ok).collect())
}

/// A module's folder, in the form of `Site::package` and relative to the package.
fn module_folder(shell: &Shell<'_>, folder: &std::path::Path) -> String {
    let inner = folder.strip_prefix(shell.folder()).unwrap_or(folder);
    inner
        .iter()
        .map(|part| format!("{}/", part.display()))
        .collect()
}

pub(super) fn reason(finished: &Finished) -> String {
    let reason = GAVE_UP.captures(&finished.output).and_then(|it| it.get(1));
    explained(reason.map_or("", |found| found.as_str()), finished)
}

pub(super) fn build(shell: &Shell<'_>, finished: &Finished) -> Report {
    if finished.succeeded() {
        return Report::default();
    }
    let errors = javac::errors(&finished.output);
    if errors.is_empty() || !finished.output.contains("Compilation failed") {
        return Report::incomplete(reason(finished));
    }
    Report::of_errors(errors.into_iter().map(|it| shell.localize(it)).collect())
}

pub(super) fn tests(shell: &Shell<'_>, finished: &Finished) -> Result<Report> {
    let mut report = build(shell, finished);
    let sources = Sources::of(shell);
    for event in events(shell)? {
        let Event::Test(test) = event else { continue };
        let module = module_folder(shell, &test.folder);
        let id = format!("{}::{}", test.class, test.name.trim_end_matches("()"));
        let result = match test.outcome.as_str() {
            "SUCCESS" => TestResult::PASSED,
            "SKIPPED" => TestResult::SKIPPED,
            _ => TestResult::failed(failure(&test)),
        };
        sources.record(&mut report, &module, &id, result);
    }
    Ok(report)
}

fn failure(test: &Test) -> Failure {
    let head = test
        .trace
        .split("\n\tat ")
        .next()
        .unwrap_or_default()
        .trim();
    let (error_type, message) = head.split_once(':').unwrap_or((head, ""));
    Failure {
        error_type: Some(error_type.to_owned()),
        message: message.trim().to_owned(),
        frames: darner_intake::frames(&test.trace),
        output: format!("{}\n{}", test.trace, test.output),
        ..Failure::default()
    }
}

pub(super) fn modules(shell: &Shell<'_>) -> Result<Vec<Module>> {
    let modules = events(shell)?.into_iter().filter_map(|event| match event {
        Event::Module(module) => Some(module),
        Event::Test(_) => None,
    });
    Ok(modules.collect())
}

/// The test tasks of the modules that hold `changed`, and of all that depend on them.
pub(super) fn dependents(
    shell: &Shell<'_>,
    modules: &[Module],
    changed: &[String],
) -> Option<Vec<String>> {
    let folders: Vec<_> = modules
        .iter()
        .map(|it| module_folder(shell, &it.folder))
        .collect();
    let holder = |path: &String| {
        let folder = sources::module_of_source(path, folders.iter().map(String::as_str))?;
        Some(&modules[folders.iter().position(|other| other == folder)?].path)
    };
    let mut affected: BTreeSet<_> = changed.iter().map(holder).collect::<Option<_>>()?;
    while let Some(user) = modules.iter().find(|module| {
        !affected.contains(&module.path) && module.needs.iter().any(|it| affected.contains(it))
    }) {
        affected.insert(&user.path);
    }
    let tested = modules
        .iter()
        .filter(|it| it.has_tests && affected.contains(&it.path));
    Some(
        tested
            .map(|it| format!("{}:test", it.path.trim_end_matches(':')))
            .collect(),
    )
}
