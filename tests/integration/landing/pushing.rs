//! `darner push` publishes an accepted patch, and nothing else unasked.

use serde_json::json;

use super::{hook, shop_with_a_fix};
use crate::intake::requests::connect;
use crate::intake::service::Service;
use crate::members::{SHIPPING_FIX, STOCK_FIX, clone, member, remote};
use crate::shop::{assert_says, id};
use crate::support::{Home, Project, assert_error};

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
    let push = format!("darner push {}", &patch[..8]);
    for command in [&["accept", patch][..], &["queue"], &["landed"]] {
        assert!(ours.darner(command).contains(&push), "{command:?}");
    }
    let commit = ours.git(&["rev-parse", "HEAD"]);
    ours.commit("Later work");
    exchange();
    assert!(is_unpushed(&ours, patch) && is_unpushed(&theirs, patch));
    assert!(theirs.darner(&["queue", "--all"]).contains("not pushed"));
    // The teammate's files still fail, but that is no news.
    let report = theirs.json(&["fix", "--no-model"]);
    let mut defects = report["defects"].as_array().unwrap().iter();
    let fixed = defects
        .find(|it| it["candidates"][0]["id"] == patch)
        .unwrap();
    assert_eq!(fixed["status"], "fixed");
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
    assert!(!ours.darner(&["queue"]).contains("darner push"));
    exchange();
    assert!(!is_unpushed(&theirs, id(&other)));

    // So does a revert need a push, and the patch that is accepted after it.
    for command in ["revert", "accept"] {
        ours.json(&[command, id(&other)]);
        assert!(is_unpushed(&ours, id(&other)), "{command}");
        assert_eq!(ours.json(&["push", id(&other)])["commits"], 1);
        assert_eq!(published(), ours.git(&["rev-parse", "HEAD"]));
        assert!(!is_unpushed(&ours, id(&other)), "{command}");
    }
}

#[test]
fn nothing_but_the_patch_reaches_a_branch_unasked() {
    let home = Home::new();
    let origin = remote(&home, &[]);
    let project = clone(&home, &origin, "one");
    let before = project.git(&["rev-parse", "HEAD"]);
    project.commit("Work that waits for a review");
    project.git(&["push", "origin", "main:proposal"]);
    let first = project.verify(&[SHIPPING_FIX], &[]);
    project.json(&["accept", id(&first)]);
    let second = project.verify(&[STOCK_FIX], &[]);
    project.json(&["accept", id(&second)]);
    project.write("notes.txt", "Private\n");
    project.git(&["add", "notes.txt"]);
    project.git(&["commit", "--amend", "--no-edit"]);

    let refusal = project.json(&["push", id(&second)]);
    for words in [
        "2 earlier commits",
        "waits for a review",
        "more than the patch",
    ] {
        assert_says(&refusal["error"], words);
    }
    assert_eq!(project.git(&["-C", &origin, "rev-parse", "main"]), before);

    project.git(&["reset", "--hard", "HEAD^"]);
    let third = project.verify(&[(STOCK_FIX.0, STOCK_FIX.1, "-sold + have")], &[]);
    project.json(&["accept", id(&third), "--branch"]);
    project.json(&["push", id(&third), "--with-earlier-commits"]);
    assert_error(
        &project.json(&["undo", id(&third)])["error"],
        "checkout_conflict",
        "revert",
    );
}

#[test]
fn a_request_for_a_commit_on_a_shared_branch_leaves_that_branch_alone() {
    let (home, github) = (Home::new(), Service::start());
    let (project, patch) = shop_with_a_fix(&home);
    let path = |rest: &str| format!("/api/v3/repos/acme/shop{rest}");
    github.serve(&path(""), json!({ "default_branch": "main" }));
    github.serve(&path("/actions/runs"), json!({ "workflow_runs": [] }));
    github.serve(&path("/pulls"), json!([]));
    let request = json!({ "number": 7, "html_url": "https://git.example/pull/7", "state": "open" });
    github.serve(&format!("POST {}", path("/pulls")), request);
    let origin = connect(&project, &github.url, "github");
    project.git(&["switch", "--create", "develop"]);
    project.git(&["push", "origin", "develop"]);
    let before = origin.git(&["rev-parse", "develop"]);
    project.json(&["accept", &patch, "--onto", "develop"]);

    // A hook that calls the patched file would run it outside the sandbox.
    hook(&project, "pre-push", "python3 shipping.py && touch ../ran");
    assert_says(&project.json(&["push", &patch, "--pr"]), "changes_hooks");
    let pushed = project.json(&["push", &patch, "--pr", "--no-verify"]);
    assert_eq!(pushed["request"]["url"], "https://git.example/pull/7");
    assert!(!home.path().join("ran").exists());
    assert_eq!(origin.git(&["rev-parse", "develop"]), before);
    assert!(github.heard("POST /")[0].contains(r#""base":"develop""#));
    assert_eq!(
        origin.git(&["rev-parse", pushed["branch"].as_str().unwrap()]),
        project.git(&["rev-parse", "HEAD"])
    );
    assert!(!is_unpushed(&project, &patch));
}

#[test]
fn a_pass_with_a_patch_that_was_reverted_since_closes_nothing() {
    let (home, their_home) = (Home::new(), Home::new());
    let origin = remote(&home, &[]);
    let (ours, theirs) = (
        member(&home, &origin, "one"),
        member(&their_home, &origin, "two"),
    );
    ours.edit(&[STOCK_FIX]);
    ours.commit("Subtract what was sold");
    let patch = ours.verify(&[SHIPPING_FIX], &[]);
    ours.json(&["accept", id(&patch)]);
    ours.git(&["push"]);
    theirs.git(&["pull"]);
    ours.json(&["revert", id(&patch)]);
    for member in [&ours, &theirs] {
        member.json(&["sync"]);
    }
    assert_eq!(theirs.json(&["fix"])["defects"], json!([]));
    for member in [&theirs, &ours] {
        member.json(&["sync"]);
        assert_eq!(
            member.json(&["queue"])["defects"][0]["id"],
            patch["defect_id"]
        );
    }
}
