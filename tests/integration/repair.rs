//! `darner fix`, from failure to decision to export.

use serde_json::{Value, json};

use crate::shop::{FAILING_TEST, FIX, assert_says, contents, id, quick_shop, shop, verified_fix};
use crate::support::{Home, answer, assert_verdict, check};

#[test]
fn smoke_a_failure_becomes_a_commit_and_an_exported_case() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let before = contents(&project);

    let report = answer(&mut project.darner_command(&["fix"]), &[0]);
    assert_eq!(contents(&project), before);
    assert!(report["tried"].as_u64() > Some(0));
    let defect = &report["defects"][0];
    assert_eq!(defect["status"], "needs_review");
    assert_eq!(defect["suspects"][0]["function"], "shipping_cost");
    let best = &defect["candidates"][0];
    assert_verdict(best, "verified", FAILING_TEST);
    assert_eq!(best["source"], "template");
    assert_eq!(best["risk"]["score"], 0.0);
    assert_eq!(project.json(&["queue"])["defects"][0], *defect);

    let short = &id(best)[..8];
    let shown = project.darner(&["show", short]);
    assert!(shown.contains("+    if total >= FREE_FROM:"), "{shown}");
    assert!(shown.contains(&format!("darner accept {short}")), "{shown}");
    let log = check(best, "no_regression")["log"].as_str().unwrap();
    assert!(project.darner(&["show", log]).contains("3 passed"));

    let decision = project.json(&["accept", short]);
    assert_eq!(
        decision["landing"]["commit"],
        project.git(&["rev-parse", "HEAD"])
    );
    assert_eq!(
        best["proof"]["patched_tree"],
        project.git(&["rev-parse", "HEAD^{tree}"])
    );
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    assert!(project.tests_pass());
    assert_eq!(project.json(&["queue"])["defects"], json!([]));

    let case: Value =
        serde_json::from_str(&project.darner(&["export", "--format", "jsonl"])).unwrap();
    assert_eq!((&case["id"], &case["diff"]), (&best["id"], &best["diff"]));
    assert_eq!(case["decision"], "accepted");
    assert_eq!(case["actor"], "Test <test@example.com>");
    let logs = std::fs::read_dir(home.path().join("data/logs")).unwrap();
    let logged: String = logs
        .map(|log| std::fs::read_to_string(log.unwrap().path()).unwrap())
        .collect();
    assert!(logged.contains("Committing"), "{logged}");
}

#[test]
fn a_patch_that_was_turned_down_is_not_offered_again() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let turned_down = verified_fix(&project);
    project.json(&[
        "reject",
        &turned_down,
        "--reason",
        "-1: the test is wrong, \"50\" pays",
    ]);

    let report = project.json(&["fix"]);
    let candidates = report["defects"][0]["candidates"].as_array().unwrap();
    assert_eq!(id(candidates.last().unwrap()), turned_down);
    let case: Value = serde_json::from_str(&project.darner(&["export"])).unwrap();
    assert_eq!(case["decision"], "rejected");
    assert_eq!(case["reason"], "-1: the test is wrong, \"50\" pays");
}

#[test]
fn failures_with_one_cause_are_one_defect_and_others_stay_apart() {
    let home = Home::new();
    let same_cause = "from shipping import shipping_cost\n\ndef test_bill():\n    assert 50 + shipping_cost(50) == 50\n";
    let unrelated = "def test_other():\n    assert 'a' == 'b'\n";
    let project = shop(
        &home,
        &[("test_bill.py", same_cause), ("test_zoo.py", unrelated)],
    );

    let report = project.json(&["fix"]);
    let [mended, other] = report["defects"].as_array().unwrap().as_slice() else {
        panic!("{report:#}");
    };
    assert_eq!(
        mended["tests"],
        json!(["test_bill.py::test_bill", FAILING_TEST])
    );
    assert_verdict(&mended["candidates"][0], "verified", "2 tests");
    assert_says(
        check(&mended["candidates"][0], "no_regression"),
        "1 other test fails",
    );
    assert_eq!(other["status"], "no_fix");
    assert!(
        project
            .darner(&["show", id(other)])
            .contains("darner verify")
    );
    assert_eq!(
        project.json(&["queue"])["defects"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
}

#[test]
fn a_defect_that_was_mended_by_hand_leaves_the_queue() {
    let home = Home::new();
    let project = shop(&home, &[]);
    verified_fix(&project);
    project.edit(&[FIX]);

    let report = answer(&mut project.darner_command(&["fix"]), &[0]);
    assert_eq!(report["summary"], "Nothing fails: 3 tests passed.");
    assert_eq!(
        project.json(&["queue", "--all"])["defects"][0]["status"],
        "fixed_elsewhere"
    );
}

#[test]
fn a_diff_that_holds_a_secret_is_withheld_from_export() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let token = format!("ghp_{}", "a1B2c3".repeat(6));
    let leak = format!("FLAT_RATE = 5\nTOKEN = '{token}'");
    let candidate = project.verify(&[FIX, ("shipping.py", "FLAT_RATE = 5", &leak)], &[]);
    assert_says(&candidate["diff"], &token);
    project.json(&[
        "reject",
        id(&candidate),
        "--reason",
        &format!("It leaks {token}"),
    ]);

    let exported = project.darner(&["export"]);
    assert!(
        !exported.contains(&token) && exported.contains("looks like a secret"),
        "{exported}"
    );
}

#[test]
fn locate_names_the_faulty_function() {
    let home = Home::new();
    let first = &shop(&home, &[]).json(&["locate"])["suspects"][0];
    assert_eq!(
        (&first["file"], &first["start_line"]),
        (&json!("shipping.py"), &json!(5))
    );
}

#[test]
fn fix_queue_and_the_summary_agree_on_a_brought_patch_that_mends_two_tests() {
    let tests = "import unittest, greet\n\nclass T(unittest.TestCase):\n    def test_word(self):\n        self.assertEqual(len(greet.word()), 12)\n\n    def test_start(self):\n        self.assertEqual(ord(greet.word()[0]), 71)\n";
    let home = Home::new();
    let project = home.project(
        "greet",
        &[
            ("darner.toml", "test = 'python3 -m unittest'\n"),
            ("greet.py", "def word():\n    return 'Hullo'\n"),
            ("test_greet.py", tests),
        ],
    );
    let fix = |budget| project.json(&["fix", "--no-model", "--budget", budget]);
    let assert_one_mended = |listing: &Value| {
        let [defect] = &listing["defects"].as_array().unwrap()[..] else {
            panic!("{listing:#}");
        };
        assert_eq!(defect["status"], "needs_review");
        assert_eq!(defect["tests"].as_array().unwrap().len(), 2);
        assert_eq!(defect["candidates"][0]["verdict"], "verified");
    };
    assert_says(&fix("5")["summary"], "0 of 2 defects");
    project.verify(&[("greet.py", "Hullo", "Good morning")], &[]);
    assert_one_mended(&project.json(&["queue"]));
    // The second time, the proof is stale.
    for _ in 0..2 {
        let report = fix("300");
        assert_says(&report["summary"], "1 of 1 defect with");
        assert_one_mended(&report);
        assert_one_mended(&project.json(&["queue"]));
        project.write("notes.txt", "new\n");
    }
}

#[test]
fn a_pass_on_another_branch_does_not_close_a_defect() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    verified_fix(&project);
    let status = || {
        project.json(&["fix"]);
        project.json(&["queue", "--all"])["defects"][0]["status"].take()
    };
    project.git(&["switch", "--create", "mended"]);
    project.edit(&[FIX]);
    project.commit("Ship 50 free");
    assert_eq!(status(), "needs_review");
    project.git(&["switch", "main"]);
    project.git(&["merge", "mended"]);
    assert_eq!(status(), "fixed_elsewhere");
}

#[test]
fn a_build_error_is_not_closed_by_a_command_that_never_loads_its_file() {
    let home = Home::new();
    let tests =
        "import unittest\n\nclass Fine(unittest.TestCase):\n    def test_fine(self): pass\n";
    let files = [
        ("darner.toml", "test = 'python3 -m unittest'\n"),
        ("test_fine.py", tests),
        ("test_broken.py", "import broken\n"),
        ("broken.py", "def (\n"),
    ];
    let project = home.project("broken", &files);
    project.json(&["fix", "--no-model", "--budget", "1"]);
    project.json(&["fix", "--test", "python3 -m unittest test_fine"]);
    assert_eq!(
        project.json(&["queue"])["defects"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn one_defect_of_the_queue_is_repaired_again_and_the_others_are_left() {
    let home = Home::new();
    let project = crate::members::clone(&home, &crate::members::remote(&home, &[]), "one");
    let log = project.run("python3", &["-B", "-m", "unittest"]).stderr;
    project.write("../failure.log", &String::from_utf8(log).unwrap());
    project.json(&["import", "../failure.log"]);
    let queue = project.json(&["queue"]);
    let [chosen, other] = [0, 1].map(|at| id(&queue["defects"][at]));

    let fixed = project.json(&["fix", "--no-model", "--defect", chosen]);
    assert_eq!(fixed["defects"].as_array().unwrap().len(), 1);
    assert_eq!(project.json(&["show", chosen])["status"], "needs_review");
    assert!(project.json(&["show", other])["candidates"][0].is_null());
}

#[test]
fn a_defect_whose_branch_is_only_on_the_remote_is_repaired_at_its_own_commit() {
    let home = Home::new();
    let origin = crate::members::remote(&home, &[]);
    let project = crate::members::clone(&home, &origin, "one");
    project.edit(&[crate::members::SHIPPING_FIX, crate::members::STOCK_FIX]);
    project.commit("Mend both");
    project.git(&["switch", "--create", "feature"]);
    project.edit(&[("stock.py", "have - sold", "have + sold")]);
    project.commit("Count the stock again");
    project.git(&["push", "origin", "feature"]);
    let log = project.run("python3", &["-B", "-m", "unittest"]).stderr;
    project.write("../failure.log", &String::from_utf8(log).unwrap());
    project.json(&["import", "../failure.log", "--commit", "HEAD"]);
    project.git(&["switch", "main"]);
    project.git(&["branch", "-D", "feature"]);

    let queue = project.json(&["queue"]);
    let fixed = project.json(&["fix", "--no-model", "--defect", id(&queue["defects"][0])]);
    assert_eq!(
        fixed["defects"][0]["candidates"][0]["verdict"], "verified",
        "{fixed:#}"
    );
}
