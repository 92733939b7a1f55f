//! A patch lands on the branch of its defect, whatever is checked out.

use serde_json::Value;

use super::{
    hook, is_mended, mended_shop, refused, shop_with_a_fix, shop_with_an_uncommitted_fault,
};
use crate::shop::{FIX, assert_says, id, quick_shop, verified_fix};
use crate::support::{Home, Project, assert_error, assert_verdict};

fn is_mended_on(project: &Project<'_>, branch: &str) -> bool {
    let file = format!("{branch}:{}", FIX.0);
    project.git(&["show", &file]).contains(FIX.2)
}

fn status(project: &Project<'_>) -> Value {
    project.json(&["queue", "--all"])["defects"][0]["status"].take()
}

/// HEAD, the index and the working tree.
fn checked_out(project: &Project<'_>) -> String {
    let listing = "git rev-parse HEAD; cksum .git/HEAD .git/index *.*";
    project.succeed("sh", &["-c", listing])
}

#[test]
fn accept_undo_and_revert_go_to_the_defects_branch_and_leave_the_checkout_alone() {
    let home = Home::new();
    let (project, ref id) = shop_with_a_fix(&home);
    project.git(&["switch", "--create", "experiment"]);
    project.edit(&[(FIX.0, FIX.1, "total > 99")]);
    project.commit("Try an idea");
    assert_eq!(project.json(&["show", id])["stale"], Value::Null);

    project.git(&["switch", "main"]);
    project.write("README.md", "A shop.\n");
    project.commit("Describe the shop");
    project.git(&["switch", "experiment"]);
    project.write("draft.txt", "staged\n");
    project.git(&["add", "draft.txt"]);
    assert_says(&project.json(&["show", id])["stale"], "files have changed");
    assert_says(
        &refused(&project, &["accept", id, "--working-tree"]),
        "Switch to main",
    );
    hook(
        &project,
        "pre-commit",
        "[ $(git branch --show-current) = main ]",
    );
    let (before, tip) = (checked_out(&project), project.git(&["rev-parse", "main"]));

    let printed = project.darner(&["accept", id]);
    assert!(
        printed.contains(" on main.") && printed.contains("Repository: shop"),
        "{printed}"
    );
    assert_eq!(
        project.json(&["show", id])["proof"]["patched_tree"],
        project.git(&["rev-parse", "main^{tree}"])
    );
    assert_eq!(project.git(&["rev-parse", "main^"]), tip);
    assert_eq!(status(&project), "fixed");

    assert_eq!(project.json(&["revert", id])["landing"]["branch"], "main");
    assert!(!is_mended_on(&project, "main"));
    project.json(&["undo", id]);
    assert!(is_mended_on(&project, "main"));
    project.json(&["undo", id]);
    assert_eq!(project.git(&["rev-parse", "main"]), tip);

    // A new branch starts from the defect's branch too, and does not fix it.
    project.json(&["accept", id, "--branch", "mend", "--no-verify"]);
    assert_eq!(project.git(&["rev-parse", "mend^"]), tip);
    assert_eq!(status(&project), "accepted");
    assert_eq!(checked_out(&project), before);
}

#[test]
fn a_branch_is_followed_through_a_rename_and_into_another_worktree() {
    let home = Home::new();
    let (project, ref id) = shop_with_a_fix(&home);
    project.git(&["switch", "--detach"]);
    project.git(&["branch", "--move", "main", "draft"]);
    project.git(&["branch", "--move", "draft", "release/1"]);
    let linked = home.folder("linked", &[]);
    project.git(&["worktree", "add", "../linked", "release/1"]);

    linked.run("git", &["rebase", "--root", "--exec", "false"]);
    assert_says(&project.json(&["accept", id]), "being rebased");
    linked.git(&["rebase", "--abort"]);

    let accepted = project.json(&["accept", id]);
    assert_eq!(accepted["landing"]["branch"], "release/1");
    assert_eq!(accepted["repository"]["name"], "linked");
    assert!(is_mended(&linked) && !is_mended(&project));
    assert_eq!(linked.git(&["status", "--porcelain"]), "");
    project.json(&["undo", id]);
    assert!(!is_mended(&linked));
}

#[test]
fn a_merged_or_deleted_branch_is_asked_about_and_another_branch_fixes_nothing() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    project.git(&["switch", "--create", "feature"]);
    let id = &verified_fix(&project);
    project.git(&["switch", "main"]);
    assert_says(&refused(&project, &["accept", id]), "are on main by now");
    project.git(&["branch", "--delete", "feature"]);
    assert_says(&project.json(&["show", id])["stale"], "no local branch");
    assert_eq!(refused(&project, &["accept", id])["code"], "needs_branch");
    let revision = ["accept", id, "--onto", "main~0"];
    assert_eq!(refused(&project, &revision)["code"], "needs_branch");
    project.json(&["accept", id, "--onto", "main"]);
    assert_eq!(status(&project), "fixed");
    project.json(&["undo", id]);

    assert_eq!(project.json(&["prove", id])["proof"]["branch"], "main");
    project.git(&["switch", "--create", "other"]);
    let landing = project.json(&["accept", id, "--onto", "HEAD"])["landing"].take();
    assert_eq!(
        [&landing["branch"], &landing["instead_of"]],
        ["other", "main"]
    );
    assert_eq!(status(&project), "accepted");
    assert!(is_mended(&project) && !is_mended_on(&project, "main"));
}

#[test]
fn a_failure_in_uncommitted_work_is_not_committed_to_the_branch_that_was_left() {
    let home = Home::new();
    let (project, ref id) = shop_with_an_uncommitted_fault(&home);
    project.git(&["switch", "--create", "draft"]);

    assert_says(&refused(&project, &["accept", id]), "uncommitted work");
    let accepted = project.json(&["accept", id, "--onto", "draft"]);
    assert_eq!(accepted["landing"]["kind"], "working_tree");
    assert!(is_mended(&project));
}

#[test]
fn a_patch_for_a_detached_head_lands_only_where_that_commit_is() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    project.git(&["switch", "--detach"]);
    project.commit("Go on without a branch");
    let (id, commit) = (&verified_fix(&project), project.git(&["rev-parse", "HEAD"]));
    project.git(&["switch", "main"]);
    assert_eq!(refused(&project, &["accept", id])["code"], "needs_branch");
    project.git(&["switch", "--detach", &commit]);
    assert_eq!(
        project.json(&["accept", id])["landing"]["branch"],
        Value::Null
    );
    project.json(&["undo", id]);
    assert_eq!(project.git(&["rev-parse", "HEAD"]), commit);
}

#[test]
fn a_defect_on_two_branches_is_fixed_only_on_the_default_one() {
    let home = Home::new();
    let (project, ref id) = shop_with_a_fix(&home);
    project.git(&["switch", "--create", "feature"]);
    project.write("README.md", "A shop.\n");
    project.commit("Describe the shop");
    assert_eq!(&verified_fix(&project), id);

    project.edit(&[FIX]);
    project.json(&["fix", "--no-model"]);
    assert_eq!(status(&project), "needs_review");
    project.git(&["restore", "."]);
    project.git(&["switch", "--create", "third"]);
    assert_error(
        &refused(&project, &["accept", id]),
        "needs_branch",
        "feature",
    );

    project.git(&["switch", "feature"]);
    assert_eq!(
        project.json(&["accept", id])["landing"]["instead_of"],
        "main"
    );
    assert_eq!(status(&project), "accepted");
    project.json(&["undo", id]);
    project.git(&["switch", "main"]);
    project.json(&["accept", id]);
    assert!(is_mended_on(&project, "main") && !is_mended_on(&project, "feature"));
    assert_eq!(status(&project), "fixed");
}

#[test]
fn the_repair_of_a_reviews_finding_lands_on_the_reviewed_branch() {
    let home = Home::new();
    let project = mended_shop(&home);
    project.git(&["switch", "--create", "feature/x"]);
    project.edit(&[(FIX.0, FIX.2, FIX.1)]);
    project.commit("Tidy up");
    project.git(&["switch", "--create", "stacked"]);
    let finding = project.json(&["review", "main..feature/x"])["issues"][0].take();
    let best = project.json(&["findings", "repair", id(&finding)])["candidates"][0].take();
    project.git(&["switch", "main"]);
    assert_verdict(&best, "verified", "");
    assert_eq!(best["stale"], Value::Null);

    let before = checked_out(&project);
    assert_eq!(
        project.json(&["accept", id(&best)])["landing"]["branch"],
        "feature/x"
    );
    assert!(is_mended_on(&project, "feature/x"));
    assert_eq!(checked_out(&project), before);
}

#[test]
fn a_jobs_patch_goes_to_the_branch_of_its_commit_once_that_is_up_to_date() {
    let home = Home::new();
    let project = mended_shop(&home);
    project.git(&["switch", "--create", "release"]);
    project.commit("Start the release");
    project.edit(&[(FIX.0, FIX.2, FIX.1)]);
    project.commit("Tidy up");
    let broken = project.git(&["rev-parse", "HEAD"]);
    project.json(&["connect", "commits"]);
    let best = project.json(&["watch", "--once"])["defects"][0]["candidates"][0].take();
    project.git(&["switch", "main"]);

    project.git(&["branch", "--force", "release", "release^"]);
    assert_says(
        &refused(&project, &["accept", id(&best)]),
        "Bring release up to date",
    );
    project.git(&["branch", "--force", "release", &broken]);
    assert_eq!(
        project.json(&["accept", id(&best)])["landing"]["branch"],
        "release"
    );
    assert!(is_mended_on(&project, "release"));
}
