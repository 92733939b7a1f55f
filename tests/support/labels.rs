//! A project of small bugs that no template mends, and models that are more or less good at them.

#![allow(dead_code, reason = "each test binary uses a part of it")]

use crate::model_server::{Heard, ModelServer, Purpose, Say, edit, text};
use crate::support::{Home, Project};

pub(crate) const WORDS: [&str; 6] = ["apple", "birch", "cedar", "daisy", "elder", "fern"];
pub(crate) const BROKEN: &str = "    return name";

pub(crate) fn file(word: &str) -> String {
    format!("{word}.py")
}

/// The line that mends a module. Each differs enough from the others to be no near-duplicate.
pub(crate) fn right(word: &str) -> String {
    format!("    return '{word}: ' + name")
}

/// It behaves the same, with another syntax tree.
pub(crate) fn reworded(word: &str) -> String {
    format!("    return f'{word}: {{name}}'")
}

pub(crate) fn write_test(project: &Project<'_>, word: &str) {
    let test = format!(
        "import unittest\nfrom {word} import label\n\nclass Label(unittest.TestCase):\n    def test_{word}(self):\n        \
         self.assertEqual([label('a'), label('b')], ['{word}: a', '{word}: b'])\n"
    );
    project.write(&format!("test_{word}.py"), &test);
}

/// Every module is broken, and none has a test yet.
pub(crate) fn labels<'a>(home: &'a Home, name: &str) -> Project<'a> {
    let files = WORDS.map(file);
    let passing = "import unittest\nimport apple\n\nclass Kind(unittest.TestCase):\n    def test_kind(self):\n        self.assertEqual(apple.KIND, 'tree')\n";
    let modules = files.iter().map(|it| {
        (
            it.as_str(),
            "KIND = 'tree'\n\n\ndef label(name):\n    return name\n",
        )
    });
    let others = [
        ("darner.toml", "test = 'python3 -m unittest'\n"),
        ("test_kind.py", passing),
    ];
    home.project(name, &Vec::from_iter(modules.chain(others)))
}

/// Commits a fix for `word`, with its test.
pub(crate) fn commit_fix(project: &Project<'_>, word: &str, message: &str) {
    write_test(project, word);
    project.edit(&[(&file(word), BROKEN, &right(word))]);
    project.commit(message);
}

/// The module whose test fails in a prompt.
pub(crate) fn word_in(heard: &Heard) -> &'static str {
    let found = WORDS
        .into_iter()
        .find(|it| heard.says(&format!("['{it}: a', '{it}: b']")));
    found.expect("the prompt shows a failure")
}

pub(crate) fn reply(word: &str, line: &str) -> Say {
    text(edit("Name the kind", &file(word), BROKEN, line))
}

/// `good` mends each bug as its author did, and `poor` mends none. Told to think, `poor` does as well.
pub(crate) fn two_models() -> ModelServer {
    ModelServer::start(|heard| match heard.purpose {
        Purpose::Sample | Purpose::Again => {
            let word = word_in(heard);
            match heard.body["model"] == "good" || heard.says("Think first.") {
                true => reply(word, &right(word)),
                false => reply(word, "    return name.title()"),
            }
        }
        _ => text(""),
    })
}

/// One sample for each repair, and a profile for each of `models`.
pub(crate) fn settings(server: &ModelServer, models: &[&str]) -> String {
    let profile = |name: &&str| {
        format!(
            "[profile.{name}]\nbase_url = '{}'\nmodel = '{name}'\ninput_price = 1000\noutput_price = 1000\noutput_tokens = 1200\n",
            server.url()
        )
    };
    let profiles: String = models.iter().map(profile).collect();
    format!(
        "[model]\nsamples = 1\nopinion = false\n[roles]\ndefault = '{}'\n{profiles}",
        models[0]
    )
}
