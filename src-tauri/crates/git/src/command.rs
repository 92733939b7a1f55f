use std::ffi::OsStr;
use std::fs::File;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use darner_domain::{Error, ErrorCode, Result, is_about_a_full_disk};
use rustix::process::{Pid, Signal, kill_process_group};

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
    stdout: Stdio,
}

impl Git {
    pub(crate) fn at(folder: &Path) -> Self {
        let mut command = Command::new("git");
        command.arg("-C").arg(folder).env("GIT_OPTIONAL_LOCKS", "0");
        for name in INHERITED_LOCATIONS {
            command.env_remove(name);
        }
        Self {
            command,
            input: Vec::new(),
            stdout: Stdio::piped(),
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
        self.stdout = lock.try_clone().map_err(failure)?.into();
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

    pub(crate) fn output(mut self) -> Result<Output> {
        tracing::debug!(command = ?self.command, "git");
        let not_started = |error| {
            Error::new(
                ErrorCode::Git,
                format!("Cannot run git: {error}."),
                "Install git and put it on PATH.",
            )
        };
        let mut child = self
            .command
            .stdin(Stdio::piped())
            .stdout(self.stdout)
            .stderr(Stdio::piped())
            .spawn()
            .map_err(not_started)?;
        let stdin = child.stdin.take();
        std::thread::scope(|scope| {
            // A git that stops reading has failed, and says why on standard error.
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(&self.input)));
            child.wait_with_output().map_err(not_started)
        })
    }

    pub(crate) fn bytes(self) -> Result<Vec<u8>> {
        let output = self.output()?;
        if output.status.success() {
            Ok(output.stdout)
        } else {
            Err(failure(String::from_utf8_lossy(&output.stderr).trim()))
        }
    }

    /// For a call that waits on the network, and prints little. It is killed with its helpers
    /// when `should_stop` says so.
    pub(crate) fn run_until(self, should_stop: impl Fn() -> bool) -> Result<String> {
        let mut command = self.uninterrupted().command;
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().map_err(failure)?;
        while child.try_wait().map_err(failure)?.is_none() {
            if should_stop() {
                kill_process_group(Pid::from_child(&child), Signal::KILL).map_err(failure)?;
                child.wait().map_err(failure)?;
                return Err(failure("it took too long, and was stopped."));
            }
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        let output = child.wait_with_output().map_err(failure)?;
        match output.status.success() {
            true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            false => Err(failure(String::from_utf8_lossy(&output.stderr).trim())),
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
