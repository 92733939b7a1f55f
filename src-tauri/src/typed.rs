//! The options of a run, as the window's form gives them.

use std::path::{Path, PathBuf};

use darner_engine::FixOptions;
use serde::Deserialize;

use crate::folders;

#[derive(Deserialize)]
pub(crate) struct Typed {
    from: Option<PathBuf>,
    repro: Option<String>,
    test: Option<String>,
    alerts: bool,
}

impl Typed {
    /// The window has no current folder, so a relative path starts at `repository`.
    pub(crate) fn options(self, repository: &Path) -> FixOptions {
        let mut options = FixOptions::default();
        options.signal.from = self.from.map(|file| repository.join(folders::typed(file)));
        options.signal.repro = self.repro;
        options.signal.alerts = self.alerts;
        options.overrides.test_command = self.test;
        options
    }
}
