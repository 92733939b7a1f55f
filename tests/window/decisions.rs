//! Editing, landing, undoing and reverting, and the pages that follow from them.

use crate::support::{CONTROL, ENTER, Home, SHIPPING, SHIPPING_TESTS, Window};

fn choose(window: &Window, name: &str, value: &str) {
    window.click(&format!("select[name={name}] option[value={value}]"));
}

#[test]
fn a_patch_is_edited_landed_on_a_branch_undone_and_rejected() {
    let home = Home::new();
    let project = home.project("shop", &[SHIPPING, SHIPPING_TESTS]);
    project.verify(
        &[(
            "shipping.py",
            "(total):\n    if total >",
            "(total, zone=None):\n    if total >=",
        )],
        &[],
    );
    let window = Window::open(&home);
    window.sees("[aria-label=Risk]", "It changes a public interface.");
    window.click(".risk button");
    window.sees(".hunk:focus", "zone");
    window.photograph("risk");

    window.click_action("edit");
    window.sees(".cm-focused", "zone=None");
    window.type_text(" # edited");
    window.click("button[name=prove]");
    window.sees(".proof", "an edit of");
    window.sees(".line.added", "# edited");

    window.type_text("l");
    choose(&window, "destination", "branch");
    window.click("input[name=branch]");
    window.type_text("mend");
    window.photograph("accept-as");
    window.click(".dialog [type=submit]");
    window.sees(".review .notice", "on the new branch mend");
    window.sees_no("[role=dialog]");
    window.press(&[CONTROL, 'z']);
    window.sees(".toasts", "Undone");
    assert_eq!(project.git(&["branch", "--list", "mend"]), "");

    window.click_action("reject");
    window.click("[name=category][value=style]");
    window.click(".dialog [type=submit]");
    window.sees(".toasts", "Rejected");
    window.sees_no("[role=dialog]");
    window.go_to('d');
    // A patch that a person brought says nothing of Darner's own.
    window.sees(".figures", "Its patches acceptedNo data");
    choose(&window, "by", "week");
    window.sees("[aria-label=Compared] tbody", "0% 0/1");
    window.photograph("more-figures");
    window.click("[aria-label=Compared] .lead[name=machine_pass]");
    window.sees(".queue-basis", "Verified");
    window.sees("h1", "test_free_from_the_threshold");
}

#[test]
fn an_undo_keeps_the_change_that_a_person_had_made() {
    let home = Home::new();
    let project = home.project("shop", &[SHIPPING, SHIPPING_TESTS]);
    let fix = (SHIPPING.0, "total >", "total >=");
    project.verify(&[fix], &[]);
    project.edit(&[fix]);
    let window = Window::open(&home);
    window.sees(".line.added", fix.2);
    window.press(&[CONTROL, ENTER]);
    window.sees(".review .notice", "Accepted");
    window.press(&[CONTROL, 'z']);
    window.sees(".toasts", "stays in your files");
    window.photograph("undone");
    assert!(project.read(SHIPPING.0).contains(fix.2));
}

#[test]
fn a_patch_that_changes_a_hook_is_asked_about_and_lands_on_its_own_branch() {
    let home = Home::new();
    let hook = (".githooks/pre-commit", "#!/bin/sh\ntrue\n");
    let project = home.project("shop", &[SHIPPING, SHIPPING_TESTS, hook]);
    project.git(&["config", "core.hooksPath", ".githooks"]);
    project.verify(
        &[
            (SHIPPING.0, "total >", "total >="),
            (hook.0, "true", "date"),
        ],
        &[],
    );
    project.git(&["switch", "--create", "experiment"]);
    let window = Window::open(&home);
    window.sees(".proof", "Verified");

    window.click_action("accept");
    window.sees(".dialog", "For main in shop.");
    window.sees(".dialog [role=alert]", ".githooks/pre-commit");
    window.photograph("changed-hook");
    window.click("input[name=runChangedHooks]");
    window.click(".dialog [type=submit]");
    window.sees(".toasts", "on main. Repository: shop.");
    assert_eq!(
        project.git(&["rev-list", "--count", "experiment..main"]),
        "1"
    );
    assert_eq!(project.read(SHIPPING.0), SHIPPING.1);
}

#[test]
fn an_auto_merge_that_goes_wrong_is_announced_and_reverted() {
    let home = Home::new();
    home.settings("[landing]\nnotify = ''\n[watch]\nbudget = 1\n");
    // Or a limit of 49 would pass too, and a patch with a rival is not merged.
    let tests = SHIPPING_TESTS
        .1
        .replace("(49)", "(49) == shipping_cost(49.5)");
    let project = home.project("shop", &[SHIPPING, (SHIPPING_TESTS.0, &tests)]);
    project.json(&["add"]);
    let window = Window::open(&home);
    window.go_to('r');
    window.await_checklist();
    window.click("button[name=autoMergeOn]");
    window.click(".dialog [type=submit]");
    window.sees("[aria-label=Auto-merge]", "On, for main");
    assert_eq!(
        project.json(&["fix", "--no-model"])["defects"][0]["status"],
        "fixed"
    );

    project.write("../crash.log", "Traceback (most recent call last):\n  File \"/app/shipping.py\", line 6, in shipping_cost\nTypeError: no total\n");
    project.json(&["import", "../crash.log"]);
    window.sees(".toasts", "Alarm");
    window.sees("[aria-label=Auto-merge]", "Suspended");
    window.reveal("[aria-label=Auto-merge]");
    window.photograph("auto-merge");
    window.go_to('d');
    window.click("[aria-label=Auto-merge] .lead");
    window.sees(".queue-basis", "Picked");
    assert_eq!(window.texts(".row").len(), 1);
    window.go_to('w');
    window.sees("[role=alert]", "does not know which commit");
    window.sees_no("button[name=revertNow]");
    window.photograph("alarm-of-unknown-cause");

    let test = "\n\ndef test_fifty_pays():\n    assert shipping_cost(50) == 5\n";
    project.write(SHIPPING_TESTS.0, &(tests + test));
    project.commit("Add a test");
    let case = "<testcase classname='test_shipping' name='test_fifty_pays' file='test_shipping.py'><failure/></testcase>";
    project.write("../junit.xml", &format!("<testsuite>{case}</testsuite>"));
    project.json(&["import", "../junit.xml"]);
    window.sees("[role=alert]", "This patch caused a failure");
    window.sees(".line.added", ">=");
    window.photograph("alarm");
    window.click("button[name=revertNow]");
    window.sees(".review .notice", "Reverted");
    assert_eq!(project.read(SHIPPING.0), SHIPPING.1);
    assert_eq!(project.git(&["rev-list", "--count", "HEAD"]), "4");
}
