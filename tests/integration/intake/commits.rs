//! Watched checkouts.

use serde_json::Value;

use super::{Watcher, jobs, only_defect, until, watch_once};
use crate::shop::{FAILING_TEST, FIX, shop};
use crate::support::{Edit, Home, assert_verdict};

const BREAK: Edit<'_> = (FIX.0, FIX.2, FIX.1);

fn has_ended(count: usize) -> impl Fn(&Value) -> bool {
    move |listing| {
        listing["jobs"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|job| job["state"] == "done")
            .count()
            == count
    }
}

#[test]
fn a_commit_is_checked_and_repaired_and_its_branch_takes_the_defect_along() {
    let home = Home::new();
    let project = shop(&home, &[]);
    project.edit(&[FIX]);
    project.commit("Green");
    project.json(&["connect", "commits"]);
    let watcher = Watcher::start(&project);
    until(&project, &["jobs"], has_ended(1));

    project.git(&["branch", "feature/rates"]);
    project.edit(&[BREAK]);
    project.git(&["switch", "feature/rates"]);
    project.commit("Red");
    let queue = until(&project, &["queue"], |it| {
        it["defects"][0]["status"] == "needs_review"
    });
    assert_verdict(
        &queue["defects"][0]["candidates"][0],
        "verified",
        FAILING_TEST,
    );

    // What happens while Darner is closed is picked up. Another branch's pass says nothing.
    drop(watcher);
    project.git(&["switch", "main"]);
    watch_once(&project);
    assert_eq!(only_defect(&project)["status"], "needs_review");
    project.git(&["branch", "-D", "feature/rates"]);
    watch_once(&project);
    assert_eq!(only_defect(&project)["status"], "obsolete");
}

#[test]
fn a_save_is_checked_by_choice_but_not_an_ignored_one_nor_darners_own_runs() {
    let home = Home::new();
    let project = shop(&home, &[(".gitignore", "out/\n"), ("out/bundle.txt", "1")]);
    project.json(&["connect", "commits", "--on-save"]);
    let watcher = Watcher::start(&project);
    until(&project, &["jobs"], has_ended(2));
    project.write("out/bundle.txt", "2");
    // A skipped test is no pass.
    let skipped = "import pytest\n\n\n@pytest.mark.skip\ndef test_free";
    project.edit(&[("test_shipping.py", "def test_free", skipped)]);
    until(&project, &["jobs"], has_ended(3));
    assert_eq!(only_defect(&project)["status"], "needs_review");
    assert_eq!(jobs(&project).len(), 3);

    drop(watcher);
    project.write("watch.log", "A line\n");
    watch_once(&project);
    assert_eq!(jobs(&project).len(), 3);
    project.edit(&[FIX, ("test_shipping.py", skipped, "def test_free")]);
    watch_once(&project);
    assert_eq!(only_defect(&project)["status"], "fixed_elsewhere");
}
