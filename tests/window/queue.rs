//! Clearing a queue of several repositories, by keyboard.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{CONTROL, DELETE, ENTER, ESCAPE, Home, Project, RIGHT, Window};

/// Each name is a module with a fault.
fn with_faults<'a>(home: &'a Home, repository: &str, names: &[&str]) -> Project<'a> {
    let project = home.project(
        repository,
        &[
            ("darner.toml", "test = 'python3 -m unittest'\n"),
            ("README.md", repository),
        ],
    );
    for name in names {
        project.write(
            &format!("{name}.py"),
            "def double(it):\n    return it + 2\n",
        );
        let test = format!(
            "import unittest, {name}\n\nclass T(unittest.TestCase):\n    def test_{name}(self):\n        self.assertEqual({name}.double(3), 6, '{name}的金额不对')\n"
        );
        project.write(&format!("test_{name}.py"), &test);
    }
    project.commit("Add the modules");
    project
}

/// The same, with a verified patch for each.
fn with_patches<'a>(home: &'a Home, repository: &str, names: &[&str]) -> Project<'a> {
    let project = with_faults(home, repository, names);
    for name in names {
        project.verify(&[(&format!("{name}.py"), "it + 2", "it * 2")], &[]);
    }
    project
}

#[test]
fn defects_are_found_snoozed_and_decided_in_bulk() {
    let home = Home::new();
    let shop = with_patches(&home, "商店", &["cart", "tax", "stock"]);
    let blog = with_patches(&home, "blog", &["feed"]);
    let window = Window::open(&home);
    window.sees("[aria-label='Needs you'] h2", "4");

    window.type_text("/nothing");
    window.sees(".empty", "No defect matches");
    window.photograph("no-match");
    window.type_text(&format!("{ESCAPE}{ESCAPE}/STOCK{ENTER}"));
    window.sees("h1", "test_stock");
    assert_eq!(window.texts(".row").len(), 1);
    window.type_text(&format!("{ESCAPE}h"));
    window.sees("[role=menuitem][data-focused]", "A day");
    window.photograph("snooze");
    window.press(&[ENTER]);
    window.sees("[aria-label=Snoozed]", "test_stock");
    window.click(".toasts [name=undo]");
    window.sees_no("[aria-label=Snoozed]");
    window.open_defect("test_stock");
    window.type_text("h");
    window.sees("[role=menuitem][data-focused]", "A day");
    window.press(&[ENTER]);
    window.sees("[aria-label=Snoozed]", "test_stock");
    window.open_defect("test_tax");
    assert_eq!(
        shop.json(&["queue"])["defects"].as_array().unwrap().len(),
        2
    );

    window.type_text("zjz");
    window.sees(".bulk", "2 selected");
    window.photograph("bulk");
    window.press(&[CONTROL, ENTER]);
    window.sees(".dialog", "Accept 2 patches?");
    window.photograph("bulk-accept");
    // The first is refused once. The second lands all the same.
    let hook = ".git/hooks/pre-commit";
    shop.write(hook, "#!/bin/sh\nrm \"$0\"\nexit 1\n");
    shop.succeed("chmod", &["+x", hook]);
    window.press(&[ENTER]);
    window.sees_no(".dialog");
    window.sees(".toasts", "Not accepted: 1 patch");
    window.sees(".toasts", "Accepted 1 patch");
    window.click(".toasts [name=select]");
    window.sees(".bulk", "1 selected");
    assert_eq!(shop.git(&["diff", "--name-only", "HEAD~"]), "cart.py");
    window.press(&[CONTROL, 'z']);
    window.sees(".toasts", "Undone");
    window.open_defect("test_cart");
    window.type_text("z");
    window.sees(".bulk", "2 selected");
    window.press(&[CONTROL, ENTER]);
    window.submit();
    window.sees(".toasts", "Accepted 2 patches");
    assert!(!window.texts(".toasts")[0].contains("Not accepted"));
    assert_eq!(
        shop.git(&["diff", "--name-only", "HEAD~2"]),
        "cart.py\ntax.py"
    );
    window.click(".toasts [name=undo]");
    window.sees("[aria-label='Needs you'] h2", "3");
    window.photograph("bulk-undone");
    assert_eq!(shop.git(&["log", "-1", "--format=%s"]), "Add the modules");
    assert_eq!(shop.git(&["status", "--porcelain"]), "");

    window.type_text(&format!("/feed{ENTER}"));
    window.sees("h1", "test_feed");
    window.press(&[CONTROL, 'a']);
    window.type_text("r");
    window.sees(".dialog", "Reject 1 patch?");
    window.photograph("bulk-reject");
    window.type_text(&format!("wrong cause{ENTER}"));
    window.sees(".toasts", "Rejected 1 patch");
    assert!(blog.darner(&["export"]).contains("wrong_cause"));
    window.type_text(&format!("z{DELETE}"));
    window.click(".dialog [type=submit]");
    window.sees("[aria-label=Dismissed]", "test_feed");
    window.press(&[CONTROL, 'z']);
    window.sees_no("[aria-label=Dismissed]");
    // It must not reach past the dismissal to the rejection.
    window.press(&[CONTROL, 'z']);

    window.type_text(&format!("/test_stock{ENTER}"));
    window.sees(".notice", "Snoozed until");
    window.type_text("u");
    window.sees("[aria-label='Needs you']", "test_stock");
    assert!(blog.darner(&["export"]).contains("wrong_cause"));
}

#[test]
fn several_commands_and_the_window_work_in_one_home_at_once() {
    let home = Home::new();
    let shop = with_patches(&home, "shop", &["cart", "tax", "stock"]);
    let blog = with_faults(&home, "blog", &["feed"]);
    let queue = shop.json(&["queue"]);
    let defects = queue["defects"].as_array().unwrap();
    let accept = |at: usize| {
        vec![
            "accept",
            defects[at]["candidates"][0]["id"].as_str().unwrap(),
        ]
    };
    let fix = vec!["fix", "--no-model", "--budget", "120"];
    let window = Window::open(&home);
    window.sees("[aria-label='Needs you'] h2", "3");

    // One patch is accepted twice, and one repository repaired twice.
    let runs = [
        (&shop, accept(0)),
        (&shop, accept(0)),
        (&shop, accept(1)),
        (&blog, fix.clone()),
        (&blog, fix),
    ];
    let runs = runs.map(|(project, arguments)| {
        let mut command = project.darner_command(&arguments);
        command
            .arg("--json")
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        command.spawn().unwrap()
    });
    let name = defects[2]["title"].as_str().unwrap().rsplit("::").next();
    window.open_defect(name.unwrap());
    window.click_action("accept");
    for run in runs {
        let said: Value = serde_json::from_slice(&run.wait_with_output().unwrap().stdout).unwrap();
        let error = &said["error"];
        assert!(
            error.is_null() || error["code"] == "already_decided",
            "{said}"
        );
    }

    for name in ["test_cart", "test_tax", "test_stock"] {
        window.sees("[aria-label=Fixed]", name);
    }
    window.sees("[aria-label='Needs you']", "test_feed");
    window.sees("[aria-label='Needs you'] .row-count", "1");
    assert_eq!(shop.git(&["rev-list", "--count", "HEAD"]), "5");
    assert_eq!(shop.git(&["status", "--porcelain"]), "");
    assert!(shop.tests_pass());
}

#[test]
fn the_inbox_marks_what_is_unread_tells_namesakes_apart_and_is_sorted_and_filtered() {
    let home = Home::new();
    with_patches(&home, "east/shop", &["cart"]);
    let west = with_patches(&home, "west/shop", &["tax"]);
    west.verify(&[("tax.py", "it + 2", "it + it")], &[]);
    let window = Window::open(&home);
    window.sees(".row:first-of-type", "west/shop on main");
    window.sees(".row:has(.unread)", "east/shop on main");
    window.sees(".row .patch-size", "+1 −1");
    window.type_text("j");
    window.sees_no(".unread");

    window.click_action("toggleFilters");
    window.click("[name=order] option[value=oldest]");
    assert_eq!(window.texts(".row .row-title"), ["test_cart", "test_tax"]);
    window.click("[name=by-risk] option[value=high]");
    window.sees(".empty", "No defect matches");
    window.click("[name=by-risk] option[value=low]");
    window.click("[name=by-confidence] option[value=suspect]");
    window.sees(".empty", "No defect matches");
    window.click("[name=by-confidence] option:first-child");

    // A rejection leaves the other patch in view, and selects it.
    window.open_defect("test_tax");
    window.sees(".candidates li + li", "");
    window.type_text("r");
    window.sees(".objections input:focus", "");
    window.type_text(&format!("1{ENTER}"));
    window.sees(".candidates", "Rejected");
    window.sees(".candidates [aria-current=true]", "confidence");
    assert!(west.darner(&["export"]).contains("incorrect"));
    window.photograph("inbox");

    let width = || {
        window
            .evaluate(
                "return document.querySelector('.listing-side').offsetWidth",
                json!([]),
            )
            .as_i64()
            .unwrap()
    };
    let before = width();
    window.drag_by("[aria-label='Width of the list']", 60);
    window.evaluate("document.querySelector('.splitter').focus()", json!([]));
    window.press(&[RIGHT]);
    assert_eq!(width(), before + 76);
}
