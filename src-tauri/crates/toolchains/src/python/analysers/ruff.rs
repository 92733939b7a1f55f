use darner_domain::{Failure, Result, Severity, SourceTree};
use darner_sandbox::{Command, Shell};

use super::Start;
use crate::adapter::{Analyser, cannot_start};
use crate::site::Site;

/// A patch must not pass by having its file fixed, cached or ignored.
const ARGUMENTS: [&str; 7] = [
    "check",
    "--no-fix",
    "--no-fix-only",
    "--no-cache",
    "--no-respect-gitignore",
    "--exit-zero",
    "--output-format=sarif",
];

/// ruff calls every alert an error. These are the rules for code that cannot run as written.
const ERRORS: [&str; 6] = ["invalid-syntax", "E9", "F63", "F7", "F82", "PLE"];

pub(super) struct Ruff {
    pub(super) start: Start,
}

pub(super) fn is_configured(site: &Site<'_>) -> bool {
    site.upwards().any(|folder| {
        let text = |name| site.tree.text(&format!("{folder}{name}"));
        let says = |name, words| text(name).is_some_and(|text| text.contains(words));
        text("ruff.toml").or_else(|| text(".ruff.toml")).is_some()
            || says("pyproject.toml", "[tool.ruff")
            || says(".pre-commit-config.yaml", "ruff-pre-commit")
    })
}

impl Analyser for Ruff {
    fn name(&self) -> &str {
        "ruff"
    }

    fn missing(&self) -> Option<String> {
        self.start.clone().err()
    }

    fn alerts(&self, shell: &Shell<'_>) -> Result<Vec<Failure>> {
        let command = Command::new(self.start.iter().flatten()).args(ARGUMENTS);
        let finished = shell.run(command.capture())?;
        let alerts = darner_intake::sarif(&finished.captured).ok();
        let alerts = alerts.filter(|_| finished.succeeded()).ok_or_else(|| {
            cannot_start(
                format!("ruff failed: {}", finished.last_words()),
                "Run `ruff check` to see why.",
            )
        })?;
        let graded = alerts.into_iter().map(|alert| {
            let is_error = |rule: &String| ERRORS.iter().any(|start| rule.starts_with(start));
            let severity = match alert.error_type.as_ref().is_none_or(is_error) {
                true => Severity::Error,
                false => Severity::Warning,
            };
            shell.localize(Failure {
                severity: Some(severity),
                ..alert
            })
        });
        Ok(graded.collect())
    }
}
