//! Auto-merge: in shadow, switched on, and suspended.

use serde_json::Value;

use super::{commits, hook, is_mended};
use crate::shop::{FIX, assert_says, id, quick_shop};
use crate::support::{Home, Project, assert_error};

fn fix(project: &Project<'_>) -> Value {
    project.json(&["fix", "--no-model", "--budget", "120"])["defects"][0].take()
}

#[test]
fn smoke_from_shadow_through_a_merge_and_its_recurrence_to_a_revert() {
    let home = Home::new();
    let told = home.path().join("told");
    home.settings(&format!(
        "[landing]\nnotify = 'echo \"$DARNER_MESSAGE\" >> {}'\n",
        told.display()
    ));
    let project = quick_shop(&home, "shop", &[]);
    let best = fix(&project)["candidates"][0].take();
    assert_eq!(best["risk"]["route"], "auto", "{best:#}");
    assert_eq!(commits(&project), "1");
    let trust = project.json(&["auto-merge"]);
    assert_eq!(
        [&trust["classes"][0]["class"], &trust["picks"][0]["fate"]],
        ["test failure, by template", "undecided"]
    );
    project.json(&["reject", id(&best), "--category", "style"]);
    let agreement = &project.json(&["auto-merge"])["classes"][0]["record"]["agreement"];
    assert_eq!([&agreement["count"], &agreement["of"]], [0, 1]);
    assert_eq!(
        project.json(&["auto-merge", "--threshold", "0"])["picks"],
        serde_json::json!([])
    );
    project.json(&["undo", id(&best)]);

    let escaped = home.path().join("escaped");
    let formatter = "sed -i 's/return 0$/return 0  # free/' shipping.py; git add shipping.py";
    hook(
        &project,
        "pre-commit",
        &format!("touch {}; {formatter}", escaped.display()),
    );
    for name in ["post-commit", "reference-transaction"] {
        hook(&project, name, &format!("touch {}", escaped.display()));
    }
    assert_eq!(project.json(&["auto-merge", "on"])["branch"], "main");
    let merged = fix(&project);
    assert_eq!(
        [
            &merged["status"],
            &merged["candidates"][0]["decision"]["by"]
        ],
        ["fixed", "rule"],
        "{merged:#}"
    );
    assert!(is_mended(&project) && project.read(FIX.0).contains("# free") && !escaped.exists());
    let metrics = project.json(&["metrics"]);
    assert_eq!(
        [&metrics["adoption"]["of"], &metrics["auto_merged"]["count"]],
        [0, 1]
    );

    project.succeed("rm", &["-r", ".git/hooks"]);
    // It fails in CI and not here, so the cause stays unknown.
    let case =
        "<testcase classname='test_shipping.Shipping' name='test_threshold'><failure/></testcase>";
    project.write("../junit.xml", &format!("<testsuite>{case}</testsuite>"));
    project.json(&["import", "../junit.xml"]);
    project.edit(&[(FIX.0, "FREE_FROM = 50", "FREE_FROM = 51")]);
    project.commit("Break it again");
    let back = project.json(&["queue"])["defects"][0].take();
    assert_eq!(
        [&back["status"], &back["landed"]["alarm"]["omen"]],
        ["needs_review", "recurred"]
    );
    assert!(
        std::fs::read_to_string(told)
            .unwrap()
            .contains("fails again")
    );
    assert_says(&project.json(&["auto-merge"])["suspended"], "fails again");
    assert_eq!(commits(&project), "3");

    // With the limit at 51, an order of 51 now needs the patch.
    assert_says(&project.json(&["revert", id(&best)]), "test_others");
    project.json(&["revert", id(&best), "--override"]);
    assert!(!is_mended(&project) && project.read(FIX.0).contains("= 51"));
    assert_eq!(project.json(&["metrics"])["revert_rate"]["count"], 1);
    assert_eq!(
        project.json(&["auto-merge", "on"])["suspended"],
        Value::Null
    );
}

#[test]
fn nothing_merges_on_another_branch_past_a_failing_hook_or_while_suspended() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    project.json(&["auto-merge", "on"]);
    project.git(&["switch", "--create", "draft"]);
    assert_says(&fix(&project)["search"]["notes"], "main is not checked out");
    project.git(&["switch", "main"]);
    hook(&project, "commit-msg", "echo No ticket; exit 1");
    assert_says(&fix(&project)["search"]["notes"], "No ticket");
    assert_eq!(commits(&project), "1");

    hook(&project, "commit-msg", "");
    project.json(&["undo", id(&fix(&project)["candidates"][0])]);
    assert_eq!(commits(&project), "1");
    // Another test, so that it is another defect.
    project.edit(&[("test_shipping.py", "test_threshold", "test_limit")]);
    project.commit("Rename a test");
    assert_says(&fix(&project)["search"]["notes"], "suspended");
    assert!(!is_mended(&project));
}

#[test]
fn the_settings_steer_the_route_and_a_job_asks_whoever_is_on_call() {
    let home = Home::new();
    let told = home.path().join("told");
    let project = quick_shop(&home, "shop", &[]);
    home.settings(&format!("[risk]\nauto_below = 0\non_call = 'payments'\n[landing]\nnotify = 'echo $DARNER_TO $DARNER_ID > {}'\n", told.display()));
    project.json(&["auto-merge", "on"]);
    project.json(&["connect", "commits"]);
    let best = project.json(&["watch", "--once"])["defects"][0]["candidates"][0].take();
    assert_eq!(best["risk"]["route"], "confirm");
    assert_eq!(
        std::fs::read_to_string(told).unwrap(),
        format!("payments {}\n", id(&best))
    );
    assert_eq!(commits(&project), "1");

    home.settings("[risk]\nprotected = ['ship*.py']\n");
    assert_eq!(
        project.json(&["show", id(&best)])["risk"]["bars"][0],
        "shipping.py is protected."
    );
    assert_error(
        &project.error(&["auto-merge", "on", "--threshold", "30"]),
        "bad_input",
        "30",
    );
    home.settings("[risk]\nreview_above = 0.1\n");
    assert_says(&project.error(&["fix"]), "[risk]");
    assert_eq!(
        project.json(&["show", id(&best)])["risk"]["route"],
        "review"
    );
}
