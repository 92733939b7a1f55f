//! Deciding on work that the command line did.

use serde_json::{Value, json};

use crate::support::{CONTROL, ENTER, Home, SHIPPING, SHIPPING_TESTS, Window};

const MARKUP: &str = "<img id=planted src=x onerror=document.title=1><b id=planted>bold</b>";

#[test]
fn command_line_work_appears_and_is_rejected_by_keyboard() {
    let home = Home::new();
    let source = SHIPPING
        .1
        .replace("return 0", &format!("return 0  # {MARKUP}"));
    let tests = SHIPPING_TESTS
        .1
        .replace("(50) == 0", &format!("(50) == 0, '{MARKUP}'"));
    let project = home.project("shop", &[(SHIPPING.0, &source), (SHIPPING_TESTS.0, &tests)]);
    let window = Window::open(&home);
    window.sees(".welcome", "sample");

    project.darner(&["fix", "--no-model"]);
    window.sees("[aria-label='Needs you']", "test_free_from_the_threshold");
    // The patch that was verified first stays in view, and it need not be the best.
    window.sees(".candidates li:first-child", ">=");
    window.type_text("1f");
    window.sees(".proof", "Verified");
    for place in [".failure-message", ".failure .output", ".hunk"] {
        window.sees(place, MARKUP);
    }
    assert_eq!(window.texts("#planted"), [""; 0]);
    assert_eq!(
        window.evaluate("return document.title", json!([])),
        "Darner"
    );

    window.type_text("r");
    window.sees(".objections input:focus", "");
    // Its letters are also keys, which must do nothing in a text field.
    let reason = "the threshold is just a draft; ask sales first";
    window.type_text(reason);
    window.photograph("reject");
    window.press(&[ENTER]);
    window.sees(".toasts", "Rejected");
    window.sees_no("[role=dialog]");

    let case: Value = serde_json::from_str(&project.darner(&["export"])).unwrap();
    assert_eq!(case["decision"], "rejected");
    assert_eq!(case["reason"], reason);
    assert_eq!(project.git(&["rev-list", "--count", "HEAD"]), "1");
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_defect_with_no_fix_shows_what_was_tried_and_keeps_the_selection() {
    let home = Home::new();
    let greeting = "def greet(name):\n    return 'Hello, ' + name\n";
    let test = "from greeting import greet\n\n\
                def test_greets_in_french():\n    assert greet('monde') == 'Bonjour, monde'\n";
    let files = [("greeting.py", greeting), ("test_greeting.py", test)];
    home.project("greeter", &files)
        .darner(&["fix", "--no-model"]);

    let window = Window::open(&home);
    window.sees("[aria-label='No fix found']", "test_greets_in_french");
    window.sees("[aria-label='Next steps']", "Write a patch");
    window.sees_no("[data-action=accept]");

    let shop = home.project("shop", &[SHIPPING, SHIPPING_TESTS]);
    shop.darner(&["fix", "--no-model"]);
    window.sees("[aria-label='Needs you']", "test_free_from_the_threshold");
    assert_eq!(window.texts("h1"), ["test_greets_in_french"]);
    window.photograph("no-fix");
}

#[test]
fn a_stale_proof_is_proven_again_and_lands_in_the_working_tree() {
    let home = Home::new();
    let sound = SHIPPING.1.replace('>', ">=");
    let project = home.project("shop", &[(SHIPPING.0, &sound), SHIPPING_TESTS]);
    // The bug exists only in uncommitted work.
    let draft = format!("# Draft\n{}", SHIPPING.1);
    project.write(SHIPPING.0, &draft);
    project.darner(&["fix", "--no-model"]);
    project.write(SHIPPING.0, &format!("{draft}\n\nCURRENCY = 'EUR'\n"));

    let window = Window::open(&home);
    window.sees(".review .notice", "stale");
    window.photograph("stale");
    window.click_action("proveAgain");
    window.sees(".toasts", "New proof: verified");
    window.sees_no("[data-action=proveAgain]");

    window.press(&[CONTROL, ENTER]);
    window.sees(".review .notice", "working tree, and not committed");
    assert_eq!(project.git(&["rev-list", "--count", "HEAD"]), "1");
    assert!(project.tests_pass());
}
