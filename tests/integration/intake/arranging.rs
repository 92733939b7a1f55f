//! Dismissing, merging and splitting.

use serde_json::json;

use super::{defects, items, jobs, only_defect, red_log, threshold_log, trace, watch_once};
use crate::shop::{FAILING_TEST, assert_says, id, shop, verified_fix};
use crate::support::{Home, assert_error};

#[test]
fn a_dismissed_defect_is_only_counted_until_it_is_reopened() {
    let home = Home::new();
    let project = shop(&home, &[("ci.log", &threshold_log())]);
    project.json(&["import", "ci.log"]);
    let defect = project.json(&["dismiss", id(&only_defect(&project))]);
    project.json(&["import", "ci.log"]);
    assert_eq!(project.json(&["fix"])["tried"], 0);
    let dismissed = only_defect(&project);
    assert_eq!(
        (&dismissed["status"], &dismissed["count"]),
        (&json!("dismissed"), &json!(3))
    );
    assert!(jobs(&project).iter().all(|job| job["state"] != "queued"));

    assert_eq!(project.json(&["reopen", id(&defect)])["status"], "queued");
    assert_error(
        &project.error(&["reopen", id(&defect)]),
        "bad_input",
        "list_queue",
    );
}

#[test]
fn merged_and_split_defects_stay_so_when_they_are_seen_again() {
    let home = Home::new();
    let project = shop(
        &home,
        &[("ci.log", &red_log(&["test_a", "test_b", "test_c"]))],
    );
    let import = || drop(project.json(&["import", "ci.log"]));
    import();
    let parts = defects(&project);
    assert_says(
        &project.error(&["merge", id(&parts[0]), id(&parts[0])]),
        "two different",
    );
    assert_says(&project.error(&["split", id(&parts[0])]), "cannot be split");
    let whole = project.json(&["merge", id(&parts[0]), id(&parts[1]), id(&parts[2])]);
    import();
    assert_eq!(only_defect(&project)["parts"].as_array().unwrap().len(), 3);
    assert_eq!(project.json(&["show", id(&parts[1])])["id"], whole["id"]);

    assert_says(&project.error(&["split", id(&whole), "4"]), "only 3 parts");
    let split = project.json(&["split", id(&whole), "2"]);
    assert_eq!(split["defects"][1]["id"], parts[1]["id"]);
    import();
    assert_eq!(defects(&project).len(), 2);
    assert_eq!(project.json(&["show", id(&parts[1])])["count"], 2);
    assert_eq!(
        jobs(&project)
            .iter()
            .filter(|job| job["state"] == "queued")
            .count(),
        2
    );
}

#[test]
fn a_patch_for_one_part_is_not_verified_for_the_whole() {
    let home = Home::new();
    let other = "def test_other():\n    assert 'a' == 'b'\n";
    let log = threshold_log().replace(
        "=== 1 failed",
        "FAILED test_other.py::test_other - assert 'a' == 'b'\n=== 2 failed",
    );
    let project = shop(&home, &[("test_other.py", other), ("ci.log", &log)]);
    home.settings("[watch]\nbudget = 1\n");
    project.json(&["import", "ci.log"]);
    verified_fix(&project);
    let parts = defects(&project);
    assert_eq!(
        (parts.len(), &parts[0]["title"], &parts[0]["status"]),
        (2, &json!(FAILING_TEST), &json!("needs_review"))
    );
    let whole = project.json(&["merge", id(&parts[0]), id(&parts[1])]);
    assert_eq!(whole["candidates"], json!([]));
    watch_once(&project);
    let whole = only_defect(&project);
    assert_eq!(
        (&whole["status"], &whole["candidates"][0]["verdict"]),
        (&json!("no_fix"), &json!("rejected"))
    );

    // However often they are joined and parted, each gets its own patches back.
    let split = || {
        let back = items(
            project.json(&["split", id(&only_defect(&project))]),
            "defects",
        );
        for part in &parts {
            let back = back.iter().find(|it| it["title"] == part["title"]).unwrap();
            assert_eq!(back["id"], part["id"]);
            assert_eq!(back["candidates"][0]["id"], part["candidates"][0]["id"]);
        }
        assert_eq!(defects(&project).len(), 2);
    };
    split();
    project.json(&["merge", id(&parts[0]), id(&parts[1])]);
    split();
}

#[test]
fn no_part_closes_on_the_proof_of_another() {
    let home = Home::new();
    let log = red_log(&["test_free_from_the_threshold", "test_small_orders_pay"]);
    let project = shop(
        &home,
        &[("ci.log", &log), ("app.log", &trace("KeyError", 6))],
    );
    let tests = items(project.json(&["import", "ci.log"]), "defects");
    let crash = items(project.json(&["import", "app.log"]), "defects").remove(0);
    assert_says(
        &project.error(&["merge", id(&tests[0]), id(&crash)]),
        "different kinds",
    );
    project.json(&["dismiss", id(&crash)]);

    // One of the two passes here.
    project.json(&["merge", id(&tests[0]), id(&tests[1])]);
    watch_once(&project);
    let open = items(project.json(&["queue"]), "defects");
    let listed: Vec<_> = open
        .iter()
        .map(|it| json!([it["tests"], it["status"]]))
        .collect();
    let expected = json!([
        [[FAILING_TEST], "needs_review"],
        [["test_shipping.py::test_small_orders_pay"], "no_fix"]
    ]);
    assert_eq!(json!(listed), expected);
}
