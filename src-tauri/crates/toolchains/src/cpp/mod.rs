//! C and C++: CMake and CTest, with a result for each case of GoogleTest and Catch2.

mod build;
mod build_folder;
mod catch2;
mod command;
mod coverage;
mod crash;
mod ctest;
mod dependencies;
mod diagnostics;
mod files;
mod framework;
mod googletest;
mod installation;
mod lists;
mod presets;
mod runner;
mod setup;
mod suite;

use std::path::Path;

use build::Build;
use command::UserCommand;
use darner_domain::{Coverage, Result, SourceTree, content_id, file_name, pattern};
use darner_git::Tree;
use darner_sandbox::{Cache, Shell};
use dependencies::Dependencies;
use installation::Installation;
use lists::Lists;
use setup::Setup;
use suite::Suite;

use crate::adapter::{Detected, Ecosystem, Requirements, Tester, Toolchain};
use crate::report::{Report, Selection};
use crate::site::Site;

const LISTS: &str = "CMakeLists.txt";

pub(crate) const CPP: Ecosystem = Ecosystem {
    name: "C and C++",
    manifests: &[LISTS],
    sources: &[
        "c", "h", "cpp", "cc", "cxx", "hpp", "hh", "hxx", "ipp", "tpp", "inl",
    ],
    formatters: &[
        "clang-format --style=file --fallback-style=none --assume-filename=\"$DARNER_FILE\"",
    ],
    tool_folders: &["CMakeFiles"],
    registry_variables: &[],
    is_configuration: |name| lists::is_script(name) || presets::FILES.contains(&name),
    recognises: |command| UserCommand::parse(command).is_some(),
    follows_scripts: false,
    follows_targets: |_| true,
    reads_whole_recipes: true,
    detect,
};

/// Builds of other ecosystems that can compile C. The last three can also use it from a subfolder
/// without CMake.
const OTHER_BUILDS: [&str; 6] = [
    "pyproject.toml",
    "package.json",
    "Cargo.toml",
    "setup.py",
    "build.rs",
    "binding.gyp",
];

struct CMake {
    /// Empty for the root, or else with a trailing slash.
    package: String,
    command: String,
    build: Build,
    ctest: ctest::Options,
    dependencies: Dependencies,
    gcov: std::result::Result<Vec<String>, String>,
    requirements: Requirements,
}

fn detect(site: &Site<'_>) -> Detected {
    if !site.has(LISTS) {
        return Ok(None);
    }
    let lists = Lists::read(site.tree, site.package);
    let chosen = site.command.and_then(UserCommand::parse);
    let is_chosen = chosen.is_some();
    if !is_chosen && (site.command.is_some() || !lists.is_a_project_with_tests()) {
        return Ok(None);
    }
    let setup = Setup::choose(site, &lists, chosen.unwrap_or_default())?;
    let is_tested_by_hand = setup.folder.as_ref().is_some_and(|it| it.has_tests);
    if !is_chosen && !is_tested_by_hand && belongs_to_another_build(site) {
        return Ok(None);
    }
    let installation = Installation::find(site, &setup)?;
    let dependencies = Dependencies::find(site, &lists, setup.folder.as_ref());

    let (mut needs, mut tools) = (installation.needs, installation.tools);
    needs.merge(dependencies.needs(site));
    for folder in [build::FOLDER, coverage::FOLDER] {
        needs.caches.push(Cache {
            name: site.cache_name(folder.trim_start_matches('.')),
            at: Some(site.path(folder)),
            seeds: Vec::new(),
        });
    }
    let options = [&setup.arguments(), &setup.ctest.arguments, &setup.ctest.env];
    let options = content_id(options.into_iter().flatten());
    tools.insert("CMake's options".to_owned(), options);
    tools.extend(dependencies.stamps());
    let notes = (setup.notes(site).into_iter()).chain(dependencies.notes());
    Ok(Some(Box::new(CMake {
        package: site.package.to_owned(),
        command: site.command.map_or_else(|| setup.command(), str::to_owned),
        build: Build {
            package: site.package.to_owned(),
            generator: installation.generator,
            options: setup.arguments(),
            sources: dependencies.options(),
            tools: content_id(tools.values().chain(needs.inherited.values())),
            copies_sources: lists.copies_sources(),
            advice: setup.advice(site),
        },
        requirements: Requirements {
            notes: notes.collect(),
            lacking: dependencies.lacking(),
            needs,
            tools,
        },
        gcov: installation.gcov,
        ctest: setup.ctest,
        dependencies,
    })))
}

/// Whether it is an extension module or a bundled library, whose own tests the project does not run.
fn belongs_to_another_build(site: &Site<'_>) -> bool {
    site.upwards().any(|folder| {
        OTHER_BUILDS.iter().enumerate().any(|(position, name)| {
            let text = site.tree.text(&format!("{folder}{name}"));
            text.is_some_and(|text| {
                pattern!(r"(?im)^[^#\n]*(cmake|scikit.build)").is_match(&text)
                    || position >= 3 && folder != site.package
            })
        })
    })
}

impl CMake {
    /// The report of a build that failed, or else its tests.
    fn suite(&self, shell: &Shell<'_>) -> Result<std::result::Result<Suite<'_>, Report>> {
        let built = self.build.run(shell, build::FOLDER, "")?;
        Ok(match built.is_blocked() {
            true => Err(built),
            false => Ok(Suite::list(shell, build::FOLDER, &self.ctest)?),
        })
    }
}

impl Toolchain for CMake {
    fn name(&self) -> &'static str {
        "ctest"
    }

    fn command(&self) -> String {
        self.command.clone()
    }

    fn requirements(&self) -> Requirements {
        self.requirements.clone()
    }

    fn covers(&self, _subfolder: &str) -> bool {
        true
    }

    fn owns(&self, test: &str) -> bool {
        let file = test.split_once("::").map(|it| it.0);
        file.is_some_and(|file| CPP.is_source(file) || file_name(file) == LISTS)
    }

    fn build(&self, shell: &Shell<'_>, _changed: &[String]) -> Result<Option<Report>> {
        self.build.run(shell, build::FOLDER, "").map(Some)
    }

    fn blind_spot(&self, patched: &Tree, changed: &[String]) -> Option<String> {
        let is_configured = changed.iter().any(|it| lists::is_script(file_name(it)));
        let lists = is_configured.then(|| Lists::read(patched, &self.package))?;
        self.dependencies.changed_in(&lists)
    }

    fn test(&self, shell: &Shell<'_>, selection: &Selection) -> Result<Report> {
        match self.suite(shell)? {
            Ok(suite) => runner::run(shell, &suite, selection),
            Err(report) => Ok(report),
        }
    }

    fn tester<'a>(&'a self, shell: &Shell<'_>, selection: &'a Selection) -> Result<Tester<'a>> {
        let suite = self.suite(shell)?;
        Ok(Tester::new(move |shell| match &suite {
            Ok(suite) => runner::run(shell, suite, selection),
            Err(report) => Ok(report.clone()),
        }))
    }

    fn coverage(&self, shell: &Shell<'_>, failing: &[String]) -> Result<Coverage> {
        match &self.gcov {
            Ok(gcov) => coverage::measure(self, shell, gcov, failing),
            Err(_) => Ok(Coverage::default()),
        }
    }

    fn coverage_gap(&self) -> Option<String> {
        self.gcov.clone().err()
    }

    fn prepare(&self, shell: &Shell<'_>, store: &Path) -> Result<()> {
        self.dependencies.fetch(shell, store, &self.build)
    }
}
