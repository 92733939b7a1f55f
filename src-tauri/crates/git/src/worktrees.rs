//! Finds a branch: its name today, and the worktree that has it checked out.

use std::fs;
use std::path::{Path, PathBuf};

use darner_domain::Result;

use crate::Checkout;

/// The files in which a rebase names the branches that it will move.
const REBASE_FILES: [&str; 3] = [
    "rebase-merge/head-name",
    "rebase-merge/update-refs",
    "rebase-apply/head-name",
];

impl Checkout {
    /// The local branch `name`, or the one that it was renamed to. `None` when it is gone.
    pub fn find_branch(&self, name: &str) -> Option<String> {
        // A name from a log or a teammate could be a revision, such as `main~1`.
        self.check_branch_name(name).ok()?;
        if self.branch_tip(name).is_some() {
            return Some(name.to_owned());
        }
        let entries = self
            .git()
            .args(["log", "--walk-reflogs", "--no-show-signature"])
            .args(["--fixed-strings", "--format=%gD"])
            .args([format!("--grep-reflog=renamed refs/heads/{name} to ")])
            .args(["--branches", "--"])
            .line()
            .ok()?;
        let mut renamed: Vec<_> = entries
            .lines()
            .filter_map(|entry| Some(entry.rsplit_once("@{")?.0))
            .map(|it| it.strip_prefix("refs/heads/").unwrap_or(it))
            .collect();
        renamed.dedup();
        match renamed[..] {
            [only] => Some(only.to_owned()),
            _ => None,
        }
    }

    /// The folder of the worktree in which `branch` is checked out.
    pub fn worktree_of(&self, branch: &str) -> Result<Option<PathBuf>> {
        let listing = self
            .git()
            .args(["worktree", "list", "--porcelain"])
            .line()?;
        let wanted = format!("branch refs/heads/{branch}");
        let entry = listing
            .split("\n\n")
            .find(|entry| entry.lines().any(|line| line == wanted));
        Ok(entry.and_then(|it| Some(it.lines().next()?.strip_prefix("worktree ")?.into())))
    }

    /// The local branch that `origin` checks out, or else one with a usual name for that.
    pub fn default_branch(&self) -> Option<String> {
        let mut all = self.branches(&[]).into_iter();
        let of_origin = self
            .git()
            .args(["symbolic-ref", "--short", "refs/remotes/origin/HEAD"])
            .line();
        match of_origin {
            Ok(default) => all.find(|it| default.strip_prefix("origin/") == Some(it.as_str())),
            Err(_) => all.find(|it| crate::remote::USUAL_DEFAULTS.contains(&it.as_str())),
        }
    }

    /// The only local branch that ends at `commit`, or else the only one that holds it.
    pub fn only_branch_with(&self, commit: &str) -> Option<String> {
        let mut found = self.branches(&["--points-at", commit]);
        if found.is_empty() {
            found = self.branches(&["--contains", commit]);
        }
        found.pop().filter(|_| found.is_empty())
    }

    /// Such a branch is checked out nowhere, but the rebase fails at its end if the branch has moved.
    pub(crate) fn is_being_rebased(&self, branch: &str) -> Result<bool> {
        let common = self.common_folder()?;
        let linked = fs::read_dir(common.join("worktrees")).into_iter().flatten();
        let reference = format!("refs/heads/{branch}");
        let names_it = |folder: &Path| {
            let mut texts = REBASE_FILES
                .iter()
                .filter_map(|file| fs::read_to_string(folder.join(file)).ok());
            texts.any(|text| text.lines().any(|line| line == reference))
        };
        Ok(names_it(&common) || linked.flatten().any(|it| names_it(&it.path())))
    }

    /// The git folder that all worktrees share.
    pub(crate) fn common_folder(&self) -> Result<PathBuf> {
        let folder = self.git().args(["rev-parse", "--git-common-dir"]).line()?;
        Ok(self.root().join(folder))
    }

    fn branches(&self, filter: &[&str]) -> Vec<String> {
        let listing = self
            .git()
            .args(["for-each-ref", "--format=%(refname:lstrip=2)"])
            .args(filter)
            .args(["refs/heads"])
            .line();
        let listing = listing.unwrap_or_default();
        listing.lines().map(str::to_owned).collect()
    }
}
