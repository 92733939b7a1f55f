//! `darner accept` writes what was proven, and harms nothing around it.

mod auto_merge;
mod branches;
mod bulk;
mod changed_hooks;
mod destinations;
mod hooks;
mod insights;
mod interrupted;
mod interrupted_requests;
mod metrics;
mod pushing;
mod reverting;
mod taking_back;
mod unread;

use serde_json::Value;

use crate::shop::{FIX, assert_says, contents, id, quick_shop, shop, verified_fix};
use crate::support::{Home, Project, SHIPPING, answer, assert_error, assert_verdict};

/// The broken shop, and the id of a verified patch that waits.
fn shop_with_a_fix(home: &Home) -> (Project<'_>, String) {
    let project = quick_shop(home, "shop", &[]);
    let id = verified_fix(&project);
    (project, id)
}

/// A shop whose last commit is sound.
fn mended_shop(home: &Home) -> Project<'_> {
    let project = quick_shop(home, "shop", &[]);
    project.edit(&[FIX]);
    project.commit("Ship 50 free");
    project
}

/// A shop that only uncommitted work breaks, and the id of the patch that takes that work back.
fn shop_with_an_uncommitted_fault(home: &Home) -> (Project<'_>, String) {
    let project = mended_shop(home);
    project.edit(&[(FIX.0, FIX.2, FIX.1)]);
    project.git(&["diff", "-R", "--output=../back.diff"]);
    let patch = project.json(&["verify", "--patch", "../back.diff"]);
    (project, id(&patch).to_owned())
}

fn refusal(project: &Project<'_>, id: &str) -> Value {
    refused(project, &["accept", id])
}

/// The error of a command that must leave every file as it is.
#[track_caller]
fn refused(project: &Project<'_>, command: &[&str]) -> Value {
    let before = contents(project);
    let error = answer(&mut project.darner_command(command), &[1, 2])["error"].take();
    assert_eq!(contents(project), before);
    error
}

fn commits(project: &Project<'_>) -> String {
    project.git(&["rev-list", "--count", "HEAD"])
}

fn is_mended(project: &Project<'_>) -> bool {
    project.read(FIX.0).contains(FIX.2)
}

fn hook(project: &Project<'_>, name: &str, script: &str) {
    let path = format!(".git/hooks/{name}");
    project.write(&path, &format!("#!/bin/sh\n{script}\n"));
    project.succeed("chmod", &["+x", &path]);
}

#[test]
fn the_index_the_stash_and_uncommitted_work_survive() {
    let home = Home::new();
    let project = shop(&home, &[("notes.txt", "one\n")]);
    project.write("notes.txt", "stashed\n");
    project.git(&["stash"]);
    project.write("notes.txt", "staged\n");
    project.git(&["add", "notes.txt"]);
    project.write("notes.txt", "unstaged\n");
    project.write("draft.txt", "untracked\n");
    project.edit(&[(
        "shipping.py",
        "FREE_FROM = 50",
        "# In euros.\nFREE_FROM = 50",
    )]);
    let status = project.git(&["status", "--porcelain"]);

    let decision = project.json(&["accept", &verified_fix(&project)]);
    assert_eq!(decision["landing"]["branch"], "main");
    assert_eq!(
        project.git(&["show", "--format=", "--numstat"]),
        "1\t1\tshipping.py"
    );
    assert_eq!(project.git(&["status", "--porcelain"]), status);
    assert_eq!(project.git(&["show", ":notes.txt"]), "staged");
    assert_eq!(project.git(&["show", "stash:notes.txt"]), "stashed");
    assert_eq!(project.read("notes.txt"), "unstaged\n");
    assert!(project.read("shipping.py").starts_with("# In euros."));
    assert!(project.tests_pass());
}

#[test]
fn a_failure_in_uncommitted_work_is_mended_in_the_working_tree() {
    let home = Home::new();
    let sound = SHIPPING
        .1
        .replace("total > FREE_FROM", "FREE_FROM <= total");
    let project = shop(&home, &[(SHIPPING.0, &sound)]);
    project.write(SHIPPING.0, SHIPPING.1);
    let report = project.json(&["fix"]);

    let printed = project.darner(&["accept", id(&report["defects"][0]["candidates"][0])]);
    assert!(printed.contains("not committed"), "{printed}");
    assert_eq!(project.git(&["rev-list", "--count", "HEAD"]), "1");
    assert_eq!(project.git(&["diff", "--cached"]), "");
    assert!(project.tests_pass());
}

#[test]
fn a_stale_proof_is_renewed_and_the_renewed_tree_is_committed() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let id = verified_fix(&project);
    project.edit(&[(
        "test_shipping.py",
        "from shipping",
        "# A shop.\nfrom shipping",
    )]);
    let stale = || project.json(&["show", &id])["stale"].to_string();
    assert!(stale().contains("still holds"), "{}", stale());
    project.commit("Describe the shop");
    assert!(stale().contains("files have changed") && !stale().contains("still holds"));

    let decision = project.json(&["accept", &id]);
    let proof = &project.json(&["show", &id])["proof"];
    assert_eq!(decision["proof_id"], proof["id"]);
    assert_eq!(
        proof["patched_tree"],
        project.git(&["rev-parse", "HEAD^{tree}"])
    );
    assert_eq!(refusal(&project, &id)["code"], "already_decided");
}

#[test]
fn a_patch_that_no_longer_holds_is_not_landed() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let id = verified_fix(&project);
    project.write(
        "test_new.py",
        "from shipping import *\n\ndef test_new():\n    assert shipping_cost(50.0) == 5\n",
    );
    project.commit("Charge for an order of exactly 50");

    assert_says(
        &refusal(&project, &id),
        "test_new.py::test_new fails with the patch",
    );
    assert_eq!(project.json(&["show", &id])["verdict"], "rejected");
    assert_eq!(refusal(&project, &id)["code"], "not_verified");
    assert_eq!(project.darner(&["export"]), "");

    project.git(&["reset", "--hard", "HEAD^"]);
    assert_verdict(&project.json(&["prove", &id]), "verified", "");
}

#[test]
fn uncommitted_work_on_the_same_lines_stops_the_landing() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let id = verified_fix(&project);
    project.edit(&[("shipping.py", "total > FREE_FROM", "total > 49")]);
    assert_eq!(refusal(&project, &id)["code"], "checkout_conflict");
}

#[test]
fn a_merge_in_progress_stops_the_landing() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let id = verified_fix(&project);
    project.git(&["switch", "--create", "other"]);
    project.commit("Fork");
    project.git(&["switch", "main"]);
    project.git(&["merge", "--no-ff", "--no-commit", "other"]);
    assert_error(&refusal(&project, &id), "checkout_conflict", "merge");
}

#[test]
fn a_landing_that_cannot_be_rolled_back_whole_reports_both_errors() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let id = verified_fix(&project);
    let refuse = "[ $1 != prepared ] || { echo The branch is frozen >&2; exit 1; }";
    hook(&project, "reference-transaction", refuse);
    assert_says(&project.error(&["accept", &id]), "frozen");
    assert_eq!(project.git(&["status", "--porcelain"]), "");

    // The file changes before it can be edited back.
    let rewrite = format!("echo rewritten > shipping.py; {refuse}");
    hook(&project, "reference-transaction", &rewrite);
    let error = answer(&mut project.darner_command(&["accept", &id]), &[3]);
    for words in [
        "frozen",
        "out of the working tree again",
        "Check shipping.py",
    ] {
        assert_says(&error, words);
    }
    assert_eq!(project.git(&["diff", "--cached"]), "");
    assert_eq!(commits(&project), "1");
}

#[test]
fn a_last_commit_that_cannot_run_is_reported_before_the_working_tree_is_used() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let settings = project.read("darner.toml");
    project.write("darner.toml", "test = [\n");
    project.commit("Break the settings");
    project.write("darner.toml", &settings);
    let id = verified_fix(&project);

    let output = project.darner_command(&["accept", &id]).output().unwrap();
    let progress = String::from_utf8_lossy(&output.stderr);
    assert!(
        progress.contains("could not be proven on the last commit"),
        "{progress}"
    );
    assert!(is_mended(&project) && commits(&project) == "2");
}

#[test]
fn a_branch_is_verified_and_landed_like_a_patch() {
    let home = Home::new();
    let project = shop(&home, &[]);
    project.git(&["switch", "--create", "mend"]);
    project.edit(&[FIX]);
    project.commit("Ship 50 free");
    project.git(&["switch", "main"]);
    project.write("README.md", "A shop.\n");
    project.commit("Describe the shop");

    let candidate = project.json(&["verify", "--branch", "mend"]);
    assert_verdict(&candidate, "verified", "");
    project.json(&["accept", id(&candidate)]);
    assert!(project.tests_pass());
    assert_eq!(project.read("README.md"), "A shop.\n");
}

#[test]
fn line_ends_are_kept_as_the_checkout_has_them() {
    let home = Home::new();
    let windows = SHIPPING.1.replace('\n', "\r\n");
    for attributes in ["", "*.py text eol=crlf\n"] {
        let files = [
            (SHIPPING.0, windows.as_str()),
            crate::support::SHIPPING_TESTS,
            (".gitattributes", attributes),
        ];
        let project = home.project(&format!("shop{}", attributes.len()), &files);
        let report = project.json(&["fix"]);
        project.json(&["accept", id(&report["defects"][0]["candidates"][0])]);
        assert_eq!(project.read(SHIPPING.0), windows.replace(FIX.1, FIX.2));
        assert_eq!(project.git(&["diff", "HEAD"]), "");
    }
}

#[test]
fn a_proof_goes_stale_when_its_defect_gains_a_test() {
    let home = Home::new();
    let halves = "def share(total, people):\n    return total / (people - 1) / (total - 41 * 43 * people + 1)\n";
    let tests = "from halves import share\n\ndef test_one():\n    share(6, 1)\n\ndef test_two():\n    share(3525, 2)\n";
    let project = home.project(
        "halves",
        &[("halves.py", halves), ("test_halves.py", tests)],
    );
    let logs = home.folder(
        "logs",
        &[(
            "one.log",
            "FAILED test_halves.py::test_one - ZeroDivisionError: division by zero\n",
        )],
    );
    let one = logs.path.join("one.log").display().to_string();
    let partial = project.verify(
        &[("halves.py", "(people - 1)", "max(people - 1, 1)")],
        &["--from", &one],
    );
    assert_eq!(partial["verdict"], "verified", "{partial:#}");

    project.verify(
        &[(
            "halves.py",
            "(people - 1) / (total - 41 * 43 * people + 1)",
            "max(people, 1)",
        )],
        &[],
    );
    let shown = project.json(&["show", id(&partial)]);
    assert_says(&shown["stale"], "test_two has joined the defect");
    assert_says(
        &project.json(&["accept", id(&partial)])["error"],
        "test_two",
    );
    assert_eq!(project.git(&["rev-list", "--count", "HEAD"]), "1");
}

#[test]
fn an_edit_must_mend_every_test_of_its_defect() {
    let home = Home::new();
    let more = "import unittest\nfrom shipping import *\n\nclass More(unittest.TestCase):\n    def test_more(self):\n        self.assertEqual(shipping_cost(45), 0)\n";
    let project = quick_shop(&home, "shop", &[("test_more.py", more)]);
    let whole = project.verify(&[(FIX.0, FIX.1, "total > FREE_FROM - 10")], &[]);
    let part = whole["diff"]
        .as_str()
        .unwrap()
        .replace("> FREE_FROM - 10", ">= FREE_FROM");
    project.write("../part.diff", &part);
    assert_verdict(
        &project.json(&["edit", id(&whole), "--patch", "../part.diff"]),
        "rejected",
        "test_more",
    );
}
