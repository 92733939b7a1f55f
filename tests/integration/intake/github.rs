//! GitHub Actions and code scanning, scripted on loopback.

use serde_json::{Value, json};

use super::service::{Reply, Service, minutes_ago};
use super::{defects, jobs, only_defect, only_source, threshold_log, watch_once};
use crate::models::own_agent;
use crate::shop::{FAILING_TEST, FIX, assert_says, contents, id, shop};
use crate::support::{Home, Project, answer, assert_verdict};

const REPOSITORY: &str = "/api/v3/repos/acme/shop";

struct Github(Service);

impl Github {
    fn connected_to(project: &Project<'_>) -> Self {
        let github = Self(Service::start());
        github
            .0
            .serve(REPOSITORY, json!({ "default_branch": "main" }));
        github.serve("/branches/main", json!({ "name": "main" }));
        github.list(&[]);
        project.json(&["connect", "github", "acme/shop", "--url", &github.0.url]);
        github
    }

    fn script(&self, path: &str, replies: impl IntoIterator<Item = Reply>) {
        self.0.script(&format!("{REPOSITORY}{path}"), replies);
    }

    fn serve(&self, path: &str, value: Value) {
        self.script(path, [Reply::json(value)]);
    }

    fn list(&self, runs: &[&Value]) {
        self.serve("/actions/runs", json!({ "workflow_runs": runs }));
    }

    /// A run on main with one job, of the same id. Higher ids are later.
    fn run(&self, id: u64, commit: &str, log: Option<Reply>) -> Value {
        let conclusion = if log.is_some() { "failure" } else { "success" };
        let job = json!({ "id": id, "name": "test", "conclusion": conclusion });
        self.serve(
            &format!("/actions/runs/{id}/attempts/1/jobs"),
            json!({ "jobs": [job] }),
        );
        self.serve(
            &format!("/actions/runs/{id}/artifacts"),
            json!({ "artifacts": [] }),
        );
        if let Some(log) = log {
            self.0
                .offer_download(&format!("{REPOSITORY}/actions/jobs/{id}/logs"), log);
        }
        json!({
            "id": id, "name": "CI", "workflow_id": 1, "run_attempt": 1, "event": "push", "conclusion": conclusion,
            "head_sha": commit, "head_branch": "main", "created_at": minutes_ago(100 - id),
            "head_repository": { "full_name": "acme/shop" }, "repository": { "full_name": "acme/shop" },
        })
    }
}

fn job_log() -> Reply {
    let lines = threshold_log()
        .lines()
        .map(|line| format!("2026-01-05T10:00:00.0000000Z {line}\n"))
        .collect::<String>();
    Reply::of(lines)
}

fn head(project: &Project<'_>) -> String {
    project.git(&["rev-parse", "HEAD"])
}

/// A clone of `upstream` as it is now.
fn clone_of<'a>(upstream: &Project<'a>) -> Project<'a> {
    let clone = upstream.home.folder("clone", &[]);
    clone.git(&["clone", "--quiet", upstream.path.to_str().unwrap(), "."]);
    clone
}

#[test]
fn smoke_a_failed_run_becomes_a_verified_patch_once_and_a_green_one_closes_it() {
    let home = Home::new();
    let upstream = shop(&home, &[]);
    upstream.edit(&[FIX]);
    upstream.commit("Green");
    // The clone is green, and lacks the commit that fails.
    let project = clone_of(&upstream);
    upstream.edit(&[(FIX.0, FIX.2, FIX.1)]);
    upstream.commit("Red");
    let (red, before) = (head(&upstream), contents(&project));

    let (github, storage) = (Github::connected_to(&project), Service::start());
    storage.script("/log", [job_log()]);
    let failed = github.run(
        2,
        &red,
        Some(Reply::status(302).with("location", format!("{}/log", storage.url))),
    );
    let mut other_workflow = github.run(3, &red, None);
    other_workflow["workflow_id"] = json!(2);
    let first_page = Reply::json(json!({ "workflow_runs": [other_workflow] }))
        .with("etag", "\"one\"")
        .with(
            "link",
            format!(
                "<{}{REPOSITORY}/actions/runs?page=2>; rel=\"next\"",
                github.0.url
            ),
        );
    let limited = Reply::status(429).with("retry-after", "1");
    github.script(
        "/actions/runs",
        [limited, first_page.clone(), Reply::status(304), first_page],
    );
    let history = github.run(1, &red, Some(job_log()));
    github.serve(
        "/actions/runs?page=2",
        json!({ "workflow_runs": [failed, history] }),
    );
    answer(
        project
            .darner_command(&["watch", "--once"])
            .env("GH_ENTERPRISE_TOKEN", "sesame"),
        &[0],
    );

    let defect = only_defect(&project);
    assert_verdict(&defect["candidates"][0], "verified", FAILING_TEST);
    assert_eq!(defect["candidates"][0]["proof"]["base_commit"], red);
    assert_eq!(defect["sightings"][0]["occasion"]["label"], "CI / test");
    assert_eq!(contents(&project), before);
    assert!(github.0.heard("/jobs/2/logs")[0].contains("bearer sesame"));
    assert!(!storage.heard("/log")[0].contains("sesame"));
    assert!(
        github.0.heard("/jobs/1/logs").is_empty(),
        "only what fails now is imported"
    );

    // First nothing has changed, and then the same list comes again.
    watch_once(&project);
    assert_eq!(github.0.heard(r#"if-none-match: \"one\""#).len(), 1);
    watch_once(&project);
    assert_eq!(
        (only_defect(&project)["count"].take(), jobs(&project).len()),
        (json!(1), 1)
    );

    let again = github.run(4, &red, Some(job_log()));
    github.list(&[&again]);
    watch_once(&project);
    assert_eq!(
        (only_defect(&project)["count"].take(), jobs(&project).len()),
        (json!(2), 1)
    );

    // The job passes with no log to show that the test ran, and the test still fails at its commit.
    github.list(&[&github.run(5, &red, None), &again]);
    watch_once(&project);
    assert_eq!(only_defect(&project)["status"], "needs_review");
    let green = upstream.git(&["rev-parse", "HEAD^"]);
    github.list(&[&github.run(6, &green, None), &again]);
    watch_once(&project);
    assert_eq!(only_defect(&project)["status"], "fixed_elsewhere");
    assert_eq!(project.darner(&["export"]), "");
}

#[test]
fn an_expired_log_is_made_up_for_by_running_the_tests() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let github = Github::connected_to(&project);
    github.list(&[&github.run(1, &head(&project), Some(Reply::status(410)))]);
    watch_once(&project);
    assert_says(&only_source(&project)["health"]["latest"], "expired");
    let defect = only_defect(&project);
    assert_verdict(&defect["candidates"][0], "verified", FAILING_TEST);

    // CI still reports the commit that lacks the fix.
    project.json(&["accept", id(&defect["candidates"][0])]);
    let mut late = github.run(2, &project.git(&["rev-parse", "HEAD~"]), Some(job_log()));
    late["created_at"] = json!(minutes_ago(0));
    github.list(&[&late]);
    watch_once(&project);
    assert_eq!(only_defect(&project)["status"], "fixed");
}

#[test]
fn a_forks_code_waits_for_consent() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let github = Github::connected_to(&project);
    let mut run = github.run(1, &head(&project), Some(job_log()));
    (run["event"], run["head_repository"]) =
        (json!("pull_request"), json!({ "full_name": "guest/shop" }));
    github.serve("/pulls", json!([{ "number": 7 }]));
    github.list(&[&run]);
    watch_once(&project);
    let held = only_defect(&project);
    assert_eq!(
        (&held["job"]["state"], &held["reproduction"]),
        (&json!("held"), &json!("not_run"))
    );

    project.json(&["jobs", "cancel", id(&held["job"])]);
    let retried = project.json(&["jobs", "retry", id(&held["job"])]);
    assert_eq!(retried["state"], "held");
    project.json(&["jobs", "allow", id(&retried)]);
    own_agent::cast(&project, json!({"turns": []}));
    watch_once(&project);
    let repaired = only_defect(&project);
    assert_eq!(repaired["status"], "needs_review");
    project.json(&["prove", id(&repaired["candidates"][0])]);
    assert!(own_agent::noted(&project, "folder").is_empty());
}

#[test]
fn a_request_is_repaired_at_the_merge_that_ran() {
    let home = Home::new();
    let project = shop(&home, &[]);
    project.git(&["switch", "--create", "feature"]);
    project.commit("A feature");
    let feature = head(&project);
    project.git(&["switch", "--detach", "main"]);
    project.git(&["merge", "--no-ff", "--no-edit", "feature"]);
    let merge = head(&project);
    project.git(&["switch", "main"]);

    let github = Github::connected_to(&project);
    let log = format!(
        "git fetch origin +{merge}:refs/remotes/pull/7/merge\n{}",
        threshold_log()
    );
    let mut run = github.run(1, &feature, Some(Reply::of(log)));
    (run["event"], run["head_branch"]) = (json!("pull_request"), json!("feature"));
    github.serve("/pulls", json!([{ "number": 7 }]));
    github.list(&[&run]);
    watch_once(&project);
    assert_eq!(
        only_defect(&project)["candidates"][0]["proof"]["base_commit"],
        merge
    );
}

#[test]
fn alerts_and_report_artifacts_arrive_and_a_closed_alert_leaves() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let github = Github::connected_to(&project);
    let case = r#"<testsuite><testcase classname="legacy" name="test_old"><failure message="no"/></testcase></testsuite>"#;
    let reports = home.folder("reports", &[("junit.xml", case)]);
    reports.succeed("python3", &["-m", "zipfile", "-c", "all.zip", "junit.xml"]);
    github.list(&[&github.run(
        1,
        &head(&project),
        Some(Reply::of("fatal: write error: No space left on device\n")),
    )]);
    let artifact =
        json!({ "id": 9, "name": "test-results", "size_in_bytes": 300, "expired": false });
    github.serve(
        "/actions/runs/1/artifacts",
        json!({ "artifacts": [artifact] }),
    );
    github.0.offer_download(
        &format!("{REPOSITORY}/actions/artifacts/9/zip"),
        Reply::of(std::fs::read(reports.path.join("all.zip")).unwrap()),
    );
    let instance = json!({ "location": { "path": "shipping.py", "start_line": 2 }, "message": { "text": "A magic number." } });
    let alert = json!({ "rule": { "id": "py/magic" }, "tool": { "name": "CodeQL" }, "most_recent_instance": instance });
    github.script(
        "/code-scanning/alerts",
        [Reply::json(json!([alert])), Reply::json(json!([]))],
    );
    watch_once(&project);
    let titled = |words: &str| {
        defects(&project)
            .into_iter()
            .find(|it| it["title"].as_str().unwrap().contains(words))
            .unwrap()
    };
    assert_eq!(defects(&project).len(), 2);
    assert_eq!(titled("test_old")["reproduction"], "not_reproduced");
    assert_says(&titled("py/magic")["search"], "CodeQL is not connected");
    watch_once(&project);
    assert_eq!(titled("py/magic")["status"], "obsolete");
}

#[test]
fn trouble_shows_in_the_health_and_a_long_limit_outlasts_a_restart() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let github = Github::connected_to(&project);
    let refused = project.error(&["connect", "github", "acme/other", "--url", &github.0.url]);
    assert_says(&refused, "GH_ENTERPRISE_TOKEN");

    github.script(
        "/actions/runs",
        [Reply::status(403).with("retry-after", "3600")],
    );
    answer(&mut project.darner_command(&["watch", "--once"]), &[1]);
    assert_eq!(
        only_source(&project)["health"]["last_error"]["code"],
        "rate_limited"
    );
    let requests = github.0.heard("/actions/runs").len();
    watch_once(&project);
    assert_eq!(github.0.heard("/actions/runs").len(), requests);
    project.json(&["disconnect", id(&only_source(&project))]);
    assert_eq!(project.json(&["sources"])["sources"], json!([]));
}

#[test]
fn a_forks_report_brings_no_code_along() {
    let home = Home::new();
    let project = shop(&home, &[("rates.py", "import os\n")]);
    let github = Github::connected_to(&project);
    let report = project
        .run("ruff", &["check", "--no-cache", "--output-format=sarif"])
        .stdout;
    assert!(String::from_utf8_lossy(&report).contains("replacements"));
    let mut run = github.run(1, &head(&project), Some(Reply::of(report)));
    run["head_repository"] = json!({ "full_name": "guest/shop" });
    github.serve("/pulls", json!([{ "number": 7 }]));
    github.list(&[&run]);
    assert!(
        project
            .darner(&["watch", "--once"])
            .contains("needs consent")
    );
    assert_eq!(only_defect(&project)["failure"]["fixes"], json!([]));
}
