//! Commits that CI ran, which the checkout may not have.

use std::time::Duration;

use darner_domain::{Cancel, Error, ErrorCode, Result};

use crate::{Checkout, Head, ObjectStore, Snapshot};

pub(crate) const USUAL_DEFAULTS: [&str; 3] = ["main", "master", "trunk"];
const LONGEST_FETCH: Duration = Duration::from_secs(5 * 60);

impl Checkout {
    /// Names and URLs, `origin` first.
    pub fn remotes(&self) -> Vec<(String, String)> {
        let listed = self
            .git()
            .args(["config", "-z", "--get-regexp", r"^remote\..*\.url$"])
            .entries();
        let remote = |entry: &String| {
            let (key, url) = entry.split_once('\n')?;
            Some((
                key.strip_prefix("remote.")?
                    .strip_suffix(".url")?
                    .to_owned(),
                url.to_owned(),
            ))
        };
        let mut remotes: Vec<_> = listed
            .unwrap_or_default()
            .iter()
            .filter_map(remote)
            .collect();
        remotes.sort_by_key(|(name, _)| name != "origin");
        remotes
    }

    /// A commit by its full id, with the ids of its parents. One that is missing is fetched from
    /// `remote` into the object store, so the checkout gains no object and no ref.
    pub fn fetched(
        &self,
        objects: &ObjectStore,
        commit: &str,
        remote: Option<&str>,
        cancel: &Cancel,
    ) -> Result<(Snapshot, Vec<String>)> {
        let missing = |cause: &str| {
            Error::new(
                ErrorCode::Git,
                format!(
                    "The commit {commit} is not in this repository, and could not be fetched: {cause}"
                ),
                "Fetch it with git, then retry the job.",
            )
        };
        if commit.len() != 40 || !commit.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(missing("that is no commit's id."));
        }
        let describe = || {
            objects
                .writing_here(self)?
                .args([
                    "log",
                    "-1",
                    "--no-show-signature",
                    "--format=%T %P",
                    commit,
                    "--",
                ])
                .line()
        };
        // Clean-up may have taken what an earlier fetch brought.
        let read = || {
            let described = describe()?;
            let mut ids = described.split_whitespace().map(str::to_owned);
            let head = Head {
                commit: commit.to_owned(),
                tree: ids.next().unwrap_or_default(),
                branch: None,
            };
            let tree = objects.import(self, &head.tree)?;
            Ok((Snapshot::new(head, tree), ids.collect()))
        };
        read().or_else(|_: Error| {
            let remote = remote.ok_or_else(|| missing("it has no remote."))?;
            let fetch = objects
                .writing_here(self)?
                .unattended()
                .args([
                    "fetch",
                    "--quiet",
                    "--no-tags",
                    "--no-prune",
                    "--no-write-fetch-head",
                    "--no-recurse-submodules",
                ])
                .args(["--refmap=", "--end-of-options", remote, commit]);
            let fetched = fetch.within(LONGEST_FETCH, cancel).bytes();
            cancel.check()?;
            fetched.map_err(|error| missing(&error.message))?;
            read()
        })
    }

    /// The commit at which two lines of history parted.
    pub fn merge_base(&self, objects: &ObjectStore, one: &str, other: &str) -> Result<String> {
        let found = objects
            .writing_here(self)?
            .args(["merge-base", "--end-of-options", one, other])
            .line();
        found.map_err(|_| {
            Error::bad_input(
                "The two commits share no history here.",
                "In a shallow clone, fetch more with `git fetch --unshallow`.",
            )
        })
    }

    /// Whether the history of `commit` is known to hold `earlier`.
    pub fn is_ancestor(&self, objects: &ObjectStore, earlier: &str, commit: &str) -> bool {
        let git = objects.writing_here(self);
        git.is_ok_and(|git| {
            git.args([
                "merge-base",
                "--is-ancestor",
                "--end-of-options",
                earlier,
                commit,
            ])
            .bytes()
            .is_ok()
        })
    }

    /// Whether `branch` is the one that `origin` checks out, or without an origin, a usual name for it.
    pub fn is_default_branch(&self, branch: &str) -> bool {
        match self
            .git()
            .args(["symbolic-ref", "--short", "refs/remotes/origin/HEAD"])
            .line()
        {
            Ok(default) => default.strip_prefix("origin/") == Some(branch),
            Err(_) => USUAL_DEFAULTS.contains(&branch),
        }
    }
}
