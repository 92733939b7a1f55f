//! Builds an environment in Darner's store, with the installer that the project uses.

use std::path::{Path, PathBuf};

use darner_domain::Result;
use darner_sandbox::{Command, Needs, Shell, host};

use super::distribution::Distribution;
use super::environment::{Environment, site_packages};
use super::manifest::{Manifest, Wanted};
use super::{Program, discovery, index};
use crate::adapter::cannot_start;
use crate::site::Site;

pub(super) const PREPARED_FOLDER: &str = "venv";

#[derive(Clone, Copy, PartialEq)]
enum Installer {
    Pip,
    Uv,
    Poetry,
}

pub(super) struct Preparation {
    installer: Installer,
    /// The user's uv or Poetry. Without it, pip fetches one.
    program: Option<Program>,
    /// An interpreter outside the checkout, for the new environment to lead to.
    python: PathBuf,
    wanted: Wanted,
    requirements: Vec<String>,
    /// Added when the project's own declarations do not bring them.
    tools: Vec<&'static str>,
}

impl Preparation {
    pub(super) fn plan(
        site: &Site<'_>,
        manifest: &Manifest,
        environment: &Environment,
        tools: Vec<&'static str>,
    ) -> Result<Self> {
        let (installer, program) = if site.has("uv.lock") {
            (Installer::Uv, Program::find(site, "uv"))
        } else if site.has("poetry.lock") || manifest.uses_poetry() {
            (Installer::Poetry, Program::find(site, "poetry"))
        } else {
            (Installer::Pip, None)
        };
        let real = |environment: &Environment| {
            let python = environment.interpreter.canonicalize().ok();
            python.filter(|python| !site.holds(python))
        };
        let python = real(environment).or_else(|| real(&discovery::on_path(site)?));
        let wanted = manifest.wanted(installer != Installer::Pip);
        Ok(Self {
            installer,
            program,
            python: python.ok_or_else(|| {
                cannot_start(
                    "No Python is installed outside the checkout.",
                    "Install Python.",
                )
            })?,
            requirements: manifest.requirements(&wanted),
            wanted,
            tools,
        })
    }

    pub(super) fn needs(&self) -> Needs {
        let mut needs = self
            .program
            .as_ref()
            .map(Program::needs)
            .unwrap_or_default();
        let mut pythons = vec![self.python.clone()];
        if self.installer == Installer::Uv {
            pythons.extend(pythons_of_uv());
        }
        for python in pythons {
            needs.read.extend(host::installation(&python));
            needs.path.extend(python.parent().map(Into::into));
        }
        needs.merge(index::route());
        needs
    }

    pub(super) fn run(&self, shell: &Shell<'_>, store: &Path) -> Result<()> {
        let [venv, scratch, pythons] = [PREPARED_FOLDER, "scratch", "python"]
            .map(|name| store.join(name).display().to_string());
        let run = |command: Command| {
            let line = command.line();
            let command = command
                .env("XDG_CACHE_HOME", &scratch)
                .env("PIP_DISABLE_PIP_VERSION_CHECK", "1")
                .env("POETRY_KEYRING_ENABLED", "false")
                .env("UV_COMPILE_BYTECODE", "1")
                .env("UV_PROJECT_ENVIRONMENT", &venv)
                .env("UV_PYTHON_INSTALL_DIR", &pythons)
                .env("VIRTUAL_ENV", &venv);
            let finished = shell.run(command)?;
            finished.succeeded().then_some(()).ok_or_else(|| {
                cannot_start(
                    format!("`{line}` failed:\n{}", finished.last_words()),
                    "Mend what it names, or install the dependencies in a `.venv` yourself.",
                )
            })
        };
        let create = |at: &str| Command::new([&self.python.to_string_lossy(), "-m", "venv", at]);
        let pip = |at: &str| Command::new([&format!("{at}/bin/python"), "-m", "pip", "install"]);
        let tool = |name: &str| -> Result<String> {
            if let Some(program) = &self.program {
                return Ok(program.path());
            }
            let home = format!("{scratch}/installer");
            run(create(&home))?;
            run(pip(&home).args([name]))?;
            Ok(format!("{home}/bin/{name}"))
        };
        let Wanted {
            extras,
            groups,
            files,
        } = &self.wanted;
        let install = match self.installer {
            Installer::Uv => {
                let uv = tool("uv")?;
                // What an editable install builds into the tree would not be kept.
                let sync = [&uv, "sync", "--frozen", "--all-packages", "--no-editable"];
                run(Command::new(sync)
                    .args(flags("--extra", extras))
                    .args(flags("--group", groups)))?;
                Command::new([&uv, "pip", "install"])
            }
            Installer::Poetry => {
                run(create(&venv))?;
                run(
                    Command::new([&tool("poetry")?, "install", "--compile", "--no-interaction"])
                        .args(flags("--extras", extras))
                        .args(flags("--with", groups)),
                )?;
                pip(&venv)
            }
            Installer::Pip => {
                run(create(&venv))?;
                // One at a time, as a file with hashes tolerates no requirement without.
                for file in files {
                    run(pip(&venv).args(["-r", file]))?;
                }
                if !self.requirements.is_empty() {
                    run(pip(&venv).args(["--"]).args(&self.requirements))?;
                }
                pip(&venv)
            }
        };
        let installed = Distribution::all_in(&site_packages(Path::new(&venv)));
        let mut absent = self.tools.clone();
        absent.retain(|tool| installed.iter().all(|it| it.name != *tool));
        if !absent.is_empty() {
            run(install.args(absent))?;
        }
        run(Command::new(["rm", "-rf", &scratch]))
    }
}

fn flags(flag: &str, values: &[String]) -> impl Iterator<Item = String> {
    values.iter().map(move |value| format!("{flag}={value}"))
}

/// The interpreters that the user's uv has downloaded.
fn pythons_of_uv() -> Vec<PathBuf> {
    let usual = || host::folder("XDG_DATA_HOME", ".local/share").join("uv/python");
    let home = std::env::var_os("UV_PYTHON_INSTALL_DIR").map_or_else(usual, PathBuf::from);
    let names = host::names_in(&home).into_iter();
    names
        .flat_map(|name| home.join(name).join("bin/python3").canonicalize())
        .collect()
}
