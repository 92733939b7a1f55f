//! Branches that Darner makes, and what has been published.

use darner_domain::{Error, ErrorCode, Result};

use crate::write::BranchMove;
use crate::{Checkout, CommitMessage, Head, Tree, Write};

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
            false => Err(Error::bad_input(
                format!("`{name}` cannot be a branch's name."),
                "Use letters, digits, `-` and `/`.",
            )),
        }
    }

    /// A commit of `patched` on a new branch. The checkout's files and index are left alone.
    pub fn plan_new_branch(
        &self,
        parent: &Head,
        patched: &Tree,
        message: &str,
        name: &str,
    ) -> Result<Write> {
        let commit = self.write_commit(parent, patched, message)?;
        Ok(Write::default().with_move(BranchMove::creation(name, commit)))
    }

    /// A commit of `patched` on the branch of `tip`, which is checked out nowhere.
    pub fn plan_commit_elsewhere(
        &self,
        tip: &Head,
        patched: &Tree,
        message: &str,
    ) -> Result<Write> {
        let commit = self.write_commit(tip, patched, message)?;
        self.refuse_if_in_use(tip)?;
        Ok(Write::default().with_move(BranchMove::forward(tip, commit, message)))
    }

    /// Moves the branch of `tip`, which is checked out nowhere, back to the commit `to`.
    pub fn plan_moving_back(&self, tip: &Head, to: String) -> Result<Write> {
        self.refuse_if_in_use(tip)?;
        Ok(Write::default().with_move(BranchMove::back(tip, Some(to))))
    }

    fn refuse_if_in_use(&self, tip: &Head) -> Result<()> {
        let name = tip.branch.as_deref().unwrap_or_default();
        let refusal = |cause: &str, next_step: &str| {
            let message = format!("The branch {name} {cause}. Nothing was written.");
            Err(Error::new(ErrorCode::CheckoutConflict, message, next_step))
        };
        if self.is_being_rebased(name)? {
            refusal(
                "is being rebased",
                "Finish or abort the rebase, then try again.",
            )
        } else if self.worktree_of(name)?.is_some() {
            refusal("was checked out in the meantime", "Try again.")
        } else if self.branch_tip(name).as_ref() != Some(&tip.commit) {
            refusal("has moved in the meantime", "Try again.")
        } else {
            Ok(())
        }
    }

    /// Only while it is still at `commit`, and checked out nowhere. `None` if it is gone already.
    pub fn plan_deleting_branch(&self, name: &str, commit: &str) -> Result<Option<Write>> {
        match self.branch_tip(name) {
            None => Ok(None),
            Some(tip) if tip == commit => {
                let tip = Head {
                    tree: self.tree_of(commit)?,
                    commit: tip,
                    branch: Some(name.to_owned()),
                };
                Ok(Some(
                    Write::default().with_move(BranchMove::back(&tip, None)),
                ))
            }
            Some(_) => Err(Error::new(
                ErrorCode::CheckoutConflict,
                format!("The branch {name} has moved on. Nothing was written."),
                "Delete it yourself if nothing on it is needed, then try again.",
            )),
        }
    }

    /// The commits that the user made among the latest up to `tip`, newest first.
    pub fn own_commits(&self, tip: &str, most: usize) -> Result<Vec<CommitMessage>> {
        let entries = self
            .git()
            .args([
                "log",
                "-z",
                "--no-show-signature",
                "--format=%H %at <%ce> %B",
            ])
            .args([
                &format!("--max-count={most}"),
                "--end-of-options",
                tip,
                "--",
            ])
            .entries()?;
        let user = self.user().unwrap_or_default();
        let read = |entry: &String| {
            let mut fields = entry.splitn(4, ' ');
            let (id, seconds) = (fields.next()?, fields.next()?.parse::<i64>().ok()?);
            fields.next().filter(|address| user.ends_with(address))?;
            Some(CommitMessage {
                id: id.to_owned(),
                at: seconds * 1000,
                message: fields.next()?.to_owned(),
            })
        };
        Ok(entries.iter().filter_map(read).collect())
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

    /// Whether a remote's branch below `refs/remotes/{within}` holds `commit`, as of the last fetch.
    /// An error if git cannot tell, since a commit that is not published may be removed.
    pub fn is_published(&self, commit: &str, within: &str) -> Result<bool> {
        self.is_held_below(&format!("refs/remotes/{within}"), commit)
    }

    fn is_held_below(&self, references: &str, commit: &str) -> Result<bool> {
        let listing = [
            "for-each-ref",
            "--count=1",
            "--contains",
            commit,
            references,
        ];
        Ok(!self.git().args(listing).line()?.is_empty())
    }

    pub fn is_on_a_branch(&self, commit: &str) -> Result<bool> {
        Ok(self.commit_of(commit).is_some() && self.is_held_below("refs/heads", commit)?)
    }
}
