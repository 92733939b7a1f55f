//! Of the user's untracked files, only those that the project needs are stored or exported.

use crate::shop::{FIX, assert_says, id, quick_shop, verified_fix};
use crate::support::{Home, Project, assert_verdict};

const CUSTOMERS: (&str, &str) = ("customers.csv", "name\nplanted customer\n");
const KEY: (&str, &str) = ("deploy.pem", "planted key\n");

/// Whether any file or git object in the home holds `text`.
fn home_holds(project: &Project<'_>, text: &str) -> bool {
    let search = r#"cd ../data && { grep -rqF "$0" . ||
        for vault in vaults/*; do git --git-dir "$vault" cat-file --batch-all-objects --batch; done | grep -aqF "$0"; }"#;
    project.run("sh", &["-c", search, text]).status.success()
}

fn vault_files(project: &Project<'_>) -> String {
    project.succeed(
        "sh",
        &["-c", "find ../data/vaults ../data/scratch -type f | sort"],
    )
}

#[test]
fn only_what_the_code_and_the_tests_need_is_stored_and_exported() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[("notes.txt", "one\n")]);
    let reads_rates = "import unittest\n\nclass Rates(unittest.TestCase):\n    def test_rates(self):\n        self.assertTrue(open('rates.csv').read())\n";
    for (path, text) in [
        CUSTOMERS,
        KEY,
        ("test_rates.py", reads_rates),
        ("rates.csv", "needed rates\n"),
    ] {
        project.write(path, text);
    }
    project.write("notes.txt", "private notes\n");
    project.write("scratch.py", "# private notes\n");
    let fix = verified_fix(&project);
    project.json(&["reject", &fix, "--reason", "style"]);

    assert!(home_holds(&project, "needed rates") && !home_holds(&project, "planted"));
    let case = project.json(&["export"]);
    assert_says(&case["base_patch"], "needed rates");
    assert!(!case.to_string().contains("planted") && !case.to_string().contains("private notes"));

    project.json(&["withhold", "rates.csv"]);
    let case = project.json(&["export"]);
    assert!(!case.to_string().contains("needed rates"));
    assert_says(&case["withheld"], "withheld");
}

#[test]
fn tests_still_see_a_file_that_is_not_stored_unless_it_looks_secret() {
    let home = Home::new();
    let orders = "\
import os, unittest
from shipping import shipping_cost

class Orders(unittest.TestCase):
    def test_orders(self):
        for name in os.listdir('.'):
            self.assertFalse(name.endswith('pem'))
            if name.endswith('order'):
                total, cost = open(name).read().split()
                self.assertEqual(shipping_cost(float(total)), int(cost))
";
    let project = quick_shop(&home, "shop", &[("test_orders.py", orders)]);
    project.write(KEY.0, KEY.1);
    let fix = verified_fix(&project);
    project.write("last.order", "50.0 5\n");
    assert_says(
        &project.json(&["show", &fix])["stale"],
        "files have changed",
    );
    assert_verdict(&project.json(&["prove", &fix]), "rejected", "test_orders");
    assert!(!home_holds(&project, "50.0 5"));
}

#[test]
fn a_secret_looking_file_among_the_tests_data_leaves_a_patch_unproven_until_it_is_allowed() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    project.write("tests/cases/zero.token", "planted token\n");
    let candidate = project.verify(&[FIX], &[]);
    assert_verdict(
        &candidate,
        "unproven",
        "allow --include tests/cases/zero.token",
    );
    project.json(&["allow", "--include", "tests/cases/zero.token"]);
    assert_verdict(&project.json(&["prove", id(&candidate)]), "verified", "");
    assert!(!home_holds(&project, "planted token"));
}

#[test]
fn a_patch_that_would_add_a_secret_file_does_not_get_the_users_own_stored() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    project.write("secrets.yml", "planted: key\n");
    let adding = project.verify(&[FIX, ("secrets.yml", "", "made: up\n")], &[]);
    assert_says(&project.error(&["accept", id(&adding)]), "already exists");
    verified_fix(&project);
    assert!(!home_holds(&project, "planted"));
}

#[test]
fn a_patch_can_write_a_file_that_nothing_names_and_be_undone() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let fix = project.verify(&[FIX, ("news.txt", "", "Free from 50.\n")], &[]);
    project.json(&["accept", id(&fix), "--working-tree"]);
    assert_eq!(project.read("news.txt"), "Free from 50.\n");
    project.json(&["undo", id(&fix)]);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn commands_that_only_read_store_nothing() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[("notes.txt", "one\n")]);
    let fix = project.verify(&[FIX], &[]);
    let before = vault_files(&project);
    project.write("notes.txt", "two\n");
    project.commit("Take a note");
    project.write("notes.txt", "three\n");
    project.write("draft.py", "x = 1\n");
    let defect = fix["defect_id"].as_str().unwrap();
    for command in [
        &["queue"][..],
        &["show", defect],
        &["context", defect],
        &["locate"],
        &["add"],
        &["doctor"],
        &["landed"],
        &["export"],
    ] {
        project.darner(command);
        assert_eq!(vault_files(&project), before, "{command:?}");
    }
}

#[test]
fn cleaning_takes_unrelated_files_out_of_what_stays_and_frees_the_rest() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    // Staged files get into a snapshot, as every untracked file did in the first release.
    for (path, text) in [CUSTOMERS, KEY, ("test_draft.py", "needed = 'draft'\n")] {
        project.write(path, text);
    }
    project.git(&["add", "--all"]);
    let rejected = project.verify(&[(FIX.0, FIX.1, "FREE_FROM <= total")], &[]);
    project.json(&["reject", id(&rejected), "--reason", "style"]);
    project.write("test_draft.py", "later = 'draft'\n");
    let waiting = verified_fix(&project);
    let (case, diff) = (
        project.json(&["export"]),
        project.json(&["show", &waiting])["diff"].take(),
    );
    assert!(home_holds(&project, "planted key"));
    let postpone_upgrade = "import sqlite3; db = sqlite3.connect('../data/darner.db'); \
        db.execute(\"UPDATE _sqlx_migrations SET installed_on = datetime('now', '+1 day')\"); db.commit()";
    project.succeed("python3", &["-c", postpone_upgrade]);

    project.json(&["disk", "--clean"]);
    assert!(!home_holds(&project, "planted") && home_holds(&project, "later = 'draft'"));
    project.json(&["remove"]);
    assert!(home_holds(&project, "needed = 'draft'") && !home_holds(&project, "later = 'draft'"));

    project.json(&["add"]);
    assert_eq!(project.json(&["export"]), case);
    assert_eq!(project.json(&["show", &waiting])["diff"], diff);
    // What is left of its trees must not be taken for the user's files.
    project.json(&["accept", &waiting, "--working-tree"]);
    assert!(project.read(FIX.0).contains(FIX.2));
    assert_eq!(
        [project.read(KEY.0), project.read(CUSTOMERS.0)],
        [KEY.1, CUSTOMERS.1]
    );
}

#[test]
fn the_home_is_private_whoever_made_the_folder() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let open = || project.succeed("find", &["../data", "-maxdepth", "1", "-perm", "/077"]);
    home.settings("");
    project.write("../data/mine.txt", "");
    project.succeed("chmod", &["-R", "a+rX", "../data"]);
    project.json(&["add"]);
    assert_eq!(
        open().replace("../data/darner.lock\n", ""),
        "../data\n../data/mine.txt\n"
    );

    project.succeed("rm", &["../data/mine.txt"]);
    project.succeed("chmod", &["-R", "a+rX", "../data"]);
    project.json(&["queue"]);
    assert_eq!(open(), "");
}
