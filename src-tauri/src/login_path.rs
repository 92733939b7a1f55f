//! macOS starts an app with a PATH that lacks Homebrew and the user's version managers. Darner would
//! then test with other tools than the user does.

use std::env;
use std::ffi::OsStr;
use std::os::unix::process::{CommandExt, parent_id};
use std::process::Command;
use std::time::{Duration, Instant};

use darner_process::Supervisor;

const ADOPTED: &str = "DARNER_HAS_LOGIN_PATH";
const LAUNCHD: u32 = 1;
const PATIENCE: Duration = Duration::from_secs(10);

/// May start the program anew, with the PATH of the user's terminal.
pub(crate) fn adopt() {
    if !cfg!(target_os = "macos") || parent_id() != LAUNCHD || env::var_os(ADOPTED).is_some() {
        return;
    }
    let shell = env::var_os("SHELL").unwrap_or("/bin/zsh".into());
    if let (Some(path), Ok(program)) = (path_in(&shell), env::current_exe()) {
        // Should this fail, the window opens all the same.
        let _ = Command::new(program)
            .args(env::args_os().skip(1))
            .envs([("PATH", &*path), (ADOPTED, "1")])
            .exec();
    }
}

fn path_in(shell: &OsStr) -> Option<String> {
    let mut command = Command::new(shell);
    command.args(["-i", "-l", "-c", "echo; /usr/bin/env"]);
    let supervisor = Supervisor {
        name: "login shell",
        deadline: Some(Instant::now() + PATIENCE),
        ..Supervisor::default()
    };
    let printed = supervisor.run(command).ok()?.captured;
    // Start-up files may print anything before it.
    let mut lines = printed.split(|it| *it == b'\n');
    lines.find_map(|it| String::from_utf8(it.strip_prefix(b"PATH=")?.into()).ok())
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn the_path_is_found_after_a_greeting() {
        let folder = tempfile::tempdir().unwrap();
        let shell = folder.path().join("shell");
        let script = "#!/bin/sh\nprintf Welcome; export PATH='/my tools'; eval \"$4\"\n";
        std::fs::write(&shell, script).unwrap();
        std::fs::set_permissions(&shell, PermissionsExt::from_mode(0o755)).unwrap();
        assert_eq!(path_in(shell.as_os_str()).unwrap(), "/my tools");
    }
}
