//! Watched log files and folders.

use std::fs;
use std::io::Write;

use serde_json::{Value, json};

use super::{
    GREEN_LOG, Watcher, defects, only_defect, only_source, red_log, threshold_log, trace, until,
    watch_once,
};
use crate::shop::{FAILING_TEST, FIX, assert_says, quick_shop, shop};
use crate::support::{Home, Project, assert_error};

fn append(folder: &Project<'_>, name: &str, text: &str) {
    let mut file = fs::File::options()
        .append(true)
        .create(true)
        .open(folder.path.join(name))
        .unwrap();
    file.write_all(text.as_bytes()).unwrap();
}

fn connect(project: &Project<'_>, path: &std::path::Path) {
    project.json(&["connect", "logs", path.to_str().unwrap()]);
}

#[test]
fn a_log_in_a_watched_folder_is_repaired_and_a_green_one_closes_it() {
    let home = Home::new();
    let (project, logs) = (shop(&home, &[]), home.folder("logs", &[]));
    let _watcher = Watcher::start(&project);
    connect(&project, &logs.path);
    until(&project, &["sources"], |it| {
        it["sources"][0]["health"]["checked_at"].is_number()
    });
    let status_is =
        |status: &'static str| move |queue: &Value| queue["defects"][0]["status"] == status;

    logs.write("nightly/build-1.log", &threshold_log());
    let queue = until(&project, &["queue"], status_is("needs_review"));
    assert_eq!(queue["defects"][0]["title"], FAILING_TEST);

    // As a build does that cleans up first.
    fs::remove_dir_all(&logs.path).unwrap();
    logs.write("nightly/build-2.log", GREEN_LOG);
    until(&project, &["queue", "--all"], status_is("fixed_elsewhere"));
    assert_error(
        &project.error(&["watch", "--once"]),
        "bad_input",
        "list_jobs",
    );
}

#[test]
fn a_growing_and_rotated_file_counts_each_crash_once() {
    let home = Home::new();
    let (project, logs) = (
        shop(&home, &[]),
        home.folder("logs", &[("app.log", "started\n")]),
    );
    connect(&project, &logs.path.join("app.log"));
    let crash = trace("TypeError", 6);
    let (first_half, second_half) = crash.split_at(crash.find("    if").unwrap());
    let count = || {
        watch_once(&project);
        only_defect(&project)["count"].take()
    };
    append(&logs, "app.log", &format!("{crash}{first_half}"));
    assert_eq!(count(), 1);
    append(&logs, "app.log", second_half);
    assert_eq!(count(), 2);

    append(&logs, "app.log", &crash);
    fs::rename(logs.path.join("app.log"), logs.path.join("app.log.1")).unwrap();
    append(
        &logs,
        "app.log",
        &format!("restarted\n{}", trace("TypeError", 8)),
    );
    assert_eq!(count(), 4);
    assert_eq!(count(), 4);
    assert_eq!(only_defect(&project)["failure"]["file"], "shipping.py");
}

#[test]
fn a_first_connection_takes_only_the_latest_run_and_a_bad_file_is_named() {
    let home = Home::new();
    let (project, logs) = (
        shop(&home, &[]),
        home.folder("logs", &[("run-1.log", &red_log(&["test_long_gone"]))]),
    );
    logs.succeed("touch", &["-d", "1 hour ago", "run-1.log"]);
    logs.write("run-2.log", GREEN_LOG);
    logs.write("cut.xml", "<testsuite><testcase name=\"a\"><failure>");
    connect(&project, &logs.path);
    watch_once(&project);
    assert_eq!(json!(defects(&project)), json!([]));
    assert_says(&only_source(&project)["health"]["last_error"], "cut.xml");
    for (path, cause) in [("absent", "cannot be watched"), (".", "whole repository")] {
        assert_says(&project.error(&["connect", "logs", path]), cause);
    }
}

#[test]
fn a_green_log_of_other_tests_closes_a_defect_only_once_its_test_passes_here() {
    let home = Home::new();
    let (project, logs) = (quick_shop(&home, "shop", &[]), home.folder("logs", &[]));
    connect(&project, &logs.path);
    let status_after = |job: u64, tests: &str| {
        let run = format!("python3 -B -m unittest {tests} 2>../logs/job-2938174650{job}.log");
        project.run("sh", &["-c", &run]);
        watch_once(&project);
        only_defect(&project)["status"].take()
    };
    assert_eq!(status_after(1, ""), "needs_review");
    assert_eq!(status_after(2, "-v -k others"), "needs_review");
    assert_says(&only_source(&project)["health"]["latest"], "stays open");
    project.edit(&[("test_shipping.py", "def test_threshold", "def threshold")]);
    assert_eq!(status_after(3, ""), "needs_review");
    project.edit(&[
        FIX,
        ("test_shipping.py", "def threshold", "def test_threshold"),
    ]);
    assert_eq!(status_after(4, ""), "fixed_elsewhere");
}
