//! `darner.toml`: what a repository says about its own commands. It cannot loosen the sandbox.

use std::io::ErrorKind;
use std::path::{Component, Path};

use darner_domain::{Error, IoContext, MemoryTree, Result, SourceTree};
use darner_sandbox::Service;
use serde::Deserialize;

pub const FILE_NAME: &str = "darner.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Seconds that any one build or test run may take.
    pub timeout: Option<u64>,
    /// A suite that takes fewer seconds than this always runs whole.
    pub whole_suite_under: Option<u64>,
    /// Tests that run for every patch.
    pub smoke: Vec<String>,
    /// Formats standard input as the file `$DARNER_FILE`.
    pub format: Option<String>,
    /// Patterns of the paths that no model is shown.
    withhold: Vec<String>,
    build: Option<String>,
    test: Option<String>,
    junit: Option<String>,
    analyser: Vec<AnalyserConfig>,
    pub package: Vec<PackageConfig>,
    pub service: Vec<Service>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PackageConfig {
    pub path: String,
    pub build: Option<String>,
    pub test: Option<String>,
    pub junit: Option<String>,
    /// The other packages whose changes can break this one. Left out, any may.
    pub depends_on: Option<Vec<String>>,
    pub analyser: Vec<AnalyserConfig>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AnalyserConfig {
    pub name: String,
    pub command: String,
    pub sarif: Option<String>,
}

impl Config {
    pub fn read(tree: &dyn SourceTree, root: &Path) -> Result<Self> {
        // A user may keep the file out of git by ignoring it.
        let path = root.join(FILE_NAME);
        let bytes = match tree.file(FILE_NAME) {
            Some(file) => file.bytes,
            None => match std::fs::read(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
                read => read.at(&path)?,
            },
        };
        let mut config: Self =
            toml::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(invalid)?;
        for package in &mut config.package {
            package.path = folder(&package.path)?;
            for other in package.depends_on.iter_mut().flatten() {
                *other = folder(other)?;
            }
        }
        let is_listed =
            |path: &&String| config.package.iter().any(|package| package.path == **path);
        let mut needed = config
            .package
            .iter()
            .flat_map(|package| package.depends_on.iter().flatten());
        if let Some(unknown) = needed.find(|path| !is_listed(path)) {
            return Err(invalid(format!(
                "`depends_on` names {unknown}, which is no [[package]]."
            )));
        }
        Ok(config)
    }

    /// A command copied from a web page may have no-break spaces, at which no shell splits words.
    pub fn refuse_odd_spaces(&self, typed: Option<&str>) -> Result<()> {
        let root = self.root_package();
        let commands = self.package.iter().chain([&root]).flat_map(|it| {
            let analysers = it.analyser.iter().map(|it| &it.command);
            analysers.chain(&it.build).chain(&it.test)
        });
        let mut commands = commands
            .chain(&self.format)
            .chain(
                self.service
                    .iter()
                    .flat_map(|it| it.command.iter().chain(&it.ready).chain(&it.setup)),
            )
            .map(String::as_str)
            .chain(typed);
        let is_odd = |it: char| it.is_whitespace() && !it.is_ascii();
        match commands.find(|it| it.contains(is_odd)) {
            None => Ok(()),
            Some(command) => Err(Error::bad_input(
                format!(
                    "A command has a no-break or wide space, shown here as ␣: {}",
                    command.replace(is_odd, "␣")
                ),
                "Type an ordinary space there. A shell does not split words at any other.",
            )),
        }
    }

    /// The top-level commands, which are those of the root.
    pub(crate) fn root_package(&self) -> PackageConfig {
        PackageConfig {
            build: self.build.clone(),
            test: self.test.clone(),
            junit: self.junit.clone(),
            analyser: self.analyser.clone(),
            ..PackageConfig::default()
        }
    }
}

/// What the checkout's own file keeps from models, whichever commit is being repaired.
pub fn withheld_by(root: &Path) -> Result<Vec<String>> {
    Ok(Config::read(&MemoryTree::default(), root)?.withhold)
}

/// A folder as the user typed it, in the form of `Site::package`.
fn folder(typed: &str) -> Result<String> {
    let typed = typed.replace('\\', "/");
    let part = |component| match component {
        Component::CurDir => Ok(String::new()),
        Component::Normal(name) => Ok(format!("{}/", name.to_string_lossy())),
        _ => Err(invalid(format!(
            "the package {typed} is not inside the repository."
        ))),
    };
    Path::new(&typed).components().map(part).collect()
}

pub(crate) fn invalid(problem: impl std::fmt::Display) -> Error {
    Error::bad_input(
        format!(
            "{FILE_NAME} cannot be used: {}",
            problem.to_string().trim_end()
        ),
        "Correct it. Keys, models and sandbox permissions belong in your own settings, not there.",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_cannot_be_read_is_not_taken_for_empty() {
        let root = tempfile::tempdir().unwrap();
        assert_eq!(withheld_by(root.path()), Ok(Vec::new()));
        // Unlike a file without permissions, a folder also stops root.
        std::fs::create_dir(root.path().join(FILE_NAME)).unwrap();
        assert!(withheld_by(root.path()).is_err());
    }
}
