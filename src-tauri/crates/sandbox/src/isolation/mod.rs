//! Runs one command in isolation, within limits.

mod bubblewrap;
mod seatbelt;
mod vsock;

use std::collections::BTreeMap;
use std::io::ErrorKind::{ArgumentListTooLong, InvalidInput};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use darner_domain::{Cancel, Error, ErrorCode, IoContext, Isolation, Remedy, Result};
use darner_process::{Exit, Limits, Output, Patience, Supervisor};

use crate::files::{remove_all, unlock};
use crate::policy::Policy;

const MOST_OUTPUT: usize = 128 << 20;
const MOST_PROCESSES: usize = 1024;
const PROBE_TIME: Duration = Duration::from_secs(30);

#[derive(Clone, Debug)]
pub(crate) enum Access {
    Read,
    Write,
    /// Writes go to `upper` and `work` in this folder.
    Layer(PathBuf),
    /// Writes last for one command.
    Discard,
    /// An empty writable folder; it has no source.
    Empty,
}

#[derive(Clone, Debug)]
pub(crate) struct Mount {
    pub from: PathBuf,
    pub at: PathBuf,
    pub access: Access,
}

impl Mount {
    pub(crate) fn new(from: impl Into<PathBuf>, at: impl Into<PathBuf>, access: Access) -> Self {
        Self {
            from: from.into(),
            at: at.into(),
            access,
        }
    }
}

pub struct Launch {
    /// For the log.
    pub name: String,
    pub argv: Vec<String>,
    pub folder: PathBuf,
    pub env: BTreeMap<String, String>,
    pub(crate) mounts: Vec<Mount>,
    pub network: bool,
    /// Ports of this machine, for a sandbox that has no network of its own.
    pub(crate) ports: Vec<u16>,
    /// All of its ports, for the same.
    pub(crate) loopback: bool,
    pub(crate) has_services: bool,
    /// Root runs it as `nobody`. Servers such as PostgreSQL refuse root.
    pub(crate) avoids_root: bool,
    /// Keeps standard output apart from standard error.
    pub capture: bool,
    pub deadline: Instant,
    pub(crate) patience: Option<Patience>,
}

impl Launch {
    /// With no access and no time.
    pub(crate) fn of(argv: &[&str]) -> Self {
        Self {
            name: String::new(),
            argv: Vec::from_iter(argv.iter().map(|it| (*it).to_owned())),
            folder: "/".into(),
            env: BTreeMap::new(),
            mounts: Vec::new(),
            network: false,
            ports: Vec::new(),
            loopback: false,
            has_services: false,
            avoids_root: false,
            capture: false,
            deadline: Instant::now(),
            patience: None,
        }
    }
}

/// A level of isolation, with the user's limits.
#[derive(Clone, Debug)]
pub struct Sandbox {
    isolation: Isolation,
    limits: Limits,
}

impl Sandbox {
    pub fn unprobed(isolation: Isolation, policy: &Policy) -> Self {
        let mut system = sysinfo::System::new();
        system.refresh_memory();
        let memory = policy.memory_mb.map(|it| it.saturating_mul(1 << 20));
        let limits = Limits {
            memory: memory.unwrap_or(system.total_memory() / 2),
            processes: policy.processes.unwrap_or(MOST_PROCESSES),
            output: MOST_OUTPUT,
        };
        Self { isolation, limits }
    }

    /// Tries each level for real, since versions and security modules tell too little. `folder`
    /// is where workspaces will lie: overlays depend on its file system.
    pub fn probe(folder: &Path, policy: &Policy) -> Result<Self> {
        let levels = match policy.isolation {
            Some(chosen) => vec![chosen],
            None if cfg!(target_os = "macos") => vec![Isolation::SandboxExec],
            None => vec![Isolation::Overlay, Isolation::Copy],
        };
        let mut obstacle = String::new();
        for isolation in levels {
            let sandbox = Self::unprobed(isolation, policy);
            match sandbox.obstacle(folder)? {
                None => return Ok(sandbox),
                Some(found) => obstacle = found,
            }
            tracing::info!(?isolation, obstacle, "isolation level does not work");
        }
        Err(Error::new(
            ErrorCode::NoSandbox,
            format!(
                "No sandbox works here, and a project's code or an agent runs only in one: {obstacle}"
            ),
            (
                &*crate::obstacles::way_to_a_sandbox(&obstacle),
                Remedy::AllowNoSandbox,
            ),
        ))
    }

    pub fn isolation(&self) -> Isolation {
        self.isolation
    }

    /// Whether a mount can appear at another path than its own.
    pub fn relocates(&self) -> bool {
        matches!(self.isolation, Isolation::Overlay | Isolation::Copy)
    }

    pub(crate) fn command(&self, launch: &Launch) -> Result<Command> {
        match self.isolation {
            Isolation::Overlay | Isolation::Copy => bubblewrap::command(launch),
            Isolation::SandboxExec => Ok(seatbelt::command(launch)),
            Isolation::None => {
                let mut command = Command::new("/bin/sh");
                command.args(["-c", "exec \"$@\"", "sh"]).args(&launch.argv);
                command.current_dir(&launch.folder);
                command.env_clear().envs(&launch.env);
                Ok(command)
            }
        }
    }

    pub fn run(&self, launch: &Launch, cancel: &Cancel) -> Result<Exit> {
        let command = self.command(launch)?;
        cancel.check()?;
        let program = command.get_program().display().to_string();
        let supervisor = Supervisor {
            stdin: None,
            name: &launch.name,
            input: &[],
            output: if launch.capture {
                Output::Apart
            } else {
                Output::Together
            },
            contains: true,
            deadline: Some(launch.deadline),
            cancel: Some(cancel),
            limits: Some(self.limits),
            patience: launch.patience,
        };
        let exit = supervisor.run(command).map_err(|error| {
            // A patch can remove the folder, and a project can have very many tests to name.
            let is_the_commands = matches!(error.kind(), ArgumentListTooLong | InvalidInput)
                || !self.relocates() && !launch.folder.is_dir();
            Error::new(
                match is_the_commands {
                    true => ErrorCode::TestsCannotStart,
                    false => ErrorCode::NoSandbox,
                },
                format!("Cannot run {program}: {error}."),
                "Check that it is installed and may be run.",
            )
        });
        for mount in &launch.mounts {
            if let Access::Layer(layer) = &mount.access {
                // The kernel leaves it unreadable, which would stop a backup of Darner's home.
                // It is not there when the mount failed.
                let _ = unlock(&layer.join("work/work"));
            }
        }
        cancel.check().and(exit)
    }

    fn obstacle(&self, folder: &Path) -> Result<Option<String>> {
        std::fs::create_dir_all(folder).at(folder)?;
        let trial = tempfile::tempdir_in(folder).at(folder)?;
        let (tree, layer) = (trial.path().join("tree"), trial.path().join("layer"));
        std::fs::create_dir(&tree).at(&tree)?;
        let access = match self.isolation {
            Isolation::Overlay => Access::Layer(layer.clone()),
            _ => Access::Write,
        };
        let launch = Launch {
            name: "probe".to_owned(),
            folder: tree.clone(),
            mounts: vec![Mount::new(&tree, &tree, access)],
            deadline: Instant::now() + PROBE_TIME,
            ..Launch::of(&["/bin/sh", "-c", "echo > probe"])
        };
        let obstacle = match self.run(&launch, &Cancel::default()) {
            Ok(exit) if exit.status.success() => None,
            Ok(exit) => Some(String::from_utf8_lossy(&exit.output).trim().to_owned()),
            Err(error) => Some(error.message),
        };
        remove_all(&layer)?;
        Ok(obstacle)
    }
}
