use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use darner_domain::{Cancel, Error, ErrorCode, Result, is_about_a_full_disk};
use darner_process::{Exit, Output, Supervisor};

/// Set by git for its hooks; they would point us at another repository or index.
pub const INHERITED_LOCATIONS: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_PREFIX",
];

/// One call of the user's `git`.
pub(crate) struct Git {
    command: Command,
    input: Vec<u8>,
    output: Output,
    limit: Option<(Instant, Cancel)>,
}

impl Git {
    pub(crate) fn at(folder: &Path) -> Self {
        let mut command = darner_process::users_program("git");
        command.arg("-C").arg(folder).env("GIT_OPTIONAL_LOCKS", "0");
        for name in INHERITED_LOCATIONS {
            command.env_remove(name);
        }
        Self {
            command,
            input: Vec::new(),
            output: Output::Apart,
            limit: None,
        }
    }

    /// Works on `index` instead of the user's, in a way that leaves nothing in `.git`.
    pub(crate) fn private_index(self, index: &Path) -> Self {
        self.env("GIT_INDEX_FILE", index)
            .args(["-c", "core.splitIndex=false", "-c", "core.fsmonitor=false"])
            .args([
                "-c",
                "core.hooksPath=/dev/null",
                "-c",
                "core.safecrlf=false",
            ])
    }

    pub(crate) fn args<S: AsRef<OsStr>>(mut self, args: impl IntoIterator<Item = S>) -> Self {
        self.command.args(args);
        self
    }

    pub(crate) fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Keeps Ctrl-C from stopping it half-way.
    pub(crate) fn uninterrupted(mut self) -> Self {
        self.command.process_group(0);
        self
    }

    /// git outlives a Darner that is killed. With the file as its output, it holds the lock until it ends.
    pub(crate) fn holding(mut self, lock: &File) -> Result<Self> {
        self.output = Output::StdoutTo(lock.try_clone().map_err(failure)?.into());
        Ok(self)
    }

    /// For a transfer at which nobody is there to answer a prompt, and which starts no housekeeping.
    pub(crate) fn unattended(self) -> Self {
        self.env("GIT_TERMINAL_PROMPT", "0")
            .env("SSH_ASKPASS", "false")
            .env("SSH_ASKPASS_REQUIRE", "force")
            .args(["-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=60"])
            .args(["-c", "gc.auto=0", "-c", "maintenance.auto=false"])
            .args(["-c", "fetch.writeCommitGraph=false"])
    }

    pub(crate) fn input(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.input = bytes.into();
        self
    }

    /// For a call that waits on the network.
    pub(crate) fn within(mut self, time: Duration, cancel: &Cancel) -> Self {
        self.limit = Some((Instant::now() + time, cancel.clone()));
        self.uninterrupted()
    }

    pub(crate) fn output(self) -> Result<Exit> {
        let supervisor = Supervisor {
            name: "git",
            input: &self.input,
            output: self.output,
            deadline: self.limit.as_ref().map(|it| it.0),
            cancel: self.limit.as_ref().map(|it| &it.1),
            ..Supervisor::default()
        };
        supervisor.run(self.command).map_err(|error| {
            Error::new(
                ErrorCode::Git,
                format!("Cannot run git: {error}."),
                "Install git and put it on PATH.",
            )
        })
    }

    pub(crate) fn bytes(self) -> Result<Vec<u8>> {
        match self.output()? {
            exit if exit.stopped.is_some() => Err(failure("it took too long, and was stopped.")),
            exit if exit.status.success() => Ok(exit.captured),
            exit => Err(failure(String::from_utf8_lossy(&exit.output).trim())),
        }
    }

    pub(crate) fn line(self) -> Result<String> {
        let bytes = self.bytes()?;
        let text = String::from_utf8_lossy(&bytes);
        Ok(text.trim_end_matches('\n').to_owned())
    }

    /// The entries of `-z` output.
    pub(crate) fn entries(self) -> Result<Vec<String>> {
        let bytes = self.bytes()?;
        let text = String::from_utf8_lossy(&bytes);
        Ok(text.split_terminator('\0').map(str::to_owned).collect())
    }
}

/// The version of the user's git, unless that is too old.
pub fn usable_git() -> Result<String> {
    let line = Git::at(Path::new("/")).args(["--version"]).line()?;
    let numbers = line
        .split(|it: char| !it.is_ascii_digit())
        .filter_map(|it| it.parse::<u32>().ok());
    match numbers.ge([2, 31]) {
        true => Ok(line),
        false => Err(Error::new(
            ErrorCode::Git,
            format!("{line} is too old."),
            "Install git 2.31 or later.",
        )),
    }
}

pub(crate) fn failure(cause: impl std::fmt::Display) -> Error {
    let message = format!("git failed: {cause}");
    match is_about_a_full_disk(&message) {
        true => Error::new(
            ErrorCode::Storage,
            message,
            "Free some disk space, then try again.",
        ),
        false => Error::new(
            ErrorCode::Git,
            message,
            "Mend what git reports, then try again.",
        ),
    }
}

pub(crate) fn nul_separated<S: AsRef<[u8]>>(paths: impl IntoIterator<Item = S>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for path in paths {
        bytes.extend(path.as_ref());
        bytes.push(0);
    }
    bytes
}
