use serde_json::json;

use super::{outline, review};
use crate::cart::{BREAKS_A_TEST, HARMLESS, cart};
use crate::shop::{assert_says, contents, id};
use crate::support::{Home, answer, assert_error, tool};

#[test]
fn with_no_model_it_reports_broken_tests_new_alerts_and_weakened_tests() {
    let home = Home::new();
    let project = cart(&home, &[("ruff.toml", ""), ("旧 code.py", "import os\n")]);
    let edits = [
        HARMLESS,
        BREAKS_A_TEST,
        (
            "旧 code.py",
            "import os\n",
            "import os\n\nprint(undefined)\n",
        ),
        (
            "test_cart.py",
            "        self.assertEqual(cart.shipping(90), 0)\n",
            "",
        ),
        ("README.md", "", "A cart.\n"),
    ];
    let (patch, before) = (project.patch(&edits), contents(&project));
    let found = answer(
        &mut project.darner_command(&["review", "--patch", &patch]),
        &[1],
    );
    let expected = [
        "tests confirmed high cart.py:11",
        "analyser confirmed high 旧 code.py:3",
        "rule unconfirmed medium test_cart.py:8",
    ];
    assert_eq!(outline(&found["issues"]), expected);
    assert_says(
        &found["issues"][0],
        "With these lines alone taken back, it passes.",
    );
    assert_eq!(
        found["skipped"],
        json!([{"path": "README.md", "reason": "documentation"}])
    );
    assert!(
        project
            .darner(&["show", found["issues"][0]["log"].as_str().unwrap()])
            .contains("test_subtotal")
    );
    assert_eq!(contents(&project), before);

    project.write(
        "../review.sarif",
        &project.darner(&["review", "--patch", &patch, "--format", "sarif"]),
    );
    // Against the schema, and then for what GitHub's upload requires besides.
    let validate = "import json, sys, jsonschema\n\
        report, schema = (json.load(open(it)) for it in sys.argv[1:])\n\
        jsonschema.validate(report, schema)\n\
        [run] = report['runs']\n\
        rules = {it['id']: it for it in run['tool']['driver']['rules']}\n\
        assert all(0 < len(it[name]['text']) <= 1024 for it in rules.values() for name in ('shortDescription', 'fullDescription', 'help'))\n\
        assert all(it['ruleId'] in rules and it['message']['text'] and it['partialFingerprints'] for it in run['results'])\n\
        assert all(it['locations'][0]['physicalLocation']['region']['startLine'] for it in run['results'])\n\
        assert run['invocations'][0]['executionSuccessful']\n\
        print(*(it['level'] + ':' + it['locations'][0]['physicalLocation']['artifactLocation']['uri'] for it in report['runs'][0]['results']))";
    let arguments = [
        "-c",
        validate,
        "../review.sarif",
        &tool("sarif/schema.json").display().to_string(),
    ];
    assert_eq!(
        project.succeed(tool("readers/bin/python"), &arguments),
        "error:cart.py error:%E6%97%A7%20code.py warning:test_cart.py\n"
    );

    let clean = answer(
        &mut project.darner_command(&["review", "--patch", &project.patch(&[HARMLESS])]),
        &[0],
    );
    assert_eq!(
        clean["summary"],
        "No finding from the build, ruff, 2 tests."
    );
    let skip = (
        "test_cart.py",
        "    def test_subtotal",
        "    @unittest.skip('later')\n    def test_subtotal",
    );
    assert_eq!(
        outline(&review(&project, &[skip], &[])["issues"]),
        ["rule confirmed medium test_cart.py:11"]
    );
    let unparsed = review(&project, &[("cart.py", "return 5", "return 5 +")], &[]);
    assert_eq!(
        outline(&unparsed["issues"]),
        ["compiler confirmed high cart.py:7"]
    );
}

#[test]
fn every_kind_of_change_can_be_named_and_a_repeat_runs_nothing() {
    let home = Home::new();
    // Its one run of each tree leaves that tree's random number in the log.
    let noisy = "import random, unittest, cart\n\nclass Noise(unittest.TestCase):\n    def test_noise(self):\n        self.assertEqual(cart.subtotal([1]), 1, random.random())\n";
    let project = cart(&home, &[("test_noise.py", noisy)]);
    assert_error(&project.error(&["review"]), "bad_input", "choose_change");
    let first = review(&project, &[BREAKS_A_TEST], &[]);
    let candidate = project.verify(&[BREAKS_A_TEST], &[]);
    let same = |arguments: &[&str]| {
        assert_eq!(
            project.json(&[&["review"], arguments].concat())["issues"],
            first["issues"],
            "{arguments:?}"
        )
    };
    same(&["--candidate", id(&candidate)]);
    project.git(&["switch", "--create", "side"]);
    project.edit(&[BREAKS_A_TEST]);
    same(&[]);
    project.write("../own.diff", &(project.git(&["diff"]) + "\n"));
    same(&["--patch", "../own.diff"]);
    project.git(&["add", "--all"]);
    project.edit(&[HARMLESS]);
    same(&["--staged"]);
    project.git(&["commit", "--message", "Skip the first price"]);
    project.git(&["stash"]);
    same(&["HEAD"]);
    project.git(&["switch", "main"]);
    project.edit(&[HARMLESS]);
    project.commit("Move on");
    same(&["main..side"]);
    assert_error(
        &project.error(&["review", "main..nowhere"]),
        "bad_input",
        "`nowhere`",
    );

    // The branch is not checked out, so its commit is what gets repaired.
    let defect = project.json(&["findings", "repair", id(&first["issues"][0]), "--later"]);
    assert_eq!(
        (&defect["status"], &defect["job"]["occasion"]["commit"]),
        (
            &json!("queued"),
            &json!(project.git(&["rev-parse", "side"]))
        )
    );
}

#[test]
fn moving_tests_is_no_finding_and_what_could_not_run_is_no_pass() {
    let home = Home::new();
    let failing = "import unittest\n\nclass Old(unittest.TestCase):\n    def test_old(self):\n        self.assertEqual(1, 2)\n";
    let project = cart(&home, &[("test_old.py", failing)]);
    assert_eq!(
        review(
            &project,
            &[("test_old.py", "", ""), ("test_renamed.py", "", failing)],
            &[]
        )["issues"],
        json!([])
    );
    assert_eq!(
        outline(&review(&project, &[("test_old.py", "", "")], &[])["issues"]),
        ["rule unconfirmed medium test_old.py:1"]
    );
    let stray = review(&project, &[BREAKS_A_TEST, ("stray.py", "", "def (\n")], &[]);
    assert_eq!(
        outline(&stray["issues"]),
        [
            "tests confirmed high cart.py:11",
            "compiler confirmed high stray.py:1"
        ]
    );
    let mistyped = [
        "review",
        "--patch",
        &project.patch(&[BREAKS_A_TEST]),
        "--test",
        "pytset",
    ];
    assert_says(
        &answer(&mut project.darner_command(&mistyped), &[1])["gaps"],
        "pytset",
    );

    let secret = format!(
        "FREE_FROM = 50\nTOKEN = '{}'",
        concat!("ghp", "_a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8")
    );
    let leaky = review(&project, &[("cart.py", "FREE_FROM = 50", &secret)], &[]);
    assert_eq!(
        outline(&leaky["issues"]),
        ["rule unconfirmed medium cart.py:2"]
    );
    assert!(!leaky.to_string().contains("a1B2c3"));
    assert_says(
        &project.json(&["review", "HEAD"])["issues"],
        "A test that it adds fails",
    );

    let empty = home.repository("empty", &[("README.md", "Soon.\n")]);
    let package = [
        ("svc/go.mod", "", "module svc\n\ngo 1.18\n"),
        ("svc/a.go", "", "package svc\n\nvar Count int = \"one\"\n"),
    ];
    assert_eq!(
        outline(&review(&empty, &package, &[])["issues"]),
        ["compiler confirmed high svc/a.go:3"]
    );
}

#[test]
fn a_gap_fails_the_sarif_run_only_if_github_would_then_hide_no_finding() {
    let home = Home::new();
    let project = cart(&home, &[]);
    let secret = concat!("TOKEN = 'ghp", "_a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8'\n");
    for (text, has_succeeded) in [(secret, true), ("LIMIT = 1\n", false)] {
        let patch = project.patch(&[("more.py", "", text)]);
        let sarif = project.darner(&[
            "review", "--patch", &patch, "--test", "pytset", "--format", "sarif",
        ]);
        let sarif: serde_json::Value = serde_json::from_str(&sarif).unwrap();
        let invocation = &sarif["runs"][0]["invocations"][0];
        assert_says(&invocation["toolExecutionNotifications"], "pytset");
        assert_eq!(invocation["executionSuccessful"], has_succeeded);
    }
}
