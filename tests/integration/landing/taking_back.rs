//! Rejecting, undoing, reverting, and the alarms that lead to it.

use serde_json::Value;

use super::{commits, is_mended, refused};
use crate::shop::{FIX, assert_says, id, quick_shop, verified_fix};
use crate::support::{Home, Project};

fn landed(project: &Project<'_>) -> Value {
    project.json(&["landed"])["landed"][0].take()
}

fn import_crash(project: &Project<'_>, file: &str, error: &str) -> Value {
    let trace = format!(
        "Traceback (most recent call last):\n  File \"/app/{file}\", line 1, in run\n{error}: no\n"
    );
    project.write("../crash.log", &trace);
    project.json(&["import", "../crash.log"])
}

#[test]
fn a_rejection_has_a_category_and_can_be_undone() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let id = &verified_fix(&project);
    for (flags, category, reason) in [
        (
            &["--category", "masks-defect"][..],
            "masks_defect",
            "masks the defect",
        ),
        (&["--reason", "Too broad"], "too_broad", "Too broad"),
        (&["--reason", "ask sales"], "other", "ask sales"),
    ] {
        let decision = project.json(&[&["reject", id], flags].concat());
        assert_eq!(
            [&decision["category"], &decision["reason"]],
            [category, reason]
        );
    }
    for standing in [Some("too_broad"), Some("masks_defect"), None] {
        project.json(&["undo", id]);
        assert_eq!(
            project.json(&["show", id])["decision"]["category"].as_str(),
            standing
        );
    }
    assert_eq!(refused(&project, &["undo", id])["code"], "already_decided");
    let usage = project
        .darner_command(&["reject", id])
        .output()
        .unwrap()
        .stderr;
    assert!(String::from_utf8_lossy(&usage).contains("<--reason <TEXT>|--category"));
}

#[test]
fn a_pushed_commit_is_reverted_and_not_undone() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[("notes.txt", "one\n")]);
    let id = &verified_fix(&project);
    assert_eq!(
        refused(&project, &["revert", id])["code"],
        "already_decided"
    );
    project.json(&["accept", id, "--message", "Ship 50 free"]);
    assert_says(&refused(&project, &["accept", id]), "accepted already, by ");
    project.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    assert_says(&refused(&project, &["undo", id]), "pushed");

    project.write("notes.txt", "two\n");
    assert_eq!(
        project.json(&["revert", id, "--reason", "50 pays"])["decision"],
        "reverted"
    );
    assert_eq!(
        (commits(&project), is_mended(&project)),
        ("3".to_owned(), false)
    );
    assert_eq!(project.git(&["status", "--porcelain"]), "M notes.txt");
    assert_eq!(
        project.git(&["log", "-1", "--format=%s"]),
        "Revert \"Ship 50 free\""
    );
    assert!(
        project
            .darner(&["export"])
            .contains(r#""decision":"reverted""#)
    );
    assert_eq!(
        project.json(&["queue"])["defects"][0]["landed"]["state"],
        "reverted"
    );
    assert_eq!(
        refused(&project, &["revert", id])["code"],
        "already_decided"
    );

    project.json(&["undo", id]);
    assert_eq!(
        (commits(&project), is_mended(&project)),
        ("2".to_owned(), true)
    );
    assert_eq!(
        project.json(&["queue", "--all"])["defects"][0]["status"],
        "fixed"
    );
}

#[test]
fn a_new_failure_in_what_it_touched_or_a_revert_by_hand_raises_an_alarm() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[("other.py", "run()\n")]);
    let id = &verified_fix(&project);
    project.json(&["accept", id]);
    import_crash(&project, "other.py", "KeyError");
    assert_eq!(landed(&project)["state"], "observed");

    home.settings("[landing]\nobserve_days = 0\n");
    import_crash(&project, FIX.0, "TypeError");
    assert_eq!(landed(&project)["state"], "settled");

    home.settings("");
    assert_says(
        &import_crash(&project, FIX.0, "ValueError")["notes"],
        "darner revert",
    );
    let alarmed = landed(&project);
    assert_eq!(alarmed["alarm"]["omen"], "new_failure");
    let status =
        || project.json(&["show", alarmed["defect_id"].as_str().unwrap()])["status"].take();
    assert_eq!(status(), "needs_review");
    assert_eq!(project.json(&["keep", id])["state"], "observed");
    assert_eq!(status(), "fixed");

    project.git(&["revert", "--no-edit", "HEAD"]);
    assert_eq!(landed(&project)["alarm"]["omen"], "lines_reverted");
    assert_eq!(status(), "no_fix");
    let case: Value = serde_json::from_str(&project.darner(&["export"])).unwrap();
    assert_eq!(
        [&case["decision"], &case["label_source"]],
        ["reverted", "rule"]
    );
}

#[test]
fn a_fault_that_was_never_committed_is_not_committed_by_taking_its_patch_back() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    project.edit(&[FIX]);
    project.commit("Ship 50 free");
    project.edit(&[(FIX.0, FIX.2, FIX.1)]);
    project.git(&["diff", "-R", "--output=../back.diff"]);
    let back = project.json(&["verify", "--patch", "../back.diff"]);
    let id = id(&back);
    for way in ["undo", "revert"] {
        assert_eq!(
            project.json(&["accept", id])["landing"]["kind"],
            "working_tree"
        );
        project.json(&[way, id]);
        assert_eq!(
            (commits(&project), is_mended(&project)),
            ("2".to_owned(), false)
        );
    }
}

#[test]
fn a_moved_commit_is_no_revert_and_a_patch_committed_by_hand_is_observed() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let id = &verified_fix(&project);
    project.json(&["accept", id]);
    project.git(&["branch", "aside"]);
    project.git(&["reset", "--hard", "HEAD^"]);
    assert_eq!(landed(&project)["state"], "observed");
    project.json(&["undo", id]);

    project.json(&["accept", id, "--working-tree"]);
    project.commit("Ship 50 free");
    project.write("draft.txt", "unrelated\n");
    assert_says(&refused(&project, &["undo", id]), "committed since");
    assert_eq!(landed(&project)["state"], "observed");
    project.git(&["revert", "--no-edit", "HEAD"]);
    assert_eq!(landed(&project)["alarm"]["omen"], "lines_reverted");
}
