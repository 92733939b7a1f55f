//! What a Maven run showed: its log, and the reports of Surefire and Failsafe.

use darner_domain::{Result, pattern};
use darner_sandbox::{Finished, Shell};

use super::super::javac;
use super::super::sources::{Sources, package_of};
use super::poms::Poms;
use crate::java::messages::explained;
use crate::report::Report;

pub(super) const REPORTS: &str = "**/TEST-*.xml";

// Told to go on after failing tests, some versions of Surefire also go on after these.
pattern!(
    FORK_DIED = r"(?m)^\[ERROR\] .*(?:forked VM terminated without|There was a timeout|There was an error in the forked process|Error occurred in starting fork).*"
);
pattern!(
    GAVE_UP = r"(?m)^\[(?:ERROR|FATAL)\] +(?:Failed to execute goal|Plugin |Non-|Malformed POM|Unresolveable|Error resolving|Could not find|Unknown lifecycle|').*(?:\n\[ERROR\] +[^-\s].*){0,4}"
);
pattern!(MODULE_STARTS = r"(?m)^\[INFO\] -+< (\S+:\S+) >-+$");

pub(super) fn reason(finished: &Finished) -> String {
    let reason = GAVE_UP.find(&finished.output);
    explained(reason.map_or("", |found| found.as_str()), finished)
}

/// The `group:artifact` of each module that the run came to.
pub(super) fn modules(finished: &Finished) -> Vec<String> {
    let starts = MODULE_STARTS.captures_iter(&finished.output);
    starts.map(|found| found[1].to_owned()).collect()
}

pub(super) fn build(shell: &Shell<'_>, finished: &Finished) -> Report {
    // A test that runs in Maven's own JVM can end it with status 0.
    if finished.succeeded() && finished.output.contains("BUILD SUCCESS") {
        return Report::default();
    }
    let errors = javac::errors(&finished.output);
    if errors.is_empty() || !finished.output.contains("Compilation failure") {
        return Report::incomplete(reason(finished));
    }
    Report::of_errors(errors.into_iter().map(|it| shell.localize(it)).collect())
}

pub(super) fn tests(shell: &Shell<'_>, finished: &Finished, poms: &Poms) -> Result<Report> {
    Ok(read(shell, finished, poms, &shell.take_written(REPORTS)?))
}

/// With which Surefire ran the tests of a report.
pub(super) fn class_path(xml: &str) -> Option<String> {
    let document = roxmltree::Document::parse(xml).ok()?;
    let mut nodes = document.descendants();
    let property = nodes.find(|it| it.attribute("name") == Some("surefire.test.class.path"))?;
    property.attribute("value").map(str::to_owned)
}

/// `written` has the files that match `REPORTS`, each after its path.
pub(super) fn read(
    shell: &Shell<'_>,
    finished: &Finished,
    poms: &Poms,
    written: &[(String, String)],
) -> Report {
    let mut report = build(shell, finished);
    if let Some(death) = FORK_DIED.find(&finished.output) {
        report.incomplete = Some(format!("The tests' JVM ended early. {}", death.as_str()));
    }
    let (sources, package) = (Sources::of(shell), package_of(shell));
    for (path, xml) in written {
        // A resource that the build copied is no report.
        if path.contains("/classes/") || path.contains("/test-classes/") {
            continue;
        }
        let holds = |module: &&String| path[package.len()..].starts_with(*module);
        let module = poms.modules.iter().rfind(holds).map_or("", String::as_str);
        match darner_intake::junit(xml) {
            Ok(tests) => {
                for (test, result) in tests {
                    sources.record(&mut report, module, &test, result);
                }
            }
            Err(error) => report.incomplete = report.incomplete.or(Some(error.message)),
        }
    }
    report
}
