//! What the remotes have of a branch, and sending them the rest.

use darner_domain::{Cancel, Result, Timestamp};

use crate::Checkout;

const LONGEST_PUSH: std::time::Duration = std::time::Duration::from_secs(10 * 60);

pub struct CommitMessage {
    pub id: String,
    /// When it was first made. A rebase does not change that.
    pub at: Timestamp,
    pub message: String,
}

impl Checkout {
    /// The remote that `git push` would take for `branch`, or else the first one.
    pub fn push_remote(&self, branch: &str) -> Option<String> {
        let format = ["for-each-ref", "--format=%(push:remotename)"];
        let own = self
            .git()
            .args(format)
            .args([format!("refs/heads/{branch}")])
            .line();
        let mut names = Vec::from_iter(self.remotes().into_iter().map(|(name, _)| name));
        names.sort_by_key(|it| own.as_ref() != Ok(it));
        names.into_iter().next()
    }

    /// The commits on any remote's branch that mention `text`, as of the last fetch.
    pub fn published_with(&self, text: &str, since: Timestamp) -> Result<Vec<CommitMessage>> {
        let since = format!("--since=@{}", since / 1000);
        self.messages(&["--remotes", &since, "--fixed-strings", "--grep", text])
    }

    /// `commit` and those before it that the remote's `branch` lacks, newest first. If the remote
    /// has no such branch, they are those that none of its branches has.
    pub fn missing_on(
        &self,
        remote: &str,
        branch: &str,
        commit: &str,
    ) -> Result<Vec<CommitMessage>> {
        let known = (self.remote_tip(remote, branch)).unwrap_or(format!("--remotes={remote}"));
        self.messages(&[commit, "--not", &known])
    }

    /// As of the last fetch.
    pub fn remote_tip(&self, remote: &str, branch: &str) -> Option<String> {
        self.commit_of(&format!("refs/remotes/{remote}/{branch}"))
    }

    /// The paths that change in `commit`, and in those before it that no branch of `remote` has.
    pub fn paths_missing_on(&self, remote: &str, commit: &str) -> Result<Vec<String>> {
        let log = [
            "log",
            "-z",
            "--no-show-signature",
            "--no-renames",
            "--name-only",
            "--format=",
        ];
        let choice = [commit, "--not", &format!("--remotes={remote}"), "--"];
        self.git().args(log).args(choice).entries()
    }

    /// Moves the remote's `branch` forward to `commit`, with the user's credentials and `pre-push`
    /// hook. It replaces nothing.
    pub fn push(&self, remote: &str, commit: &str, branch: &str, cancel: &Cancel) -> Result<()> {
        let mut git = self
            .git()
            .args(["push", "--quiet", "--no-follow-tags", "--end-of-options"]);
        // At a terminal it stays in the foreground, where it can ask for a password.
        if !std::io::IsTerminal::is_terminal(&std::io::stdin()) {
            git = git.within(LONGEST_PUSH, cancel);
        }
        git.args([remote, &format!("{commit}:refs/heads/{branch}")])
            .bytes()
            .map(drop)
    }

    /// Local branches and those of remotes, the latest first.
    pub fn branch_names(&self) -> Result<Vec<String>> {
        let listed = self.git().args([
            "for-each-ref",
            "--sort=-committerdate",
            "--format=%(if)%(symref)%(then)%(else)%(refname:short)%(end)",
            "refs/heads",
            "refs/remotes",
        ]);
        Ok(listed
            .line()?
            .split_whitespace()
            .map(str::to_owned)
            .collect())
    }

    fn messages(&self, choice: &[&str]) -> Result<Vec<CommitMessage>> {
        let log = ["log", "-z", "--no-show-signature", "--format=%H %at %B"];
        let read = |entry: &String| {
            let mut fields = entry.splitn(3, ' ');
            Some(CommitMessage {
                id: fields.next()?.to_owned(),
                at: fields.next()?.parse::<i64>().ok()? * 1000,
                message: fields.next()?.to_owned(),
            })
        };
        let entries = self.git().args(log).args(choice).args(["--"]).entries()?;
        Ok(entries.iter().filter_map(read).collect())
    }
}
