use darner_domain::{Failure, Result, Severity};
use darner_sandbox::{Command, Shell};
use serde::Deserialize;

use super::{Manifest, OwnCode, Start};
use crate::adapter::{Analyser, cannot_start};
use crate::site::Site;

pub(super) struct Pyright {
    pub(super) start: Start,
    pub(super) python: String,
    pub(super) code: OwnCode,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Answer {
    general_diagnostics: Vec<Diagnostic>,
}

#[derive(Deserialize)]
struct Diagnostic {
    file: String,
    severity: String,
    message: String,
    rule: Option<String>,
    range: Option<Range>,
}

#[derive(Deserialize)]
struct Range {
    start: Position,
}

#[derive(Deserialize)]
struct Position {
    /// From 0.
    line: u32,
}

pub(super) fn is_configured(site: &Site<'_>, manifest: &Manifest) -> bool {
    site.has("pyrightconfig.json") || manifest.get("tool.pyright").is_some()
}

impl Analyser for Pyright {
    fn name(&self) -> &str {
        "pyright"
    }

    fn missing(&self) -> Option<String> {
        self.start.clone().err()
    }

    fn alerts(&self, shell: &Shell<'_>) -> Result<Vec<Failure>> {
        let command = Command::new(self.start.iter().flatten())
            .args(["--outputjson", "--pythonpath", &self.python])
            .env("PYTHONPATH", self.code.import_path(shell).join(":"))
            // Or its launcher for Python would look for a newer release.
            .env("PYRIGHT_PYTHON_IGNORE_WARNINGS", "1");
        let finished = shell.run(command.capture())?;
        let answer = serde_json::from_str::<Answer>(&finished.captured).ok();
        let answer = answer.filter(|_| matches!(finished.code, Some(0 | 1)));
        let answer = answer.ok_or_else(|| {
            cannot_start(
                format!("pyright failed: {}", finished.last_words()),
                "Run `pyright` to see why. It needs node on PATH.",
            )
        })?;
        let alerts = answer.general_diagnostics.into_iter().map(|it| {
            shell.localize(Failure {
                file: Some(it.file),
                line: Some(it.range.map_or(1, |range| range.start.line + 1)),
                message: it.message,
                error_type: it.rule.or(Some("general".to_owned())),
                severity: Some(match it.severity.as_str() {
                    "error" => Severity::Error,
                    "warning" => Severity::Warning,
                    _ => Severity::Note,
                }),
                ..Failure::default()
            })
        });
        Ok(alerts.collect())
    }
}
