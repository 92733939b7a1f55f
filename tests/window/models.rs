//! A model is set up, its patches are ranked, and a reviewer talks to it.

use serde_json::json;

use crate::model_server::{ModelServer, Purpose, Say, edit, text};
use crate::support::{ENTER, ESCAPE, Home, TAB, Window};

const TESTS: &str = "import unittest\nfrom greeting import greet\n\nclass Greeting(unittest.TestCase):\n    def test_greets(self):\n        self.assertEqual([greet('a'), greet('b')], ['Hi, a', 'Hi, b'])\n";

#[test]
fn a_model_is_added_and_tested_and_its_patch_is_revised() {
    let home = Home::new();
    let project = home.project(
        "greeter",
        &[
            ("greeting.py", "def greet(name):\n    return name\n"),
            ("legacy.py", "OLD = 1\n"),
            ("test_greeting.py", TESTS),
            ("darner.toml", "test = 'python3 -m unittest'"),
        ],
    );
    let greeting = |summary, line| text(edit(summary, "greeting.py", "    return name", line));
    let server = ModelServer::start(move |heard| match (heard.purpose, heard.number) {
        (Purpose::Sample, _) => greeting("Say hi", "    return 'Hi'"),
        (Purpose::Again, 0) => greeting("Say ho", "    return 'Ho'"),
        (Purpose::Again, 1) => greeting(
            "Join the greeting's parts",
            "    return ', '.join(['Hi', name.strip()])",
        ),
        (Purpose::Again, _) => greeting("Greet by name", "    return 'Hi, ' + name"),
        (Purpose::Compare, _) => text("Better: A"),
        (Purpose::Agent, 0) => text("<b>It</b> is what `test_greets` expects."),
        (Purpose::Agent, _) => Say::Calls(vec![
            ("delete_file", json!({"path": "legacy.py"})),
            ("submit", json!({"summary": "Greet, and drop legacy.py"})),
        ]),
        _ => text("ready"),
    });
    project.json(&["add"]);
    let window = Window::open(&home);
    window.sees("main", "");
    window.go_to(',');
    window.click_action("goToModels");
    window.sees("main", "No model is set up");
    window.photograph("no-model");
    window.click_action("addModel");
    window.click(".dialog [value=claude_code]");
    window.sees(".dialog", "with its own login");
    window.photograph("add-agent");
    window.click(".dialog [value=openai]");
    window.click(".dialog [name=model]");
    window.type_text(&format!("{TAB}{ENTER}"));
    for (field, typed) in [
        ("name", "local"),
        ("url", &server.url()),
        ("input", "$3"),
        ("output", "15"),
        ("model", "tiny"),
    ] {
        window.click(&format!(".dialog [name={field}]"));
        window.type_text(typed);
    }
    window.photograph("add-model");
    window.click(".dialog [type=submit]");
    window.sees(".profile", "writes its calls as text");
    window.photograph("models");
    window.click("[name=edit]");
    window.fill("model", "small");
    window.submit();
    window.sees(".profile", "small");
    window.sees(".profile", "$3 for a million input tokens");
    window.sees(".profile", "writes its calls as text");

    project.json(&["fix"]);
    window.click_action("goToQueue");
    window.sees(".proof", "chose it in 1 of 2");
    window.click_action("comment");
    window.sees(".dialog", "About: Greet by name");
    window.type_text(&format!("Why?{ENTER}"));
    window.sees(".remarks", "<b>It</b> is what");
    window.sees_no(".dialog");
    window.click_action("comment");
    window.sees(".dialog", "About:");
    window.type_text(&format!("Drop legacy.py too{ENTER}"));
    window.sees(".remarks", "Revised: Greet, and drop");
    window.sees_no(".dialog");
    window.click_action("showCalls");
    window.sees(".calls", "revision step 1");
    window.photograph("conversation");
    window.click(".calls button");
    window.sees(".log", "You are fixing one defect");
    window.press(&[ESCAPE]);

    window.sees(".candidates [aria-current=true]", "Greet, and drop");
    window.click_action("accept");
    window.sees(".dialog", "It deletes legacy.py.");
    window.click(".dialog [type=submit]");
    window.sees(".toasts", "Accepted");
    assert!(!project.path.join("legacy.py").exists());

    window.sees_no(".dialog");
    window.go_to('r');
    window.await_checklist();
    window.click_action("applyReply");
    window.sees(".dialog", "All of it is applied or none");
    window.type_text(
        &json!({"name": "write_to_file", "arguments": {"path": "a.txt", "content": "a"}})
            .to_string(),
    );
    window.photograph("apply-reply");
    window.click(".dialog [type=submit]");
    window.sees(".toasts", "a.txt");
    assert!(project.read("a.txt").starts_with('a'));
}
