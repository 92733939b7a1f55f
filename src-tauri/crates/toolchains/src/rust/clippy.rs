use cargo_metadata::Message;
use cargo_metadata::diagnostic::DiagnosticLevel;
use darner_domain::{Failure, FailureKind, Result, Severity};
use darner_sandbox::{Finished, Shell};

use super::cargo::{self, Cargo};
use super::diagnostics::{failure, why_cargo_failed};
use super::members::Members;
use crate::adapter::{Analyser, cannot_start};

pub(super) struct Clippy {
    pub(super) cargo: Cargo,
    pub(super) is_installed: bool,
}

impl Clippy {
    fn run(
        &self,
        shell: &Shell<'_>,
        members: &Members,
        flags: &[&str],
    ) -> Result<(Finished, Vec<Failure>)> {
        let command = cargo::command(shell, "clippy")
            .args(self.cargo.scope())
            // Not `--all-targets`: benchmarks often need a nightly compiler.
            .args(members.have_library().then_some("--lib"))
            .args(["--bins", "--tests", "--examples", "--keep-going"])
            .args(["--message-format=json", "--"])
            .args(flags.iter().copied());
        let finished = shell.run(command.capture())?;
        let mut alerts = Vec::new();
        for message in Message::parse_stream(finished.captured.as_bytes()).flatten() {
            let Message::CompilerMessage(said) = message else {
                continue;
            };
            let severity = match said.message.level {
                DiagnosticLevel::Error => Severity::Error,
                _ => Severity::Warning,
            };
            let alert = failure(shell, &said.message, FailureKind::Finding);
            let column = said.message.spans.first().map(|span| span.column_start);
            let alert = alert.filter(|alert| alert.error_type.is_some());
            // A library is checked twice, with and without its tests.
            let placed = alert.map(|alert| {
                let alert = Failure {
                    severity: Some(severity),
                    output: String::new(),
                    ..alert
                };
                (alert, column)
            });
            alerts.extend(placed.filter(|placed| !alerts.contains(placed)));
        }
        let mut alerts: Vec<_> = alerts.into_iter().map(|(alert, _)| alert).collect();
        alerts.sort_by(|one, other| (&one.file, one.line).cmp(&(&other.file, other.line)));
        Ok((finished, alerts))
    }
}

impl Analyser for Clippy {
    fn name(&self) -> &str {
        "clippy"
    }

    fn missing(&self) -> Option<String> {
        (!self.is_installed).then(|| "Install it with `rustup component add clippy`.".to_owned())
    }

    fn alerts(&self, shell: &Shell<'_>) -> Result<Vec<Failure>> {
        let members = self.cargo.ready(shell)?;
        let (finished, strict) = self.run(shell, &members, &[])?;
        if finished.succeeded() {
            return Ok(strict);
        }
        // A denied lint stops its crate, and hides the alerts of all that depend on it.
        let (finished, mut alerts) = self.run(shell, &members, &["--cap-lints=warn"])?;
        if !finished.succeeded() {
            return Err(cannot_start(
                why_cargo_failed(shell, &finished),
                "Make `cargo clippy` run.",
            ));
        }
        let denied = |rule: &Option<String>| {
            let mut same_rule = strict.iter().filter(|alert| alert.error_type == *rule);
            same_rule.any(|alert| alert.severity == Some(Severity::Error))
        };
        for alert in alerts.iter_mut().filter(|alert| denied(&alert.error_type)) {
            alert.severity = Some(Severity::Error);
        }
        Ok(alerts)
    }
}
