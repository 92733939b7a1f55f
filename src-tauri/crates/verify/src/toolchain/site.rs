use std::path::{Path, PathBuf};

use darner_domain::SourceTree;
use darner_git::Tree;

use crate::host;
use crate::needs::Installed;

/// One folder of the base, as an adapter sees it while deciding what to run.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub(crate) tree: &'a Tree,
    /// The user's checkout.
    pub(crate) root: &'a Path,
    /// Empty for the root, or else with a trailing slash.
    pub(crate) package: &'a str,
    /// Of the whole tree, sorted.
    pub(crate) paths: &'a [String],
    /// Of the whole checkout; folders end in a slash.
    pub(crate) ignored: &'a [String],
    /// The user's own test command, to be used instead of a detected one.
    pub(crate) command: Option<&'a str>,
    /// What `Toolchain::prepare` fetched.
    pub(crate) prepared: Option<&'a Path>,
    /// Set when the toolchain is wanted for `prepare`, so that missing dependencies are no error.
    pub(crate) preparing: bool,
}

impl Site<'_> {
    /// The package's folder in the user's checkout.
    pub(crate) fn folder(&self) -> PathBuf {
        host::normalized(&self.root.join(self.package))
    }

    /// The package's files, relative to it.
    pub(crate) fn files(&self) -> impl Iterator<Item = &str> {
        self.paths
            .iter()
            .filter_map(|path| path.strip_prefix(self.package))
    }

    pub(crate) fn has(&self, file: &str) -> bool {
        self.paths.binary_search(&self.path(file)).is_ok()
    }

    pub(crate) fn text(&self, file: &str) -> Option<String> {
        self.tree.text(&self.path(file))
    }

    /// A path of the package as a path of the repository.
    pub(crate) fn path(&self, file: &str) -> String {
        format!("{}{file}", self.package)
    }

    /// The package, then each folder above it up to the root, in the form of `package`.
    pub(crate) fn upwards(&self) -> impl Iterator<Item = &str> {
        let ends = self.package.rmatch_indices('/').map(|(slash, _)| slash + 1);
        ends.chain([0]).map(|end| &self.package[..end])
    }

    /// Brings in an untracked path of the repository, as it is in the checkout.
    pub(crate) fn installed(&self, path: &str) -> Installed {
        let at = path.trim_end_matches('/').to_owned();
        Installed {
            from: self.root.join(&at),
            at,
            ..Installed::default()
        }
    }

    /// Whether a program lies in the checkout. Such a program may run only in the sandbox.
    pub(crate) fn holds(&self, program: &Path) -> bool {
        program.starts_with(self.root)
            || program
                .canonicalize()
                .is_ok_and(|real| real.starts_with(self.root))
    }

    /// A name for a cache that no other package shares.
    pub(crate) fn cache_name(&self, tool: &str) -> String {
        format!("{tool}-{}", darner_domain::content_id([self.package]))
    }
}
