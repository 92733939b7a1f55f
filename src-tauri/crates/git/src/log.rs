//! The commits of the current branch, and what each changed.

use darner_domain::{Result, Timestamp};

use crate::command::failure;
use crate::tree::{changed_between, file_diffs};
use crate::{Checkout, History};

pub struct LoggedCommit {
    pub id: String,
    pub parents: Vec<String>,
    /// With their address.
    pub author: String,
    pub at: Timestamp,
    pub message: String,
}

impl Checkout {
    /// Those of the latest commits up to `commit`, without merges.
    pub fn latest_subjects(&self, commit: &str) -> Result<Vec<String>> {
        self.git()
            .args([
                "log",
                "-z",
                "--encoding=UTF-8",
                "--no-show-signature",
                "--no-merges",
                "--max-count=50",
                "--format=%s",
                "--ignore-missing",
                commit,
                "--",
            ])
            .entries()
    }

    /// Newest first.
    pub fn log(&self) -> Result<Vec<LoggedCommit>> {
        let entries = self
            .git()
            .args([
                "log",
                "-z",
                "--encoding=UTF-8",
                "--no-show-signature",
                "--no-notes",
            ])
            .args(["--format=%H%n%P%n%aN <%aE>%n%ct%n%B", "HEAD", "--"])
            .entries()?;
        let commit = |entry: &String| {
            let mut fields = entry.splitn(5, '\n');
            Some(LoggedCommit {
                id: fields.next()?.to_owned(),
                parents: fields
                    .next()?
                    .split_whitespace()
                    .map(str::to_owned)
                    .collect(),
                author: fields.next()?.to_owned(),
                at: fields
                    .next()?
                    .parse::<Timestamp>()
                    .ok()?
                    .checked_mul(1000)?,
                message: fields.next()?.to_owned(),
            })
        };
        Ok(entries.iter().filter_map(commit).collect())
    }
}

impl History {
    pub fn changed_paths(&self, from: &str, to: &str) -> Result<Vec<String>> {
        let (old, new) = (self.tree_of(from)?, self.tree_of(to)?);
        changed_between(&self.repository, &old, new.id()).map_err(failure)
    }

    /// Each path with its diff.
    pub fn file_diffs(&self, from: &str, to: &str) -> Result<Vec<(String, String)>> {
        let (old, new) = (self.tree_of(from)?, self.tree_of(to)?);
        file_diffs(&self.repository, &old, new.id()).map_err(failure)
    }

    pub fn file_at(&self, commit: &str, path: &str) -> Option<Vec<u8>> {
        self.bytes(crate::history::blob_in(&self.tree_of(commit).ok()?, path)?)
    }

    fn tree_of(&self, commit: &str) -> Result<git2::Tree<'_>> {
        let found =
            git2::Oid::from_str(commit).and_then(|id| self.repository.find_commit(id)?.tree());
        found.map_err(failure)
    }
}
