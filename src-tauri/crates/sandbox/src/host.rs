//! Looks at the user's machine for toolchains. Nothing here runs a repository's code.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use darner_domain::content_id;
use darner_process::{Supervisor, users_program};

use crate::wsl::is_a_windows_program;

/// As many links as Linux follows.
const MOST_LINKS: usize = 40;

pub fn home() -> PathBuf {
    std::env::home_dir()
        .filter(|home| home.parent().is_some())
        .unwrap_or_else(|| PathBuf::from("/home/darner"))
}

/// The folder named by `variable`, or else `default` in the home folder.
pub fn folder(variable: &str, default: &str) -> PathBuf {
    let named = std::env::var_os(variable).filter(|value| !value.is_empty());
    named.map_or_else(|| home().join(default), PathBuf::from)
}

/// Every `name` on the user's PATH, in order. Relative entries are passed over: they would find
/// programs of whichever repository is the current folder. So are programs of Windows, in WSL.
pub fn programs(name: &str) -> Vec<PathBuf> {
    let found = which::which_all_global(name).into_iter().flatten();
    found
        .filter(|path| path.is_absolute() && !is_a_windows_program(path))
        .collect()
}

pub fn program(name: &str) -> Option<PathBuf> {
    programs(name).into_iter().next()
}

/// What must be readable for `program` to run: the installation around it, and around each link
/// on the way to the real file.
pub fn installation(program: &Path) -> Vec<PathBuf> {
    let follow = |link: &PathBuf| Some(normalized(&link.parent()?.join(link.read_link().ok()?)));
    std::iter::successors(Some(program.to_owned()), follow)
        .take(MOST_LINKS)
        .chain(program.canonicalize())
        .flat_map(|file| surroundings(&file))
        .collect()
}

/// Only the folders that hold code. A prefix such as `~/.local` or `~/.cargo` also holds the
/// user's data and credentials.
fn surroundings(file: &Path) -> Vec<PathBuf> {
    let bin = file.parent().filter(|folder| folder.ends_with("bin"));
    let Some(prefix) = bin
        .and_then(Path::parent)
        .filter(|prefix| *prefix != home())
    else {
        return vec![file.to_owned()];
    };
    ["bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg"]
        .map(|part| prefix.join(part))
        .into()
}

/// What a program of the user's prints when run in `folder`, if it succeeds. Version managers
/// choose by folder; the program and its arguments must not load anything else from it.
pub fn ask<S: AsRef<OsStr>>(program: &Path, args: &[S], folder: &Path) -> Option<String> {
    // The package may be one of another commit, which the checkout lacks.
    let folder = folder.ancestors().find(|it| it.is_dir())?;
    let mut command = users_program(program);
    // These can name files to load, which would be the repository's.
    for name in ["NODE_OPTIONS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"] {
        command.env_remove(name);
    }
    command
        .args(args)
        .current_dir(folder)
        .env("RUSTUP_AUTO_INSTALL", "0");
    let exit = Supervisor::default().run(command).ok()?;
    let text = String::from_utf8_lossy(&exit.captured);
    exit.status.success().then(|| text.trim().to_owned())
}

/// A digest of the names, sizes and dates of everything at and below `path`.
pub fn stamp(path: &Path) -> String {
    let entries = walkdir::WalkDir::new(path)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    content_id(entries.filter_map(|entry| {
        let metadata = entry
            .metadata()
            .ok()
            .filter(|metadata| !metadata.is_dir())?;
        let modified = metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
        Some(format!(
            "{:?} {} {modified:?}",
            entry.path(),
            metadata.len()
        ))
    }))
}

/// The names in `folder`, sorted; none when it cannot be read.
pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut names: Vec<_> = entries
        .map(|entry| entry.file_name().to_string_lossy().into_owned())
        .collect();
    names.sort();
    names
}

/// Resolves `.` and `..` without looking at the disk.
pub fn normalized(path: &Path) -> PathBuf {
    path_clean::clean(path)
}

/// Masks for the `.env` files at the top of a folder that is shown whole.
pub fn secret_files_in(folder: &Path) -> Vec<(PathBuf, String)> {
    let files = names_in(folder)
        .into_iter()
        .filter(|name| is_env_file(name))
        .map(|name| folder.join(name));
    files
        .filter(|file| file.is_file() && !file.is_symlink())
        .map(|file| (file, String::new()))
        .collect()
}

pub fn is_env_file(name: &str) -> bool {
    name == ".env" || name == ".envrc" || name.starts_with(".env.")
}
