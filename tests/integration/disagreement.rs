//! Verified patches are merged and told apart, and the answer becomes a test.

use serde_json::{Value, json};

use crate::ecosystems::go;
use crate::model_server::{ModelServer, edit};
use crate::shop::{assert_says, id};
use crate::support::{Home, Project, assert_cause, assert_verdict, tool};

const QUICK: (&str, &str) = ("darner.toml", "test = 'python3 -m unittest'\n");
const NOT_RUN: &str = "The new test did not run";

/// A model whose samples each put one of `lines` in place of `old`, and are named by their number.
fn model(home: &Home, (file, old): (&str, &str), lines: &[&str]) -> ModelServer {
    let sample = |(number, line): (usize, &&str)| edit(&format!("Way {number}"), file, old, line);
    let (server, samples) =
        ModelServer::with_rivals(lines.iter().enumerate().map(sample).collect());
    home.settings(&server.settings("openai", &samples));
    server
}

/// A project whose `mean` is wrong, with `more` at the end of its test file.
fn marks<'a>(home: &'a Home, more: &str) -> Project<'a> {
    let tests = "\
import unittest
from marks import mean

class Marks(unittest.TestCase):
    def test_mean(self):
        self.assertEqual([mean([2, 4]), mean([1, 5, 12])], [3, 6])
";
    let marks = ("marks.py", "def mean(scores):\n    return -7\n");
    let tests = format!("{tests}{more}");
    home.project("marks", &[marks, ("test_marks.py", &tests), QUICK])
}

fn fix(project: &Project<'_>) -> Value {
    project.json(&["fix"])["defects"][0].take()
}

fn verified(defect: &Value) -> Vec<&Value> {
    let all = defect["candidates"].as_array().unwrap().iter();
    all.filter(|it| it["verdict"] == "verified").collect()
}

/// Answers the question with `result`, and checks that the new patch adds `lines`.
fn choose(project: &Project<'_>, defect: &Value, result: &str, lines: &str) -> Value {
    let mut answers = defect["question"]["answers"]
        .as_array()
        .into_iter()
        .flatten();
    let answer = answers.find(|it| it["result"] == result);
    let answer = answer.unwrap_or_else(|| panic!("No answer is {result:?}: {defect:#}"));
    let chosen = project.json(&["choose", answer["candidates"][0].as_str().unwrap()]);
    assert_verdict(&chosen, "verified", "");
    let added: String = lines.lines().map(|line| format!("+{line}\n")).collect();
    let diff = chosen["diff"].as_str().unwrap();
    assert!(diff.contains(&added), "{diff}");
    let notes = chosen["proof"]["notes"].to_string();
    assert!(!notes.contains(NOT_RUN), "{notes}");
    chosen
}

#[test]
fn rivals_are_merged_and_told_apart() {
    let home = Home::new();
    let project = marks(&home, "");
    let lines = [
        "    return sum(scores) / len(scores)",
        "    return sum(scores) / len(scores) if scores else 0",
        "    return sum(scores) / len(scores) if len(scores) else 0",
        "    return sum(scores) / len(scores) if scores else None",
    ];
    let _server = model(&home, ("marks.py", "    return -7"), &lines);

    let defect = fix(&project);
    let [zero, none, crashing] = verified(&defect)[..] else {
        panic!("{defect:#}")
    };
    assert_eq!(zero["merit"]["copies"], 1, "{defect:#}");
    assert_says(
        &crashing["confidence"]["reasons"][0],
        "`mean([])` gave a result before, and now raises ZeroDivisionError",
    );
    let answer =
        |result, of| json!({"result": result, "candidates": [id(of)], "can_be_chosen": true});
    let answers = [
        answer("returns 0", zero),
        answer("returns None", none),
        answer("raises ZeroDivisionError", crashing),
    ];
    assert_eq!(
        defect["question"],
        json!({"input": "mean([])", "before": "returns -7", "answers": answers})
    );
    let shown = project.darner(&["show", id(&defect)]);
    assert!(
        shown.contains(&format!("{}  returns None", &id(none)[..8])),
        "{shown}"
    );
    let test = "\
class TestMeanRegression(unittest.TestCase):
    def test_mean(self):
        self.assertIsNone(mean([]))";
    let chosen = choose(&project, &defect, "returns None", test);
    let answered = project.json(&["show", id(&defect)]);
    assert_eq!(id(&answered["candidates"][0]), id(&chosen));
    assert_eq!(answered["question"], Value::Null);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn patches_of_different_code_meet_at_their_caller_and_a_hang_is_stopped() {
    let home = Home::new();
    let source = "\
PREFIX = ''

def label(item):
    return PREFIX + item.name

def labels(items):
    for item in items:
        yield label(item)
";
    let item = "from dataclasses import dataclass\n\n@dataclass\nclass Item:\n    name: str\n";
    let tests = "\
import unittest
import shelf
from item import Item

class Shelf(unittest.TestCase):
    def test_labels(self):
        self.assertEqual('|'.join(shelf.labels([Item('x'), Item('y')])), 'No. x|No. y')
";
    let files = [
        ("shelf.py", source),
        ("item.py", item),
        ("test_shelf.py", tests),
        QUICK,
    ];
    let project = home.project("shelf", &files);
    let versions = [
        source.replace("''", "'No. '"),
        source.replace("yield label(item)", "yield f'No. {label(item)}'.strip()"),
        source.replace(
            "    return PREFIX",
            "    while item.name == '':\n        item.name += PREFIX\n    return 'No. '",
        ),
    ];
    let versions = versions.each_ref().map(|it| it.trim_end());
    let _server = model(&home, ("shelf.py", source.trim_end()), &versions);

    let defect = fix(&project);
    let mut candidates = defect["candidates"].as_array().unwrap().iter();
    let hanging = candidates.find(|it| it["summary"] == "Way 2").unwrap();
    assert_cause(hanging, "counterexample", "");
    let test = "        from shelf import labels

        self.assertEqual(list(labels([Item(name='')])), ['No.'])";
    choose(&project, &defect, "yields ['No.']", test);
}

#[test]
fn the_answer_for_a_method_makes_its_object() {
    let home = Home::new();
    let source = "\
class Greeter:
    def __init__(self, word):
        self.word = word

    def greet(self, name):
        return name
";
    let tests = "\
from greeter import Greeter

def test_greets():
    assert Greeter('Hi').greet('Al') + Greeter('Yo').greet('Bo') == 'Hi, AlYo, Bo'
";
    let project = home.project(
        "greeter",
        &[("greeter.py", source), ("test_greeter.py", tests)],
    );
    let lines = [
        "        return f'{self.word}, {name}'",
        "        return f'{self.word}, {name.strip()}'",
    ];
    let _server = model(&home, ("greeter.py", "        return name"), &lines);

    let defect = fix(&project);
    let test = "\
def test_greeter_greet_regression():
    greeter = Greeter('')
    assert greeter.greet(' ') == ', '";
    choose(&project, &defect, "returns ', '", test);
}

#[test]
fn results_that_vary_from_run_to_run_are_neither_merged_nor_shown() {
    let home = Home::new();
    let tests = "\
import unittest
from tickets import ticket

class Tickets(unittest.TestCase):
    def test_names_its_holder(self):
        self.assertEqual([ticket('al')[0], ticket('bo')[0]], ['T-al', 'T-bo'])
";
    let source = "import random\n\ndef ticket(name):\n    label = name\n    return label, random.random() < 0.5\n";
    let files = [("tickets.py", source), ("test_tickets.py", tests), QUICK];
    let project = home.project("tickets", &files);
    let lines = [
        "    label = f'T-{name}'",
        "    label = '-'.join(['T', name])",
    ];
    let _server = model(&home, ("tickets.py", "    label = name"), &lines);

    let defect = fix(&project);
    assert_eq!(
        (verified(&defect).len(), &defect["question"]),
        (2, &Value::Null)
    );
    assert_says(
        &verified(&defect)[0]["merit"]["notes"][0],
        "gave steady results",
    );
}

/// Two patches for `ranked`, of which one sorts its argument in place.
fn sorting_rivals(manifest: &str, source: &str, tests: &str, (result, test): (&str, &str)) {
    let home = Home::new();
    let files = [
        ("package.json", manifest),
        (".gitignore", "node_modules\n"),
        ("src/marks.js", source),
        ("test/marks.test.js", tests),
    ];
    let project = home.repository("marks", &files);
    let modules = tool("javascript/node_modules");
    std::os::unix::fs::symlink(modules, project.path.join("node_modules")).unwrap();
    let lines = [
        "  return scores.sort((a, b) => a - b).join();",
        "  return [...scores].sort((a, b) => a - b).join();",
    ];
    let _server = model(&home, ("src/marks.js", "  return null;"), &lines);

    let defect = fix(&project);
    assert_eq!(defect["question"]["input"], "ranked([3, 0])", "{defect:#}");
    choose(&project, &defect, result, test);
}

#[test]
fn a_changed_argument_is_a_difference_in_commonjs_with_node_test() {
    let tests = "\
const assert = require('node:assert');
const { test } = require('node:test');
const { ranked } = require('../src/marks');

test('ranks', () => {
  assert.deepEqual([ranked([3, 1]), ranked([5, 7, 6])], ['1,3', '5,6,7']);
});
";
    let test = "\
test('ranked (regression)', () => {
  const argument1 = [3, 0];
  assert.deepStrictEqual(ranked(argument1), '0,3');
  assert.deepStrictEqual(argument1, [3, 0]);
});";
    sorting_rivals(
        r#"{"scripts": {"test": "node --test"}}"#,
        "module.exports = { ranked };\nfunction ranked(scores) {\n  return null;\n}\n",
        tests,
        ("returns '0,3'", test),
    );
}

#[test]
fn a_promise_is_awaited_in_a_module_with_vitest() {
    let tests = "\
import { expect, it } from \"vitest\";
import { ranked } from \"../src/marks.js\";

it(\"ranks\", async () => {
  expect([await ranked([3, 1]), await ranked([5, 7, 6])]).toEqual([\"1,3\", \"5,6,7\"]);
});
";
    let test = "\
it(\"ranked (regression)\", async () => {
  const argument1 = [3, 0];
  expect(await ranked(argument1)).toEqual(\"0,3\");";
    sorting_rivals(
        r#"{"type": "module", "scripts": {"test": "vitest run"}}"#,
        "export const ranked = async (scores) => {\n  return null;\n};\n",
        tests,
        ("resolves to \"0,3\"", test),
    );
}

#[test]
fn elsewhere_it_says_that_it_is_not_available() {
    let home = Home::new();
    let defect = fix(&go::shop(&home, &[]));
    let [best, _, ..] = verified(&defect)[..] else {
        panic!("{defect:#}")
    };
    assert_says(&best["merit"]["notes"][0], "only for Python and JavaScript");
    assert_eq!(defect["question"], Value::Null);
}

#[test]
fn a_regression_test_that_the_runner_passes_over_is_pointed_out() {
    let home = Home::new();
    let only_marks =
        "def load_tests(loader, *_):\n    return loader.loadTestsFromTestCase(Marks)\n";
    let project = marks(&home, only_marks);
    let lines = [
        "    return sum(scores) / len(scores) if scores else 0",
        "    return sum(scores) / len(scores) if scores else None",
    ];
    let _server = model(&home, ("marks.py", "    return -7"), &lines);

    let defect = fix(&project);
    let told = project.darner(&["choose", id(verified(&defect)[0])]);
    assert!(told.contains(NOT_RUN), "{told}");
}

/// As on a busy machine, the endless loop gets a tenth of the time on the clock to compute.
#[test]
fn a_hang_with_little_of_a_core_is_still_a_counterexample() {
    let python = [
        ("pad.py", "import time\n\ndef pad(text):\n    return text\n"),
        (
            "test_pad.py",
            "from pad import pad\n\ndef test_pad():\n    assert pad('ab') == 'abab'\n",
        ),
    ];
    let python_loop = "padded = text
    while len(padded) < 4:
        padded += text
        if not text:
            time.sleep(0.018)
            end = time.process_time() + 0.002
            while time.process_time() < end:
                pass
    return padded";
    let javascript = [
        (
            "pad.js",
            "exports.pad = function pad(text) {\n  return text;\n};\n",
        ),
        (
            "pad.test.js",
            "const assert = require('assert');\nconst { pad } = require('./pad.js');\n\n\
             require('node:test')('pad', () => {\n  assert.equal(pad('ab'), 'abab');\n});\n",
        ),
        ("package.json", r#"{"scripts": {"test": "node --test"}}"#),
    ];
    let javascript_loop = "let padded = text;
  while (padded.length < 4) {
    padded += text;
    if (text) continue;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 18);
    for (const end = performance.now() + 2; performance.now() < end; );
  }
  return padded";
    for (files, new) in [(&python[..], python_loop), (&javascript, javascript_loop)] {
        let home = Home::new();
        let project = home.project("pad", files);
        let path = files[0].0;
        let candidate = project.verify(&[(path, "return text", new)], &[]);
        assert_cause(&candidate, "counterexample", "");
    }
}
