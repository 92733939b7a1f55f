//! Finds the interpreter and the packages with which a project's tests run.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use darner_domain::{Result, content_id};

use crate::host;
use crate::needs::{Installed, Needs};
use crate::toolchain::{Site, cannot_start};

const USUAL_NAMES: [&str; 4] = [".venv", "venv", "env", ".env"];

/// Prints the interpreter, its version, the one it was made from, and its folders of packages.
const DESCRIBE: &str = "import platform, site, sys
print(sys.executable, platform.python_version(), sys.base_prefix, sep='\\n')
print(*site.getsitepackages(), site.getusersitepackages(), sep='\\n')";

pub(super) struct Environment {
    interpreter: PathBuf,
    /// The interpreter as a person would type it.
    shown: String,
    version: String,
    base_prefix: Option<PathBuf>,
    site_packages: Vec<PathBuf>,
    /// Set when the environment lies in the checkout.
    installed: Option<Installed>,
}

impl Environment {
    /// The project's own virtual environment, or else the first Python on the user's PATH.
    pub(super) fn find(site: &Site<'_>) -> Result<Self> {
        let environment = own_environment(site).or_else(|| on_path(site)).ok_or_else(|| {
            cannot_start(
                "This is a Python project, but it has no virtual environment and python3 is not on PATH.",
                "Install Python, or create the project's `.venv`.",
            )
        })?;
        if !environment.interpreter.exists() {
            return Err(cannot_start(
                format!(
                    "{} leads to a Python that is no longer installed.",
                    environment.shown
                ),
                "Create the virtual environment again.",
            ));
        }
        Ok(environment)
    }

    /// Read from its files: the interpreter of an environment in the checkout is not ours to run.
    fn virtual_at(folder: &Path, shown: String) -> Option<Self> {
        let settings = fs::read_to_string(folder.join("pyvenv.cfg")).ok()?;
        let setting = |name: &str| {
            let mut pairs = settings.lines().filter_map(|line| line.split_once('='));
            pairs
                .find(|(key, _)| key.trim() == name)
                .map(|(_, value)| value.trim().to_owned())
        };
        let libraries = host::names_in(&folder.join("lib"));
        Some(Self {
            interpreter: folder.join("bin/python"),
            shown,
            version: setting("version")
                .or_else(|| setting("version_info"))
                .unwrap_or_default(),
            base_prefix: setting("home").and_then(|bin| Some(Path::new(&bin).parent()?.to_owned())),
            site_packages: libraries
                .iter()
                .map(|name| folder.join("lib").join(name).join("site-packages"))
                .collect(),
            installed: None,
        })
    }

    pub(super) fn interpreter(&self) -> String {
        self.interpreter.display().to_string()
    }

    pub(super) fn shown(&self) -> &str {
        &self.shown
    }

    pub(super) fn describe(&self) -> String {
        format!("{} (Python {})", self.shown, self.version)
    }

    pub(super) fn has(&self, module: &str) -> bool {
        self.site_packages
            .iter()
            .any(|folder| folder.join(module).is_dir())
    }

    pub(super) fn has_compiled(&self, module: &str) -> bool {
        let mut files = self
            .site_packages
            .iter()
            .flat_map(|folder| walkdir::WalkDir::new(folder.join(module)))
            .flatten();
        files.any(|file| {
            file.path()
                .extension()
                .is_some_and(|extension| extension == "so")
        })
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
        needs.read.extend(host::installation(&self.interpreter));
        needs
            .read
            .extend(self.base_prefix.iter().map(|prefix| prefix.join("lib")));
        needs.read.extend(self.site_packages.iter().cloned());
        for project in self.editable_projects() {
            needs.masked.extend(host::secret_files_in(&project));
            needs.read.insert(project);
        }
        needs.path.extend(self.interpreter.parent().map(Into::into));
        needs.installed.extend(self.installed.clone());
        needs.set("PYTHONDONTWRITEBYTECODE", "1");
        needs
    }

    /// Folders that `.pth` files put on the import path, such as a neighbouring project.
    fn editable_projects(&self) -> Vec<PathBuf> {
        let files = self.site_packages.iter().flat_map(|folder| {
            let names = host::names_in(folder)
                .into_iter()
                .filter(|name| name.ends_with(".pth"));
            names.filter_map(|name| fs::read_to_string(folder.join(name)).ok())
        });
        let lines: Vec<_> = files
            .flat_map(|text| text.lines().map(PathBuf::from).collect::<Vec<_>>())
            .collect();
        lines
            .into_iter()
            .filter(|path| path.is_absolute() && path.is_dir())
            .collect()
    }
}

fn own_environment(site: &Site<'_>) -> Option<Environment> {
    site.upwards().find_map(|folder| {
        let others = host::names_in(&site.root.join(folder));
        let mut names = USUAL_NAMES
            .into_iter()
            .chain(others.iter().map(String::as_str));
        names.find_map(|name| {
            let at = format!("{folder}{name}");
            // A committed one is the repository's word, and could name any folder of the user's.
            let is_committed = |path: &String| site.paths.binary_search(path).is_ok();
            if is_committed(&at) || is_committed(&format!("{at}/pyvenv.cfg")) {
                return None;
            }
            let up = "../".repeat(site.package[folder.len()..].matches('/').count());
            let mut environment =
                Environment::virtual_at(&site.root.join(&at), format!("{up}{name}/bin/python"))?;
            environment.installed = Some(site.installed(&at));
            Some(environment)
        })
    })
}

fn on_path(site: &Site<'_>) -> Option<Environment> {
    let program = host::programs("python3")
        .into_iter()
        .find(|program| !site.holds(program))?;
    let answer = host::ask(&program, &["-I", "-c", DESCRIBE], &site.folder())?;
    let mut lines = answer.lines();
    Some(Environment {
        interpreter: lines.next()?.into(),
        shown: "python3".to_owned(),
        version: lines.next()?.to_owned(),
        base_prefix: lines.next().map(Into::into),
        site_packages: lines.map(Into::into).collect(),
        installed: None,
    })
}
