//! Watched log files and folders.

use std::fs;
use std::io::Write;

use serde_json::{Value, json};

use super::{
    GREEN_LOG, Watcher, defects, only_defect, only_source, red_log, threshold_log, trace, until,
    watch_once,
};
use crate::shop::{FAILING_TEST, assert_says, shop};
use crate::support::{Home, Project};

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
    assert_says(&project.error(&["watch", "--once"]), "watching already");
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
