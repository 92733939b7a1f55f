//! ruff, mypy and pyright, for the projects that use them.

mod mypy;
mod pyright;
mod ruff;

use std::collections::BTreeMap;

use darner_domain::Mention;
use darner_sandbox::{Needs, program_needs};
use mypy::Mypy;
use pyright::Pyright;
use ruff::Ruff;

use super::Program;
use super::distribution::Distribution;
use super::environment::{Environment, Place};
use super::manifest::Manifest;
use super::own_code::OwnCode;
use crate::adapter::Analyser;
use crate::site::Site;

#[derive(Default)]
pub(super) struct Analysers {
    pub(super) all: Vec<Box<dyn Analyser>>,
    pub(super) needs: Needs,
    pub(super) versions: BTreeMap<String, String>,
    /// Those that a prepared environment must hold, as they are not taken from PATH.
    pub(super) to_fetch: Vec<&'static str>,
}

impl Analysers {
    pub(super) fn find(
        site: &Site<'_>,
        manifest: &Manifest,
        environment: &Environment,
        code: &OwnCode,
    ) -> Self {
        let is_chosen = |name| chosen(environment, name).is_some();
        let mut analysers = Self::default();
        if ruff::is_configured(site) || is_chosen("ruff") {
            let start = analysers.connect(site, environment, "ruff");
            analysers.all.push(Box::new(Ruff { start }));
        }
        let targets = mypy::targets(site, manifest);
        if targets.is_some() || is_chosen("mypy") {
            let start = match targets {
                Some(_) => analysers.connect(site, environment, "mypy"),
                None => Err("Add a [tool.mypy] table to pyproject.toml.".to_owned()),
            };
            analysers.all.push(Box::new(Mypy {
                start,
                python: environment.python(),
                code: code.clone(),
                targets: targets.unwrap_or_default(),
            }));
        }
        if pyright::is_configured(site, manifest) || is_chosen("pyright") {
            let start = analysers.connect(site, environment, "pyright");
            analysers.needs.merge(program_needs("node"));
            analysers.all.push(Box::new(Pyright {
                start,
                python: environment.python(),
                code: code.clone(),
            }));
        }
        analysers
    }

    /// The words that start the tool: the environment's own, or else the one on PATH.
    fn connect(&mut self, site: &Site<'_>, environment: &Environment, name: &'static str) -> Start {
        let (start, version) = if let Some(installed) = chosen(environment, name) {
            self.to_fetch.push(name);
            // Isolated, so that no module of the patched tree can stand in for it.
            let words = [&environment.python(), "-I", "-m", name].map(str::to_owned);
            (words.into(), installed.version.clone())
        } else if let Some(program) = Program::find(site, name) {
            self.needs.merge(program.needs());
            (vec![program.path()], program.version())
        } else {
            self.to_fetch.push(name);
            return Err(format!(
                "Install {name} in {}, or run {prepare}.",
                environment.describe(),
                prepare = Mention::Prepare
            ));
        };
        self.versions.insert(name.to_owned(), version);
        Ok(start)
    }
}

/// What a shared Python has says nothing of this project.
fn chosen<'a>(environment: &'a Environment, name: &str) -> Option<&'a Distribution> {
    let installed = environment.distribution(name);
    installed.filter(|_| !matches!(environment.place, Place::Shared))
}

/// The first words of a tool's command, or how to connect it.
type Start = Result<Vec<String>, String>;
