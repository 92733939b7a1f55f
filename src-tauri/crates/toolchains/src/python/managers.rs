//! Finds the environments that PDM, Hatch, conda, tox and nox keep for a project, without running
//! them and their plugins.

use std::fs;
use std::path::{Path, PathBuf};

use darner_domain::pattern;
use darner_sandbox::host;

use super::environment::{Environment, Place};
use super::poetry;
use crate::site::Site;

const CONDA_FILES: [&str; 4] = [
    "environment.yml",
    "environment.yaml",
    "environment-dev.yml",
    "conda.yml",
];
const CONDA_HOMES: [&str; 7] = [
    ".conda",
    "miniforge3",
    "mambaforge",
    "miniconda3",
    "anaconda3",
    "micromamba",
    ".local/share/mamba",
];

pattern!(CONDA_NAME = r#"(?m)^name:\s*["']?(\w[\w.-]*)"#);
// As opposed to `lint`, `docs` or tox's `.pkg`.
pattern!(FOR_TESTS = r"^(?:hatch-)?(?:py(?:py)?(?:[\d.]*|test)|tests?|unit|3\.\d+)(?:[-._]|$)");

/// The interpreter that `pdm use` chose.
pub(super) fn pdm(site: &Site<'_>) -> Option<Environment> {
    // A committed one is the repository's word, and could name any folder of the user's.
    let file = site.folder().join(".pdm-python");
    let chosen = fs::read_to_string(file)
        .ok()
        .filter(|_| !site.has(".pdm-python"))?;
    let folder = Path::new(chosen.trim()).parent()?.parent()?;
    let is_outside = folder.is_absolute() && !site.holds(folder);
    is_outside.then(|| Environment::at(folder, "pdm run python".to_owned(), Place::Elsewhere))?
}

/// Each lies at `<project>/<digest of its path>/<name>`. Those for tests come first.
pub(super) fn hatch(site: &Site<'_>) -> Vec<Environment> {
    let data = match cfg!(target_os = "macos") {
        true => host::home().join("Library/Application Support"),
        false => host::folder("XDG_DATA_HOME", ".local/share"),
    };
    let data = std::env::var_os("HATCH_DATA_DIR").map_or(data.join("hatch"), PathBuf::from);
    let digest = poetry::path_digest(site).unwrap_or_default();
    let projects = folders_in(&data.join("env/virtual"));
    let mut folders = Vec::from_iter(projects.iter().flat_map(|it| folders_in(&it.join(&digest))));
    folders.sort_by_key(|it| {
        !FOR_TESTS.is_match(&it.file_name().unwrap_or_default().to_string_lossy())
    });
    let read = |it: &PathBuf| Environment::at(it, "hatch run python".to_owned(), Place::Elsewhere);
    folders.iter().filter_map(read).collect()
}

/// The one that the project's file names, among the user's own.
pub(super) fn conda(site: &Site<'_>) -> Option<Environment> {
    let text = CONDA_FILES.iter().find_map(|file| site.text(file))?;
    let name = &CONDA_NAME.captures(&text)?[1];
    let listed = fs::read_to_string(host::home().join(".conda/environments.txt"));
    let listed = listed.unwrap_or_default();
    let homes = std::env::var_os("MAMBA_ROOT_PREFIX")
        .map(PathBuf::from)
        .into_iter();
    let homes = homes.chain(CONDA_HOMES.map(|it| host::home().join(it)));
    let usual = homes.map(|home| home.join("envs").join(name));
    let mut folders = usual.chain(listed.lines().map(PathBuf::from));
    let shown = format!("conda run -n {name} python");
    folders.find_map(|folder| {
        let is_it = folder.ends_with(Path::new("envs").join(name)) && !site.holds(&folder);
        is_it.then(|| Environment::at(&folder, shown.clone(), Place::Elsewhere))?
    })
}

/// The folders, in the package, of tox's and nox's environments for tests. The newest is first.
pub(super) fn of_task_runners(site: &Site<'_>) -> Vec<String> {
    let named = [".tox", ".nox"].into_iter().flat_map(|home| {
        let names = host::names_in(&site.folder().join(home)).into_iter();
        let names = names.filter(|name| FOR_TESTS.is_match(name));
        names.map(move |name| format!("{home}/{name}"))
    });
    let mut folders = Vec::from_iter(named);
    let made = |folder: &String| site.folder().join(folder).metadata()?.modified();
    folders.sort_by_cached_key(|folder| std::cmp::Reverse(made(folder).ok()));
    folders
}

fn folders_in(folder: &Path) -> Vec<PathBuf> {
    let names = host::names_in(folder);
    names.iter().map(|name| folder.join(name)).collect()
}
