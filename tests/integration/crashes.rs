//! A crash that no test shows gets a test from its trace, or a draft of one.

use serde_json::{Value, json};

use crate::shop::assert_says;
use crate::support::{Home, Project, assert_cause, assert_verdict};

const LOANS: &str = "\
def initials(reader):
    return \"\".join(part[0] for part in reader[\"name\"].split(\" \"))


def renew(desk):
    return desk.shelf().pop()
";
const TESTS: &str = "\
import unittest

from loans import initials


class Loans(unittest.TestCase):
    def test_one_name(self):
        self.assertEqual(initials({\"name\": \"Ada\"}), \"A\")
        self.assertEqual(len(initials({\"name\": \"Ada King\"})), 2)
";

fn library(home: &Home) -> Project<'_> {
    let command = ("darner.toml", "test = 'python3 -m unittest'\n");
    home.project(
        "library",
        &[("loans.py", LOANS), ("test_loans.py", TESTS), command],
    )
}

fn fix_from(project: &Project<'_>, trace: &str, budget: &str) -> Value {
    project.write("../trace.log", trace);
    project.json(&["fix", "--from", "../trace.log", "--budget", budget])["defects"][0].take()
}

#[test]
fn sentrys_variables_give_a_test_that_holds_no_private_value_and_vouches_for_no_result() {
    let home = Home::new();
    let project = library(&home);
    let reader = json!({"name": "'Ada  Lovelace'", "email": "'ada.k@mailbox.org'"});
    let vars = json!({"reader": reader, "visitor": "'Babbage'"});
    let frame = json!({"filename": "loans.py", "lineno": 2, "function": "initials", "in_app": true, "vars": vars});
    let error = json!({"type": "IndexError", "value": "string index out of range", "stacktrace": {"frames": [frame]}});
    let defect = fix_from(&project, &json!({"exception": [error]}).to_string(), "1");

    let test = &defect["search"]["crash_test"];
    assert_eq!(
        (&defect["reproduction"], &test["shows_the_crash"]),
        (&json!("real"), &json!(true))
    );
    assert_says(&test["code"], r#"initials({\"name\": \"xxx  xxxxxxxx\"})"#);
    for private in ["ada.k@", "Babbage"] {
        assert_eq!(home.files_with(private), "");
    }
    let tested = format!("{TESTS}\n\n{}\n", test["code"].as_str().unwrap());
    let verify = |new: &str| {
        let edits = [
            ("loans.py", "part[0]", new),
            ("test_loans.py", TESTS, &tested),
        ];
        project.verify(&edits, &["--from", "../trace.log"])
    };
    let right = verify("part[:1]");
    assert_verdict(&right, "verified", "which the patch brings");
    assert!(
        right["confidence"]["level"] != "high" && right["risk"]["route"] != "auto",
        "{right:#}"
    );
    assert_cause(&verify("part[:1].upper()"), "result_unchecked", "");

    // Another test lifts the doubt only if it has the same crash without the patch.
    let with_a_test = |name: &str, initials: &str| {
        let more = format!(
            "{tested}\nclass More(unittest.TestCase):\n    def test_more(self):\n        self.assertEqual(initials({{'name': '{name}'}}), '{initials}')\n"
        );
        let edits = [
            ("loans.py", "part[0]", "part[:1].upper()"),
            ("test_loans.py", TESTS, &more),
        ];
        project.verify(&edits, &["--from", "../trace.log"])
    };
    assert_cause(&with_a_test("ada", "A"), "result_unchecked", "");
    assert_verdict(&with_a_test("ada  king", "AK"), "verified", "");
    let twice = format!(
        "{tested}\nclass Again(unittest.TestCase):\n    test_does_not_crash = {}\n",
        "lambda self: initials({'name': ' '}) and None"
    );
    let edits = [
        ("loans.py", "part[0]", "part[:1].upper()"),
        ("test_loans.py", TESTS, &twice),
    ];
    assert_cause(
        &project.verify(&edits, &["--from", "../trace.log"]),
        "result_unchecked",
        "",
    );
}

#[test]
fn a_call_that_fails_in_another_way_is_only_drafted() {
    let home = Home::new();
    let project = library(&home);
    let trace = "Traceback (most recent call last):\n  File \"/srv/loans.py\", line 6, in renew\nIndexError: pop from empty list\n";
    let defect = fix_from(&project, trace, "60");
    assert_eq!(defect["reproduction"], "not_reproduced");
    assert_eq!(defect["search"]["crash_test"]["shows_the_crash"], false);
    let shown = project.darner(&["show", defect["id"].as_str().unwrap()]);
    for words in [
        "test_loans.py",
        "from loans import renew",
        "renew(desk)",
        "pop from empty list",
    ] {
        assert!(shown.contains(words), "{shown}");
    }
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn in_a_compiled_language_the_test_is_new_code_and_its_patch_stays_suspect() {
    let home = Home::new();
    let code = "package shop\n\nfunc Last(items []int) int { return items[len(items)] }\n";
    let project = home.project(
        "shop",
        &[("go.mod", "module shop\n\ngo 1.19\n"), ("shop.go", code)],
    );
    let trace = "panic: runtime error: index out of range [2] with length 2\n\ngoroutine 1 [running]:\nshop.Last(...)\n\t/app/shop.go:3\n";
    let test = fix_from(&project, trace, "1")["search"]["crash_test"].take();
    assert_eq!(
        (&test["file"], &test["shows_the_crash"]),
        (&json!("last_crash_test.go"), &json!(true))
    );
    let tested = format!("{}\n", test["code"].as_str().unwrap());
    let edits = [
        ("shop.go", "len(items)", "0"),
        ("last_crash_test.go", "", &tested),
    ];
    let wrong = project.verify(&edits, &["--from", "../trace.log"]);
    assert_verdict(&wrong, "suspect", "");
}

#[test]
fn two_patches_that_add_tests_to_one_file_both_land_and_their_old_trace_raises_no_alarm() {
    let home = Home::new();
    let source =
        "def initial(name):\n    return name[0]\n\n\ndef rank(card):\n    return card[0]\n";
    let tests = "from names import initial, rank\n\ndef test_names():\n    assert (initial('Ada'), initial('Bo'), rank('K1'), rank('Q2')) == ('A', 'B', 'K', 'Q')\n";
    let project = home.project("names", &[("names.py", source), ("test_names.py", tests)]);
    let patches = [("initial", 2), ("rank", 6)].map(|(name, line)| {
        let trace = format!(
            "Traceback (most recent call last):\n  File \"/srv/names.py\", line {line}, in {name}\nIndexError: string index out of range\n"
        );
        fix_from(&project, &trace, "120")["candidates"][0]["id"].take()
    });
    for patch in patches {
        project.json(&["accept", patch.as_str().unwrap()]);
    }
    assert_eq!(
        project.read("test_names.py").matches("def test_").count(),
        3
    );
    assert!(project.tests_pass());

    let again = project.json(&["fix", "--from", "../trace.log"])["defects"][0].take();
    assert_eq!(
        (&again["status"], &again["landed"]["state"]),
        (&json!("fixed"), &json!("observed"))
    );
}
