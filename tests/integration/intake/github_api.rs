//! Holds Darner's requests and the scripted GitHub to GitHub's OpenAPI description.

use std::collections::BTreeSet;
use std::io::Seek;
use std::process::Command;

use serde_json::{Value, json};

use super::service::{Reply, Service, minutes_ago};
use super::{defects, only_source, watch_once};
use crate::shop::quick_shop;
use crate::support::{Home, tool};

/// A method, a URL from the API's root and a body. Then the answer's status and body.
pub(crate) type Exchange = (String, String, String, u16, String);

pub(crate) fn disagreements(exchanges: &BTreeSet<Exchange>) -> Vec<String> {
    let mut input = tempfile::tempfile().unwrap();
    serde_json::to_writer(&mut input, exchanges).unwrap();
    input.rewind().unwrap();
    let output = Command::new(tool("rest-api/bin/python"))
        .args(["-c", include_str!("github_api.py")])
        .arg(tool("rest-api/github.json"))
        .stdin(input)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let printed = String::from_utf8(output.stdout).unwrap();
    printed.lines().map(str::to_owned).collect()
}

#[test]
fn each_kind_of_disagreement_is_found() {
    let wrong = [
        ("GET", "/pullz", "", 404, ""),
        ("GET", "/pulls?colour=red", "", 200, "[]"),
        ("GET", "/pulls?state=merged", "", 200, "[]"),
        ("GET", "/pulls/1", "", 200, r#"{"iid": 1}"#),
        ("GET", "/pulls/2", "", 200, r#"{"head": {"sha": 2}}"#),
        ("GET", "/actions/jobs/1/logs", "", 200, "A log."),
        ("POST", "/issues/1/comments", "{}", 201, "{}"),
        (
            "POST",
            "/issues/2/comments",
            r#"{"body": "", "text": ""}"#,
            201,
            "{}",
        ),
    ];
    let exchanges = wrong.map(|(method, path, body, status, answer)| {
        (
            method.into(),
            format!("/repos/acme/shop{path}"),
            body.into(),
            status,
            answer.into(),
        )
    });
    let found = disagreements(&exchanges.into());
    assert_eq!(found.len(), wrong.len(), "{found:#?}");
}

/// The other tests script only the fields that Darner reads.
#[test]
fn githubs_own_example_answers_are_understood() {
    let description = std::fs::read(tool("rest-api/github.json")).unwrap();
    let description: Value = serde_json::from_slice(&description).unwrap();
    let (home, github) = (Home::new(), Service::start());
    let example = |template: &str| {
        let operation =
            &description["paths"][format!("/repos/{{owner}}/{{repo}}{template}")]["get"];
        let examples = &operation["responses"]["200"]["content"]["application/json"]["examples"];
        let first = examples.as_object().unwrap().values().next().unwrap();
        let named = first["$ref"]
            .as_str()
            .and_then(|it| description.pointer(&it[1..]));
        named.unwrap_or(first)["value"].clone()
    };
    // Some examples have fields that their own schemas lack.
    let github = github.unchecked();
    let path = |rest: &str| format!("/api/v3/repos/acme/shop{rest}");
    let project = quick_shop(&home, "shop", &[]);

    let (mut runs, mut jobs) = (
        example("/actions/runs"),
        example("/actions/runs/{run_id}/attempts/{attempt_number}/jobs"),
    );
    let (run, job) = (&mut runs["workflow_runs"][0], &mut jobs["jobs"][0]);
    (run["conclusion"], job["conclusion"]) = (json!("failure"), json!("failure"));
    (run["created_at"], run["run_started_at"]) = (json!(minutes_ago(1)), json!(minutes_ago(1)));
    (run["head_sha"], run["head_repository"]) = (
        json!(project.git(&["rev-parse", "HEAD"])),
        run["repository"].clone(),
    );
    let (of_run, of_job) = (
        format!("/actions/runs/{}", run["id"]),
        format!("/actions/jobs/{}", job["id"]),
    );
    let branch = format!(
        "/api/v3/repos/{}/branches/{}",
        run["repository"]["full_name"].as_str().unwrap(),
        run["head_branch"].as_str().unwrap()
    );
    github.serve(&branch, example("/branches/{branch}"));
    github.serve(&path(""), example(""));
    github.serve(&path(&format!("{of_run}/attempts/1/jobs")), jobs);
    github.serve(
        &path(&format!("{of_run}/artifacts")),
        example("/actions/runs/{run_id}/artifacts"),
    );
    github.script(
        &path(&format!("{of_job}/logs")),
        [Reply::of(super::red_log(&["test_elsewhere"]))],
    );
    github.serve(&path("/actions/runs"), runs);
    let alerts = example("/code-scanning/alerts");
    github.serve(&path("/code-scanning/alerts"), json!([alerts[0]]));

    project.json(&["connect", "github", "acme/shop", "--url", &github.url]);
    watch_once(&project);
    assert_eq!(only_source(&project)["health"]["last_error"], Value::Null);
    let failures = Vec::from_iter(
        defects(&project)
            .into_iter()
            .map(|mut it| it["failure"].take()),
    );
    assert!(
        failures
            .iter()
            .any(|it| it["test"] == "test_shipping.py::test_elsewhere"),
        "{failures:#?}"
    );
    assert!(
        failures
            .iter()
            .any(|it| it["error_type"] == alerts[0]["rule"]["id"]),
        "{failures:#?}"
    );
}
