//! A write to the user's checkout. It is plain data, so that it can be stored before it is carried
//! out. After a kill, another process can then tell whether it took effect, or else take it back.

use std::fs::File;

use darner_domain::{Patch, Result, SourceTree};
use serde::{Deserialize, Serialize};

use crate::command::{Git, nul_separated};
use crate::index_copy::seeing_all_edits;
use crate::index_flags::IndexFlags;
use crate::permissions::Permissions;
use crate::{Checkout, Head, Tree, Vault};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Write {
    /// The commit that was checked out, if it edits anything.
    head: String,
    edits: Vec<Edit>,
    /// It comes last, so it tells whether the write took effect.
    branch_move: Option<BranchMove>,
    permissions: Permissions,
    index_flags: IndexFlags,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Place {
    WorkingTree,
    Index,
}

#[derive(Clone, Serialize, Deserialize)]
struct Edit {
    place: Place,
    /// The ids of trees with only the files that change, before and after.
    trees: [String; 2],
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct BranchMove {
    /// `None` for a detached HEAD.
    branch: Option<String>,
    /// `None` where the branch does not exist.
    from: Option<String>,
    to: Option<String>,
    is_forward: bool,
    reason: String,
}

/// What became of a write that was interrupted.
pub enum Settled {
    Done,
    TakenBack,
    /// Taken back, but for these files, which have changed in another way since.
    LeftIn(Vec<String>),
}

impl BranchMove {
    pub(crate) fn forward(parent: &Head, commit: String, message: &str) -> Self {
        Self {
            is_forward: true,
            reason: message.lines().next().unwrap_or_default().to_owned(),
            ..Self::back(parent, Some(commit))
        }
    }

    pub(crate) fn creation(branch: &str, commit: String) -> Self {
        Self {
            branch: Some(branch.to_owned()),
            from: None,
            to: Some(commit),
            is_forward: true,
            reason: "accept".to_owned(),
        }
    }

    pub(crate) fn back(tip: &Head, to: Option<String>) -> Self {
        Self {
            branch: tip.branch.clone(),
            from: Some(tip.commit.clone()),
            to,
            is_forward: false,
            reason: "undo".to_owned(),
        }
    }
}

fn reference(branch: Option<&str>) -> String {
    branch.map_or("HEAD".to_owned(), |it| format!("refs/heads/{it}"))
}

impl Write {
    /// Refuses what git would refuse, such as an ignored file in the way.
    pub(crate) fn of_edits(
        checkout: &Checkout,
        head: &Head,
        edits: &[(Place, &Tree, &Tree)],
    ) -> Result<Self> {
        let mut write = Self {
            head: head.commit.clone(),
            ..Self::default()
        };
        for (place, before, after) in edits.iter().filter(|(_, before, after)| before != after) {
            let (before, after) = before.excerpts(after)?;
            apply(checkout.git(), *place, &before.diff(&after)?, &["--check"])?;
            match place {
                Place::WorkingTree => {
                    write.permissions = Permissions::of(checkout, &before, &after)?
                }
                Place::Index => {
                    write.index_flags = IndexFlags::of(checkout, &before.changed_paths(&after)?)?
                }
            }
            before.keep().and(after.keep())?;
            write.edits.push(Edit {
                place: *place,
                trees: [before.id(), after.id()],
            });
        }
        Ok(write)
    }

    pub(crate) fn with_move(self, branch_move: BranchMove) -> Self {
        Self {
            branch_move: Some(branch_move),
            ..self
        }
    }

    /// The commit that it leaves the branch at.
    pub fn commit(&self) -> Option<&str> {
        self.branch_move.as_ref()?.to.as_deref()
    }

    /// The ids of those that it needs in the vault.
    pub fn trees(&self) -> impl Iterator<Item = &String> {
        self.edits.iter().flat_map(|it| &it.trees)
    }
}

/// One write in one checkout.
pub struct Writer<'a> {
    pub checkout: &'a Checkout,
    pub vault: &'a Vault,
    /// It goes into the reflog, where it shows later that the branch did move.
    pub id: &'a str,
    /// Each git that writes holds it too.
    pub lock: &'a File,
}

impl Writer<'_> {
    /// After an error, call `settle`.
    pub fn carry_out(&self, write: &Write) -> Result<()> {
        for edit in &write.edits {
            let (before, after) = self.trees_of(edit)?;
            apply(self.git()?, edit.place, &before.diff(&after)?, &[])?;
        }
        self.restore_attributes(write);
        write
            .branch_move
            .iter()
            .try_for_each(|it| self.move_branch(it))
    }

    /// Finds out whether an interrupted write took effect. If not, takes back what it had done.
    pub fn settle(&self, write: &Write) -> Result<Settled> {
        let is_done = match &write.branch_move {
            Some(branch_move) => self.has_moved(branch_move),
            None => self.has_all(&write.edits)?,
        };
        let mut left = Vec::new();
        // On another commit, the files are no longer the ones that it edited.
        if self.checkout.commit_of("HEAD").as_ref() == Some(&write.head) {
            for edit in write.edits.iter().rev().filter(|_| !is_done) {
                left.extend(self.take_back(edit)?);
            }
            self.restore_attributes(write);
        }
        Ok(match (is_done, left.is_empty()) {
            (true, _) => Settled::Done,
            (false, true) => Settled::TakenBack,
            (false, false) => Settled::LeftIn(left),
        })
    }

    fn git(&self) -> Result<Git> {
        self.checkout.git().holding(self.lock)
    }

    fn trees_of(&self, Edit { trees, .. }: &Edit) -> Result<(Tree, Tree)> {
        Ok((self.vault.tree(&trees[0])?, self.vault.tree(&trees[1])?))
    }

    fn restore_attributes(&self, write: &Write) {
        write.permissions.restore(self.checkout);
        write.index_flags.restore(self.checkout, self.lock);
    }

    fn move_branch(&self, branch_move: &BranchMove) -> Result<()> {
        let BranchMove {
            branch,
            from,
            to,
            reason,
            ..
        } = branch_move;
        let git = match to {
            Some(to) => self
                .git()?
                .args(["update-ref", "--create-reflog", "-m"])
                .args([
                    format!("darner: {reason} ({})", self.id),
                    reference(branch.as_deref()),
                ])
                .args([to, from.as_deref().unwrap_or_default()]),
            None => self
                .git()?
                .args(["branch", "--delete", "--force", "--"])
                .args(branch),
        };
        git.bytes().map(drop)
    }

    /// The user may have gone on working since, or renamed the branch.
    fn has_moved(&self, branch_move: &BranchMove) -> bool {
        let checkout = self.checkout;
        let branch = branch_move
            .branch
            .as_deref()
            .map(|it| checkout.find_branch(it));
        let Some(to) = &branch_move.to else {
            return branch.flatten().is_none();
        };
        let is_in_the_reflog = |reference: &str| {
            let log = [
                "log",
                "--walk-reflogs",
                "--no-show-signature",
                "--format=%gs",
            ];
            let entries = checkout.git().args(log).args([reference, "--"]).line();
            entries.is_ok_and(|it| it.contains(self.id))
        };
        match branch {
            // It was merged, and then deleted.
            Some(None) => branch_move.is_forward && checkout.is_on_a_branch(to),
            found => {
                let reference = reference(found.flatten().as_deref());
                checkout.commit_of(&reference).as_ref() == Some(to) || is_in_the_reflog(&reference)
            }
        }
    }

    fn has_all(&self, edits: &[Edit]) -> Result<bool> {
        for edit in edits {
            let (before, after) = self.trees_of(edit)?;
            if !self
                .current(edit.place, &before, &after)?
                .holds(&before, &after)?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Gives the files that it had to leave as they are.
    fn take_back(&self, edit: &Edit) -> Result<Vec<String>> {
        let (before, after) = self.trees_of(edit)?;
        let now = self.current(edit.place, &before, &after)?;
        let (mut patch, mut left) = (Patch::default(), Vec::new());
        for path in now.changed_paths(&before)? {
            // git removes a file before it writes it, and a full disk cuts it short.
            let is_ours = now.file(&path).is_none_or(|found| {
                after
                    .file(&path)
                    .is_some_and(|it| it.bytes.starts_with(&found.bytes))
            });
            let alone = |tree: &Tree| tree.only(std::slice::from_ref(&path));
            let restored = match is_ours {
                true => Some(before.clone()),
                false => alone(&now)?.replay(&alone(&after)?, &alone(&before)?)?,
            };
            match restored {
                Some(tree) => drop(patch.files.insert(path.clone(), tree.file(&path))),
                None => left.push(path),
            }
        }
        // A hook may be what failed.
        let git = self.checkout.without_hooks().git().holding(self.lock)?;
        apply(git, edit.place, &now.diff(&now.patched(&patch)?)?, &[])?;
        Ok(left)
    }

    /// The files that an edit changes, as they are now.
    fn current(&self, place: Place, before: &Tree, after: &Tree) -> Result<Tree> {
        let paths = before.changed_paths(after)?;
        if let Place::Index = place {
            return self.checkout.staged(self.vault)?.only(&paths);
        }
        let scratch = self.vault.scratch()?;
        let index = scratch.path().join("index");
        let git = || {
            self.vault
                .writing_here(self.checkout)
                .map(|it| seeing_all_edits(it, &index))
        };
        git()?.args(["read-tree", &before.id()]).bytes()?;
        // Where a folder has taken a file's place, or the other way round, the file is missing.
        let (present, absent): (Vec<_>, Vec<_>) = paths.iter().partition(|it| {
            self.checkout
                .root()
                .join(it)
                .symlink_metadata()
                .is_ok_and(|it| !it.is_dir())
        });
        for (option, paths) in [("--force-remove", absent), ("--add", present)] {
            git()?
                .args(["update-index", option, "-z", "--stdin"])
                .input(nul_separated(paths))
                .bytes()?;
        }
        self.vault
            .copy_in(self.checkout, &git()?.args(["write-tree"]).line()?)
    }
}

pub(crate) fn apply(git: Git, place: Place, diff: &str, flags: &[&str]) -> Result<()> {
    if diff.is_empty() {
        return Ok(());
    }
    git.args([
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
