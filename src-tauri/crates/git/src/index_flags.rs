//! git drops `assume-unchanged` and `skip-worktree` from an index entry that it changes.

use darner_domain::Result;

use crate::Checkout;
use crate::command::nul_separated;

/// Gives index entries their flags back when it is dropped.
pub(crate) struct IndexFlags<'a> {
    checkout: &'a Checkout,
    /// Each path with the option of `update-index` that sets its flag.
    flags: Vec<(&'static str, String)>,
}

impl<'a> IndexFlags<'a> {
    pub(crate) fn of(checkout: &'a Checkout, paths: &[String]) -> Result<Self> {
        let mut flags = Vec::new();
        for entry in checkout.git().args(["ls-files", "-z", "-v"]).entries()? {
            let tagged = entry.split_once(' ');
            let Some((tag, path)) = tagged.filter(|(_, path)| paths.iter().any(|it| it == path))
            else {
                continue;
            };
            if matches!(tag, "h" | "s") {
                flags.push(("--assume-unchanged", path.to_owned()));
            }
            if matches!(tag, "S" | "s") {
                flags.push(("--skip-worktree", path.to_owned()));
            }
        }
        Ok(Self { checkout, flags })
    }
}

impl Drop for IndexFlags<'_> {
    fn drop(&mut self) {
        for (option, path) in &self.flags {
            let git = self.checkout.without_hooks().git().uninterrupted();
            let set = git
                .args(["update-index", option, "-z", "--stdin"])
                .input(nul_separated([path]));
            if let Err(error) = set.bytes() {
                tracing::warn!(%error, path, "an index flag was not restored");
            }
        }
    }
}
