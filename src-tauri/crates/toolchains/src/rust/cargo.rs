//! What every use of cargo on a tree begins with.

use darner_domain::{Result, SourceTree};
use darner_sandbox::{Command, Shell};

use super::diagnostics::why_cargo_failed;
use super::freshness::{forget_other_trees, target_folder};
use super::members::Members;
use crate::adapter::cannot_start;

#[derive(Clone)]
pub(super) struct Cargo {
    /// For a project that commits none.
    pub(super) untracked_lock: Option<String>,
    pub(super) whole_workspace: bool,
}

/// The folders are set here so that no `.cargo/config.toml` moves the build out of the cache.
pub(super) fn command(shell: &Shell<'_>, subcommand: &str) -> Command {
    Command::new(["cargo", subcommand])
        .env("CARGO_TARGET_DIR", target_folder(shell))
        .env("CARGO_BUILD_BUILD_DIR", target_folder(shell))
}

impl Cargo {
    /// The flag that selects the members to build.
    pub(super) fn scope(&self) -> Option<String> {
        self.whole_workspace.then(|| "--workspace".to_owned())
    }

    /// Must come before anything is compiled.
    pub(super) fn ready(&self, shell: &Shell<'_>) -> Result<Members> {
        self.supply_lock(shell)?;
        let members = self.members(shell)?;
        forget_other_trees(shell, &members)?;
        Ok(members)
    }

    pub(super) fn members(&self, shell: &Shell<'_>) -> Result<Members> {
        let metadata = command(shell, "metadata").args(["--no-deps", "--format-version=1"]);
        let finished = shell.run(metadata.capture())?;
        Members::parse(&finished.captured, &shell.folder(), self.whole_workspace)
            .ok_or_else(|| cannot_start(why_cargo_failed(shell, &finished), "Correct Cargo.toml."))
    }

    /// A copy, since cargo rewrites it when a patch changes the dependencies.
    pub(super) fn supply_lock(&self, shell: &Shell<'_>) -> Result<()> {
        if let Some(lock) = &self.untracked_lock
            && shell.tree().file(&shell.relative("Cargo.lock")).is_none()
        {
            let lock = shell.provide("cargo/Cargo.lock", lock)?;
            shell.run(Command::new(["cp", &lock, "Cargo.lock"]))?;
        }
        Ok(())
    }
}
