//! Branches that Darner makes, and what has been published.

use darner_domain::{Error, ErrorCode, Result};

use crate::{Checkout, Head, Tree};

impl Checkout {
    /// The commit at the tip of the local branch `name`.
    pub fn branch_tip(&self, name: &str) -> Option<String> {
        self.commit_of(&format!("refs/heads/{name}"))
    }

    pub fn check_branch_name(&self, name: &str) -> Result<()> {
        let checked = self
            .git()
            .args(["check-ref-format", "--branch", name])
            .line();
        match checked.is_ok_and(|it| it == name) {
            true => Ok(()),
            false => Err(Error::new(
                ErrorCode::BadInput,
                format!("`{name}` cannot be a branch's name."),
                "Use letters, digits, `-` and `/`.",
            )),
        }
    }

    /// Commits `patched` on a new branch, and leaves the checkout's files and index alone.
    pub fn commit_to_new_branch(
        &self,
        parent: &Head,
        patched: &Tree,
        message: &str,
        name: &str,
    ) -> Result<String> {
        let commit = self.write_commit(parent, patched, message)?;
        let reference = format!("refs/heads/{name}");
        self.git()
            .args([
                "update-ref",
                "-m",
                "darner: accept",
                &reference,
                &commit,
                "",
            ])
            .bytes()?;
        Ok(commit)
    }

    /// Commits `patched` on the branch `name`, which is at `parent` and is checked out nowhere.
    pub fn commit_to_branch(
        &self,
        parent: &Head,
        patched: &Tree,
        message: &str,
        name: &str,
    ) -> Result<String> {
        let commit = self.write_commit(parent, patched, message)?;
        let reason = message.lines().next().unwrap_or_default();
        self.move_branch(name, &parent.commit, &commit, reason)?;
        Ok(commit)
    }

    /// Only while it is still at `from`, and checked out nowhere. No file and no index changes.
    pub fn move_branch(&self, name: &str, from: &str, to: &str, reason: &str) -> Result<()> {
        let refusal = |cause: &str, next_step: &str| {
            let message = format!("The branch {name} {cause}. Nothing was written.");
            Err(Error::new(ErrorCode::CheckoutConflict, message, next_step))
        };
        if self.is_being_rebased(name)? {
            return refusal(
                "is being rebased",
                "Finish or abort the rebase, then try again.",
            );
        } else if self.worktree_of(name)?.is_some() {
            return refusal("was checked out in the meantime", "Try again.");
        } else if self.branch_tip(name).as_deref() != Some(from) {
            return refusal("has moved in the meantime", "Try again.");
        }
        self.git()
            .uninterrupted()
            .args(["update-ref", "-m", &format!("darner: {reason}")])
            .args([&format!("refs/heads/{name}"), to, from])
            .bytes()
            .map(drop)
    }

    /// Only while it is still at `commit`, and checked out nowhere.
    pub fn delete_branch(&self, name: &str, commit: &str) -> Result<()> {
        match self.branch_tip(name) {
            None => Ok(()),
            Some(tip) if tip == commit => self
                .git()
                .args(["branch", "--delete", "--force", "--", name])
                .bytes()
                .map(drop),
            Some(_) => Err(Error::new(
                ErrorCode::CheckoutConflict,
                format!("The branch {name} has moved on. Nothing was written."),
                "Delete it yourself if nothing on it is needed, then try again.",
            )),
        }
    }

    /// The commits after `since` and up to `tip` whose message holds `text`, newest first.
    pub fn commits_mentioning(&self, text: &str, since: &str, tip: &str) -> Vec<String> {
        self.commits(
            &["--fixed-strings", "--grep", text, tip, "--not", since],
            &[],
        )
    }

    /// The same, for those that change one of `paths`.
    pub fn commits_touching(&self, paths: &[String], since: &str, tip: &str) -> Vec<String> {
        self.commits(&[tip, "--not", since], paths)
    }

    fn commits(&self, choice: &[&str], paths: &[String]) -> Vec<String> {
        let log = self.git().args([
            "--literal-pathspecs",
            "rev-list",
            "--ignore-missing",
            "--max-count=20",
        ]);
        log.args(choice)
            .args(["--"])
            .args(paths)
            .line()
            .unwrap_or_default()
            .lines()
            .map(str::to_owned)
            .collect()
    }

    pub fn is_on_a_branch(&self, commit: &str) -> bool {
        let listing = [
            "for-each-ref",
            "--count=1",
            "--contains",
            commit,
            "refs/heads",
        ];
        self.git()
            .args(listing)
            .line()
            .is_ok_and(|it| !it.is_empty())
    }

    /// Whether a remote's branch below `refs/remotes/{within}` holds `commit`, as of the last fetch.
    pub fn is_published(&self, commit: &str, within: &str) -> Result<bool> {
        let listing = [
            "for-each-ref",
            "--count=1",
            "--contains",
            commit,
            &format!("refs/remotes/{within}"),
        ];
        Ok(!self.git().args(listing).line()?.is_empty())
    }

    /// With the user's credentials and `pre-push` hook. It replaces nothing.
    pub fn push_branch(&self, remote: &str, name: &str) -> Result<()> {
        self.git()
            .args([
                "push",
                "--quiet",
                "--no-follow-tags",
                "--end-of-options",
                remote,
            ])
            .args([format!("refs/heads/{name}:refs/heads/{name}")])
            .bytes()
            .map(drop)
    }
}
