use serde_json::{Value, json};

use super::outline;
use crate::cart::{BREAKS_A_TEST, cart};
use crate::intake::service::{Reply, Service};
use crate::models::own_agent;
use crate::shop::{assert_says, contents, id};
use crate::support::{Edit, Home, Project, answer, assert_error};

/// Connects the project, and gives the remote that has its requests' commits.
fn connect<'a>(project: &Project<'a>, host: &Service, service: &str) -> Project<'a> {
    let remote = project.home.folder("remote", &[]);
    remote.git(&["clone", "--quiet", project.path.to_str().unwrap(), "."]);
    remote.git(&["config", "user.name", "Test"]);
    remote.git(&["config", "user.email", "test@example.com"]);
    let url = format!("{}/acme/cart.git", host.url);
    project.git(&["remote", "add", "origin", &url]);
    project.git(&[
        "config",
        &format!("url.{}.insteadOf", remote.path.display()),
        &url,
    ]);
    assert_says(&project.json(&["connect", service]), "acme/cart");
    remote
}

fn push(remote: &Project<'_>, edits: &[Edit<'_>]) -> String {
    remote.edit(edits);
    remote.commit("Change the cart");
    remote.git(&["rev-parse", "HEAD"])
}

fn sent(host: &Service, words: &str) -> Vec<Value> {
    host.heard(words)
        .iter()
        .map(|it| serde_json::from_str(it.split_once('\n').unwrap().1).unwrap())
        .collect()
}

#[test]
fn comments_on_a_pull_request_are_updated_and_never_repeated() {
    let (home, github) = (Home::new(), Service::start());
    let project = cart(&home, &[]);
    let path = |rest: &str| format!("/api/v3/repos/acme/cart{rest}");
    github.serve(&path("/actions/runs"), json!({"workflow_runs": []}));
    github.serve(&path(""), json!({"default_branch": "main"}));
    github.serve(
        "/api/v3/user",
        json!({"id": 1, "user_view_type": "private"}),
    );
    let (remote, base) = (
        connect(&project, &github, "github"),
        project.git(&["rev-parse", "HEAD"]),
    );
    let propose = |head: &str, from: &str| {
        let side =
            |sha: &str, name: &str| json!({"sha": sha, "ref": "main", "repo": {"full_name": name}});
        github.serve(&path("/pulls/7"), json!({"title": "Sum @all", "html_url": "https://git.example/7", "base": side(&base, "acme/cart"), "head": side(head, from)}));
    };
    for list in ["/pulls/7/comments", "/issues/7/comments"] {
        github.serve(&path(list), json!([]));
        github.serve(&format!("POST {}", path(list)), json!({}));
    }
    for item in ["/pulls/comments/11", "/issues/comments/12"] {
        github.serve(&format!("PATCH {}", path(item)), json!({}));
    }
    let (head, before) = (push(&remote, &[BREAKS_A_TEST]), contents(&project));
    propose(&head, "stranger/cart");
    let unrun = project.json(&["review", "--pr", "7"]);
    assert_says(&unrun["gaps"], "--allow-fork");
    assert_says(&unrun["summary"], "Not reviewed");
    own_agent::cast(&project, json!({"turns": []}));
    let asked = &mut project.darner_command(&["review", "--pr", "7", "--allow-fork"]);
    assert_says(&answer(asked, &[1])["gaps"], "never started for a fork");
    assert!(own_agent::noted(&project, "folder").is_empty());
    project.json(&["models", "remove", "mine"]);
    let found = project.json(&["review", "--pr", "7", "--allow-fork", "--comment"]);
    assert_eq!(
        outline(&found["issues"]),
        ["tests confirmed high cart.py:11"]
    );
    assert_eq!(contents(&project), before);
    let [on_line, summary] = &sent(&github, "POST /")[..] else {
        panic!()
    };
    assert_eq!(
        (&on_line["path"], &on_line["line"], &on_line["commit_id"]),
        (&json!("cart.py"), &json!(11), &json!(head))
    );

    let comment =
        |id, author, sent: &Value| json!({"id": id, "user": {"id": author}, "body": sent["body"]});
    github.serve(
        &path("/pulls/7/comments"),
        json!([comment(11, 1, on_line), comment(13, 2, on_line)]),
    );
    github.serve(
        &path("/issues/7/comments"),
        json!([comment(12, 1, summary)]),
    );
    assert_eq!(
        project.json(&["findings", "comment", id(&found)]),
        json!({"created": 0, "updated": 0, "unchanged": 2, "unplaced": 0})
    );
    propose(
        &push(
            &remote,
            &[("cart.py", "FREE_FROM = 50", "FREE_FROM = 50\nFLAT = 5")],
        ),
        "acme/cart",
    );
    assert_error(
        &project.json(&["findings", "comment", id(&found)])["error"],
        "stale",
        "",
    );
    let moved = project.json(&["review", "--pr", "7"]);
    assert_eq!(
        moved["issues"][0]["fingerprint"],
        found["issues"][0]["fingerprint"]
    );

    propose(
        &push(&remote, &[("cart.py", "prices[1:]", "prices[0:]")]),
        "acme/cart",
    );
    project.json(&["review", "--pr", "7", "--comment"]);
    assert_says(&sent(&github, "/pulls/comments/11")[0], "no longer reports");
    assert_says(&sent(&github, "/issues/comments/12")[0], "No finding");
    assert_eq!(
        (
            sent(&github, "POST /").len(),
            sent(&github, "PATCH /").len()
        ),
        (2, 2)
    );
}

#[test]
fn a_finding_on_a_line_that_gitlab_refuses_stays_in_the_summary() {
    let (home, gitlab) = (Home::new(), Service::start());
    let project = cart(&home, &[]);
    let path = |rest: &str| format!("/api/v4/projects/acme%2Fcart{rest}");
    gitlab.serve(&path("/pipelines"), json!([]));
    gitlab.serve("/api/v4/user", json!({"id": 1}));
    let (remote, base) = (
        connect(&project, &gitlab, "gitlab"),
        project.git(&["rev-parse", "HEAD"]),
    );
    let refs =
        json!({"base_sha": base, "start_sha": base, "head_sha": push(&remote, &[BREAKS_A_TEST])});
    gitlab.serve(
        &path("/merge_requests/3"),
        json!({"diff_refs": refs, "source_project_id": 5, "target_project_id": 5}),
    );
    let old = json!({"id": 9, "author": {"id": 1}, "body": "<!-- darner-review summary -->\nOld."});
    gitlab.serve(&path("/merge_requests/3/notes"), json!([old]));
    gitlab.serve(
        &format!("PUT {}", path("/merge_requests/3/notes/9")),
        json!({}),
    );
    gitlab.script(
        &format!("POST {}", path("/merge_requests/3/discussions")),
        [Reply::status(400)],
    );
    let found = project.json(&["review", "--pr", "3"]);
    assert_eq!(
        project.json(&["findings", "comment", id(&found)]),
        json!({"created": 0, "updated": 1, "unchanged": 0, "unplaced": 1})
    );
    assert_eq!(
        sent(&gitlab, "POST /")[0]["position"]["head_sha"],
        refs["head_sha"]
    );
    assert_says(&sent(&gitlab, "PUT /")[0], "` cart.py:11 `");
}
