//! Plans commits and edits in the user's checkout. Planning writes nothing that the user can see.

use darner_domain::{Error, ErrorCode, Result};

use crate::command::{Git, failure};
use crate::write::{BranchMove, Place, Write, apply};
use crate::{Checkout, Head, Snapshot, Tree};

const OPERATIONS_IN_PROGRESS: [(&str, &str); 5] = [
    ("MERGE_HEAD", "merge"),
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
];

impl Checkout {
    /// A commit of exactly `patched` on top of `now.head`. The change is carried into the index and
    /// the working tree, around whatever else they hold.
    pub fn plan_commit(&self, now: &Snapshot, patched: &Tree, message: &str) -> Result<Write> {
        let write = self.plan_carrying(now, patched, false)?;
        let commit = self.write_commit(&now.head, patched, message)?;
        Ok(write.with_move(BranchMove::forward(&now.head, commit, message)))
    }

    /// Takes the last commit off the branch, and its change out of the index and the working tree.
    /// With `keeps_files`, the change stays in the working tree.
    pub fn plan_dropping_last_commit(&self, now: &Snapshot, keeps_files: bool) -> Result<Write> {
        let parent = self.at_commit(now.tree.objects(), &format!("{}^", now.head.commit))?;
        let parent = parent.ok_or_else(|| failure("the last commit has no parent."))?;
        let write = self.plan_carrying(now, &parent.tree, keeps_files)?;
        Ok(write.with_move(BranchMove::back(&now.head, Some(parent.head.commit))))
    }

    /// Turns the working tree from `now` into `patched`, leaving the index and the branch alone.
    pub fn plan_edit(&self, now: &Snapshot, patched: &Tree) -> Result<Write> {
        Write::of_edits(self, &now.head, &[(Place::WorkingTree, &now.tree, patched)])
    }

    fn plan_carrying(&self, now: &Snapshot, patched: &Tree, keeps_files: bool) -> Result<Write> {
        self.refuse_operation_in_progress()?;
        let objects = patched.objects();
        let (committed, staged) = (objects.import(self, &now.head.tree)?, self.staged(objects)?);
        let carried = |tree: &Tree| {
            tree.replay(&committed, patched)?.ok_or_else(|| Error::new(
                ErrorCode::CheckoutConflict,
                "You have uncommitted changes on or next to the lines that the patch changes. Nothing was written.",
                "Commit or stash them, then try again.",
            ))
        };
        let files = match keeps_files {
            true => now.tree.clone(),
            false => carried(&now.tree)?,
        };
        let edits = [
            (Place::WorkingTree, &now.tree, &files),
            (Place::Index, &staged, &carried(&staged)?),
        ];
        Write::of_edits(self, &now.head, &edits)
    }

    /// No ref leads to it yet.
    pub(crate) fn write_commit(
        &self,
        parent: &Head,
        patched: &Tree,
        message: &str,
    ) -> Result<String> {
        if self.user().is_none() {
            return Err(Error::new(
                ErrorCode::Git,
                "git does not know who you are, so it cannot commit. Nothing was written.",
                "Set `git config user.name` and `git config user.email`, then try again.",
            ));
        }
        let scratch = patched.objects().scratch()?;
        let index = scratch.path().join("index");
        let git = || self.git().private_index(&index);
        self.stage(git, parent, patched)?;
        let tree = git().args(["write-tree"]).line()?;
        if tree != patched.id() {
            return Err(failure(
                "applying the diff did not give the tree that was proven.",
            ));
        }
        let signs = self
            .git()
            .args(["config", "--bool", "commit.gpgsign"])
            .line();
        self.git()
            .args(["commit-tree", &tree, "-p", &parent.commit])
            .args(signs.is_ok_and(|value| value == "true").then_some("-S"))
            .input(message)
            .line()
    }

    /// Fills the index that `git` works on with `patched`.
    pub(crate) fn stage(&self, git: impl Fn() -> Git, parent: &Head, patched: &Tree) -> Result<()> {
        let committed = patched.objects().import(self, &parent.tree)?;
        git().args(["read-tree", &parent.tree]).bytes()?;
        apply(git(), Place::Index, &committed.diff(patched)?, &[])
    }

    fn refuse_operation_in_progress(&self) -> Result<()> {
        for (marker, operation) in OPERATIONS_IN_PROGRESS {
            if self.git_path(marker)?.exists() {
                return Err(Error::new(
                    ErrorCode::CheckoutConflict,
                    format!("A {operation} is in progress in this checkout. Nothing was written."),
                    format!("Finish or abort the {operation}, then try again."),
                ));
            }
        }
        Ok(())
    }
}
