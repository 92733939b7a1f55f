//! A tool on the user's PATH. Many are Python scripts in an environment of their own.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use darner_sandbox::{Needs, host};

use super::distribution::Distribution;
use super::environment::site_packages;
use crate::site::Site;

const VERSION_MANAGERS: [&str; 3] = ["pyenv", "asdf", "mise"];
const LONGEST_FIRST_LINE: u64 = 512;

pub(crate) struct Program {
    name: &'static str,
    path: PathBuf,
}

impl Program {
    pub(crate) fn find(site: &Site<'_>, name: &'static str) -> Option<Self> {
        let outside = |path: &PathBuf| !site.holds(path);
        let found = host::programs(name).into_iter().filter(outside);
        let path = found
            .filter_map(|path| behind_shim(path, name))
            .find(outside)?;
        Some(Self { name, path })
    }

    pub(crate) fn path(&self) -> String {
        self.path.display().to_string()
    }

    pub(crate) fn needs(&self) -> Needs {
        let mut needs = Needs::default();
        let programs = [Some(self.path.clone()), self.interpreter()];
        for program in programs.into_iter().flatten() {
            needs.read.extend(host::installation(&program));
        }
        needs
    }

    /// Read from its package where it has one: Semgrep takes seconds to say it.
    pub(crate) fn version(&self) -> String {
        let packaged = || {
            let real = self.path.canonicalize().ok()?;
            let installed = Distribution::all_in(&site_packages(real.ancestors().nth(2)?));
            let own = installed.into_iter().find(|it| it.name == self.name)?;
            Some(own.version)
        };
        let asked = || {
            let answer = host::ask(&self.path, &["--version"], Path::new("/"))?;
            Some(answer.trim_start_matches(self.name).trim().to_owned())
        };
        packaged().or_else(asked).unwrap_or_default()
    }

    fn interpreter(&self) -> Option<PathBuf> {
        let mut start = Vec::new();
        let mut file = File::open(&self.path).ok()?.take(LONGEST_FIRST_LINE);
        file.read_to_end(&mut start).ok()?;
        let line = String::from_utf8_lossy(start.strip_prefix(b"#!")?);
        line.split_whitespace().next().map(PathBuf::from)
    }
}

/// A shim needs its manager, which the sandbox does not have.
fn behind_shim(path: PathBuf, name: &str) -> Option<PathBuf> {
    if !path.parent()?.ends_with("shims") {
        return Some(path);
    }
    let mut managers = VERSION_MANAGERS.into_iter().filter_map(host::program);
    managers
        .find_map(|manager| host::ask(&manager, &["which", name], Path::new("/")))
        .map(PathBuf::from)
}
