//! The queue of jobs: order, supersession, cancelling and resumption.

use serde_json::json;

use super::{Watcher, jobs, only_defect, threshold_log, trace, until, watch_once};
use crate::shop::{FAILING_TEST, assert_says, id, shop};
use crate::support::{Home, assert_error};

#[test]
fn graver_work_goes_first_and_a_newer_commit_supersedes() {
    let home = Home::new();
    let project = shop(
        &home,
        &[
            ("ci.log", &threshold_log()),
            ("app.log", &trace("TypeError", 6)),
        ],
    );
    project.json(&["import", "ci.log", "--commit", "HEAD"]);
    project.json(&["import", "app.log"]);
    project.commit("Newer");
    project.json(&["import", "ci.log", "--commit", "HEAD"]);
    let all = jobs(&project);
    let listed: Vec<_> = all
        .iter()
        .map(|job| json!([job["title"], job["state"]]))
        .collect();
    let expected = json!([
        ["TypeError in shipping.py", "queued"],
        [FAILING_TEST, "queued"],
        [FAILING_TEST, "superseded"]
    ]);
    assert_eq!(json!(listed), expected);
    assert_eq!(
        all[1]["occasion"]["commit"],
        project.git(&["rev-parse", "HEAD"])
    );
    assert_error(
        &project.json(&["jobs", "retry", id(&all[2])])["error"],
        "already_decided",
        "",
    );
    assert_says(
        &project.error(&["jobs", "cancel", "ffffffff"]),
        "darner jobs",
    );
}

#[test]
fn a_job_is_cancelled_while_it_runs_and_resumes_after_a_kill() {
    let home = Home::new();
    let project = shop(&home, &[("ci.log", &threshold_log())]);
    // The job works on the files as they are, so it hangs for as long as this one is there.
    project.write("conftest.py", "import time\ntime.sleep(600)\n");
    project.json(&["import", "ci.log"]);
    let watcher = Watcher::start(&project);
    let running = || {
        until(&project, &["jobs"], |it| {
            it["jobs"][0]["state"] == "running"
        })["jobs"][0]
            .take()
    };
    let first = running();
    project.json(&["jobs", "cancel", id(&first)]);
    // It can start only when the first has really stopped.
    let second = project.json(&["jobs", "retry", id(&first)]);
    assert_eq!(running()["id"], second["id"]);

    drop(watcher);
    project.edit(&[("conftest.py", "", "")]);
    watch_once(&project);
    let defect = only_defect(&project);
    assert_eq!(defect["status"], "needs_review");
    assert_eq!(
        (&defect["job"]["id"], &defect["job"]["attempts"]),
        (&second["id"], &json!(2))
    );
}

#[test]
fn a_job_that_cannot_run_says_why() {
    let home = Home::new();
    let project = home.repository("notes", &[("ci.log", &threshold_log())]);
    project.json(&["import", "ci.log"]);
    watch_once(&project);
    let job = &only_defect(&project)["job"];
    assert_eq!(job["state"], "failed");
    assert_says(&job["detail"], "test");
}

#[test]
fn a_fetch_that_stalls_is_cancelled_with_its_job() {
    let home = Home::new();
    let project = shop(&home, &[("ci.log", &threshold_log())]);
    project.git(&["remote", "add", "origin", "git@example.invalid:acme/shop"]);
    let started = home.path().join("fetching");
    project.git(&[
        "config",
        "core.sshCommand",
        &format!("touch '{}'; sleep 600 #", started.display()),
    ]);
    project.commit("Soon lost");
    project.json(&["import", "ci.log", "--commit", "HEAD"]);
    project.succeed(
        "sh",
        &[
            "-c",
            "git reset --hard HEAD~ && git reflog expire --expire=now --all && git prune",
        ],
    );
    let _watcher = Watcher::start(&project);
    let stalled = until(&project, &["jobs"], |_| started.exists())["jobs"][0].take();
    project.json(&["jobs", "cancel", id(&stalled)]);
    project.git(&["remote", "remove", "origin"]);
    project.json(&["jobs", "retry", id(&stalled)]);
    let retried = until(&project, &["jobs"], |it| it["jobs"][0]["state"] == "failed");
    assert_says(&retried["jobs"][0]["detail"], "could not be fetched");
}
