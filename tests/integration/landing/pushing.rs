//! `darner push` publishes an accepted patch, and nothing else unasked.

use serde_json::json;

use super::{hook, shop_with_a_fix};
use crate::intake::requests::connect;
use crate::intake::service::Service;
use crate::members::{SHIPPING_FIX, STOCK_FIX, member, remote};
use crate::shop::{assert_says, id};
use crate::support::{Home, Project};

fn is_unpushed(project: &Project<'_>, patch: &str) -> bool {
    let patch = project.json(&["show", patch]);
    project.json(&["show", patch["defect_id"].as_str().unwrap()])["is_unpushed"] == true
}

#[test]
fn a_teammate_sees_that_an_accepted_patch_is_not_pushed_until_it_is() {
    let (home, their_home) = (Home::new(), Home::new());
    let origin = remote(&home, &[]);
    let (ours, theirs) = (
        member(&home, &origin, "one"),
        member(&their_home, &origin, "two"),
    );
    let exchange = || [&ours, &theirs].map(|it| it.json(&["sync"]));
    let published = || ours.git(&["-C", &origin, "rev-parse", "main"]);
    let patch = ours.verify(&[SHIPPING_FIX], &[]);
    let patch = id(&patch);
    assert_says(&ours.error(&["push", patch]), "no commit");

    let before = published();
    ours.commit("Private notes");
    ours.json(&["accept", patch]);
    let commit = ours.git(&["rev-parse", "HEAD"]);
    ours.commit("Later work");
    exchange();
    assert!(is_unpushed(&ours, patch) && is_unpushed(&theirs, patch));
    assert!(theirs.darner(&["queue", "--all"]).contains("not pushed"));
    assert_says(&ours.json(&["push", patch])["error"], "Private notes");
    assert_eq!(published(), before);

    assert_eq!(
        ours.json(&["push", patch, "--with-earlier-commits"])["commits"],
        2
    );
    assert_eq!(published(), commit);
    exchange();
    assert!(!is_unpushed(&ours, patch) && !is_unpushed(&theirs, patch));

    // A push with git counts too.
    let other = ours.verify(&[STOCK_FIX], &[]);
    ours.json(&["accept", id(&other)]);
    assert!(is_unpushed(&ours, id(&other)));
    ours.git(&["push"]);
    exchange();
    assert!(!is_unpushed(&theirs, id(&other)));
}

#[test]
fn a_request_for_a_commit_on_the_default_branch_leaves_that_branch_alone() {
    let (home, github) = (Home::new(), Service::start());
    let (project, patch) = shop_with_a_fix(&home);
    let path = |rest: &str| format!("/api/v3/repos/acme/shop{rest}");
    github.serve(&path(""), json!({ "default_branch": "main" }));
    github.serve(&path("/actions/runs"), json!({ "workflow_runs": [] }));
    github.serve(&path("/pulls"), json!([]));
    let request = json!({ "number": 7, "html_url": "https://git.example/pull/7", "state": "open" });
    github.serve(&format!("POST {}", path("/pulls")), request);
    let origin = connect(&project, &github.url, "github");
    let before = origin.git(&["rev-parse", "main"]);
    project.json(&["accept", &patch]);

    // A hook that calls the patched file would run it outside the sandbox.
    hook(&project, "pre-push", "python3 shipping.py && touch ../ran");
    assert_says(&project.json(&["push", &patch, "--pr"]), "changes_hooks");
    let pushed = project.json(&["push", &patch, "--pr", "--no-verify"]);
    assert_eq!(pushed["request"]["url"], "https://git.example/pull/7");
    assert!(!home.path().join("ran").exists());
    assert_eq!(origin.git(&["rev-parse", "main"]), before);
    assert_eq!(
        origin.git(&["rev-parse", pushed["branch"].as_str().unwrap()]),
        project.git(&["rev-parse", "HEAD"])
    );
    assert!(!is_unpushed(&project, &patch));
}
