//! Where an accepted patch can go, and that it goes there once.

use super::{commits, is_mended, refused};
use crate::shop::{FIX, assert_says, id, quick_shop, verified_fix};
use crate::support::{Home, assert_error, assert_verdict};

#[test]
fn each_destination_gets_the_patch_and_undo_takes_it_back() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let id = &verified_fix(&project);
    let undo = || {
        assert_eq!(
            project.json(&["undo", id])["undone"]["decision"],
            "accepted"
        );
        assert_eq!(
            project.json(&["queue"])["defects"][0]["status"],
            "needs_review"
        );
        assert_eq!(
            (commits(&project), is_mended(&project)),
            ("1".to_owned(), false)
        );
        assert_eq!(project.git(&["status", "--porcelain"]), "");
    };

    project.json(&["accept", id, "--working-tree"]);
    assert_eq!(project.git(&["status", "--porcelain"]), "M shipping.py");
    undo();

    project.git(&["branch", "taken"]);
    assert_says(
        &refused(&project, &["accept", id, "--branch", "taken"]),
        "already",
    );
    assert_error(
        &refused(&project, &["accept", id, "--branch", "a..b"]),
        "bad_input",
        "a..b",
    );
    project.json(&["accept", id, "--branch", "mend", "-m", "Ship 50 free"]);
    assert_eq!(
        project.git(&["log", "--format=%s", "main..mend"]),
        "Ship 50 free"
    );
    assert!(!is_mended(&project));
    undo();
    assert_eq!(project.git(&["branch", "--list", "mend"]), "");
    project.json(&["accept", "--branch", id]);
    assert_ne!(project.git(&["branch", "--list", "darner/*"]), "");
    undo();

    assert_says(
        &refused(&project, &["accept", id, "--output", "shipping.py"]),
        "exists",
    );
    project.json(&["accept", id, "--output", "../fix.diff"]);
    project.git(&["apply", "--check", "../fix.diff"]);
    undo();

    project.json(&["accept", id]);
    assert!(
        project
            .git(&["log", "-1"])
            .contains("Risk: 0.00, route auto.")
    );
    undo();
    assert_eq!(project.darner(&["export"]), "");
}

#[test]
fn a_base_that_moved_onto_the_same_lines_changes_nothing() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let id = &verified_fix(&project);
    project.edit(&[(FIX.0, FIX.1, "total > 60")]);
    project.commit("Raise the threshold");
    assert_error(
        &refused(&project, &["accept", id, "--override"]),
        "stale",
        "search_again",
    );
}

#[test]
fn a_patch_that_is_not_verified_takes_an_override_which_is_recorded() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let candidate = project.verify(&[(FIX.0, FIX.1, "total > 40")], &[]);
    assert_verdict(&candidate, "rejected", "");
    assert_eq!(candidate["risk"]["route"], "review");
    assert_says(
        &refused(&project, &["accept", id(&candidate), "--despite-suspicion"]),
        "--override",
    );

    assert_eq!(
        project.json(&["accept", id(&candidate), "--override"])["overrode"],
        "rejected"
    );
    assert!(
        project
            .git(&["log", "-1"])
            .contains("Accepted although not verified")
    );
    assert!(
        project
            .darner(&["export"])
            .contains(r#""overrode":"rejected""#)
    );
}

#[test]
fn an_edit_is_proven_as_a_candidate_of_its_own_and_both_are_exported() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let original = &verified_fix(&project);
    assert_error(
        &refused(
            &project,
            &["edit", original, "--patch", &project.patch(&[FIX])],
        ),
        "patch_refused",
        "",
    );
    project.git(&[
        "config",
        "core.editor",
        r"sed -i 's/total >= FREE_FROM:/FREE_FROM <= total:\n+        # 50 counts./'",
    ]);

    let edited = project.json(&["edit", original]);
    assert_verdict(&edited, "verified", "threshold");
    project.json(&["accept", id(&edited)]);
    assert!(project.read(FIX.0).contains("# 50 counts."));
    let case: serde_json::Value = serde_json::from_str(&project.darner(&["export"])).unwrap();
    assert_eq!(case["revises"], *original);
    assert_says(&case["original_diff"], FIX.2);
    assert_says(&case["diff"], "FREE_FROM <= total");
}
