//! An interpreter with its packages.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use darner_domain::{content_id, pattern};
use darner_sandbox::{Installed, Needs, host};

use super::distribution::{Distribution, folders_added_by};

/// Prints the interpreter, its version, the one it was made from, and its folders of packages.
const DESCRIBE: &str = "import platform, site, sys
print(sys.executable, platform.python_version(), sys.base_prefix, sep='\\n')
print(*site.getsitepackages(), site.getusersitepackages(), sep='\\n')";

pattern!(CONDA_PYTHON = r"^python-(\d[\w.]*)-.*\.json$");

pub(super) enum Place {
    /// The Python on PATH, which may serve any number of projects.
    Shared,
    Checkout(Installed),
    /// The project's own, outside the checkout.
    Elsewhere,
    /// In this store of `darner prepare`.
    Prepared(PathBuf),
}

pub(super) struct Environment {
    pub(super) interpreter: PathBuf,
    /// The interpreter as a person would type it.
    pub(super) shown: String,
    pub(super) place: Place,
    pub(super) distributions: Vec<Distribution>,
    version: String,
    base_prefix: Option<PathBuf>,
    site_packages: Vec<PathBuf>,
}

/// The folders of packages under an installation's prefix.
pub(super) fn site_packages(prefix: &Path) -> Vec<PathBuf> {
    let libraries = host::names_in(&prefix.join("lib")).into_iter();
    // conda links `python3.1` to `python3.11`.
    let libraries = libraries.filter(|name| !prefix.join("lib").join(name).is_symlink());
    let folders = libraries.flat_map(|name| {
        ["site-packages", "dist-packages"].map(|kind| prefix.join("lib").join(&name).join(kind))
    });
    folders.filter(|folder| folder.is_dir()).collect()
}

impl Environment {
    /// Asks one of the user's interpreters, in `folder`, what it is.
    pub(super) fn asked(program: &Path, folder: &Path) -> Option<Self> {
        let answer = host::ask(program, &["-I", "-c", DESCRIBE], folder)?;
        let mut lines = answer.lines();
        let (interpreter, version, base_prefix) = (lines.next()?, lines.next()?, lines.next()?);
        let site_packages: Vec<_> = lines.map(Into::into).collect();
        Some(Self {
            interpreter: interpreter.into(),
            shown: "python3".to_owned(),
            place: Place::Shared,
            distributions: Distribution::all_in(&site_packages),
            version: version.to_owned(),
            base_prefix: Some(base_prefix.into()),
            site_packages,
        })
    }

    /// Read from its files: an interpreter that a project's code could write is not ours to run.
    /// It is a virtual environment, or one of conda's.
    pub(super) fn at(folder: &Path, shown: String, place: Place) -> Option<Self> {
        let of_conda = || {
            let records = host::names_in(&folder.join("conda-meta"));
            let version = records
                .iter()
                .find_map(|name| CONDA_PYTHON.captures(name))?;
            Some(format!("version = {}", &version[1]))
        };
        let settings = fs::read_to_string(folder.join("pyvenv.cfg")).ok();
        let settings = settings.or_else(of_conda)?;
        let setting = |name: &str| {
            let mut pairs = settings.lines().filter_map(|line| line.split_once('='));
            pairs
                .find(|(key, _)| key.trim() == name)
                .map(|(_, value)| value.trim())
        };
        let base_prefix = setting("home").and_then(|bin| Path::new(bin).parent());
        let inherited =
            base_prefix.filter(|_| setting("include-system-site-packages") == Some("true"));
        let prefixes = [folder].into_iter().chain(inherited);
        let site_packages: Vec<_> = prefixes.flat_map(site_packages).collect();
        let version = setting("version").or_else(|| setting("version_info"));
        Some(Self {
            interpreter: folder.join("bin/python"),
            shown,
            place,
            distributions: Distribution::all_in(&site_packages),
            version: version.unwrap_or_default().to_owned(),
            base_prefix: base_prefix.map(Into::into),
            site_packages,
        })
    }

    pub(super) fn python(&self) -> String {
        self.interpreter.display().to_string()
    }

    /// Such as `3.11`.
    pub(super) fn release(&self) -> String {
        Vec::from_iter(self.version.split('.').take(2)).join(".")
    }

    pub(super) fn describe(&self) -> String {
        match self.place {
            Place::Prepared(_) => format!("the prepared environment (Python {})", self.version),
            _ => format!("{} (Python {})", self.shown, self.version),
        }
    }

    pub(super) fn has(&self, module: &str) -> bool {
        self.site_packages
            .iter()
            .any(|folder| folder.join(module).is_dir())
    }

    pub(super) fn distribution(&self, name: &str) -> Option<&Distribution> {
        self.distributions.iter().find(|it| it.name == name)
    }

    /// Whether `file` is really one of the environment's, and not reached through a link out of it.
    pub(super) fn holds(&self, file: &Path) -> bool {
        let homes = match &self.place {
            Place::Prepared(store) => std::slice::from_ref(store),
            _ => &self.site_packages,
        };
        let mut homes = homes.iter().flat_map(|home| home.canonicalize());
        file.canonicalize()
            .is_ok_and(|real| homes.any(|home| real.starts_with(home)))
    }

    pub(super) fn tools(&self) -> BTreeMap<String, String> {
        let names = self
            .site_packages
            .iter()
            .flat_map(|folder| host::names_in(folder));
        let packages =
            content_id(names.filter(|name| name.ends_with("-info") || name.ends_with(".pth")));
        [
            ("Python".to_owned(), self.version.clone()),
            ("set of Python packages".to_owned(), packages),
        ]
        .into()
    }

    pub(super) fn needs(&self) -> Needs {
        let mut needs = Needs::default();
        needs.path.extend(self.interpreter.parent().map(Into::into));
        needs.set("PYTHONDONTWRITEBYTECODE", "1");
        match &self.place {
            // Install scripts wrote the store, so its links and `.pth` files open nothing but a Python.
            Place::Prepared(store) => {
                needs.read.insert(store.clone());
                let real = self.interpreter.canonicalize().ok();
                let python = real.filter(|real| is_interpreter(real));
                needs
                    .read
                    .extend(python.iter().flat_map(|real| host::installation(real)));
                return needs;
            }
            Place::Checkout(installed) => needs.installed.push(installed.clone()),
            Place::Shared | Place::Elsewhere => {}
        }
        needs.read.extend(host::installation(&self.interpreter));
        needs
            .read
            .extend(self.base_prefix.iter().map(|prefix| prefix.join("lib")));
        needs.read.extend(self.site_packages.iter().cloned());
        // conda keeps time zones, certificates and its packages' data beside the code.
        let prefixes = self.interpreter.ancestors().nth(2).into_iter();
        let prefixes = prefixes.chain(self.base_prefix.as_deref());
        for prefix in prefixes.filter(|it| it.join("conda-meta").is_dir()) {
            needs
                .read
                .extend(["share", "ssl"].map(|part| prefix.join(part)));
        }
        for project in self.editable_folders() {
            needs.masked.extend(host::secret_files_in(&project));
            needs.read.insert(project);
        }
        needs
    }

    /// Folders that `.pth` files put on the import path, such as a neighbouring project.
    pub(super) fn editable_folders(&self) -> Vec<PathBuf> {
        let files = self.site_packages.iter().flat_map(|folder| {
            let names = host::names_in(folder).into_iter();
            names
                .filter(|name| name.ends_with(".pth"))
                .map(|name| folder.join(name))
        });
        files.flat_map(|file| folders_added_by(&file)).collect()
    }
}

fn is_interpreter(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    (name.starts_with("python") || name.starts_with("pypy"))
        && file.parent().is_some_and(|folder| folder.ends_with("bin"))
}
