//! Each failure is classed before anything is spent on it.

use std::io::Write;
use std::net::TcpListener;

use serde_json::Value;

use crate::shop::{FIX, assert_says, shop};
use crate::support::{Edit, Home, Project, assert_cause, assert_verdict};

const REPORT: &str = r#"<testsuite><testcase classname="test_shipping" name="test_free_from_the_threshold">
<failure message="assert 5 == 0"/></testcase></testsuite>"#;

#[track_caller]
fn assert_unsearched(report: &Value, class: &str, words: &str) {
    let defect = &report["defects"][0];
    assert_eq!(defect["reproduction"], class, "{report:#}");
    assert_says(&defect["search"]["notes"], words);
    assert_eq!(report["tried"], 0);
}

fn fix_from_report(project: &Project<'_>) -> Value {
    let report = project
        .home
        .folder("ci", &[("junit.xml", REPORT)])
        .path
        .join("junit.xml");
    project.json(&["fix", "--from", report.to_str().unwrap()])
}

#[test]
fn a_flaky_failure_is_not_searched_and_proves_nothing() {
    // Answers differ by turn, so the test is flaky without being left to chance.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for (turn, caller) in listener.incoming().enumerate() {
            write!(caller.unwrap(), "{}", turn % 3).unwrap();
        }
    });
    let home = Home::with_all_repeats();
    let test = format!(
        "import socket\n\ndef test_turn():\n    assert socket.create_connection(('127.0.0.1', {port})).recv(1) == b'2'\n"
    );
    let project = home.project("turns", &[("test_turn.py", &test), ("turns.py", "A = 1\n")]);
    project.darner(&["allow", "--network"]);

    assert_unsearched(
        &project.json(&["fix"]),
        "flaky",
        "a pass would prove nothing",
    );
    let candidate = project.verify(&[("turns.py", "1", "2")], &[]);
    assert_ne!(candidate["verdict"], "verified", "{candidate:#}");
}

#[test]
fn a_missing_dependency_is_environmental() {
    let home = Home::new();
    let project = home.project(
        "needy",
        &[(
            "test_needy.py",
            "def test_needs():\n    import absent_library\n",
        )],
    );
    assert_unsearched(&project.json(&["fix"]), "environmental", "darner prepare");
}

#[test]
fn a_named_failure_is_real_then_already_fixed_then_not_reproduced() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let real = fix_from_report(&project);
    assert_verdict(
        &real["defects"][0]["candidates"][0],
        "verified",
        "test_free_from_the_threshold",
    );

    project.edit(&[FIX]);
    project.commit("Ship 50 free");
    let fixed = fix_from_report(&project);
    assert_unsearched(
        &fixed,
        "already_fixed",
        &project.git(&["rev-parse", "HEAD^"])[..8],
    );
    assert_eq!(fixed["defects"][0]["status"], "fixed_elsewhere");

    project.commit("Move on");
    assert_unsearched(
        &fix_from_report(&project),
        "not_reproduced",
        "Compare the environment",
    );
}

#[test]
fn the_baseline_is_remembered_until_the_files_change() {
    let home = Home::new();
    let project = home.project(
        "lost",
        &[("test_lost.py", "def test_lost():\n    assert 'a' == 'b'\n")],
    );
    let is_remembered = |flags: &[&str]| {
        let output = project
            .darner_command(&[&["fix"], flags].concat())
            .output()
            .unwrap();
        String::from_utf8_lossy(&output.stderr).contains("of an earlier run")
    };
    assert_eq!(
        [
            is_remembered(&[]),
            is_remembered(&[]),
            is_remembered(&["--fresh"])
        ],
        [false, true, false]
    );
    project.write("notes.txt", "new\n");
    assert!(!is_remembered(&[]));
}

/// A project whose tests pass, and whose `first` crashes on a list of one item.
struct Crashing {
    files: &'static [(&'static str, &'static str)],
    fix: Edit<'static>,
    /// Takes `one` for the crash, and anything else for a crash in `half`.
    command: &'static str,
    missing: &'static str,
}

const CRASHING: [Crashing; 3] = [
    Crashing {
        files: &[
            ("darner.toml", "test = 'python3 -m unittest'\n"),
            (
                "shop.py",
                "def first(items):\n    return items[1]\n\ndef half(items):\n    return items[2]\n",
            ),
            (
                "test_shop.py",
                "import unittest, shop\n\nclass T(unittest.TestCase):\n    def test_pair(self):\n        self.assertEqual(shop.first([7, 7]), 7)\n",
            ),
            (
                "repro.py",
                "import sys, shop\n(shop.first if sys.argv[1] == 'one' else shop.half)([7])\n",
            ),
        ],
        fix: ("shop.py", "items[1]", "items[0]"),
        command: "python3 -B repro.py",
        missing: "python3 absent.py",
    },
    Crashing {
        files: &[
            ("package.json", r#"{"scripts": {"test": "node --test"}}"#),
            (
                "shop.js",
                "exports.first = (items) => items[1].toFixed();\nexports.half = (items) => items[2].toFixed();\n",
            ),
            (
                "shop.test.js",
                "require('node:test')('pair', () => require('node:assert').equal(require('./shop').first([7, 7]), '7'));\n",
            ),
            (
                "repro.js",
                "require('./shop')[process.argv[2] === 'one' ? 'first' : 'half']([7]);\n",
            ),
        ],
        fix: ("shop.js", "items[1]", "items[0]"),
        command: "node repro.js",
        missing: "node absent.js",
    },
    Crashing {
        files: &[
            ("go.mod", "module shop\n\ngo 1.19\n"),
            (
                "shop.go",
                "package shop\n\nfunc First(items []int) int { return items[1] }\n\nfunc Half(items []int) int { return items[2] }\n",
            ),
            (
                "shop_test.go",
                "package shop\n\nimport \"testing\"\n\nfunc TestPair(t *testing.T) {\n\tif First([]int{7, 7}) != 7 {\n\t\tt.Fail()\n\t}\n}\n",
            ),
            (
                "repro/main.go",
                "package main\n\nimport (\n\t\"os\"\n\t\"shop\"\n)\n\nfunc main() {\n\tif os.Args[1] == \"one\" {\n\t\tshop.First([]int{7})\n\t} else {\n\t\tshop.Half([]int{7})\n\t}\n}\n",
            ),
        ],
        fix: ("shop.go", "items[1]", "items[0]"),
        command: "go run ./repro",
        missing: "go run ./absent",
    },
];

/// With the trace of its crash in `../trace.log`.
fn crashed<'a>(home: &'a Home, crashing: &Crashing) -> Project<'a> {
    let project = home.project("shop", crashing.files);
    project.run(
        "sh",
        &["-c", &format!("{} one 2>../trace.log", crashing.command)],
    );
    project
}

#[test]
fn a_reproducer_counts_only_if_it_starts_and_fails_as_the_trace_shows() {
    for crashing in &CRASHING {
        let home = Home::new();
        let project = crashed(&home, crashing);
        for (command, verdict, words) in [
            (crashing.missing.to_owned(), "unproven", "cannot start"),
            (
                format!("{} other", crashing.command),
                "unproven",
                "in another way than the trace",
            ),
            (
                format!("{} one", crashing.command),
                "verified",
                "reproducer failed before",
            ),
        ] {
            let flags = ["--from", "../trace.log", "--repro", &command];
            assert_verdict(&project.verify(&[crashing.fix], &flags), verdict, words);
        }
    }
}

#[test]
fn a_script_outside_the_repository_and_a_test_of_something_else_prove_nothing() {
    let (home, python) = (Home::new(), &CRASHING[0]);
    let project = crashed(&home, python);
    project.write("../outside.py", "import shop\nshop.first([7])\n");
    assert_cause(
        &project.verify(&[python.fix], &["--repro", "python3 ../outside.py"]),
        "not_reproduced",
        "outside.py",
    );
    for (items, verdict) in [("[7, 8]", "unproven"), ("[7]", "verified")] {
        let test = format!(
            "    def test_new(self):\n        self.assertEqual(shop.first({items}), 7)\n\n    def test_pair"
        );
        let edits = [python.fix, ("test_shop.py", "    def test_pair", &test)];
        assert_verdict(
            &project.verify(&edits, &["--from", "../trace.log"]),
            verdict,
            "",
        );
    }
}
