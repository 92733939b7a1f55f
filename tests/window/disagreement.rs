//! The reviewer answers the question on which two patches disagree.

use crate::model_server::{ModelServer, edit};
use crate::support::{Home, Window};

const TESTS: &str = "import unittest\nfrom tags import wrap\n\nclass Tags(unittest.TestCase):\n    def test_wraps(self):\n        self.assertEqual([wrap('a'), wrap('bc')], ['<b>a</b>', '<b>bc</b>'])\n";

#[test]
fn an_answer_picks_the_patch_and_becomes_its_test() {
    let home = Home::new();
    let project = home.project(
        "tags",
        &[
            ("tags.py", "def wrap(word):\n    return word\n"),
            ("test_tags.py", TESTS),
            ("darner.toml", "test = 'python3 -m unittest'"),
        ],
    );
    let sample = |summary, line| edit(summary, "tags.py", "    return word", line);
    let (server, samples) = ModelServer::with_rivals(vec![
        sample("Wrap every word", "    return f'<b>{word}</b>'"),
        sample(
            "Wrap words that are not empty",
            "    return word and f'<b>{word}</b>'",
        ),
    ]);
    home.settings(&server.settings("openai", &samples));
    project.json(&["fix"]);

    let window = Window::open(&home);
    window.sees(".question", "wrap('')");
    window.sees(".question", "returns '<b></b>'");
    window.photograph("disagreement");
    window.type_text("2");
    window.sees(".question [aria-current=true]", "returns ''");
    window.type_text("=");
    window.sees(
        ".candidates [aria-current=true]",
        "not empty, with a regression test",
    );
    window.sees_no(".question");
    window.photograph("disagreement-answered");
    window.click_action("accept");
    window.sees(".toasts", "Accepted");
    assert!(
        project
            .read("test_tags.py")
            .contains("self.assertEqual(wrap(''), '')")
    );
}
