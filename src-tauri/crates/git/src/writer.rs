//! Carries out a write. After a kill or an error, it tells whether the write took effect, or else takes it back.

use std::fs::File;
use std::io::Write as _;
use std::os::unix::fs::FileExt;

use darner_domain::{Patch, Result, SourceTree};

use crate::command::{Git, failure, nul_separated};
use crate::index_copy::seeing_all_edits;
use crate::write::{BranchMove, Edit, Place, apply};
use crate::{Checkout, ObjectStore, Tree, Write};

/// Logged before each edit. git adds its figures when it has written all files.
const BEGUN: &str = "\0";

/// What became of a write that was interrupted.
pub enum Settled {
    Done,
    TakenBack,
    /// Taken back, but for these files, which have changed in another way since.
    LeftIn(Vec<String>),
}

/// One write in one checkout.
pub struct Writer<'a> {
    pub checkout: &'a Checkout,
    pub objects: &'a ObjectStore,
    /// It goes into the reflog, where it shows later that the branch did move.
    pub id: &'a str,
    /// Open to read and to append. Each git that writes holds it too, and logs in it what it has edited.
    pub lock: &'a File,
}

impl Writer<'_> {
    /// After an error, call `settle`.
    pub fn carry_out(&self, write: &Write) -> Result<()> {
        for edit in &write.edits {
            let (before, after) = self.trees_of(edit)?;
            let mut log = self.lock;
            log.write_all(BEGUN.as_bytes())
                .and_then(|()| log.sync_data())
                .map_err(failure)?;
            apply(
                self.git()?,
                edit.place,
                &before.diff(&after)?,
                &["--apply", "--numstat"],
            )?;
        }
        self.restore_attributes(write);
        write
            .branch_move
            .iter()
            .try_for_each(|it| self.move_branch(it))
    }

    /// With the user's credentials and `pre-push` hook. It replaces nothing.
    pub fn push(&self, remote: &str, branch: &str) -> Result<()> {
        // It stays in the foreground, where it can ask for a password.
        let git = self.checkout.git().holding(self.lock)?;
        git.args(["push", "--quiet", "--no-follow-tags", "--end-of-options"])
            .args([remote, &format!("refs/heads/{branch}:refs/heads/{branch}")])
            .bytes()
            .map(drop)
    }

    /// Finds out whether an interrupted write took effect. If not, takes back what it had done.
    pub fn settle(&self, write: &Write) -> Result<Settled> {
        let begun: Vec<_> = write.edits.iter().zip(self.progress()?).collect();
        let is_done = match (&write.branch_move, &begun[..]) {
            (Some(branch_move), _) => self.has_moved(branch_move)?,
            (None, [(edit, has_ended)]) => *has_ended || self.is_in_place(edit)?,
            (None, _) => false,
        };
        let mut left = Vec::new();
        // On another commit, the files are no longer the ones that it edited.
        if !begun.is_empty() && self.checkout.commit_of("HEAD").as_ref() == Some(&write.head) {
            for (edit, has_ended) in begun.into_iter().rev().filter(|_| !is_done) {
                left.extend(self.take_back(edit, has_ended)?);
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
        self.checkout.git().uninterrupted().holding(self.lock)
    }

    fn trees_of(&self, Edit { trees, .. }: &Edit) -> Result<(Tree, Tree)> {
        Ok((self.objects.tree(&trees[0])?, self.objects.tree(&trees[1])?))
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
    fn has_moved(&self, branch_move: &BranchMove) -> Result<bool> {
        let checkout = self.checkout;
        let branch = branch_move
            .branch
            .as_deref()
            .map(|it| checkout.find_branch(it));
        let Some(to) = &branch_move.to else {
            return Ok(branch.flatten().is_none());
        };
        let is_in_the_reflog = |reference: &str| {
            let log = [
                "log",
                "--walk-reflogs",
                "--no-show-signature",
                "--format=%gs",
            ];
            let entries = checkout.git().args(log).args([reference, "--"]).line();
            entries.map(|it| it.contains(self.id))
        };
        match branch {
            // It was merged, and then deleted.
            Some(None) => Ok(branch_move.is_forward && checkout.is_on_a_branch(to)?),
            found => {
                let reference = reference(found.flatten().as_deref());
                match checkout.commit_of(&reference) {
                    Some(tip) => Ok(tip == *to || is_in_the_reflog(&reference)?),
                    None => Ok(false),
                }
            }
        }
    }

    /// For each edit that was begun, whether git got to its end.
    fn progress(&self) -> Result<Vec<bool>> {
        let mut log = vec![0; self.lock.metadata().map_err(failure)?.len() as usize];
        self.lock.read_exact_at(&mut log, 0).map_err(failure)?;
        let log = String::from_utf8_lossy(&log);
        Ok(log.split(BEGUN).skip(1).map(|it| !it.is_empty()).collect())
    }

    fn is_in_place(&self, edit: &Edit) -> Result<bool> {
        let (before, after) = self.trees_of(edit)?;
        self.current(edit.place, &before, &after)?
            .holds(&before, &after)
    }

    /// Gives the files that it had to leave as they are.
    fn take_back(&self, edit: &Edit, has_ended: bool) -> Result<Vec<String>> {
        let (before, after) = self.trees_of(edit)?;
        let now = self.current(edit.place, &before, &after)?;
        let (mut patch, mut left) = (Patch::default(), Vec::new());
        for path in now.changed_paths(&before)? {
            // git removes a file before it writes it, and a full disk cuts it short.
            let is_torn = !has_ended
                && now.file(&path).is_none_or(|found| {
                    after
                        .file(&path)
                        .is_some_and(|it| it.bytes.starts_with(&found.bytes))
                });
            let alone = |tree: &Tree| tree.only(std::slice::from_ref(&path));
            let restored = match is_torn {
                true => Some(before.clone()),
                false => alone(&now)?.replay(&alone(&after)?, &alone(&before)?)?,
            };
            match restored {
                Some(tree) => drop(patch.files.insert(path.clone(), tree.file(&path))),
                None => left.push(path),
            }
        }
        // A hook may be what failed.
        let git = self.checkout.without_hooks().git().uninterrupted();
        let git = git.holding(self.lock)?;
        apply(git, edit.place, &now.diff(&now.patched(&patch)?)?, &[])?;
        Ok(left)
    }

    /// The files that an edit changes, as they are now.
    fn current(&self, place: Place, before: &Tree, after: &Tree) -> Result<Tree> {
        let paths = before.changed_paths(after)?;
        if let Place::Index = place {
            return self.checkout.staged(self.objects)?.only(&paths);
        }
        let scratch = self.objects.scratch()?;
        let index = scratch.path().join("index");
        let git = || {
            self.objects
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
        self.objects
            .copy_in(self.checkout, &git()?.args(["write-tree"]).line()?)
    }
}

fn reference(branch: Option<&str>) -> String {
    branch.map_or("HEAD".to_owned(), |it| format!("refs/heads/{it}"))
}
