//! Reads the events of `go test -json`.

use std::collections::BTreeMap;

use darner_domain::TestOutcome;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Event {
    action: String,
    package: String,
    test: Option<String>,
    output: String,
}

#[derive(Default)]
pub(super) struct Events {
    /// By import path.
    pub(super) programs: BTreeMap<String, Program>,
    pub(super) build_output: String,
}

/// One run of one package's tests.
#[derive(Default)]
pub(super) struct Program {
    /// By Go's name, such as `TestSum/empty`.
    pub(super) tests: BTreeMap<String, Test>,
    /// All of it, in order.
    pub(super) output: String,
    /// Whether the testing package printed its last line.
    pub(super) reached_end: bool,
    /// Whether the go command saw it succeed.
    pub(super) succeeded: bool,
    pub(super) was_not_built: bool,
    /// Darner ended it, since a test did not end.
    pub(super) has_hung: bool,
}

#[derive(Default)]
pub(super) struct Test {
    /// `None` while it has not finished.
    pub(super) outcome: Option<TestOutcome>,
    /// Waiting for its turn among the parallel tests.
    pub(super) is_paused: bool,
    pub(super) output: String,
}

impl Events {
    pub(super) fn is_in_a_test(stream: &str) -> bool {
        let programs = Self::parse(stream).programs.into_values();
        let mut tests = programs.flat_map(|it| it.tests.into_values());
        tests.any(|it| it.outcome.is_none() && !it.is_paused)
    }

    pub(super) fn parse(stream: &str) -> Self {
        let mut events = Self::default();
        for event in stream
            .lines()
            .filter_map(|line| serde_json::from_str::<Event>(line).ok())
        {
            if event.package.is_empty() {
                events.build_output.push_str(&event.output);
            } else {
                events
                    .programs
                    .entry(event.package.clone())
                    .or_default()
                    .take(event);
            }
        }
        events
    }
}

impl Program {
    fn take(&mut self, event: Event) {
        if !event.output.starts_with("=== ") {
            self.output.push_str(&event.output);
        }
        let Some(name) = event.test else {
            let line = event.output.trim_end();
            self.reached_end |= matches!(line, "PASS" | "FAIL");
            self.was_not_built |=
                line.ends_with("[build failed]") || line.ends_with("[setup failed]");
            self.succeeded |= matches!(event.action.as_str(), "pass" | "skip");
            return;
        };
        let test = self.tests.entry(name).or_default();
        match event.action.as_str() {
            "output" if !event.output.starts_with("=== ") => test.output.push_str(&event.output),
            "pause" => test.is_paused = true,
            "cont" => test.is_paused = false,
            // With `-count`, one failure stands for all runs.
            _ if test.outcome == Some(TestOutcome::Failed) => {}
            "run" => test.outcome = None,
            "pass" => test.outcome = Some(TestOutcome::Passed),
            "skip" => test.outcome = Some(TestOutcome::Skipped),
            "fail" => test.outcome = Some(TestOutcome::Failed),
            _ => {}
        }
    }

    /// Fails the tests during which the program died, and gives their names.
    pub(super) fn blame_for_crash(&mut self) -> Vec<String> {
        // The testing package itself fails a test that panics, and the tests around it.
        let panicked = self.tests.iter().filter(|(_, test)| {
            let ending = test.output.rsplit_once("--- FAIL: ");
            test.outcome == Some(TestOutcome::Failed)
                && ending.is_some_and(|(_, after)| after.contains("testing.tRunner.func1"))
        });
        let panicked: Vec<_> = panicked.map(|(name, _)| name.clone()).collect();
        if !panicked.is_empty() {
            return panicked;
        }
        let running = self.tests.iter_mut();
        let running = running.filter(|(_, test)| test.outcome.is_none() && !test.is_paused);
        let fail = |(name, test): (&String, &mut Test)| {
            test.outcome = Some(TestOutcome::Failed);
            name.clone()
        };
        running.map(fail).collect()
    }
}

/// The function that holds a test or subtest.
pub(super) fn function_of(test: &str) -> &str {
    test.split('/').next().unwrap_or(test)
}
