//! Pull requests and merge requests, against scripted hosts and a real remote.

use serde_json::{Value, json};

use super::service::{Reply, Service};
use super::{only_defect, watch_once};
use crate::shop::{assert_says, quick_shop, verified_fix};
use crate::support::{Home, Project, answer};

/// Gives the remote that pushes go to.
pub(crate) fn connect<'a>(project: &Project<'a>, url: &str, service: &str) -> Project<'a> {
    let remote = project.home.folder("remote", &[]);
    remote.git(&["init", "--bare"]);
    project.git(&["remote", "add", "origin", &format!("{url}/acme/shop.git")]);
    project.git(&["remote", "set-url", "--push", "origin", "../remote"]);
    project.git(&["push", "origin", "main"]);
    assert_says(&project.json(&["connect", service]), "acme/shop");
    remote
}

fn sent(host: &Service, method: &str) -> Vec<Value> {
    let body = |heard: &String| serde_json::from_str(heard.split_once('\n').unwrap().1).unwrap();
    host.heard(&format!("{method} /"))
        .iter()
        .map(body)
        .collect()
}

#[test]
fn a_pull_request_is_opened_once_and_its_closing_is_a_rejection() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let id = &verified_fix(&project);
    assert_says(
        &project.json(&["accept", id, "--pr"]),
        "darner connect github",
    );

    let (github, path) = (Service::start(), |rest: &str| {
        format!("/api/v3/repos/acme/shop{rest}")
    });
    github.serve(&path(""), json!({ "default_branch": "main" }));
    github.serve(&path("/actions/runs"), json!({ "workflow_runs": [] }));
    let remote = connect(&project, &github.url, "github");
    project.commit("Private");
    assert_says(&project.json(&["accept", id, "--pr"]), "Push it first");
    project.git(&["reset", "--hard", "HEAD^"]);

    // A hook that calls the patched file would run it outside the sandbox.
    project.write(".git/hooks/pre-push", "#!/bin/sh\npython3 shipping.py\n");
    project.succeed("chmod", &["+x", ".git/hooks/pre-push"]);
    assert_says(&project.json(&["accept", id, "--pr"]), "changes_hooks");
    project.succeed("rm", &[".git/hooks/pre-push"]);
    // The request is for the defect's branch, whichever is checked out.
    project.git(&["switch", "--create", "experiment"]);

    // A push that fails leaves no branch behind.
    remote.write("hooks/pre-receive", "#!/bin/sh\nexit 1\n");
    remote.succeed("chmod", &["+x", "hooks/pre-receive"]);
    assert_says(&project.error(&["accept", id, "--pr"]), "pre-receive");
    assert_eq!(project.git(&["branch", "--list", "darner/*"]), "");
    remote.succeed("rm", &["hooks/pre-receive"]);

    // The request is made, but its answer is lost, and the host does not list it at first.
    let request = |state| json!({ "number": 7, "html_url": "https://git.example/pull/7", "state": state, "merge_commit_sha": "0" });
    github.script(
        &path("/pulls"),
        [
            Reply::json(json!([])),
            Reply::json(json!([])),
            Reply::json(json!([request("open")])),
        ],
    );
    github.script(&format!("POST {}", path("/pulls")), [Reply::status(502)]);
    let unfinished = answer(&mut project.darner_command(&["accept", id, "--pr"]), &[3]);
    assert_says(&unfinished, "accepting again");
    let landing = project.json(&["accept", id, "--pr"])["landing"].take();
    let [posted] = &sent(&github, "POST")[..] else {
        panic!("not one POST")
    };
    assert_eq!(
        [&posted["head"], &posted["base"]],
        [&landing["branch"], &json!("main")]
    );
    assert_says(&posted["body"], "| Public interface | 0.00 | 0.25 |");
    let body = posted["body"].as_str().unwrap();
    assert!(
        !body
            .split('`')
            .step_by(2)
            .any(|outside| outside.contains("test_threshold")),
        "{body}"
    );
    assert_eq!(
        remote.git(&["rev-parse", landing["branch"].as_str().unwrap()]),
        landing["commit"]
    );
    assert_eq!(project.git(&["diff", "origin/main"]), "");

    github.serve(&format!("PATCH {}", path("/pulls/7")), request("closed"));
    github.serve(&path("/pulls/7"), request("open"));
    project.json(&["undo", id]);
    assert_eq!(sent(&github, "PATCH"), [json!({ "state": "closed" })]);
    project.json(&["accept", id, "--pr"]);

    github.script(
        &path("/pulls/7"),
        ["open", "closed"].map(|it| Reply::json(request(it))),
    );
    for status in ["accepted", "no_fix"] {
        watch_once(&project);
        assert_eq!(only_defect(&project)["status"], status);
    }
    assert_says(
        &only_defect(&project)["candidates"][0]["decision"],
        "closed without being merged",
    );
}

#[test]
fn a_merge_request_is_closed_by_undo_and_its_merge_is_an_acceptance() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let id = &verified_fix(&project);
    let (gitlab, path) = (Service::start(), |rest: &str| {
        format!("/api/v4/projects/acme%2Fshop{rest}")
    });
    gitlab.serve(&path(""), json!({ "default_branch": "main" }));
    for list in ["/pipelines", "/merge_requests"] {
        gitlab.serve(&path(list), json!([]));
    }
    connect(&project, &gitlab.url, "gitlab");
    let mut request = json!({ "iid": 3, "web_url": "https://git.example/3", "state": "opened" });
    gitlab.serve(
        &format!("POST {}", path("/merge_requests")),
        request.clone(),
    );
    for method in ["", "PUT "] {
        gitlab.serve(
            &format!("{method}{}", path("/merge_requests/3")),
            request.clone(),
        );
    }

    let accept = || project.json(&["accept", id, "--merge-request", "--branch", "mend"]);
    let commit = accept()["landing"]["commit"].take();
    assert_eq!(sent(&gitlab, "POST")[0]["source_branch"], "mend");
    project.json(&["undo", id]);
    assert_eq!(sent(&gitlab, "PUT"), [json!({ "state_event": "close" })]);
    assert_eq!(accept()["landing"]["commit"], commit);

    (request["state"], request["merge_user"]) =
        (json!("merged"), json!({ "username": "maintainers" }));
    gitlab.serve(&path("/merge_requests/3"), request);
    watch_once(&project);
    // The merge has not been pulled, which is no revert.
    let landed = &project.json(&["landed"])["landed"][0];
    let acceptance = &landed["acceptance"];
    assert_eq!(
        [
            &landed["state"],
            &acceptance["landing"]["kind"],
            &acceptance["actor"]
        ],
        ["observed", "merged", "maintainers"]
    );
    assert_eq!(project.json(&["metrics"])["adoption"]["of"], 1);
}
