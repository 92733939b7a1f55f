//! `parse`, `import` and `fix --from`.

use std::fs::File;

use serde_json::json;

use super::{GREEN_LOG, defects, only_defect, red_log, threshold_log, trace, watch_once};
use crate::shop::{FAILING_TEST, assert_says, shop, verified_fix};
use crate::support::{Home, answer, assert_verdict};

#[test]
fn parse_needs_no_repository_and_never_takes_the_unknown_for_green() {
    let home = Home::new();
    let folder = home.folder(
        "logs",
        &[
            ("red", &threshold_log()),
            ("green", GREEN_LOG),
            ("prose", "Dear diary\n"),
        ],
    );
    for (file, status, conclusion) in [
        ("red", 0, "failed"),
        ("green", 0, "green"),
        ("prose", 1, "not_understood"),
    ] {
        let mut parse = folder.darner_command(&["parse", "-"]);
        let reading = answer(
            parse.stdin(File::open(folder.path.join(file)).unwrap()),
            &[status],
        );
        assert_eq!(reading["conclusion"], conclusion);
    }
    assert!(folder.darner(&["parse", "red"]).contains(FAILING_TEST));
    assert_says(&folder.error(&["parse", "absent"]), "absent");
}

#[test]
fn a_log_a_report_and_a_run_here_make_one_defect() {
    let home = Home::new();
    let report = r#"<testsuite><testcase classname="test_shipping" name="test_free_from_the_threshold"><failure message="no"/></testcase></testsuite>"#;
    let project = shop(
        &home,
        &[
            ("ci.log", &threshold_log()),
            ("junit.xml", report),
            ("prose", "Dear diary\n"),
        ],
    );
    project.json(&["import", "junit.xml"]);
    assert_eq!(
        project.json(&["import", "ci.log"])["defects"][0]["status"],
        "queued"
    );
    let fixed = project.json(&["fix", "--from", "ci.log"]);
    assert_verdict(
        &fixed["defects"][0]["candidates"][0],
        "verified",
        FAILING_TEST,
    );
    assert_eq!(only_defect(&project)["count"], 3);
    assert_says(
        &project.error(&["fix", "--from", "prose"]),
        "not understood",
    );
}

#[test]
fn tests_that_one_patch_mends_become_one_defect() {
    let home = Home::new();
    let more = "from shipping import shipping_cost\n\n\ndef test_two_orders():\n    assert shipping_cost(25 * 2) == 0\n";
    let log = threshold_log().replace(
        "=== 1 failed",
        "FAILED test_more.py::test_two_orders - assert 5 == 0\n=== 2 failed",
    );
    let project = shop(&home, &[("ci.log", &log), ("test_more.py", more)]);
    project.json(&["import", "ci.log"]);
    assert_eq!(defects(&project).len(), 2);
    watch_once(&project);
    let defect = only_defect(&project);
    assert_eq!(
        defect["tests"],
        json!(["test_more.py::test_two_orders", FAILING_TEST])
    );
    assert_verdict(&defect["candidates"][0], "verified", "");
}

#[test]
fn an_analysers_own_fix_is_proven() {
    let home = Home::new();
    let project = shop(
        &home,
        &[("ruff.toml", ""), ("rates.py", "import os\n\nRATE = 5\n")],
    );
    let report = project
        .run("ruff", &["check", "--no-cache", "--output-format=sarif"])
        .stdout;
    std::fs::write(home.path().join("ruff.sarif"), report).unwrap();
    project.json(&["import", "../ruff.sarif"]);
    watch_once(&project);
    let best = &only_defect(&project)["candidates"][0];
    assert_verdict(best, "verified", "");
    assert_eq!(best["source"], "tool");
}

#[test]
fn an_ambiguous_path_is_named_and_a_failure_that_returns_reopens() {
    let home = Home::new();
    let crash = trace("KeyError", 1).replace("/app/shipping.py", "util.py");
    let project = shop(
        &home,
        &[
            ("a/util.py", "\n"),
            ("b/util.py", "\n"),
            ("app.log", &crash),
        ],
    );
    assert_says(
        &project.json(&["import", "app.log"])["notes"],
        "a/util.py or b/util.py",
    );

    for (log, status) in [
        (red_log(&["test_x"]).as_str(), "queued"),
        (GREEN_LOG, "fixed_elsewhere"),
        (&red_log(&["test_x"]), "queued"),
    ] {
        project.write("ci.log", log);
        project.json(&["import", "ci.log"]);
        let statuses: Vec<_> = defects(&project)
            .into_iter()
            .map(|mut it| it["status"].take())
            .collect();
        assert_eq!(json!(statuses), json!(["queued", status]));
    }
}

#[test]
fn a_fix_that_only_the_report_has_is_proven_too() {
    let home = Home::new();
    let project = shop(&home, &[("ruff.toml", ""), ("rates.py", "RATE = FIVE\n")]);
    let report = project
        .run("ruff", &["check", "--no-cache", "--output-format=json"])
        .stdout;
    let mut report: serde_json::Value = serde_json::from_slice(&report).unwrap();
    let edit = json!({ "content": "5", "location": report[0]["location"], "end_location": report[0]["end_location"] });
    report[0]["fix"] =
        json!({ "message": "Write the number", "applicability": "safe", "edits": [edit] });
    std::fs::write(home.path().join("ruff.json"), report.to_string()).unwrap();
    let best = &project.json(&["fix", "--from", "../ruff.json"])["defects"][0]["candidates"][0];
    assert_verdict(best, "verified", "");
    assert_eq!(best["summary"], "Write the number");
}

#[test]
fn a_patch_lands_on_its_own_branch_and_the_old_log_does_not_undo_it() {
    let home = Home::new();
    let project = shop(&home, &[("ci.log", &threshold_log())]);
    project.json(&["import", "ci.log"]);
    let candidate = verified_fix(&project);
    let feature = home.folder("feature", &[]);
    project.git(&["worktree", "add", "../feature"]);
    assert_eq!(
        feature.json(&["accept", &candidate])["landing"]["branch"],
        "main"
    );
    assert!(project.tests_pass() && !feature.tests_pass());
    project.json(&["import", "ci.log"]);
    assert_eq!(only_defect(&project)["status"], "fixed");
}

#[test]
fn a_failure_on_a_commit_before_the_fix_reopens_nothing() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let import = |log: &str, flags: &[&str]| {
        project.write("../ci.log", log);
        project.json(&[&["import", "../ci.log"], flags].concat());
        only_defect(&project)["status"].take()
    };
    import(&threshold_log(), &[]);
    let candidate = verified_fix(&project);
    project.json(&["accept", &candidate]);
    assert_eq!(import(&threshold_log(), &["--commit", "HEAD~"]), "fixed");
    // With no commit, the test is run here.
    assert_eq!(import(&threshold_log(), &[]), "fixed");
    assert_eq!(project.json(&["landed"])["landed"][0]["state"], "observed");
    project.json(&["import", "../ci.log", "--commit", "HEAD"]);
    assert_ne!(only_defect(&project)["status"], "fixed");
}

#[test]
fn a_log_with_no_commit_reopens_a_defect_that_fails_here_again() {
    let home = Home::new();
    let project = shop(&home, &[]);
    project.json(&["accept", &verified_fix(&project)]);
    project.edit(&[("shipping.py", "FREE_FROM = 50", "FREE_FROM = 51")]);
    project.write("../ci.log", &threshold_log());
    project.json(&["import", "../ci.log"]);
    assert_ne!(only_defect(&project)["status"], "fixed");
}

#[test]
fn a_green_log_says_why_it_closes_nothing_from_another_series() {
    let home = Home::new();
    let project = shop(&home, &[]);
    project.write("../unit.log", &threshold_log());
    project.json(&["import", "../unit.log"]);
    project.write("../nightly.log", GREEN_LOG);
    let imported = project.json(&["import", "../nightly.log"]);
    assert_says(&imported["notes"], "closes no defect");
    assert_ne!(only_defect(&project)["status"], "fixed_elsewhere");
}
