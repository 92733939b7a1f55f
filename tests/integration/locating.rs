//! `darner locate` with history, and what `darner context` shows.

use serde_json::{Value, json};

use crate::shop::{FIX, assert_says, contents, id, shop};
use crate::support::{Home, Project, assert_error};

const BREAK: (&str, &str, &str) = (FIX.0, FIX.2, FIX.1);

/// A shop whose tests pass, and that commit's id.
fn green_shop(home: &Home) -> (Project<'_>, String) {
    let project = shop(home, &[]);
    project.edit(&[FIX]);
    project.commit("Ship free from 50");
    let green = project.git(&["rev-parse", "HEAD"]);
    (project, green)
}

fn breakage(location: &Value) -> (&Value, &Value) {
    (
        &location["breakage"]["commit"],
        &location["breakage"]["among"],
    )
}

#[test]
fn bisecting_from_a_remembered_green_commit_names_the_one_that_broke_it() {
    let home = Home::new();
    let (project, green) = green_shop(&home);
    project.json(&["fix"]);
    project.commit("One");
    project.edit(&[("shipping.py", "FLAT_RATE = 5", "FLAT_RATE = = 5")]);
    project.commit("Cannot be run");
    project.edit(&[("shipping.py", "= = 5", "= 5")]);
    project.commit("Fix the typo");
    project.git(&["switch", "--create", "side"]);
    project.edit(&[BREAK]);
    project.commit("Tidy the threshold");
    let culprit = project.git(&["rev-parse", "HEAD"]);
    project.commit("More on the side");
    project.git(&["switch", "main"]);
    project.edit(&[(
        "shipping.py",
        "FREE_FROM = 50",
        "# Moves the lines.\nFREE_FROM = 50",
    )]);
    project.commit("Add a remark");
    project.git(&["merge", "--no-ff", "--no-edit", "side"]);
    let before = contents(&project);

    let location = project.json(&["locate"]);
    assert_eq!(breakage(&location), (&json!(culprit), &json!(1)));
    assert_says(&location["breakage"]["detail"], "Tidy the threshold");
    let best = &location["suspects"][0];
    assert_says(&best["reasons"], "brought the failure touched line 7");
    assert_eq!(best["lines"][0]["line"], 7);
    assert_eq!(contents(&project), before);

    let red = project.json(&["locate", "--green", &culprit]);
    assert_eq!(red["breakage"], Value::Null);
    assert_error(
        &project.error(&["locate", "--green", "nonsense"]),
        "bad_input",
        "nonsense",
    );
    let context = project.json(&["context", "--green", &green]);
    assert_says(
        &context["defects"][0]["prompt"],
        "-    if total >= FREE_FROM",
    );
}

#[test]
fn a_shallow_clone_is_bisected_past_another_failure_and_before_the_test_was_written() {
    let home = Home::new();
    let (origin, _) = green_shop(&home);
    let tests = origin.read("test_shipping.py");
    origin.edit(&[("test_shipping.py", "test_free_from_the_threshold", "unused")]);
    origin.commit("Green");
    origin.edit(&[("shipping.py", "total >=", "totl >=")]);
    origin.write("test_shipping.py", &tests);
    origin.commit("A typo");
    origin.edit(&[
        ("shipping.py", "totl", "total"),
        ("test_shipping.py", "test_free_from_the_threshold", "unused"),
    ]);
    origin.commit("Mend the typo");
    origin.edit(&[BREAK]);
    origin.commit("The culprit");
    origin.write("test_shipping.py", &tests);
    origin.commit("Show it");
    let clone = home.folder("clone", &[]);
    clone.git(&[
        "clone",
        "--depth=5",
        &format!("file://{}", origin.path.display()),
        ".",
    ]);

    let location = clone.json(&["locate", "--green", "HEAD~4"]);
    assert_says(&location["breakage"]["detail"], "The culprit");
}

#[test]
fn uncommitted_work_is_named_and_a_trace_is_located_with_nothing_run() {
    let home = Home::new();
    let (project, green) = green_shop(&home);
    project.edit(&[BREAK]);
    let location = project.json(&["locate"]);
    assert_eq!(breakage(&location), (&Value::Null, &json!(1)));
    assert_says(
        &location["suspects"][0]["reasons"],
        "is the first to return the wrong value",
    );

    project.write("darner.toml", "test = 'false'");
    let trace = "Traceback (most recent call last):\n  File \"/srv/shipping.py\", line 6, in shipping_cost\n    if total > FREE_FROM:\nTypeError: no\n";
    let logs = home.folder("logs", &[("trace.txt", trace)]);
    let trace = logs.path.join("trace.txt").display().to_string();
    let best = &project.json(&["locate", "--from", &trace, "--green", &green])["suspects"][0];
    assert_eq!(best["function"], "shipping_cost");
    assert_says(
        &best["reasons"],
        "Line 6 has changed since the last green commit",
    );
}

#[test]
fn withheld_paths_stay_out_of_the_prompt_until_they_are_released() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let prompt = |arguments: &[&str]| project.json(arguments)["defects"][0]["prompt"].to_string();
    let defect = project.json(&["fix"])["defects"][0].take();
    assert!(prompt(&["context", id(&defect)]).contains("if total > FREE_FROM"));

    project.json(&["withhold", "/ship*.py"]);
    project.json(&["allow", "--reset"]);
    let shown = prompt(&["context", id(&defect)]);
    assert!(
        !shown.contains("FREE_FROM") && shown.contains("def test_free_from"),
        "{shown}"
    );
    assert!(
        project
            .darner(&["context", id(&defect)])
            .contains("Withheld: shipping.py (suspect 1)")
    );

    assert_eq!(
        project.json(&["withhold", "--remove", "/ship*.py"])["withheld"],
        json!([])
    );
    project.write("darner.toml", "withhold = ['shipping.py']");
    assert!(!prompt(&["context", id(&defect)]).contains("FREE_FROM"));
    assert_says(
        &project.error(&["withhold", "--remove", "shipping.py"]),
        "darner.toml",
    );
}

#[test]
fn the_baselines_own_run_measures_the_lines() {
    let home = Home::new();
    let found = crate::shop::shop(&home, &[]).json(&["locate"]);
    let evidence = found["suspects"][0].to_string();
    assert!(
        evidence.contains("1 failing test and 1 passing"),
        "{evidence}"
    );
    // The suite, and then the failing test: once as it is, and once followed closely.
    assert_eq!(home.starts_of(" -m pytest"), 1);
    assert_eq!(home.starts_of("darner_quick"), 2);
}

#[test]
fn a_test_that_fails_only_while_lines_are_measured_is_no_defect() {
    let picky = "import sys\n\ndef test_picky():\n    assert sys.gettrace() is None\n";
    let home = Home::new();
    let project = crate::shop::shop(&home, &[("test_picky.py", picky)]);
    let defects = project.json(&["fix", "--budget", "8"])["defects"].take();
    assert_eq!(defects.as_array().unwrap().len(), 1, "{defects:#}");
    assert!(!defects[0]["tests"].to_string().contains("picky"));
}
