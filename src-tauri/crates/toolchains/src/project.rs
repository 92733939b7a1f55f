//! Finds the packages of a repository and the toolchain of each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use darner_domain::{
    DetectedAnalyser, DetectedPackage, Error, ErrorCode, Remedy, Result, content_id,
};
use darner_sandbox::Needs;

use crate::adapter::{Analyser, Ecosystem, Requirements, Toolchain};
use crate::config::{self, Config, PackageConfig};
use crate::custom::{CustomCommands, SarifCommand};
use crate::ecosystems::ECOSYSTEMS;
use crate::recipe;
use crate::semgrep::Semgrep;
use crate::site::Site;

/// Manifests below these are samples and fixtures, not parts of the project.
const NOT_PACKAGES: [&str; 20] = [
    "test",
    "tests",
    "__tests__",
    "testdata",
    "fixtures",
    "__fixtures__",
    "e2e",
    "it",
    "example",
    "examples",
    "samples",
    "demo",
    "docs",
    "vendor",
    "third_party",
    "node_modules",
    "fuzz",
    "benchmark",
    "benchmarks",
    "templates",
];

pub struct Package {
    /// Empty for the root, or else with a trailing slash.
    pub folder: String,
    pub toolchain: Box<dyn Toolchain>,
    pub requirements: Requirements,
    pub depends_on: Option<Vec<String>>,
    /// Where its fetched dependencies are kept.
    pub store: PathBuf,
    /// `None` for custom commands, which may test anything.
    ecosystem: Option<&'static Ecosystem>,
    own_analysers: Vec<SarifCommand>,
    semgrep: Option<Semgrep>,
}

/// A package that has tests which cannot be run here.
pub struct Unavailable {
    pub folder: String,
    pub ecosystem: &'static Ecosystem,
    pub error: Error,
}

#[derive(Default)]
pub struct Project {
    pub packages: Vec<Package>,
    pub unavailable: Vec<Unavailable>,
}

impl Package {
    pub fn analysers(&self) -> impl Iterator<Item = &dyn Analyser> {
        let own = self
            .own_analysers
            .iter()
            .map(|analyser| analyser as &dyn Analyser);
        let built_in = self.toolchain.analysers().iter().map(AsRef::as_ref);
        let semgrep = self.semgrep.iter().map(|semgrep| semgrep as &dyn Analyser);
        own.chain(built_in.chain(semgrep).filter(|analyser| {
            self.own_analysers
                .iter()
                .all(|own| own.name != analyser.name())
        }))
    }

    pub fn has_an_ecosystem(&self) -> bool {
        self.ecosystem.is_some()
    }

    /// Whether `path` is source code that this package's tests are there to check.
    pub fn holds_source(&self, path: &str) -> bool {
        path.starts_with(&self.folder)
            && self
                .ecosystem
                .is_none_or(|ecosystem| ecosystem.is_source(path))
    }

    /// Whether `path` is its source code, or a file that its tests could read.
    pub fn could_read(&self, path: &str) -> bool {
        self.holds_source(path) || is_data_in(&self.folder, path)
    }

    /// The given paths that lie in the package, relative to it.
    pub fn share_of(&self, paths: &[String]) -> Vec<String> {
        paths
            .iter()
            .filter_map(|path| path.strip_prefix(&self.folder))
            .map(str::to_owned)
            .collect()
    }

    pub fn command(&self) -> String {
        match self.folder.strip_suffix('/') {
            Some(folder) => format!("cd {folder} && {}", self.toolchain.command()),
            None => self.toolchain.command(),
        }
    }

    pub fn commands(&self) -> impl Iterator<Item = String> {
        std::iter::once(self.command()).chain(
            self.own_analysers
                .iter()
                .map(|analyser| analyser.command.clone()),
        )
    }

    pub fn describe(&self) -> DetectedPackage {
        let analysers = self.analysers().map(|analyser| DetectedAnalyser {
            name: analyser.name().to_owned(),
            missing: analyser.missing(),
        });
        DetectedPackage {
            path: self.folder.strip_suffix('/').unwrap_or(".").to_owned(),
            toolchain: self.toolchain.name().to_owned(),
            test_command: self.toolchain.command(),
            analysers: analysers.collect(),
            notes: self.requirements.notes.clone(),
            lacking: self.requirements.lacking.clone(),
        }
    }
}

impl Unavailable {
    pub fn holds_source(&self, path: &str) -> bool {
        path.starts_with(&self.folder) && self.ecosystem.is_source(path)
    }

    pub fn could_read(&self, path: &str) -> bool {
        self.holds_source(path) || is_data_in(&self.folder, path)
    }
}

fn is_data_in(folder: &str, path: &str) -> bool {
    path.starts_with(folder)
        && (darner_syntax::Language::of(path).is_some_and(|it| it.is_native())
            || !ECOSYSTEMS.iter().any(|ecosystem| ecosystem.is_source(path)))
        && darner_syntax::FileRole::of(path) != darner_syntax::FileRole::Prose
}

impl Project {
    /// `root` is the site of the repository's root, and `stores` the folder of fetched dependencies.
    pub fn detect(root: Site<'_>, config: &Config, stores: &Path) -> Result<Self> {
        let mut project = Self::default();
        let mut at_root = config.root_package();
        at_root.test = root.command.map(str::to_owned).or(at_root.test);
        if at_root.test.is_some() {
            project.add_configured(root, &at_root, stores)?;
        }
        if root.command.is_none() {
            for package in &config.package {
                project.add_configured(root, package, stores)?;
            }
        }
        if at_root.test.is_none() {
            if config.package.is_empty() {
                project.search(root, stores);
            }
            if project.is_empty()
                && let Some(target) = recipe::Target::usual(root.tree, "")
            {
                project = project.into_custom(root, &at_root, &target.command(""), stores);
            }
            project.add_analysers(&at_root);
        }
        match project.unavailable.first() {
            _ if !project.packages.is_empty() => Ok(project),
            Some(unavailable) => Err(unavailable.error.clone()),
            None => Err(no_test_command("in this repository")),
        }
    }

    fn is_empty(&self) -> bool {
        self.packages.is_empty() && self.unavailable.is_empty()
    }

    fn search(&mut self, root: Site<'_>, stores: &Path) {
        for &ecosystem in ECOSYSTEMS {
            let manifests = root.paths.iter().filter_map(|path| {
                let name = path.rsplit('/').next()?;
                ecosystem
                    .manifests
                    .contains(&name)
                    .then(|| &path[..path.len() - name.len()])
            });
            let is_aside = |part: &str| part.starts_with('.') || NOT_PACKAGES.contains(&part);
            let folders: BTreeSet<_> = manifests
                .filter(|folder| !folder.split('/').any(is_aside))
                .collect();
            // Loose tests at the root count only where no folder says that it is the package.
            let fallback = folders.is_empty().then_some("");
            for folder in folders.into_iter().chain(fallback) {
                if !self.is_covered(ecosystem, folder) {
                    self.add(
                        ecosystem,
                        Site {
                            package: folder,
                            ..root
                        },
                        stores,
                    );
                }
            }
        }
    }

    fn is_covered(&self, ecosystem: &Ecosystem, folder: &str) -> bool {
        let same = |package: &&Package| {
            package
                .ecosystem
                .is_some_and(|theirs| theirs.name == ecosystem.name)
        };
        let mut packages = self.packages.iter().filter(same);
        packages.any(|package| {
            folder
                .strip_prefix(&package.folder)
                .is_some_and(|inner| package.toolchain.covers(inner))
        })
    }

    fn add(&mut self, ecosystem: &'static Ecosystem, site: Site<'_>, stores: &Path) {
        let store = stores.join(content_id([ecosystem.name, site.package]));
        let prepared = (!site.preparing && is_complete(&store)).then_some(store.as_path());
        match recipe::detect_through_target(ecosystem, &Site { prepared, ..site }, ECOSYSTEMS) {
            Ok(None) => {}
            Ok(Some(toolchain)) => {
                self.packages
                    .push(package(site, toolchain, Some(ecosystem), store))
            }
            Err(error) => self.unavailable.push(Unavailable {
                folder: site.package.to_owned(),
                ecosystem,
                error,
            }),
        }
    }

    fn add_configured(
        &mut self,
        root: Site<'_>,
        config: &PackageConfig,
        stores: &Path,
    ) -> Result<()> {
        let site = Site {
            package: &config.path,
            command: None,
            ..root
        };
        if site.files().next().is_none() {
            return Err(config::invalid(format!(
                "the package {} holds no files.",
                config.path
            )));
        }
        let mut found = Self::default();
        let is_custom = config.junit.is_some() || config.build.is_some();
        let typed = Site {
            command: config.test.as_deref().filter(|_| !is_custom),
            ..site
        };
        let names_a_target = |test: &&str| recipe::Target::named(&site, test).is_some();
        if typed.command.filter(names_a_target).is_some() {
            (ECOSYSTEMS.iter()).for_each(|ecosystem| found.add(ecosystem, typed, stores));
        } else if let Some(ecosystem) = typed.command.and_then(|test| adapter_for(site, test)) {
            found.add(ecosystem, typed, stores);
        }
        let is_adapted = !found.is_empty();
        if !is_adapted {
            (ECOSYSTEMS.iter()).for_each(|ecosystem| found.add(ecosystem, site, stores));
        }
        match &config.test {
            Some(test) if !is_adapted => found = found.into_custom(site, config, test, stores),
            None if is_custom => {
                return Err(config::invalid(
                    "`build` and `junit` need a `test` command.",
                ));
            }
            None if found.is_empty() => {
                return Err(no_test_command(&format!("in {}", config.path)));
            }
            _ => {}
        }
        found.add_analysers(config);
        for mut package in found.packages {
            package.depends_on.clone_from(&config.depends_on);
            self.packages.push(package);
        }
        self.unavailable.extend(found.unavailable);
        Ok(())
    }

    fn into_custom(
        self,
        site: Site<'_>,
        config: &PackageConfig,
        test: &str,
        stores: &Path,
    ) -> Self {
        let mut commands = CustomCommands {
            build: config.build.clone(),
            test: test.to_owned(),
            junit: config.junit.clone(),
            needs: Needs::default(),
            tools: BTreeMap::new(),
            beside: Vec::new(),
        };
        let mut store = stores.join(content_id(["custom", site.package]));
        for found in self.packages.into_iter().rev() {
            commands.needs.merge(found.requirements.needs);
            commands.tools.extend(found.toolchain.requirements().tools);
            commands.beside.insert(0, found.toolchain);
            store = found.store;
        }
        Self {
            packages: vec![package(site, Box::new(commands), None, store)],
            unavailable: Vec::new(),
        }
    }

    fn add_analysers(&mut self, config: &PackageConfig) {
        let Some(package) = self
            .packages
            .iter_mut()
            .find(|package| package.folder == config.path)
        else {
            return;
        };
        for analyser in &config.analyser {
            let analyser = SarifCommand {
                name: analyser.name.to_lowercase(),
                command: analyser.command.clone(),
                sarif: analyser.sarif.clone(),
            };
            package.requirements.needs.merge(analyser.needs());
            package.own_analysers.push(analyser);
        }
    }

    /// The innermost package whose toolchain gives ids of this form.
    pub fn owner_of(&self, test: &str) -> Option<usize> {
        let owns = |package: &Package| {
            test.strip_prefix(&package.folder)
                .is_some_and(|id| package.toolchain.owns(id))
        };
        let owners = self
            .packages
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, package)| owns(package));
        owners
            .max_by_key(|(_, package)| package.folder.len())
            .map(|(index, _)| index)
    }
}

/// The ecosystem that can run `command` and read its results.
fn adapter_for(site: Site<'_>, command: &str) -> Option<&'static Ecosystem> {
    let reads_through_scripts = |ecosystem: &&&Ecosystem| {
        ecosystem.follows_scripts
            && !command.contains("DARNER_JUNIT")
            && site.files().any(|file| ecosystem.is_source(file))
    };
    let recognised = ECOSYSTEMS
        .iter()
        .find(|ecosystem| (ecosystem.recognises)(command));
    recognised
        .or_else(|| ECOSYSTEMS.iter().find(reads_through_scripts))
        .copied()
}

fn package(
    site: Site<'_>,
    toolchain: Box<dyn Toolchain>,
    ecosystem: Option<&'static Ecosystem>,
    store: PathBuf,
) -> Package {
    let semgrep = Semgrep::detect(&site);
    let mut requirements = toolchain.requirements();
    let Requirements { needs, tools, .. } = &mut requirements;
    needs.merge(Needs::of_any_run());
    needs.merge(semgrep.as_ref().map(Semgrep::needs).unwrap_or_default());
    tools.extend(needs.inherited.clone());
    let version = semgrep.as_ref().and_then(Semgrep::version);
    tools.extend(version.map(|version| ("semgrep".to_owned(), version)));
    Package {
        folder: site.package.to_owned(),
        requirements,
        semgrep,
        toolchain,
        depends_on: None,
        store,
        ecosystem,
        own_analysers: Vec::new(),
    }
}

fn no_test_command(place: &str) -> Error {
    let known: Vec<_> = ECOSYSTEMS.iter().map(|ecosystem| ecosystem.name).collect();
    Error::new(
        ErrorCode::NoTestCommand,
        format!(
            "No test command was found {place}; Darner looked for tests in {}.",
            known.join(", ")
        ),
        (
            "Name the command that runs the tests.",
            Remedy::NameTestCommand,
        ),
    )
}

/// The marker lies beside the store, where the fetching code cannot write.
fn is_complete(store: &Path) -> bool {
    store.with_extension("complete").exists()
}
