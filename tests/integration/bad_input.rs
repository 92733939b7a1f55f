//! Each of these names its cause and the next step, and changes nothing.

use std::process::Command;

use crate::shop::{FIX, assert_says, contents, shop};
use crate::support::{Home, Project, answer};

/// Every row of the database, read by something other than Darner.
fn rows(project: &Project<'_>) -> String {
    project
        .home
        .folder("elsewhere", &[])
        .darner(&["queue", "--all"]);
    let dump = "import sqlite3, sys; print(*sqlite3.connect(sys.argv[1]).iterdump())";
    let database = project.home.path().join("data/darner.db");
    project.succeed("python3", &["-c", dump, database.to_str().unwrap()])
}

#[track_caller]
fn assert_refused(
    project: &Project<'_>,
    command: &mut Command,
    status: i32,
    [code, cause, next_step]: [&str; 3],
) {
    let before = (contents(project), rows(project));
    let error = answer(command, &[status])["error"].take();
    assert_eq!(error["code"], code, "{error:#}");
    assert_says(&error["message"], cause);
    assert_says(&error["next_step"], next_step);
    assert_eq!((contents(project), rows(project)), before);
}

#[track_caller]
fn assert_fix_cannot_run(project: &Project<'_>, flags: &[&str], expected: [&str; 3]) {
    assert_refused(
        project,
        &mut project.darner_command(&[&["fix"], flags].concat()),
        2,
        expected,
    );
}

#[test]
fn a_folder_that_is_no_repository_or_has_no_commits() {
    let home = Home::new();
    let folder = home.folder("plain", &[("a.py", "")]);
    assert_fix_cannot_run(
        &folder,
        &[],
        ["not_a_repository", "not a git repository", "git init"],
    );
    assert_fix_cannot_run(
        &folder,
        &["--repo", "gone"],
        ["not_a_repository", "does not exist", "--repo"],
    );
    folder.git(&["init"]);
    assert_fix_cannot_run(&folder, &[], ["no_commits", "no commits", "git commit"]);
}

#[test]
fn no_test_command_or_one_that_runs_no_tests() {
    let home = Home::new();
    let project = home.repository("notes", &[("notes.txt", "")]);
    assert_fix_cannot_run(
        &project,
        &[],
        ["no_test_command", "No test command", "--test"],
    );
    assert_fix_cannot_run(
        &project,
        &["--test", "true"],
        ["no_test_command", "reported no tests", "--test"],
    );
}

#[test]
fn tests_that_cannot_start() {
    let home = Home::new();
    let project = shop(&home, &[("conftest.py", "import absent_plugin\n")]);
    let expected = ["tests_cannot_start", "absent_plugin", "darner prepare"];
    assert_fix_cannot_run(&project, &[], expected);
    let mut verify = project.darner_command(&["verify", "--patch", &project.patch(&[FIX])]);
    assert_refused(&project, &mut verify, 2, expected);
    assert_fix_cannot_run(
        &project,
        &["--test", "absent-runner"],
        ["tests_cannot_start", "not found", "test command"],
    );
}

#[test]
fn a_patch_that_does_not_apply_or_is_not_there() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let patch = project.patch(&[FIX]);
    project.edit(&[("shipping.py", "total > FREE_FROM", "FREE_FROM < total")]);
    let verify = |patch| project.darner_command(&["verify", "--patch", patch]);
    assert_refused(
        &project,
        &mut verify(&patch),
        1,
        ["patch_refused", "does not apply to shipping.py", "again"],
    );
    assert_eq!(answer(&mut verify(&patch), &[1])["verdict"], "rejected");
    assert_refused(
        &project,
        &mut verify("absent.diff"),
        2,
        ["bad_input", "absent.diff", "Name a file"],
    );
}

#[test]
fn an_unreachable_model() {
    let home = Home::new();
    let project = shop(&home, &[]);
    // A port of our own that is bound and never listens, so nothing else can answer on it.
    let socket = socket2::Socket::new(socket2::Domain::IPV4, socket2::Type::STREAM, None).unwrap();
    socket
        .bind(&std::net::SocketAddr::from(([127, 0, 0, 1], 0)).into())
        .unwrap();
    let address = socket.local_addr().unwrap().as_socket().unwrap();
    home.settings(&format!(
        "[model]\nbase_url = 'http://{address}/v1'\nname = 'any'\n"
    ));
    assert_fix_cannot_run(
        &project,
        &[],
        ["model_unreachable", &address.to_string(), "--no-model"],
    );
}

#[test]
#[cfg(target_os = "linux")]
fn no_usable_sandbox_until_the_user_opts_out() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let denied = "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2\nexit 1\n";
    let darner = |arguments: &[&str]| project.darner_with_program("bwrap", denied, arguments);
    assert_refused(
        &project,
        &mut darner(&["fix"]),
        2,
        ["no_sandbox", "Permission denied", "--no-sandbox"],
    );
    assert_eq!(project.error(&["allow", "--loopback"])["code"], "bad_input");

    project.darner(&["allow", "--no-sandbox"]);
    let candidate = answer(
        &mut darner(&["verify", "--patch", &project.patch(&[FIX])]),
        &[0],
    );
    assert_eq!(
        candidate["proof"]["binding"]["loosened"],
        serde_json::json!(["no sandbox"])
    );
}

#[test]
fn settings_and_reports_that_cannot_be_read() {
    let home = Home::new();
    let project = shop(
        &home,
        &[
            ("log.txt", "All is well.\n"),
            ("cut.xml", "<testsuite><testcase"),
        ],
    );
    assert_fix_cannot_run(
        &project,
        &["--from", "log.txt"],
        ["bad_input", "log.txt: It was not understood", "a log"],
    );
    assert_fix_cannot_run(&project, &["--from", "cut.xml"], ["bad_input", "XML", ""]);
    assert_fix_cannot_run(
        &project,
        &["--budget", "soon"],
        ["bad_input", "--budget", "--help"],
    );
    assert_fix_cannot_run(
        &project,
        &["--commit", "v9"],
        ["bad_input", "`v9` is no commit", "Fetch it"],
    );
    let odd_space = ["bad_input", "pytest␣-x", "ordinary space"];
    assert_fix_cannot_run(&project, &["--test", "pytest\u{3000}-x"], odd_space);
    project.write("darner.toml", "test = 'pytest\u{a0}-x'\n");
    assert_fix_cannot_run(&project, &[], odd_space);
    project.write("darner.toml", "network = true\n");
    assert_fix_cannot_run(
        &project,
        &[],
        ["bad_input", "unknown field `network`", "your own settings"],
    );
    home.settings("[sandbox]\nnetwrok = true\n");
    assert_fix_cannot_run(&project, &[], ["bad_input", "netwrok", "Correct it"]);
}

#[test]
fn a_set_of_reviews_for_a_pipeline_of_repair() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let run = [
        "eval",
        "run",
        "--set",
        "starter",
        "--pipeline",
        "model-free",
    ];
    assert_refused(
        &project,
        &mut project.darner_command(&run),
        2,
        ["bad_input", "changes to review", "model-free-review"],
    );
}

#[test]
fn an_id_that_names_nothing() {
    let home = Home::new();
    let project = shop(&home, &[]);
    for id in ["0123abcd", "*", "' OR 1 --"] {
        assert_refused(
            &project,
            &mut project.darner_command(&["accept", id]),
            2,
            ["not_found", id, "darner queue"],
        );
    }
}
