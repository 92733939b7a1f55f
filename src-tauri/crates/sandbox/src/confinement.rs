//! Confines a program of the user's own that needs the network and a login, such as a coding agent.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::Command;

use darner_domain::{Isolation, Result};
use darner_process::users_program;

use crate::files::{crosses_link, empty};
use crate::host;
use crate::isolation::{Access, Launch, Mount, Sandbox};
use crate::needs::Installed;
use crate::private_home::PrivateHome;

const LONGEST_SHEBANG: u64 = 256;

/// All that the program sees, besides the system's folders and its own installation.
#[derive(Default)]
pub struct Confinement<'a> {
    /// It starts here, and may change everything but `.git`. The folder around it must be private and
    /// temporary: on macOS, the program's home is made there.
    pub folder: PathBuf,
    /// Shown in `folder`, read-only.
    pub dependencies: &'a [Installed],
    /// Files and folders that it may read and change, such as its login.
    pub writable: Vec<PathBuf>,
    /// Files that it gets with this content, and that are thrown away.
    pub settings: Vec<(PathBuf, String)>,
    /// A file that a value names can be read.
    pub env: BTreeMap<String, String>,
}

impl Confinement<'_> {
    /// The command that runs `line` with `sh`.
    pub fn command(&self, sandbox: &Sandbox, line: &str) -> Result<Command> {
        let in_place = |path: &PathBuf, access| Mount::new(path, path, access);
        let words = shlex::split(line).unwrap_or_default();
        let named = words.iter().chain(self.env.values()).map(PathBuf::from);
        let files = named.filter(|it| it.is_absolute() && it.is_file());
        let mut read = Vec::from_iter(files.chain(programs(&words).flat_map(|it| needed_by(&it))));
        read.retain(|path| !self.writable.iter().any(|it| path.starts_with(it)));
        read.push(self.folder.join(".git"));
        let mut mounts = Vec::from_iter(read.iter().map(|it| in_place(it, Access::Read)));
        let writable = self.writable.iter().chain([&self.folder]);
        mounts.extend(writable.map(|it| in_place(it, Access::Write)));
        let (mut line, mut env) = (line.to_owned(), self.env.clone());
        if sandbox.relocates() {
            // They may hold keys, so they pass through no disk and no command line.
            for (position, (file, content)) in self.settings.iter().enumerate() {
                let (path, text) = (
                    format!("DARNER_PATH_{position}"),
                    format!("DARNER_TEXT_{position}"),
                );
                line = format!(
                    "mkdir -p \"${{{path}%/*}}\"; [ -e \"${path}\" ] || printf %s \"${text}\" >\"${path}\"; unset {path} {text}\n{line}"
                );
                env.extend([(path, file.display().to_string()), (text, content.clone())]);
            }
            mounts.extend(self.dependencies.iter().flat_map(|it| self.shown(it)));
        } else if sandbox.isolation() == Isolation::SandboxExec {
            let own = self.private_folders(&mut env)?;
            mounts.extend(own.map(|it| in_place(&it, Access::Write)));
        }
        mounts.retain(|it| matches!(it.access, Access::Empty) || it.from.exists());
        // A link that another mount has brought in cannot be mounted over.
        let whole = Vec::from_iter(mounts.iter().map(|it| it.at.clone()));
        mounts.retain(|it| {
            let is_inside = |other: &PathBuf| it.at != *other && it.at.starts_with(other);
            !(it.from == it.at && it.at.is_symlink() && whole.iter().any(is_inside))
        });
        mounts.insert(0, Mount::new("", host::home(), Access::Empty));
        sandbox.command(&Launch {
            folder: self.folder.clone(),
            env,
            mounts,
            network: true,
            // Root could not start a sandbox of its own inside, as Codex does.
            avoids_root: true,
            ..Launch::of(&["sh", "-c", &line])
        })
    }

    /// Makes a home and a folder for temporary files. In the user's own home, the program could read
    /// its history of other work, and plant a hook that runs later with no sandbox.
    fn private_folders(&self, env: &mut BTreeMap<String, String>) -> Result<[PathBuf; 2]> {
        let [home, temp] = ["home", "tmp"].map(|it| self.folder.with_extension(it));
        empty(&home).and(empty(&temp))?;
        let home = PrivateHome(home);
        let settings = self.settings.iter().map(|(file, text)| (file, text));
        home.fill(settings, &self.writable)?;
        let own = Vec::from_iter(self.settings.iter().map(|it| &it.0).chain(&self.writable));
        for (name, value) in env.iter_mut() {
            let folder = PathBuf::from(&value);
            let names_a_folder = name.ends_with("_HOME") || name.ends_with("_DIR");
            if names_a_folder
                && folder.is_absolute()
                && own.iter().any(|it| it.starts_with(&folder))
            {
                *value = home.place_of(&folder).display().to_string();
            }
        }
        let named = [("HOME", &home.0), ("TMPDIR", &temp)];
        env.extend(named.map(|(name, it)| (name.to_owned(), it.display().to_string())));
        Ok([home.0, temp])
    }

    /// The packages alone. Activation scripts, settings and caches beside them may hold secrets.
    fn shown(&self, installed: &Installed) -> Vec<Mount> {
        let at = self.folder.join(&installed.at);
        if !installed.from.is_dir() || crosses_link(&self.folder, &installed.at) {
            return Vec::new();
        }
        let entries = installed.from.read_dir().into_iter().flatten().flatten();
        let hidden = entries.filter_map(|entry| {
            let (name, kind) = (entry.file_name(), entry.file_type().ok()?);
            let is_private = name == "bin" || name != ".pnpm" && name.to_str()?.starts_with('.');
            match kind.is_file() {
                true => Some(Mount::new("/dev/null", at.join(name), Access::Read)),
                false => (kind.is_dir() && is_private)
                    .then(|| Mount::new("", at.join(name), Access::Empty)),
            }
        });
        Vec::from_iter(hidden.chain([Mount::new(&installed.from, &at, Access::Read)]))
    }
}

/// The program that starts the line, and the one that runs it if it is a script.
fn programs(words: &[String]) -> impl Iterator<Item = PathBuf> {
    let find = |name: &str| match name.starts_with('/') {
        true => Some(PathBuf::from(name)),
        false => host::program(name),
    };
    let first = words.iter().find(|it| !it.contains('=') && *it != "env");
    let program = first.and_then(|it| find(it));
    let interpreter = program.as_ref().and_then(|script| {
        let start = std::fs::File::open(script).ok()?.take(LONGEST_SHEBANG);
        let line = BufReader::new(start).lines().next()?.ok()?;
        let mut words = line.strip_prefix("#!")?.split_whitespace();
        find(words.find(|it| !it.ends_with("/env") && !it.starts_with('-'))?)
    });
    // The launchers of npm's and pnpm's packages are shell scripts that start it.
    [program, interpreter, find("node")].into_iter().flatten()
}

fn needed_by(program: &Path) -> Vec<PathBuf> {
    let real = program.canonicalize().unwrap_or_default();
    let packages = real.ancestors().filter(|it| it.ends_with("node_modules"));
    // A version manager keeps the programs beside its shims.
    let shims = program.parent().filter(|it| it.ends_with("shims"));
    let manager = shims
        .and_then(Path::parent)
        .filter(|it| *it != host::home());
    let folders = packages.last().into_iter().chain(manager).map(Into::into);
    Vec::from_iter(folders.chain(host::installation(program)))
}

/// The command that runs `line` with all of the user's access, but for the folders `hidden`.
/// `shown` may lie in one of them.
pub fn hiding(hidden: &[PathBuf], shown: &Path, line: &str) -> Command {
    let hidden = hidden.iter().filter_map(|it| it.canonicalize().ok());
    let mut command;
    if cfg!(target_os = "macos") {
        command = Command::new("/usr/bin/sandbox-exec");
        let mut profile = "(version 1)(allow default)".to_owned();
        for (position, folder) in hidden.enumerate() {
            command.arg(format!("-DP{position}={}", folder.display()));
            profile += &format!("(deny file-read-data (subpath (param \"P{position}\")))");
        }
        profile += "(allow file-read-data (subpath (param \"SHOWN\")))";
        let shown = shown.canonicalize().unwrap_or(shown.to_owned());
        command.args([&format!("-DSHOWN={}", shown.display()), "-p", &profile]);
    } else {
        command = users_program("bwrap");
        // Through /proc, another process's view of the folders could be read.
        command.args(["--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc"]);
        command.args(["--die-with-parent", "--cap-drop", "ALL"]);
        for folder in hidden {
            command.arg("--tmpfs").arg(folder);
        }
        command.arg("--bind").args([shown, shown]);
    }
    command.args(["sh", "-c", line]);
    command
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::Policy;

    #[test]
    fn on_macos_an_agent_can_change_its_login_but_not_the_users_settings() {
        let top = tempfile::tempdir().unwrap();
        let top = top.path().canonicalize().unwrap();
        let (users, folder) = (top.join("codex"), top.join("run/copy"));
        empty(&users).and(empty(&folder)).unwrap();
        std::fs::write(users.join("auth.json"), "login").unwrap();
        let confinement = Confinement {
            folder,
            writable: vec![users.join("auth.json")],
            settings: vec![(users.join("config.toml"), "settings".into())],
            env: [("CODEX_HOME".into(), users.display().to_string())].into(),
            ..Confinement::default()
        };
        let sandbox = Sandbox::unprobed(Isolation::SandboxExec, &Policy::default());
        let command = confinement.command(&sandbox, "true").unwrap();

        let home = command.get_envs().find(|it| it.0 == "CODEX_HOME").unwrap();
        let home = Path::new(home.1.unwrap());
        assert!(home.starts_with(top.join("run")));
        assert_eq!(std::fs::read(home.join("auth.json")).unwrap(), b"login");
        assert_eq!(
            std::fs::read(home.join("config.toml")).unwrap(),
            b"settings"
        );
        let paths = command
            .get_args()
            .filter_map(|it| it.to_str()?.strip_prefix("-DP")?.split_once('='));
        let of_the_user = paths
            .map(|it| Path::new(it.1))
            .filter(|it| it.starts_with(&users));
        assert_eq!(Vec::from_iter(of_the_user), [users.join("auth.json")]);
    }
}
