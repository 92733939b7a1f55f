//! The search with no model: screening, reverts, and the same edit elsewhere.

use serde_json::{Value, json};

use crate::shop::{FIX, assert_says, contents, id, shop};
use crate::support::{Home, Project, assert_verdict};

fn searched(project: &Project<'_>, flags: &[&str]) -> Value {
    project.json(&[&["fix", "--no-model", "--budget", "900"], flags].concat())["defects"][0].take()
}

/// Every candidate is tried, as none is verified. pytest's are forked, and unittest's each get a new process.
fn screened_both_ways(code: &str, cases: &str) -> Value {
    let home = Home::new();
    let tests = format!(
        "import unittest\nimport subject as it\n\nclass Cases(unittest.TestCase):\n{cases}"
    );
    let project = home.project("both", &[("subject.py", code), ("test_it.py", &tests)]);
    let [forked, clean] = ["pytest", "unittest"].map(|runner| {
        let mut search =
            searched(&project, &["--test", &format!("python3 -m {runner}")])["search"].take();
        ["tried", "removed_failure"].map(|count| search[count].take())
    });
    assert_eq!(forked, clean);
    forked[1].clone()
}

#[test]
fn screening_agrees_with_clean_runs_when_a_module_keeps_state() {
    // A process that was used twice would have counted to 2 by itself.
    let code = "seen = []\n\ndef count(step):\n    seen.append(step)\n    return len(seen)\n";
    let cases = "    def test_a(self):\n        self.assertEqual(it.count(7), 2)\n\n    def test_b(self):\n        it.seen.clear()\n        self.assertEqual(it.count(7), 1)\n";
    assert!(screened_both_ways(code, cases).as_u64() > Some(0));
}

#[test]
fn screening_agrees_with_clean_runs_when_the_code_runs_at_import() {
    let code = "def rate():\n    return 4\n\nRATE = rate()\n";
    let cases = "    def test_a(self):\n        self.assertEqual((it.rate(), it.RATE), (5, 5))\n\n    def test_b(self):\n        self.assertEqual(it.RATE, 4)\n";
    assert!(screened_both_ways(code, cases).as_u64() > Some(0));
}

#[test]
fn forks_lose_no_fix_to_the_import_path_a_leftover_or_a_slow_pass() {
    let home = Home::new();
    let code = "def free(total):\n    return total > 50\n";
    let start = "import os, sys, time\nsys.path.insert(0, os.path.join(os.path.dirname(__file__), '..'))\nfrom subject import free\n\ndef test_free():\n";
    let check = "    assert [free(49), free(50), free(51)] == [False, True, True]\n";
    let bodies = [
        ("path", check.to_owned()),
        (
            "leftover",
            format!("    os.mkdir('out')\n{check}    os.rmdir('out')\n"),
        ),
        ("slow", format!("{check}    time.sleep(1)\n")),
    ];
    for (name, body) in bodies {
        let project = home.project(
            name,
            &[
                ("subject.py", code),
                ("tests/test_it.py", &format!("{start}{body}")),
            ],
        );
        assert_verdict(
            &searched(&project, &[])["candidates"][0],
            "verified",
            "test_free",
        );
    }
}

#[test]
fn a_search_on_the_same_files_does_not_run_its_failures_again() {
    let home = Home::new();
    let project = shop(&home, &[]);
    project.edit(&[("test_shipping.py", "(50) == 0", "(50) == 'x' * 40")]);
    assert!(searched(&project, &[])["search"]["tried"].as_u64() > Some(10));
    let again = searched(&project, &[])["search"].take();
    assert_eq!(again["tried"], 0);
    assert_says(&again["notes"], "not run again");
}

#[test]
fn an_edit_is_not_repeated_on_lines_that_do_not_need_it() {
    let home = Home::new();
    let function = |name| {
        format!("def {name}(total):\n    print('{name}')\n    return total > 50 or total < 0\n\n\n")
    };
    let tests = "from free import a\n\ndef test_a():\n    assert [a(49), a(50), a(51)] == [False, True, True]\n";
    let project = home.project(
        "free",
        &[
            ("free.py", &(function("a") + &function("b"))),
            ("test_free.py", tests),
        ],
    );
    let candidates = searched(&project, &[])["candidates"].take();
    assert_eq!(candidates[0]["summary"], "Replace `>` with `>=` in a");
    assert!(!candidates.to_string().contains("`>=` on 2 lines"));
}

#[test]
fn only_the_hunk_that_broke_it_is_taken_back() {
    let home = Home::new();
    let good = "def title(text):\n    return ' '.join(word.capitalize() for word in text.split('-'))\n\n\nWIDTH = 60\n";
    let tests = "from text import title\n\ndef test_title():\n    assert [title('a-b'), title('c')] == ['A B', 'C']\n";
    let project = home.project("text", &[("text.py", good), ("test_text.py", tests)]);
    project.write(
        "text.py",
        "def title(text):\n    return text\n\n\nWIDTH = 80\n",
    );
    project.commit("Simplify, and widen");

    let best = &searched(&project, &["--green", "HEAD~"])["candidates"][0];
    assert_verdict(best, "verified", "test_title");
    assert_eq!(best["origin"], "revert");
    project.json(&["accept", id(best)]);
    assert_eq!(project.read("text.py"), good.replace("60", "80"));
}

#[test]
fn a_branch_is_bisected_from_where_it_began() {
    let home = Home::new();
    let good = "def title(text):\n    return text.replace('-', ' ').title()\n";
    let tests = "from text import title\n\ndef test_title():\n    assert title('a-b') == 'A B'\n";
    let project = home.project("text", &[("text.py", good), ("test_text.py", tests)]);
    project.git(&["switch", "--create", "feature"]);
    project.write("text.py", "def title(text):\n    return text\n");
    project.commit("Simplify");
    project.write("NOTES", "Later\n");
    project.commit("Take notes");

    let defect = searched(&project, &[]);

    assert_says(&defect["breakage"]["detail"], "Simplify");
    assert_eq!(defect["candidates"][0]["origin"], "revert");
}

#[test]
fn a_logged_name_that_two_files_share_means_the_test_that_fails() {
    let home = Home::new();
    let test = |amount: u32| {
        format!(
            "require('node:test')('is free', () => require('node:assert').ok(require('./free')({amount})));\n"
        )
    };
    let project = home.repository(
        "free",
        &[
            ("package.json", r#"{"scripts": {"test": "node --test"}}"#),
            ("free.js", "module.exports = (total) => total > 50;\n"),
            ("above.test.js", &test(60)),
            ("edge.test.js", &test(50)),
        ],
    );
    let log = project
        .run("node", &["--test", "--test-reporter=tap"])
        .stdout;
    project.write("../red.log", &String::from_utf8(log).unwrap());

    let defect = searched(&project, &["--from", "../red.log"]);

    assert_eq!(defect["tests"], json!(["edge.test.js::is free"]));
    assert_eq!(defect["reproduction"], "real");
}

#[test]
fn an_edit_is_offered_in_the_other_places_that_have_its_pattern() {
    let home = Home::new();
    let quote = "from shipping import FREE_FROM\n\ndef quote(amount):\n    if amount > FREE_FROM:\n        return 'free'\n";
    let project = shop(&home, &[("quote.py", quote)]);
    project.edit(&[(
        "shipping.py",
        "total > FREE_FROM",
        "total and total > FREE_FROM",
    )]);
    project.edit(&[(
        "quote.py",
        "amount > FREE_FROM",
        "amount and amount > FREE_FROM",
    )]);
    project.commit("Guard");
    assert_eq!(project.json(&["similar"])["defects"], json!([]));

    let fix = project.verify(&[FIX], &[]);
    assert_says(&project.error(&["similar", id(&fix)]), "Accept it first");
    project.json(&["accept", id(&fix)]);
    let before = contents(&project);
    let queue = project.json(&["queue"])["defects"].take();
    let offer = &queue[0]["candidates"][0];
    assert_verdict(offer, "unproven", "Not run yet");
    assert_says(&offer["diff"], "+    if amount and amount >= FREE_FROM:");
    assert_eq!(project.json(&["similar", id(&fix)])["defects"], queue);
    assert_eq!(contents(&project), before);

    project.write(
        "test_quote.py",
        "from quote import quote\n\ndef test_free():\n    assert quote(50) == 'free'\n",
    );
    assert_verdict(
        &project.json(&["prove", id(offer)]),
        "verified",
        "test_free",
    );

    project.edit(&[(
        "shipping.py",
        "total and total >= FREE_FROM",
        "total and total > FREE_FROM",
    )]);
    project.commit("Break it again");
    project.edit(&[("quote.py", "amount and amount >", "amount >")]);
    assert_says(
        &project.json(&["similar"])["defects"][0]["candidates"][0]["diff"],
        "+    if total > FREE_FROM:",
    );
}

#[test]
fn an_offer_closes_once_its_lines_have_changed() {
    let home = Home::new();
    let module = |name: &str| format!("def {name}(items, n):\n    return items[len(items) - n]\n");
    let names = ["a", "b", "c", "d"].map(|it| (format!("{it}.py"), module(it)));
    let files = names.each_ref().map(|(path, text)| (&path[..], &text[..]));
    let project = shop(&home, &files);
    project.edit(&[("a.py", "- n]", "- n - 1]")]);
    let offers = project.json(&["similar"])["defects"].take();
    assert_eq!(offers.as_array().unwrap().len(), 3);
    assert_eq!(
        project.json(&["metrics", "--behind", "received"])["defects"],
        json!([])
    );
    assert_says(
        &project.error(&["metrics", "--behind", "funnel"]),
        "received, reproduced",
    );

    project.edit(&[
        ("b.py", "- n]", "- n - 1]"),
        ("c.py", "len(items) - n", "-n"),
    ]);
    project.commit("Mend three of them");
    project.json(&["similar"]);

    let status = |at: usize| project.json(&["show", id(&offers[at])])["status"].take();
    assert_eq!(
        [0, 1, 2].map(status),
        ["obsolete", "obsolete", "needs_review"]
    );
}

#[test]
fn no_offer_doubles_a_waiting_patch_or_outlives_an_undo() {
    let home = Home::new();
    let code = "def last(items):\n    return items[len(items)]\n";
    let test = |name: &str| {
        format!("import {name}\n\ndef test_{name}():\n    assert {name}.last([1, 2]) == 2\n")
    };
    let modules = ["a.py", "b.py", "c.py"].map(|it| (it, code));
    let (first, second) = (test("a"), test("b"));
    let tests = [("test_a.py", &first[..]), ("test_b.py", &second[..])];
    let project = home.project("lists", &[&modules[..], &tests].concat());
    let [fix, _] =
        ["a.py", "b.py"].map(|it| project.verify(&[(it, "(items)]", "(items) - 1]")], &[]));
    let titles = || {
        let queue = project.json(&["queue"])["defects"].take();
        Vec::from_iter(
            queue
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["title"].clone()),
        )
    };

    project.json(&["accept", id(&fix)]);
    assert_eq!(titles(), ["test_b.py::test_b", "Edit c.py:2 like a.py:2"]);

    assert_says(&project.darner(&["undo", id(&fix)]).into(), "is dropped");
    assert!(!titles().contains(&"Edit c.py:2 like a.py:2".into()));
}
