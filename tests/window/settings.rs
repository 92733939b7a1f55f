//! Everything is set in the window, with no file to edit.

use crate::support::{CONTROL, ENTER, Home, SHIPPING, SHIPPING_TESTS, Window};

#[test]
fn budgets_risk_and_commands_are_set_and_the_caches_deleted() {
    let home = Home::new();
    let project = home.project(
        "shop",
        &[
            SHIPPING,
            SHIPPING_TESTS,
            (".github/workflows/ci.yml", "on: push\n"),
        ],
    );
    let candidate = project.verify(&[(SHIPPING.0, "total >", "total >=")], &[]);
    let window = Window::open(&home);
    let enter = |key: &str, text: &str| {
        window.click(&format!("input[name='{key}']"));
        window.press(&[CONTROL, 'a']);
        window.type_text(&format!("{text}{ENTER}"));
    };

    window.go_to(',');
    enter("caps.day_cost", "2,50");
    window.sees(".toasts", "Saved");
    enter("risk.auto_below", "0.9");
    window.sees("[role=alert]", "Nothing was changed");
    window.photograph("settings");
    enter("risk.auto_below", "0");
    window.sees_no("[role=alert]");
    window.sees_no(".settings footer");
    assert!(project.darner(&["settings"]).contains("2.5 "));
    assert_eq!(
        project.json(&["show", candidate["id"].as_str().unwrap()])["risk"]["route"],
        "confirm"
    );

    window.click_action("cleanUp");
    window.sees(".dialog", "snapshots");
    window.photograph("free-disk-space");
    window.click(".dialog [type=submit]");
    window.sees(".toasts", "Freed");
    window.sees("[aria-label='Disk use']", "dependencies0.0 MB");
    window.click_action("doctor");
    window.sees(".checkups", "git version");
    window.evaluate(
        "document.querySelector('.item-body').scrollTop = 1e9",
        serde_json::json!([]),
    );
    window.photograph("disk");

    window.click_action("goToRepositories");
    window.sees(".detected", "GitHub Actions");
    window.click_action("setCommands");
    window.sees(".dialog", "Test command");
    window.photograph("commands");
    enter("commands.test", "python3 -m pytest -x");
    window.sees(".detected", "pytest -x");
    window.sees_no(".dialog");
    window.click_action("goToQueue");
    window.sees(".review .notice", "stale");

    window.go_to('r');
    window.await_checklist();
    window.click_action("removeRepository");
    window.sees(".dialog", "Remove shop?");
    window.photograph("remove-repository");
    window.click(".dialog [type=submit]");
    window.sees(".welcome", "sample");
}
