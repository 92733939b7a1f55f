//! A defect with no patch always has a way on, and an accepted patch has a way out.

use crate::model_server::{ModelServer, Purpose, edit, text};
use crate::support::{CONTROL, ENTER, ESCAPE, Home, Project, SHIPPING, SHIPPING_TESTS, Window};

const STEPS: &str = "[aria-label='Next steps']";

/// No template finds its fix.
fn greeter(home: &Home) -> Project<'_> {
    let test = "import unittest\nfrom greeting import greet\n\nclass T(unittest.TestCase):\n    def test_greets(self):\n        self.assertEqual([greet('a'), greet('b')], ['Hi, a', 'Hi, b'])\n";
    let files = [
        ("greeting.py", "def greet(name):\n    return name\n"),
        ("test_greeting.py", test),
        ("darner.toml", "test = 'python3 -m unittest'"),
    ];
    let project = home.project("greeter", &files);
    project.json(&["fix", "--no-model"]);
    project
}

#[test]
fn with_no_fix_a_person_writes_the_patch() {
    let home = Home::new();
    let project = greeter(&home);
    let window = Window::open(&home);
    window.sees(STEPS, "No fix found. Darner tried");
    assert!(!window.texts(".review")[0].contains(" --"));
    window.click_action("searchLonger");
    window.sees(".dialog", "Minutes at most");
    window.press(&[ESCAPE]);

    window.click_action("writePatch");
    window.sees(".cm-focused", "return name");
    window.press(&[CONTROL, 'a']);
    window.paste("def greet(name):\n    return 'Hi, ' + name\n");
    window.photograph("write-patch");
    window.click("button[name=prove]");
    window.sees(".proof", "Verified");
    window.sees(".line.added", "'Hi, ' + name");
    window.sees_no(STEPS);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_hint_reaches_the_model_and_its_patch_takes_the_place_of_the_next_steps() {
    let home = Home::new();
    greeter(&home);
    let server = ModelServer::start(|heard| match heard.purpose {
        Purpose::Sample if heard.says("Say hi first") => text(edit(
            "Greet by name",
            "greeting.py",
            "    return name",
            "    return 'Hi, ' + name",
        )),
        _ => text("I do not know."),
    });
    home.settings(&server.settings("openai", ""));
    let window = Window::open(&home);
    window.click_action("giveHint");
    window.sees("textarea:focus", "");
    window.type_text(&format!("Say hi first{ENTER}"));
    window.sees(".candidates", "Greet by name");
    window.sees(".proof", "Verified");
}

#[test]
fn an_accepted_patch_is_marked_until_it_is_pushed_and_a_refused_push_is_tried_again() {
    let home = Home::new();
    let project = home.project("shop", &[SHIPPING, SHIPPING_TESTS]);
    project.git(&["clone", "--bare", ".", "../shop.git"]);
    project.git(&["remote", "add", "origin", "../shop.git"]);
    project.git(&["push", "--set-upstream", "origin", "main"]);
    let hook = "../shop.git/hooks/pre-receive";
    project.write(hook, "#!/bin/sh\nrm \"$0\"\necho Not now\nexit 1\n");
    project.succeed("chmod", &["+x", hook]);
    project.verify(&[(SHIPPING.0, "total >", "total >=")], &[]);

    let window = Window::open(&home);
    window.sees("[data-action=accept]", "Commit to shop/main");
    window.click_action("accept");
    window.sees("[aria-label='Accepted, not pushed yet']", "test_free");
    window.sees("[data-action=openRequest]", "Open pull request");
    window.photograph("not-pushed");
    window.click_action("push");
    window.sees(".toasts", "Not now");
    window.click_action("push");
    window.sees(".toasts", "Pushed 1 commit to origin/main");
    assert!(!window.texts(".toasts")[0].contains("Not now"));
    window.sees("[aria-label=Fixed]", "test_free");
    window.sees_no("[data-action=push]");
    assert_eq!(
        project.git(&["-C", "../shop.git", "rev-parse", "main"]),
        project.git(&["rev-parse", "HEAD"])
    );
}
