//! An AppImage points variables such as `PYTHONHOME` and `LD_LIBRARY_PATH` at its own files. The
//! window needs that, but it breaks the user's git and Python.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Where the AppImage that holds this program is unpacked.
pub fn app_image_folder() -> Option<PathBuf> {
    let folder = PathBuf::from(env::var_os("APPDIR")?);
    let (real, own) = (folder.canonicalize().ok()?, env::current_exe().ok()?);
    own.starts_with(real.join("usr")).then_some(folder)
}

/// A command for a program of the user's, with the user's own variables.
pub fn users_program(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    if let Some(folder) = app_image_folder() {
        leave(&folder, env::vars_os(), &mut command);
    }
    command
}

fn leave(folder: &Path, env: impl Iterator<Item = (OsString, OsString)>, command: &mut Command) {
    for (name, value) in env {
        let (own, mut others): (Vec<_>, Vec<_>) =
            env::split_paths(&value).partition(|it| it.starts_with(folder));
        others.retain(|it| !it.as_os_str().is_empty());
        match env::join_paths(&others) {
            _ if own.is_empty() => continue,
            Ok(rest) if !others.is_empty() => command.env(name, rest),
            _ => command.env_remove(name),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_folders_of_the_image_are_taken_out() {
        let env = [
            ("PATH", "/tmp/.mount_a/usr/bin/:/usr/bin"),
            ("PYTHONHOME", "/tmp/.mount_a/usr/"),
            ("PYTHONPATH", "/tmp/.mount_a/usr/share/pyshared/:"),
            ("URL", "http://host::"),
        ];
        let mut command = Command::new("git");
        let env = env.map(|(name, value)| (name.into(), value.into()));
        leave(Path::new("/tmp/.mount_a"), env.into_iter(), &mut command);
        let changed = command
            .get_envs()
            .map(|(name, value)| (name.to_str().unwrap(), value.and_then(OsStr::to_str)));
        assert_eq!(
            Vec::from_iter(changed),
            [
                ("PATH", Some("/usr/bin")),
                ("PYTHONHOME", None),
                ("PYTHONPATH", None)
            ]
        );
    }
}
