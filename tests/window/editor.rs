//! Reading a patch closely, and changing it in place.

use crate::model_server::{ModelServer, Purpose, text};
use crate::support::{CONTROL, ENTER, ESCAPE, Home, LEFT, TAB, Window, eventually};

const TESTS: &str = "import unittest\nfrom shipping import is_free\n\nclass T(unittest.TestCase):\n    def test_limit(self):\n        self.assertEqual([is_free({'total': it}, 50) for it in (49, 50)], [False, True])\n";
const RULE: &str = "def is_free(order, limit):\n    return order['total'] > limit\n";

#[test]
fn a_patch_is_unfolded_compared_and_edited_with_tab() {
    let home = Home::new();
    let heading: String = (1..=30)
        .map(|number| format!("# Note {number}\n"))
        .collect();
    let files = [
        ("shipping.py", &*(heading + RULE)),
        ("gifts.py", &RULE.replace('\n', "\r\n")),
        ("test_shipping.py", TESTS),
        ("darner.toml", "test = 'python3 -m unittest'\n"),
    ];
    let project = home.project("shop", &files);
    let server = ModelServer::start(|_| text(" inclusive\nimport os"));
    let opened = home.path().join("opened");
    home.settings(&format!(
        "{}[window]\neditor = 'echo $DARNER_FILE:$DARNER_LINE > {}'\n",
        server.settings("ollama", ""),
        opened.display()
    ));
    project.verify(&[("shipping.py", "> limit", "> limit - 1")], &[]);
    project.verify(&[("shipping.py", "> limit", ">= limit")], &[]);
    let window = Window::open(&home);

    window.sees(".fold", "28 unchanged lines");
    window.type_text(".");
    window.sees(".fold", "8 unchanged lines");
    window.click(".fold");
    window.sees_no(".fold");
    window.sees(".line[data-old='1']", "# Note 1");
    window.type_text("b");
    window.sees("[aria-label=Left] .line.added", ">= limit");
    window.sees("[aria-label=Right] .line.added", "limit - 1");
    window.photograph("compare");
    window.click("button[name=Left]");
    window.press(&[CONTROL, 'e']);

    window.type_text("e");
    window.sees(".cm-focused", ">= limit");
    window.sees_no("[data-action=accept]");
    assert!(
        std::fs::read_to_string(opened)
            .unwrap()
            .ends_with("shop/shipping.py:32\n")
    );
    window.press(&[TAB]);
    window.sees(".editor [aria-current=true]", "gifts.py");
    window.sees(".ghost-text", "=");
    window.photograph("edit");
    window.press(&[ESCAPE]);
    window.press(&[TAB]);
    window.sees(".editor footer", "No other place");
    window.press(&[TAB]);
    window.sees(".ghost-text", "=");
    window.press(&[TAB]);
    window.click(".editor header button");
    window.type_text("  # is");
    window.sees(".ghost-text", "inclusive");
    window.press(&[TAB]);
    assert!(
        server
            .heard(Purpose::FillIn)
            .last()
            .unwrap()
            .says(">= limit  # is")
    );

    window.type_text(&format!("{ESCAPE}gdgq"));
    window.sees(".cm-focused", "# is inclusive");
    window.press(&[CONTROL, ENTER]);
    window.sees(".proof", "an edit of");
    window.sees_no(".editor");
    window.click_action("accept");
    window.sees(".toasts", "Accepted");
    assert_eq!(
        project.read("gifts.py"),
        RULE.replace('>', ">=").replace('\n', "\r\n")
    );
    assert_eq!(
        project.read("shipping.py"),
        files[0].1.replace("> limit", ">= limit  # is inclusive")
    );
}

#[test]
fn a_draft_sends_no_secret_and_undoes_no_newer_work() {
    const END: char = '\u{e010}';
    let home = Home::new();
    let heading = "\n".repeat(9);
    let files = [
        ("shipping.py", &*format!("# Old{heading}{RULE}")),
        ("test_shipping.py", TESTS),
        ("darner.toml", "test = 'python3 -m unittest'\n"),
    ];
    let project = home.project("shop", &files);
    let server = ModelServer::start(|_| text(" inclusive\n"));
    home.settings(&server.settings("ollama", ""));
    let patch = (
        "shipping.py",
        "> limit",
        ">= limit  # password = \"hunter2-abc9\"",
    );
    let candidate = project.verify(&[patch], &[]);
    let window = Window::open(&home);

    window.sees(".line.added", "hunter2");
    window.type_text("e");
    window.sees(".cm-focused", "hunter2");
    window.type_text(&format!("{LEFT}{LEFT}x"));
    // The editor asks after a pause.
    std::thread::sleep(std::time::Duration::from_secs(2));
    window.type_text(&format!("{END} is"));
    window.sees(".ghost-text", "inclusive");
    assert!(
        !server
            .heard(Purpose::FillIn)
            .iter()
            .any(|it| it.says("hunter2"))
    );

    project.write("shipping.py", &format!("# New{heading}{RULE}"));
    project.commit("Reword");
    project.json(&["prove", candidate["id"].as_str().unwrap()]);
    window.press(&[CONTROL, ENTER]);
    window.sees(".toasts", "has changed since the editor opened it");
    window.sees(".cm-content", "abcx9");
}

#[test]
fn a_draft_is_there_again_after_the_window_was_closed() {
    let home = Home::new();
    let files = [
        ("shipping.py", RULE),
        ("test_shipping.py", TESTS),
        ("darner.toml", "test = 'python3 -m unittest'\n"),
    ];
    let project = home.project("shop", &files);
    project.verify(&[("shipping.py", "> limit", ">= limit")], &[]);
    let are_kept = |text: &str| {
        let search = project.run("grep", &["-rq", text, "../data/drafts"]);
        search.status.success().then_some(()).ok_or(String::new())
    };
    let window = Window::open(&home);
    window.sees(".line.added", ">= limit");
    window.type_text("e");
    window.sees(".cm-focused", ">= limit");
    window.type_text("  # inclusive");
    eventually(|| are_kept("# inclusive")).unwrap();
    drop(window);

    let window = Window::open(&home);
    window.sees(".cm-content", ">= limit  # inclusive");
    window.photograph("kept-draft");
    window.click("button[name=discard]");
    window.sees(".line.added", ">= limit");
    eventually(|| are_kept("inclusive").err().ok_or(String::new())).unwrap();
}

#[test]
fn a_long_diff_and_a_long_log_are_drawn_as_they_come_into_view() {
    let home = Home::new();
    let tests =
        format!("{TESTS}\nfor line in range(20000):\n    print('<b id=planted>output', line)\n");
    let files = [
        ("shipping.py", RULE),
        ("test_shipping.py", &tests),
        ("darner.toml", "test = 'python3 -m unittest'\n"),
    ];
    let project = home.project("shop", &files);
    let notes: String = (1..=2000)
        .map(|number| format!("\n# Note {number}"))
        .collect();
    project.verify(
        &[("shipping.py", "> limit", &format!(">= limit{notes}"))],
        &[],
    );
    let window = Window::open(&home);
    let to_the_end = |pane: &str| {
        window.evaluate(
            "document.querySelector(arguments[0]).scrollTop = 1e9",
            serde_json::json!([pane]),
        )
    };

    window.sees(".line.added", "# Note 9");
    assert!(window.texts(".line").len() < 500);
    to_the_end(".review");
    window.sees(".line.added", "# Note 2000");
    window.click("[data-gate=no_regression] button");
    window.sees(".log.long", "<b id=planted>output 9");
    to_the_end(".log");
    window.sees(".log.long", "output 19999");
    window.sees_no("#planted");
    window.photograph("long-log");
}
