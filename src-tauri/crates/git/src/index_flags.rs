//! git drops `assume-unchanged` and `skip-worktree` from an index entry that it changes.

use std::fs::File;

use darner_domain::Result;
use serde::{Deserialize, Serialize};

use crate::Checkout;
use crate::command::nul_separated;

/// Each path with the option of `update-index` that sets its flag.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct IndexFlags(Vec<(String, String)>);

impl IndexFlags {
    pub(crate) fn of(checkout: &Checkout, paths: &[String]) -> Result<Self> {
        let mut flags = Vec::new();
        for entry in checkout.git().args(["ls-files", "-z", "-v"]).entries()? {
            let tagged = entry.split_once(' ');
            let Some((tag, path)) = tagged.filter(|(_, path)| paths.iter().any(|it| it == path))
            else {
                continue;
            };
            if matches!(tag, "h" | "s") {
                flags.push(("--assume-unchanged".to_owned(), path.to_owned()));
            }
            if matches!(tag, "S" | "s") {
                flags.push(("--skip-worktree".to_owned(), path.to_owned()));
            }
        }
        Ok(Self(flags))
    }

    pub(crate) fn restore(&self, checkout: &Checkout, lock: &File) {
        for (option, path) in &self.0 {
            let git = checkout.without_hooks().git();
            let git = git
                .args(["update-index", option, "-z", "--stdin"])
                .input(nul_separated([path]));
            if let Err(error) = git.uninterrupted().holding(lock).and_then(|it| it.bytes()) {
                tracing::warn!(%error, path, "an index flag was not restored");
            }
        }
    }
}
