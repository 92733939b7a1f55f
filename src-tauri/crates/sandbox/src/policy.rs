use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use darner_domain::Isolation;
use serde::Deserialize;

/// The user's choices about the sandbox. It comes from their own settings, never from a repository.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    /// Lets tests use the machine's network.
    pub network: bool,
    /// On macOS, where the sandbox has no loopback of its own: lets tests use all of the machine's.
    pub loopback: bool,
    /// Ports on the machine's loopback that tests may connect to.
    pub ports: Vec<u16>,
    /// Unix sockets that tests may connect to.
    pub sockets: Vec<PathBuf>,
    /// Environment variables that are passed in.
    pub env: Vec<String>,
    /// Files and folders outside the repository that may be read.
    pub read: Vec<PathBuf>,
    /// Files and folders of the checkout that come in, although they look secret or are large.
    pub include: Vec<String>,
    /// Lets code that Darner has altered, and inputs that it has made up, reach outside the sandbox.
    pub experiments: bool,
    /// Used instead of the best level that works.
    pub isolation: Option<Isolation>,
    pub memory_mb: Option<u64>,
    pub processes: Option<usize>,
}

impl Policy {
    /// Whether a command in the checkout at `root` could change anything outside the sandbox.
    pub fn reaches_outside(&self, root: &Path) -> bool {
        let included = self.include.iter().map(|path| root.join(path));
        let mut shown = self.read.iter().cloned().chain(included);
        self.network
            || self.loopback
            || !self.ports.is_empty()
            || !self.sockets.is_empty()
            || self.isolation == Some(Isolation::None)
            || shown.any(leads_to_a_process)
    }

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
            .chain(
                self.loopback
                    .then(|| "all servers on this Mac (loopback)".to_owned()),
            )
            .chain(self.ports.iter().map(|port| format!("port {port}")))
            .chain(
                self.sockets
                    .iter()
                    .map(|path| format!("socket {}", path.display())),
            )
            .chain(env)
            .chain(read)
            .chain(include)
            .chain(self.experiments.then(|| "experiments".to_owned()))
            .collect()
    }
}

/// A read-only mount does not stop a command from writing to a socket or a named pipe.
fn leads_to_a_process(path: PathBuf) -> bool {
    let path = path.canonicalize().unwrap_or(path);
    let mut entries = walkdir::WalkDir::new(path).into_iter();
    entries.any(|entry| match entry {
        Ok(entry) => entry.file_type().is_socket() || entry.file_type().is_fifo(),
        // A folder that can be entered but not listed may hold one.
        Err(error) => error.path().is_some_and(|folder| folder.join(".").exists()),
    })
}

#[cfg(test)]
mod tests {
    use std::os::unix::net::UnixListener;

    use super::*;

    #[test]
    fn the_network_no_sandbox_and_a_socket_reach_outside() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("run");
        std::fs::create_dir_all(folder.join("db")).unwrap();
        std::fs::write(folder.join("db/settings"), "").unwrap();
        let reaches = |settings: &str| {
            let policy: Policy = toml::from_str(settings).unwrap();
            policy.reaches_outside(root.path())
        };
        let (read, include) = (format!("read = [{folder:?}]"), "include = ['run']");
        for closed in [
            "",
            "env = ['URL']",
            "read = ['/no/such/path']",
            &read,
            include,
        ] {
            assert!(!reaches(closed), "{closed}");
        }
        let _server = UnixListener::bind(folder.join("db/socket")).unwrap();
        for open in [
            "network = true",
            "loopback = true",
            "ports = [5432]",
            "sockets = ['/run/db']",
            "isolation = 'none'",
            &read,
            include,
        ] {
            assert!(reaches(open), "{open}");
        }
    }
}
