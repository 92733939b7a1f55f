//! Rejecting, undoing, reverting, and the alarms that lead to it.

use serde_json::Value;

use super::{commits, is_mended, refused, shop_with_a_fix, shop_with_an_uncommitted_fault};
use crate::shop::{FIX, assert_says, quick_shop, verified_fix};
use crate::support::{Home, Project, assert_error};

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
fn an_undo_never_takes_away_an_edit_that_the_user_made() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let remark = (FIX.0, "FREE_FROM = 50", "# In euros.\nFREE_FROM = 50");
    let own = project.verify(&[FIX, remark], &[]);
    let own = own["id"].as_str().unwrap();
    // First a part of the patch is in the files, and then all of it.
    for (edit, flags) in [
        (Some(FIX), &[][..]),
        (None, &[]),
        (None, &["--working-tree"]),
    ] {
        project.edit(edit.as_slice());
        project.json(&[&["accept", own], flags].concat());
        if edit.is_some() {
            project.git(&["switch", "--create", "other", "HEAD~"]);
            refused(&project, &["undo", own]);
            project.git(&["switch", "-"]);
        }
        project.json(&["undo", own]);
        assert!(is_mended(&project), "{flags:?}");
        assert_eq!(project.git(&["status", "--short"]).trim(), "M shipping.py");
        assert_eq!(commits(&project), "1");
    }
}

#[test]
fn a_rejection_has_a_category_and_can_be_undone() {
    let home = Home::new();
    let (project, ref id) = shop_with_a_fix(&home);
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
    assert_error(&refused(&project, &["accept", id]), "already_decided", "");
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
        "does not know which commit",
    );
    let alarmed = landed(&project);
    assert_eq!(alarmed["alarm"]["omen"], "new_failure");
    assert_eq!(alarmed["alarm"]["blames_patch"], false);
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
    let (project, ref id) = shop_with_an_uncommitted_fault(&home);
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
    let (project, ref id) = shop_with_a_fix(&home);
    project.json(&["accept", id]);
    project.git(&["branch", "aside"]);
    project.git(&["reset", "--hard", "HEAD^"]);
    assert_eq!(landed(&project)["state"], "observed");
    project.json(&["undo", id]);

    project.json(&["accept", id, "--working-tree"]);
    project.commit("Ship 50 free");
    project.write("draft.txt", "unrelated\n");
    assert_error(
        &refused(&project, &["undo", id]),
        "checkout_conflict",
        "revert",
    );
    assert_eq!(landed(&project)["state"], "observed");
    project.git(&["revert", "--no-edit", "HEAD"]);
    assert_eq!(landed(&project)["alarm"]["omen"], "lines_reverted");
}

/// Imports the log of a run of `tests` outside Darner.
fn import_run(project: &Project<'_>, tests: &str) -> Value {
    project.run(
        "sh",
        &["-c", &format!("python3 -B -m unittest {tests} 2>../ci.log")],
    );
    project.json(&["import", "../ci.log"])
}

#[test]
fn a_good_fix_is_not_blamed_for_a_later_commit_that_fails_the_same_test() {
    let home = Home::new();
    home.settings("[landing]\nnotify = ''\n");
    let project = quick_shop(&home, "shop", &[]);
    project.json(&["auto-merge", "on"]);
    let fix = || project.json(&["fix", "--no-model", "--budget", "120"])["defects"][0].take();
    assert_eq!(fix()["status"], "fixed");
    let suspension = || project.json(&["auto-merge"])["suspended"].take();

    project.commit("Move on");
    project.edit(&[(FIX.0, "FREE_FROM = 50", "FREE_FROM = 51")]);
    project.commit("Raise the limit");
    project.commit("Move on again");
    let notes = import_run(&project, "")["notes"].take();
    assert_says(&notes, "is not the cause");
    assert_says(&notes, "Raise the limit");
    assert_eq!(
        [landed(&project)["alarm"].take(), suspension()],
        [Value::Null, Value::Null]
    );
    assert_eq!(project.json(&["queue"])["defects"][0]["status"], "queued");
}

#[test]
fn an_alarm_of_unknown_cause_is_withdrawn_once_another_commit_is_found() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    project.run("sh", &["-c", "python3 -B -m unittest 2>../old.log"]);
    project.json(&["accept", &verified_fix(&project)]);
    // CI fails where this machine does not.
    project.write("../ci.log", &project.read("../old.log"));
    assert_says(
        &project.json(&["import", "../ci.log", "--commit", "HEAD"])["notes"],
        "does not know which commit",
    );
    assert_eq!(landed(&project)["alarm"]["blames_patch"], false);

    project.edit(&[(FIX.0, "FREE_FROM = 50", "FREE_FROM = 51")]);
    project.commit("Raise the limit");
    let back = project.json(&["fix", "--no-model", "--budget", "1"])["defects"][0].take();
    assert_eq!(back["landed"]["state"], "observed");
    assert_ne!(back["status"], "fixed");
}

#[test]
fn a_patch_is_blamed_for_a_test_that_passes_before_it_and_fails_with_it() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    project.json(&["accept", &verified_fix(&project)]);
    let add_test = |name: &str, total: u32| {
        let test = format!(
            "    def test_{name}(self):\n        self.assertEqual(shipping_cost({total}), 5)\n\n    def test_others"
        );
        project.edit(&[("test_shipping.py", "    def test_others", &test)]);
        project.commit("Add a test");
        import_run(&project, &format!("-k {name}"))["notes"].take()
    };
    assert_says(&add_test("never_passed", 60), "fails before the patch too");
    assert_eq!(landed(&project)["state"], "observed");
    assert_says(&add_test("fifty_pays", 50), "darner revert");
    assert_eq!(landed(&project)["alarm"]["blames_patch"], true);
}

#[test]
fn a_patch_is_not_blamed_for_later_code_that_relies_on_the_bug() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    project.json(&["accept", &verified_fix(&project)]);
    let label = "def label(total):\n    return shipping_cost(total + 1)\n\n\ndef shipping_cost";
    let test =
        "    def test_label(self):\n        self.assertEqual(label(49), 5)\n\n    def test_others";
    project.edit(&[
        (FIX.0, "def shipping_cost", label),
        (
            "test_shipping.py",
            "import shipping_cost",
            "import label, shipping_cost",
        ),
        ("test_shipping.py", "    def test_others", test),
    ]);
    project.commit("Add a label");
    assert_says(
        &import_run(&project, "-k label")["notes"],
        "Either of the two may be wrong",
    );
    assert!(!project.darner(&["landed"]).contains("darner revert"));
}
