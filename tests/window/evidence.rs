//! Patches of the user's own: set up, verified, doubted and trimmed in the window.

use crate::support::{ENTER, Home, Project, SHIPPING, SHIPPING_TESTS, Window};

fn add(window: &Window, project: &Project<'_>) {
    window.click("input[name=path]");
    window.type_text(&format!("{}{ENTER}", project.path.display()));
    window.sees(".detected", "pytest");
    window.await_checklist();
}

fn verify(window: &Window, patch: &str) {
    window.click_action("runWithOptions");
    window.sees(".dialog", "A patch of your own");
    window.type_text(patch);
    window.photograph("run-options");
    window.click(".dialog [type=submit]");
    window.review_the_result();
}

#[test]
fn a_suspicion_is_marked_in_the_diff_and_accepting_asks_once_more() {
    let home = Home::new();
    let project = home.project("shop", &[SHIPPING, SHIPPING_TESTS]);
    let under_test =
        "if 'pytest' in __import__('sys').modules:\n        total += 0.5\n    if total >";
    let patch = project.patch(&[(SHIPPING.0, "if total >", under_test)]);
    let window = Window::open(&home);
    add(&window, &project);
    verify(&window, &patch);

    window.sees(".line.added + .line-suspicion", "a test is running");
    window.sees("[aria-label='Next steps']", "Search longer");
    window.photograph("suspect");
    window.type_text("d");
    window.sees(".split .line-suspicion", "a test is running");
    window.photograph("suspect-split");
    window.click_action("accept");
    window.sees(".dialog", "shipping.py:6");
    window.photograph("accept-suspect");
    assert_eq!(project.git(&["rev-list", "--count", "HEAD"]), "1");
    window.click(".dialog [type=submit]");
    window.sees(".toasts", "Accepted");
    assert!(project.git(&["log", "-1"]).contains("although suspect"));
}

#[test]
fn a_repository_is_set_up_and_the_smaller_patch_is_chosen() {
    let home = Home::new();
    let project = home.project("shop", &[SHIPPING, SHIPPING_TESTS]);
    let patch = project.patch(&[
        (SHIPPING.0, "total >", "total >="),
        (SHIPPING.0, "FLAT_RATE = 5", "FLAT_RATE = 2 + 3"),
    ]);
    let window = Window::open(&home);
    add(&window, &project);

    window.click_action("allow");
    window.sees(".dialog", "Environment variables");
    window.type_text("SHOP_URL, SHOP_USER");
    window.click("[name=experiments]");
    window.photograph("allow");
    window.click(".dialog [type=submit]");
    window.sees(".detected", "SHOP_URL, environment variable SHOP_USER");
    window.sees(".detected", "experiments");
    window.click_action("draftConfig");
    window.sees(".toasts", "darner.toml");
    assert!(project.read("darner.toml").contains("pytest"));
    window.click_action("prepare");
    window.sees(".notice", "dependencies are ready");

    verify(&window, &patch);
    window.sees(
        "[aria-label='How well the tests cover it']",
        "shipping.py:6 is run by 3 tests",
    );
    window.photograph("strength");
    window.click("[name=smaller]");
    window.sees(".diff-file header", "+1");
}
