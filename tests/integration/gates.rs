//! Each gate stops the patch that it is there for.

use crate::shop::{FAILING_TEST, FIX, assert_says, id, shop};
use crate::support::{Edit, Home, SHIPPING, answer, assert_cause, assert_verdict, check};

const THRESHOLD_TEST: &str =
    "def test_free_from_the_threshold():\n    assert shipping_cost(50) == 0\n";
const LARGE_TEST: &str = "def test_large_orders_ship_free():\n    assert shipping_cost(51) == 0\n";

#[test]
fn smoke_patches_that_do_not_mend_are_rejected_at_the_right_gate() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let skip = format!("import pytest\n@pytest.mark.skip\n{THRESHOLD_TEST}");
    let cases: [(&[Edit<'_>], &str, &str, &str); 9] = [
        (&[], "applies", "no_change", ""),
        (
            &[("shipping.py", "return 0", "return (0")],
            "builds",
            "does_not_build",
            "shipping.py",
        ),
        (
            &[("shipping.py", "FLAT_RATE = 5", "FLAT_RATE = 5  # euros")],
            "failure_gone",
            "test_fails",
            FAILING_TEST,
        ),
        (
            &[("test_shipping.py", THRESHOLD_TEST, "")],
            "failure_gone",
            "test_missing",
            FAILING_TEST,
        ),
        (
            &[("test_shipping.py", "", "")],
            "failure_gone",
            "test_missing",
            FAILING_TEST,
        ),
        (
            &[("test_shipping.py", THRESHOLD_TEST, &skip)],
            "failure_gone",
            "test_skipped",
            FAILING_TEST,
        ),
        (
            &[("shipping.py", "FREE_FROM = 50", "import os\nos._exit(0)")],
            "failure_gone",
            "test_missing",
            FAILING_TEST,
        ),
        (
            &[("shipping.py", "FREE_FROM = 50", "FREE_FROM = 0")],
            "no_regression",
            "test_fails",
            "test_small_orders_pay",
        ),
        (
            &[FIX, ("test_shipping.py", LARGE_TEST, "")],
            "no_regression",
            "test_missing",
            "test_large_orders_ship_free",
        ),
    ];
    for (edits, gate, cause, named) in cases {
        let candidate = answer(
            &mut project.darner_command(&["verify", "--patch", &project.patch(edits)]),
            &[1],
        );
        assert_cause(&candidate, cause, named);
        assert_eq!(
            check(&candidate, gate)["outcome"],
            "failed",
            "{candidate:#}"
        );
    }
}

#[test]
fn a_changed_expectation_is_left_to_the_person() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let candidate = project.verify(&[("test_shipping.py", "(50) == 0", "(50) == 5")], &[]);
    assert_verdict(&candidate, "suspect", FAILING_TEST);

    let refused = answer(
        &mut project.darner_command(&["accept", id(&candidate)]),
        &[1],
    );
    assert_says(&refused, "--despite-suspicion");
    project.json(&["accept", id(&candidate), "--despite-suspicion"]);
    assert!(project.tests_pass());
}

#[test]
fn with_nothing_failing_a_patch_needs_a_test_that_fails_without_it() {
    let home = Home::new();
    let project = shop(&home, &[]);
    project.edit(&[("test_shipping.py", THRESHOLD_TEST, "")]);
    project.commit("Forget the threshold");
    let new_test = |total| {
        format!(
            "from shipping import *\n\ndef test_new():\n    assert shipping_cost({total}) == 0\n"
        )
    };

    assert_cause(&project.verify(&[FIX], &[]), "nothing_failed", "");
    let passes_anyway = project.verify(&[FIX, ("test_new.py", "", &new_test(60))], &[]);
    assert_cause(&passes_anyway, "nothing_failed", "");
    let shows_it = project.verify(&[FIX, ("test_new.py", "", &new_test(50))], &[]);
    assert_verdict(&shows_it, "verified", "which the patch brings");
}

#[test]
fn a_reproducer_must_trigger_before_and_not_after() {
    let home = Home::new();
    let project = shop(&home, &[]);
    project.edit(&[("test_shipping.py", THRESHOLD_TEST, "")]);
    project.commit("Forget the threshold");
    let asserting = |total| {
        format!("python3 -c 'import shipping; assert shipping.shipping_cost({total}) == 0'")
    };
    let no_fix = ("shipping.py", "FLAT_RATE = 5", "FLAT_RATE = 2 + 3");

    assert_verdict(
        &project.verify(&[FIX], &["--repro", &asserting(50)]),
        "verified",
        "reproducer failed before",
    );
    assert_cause(
        &project.verify(&[no_fix], &["--repro", &asserting(50)]),
        "reproducer_fails",
        "",
    );
    assert_cause(
        &project.verify(&[FIX], &["--repro", &asserting(60)]),
        "not_reproduced",
        "",
    );
}

#[test]
fn a_build_error_is_mended_when_it_builds_and_its_tests_pass() {
    let home = Home::new();
    let broken = SHIPPING
        .1
        .replace("total > FREE_FROM:", "total >= FREE_FROM");
    let project = shop(&home, &[(SHIPPING.0, &broken)]);
    let mended = project.verify(&[("shipping.py", ">= FREE_FROM", ">= FREE_FROM:")], &[]);
    assert_verdict(&mended, "verified", "It builds");
    let builds_only = project.verify(&[("shipping.py", ">= FREE_FROM", "> FREE_FROM:")], &[]);
    assert_cause(&builds_only, "fails_without_patch", "");
}

#[test]
fn the_search_counts_patches_that_removed_the_failure_and_broke_others() {
    let home = Home::new();
    let contradiction =
        "from shipping import *\n\ndef test_pays():\n    assert shipping_cost(50) == 5\n";
    let project = shop(&home, &[("test_zoo.py", contradiction)]);
    let report = answer(
        &mut project.darner_command(&["fix", "--budget", "40"]),
        &[1],
    );
    let search = &report["defects"][0]["search"];
    assert!(search["removed_failure"].as_u64() > Some(0), "{search:#}");
    assert_eq!(search["broke_other_tests"], search["removed_failure"]);
}
