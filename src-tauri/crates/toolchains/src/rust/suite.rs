//! Compiles tests, and runs them.

use darner_domain::{Failure, Result};
use darner_sandbox::{Command, Shell};

use super::arguments::Arguments;
use super::diagnostics::Compiled;
use super::members::Members;
use super::{cargo, output};
use crate::report::Report;

pub(super) struct Suite {
    pub(super) arguments: Arguments,
    pub(super) compiled: Compiled,
    pub(super) members: Members,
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
        let Some(nextest) = &self.arguments.nextest else {
            return self.run_cargo_test(shell, &self.arguments.cargo);
        };
        let mut report = nextest.run(shell, &self.arguments, &self.members)?;
        report
            .test_files
            .clone_from(&self.compiled.report.test_files);
        if nextest.with_doc_tests {
            let arguments = [&self.arguments.cargo[..], &["--doc".to_owned()]].concat();
            let documented = self.run_cargo_test(shell, &arguments)?;
            let reason = documented.incomplete.as_ref();
            if !reason.is_some_and(|it| it.contains("no library targets")) {
                report.absorb(documented);
            }
        }
        Ok(report)
    }

    fn run_cargo_test(&self, shell: &Shell<'_>, arguments: &[String]) -> Result<Report> {
        let command = cargo::command(shell, "test")
            .args(arguments)
            .args(["--no-fail-fast", "--"])
            .args(&self.arguments.harness);
        let run = |command: Command| -> Result<Report> {
            let finished = shell.run(command.watched(output::is_in_a_test))?;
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
            let again = run(serial.env("RUST_TEST_NOCAPTURE", "1"))?;
            for (test, mut result) in again
                .tests
                .into_iter()
                .filter(|(_, it)| it.failure.is_some())
            {
                let was_ended = |it: &&mut Failure| it.output.contains("SIGABRT");
                if let Some(failure) = result.failure.as_mut().filter(was_ended)
                    && shell.unexplained_stalls() >= 2
                    && !report.tests.contains_key(&test)
                {
                    *failure = std::mem::take(failure).into_hang();
                    // One in each of the two runs.
                    shell.explain_stalls(2);
                }
                report.tests.entry(test).or_insert(result);
            }
        }
        Ok(report)
    }
}
