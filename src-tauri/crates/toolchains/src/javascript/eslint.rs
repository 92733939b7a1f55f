//! ESLint, with the project's own configuration and version.

use std::sync::Arc;

use darner_domain::{
    Failure, FailureKind, Mention, Replacement, Result, Severity, SourceTree, SuggestedFix,
};
use darner_sandbox::Shell;
use serde::Deserialize;

use super::installation::Modules;
use super::linters::{Linter, Runs};
use super::workspace::Workspace;
use crate::adapter::{Analyser, cannot_start};
use crate::site::Site;
use crate::words::{before_operators, quoted, without};

const REPORT: &str = "eslint.json";

pub(super) struct Eslint {
    workspace: Arc<Workspace>,
    runs: Runs,
    is_installed: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    file_path: String,
    messages: Vec<Message>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message {
    rule_id: Option<String>,
    severity: u8,
    message: String,
    fix: Option<Fix>,
    #[serde(default)]
    suggestions: Vec<Suggestion>,
    line: Option<u32>,
    #[serde(default)]
    fatal: bool,
}

pub(super) fn is_configuration(name: &str) -> bool {
    name.starts_with("eslint.config.") || name.starts_with(".eslintrc")
}

impl Eslint {
    pub(super) fn new(site: &Site<'_>, workspace: &Arc<Workspace>, modules: &Modules) -> Self {
        let linter = Linter {
            name: "eslint",
            is_configuration,
            usual: &["eslint", "."],
        };
        let runs = linter.runs(site, workspace);
        Self {
            is_installed: linter.is_installed(&runs, workspace, modules),
            workspace: Arc::clone(workspace),
            runs,
        }
    }

    pub(super) fn is_used(&self) -> bool {
        !self.runs.is_empty()
    }
}

impl Analyser for Eslint {
    fn name(&self) -> &str {
        "eslint"
    }

    fn missing(&self) -> Option<String> {
        if self.runs.is_empty() {
            Some("Add eslint to the project's devDependencies, and an eslint.config.js.".to_owned())
        } else {
            (!self.is_installed).then(|| format!("Add eslint to the project's devDependencies, and install them or run {prepare}.", prepare = Mention::Prepare))
        }
    }

    fn alerts(&self, shell: &Shell<'_>) -> Result<Vec<Failure>> {
        let mut alerts = Vec::new();
        for (position, call) in &self.runs {
            let mut words = without(
                before_operators(&call.words),
                &["--fix", "--fix-dry-run", "--cache", "--quiet"],
                &[
                    "-f",
                    "--format",
                    "-o",
                    "--output-file",
                    "--max-warnings",
                    "--fix-type",
                ],
            );
            words.extend([
                "--format=json".to_owned(),
                quoted(&format!("--output-file={}", shell.report_path(REPORT))),
            ]);
            let finished = shell
                .run(self.workspace.members[*position].command(shell, &call.line_with(&words)))?;
            let files: Vec<File> = serde_json::from_str(&shell.take_reports(REPORT)?.concat())
                .ok()
                .filter(|_| matches!(finished.code, Some(0 | 1)))
                .ok_or_else(|| {
                    cannot_start(
                        format!("eslint failed: {}", finished.last_words()),
                        format!("Check that `{}` runs in the checkout.", call.shown()),
                    )
                })?;
            // A member's files may also lie in the root's run.
            let mut found: Vec<_> = files
                .into_iter()
                .flat_map(|file| alerts_in(shell, file))
                .collect();
            found.retain(|alert| !alerts.contains(alert));
            alerts.extend(found);
        }
        Ok(alerts)
    }
}

fn alerts_in(shell: &Shell<'_>, file: File) -> impl Iterator<Item = Failure> {
    let path = shell.relative(&file.file_path);
    let text = shell.tree().text(&path).unwrap_or_default();
    file.messages.into_iter().map(move |message| Failure {
        fixes: message.fixes(&text),
        kind: FailureKind::Finding,
        file: Some(path.clone()),
        line: message.line.or(Some(1)),
        error_type: message.rule_id.or_else(|| {
            Some(
                if message.fatal {
                    "parse-error"
                } else {
                    "directive"
                }
                .to_owned(),
            )
        }),
        severity: Some(if message.severity == 2 {
            Severity::Error
        } else {
            Severity::Warning
        }),
        message: message.message,
        ..Failure::default()
    })
}

#[derive(Deserialize)]
struct Suggestion {
    desc: String,
    fix: Fix,
}

#[derive(Deserialize)]
struct Fix {
    /// In UTF-16 units, after any byte order mark.
    range: (usize, usize),
    text: String,
}

impl Message {
    fn fixes(&self, text: &str) -> Vec<SuggestedFix> {
        let own = self.fix.iter().map(|fix| (&self.message, fix));
        let all = own.chain(self.suggestions.iter().map(|it| (&it.desc, &it.fix)));
        let fix = |(description, fix): (&String, &Fix)| SuggestedFix {
            description: description.clone(),
            replacements: vec![Replacement {
                start: place(text, fix.range.0),
                end: place(text, fix.range.1),
                text: fix.text.clone(),
            }],
        };
        all.filter(|(_, it)| !darner_redact::holds_secret(&it.text))
            .map(fix)
            .collect()
    }
}

fn place(text: &str, units: usize) -> (u32, u32) {
    let before: Vec<_> = text
        .trim_start_matches('\u{feff}')
        .encode_utf16()
        .take(units)
        .collect();
    let before = String::from_utf16_lossy(&before);
    let last_line = before.rsplit('\n').next().unwrap_or_default();
    (
        before.matches('\n').count() as u32 + 1,
        last_line.chars().count() as u32 + 1,
    )
}
