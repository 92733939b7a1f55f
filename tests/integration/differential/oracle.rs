//! Runs a project's own command outside Darner, and says whether a run is worse than another.
//! It uses none of Darner's code.

use std::collections::BTreeSet;
use std::fs;

use super::base::{Base, TARGET, UNRELATED, VARIABLE};
use super::patch::Files;
use super::runner::Runner;
use crate::support::{Project, tool};

pub(super) struct OwnRun {
    /// `None` if a signal ended the command.
    status: Option<i32>,
    passed: BTreeSet<&'static str>,
    output: String,
}

impl OwnRun {
    /// Runs in a fresh folder with `files`. The `checkout` only lends its installed dependencies.
    pub(super) fn of(base: &Base, files: &Files, checkout: &Project<'_>) -> Self {
        let home = checkout.home;
        let files: Vec<_> = files.iter().map(|(a, b)| (&**a, &**b)).collect();
        let folder = home.folder("outside", &files);
        link_node_modules(base, &folder);
        let venv = checkout.path.join(".venv/bin");
        let line = format!("exec 2>&1; PATH=\"$0:$PATH\"; {}", base.command);
        let output = folder
            .command("sh", &["-c", &line])
            .arg(venv)
            .env(VARIABLE.0, VARIABLE.1)
            .env("NO_COLOR", "1")
            // The bytecode that it leaves in the `.venv` speeds up every later run.
            .env_remove("PYTHONDONTWRITEBYTECODE")
            .env("TMPDIR", home.folder("temporary", &[]).path)
            .env("npm_config_update_notifier", "false")
            .env("CARGO_TARGET_DIR", home.path().join("cargo-target"))
            .env("GOFLAGS", "-v -count=1 -buildvcs=false")
            .env("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
            .output()
            .unwrap();
        fs::remove_dir_all(&folder.path).unwrap();
        let (status, output) = (output.status, String::from_utf8_lossy(&output.stdout));
        let passes = || output.lines().filter(|it| base.runner.reports_a_pass(it));
        let tests = base.tests.iter().copied();
        Self {
            status: status.code(),
            passed: tests
                .filter(|test| passes().any(|line| line.contains(test)))
                .collect(),
            output: output.into_owned(),
        }
    }

    /// Whether this run of the base shows the bug.
    pub(super) fn shows_the_bug(&self) -> bool {
        self.status.is_some_and(|status| status > 0)
            && !self.passed.contains(TARGET)
            && self.passed.contains("small_order")
    }

    /// A test that the right fix should leave passing, but that this run does not report so.
    pub(super) fn missing_test(&self, base: &Base) -> Option<&'static str> {
        // After a failure, a runner may stop before its other tests.
        let may_stop_early = base.tests.contains(&UNRELATED);
        let mut tests = base.tests.iter().copied();
        tests.find(|test| !may_stop_early && !self.passed.contains(test))
    }

    /// Why this run, with a patch, breaks the promise of `verified`.
    pub(super) fn why_worse_than(&self, before: &Self, base: &Base) -> Option<String> {
        let highest_status = match base.tests.contains(&UNRELATED) {
            true => before.status?,
            false => 0,
        };
        if let Some(test) = before.passed.difference(&self.passed).next() {
            return Some(format!("{test} no longer passes"));
        }
        if !self.passed.contains(TARGET) {
            return Some(format!("{TARGET} still does not pass"));
        }
        match self.status {
            None => Some("a signal ends the command".to_owned()),
            Some(status) if status > highest_status => {
                Some(format!("the command exits with {status}"))
            }
            Some(_) => None,
        }
    }

    /// The exit status and the end of the output.
    pub(super) fn in_short(&self) -> String {
        let lines = self.output.lines().filter(|line| !line.trim().is_empty());
        // Maven ends with advice that is the same for every failure.
        let lines = lines.take_while(|line| !line.contains("Total time:"));
        let lines: Vec<_> = lines.map(|line| format!("    | {line:.160}")).collect();
        let end = lines[lines.len().saturating_sub(14)..].join("\n");
        format!("status {:?}, passed {:?}\n{end}", self.status, self.passed)
    }
}

pub(super) fn link_node_modules(base: &Base, folder: &Project<'_>) {
    if matches!(
        base.runner,
        Runner::Node | Runner::Mocha | Runner::Jest | Runner::Vitest
    ) {
        let modules = tool("javascript/node_modules");
        std::os::unix::fs::symlink(modules, folder.path.join("node_modules")).unwrap();
    }
}
