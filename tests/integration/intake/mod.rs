//! Failures that arrive by themselves, and the watcher that works on them.

mod arranging;
mod commits;
mod github;
mod github_api;
mod gitlab;
mod importing;
mod jobs;
mod keychain;
mod logins;
mod logs;
pub(crate) mod requests;
mod sentry;
pub(crate) mod service;

use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::Project;

/// Only so that a test that would hang fails instead.
const PATIENCE: Duration = Duration::from_secs(180);

const GREEN_LOG: &str = "=== test session starts ===\ntest_shipping.py ...\ntest_shipping.py::test_x PASSED\n=== 4 passed in 0.01s ===\n";

/// What pytest prints on another machine when the named tests of the shop fail.
fn red_log(tests: &[&str]) -> String {
    let mut log =
        "=== test session starts ===\nrootdir: /ci/work/shop\n=== FAILURES ===\n".to_owned();
    for test in tests {
        log += &format!(
            "___ {test} ___\n\n>       assert shipping_cost(50) == 0\nE       assert 5 == 0\n\ntest_shipping.py:9: AssertionError\n"
        );
    }
    log += "=== short test summary info ===\n";
    for test in tests {
        log += &format!("FAILED test_shipping.py::{test} - assert 5 == 0\n");
    }
    log + &format!("=== {} failed, 2 passed in 0.02s ===\n", tests.len())
}

fn threshold_log() -> String {
    red_log(&["test_free_from_the_threshold"])
}

/// A crash of the shop in its container.
fn trace(error: &str, line: u32) -> String {
    format!(
        "Traceback (most recent call last):\n  File \"/app/shipping.py\", line {line}, in shipping_cost\n    if total > FREE_FROM:\n{error}: no total\n"
    )
}

fn items(mut listing: Value, key: &str) -> Vec<Value> {
    serde_json::from_value(listing[key].take()).unwrap()
}

/// Closed ones too.
fn defects(project: &Project<'_>) -> Vec<Value> {
    items(project.json(&["queue", "--all"]), "defects")
}

#[track_caller]
fn only_defect(project: &Project<'_>) -> Value {
    let mut all = defects(project);
    assert_eq!(all.len(), 1, "{all:#?}");
    all.remove(0)
}

fn jobs(project: &Project<'_>) -> Vec<Value> {
    items(project.json(&["jobs"]), "jobs")
}

fn only_source(project: &Project<'_>) -> Value {
    project.json(&["sources"])["sources"][0].take()
}

/// Each call is a new process, and so a restart.
fn watch_once(project: &Project<'_>) {
    project.json(&["watch", "--once"]);
}

/// `darner watch`, which is killed without warning when this is dropped.
struct Watcher(Child);

impl Watcher {
    fn start(project: &Project<'_>) -> Self {
        Self(
            project
                .darner_command(&["watch"])
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        )
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

/// Waits until what `command` prints is as wanted, and gives it.
#[track_caller]
fn until(project: &Project<'_>, command: &[&str], is_wanted: impl Fn(&Value) -> bool) -> Value {
    let started = Instant::now();
    loop {
        let answer = project.json(command);
        if is_wanted(&answer) {
            return answer;
        }
        assert!(started.elapsed() < PATIENCE, "it stayed at {answer:#}");
        std::thread::sleep(Duration::from_millis(200));
    }
}
