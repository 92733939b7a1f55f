//! GitLab pipelines, scripted on loopback.

use serde_json::json;

use super::service::{Reply, Service, minutes_ago};
use super::{only_defect, only_source, threshold_log, watch_once};
use crate::shop::{FAILING_TEST, assert_says, shop};
use crate::support::{Home, answer};

#[test]
fn a_failed_job_becomes_one_defect_and_a_lost_runner_none() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let (gitlab, commit) = (Service::start(), project.git(&["rev-parse", "HEAD"]));
    let path = |rest: &str| format!("/api/v4/projects/acme%2Fweb%2Fshop{rest}");
    let pipeline = |id: u64, status| {
        let at = minutes_ago(10 - id);
        json!([{ "id": id, "status": status, "sha": commit, "ref": "main", "created_at": at, "updated_at": at }])
    };
    gitlab.serve(&path(""), json!({ "default_branch": "main" }));
    gitlab.serve(&path("/repository/commits/main"), json!({ "id": commit }));
    gitlab.serve(&path("/pipelines"), pipeline(1, "failed"));
    project.git(&[
        "remote",
        "add",
        "origin",
        &format!("{}/acme/web/shop.git", gitlab.url),
    ]);
    project.json(&["connect", "gitlab"]);

    let job = |id, name, reason| json!({ "id": id, "name": name, "status": "failed", "failure_reason": reason });
    let next = format!(
        "<{}{}>; rel=\"next\"",
        gitlab.url,
        path("/pipelines/1/jobs?page=2")
    );
    gitlab.script(
        &path("/pipelines/1/jobs"),
        [
            Reply::status(429).with("retry-after", "1"),
            Reply::json(json!([job(1, "unit", "script_failure")])).with("link", next),
        ],
    );
    gitlab.serve(
        &path("/pipelines/1/jobs?page=2"),
        json!([job(2, "docs", "runner_system_failure")]),
    );
    let trace = format!(
        "section_start:1700000000:step_script\r\x1b[0K\x1b[32;1m$ pytest\x1b[0;m\n{}",
        threshold_log()
    );
    gitlab.script(&path("/jobs/1/trace"), [Reply::of(trace)]);
    answer(
        project
            .darner_command(&["watch", "--once"])
            .env("GITLAB_TOKEN", "sesame"),
        &[0],
    );
    watch_once(&project);

    let defect = only_defect(&project);
    assert_eq!(
        (&defect["title"], &defect["count"]),
        (&json!(FAILING_TEST), &json!(1))
    );
    assert_says(
        &only_source(&project)["health"]["latest"],
        "runner system failure",
    );
    assert_eq!(gitlab.heard("/trace").len(), 1);
    assert!(gitlab.heard("/trace")[0].contains("bearer sesame"));

    // Only the job that failed can say that it is over, and only if it ran the test.
    for (id, name, result, status) in [
        (2, "docs", "PASSED", "needs_review"),
        (3, "unit", "SKIPPED", "needs_review"),
        (4, "unit", "PASSED", "fixed_elsewhere"),
    ] {
        let trace = format!("{FAILING_TEST} {result}\n=== 2 passed in 0.01s ===\n");
        gitlab.script(
            &path(&format!("/jobs/{}/trace", 10 + id)),
            [Reply::of(trace)],
        );
        gitlab.serve(&path("/pipelines"), pipeline(id, "success"));
        let job = json!({ "id": 10 + id, "name": name, "status": "success" });
        gitlab.serve(&path(&format!("/pipelines/{id}/jobs")), json!([job]));
        watch_once(&project);
        assert_eq!(only_defect(&project)["status"], status);
    }
}
