use std::path::{Path, PathBuf};

use darner_domain::{SourceTree, pattern};
use darner_git::Tree;
use darner_redact::detect::is_secret_name;
use darner_redact::holds_secret;
use darner_sandbox::{Installed, host};

/// One folder of the base, as an adapter sees it while deciding what to run.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub tree: &'a Tree,
    /// The user's checkout.
    pub root: &'a Path,
    /// Empty for the root, or else with a trailing slash.
    pub package: &'a str,
    /// Of the whole tree, sorted.
    pub paths: &'a [String],
    /// Of the whole checkout; folders end in a slash.
    pub ignored: &'a [String],
    /// The user's own test command, to be used instead of a detected one.
    pub command: Option<&'a str>,
    /// What `Toolchain::prepare` fetched.
    pub prepared: Option<&'a Path>,
    /// Set when the toolchain is wanted for `prepare`, so that missing dependencies are no error.
    pub preparing: bool,
}

impl Site<'_> {
    /// The package's folder in the user's checkout.
    pub fn folder(&self) -> PathBuf {
        host::normalized(&self.root.join(self.package))
    }

    /// The package's files, relative to it.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.paths
            .iter()
            .filter_map(|path| path.strip_prefix(self.package))
    }

    pub fn has(&self, file: &str) -> bool {
        self.paths.binary_search(&self.path(file)).is_ok()
    }

    pub fn text(&self, file: &str) -> Option<String> {
        self.tree.text(&self.path(file))
    }

    /// A path of the package as a path of the repository.
    pub fn path(&self, file: &str) -> String {
        format!("{}{file}", self.package)
    }

    /// The package, then each folder above it up to the root, in the form of `package`.
    pub(crate) fn upwards(&self) -> impl Iterator<Item = &str> {
        let ends = self.package.rmatch_indices('/').map(|(slash, _)| slash + 1);
        ends.chain([0]).map(|end| &self.package[..end])
    }

    /// Brings in an untracked path of the repository, as it is in the checkout.
    pub fn installed(&self, path: &str) -> Installed {
        let at = path.trim_end_matches('/').to_owned();
        Installed {
            from: self.root.join(&at),
            at,
            ..Installed::default()
        }
    }

    /// Whether a program lies in the checkout. Such a program may run only in the sandbox.
    pub fn holds(&self, program: &Path) -> bool {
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

pattern!(SWITCH = r"^(?i:true|false|on|off|yes|no|\d)$");

/// Whether a named value from a file in the home folder may come in. Any of them could be a
/// secret, so it must be a plain switch, or one that the project asks for by name.
pub(crate) fn may_pass(site: &Site<'_>, name: &str, value: &str) -> bool {
    let names_it = |file| site.text(file).is_some_and(|text| text.contains(name));
    SWITCH.is_match(value.trim())
        || !is_secret_name(name)
            && !holds_secret(&format!("{name}={value}"))
            && site.files().any(names_it)
}
