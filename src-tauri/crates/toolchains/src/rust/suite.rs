//! Compiles tests, and runs them.

use darner_domain::Result;
use darner_sandbox::Shell;

use super::arguments::Arguments;
use super::diagnostics::Compiled;
use super::{cargo, output};
use crate::report::Report;

pub(super) struct Suite {
    pub(super) arguments: Arguments,
    pub(super) compiled: Compiled,
    pub(super) is_screening: bool,
}

pub(super) fn compile(shell: &Shell<'_>, arguments: &[String]) -> Result<Compiled> {
    let without_doc = arguments
        .iter()
        .map(|word| if word == "--doc" { "--lib" } else { word });
    let command = cargo::command(shell, "test")
        .args(without_doc)
        .args(["--no-run", "--message-format=json"]);
    Ok(Compiled::read(shell, &shell.run(command.capture())?))
}

impl Suite {
    pub(super) fn run(&self, shell: &Shell<'_>) -> Result<Report> {
        if self.compiled.report.is_blocked() {
            return Ok(self.compiled.report.clone());
        }
        let command = cargo::command(shell, "test")
            .args(&self.arguments.cargo)
            .args(["--no-fail-fast", "--"])
            .args(&self.arguments.harness);
        let run = |command| -> Result<Report> {
            let finished = shell.run(command)?;
            Ok(Report {
                test_files: self.compiled.report.test_files.clone(),
                ..output::read(shell, &finished, &self.compiled.programs)
            })
        };
        if self.is_screening {
            // Naming a backtrace's frames takes longer than most tests do.
            return run(command.env("RUST_BACKTRACE", "0"));
        }
        let mut report = run(command.clone())?;
        if report.incomplete.is_some() && shell.stopped().is_none() {
            // Only on one thread does the harness say which test it has begun.
            let serial = command.env("RUST_TEST_THREADS", "1");
            let again = run(serial.env("RUST_TEST_NOCAPTURE", "1"))?.tests;
            for (test, result) in again.into_iter().filter(|(_, it)| it.failure.is_some()) {
                report.tests.entry(test).or_insert(result);
            }
        }
        Ok(report)
    }
}
