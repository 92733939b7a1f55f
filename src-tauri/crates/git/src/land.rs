use darner_domain::{Error, ErrorCode, Result};

use crate::command::{Git, failure};
use crate::index_flags::IndexFlags;
use crate::permissions::Permissions;
use crate::{Checkout, Head, Snapshot, Tree};

const OPERATIONS_IN_PROGRESS: [(&str, &str); 5] = [
    ("MERGE_HEAD", "merge"),
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
];

#[derive(Clone, Copy)]
enum Place {
    WorkingTree,
    Index,
}

impl Checkout {
    /// Commits exactly `patched` on top of `now.head`, and carries the change into the index and
    /// the working tree around whatever else they hold. On an error the change is taken out again.
    ///
    /// The branch moves last, and a change that is already in place is not made again, so a call
    /// that was killed half-way can be repeated.
    pub fn commit(&self, now: &Snapshot, patched: &Tree, message: &str) -> Result<String> {
        let reason = message.lines().next().unwrap_or_default();
        self.move_head(now, patched, reason, || {
            self.write_commit(&now.head, patched, message)
        })
    }

    /// Takes the last commit off the branch, and its change out of the index and the working tree.
    pub fn drop_last_commit(&self, now: &Snapshot) -> Result<()> {
        let parent = self.at_commit(now.tree.vault(), &format!("{}^", now.head.commit))?;
        let parent = parent.ok_or_else(|| failure("the last commit has no parent."))?;
        self.move_head(now, &parent.tree, "undo", || Ok(parent.head.commit.clone()))
            .map(drop)
    }

    /// `commit` gives the id of one whose tree is `patched`.
    fn move_head(
        &self,
        now: &Snapshot,
        patched: &Tree,
        reason: &str,
        commit: impl FnOnce() -> Result<String>,
    ) -> Result<String> {
        self.refuse_operation_in_progress()?;
        let vault = patched.vault();
        let committed = vault.import(self, &now.head.tree)?;
        let carried = |tree: &Tree| match tree.replay(&committed, patched)? {
            Some(merged) => tree.diff(&merged),
            None => Err(Error::new(
                ErrorCode::CheckoutConflict,
                "You have uncommitted changes on or next to the lines that the patch changes. Nothing was written.",
                "Commit or stash them, then try again.",
            )),
        };
        let edits = [
            (Place::WorkingTree, carried(&now.tree)?),
            (Place::Index, carried(&self.staged(vault)?)?),
        ];
        let commit = commit()?;

        let paths = committed.changed_paths(patched)?;
        let _kept = Permissions::of(self, &committed, patched)?;
        let _flags = IndexFlags::of(self, &paths)?;
        let mut made = Vec::new();
        let mut land = || {
            for (place, diff) in &edits {
                apply(self.git(), *place, diff, &[])?;
                made.push((*place, diff));
            }
            let reason = format!("darner: {reason}");
            self.git()
                .uninterrupted()
                .args([
                    "update-ref",
                    "-m",
                    &reason,
                    "HEAD",
                    &commit,
                    &now.head.commit,
                ])
                .bytes()
        };
        if let Err(error) = land() {
            return Err(self.roll_back(&made, error, &paths));
        }
        Ok(commit)
    }

    /// Reverses every edit that it can. Gives the error that stopped the landing, with what is left over.
    fn roll_back(&self, made: &[(Place, &String)], cause: Error, paths: &[String]) -> Error {
        let (mut places, mut reasons) = (Vec::new(), Vec::new());
        for (place, diff) in made.iter().rev() {
            // A hook may be what failed.
            if let Err(error) = apply(self.without_hooks().git(), *place, diff, &["--reverse"]) {
                places.push(match place {
                    Place::WorkingTree => "the working tree",
                    Place::Index => "the index",
                });
                reasons.push(error.message);
            }
        }
        if places.is_empty() {
            return cause;
        }
        Error::new(
            cause.code,
            format!(
                "{cause}\nNothing was committed, but the change could not be taken out of {} again: {}",
                places.join(" and "),
                reasons.join("\n")
            ),
            format!(
                "Check {} with `git status`. Then fix the first error and try again; a change that is already in place is not made twice.",
                paths.join(", ")
            ),
        )
    }

    /// Turns the working tree from `now` into `patched`, leaving the index and the branch alone.
    pub fn edit_working_tree(&self, now: &Snapshot, patched: &Tree) -> Result<()> {
        let _kept = Permissions::of(self, &now.tree, patched)?;
        apply(
            self.git(),
            Place::WorkingTree,
            &now.tree.diff(patched)?,
            &[],
        )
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
        let scratch = patched.vault().scratch()?;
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
        let committed = patched.vault().import(self, &parent.tree)?;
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

fn apply(git: Git, place: Place, diff: &str, flags: &[&str]) -> Result<()> {
    if diff.is_empty() {
        return Ok(());
    }
    git.uninterrupted()
        .args([
            "-c",
            "apply.ignoreWhitespace=no",
            "apply",
            "--whitespace=nowarn",
        ])
        .args(matches!(place, Place::Index).then_some("--cached"))
        .args(flags)
        .input(diff)
        .bytes()
        .map(drop)
}
