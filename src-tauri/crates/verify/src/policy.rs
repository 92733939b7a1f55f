use std::path::PathBuf;

use darner_domain::Isolation;
use serde::Deserialize;

/// The user's choices about the sandbox. It comes from their own settings, never from a repository.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    /// Lets tests use the machine's network.
    pub network: bool,
    /// Environment variables that are passed in.
    pub env: Vec<String>,
    /// Files and folders outside the repository that may be read.
    pub read: Vec<PathBuf>,
    /// Ignored files and folders of the repository that come in.
    pub include: Vec<String>,
    /// Used instead of the best level that works.
    pub isolation: Option<Isolation>,
    pub memory_mb: Option<u64>,
    pub processes: Option<usize>,
}

impl Policy {
    /// What a proof must record about it.
    pub fn loosened(&self) -> Vec<String> {
        let network = self.network.then(|| "network".to_owned());
        let env = self
            .env
            .iter()
            .map(|name| format!("environment variable {name}"));
        let read = self
            .read
            .iter()
            .map(|path| format!("read {}", path.display()));
        let include = self
            .include
            .iter()
            .map(|path| format!("ignored path {path}"));
        let unsandboxed =
            (self.isolation == Some(Isolation::None)).then(|| "no sandbox".to_owned());
        unsandboxed
            .into_iter()
            .chain(network)
            .chain(env)
            .chain(read)
            .chain(include)
            .collect()
    }
}
