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
    window.sees("h1", "test_tax");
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
    // The first is refused once, so it lands last and must be undone first.
    let hook = ".git/hooks/pre-commit";
    shop.write(hook, "#!/bin/sh\nrm \"$0\"\nexit 1\n");
    shop.succeed("chmod", &["+x", hook]);
    window.press(&[ENTER]);
    window.sees(".batch li:first-child", "Refused");
    window.sees(".batch li:last-child", "Accepted");
    window.click(".dialog [type=submit]");
    window.sees(".toasts", "Accepted 2 patches");
    assert_eq!(
        shop.git(&["diff", "--name-only", "HEAD~2"]),
        "cart.py\ntax.py"
    );
    window.press(&[CONTROL, 'z']);
    window.sees(".toasts", "Undone: 2 patches accepted");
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
    window.click(&format!("button.row:has([title$={}])", name.unwrap()));
    window.sees("h1", name.unwrap());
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
fn the_panes_are_resized_and_keep_their_widths() {
    let home = Home::new();
    with_patches(&home, "shop", &["cart", "tax"]);
    let window = Window::open(&home);
    window.sees(".proof", "Verified");
    let widths = || {
        let script =
            "return ['.listing-side', '.proof'].map(it => document.querySelector(it).offsetWidth)";
        serde_json::from_value::<[i64; 2]>(window.evaluate(script, json!([]))).unwrap()
    };
    let [list, proof] = widths();
    window.drag_by("[aria-label='Width of the list']", 60);
    window.drag_by("[aria-label='Width of the proof']", -80);
    window.type_text("j");
    assert_eq!(widths(), [list + 60, proof + 80]);
    window.photograph("panes");

    window.evaluate(
        "document.querySelector('.review .splitter').focus()",
        json!([]),
    );
    window.press(&[RIGHT]);
    assert_eq!(widths(), [list + 60, proof + 64]);
}
