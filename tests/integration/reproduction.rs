//! Each failure is classed before anything is spent on it.

use std::io::Write;
use std::net::TcpListener;

use serde_json::Value;

use crate::shop::{FIX, assert_says, shop};
use crate::support::{Home, Project, assert_verdict};

const REPORT: &str = r#"<testsuite><testcase classname="test_shipping" name="test_free_from_the_threshold">
<failure message="assert 5 == 0"/></testcase></testsuite>"#;

#[track_caller]
fn assert_unsearched(report: &Value, class: &str, words: &str) {
    let defect = &report["defects"][0];
    assert_eq!(defect["reproduction"], class, "{report:#}");
    assert_says(&defect["search"]["notes"], words);
    assert_eq!(report["tried"], 0);
}

fn fix_from_report(project: &Project<'_>) -> Value {
    let report = project
        .home
        .folder("ci", &[("junit.xml", REPORT)])
        .path
        .join("junit.xml");
    project.json(&["fix", "--from", report.to_str().unwrap()])
}

#[test]
fn a_flaky_failure_is_not_searched_and_proves_nothing() {
    // Answers differ by turn, so the test is flaky without being left to chance.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for (turn, caller) in listener.incoming().enumerate() {
            write!(caller.unwrap(), "{}", turn % 3).unwrap();
        }
    });
    let home = Home::new();
    let test = format!(
        "import socket\n\ndef test_turn():\n    assert socket.create_connection(('127.0.0.1', {port})).recv(1) == b'2'\n"
    );
    let project = home.project("turns", &[("test_turn.py", &test), ("turns.py", "A = 1\n")]);
    project.darner(&["allow", "--network"]);

    assert_unsearched(
        &project.json(&["fix"]),
        "flaky",
        "a pass would prove nothing",
    );
    let candidate = project.verify(&[("turns.py", "1", "2")], &[]);
    assert_ne!(candidate["verdict"], "verified", "{candidate:#}");
}

#[test]
fn a_missing_dependency_is_environmental() {
    let home = Home::new();
    let project = home.project(
        "needy",
        &[(
            "test_needy.py",
            "def test_needs():\n    import absent_library\n",
        )],
    );
    assert_unsearched(&project.json(&["fix"]), "environmental", "darner prepare");
}

#[test]
fn a_named_failure_is_real_then_already_fixed_then_not_reproduced() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let real = fix_from_report(&project);
    assert_verdict(
        &real["defects"][0]["candidates"][0],
        "verified",
        "test_free_from_the_threshold",
    );

    project.edit(&[FIX]);
    project.commit("Ship 50 free");
    let fixed = fix_from_report(&project);
    assert_unsearched(
        &fixed,
        "already_fixed",
        &project.git(&["rev-parse", "HEAD^"])[..8],
    );
    assert_eq!(fixed["defects"][0]["status"], "fixed_elsewhere");

    project.commit("Move on");
    assert_unsearched(
        &fix_from_report(&project),
        "not_reproduced",
        "Compare the environment",
    );
}

#[test]
fn the_baseline_is_remembered_until_the_files_change() {
    let home = Home::new();
    let project = home.project(
        "lost",
        &[("test_lost.py", "def test_lost():\n    assert 'a' == 'b'\n")],
    );
    let is_remembered = |flags: &[&str]| {
        let output = project
            .darner_command(&[&["fix"], flags].concat())
            .output()
            .unwrap();
        String::from_utf8_lossy(&output.stderr).contains("as in an earlier run")
    };
    assert_eq!(
        [
            is_remembered(&[]),
            is_remembered(&[]),
            is_remembered(&["--fresh"])
        ],
        [false, true, false]
    );
    project.write("notes.txt", "new\n");
    assert!(!is_remembered(&[]));
}
