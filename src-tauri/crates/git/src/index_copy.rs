//! Private copies of the user's index, which git may change freely.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use darner_domain::{IoContext, Result};

use crate::Checkout;
use crate::command::{Git, nul_separated};

impl Checkout {
    pub(crate) fn copy_index(&self, copy: &Path) -> Result<()> {
        let index = self.git_path("index")?;
        let Ok(modified) = fs::metadata(&index).and_then(|metadata| metadata.modified()) else {
            return Ok(());
        };
        fs::copy(&index, copy).at(copy)?;
        // git trusts the recorded size and time only of files older than the index. A fresh date
        // would hide an edit made in the same instant as the last `git add`.
        let file = fs::File::options().write(true).open(copy).at(copy)?;
        file.set_modified(modified).at(copy)
    }

    /// A copy without the flags `assume-unchanged` and `skip-worktree`, which hide edits from git
    /// but not from the tests. Files that a sparse checkout leaves out keep their flag, so that they
    /// do not count as deleted. `git` must work on `copy`, and come from `seeing_all_edits`.
    pub(crate) fn copy_index_without_flags(
        &self,
        copy: &Path,
        git: impl Fn() -> Result<Git>,
    ) -> Result<()> {
        self.copy_index(copy)?;
        let listing = git()?.args(["ls-files", "-z", "-v", "--stage"]).bytes()?;
        // Each is a tag, a space, the entry, a tab and the path. `H` is an ordinary file, `M` a conflict.
        let entries = listing.split(|byte| *byte == 0);
        let mut flagged: Vec<_> = entries
            .filter(|it| matches!(it.first(), Some(b'h' | b'S' | b's')))
            .collect();
        if flagged.iter().any(|it| it[0] != b'h') && self.is_sparse() {
            flagged.retain(|it| {
                let path = it
                    .splitn(2, |byte| *byte == b'\t')
                    .last()
                    .unwrap_or_default();
                let file = self.root().join(OsStr::from_bytes(path));
                it[0] == b'h' || file.symlink_metadata().is_ok()
            });
        }
        if !flagged.is_empty() {
            // An entry that is written anew has no flags and no recorded time, so git reads its file.
            git()?
                .args(["update-index", "-z", "--index-info"])
                .input(nul_separated(flagged.iter().map(|it| &it[2..])))
                .bytes()?;
        }
        Ok(())
    }

    fn is_sparse(&self) -> bool {
        let setting = ["config", "--type=bool", "core.sparseCheckout"];
        self.git().args(setting).line().is_ok_and(|it| it == "true")
    }
}

/// `git` on the private `index`, without the settings that would set the flags again or pass over files.
pub(crate) fn seeing_all_edits(git: Git, index: &Path) -> Git {
    git.private_index(index)
        .args(["-c", "core.ignoreStat=false"])
        .args(["-c", "core.sparseCheckout=false"])
}
