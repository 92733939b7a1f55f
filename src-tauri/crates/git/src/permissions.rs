//! git writes a changed file anew, and knows only whether it was executable.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use darner_domain::{FileMode, Result, SourceTree};
use serde::{Deserialize, Serialize};

use crate::{Checkout, Tree};

/// Paths with their modes.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Permissions(Vec<(String, u32)>);

impl Permissions {
    /// Of the files whose content alone changes.
    pub(crate) fn of(checkout: &Checkout, before: &Tree, after: &Tree) -> Result<Self> {
        let read = |path: String| {
            let mode = before.file(&path)?.mode;
            let metadata = checkout
                .root()
                .join(&path)
                .symlink_metadata()
                .ok()
                .filter(fs::Metadata::is_file)?;
            (mode != FileMode::Symlink && mode == after.file(&path)?.mode)
                .then(|| (path, metadata.permissions().mode()))
        };
        Ok(Self(
            before
                .changed_paths(after)?
                .into_iter()
                .filter_map(read)
                .collect(),
        ))
    }

    pub(crate) fn restore(&self, checkout: &Checkout) {
        for (path, mode) in &self.0 {
            let file = checkout.root().join(path);
            if !file.is_symlink()
                && let Err(error) = fs::set_permissions(file, fs::Permissions::from_mode(*mode))
            {
                tracing::warn!(%error, path, "permissions were not restored");
            }
        }
    }
}
