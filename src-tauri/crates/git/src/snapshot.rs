use std::fs;
use std::path::Path;

use darner_domain::{Error, IoContext, Result};

use crate::command::nul_separated;
use crate::index_copy::seeing_all_edits;
use crate::{Checkout, Head, ObjectStore, Tree};

/// A checkout at one moment, uncommitted work included.
#[derive(Clone)]
pub struct Snapshot {
    pub head: Head,
    pub tree: Tree,
    /// Untracked files that nothing seems to need, and that are therefore not in `tree`.
    pub unstored: Vec<String>,
    pub is_from_a_fork: bool,
}

/// The files that git neither tracks nor ignores. Those in neither list are no part of the work.
#[derive(Default)]
pub struct Untracked {
    pub stored: Vec<String>,
    pub unstored: Vec<String>,
}

impl Snapshot {
    /// Stored files that stand for `commit`, which the checkout need not have.
    pub fn detached(commit: String, tree: Tree) -> Self {
        let head = Head {
            commit,
            tree: tree.id(),
            branch: None,
        };
        Self::new(head, tree)
    }

    pub fn new(head: Head, tree: Tree) -> Self {
        Self {
            head,
            tree,
            unstored: Vec::new(),
            is_from_a_fork: false,
        }
    }

    pub fn has_uncommitted_work(&self) -> bool {
        self.tree.id() != self.head.tree || !self.unstored.is_empty()
    }
}

impl Checkout {
    /// `sort` is given the untracked files. Nothing is written to the checkout or its `.git`, and
    /// the tree stays in the object store only if it is kept.
    pub fn snapshot(
        &self,
        objects: &ObjectStore,
        sort: impl FnOnce(Vec<String>) -> Result<Untracked>,
    ) -> Result<Snapshot> {
        let head = self.head()?;
        let scratch = objects.scratch()?;
        let index = scratch.path().join("index");
        let git = || Ok(seeing_all_edits(objects.writing_here(self)?, &index));
        self.copy_index_without_flags(&index, git)?;
        git()?.args(["add", "--update"]).bytes()?;
        let mut untracked = git()?
            .args(["ls-files", "-z", "--others", "--exclude-standard"])
            .entries()?;
        // A trailing slash marks a nested repository.
        untracked.retain(|path| !path.ends_with('/'));
        let Untracked { stored, unstored } = sort(untracked)?;
        git()?
            .args(["update-index", "--add", "--remove", "-z", "--stdin"])
            .input(nul_separated(stored))
            .bytes()?;
        let id = git()?.args(["write-tree"]).line()?;
        let tree = match id == head.tree {
            true => objects.import(self, &id)?,
            false => objects.copy_in(self, &id)?,
        };
        Ok(Snapshot {
            unstored,
            ..Snapshot::new(head, tree)
        })
    }

    /// The last commit alone.
    pub fn committed(&self, objects: &ObjectStore) -> Result<Snapshot> {
        let head = self.head()?;
        let tree = objects.import(self, &head.tree)?;
        Ok(Snapshot::new(head, tree))
    }

    /// An earlier commit, as if it were checked out. `None` when `revision` names none.
    pub fn at_commit(&self, objects: &ObjectStore, revision: &str) -> Result<Option<Snapshot>> {
        let Some(commit) = self.commit_of(revision) else {
            return Ok(None);
        };
        let head = Head {
            tree: self.tree_of(&commit)?,
            commit,
            branch: None,
        };
        let tree = objects.import(self, &head.tree)?;
        Ok(Some(Snapshot::new(head, tree)))
    }

    /// The trees at which `branch` left the current one, and at its tip.
    pub fn branch_change(&self, objects: &ObjectStore, branch: &str) -> Result<(Tree, Tree)> {
        let unknown = |problem: &str| {
            Error::bad_input(
                format!("The branch `{branch}` {problem}."),
                "Name one that `git branch --all` lists, and that forked from the current branch.",
            )
        };
        let tip = self
            .commit_of(branch)
            .ok_or_else(|| unknown("does not exist"))?;
        let fork = self.git().args(["merge-base", "HEAD", &tip]).line();
        let fork = fork.map_err(|_| unknown("shares no history with the current one"))?;
        let import = |commit: &str| objects.import(self, &self.tree_of(commit)?);
        Ok((import(&fork)?, import(&tip)?))
    }

    /// Fills `folder` with the `objects`, `shallow` and `index` of a repository that knows `commit`
    /// and no other. For a commit that is gone, it knows none.
    pub fn excerpt(&self, commit: &str, folder: &Path) -> Result<()> {
        let packs = folder.join("objects/pack");
        fs::create_dir_all(&packs).at(&packs)?;
        if self.commit_of(commit).is_none() {
            return Ok(());
        }
        let listed = self
            .git()
            .args(["rev-list", "--objects", "--no-walk", commit, "--"])
            .bytes()?;
        // Written to the folder's own store, as git drafts a pack in the one that it works on.
        self.writing_to(&folder.join("objects"))?
            .args(["pack-objects", "--quiet", "--window=0"])
            .args([packs.join("pack")])
            .input(listed)
            .bytes()?;
        self.git()
            .private_index(&folder.join("index"))
            .args(["read-tree", commit])
            .bytes()?;
        fs::write(folder.join("shallow"), format!("{commit}\n")).at(folder)
    }

    pub fn staged(&self, objects: &ObjectStore) -> Result<Tree> {
        let scratch = objects.scratch()?;
        let index = scratch.path().join("index");
        self.copy_index(&index)?;
        let git = objects.writing_here(self)?.private_index(&index);
        objects.copy_in(self, &git.args(["write-tree"]).line()?)
    }
}
