//! The reviewer reads a counterexample, calls it wrong, and keeps the model's other tests.

use crate::model_server::{ModelServer, example, text};
use crate::support::{Home, Window};

const TESTS: &str = "import unittest\nfrom tags import wrap\n\nclass Tags(unittest.TestCase):\n    def test_wraps(self):\n        self.assertEqual(wrap('a') + wrap('bc'), '<b>a</b><b>bc</b>')\n";

#[test]
fn a_counterexample_is_lifted_and_the_examples_become_tests() {
    let home = Home::new();
    let files = [
        ("tags.py", "def wrap(word):\n    return word\n"),
        ("test_tags.py", TESTS),
        ("darner.toml", "test = 'python3 -m unittest'"),
    ];
    let project = home.project("tags", &files);
    let server = ModelServer::start(|_| {
        let test = |today, word: &str, expected: &str| {
            let (call, expected) = (format!("wrap('{word}')"), format!("'{expected}'"));
            let code = format!(
                "def test_{}(self):\n    self.assertEqual({call}, {expected})",
                word.len()
            );
            example(today, (&call, &expected), &code)
        };
        let wrapped = ["x", "xy", "x y", "éé"].map(|it| test("fails", it, &format!("<b>{it}</b>")));
        text(test("passes", "", "") + &wrapped.concat())
    });
    home.settings(&server.settings("openai", ""));
    project.verify(
        &[("tags.py", "return word", "return f'<b>{word}</b>'")],
        &[],
    );

    let window = Window::open(&home);
    window.sees(".counterexample", "wrap('')");
    window.sees(".behaviour", "'<b>a</b>'");
    window.photograph("counterexample");
    window.click("[name=lift]");
    window.sees(".assessment", "High confidence");
    window.sees_no(".counterexample");
    window.reveal("[name=add-examples]");
    window.photograph("confidence");
    window.click("[name=add-examples]");
    window.sees(".candidates [aria-current=true]", "with 4 regression tests");
    window.click_action("accept");
    window.sees(".toasts", "Accepted");
    assert!(project.read("test_tags.py").contains("wrap('x y')"));
}
