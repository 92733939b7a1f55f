//! Repairs that are started in the window.

use std::process::Stdio;

use crate::model_server::ModelServer;
use crate::support::{CONTROL, ENTER, ESCAPE, Home, Project, SHIPPING, SHIPPING_TESTS, Window};

fn add(window: &Window, project: &Project) {
    window.click("input[name=path]");
    window.type_text(&format!("{}{ENTER}", project.path.display()));
    window.sees(".detected", "pytest");
}

#[test]
fn smoke_a_failing_repository_gets_a_commit_whose_tests_pass() {
    let home = Home::new();
    let wanted = ("requirements.txt", "no-such-package\n");
    let project = home.project("shop", &[SHIPPING, SHIPPING_TESTS, wanted]);
    let broken_commit = project.git(&["rev-parse", "HEAD"]);
    assert!(!project.tests_pass());

    let window = Window::open(&home);
    add(&window, &project);
    window.sees(".detected", "no-such-package");
    window.photograph("repository");
    window.click_action("startRepair");
    window.go_to('a');
    window.click(".drawer-item header > button");
    window.sees(".events", "Baseline");
    window.sees(".drawer-item", "Finished");
    window.photograph("run-finished");
    window.press(&[ESCAPE]);

    window.review_the_result();
    window.sees("h1", "test_free_from_the_threshold");
    window.sees(".proof", "Verified");
    window.sees("[aria-label=Risk]", "0.00");
    window.sees("[data-gate=failure_gone] tbody", "failedpassed");
    window.sees(".line.added mark", "");
    window.sees(".evidence", "assert shipping_cost(50) == 0");
    for part in [".assessment .sentence", ".line.removed", ".line.added"] {
        assert!(window.fits_at_the_smallest(part), "{part}");
    }
    window.click("[data-gate=failure_gone] td:nth-child(2) button");
    window.sees(".log", "test_free_from_the_threshold");
    window.photograph("log");
    window.press(&[ESCAPE]);
    assert_eq!(project.git(&["rev-parse", "HEAD"]), broken_commit);

    window.click_action("accept");
    window.sees(".review .notice", "Committed as");
    let commit = project.git(&["rev-parse", "HEAD"]);
    window.sees(".review .notice", &format!("{} on main", &commit[..8]));
    window.sees_no("[data-action=accept]");
    window.photograph("accepted");
    assert_eq!(project.git(&["rev-parse", "HEAD^"]), broken_commit);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    assert!(project.tests_pass());
}

#[test]
fn an_edit_of_the_users_is_offered_elsewhere() {
    let home = Home::new();
    let last = |name| format!("def {name}(items):\n    return items[len(items)]\n");
    let project = home.project(
        "lists",
        &[
            ("a.py", &last("last")),
            ("b.py", &last("newest")),
            SHIPPING,
            SHIPPING_TESTS,
        ],
    );
    project.edit(&[("a.py", "len(items)", "len(items) - 1")]);

    let window = Window::open(&home);
    add(&window, &project);
    window.await_checklist();
    window.click_action("findSimilar");
    window.sees(".toasts", "in 1 other place");
    window.go_to('q');
    window.sees("h1", "b.py:2");
    window.sees(".line.added", "len(items) - 1");
    window.sees("[data-action=proveAgain]", "");
    window.photograph("same-edit");
}

#[test]
fn a_run_is_shown_live_and_can_be_cancelled() {
    let home = Home::new();
    let endless = "import time\n\ndef test_endless():\n    time.sleep(3600)\n";
    let project = home.project("endless", &[("test_endless.py", endless)]);

    let window = Window::open(&home);
    add(&window, &project);
    window.type_text("s");
    window.sees(".item-body > .notice[data-tone=busy]", "");
    window.type_text("gqga");
    window.sees(".drawer [aria-label=Running]", "endless");
    window.photograph("run-live");

    window.click(".drawer [name=cancel]");
    window.sees(".drawer-item", "Stopped");
    window.sees_no("[data-action=toggleActivity] .tab-count");
}

#[test]
fn a_secret_file_that_the_tests_need_is_asked_for_once() {
    let home = Home::new();
    let reads = (
        "conftest.py",
        "import pytest\n\n@pytest.fixture(autouse=True)\ndef settings():\n    open('.env').close()\n",
    );
    let project = home.project("shop", &[SHIPPING, SHIPPING_TESTS, reads]);
    project.write(".env", "SHOP_NAME=demo\n");

    let window = Window::open(&home);
    add(&window, &project);
    window.sees("[data-step=tests]", "The tests need something more");
    window.sees(".notice", "The tests need .env");
    window.photograph("repository-trial");
    window.click_action("startRepair");
    window.review_the_result();
    window.sees(".review .notice", "The tests need .env");
    window.photograph("wanted");
    window.click(".notice [name=allow]");
    window.sees(".proof", "Verified");
}

#[test]
fn a_repair_that_cannot_start_says_why() {
    let home = Home::new();
    let project = home.project("notes", &[]);
    project.git(&["rm", "pytest.ini"]);
    project.git(&["commit", "--message", "Have no tests"]);

    let window = Window::open(&home);
    window.click("input[name=path]");
    window.type_text(&format!("{}{ENTER}", project.path.display()));
    window.sees(".section [role=alert]", "test");
    window.photograph("repository-problem");
    window.click_action("startRepair");
    window.sees(".item-body > [role=alert] .notice-title", "test");
    window.photograph("run-failed");
}

#[test]
fn the_sample_is_repaired_and_a_decision_moves_to_the_next_defect() {
    let home = Home::new();
    let window = Window::open(&home);
    window.click_action("trySample");
    window.sees("[aria-label='Needs you'] h2", "4");
    window.sees_no("[data-action=toggleActivity] .tab-count");
    window.click("[aria-label='Needs you'] .row");
    window.sees(".proof", "Verified");
    window.photograph("review");
    window.type_text("fd");
    window.sees(".failure", "Likely causes");
    window.sees(".hunk.split", "");
    window.photograph("review-details");

    let waiting = window.texts("[aria-label='Needs you'] .row-title");
    assert!(waiting.len() > 1, "{waiting:?}");
    window.type_text("j");
    window.sees("h1", &waiting[1]);
    window.type_text("k");
    window.sees("h1", &waiting[0]);
    window.press(&[CONTROL, ENTER]);
    window.sees(".toasts", "Committed as");
    window.sees("[aria-label=Fixed]", &waiting[0]);
    window.sees("h1", &waiting[1]);
}

#[test]
fn the_first_verified_patch_is_on_screen_while_its_search_goes_on() {
    let home = Home::new();
    let tests = "from rate import rate\n\ndef test_rate():\n    assert rate() == 5\n";
    let files = [
        ("rate.py", "def rate():\n    return 4\n"),
        ("test_it.py", tests),
    ];
    let project = home.project("rates", &files);
    let (_server, hold) = ModelServer::holding(&home);
    let mut fix = project.darner_command(&["fix"]);
    let mut fix = (fix.stdout(Stdio::null()).stderr(Stdio::null()).spawn()).unwrap();
    let window = Window::open(&home);
    window.sees(".proof", "Verified");
    window.sees(".review > .notice[data-tone=busy]", "");
    window.photograph("first-patch");

    drop(hold);
    assert!(fix.wait().unwrap().success());
    window.sees(".item-header", "Needs you");
    window.sees_no(".review > .notice[data-tone=busy]");
}
