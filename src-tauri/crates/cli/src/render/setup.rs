//! What Darner would run, and under what conditions.

use console::style;
use darner_engine::{Detection, Isolation, Repository};

use super::{next, plain};

pub(super) fn isolation(level: Isolation) -> &'static str {
    match level {
        Isolation::Overlay => "bubblewrap with an overlay",
        Isolation::Copy => "bubblewrap on a private copy",
        Isolation::SandboxExec => "sandbox-exec on a private copy",
        Isolation::None => "a private copy with no sandbox",
    }
}

pub(crate) fn loosened(allowed: &[String]) -> String {
    match allowed {
        [] => "Nothing is allowed beyond the default sandbox.\n".to_owned(),
        _ => format!(
            "Allowed here, and recorded in each proof: {}.\n",
            plain(&allowed.join(", "))
        ),
    }
}

pub(crate) fn detection(
    repository: &Repository,
    detection: &Detection,
    checks: &[darner_engine::Checkup],
) -> String {
    let mut rows = Vec::new();
    rows.extend(detection.ci.iter().map(|name| ("CI", name.clone())));
    for package in &detection.packages {
        rows.push((
            "Tests",
            format!(
                "{} in {}: {}",
                package.toolchain, package.path, package.test_command
            ),
        ));
        rows.extend(package.analysers.iter().map(|analyser| {
            let missing = analyser
                .missing
                .as_ref()
                .map(|advice| format!(" is not connected. {advice}"));
            (
                "Analyser",
                analyser.name.clone() + &missing.unwrap_or_default(),
            )
        }));
        if !package.lacking.is_empty() {
            rows.push((
                "Lacking",
                format!(
                    "{}. `darner prepare` fetches them.",
                    package.lacking.join(", ")
                ),
            ));
        }
        rows.extend(package.notes.iter().map(|note| ("Note", note.clone())));
    }
    rows.push((
        "Sandbox",
        detection
            .isolation
            .map_or("none works", isolation)
            .to_owned(),
    ));
    rows.extend(
        detection
            .loosened
            .iter()
            .map(|allowed| ("Allowed", allowed.clone())),
    );
    rows.push((
        "Model",
        detection
            .model
            .clone()
            .unwrap_or_else(|| "none; templates only".to_owned()),
    ));
    rows.extend(
        detection
            .problems
            .iter()
            .map(|problem| ("Problem", problem.in_full())),
    );
    let mut text = format!(
        "{}  {}\n",
        style(plain(&repository.name)).bold(),
        plain(&repository.path)
    );
    text.extend(
        rows.iter()
            .map(|(label, value)| format!("  {:<9}{}\n", style(label).dim(), plain(value))),
    );
    if !checks.is_empty() {
        text += &format!("\n{}", super::checkups(checks));
    }
    if detection.problems.is_empty() && !checks.iter().any(|it| it.is_problem) {
        text += &next("darner fix");
    }
    text
}
