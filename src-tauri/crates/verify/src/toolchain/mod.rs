//! One adapter for each ecosystem. Nothing outside this folder knows a language.

mod batch;
mod chain;
mod coverage;
mod custom;
mod formatters;
mod go;
mod java;
mod javascript;
mod probes;
mod python;
mod rust;
mod semgrep;
mod site;
mod variant;
mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use darner_domain::{Coverage, Error, ErrorCode, Failure, Result, TestOutcome, TestResult};
use darner_git::Tree;
use serde::{Deserialize, Serialize};

use crate::behaviour::Caller;
use crate::needs::Needs;
use crate::run_failure::RunFailure;
use crate::runs::same_error;
use crate::shell::Shell;
pub use batch::Screened;
pub(crate) use batch::{Batch, ByteEdit};
pub(crate) use custom::{CustomCommands, SarifCommand};
pub(crate) use formatters::formatters;
pub(crate) use semgrep::Semgrep;
pub(crate) use site::Site;
pub(crate) use variant::{Change, Variant, VariantBuilder};

pub(crate) const ECOSYSTEMS: &[&Ecosystem] = &[
    &python::PYTHON,
    &rust::RUST,
    &javascript::JAVASCRIPT,
    &java::JAVA,
    &go::GO,
];

type Detected = Result<Option<Box<dyn Toolchain>>>;
type Tester<'a> = Box<dyn Fn(&Shell<'_>) -> Result<Report> + 'a>;

pub(crate) struct Ecosystem {
    pub(crate) name: &'static str,
    /// Names of the files that make a folder a package.
    pub(crate) manifests: &'static [&'static str],
    /// Extensions of its source files.
    pub(crate) sources: &'static [&'static str],
    /// Whether a file of this name decides which tests run, or what analysers report.
    pub(crate) is_configuration: fn(file_name: &str) -> bool,
    /// Whether a user's test command is one that this ecosystem's adapter can run.
    pub(crate) recognises: fn(command: &str) -> bool,
    /// Whether its adapter also learns the results when a script, such as `make test`, starts the
    /// runner.
    pub(crate) follows_scripts: bool,
    /// `None` when the folder has nothing of this ecosystem to run; an error when it has, and it
    /// cannot be run.
    pub(crate) detect: fn(&Site<'_>) -> Detected,
}

/// Builds and tests one package. It is detected from the base, so no patch changes a command.
///
/// Test ids are relative to the package and must not depend on line numbers or timing. Paths in
/// failures go through `Shell::localize`.
pub(crate) trait Toolchain: Send + Sync {
    fn name(&self) -> &'static str;

    /// The test command, as a person would type it.
    fn command(&self) -> String;

    fn needs(&self) -> Needs;

    /// Versions of tools and digests of installed dependencies, by name.
    fn tools(&self) -> BTreeMap<String, String>;

    /// Caveats for the proof, such as installed versions that differ from the lock file.
    fn notes(&self) -> Vec<String> {
        Vec::new()
    }

    /// The direct dependencies that are declared and not installed, as far as files tell.
    fn lacking(&self) -> Vec<String> {
        Vec::new()
    }

    /// Whether `command` also runs the tests of a package of this ecosystem in the subfolder.
    fn covers(&self, subfolder: &str) -> bool;

    /// Whether `test` has the form of one of its ids.
    fn owns(&self, test: &str) -> bool;

    /// Compiles sources and tests. `changed` holds the patch's paths in the package, and is empty
    /// for the base. `None` when there is nothing to build.
    fn build(&self, shell: &Shell<'_>, changed: &[String]) -> Result<Option<Report>>;

    /// Why its tests would not run what the patch changes, as with an extension that is not rebuilt.
    fn blind_spot(&self, _patched: &Tree, _changed: &[String]) -> Option<String> {
        None
    }

    /// For code that `build` leaves out.
    fn variant_builders(&self) -> Vec<&dyn VariantBuilder> {
        Vec::new()
    }

    /// Builds whatever it needs, then runs at least the selected tests, past any failure.
    fn test(&self, shell: &Shell<'_>, selection: &Selection) -> Result<Report>;

    /// The same, with what `test` leaves out for speed and the user's command has: coverage
    /// thresholds, linters and other steps.
    fn test_with_checks(&self, shell: &Shell<'_>, selection: &Selection) -> Result<Report> {
        self.test(shell, selection)
    }

    /// For many runs of `test` on the tree and workspace of `shell`. What they share is done now.
    fn tester<'a>(&'a self, _shell: &Shell<'_>, selection: &'a Selection) -> Result<Tester<'a>> {
        Ok(Box::new(|shell| self.test(shell, selection)))
    }

    /// The modules that hold `changed` and all that depend on them, by the build's own graph.
    /// `None` when that is unknown, or a path belongs to no module.
    fn dependents(&self, _shell: &Shell<'_>, _changed: &[String]) -> Result<Option<Vec<String>>> {
        Ok(None)
    }

    /// Whether it has `screen_in_forks`.
    fn forks(&self) -> bool {
        false
    }

    /// What becomes of the first so many of the batch's edits, in one warm process.
    fn screen_in_forks(&self, _shell: &Shell<'_>, _batch: &Batch<'_>) -> Result<Vec<Screened>> {
        Ok(Vec::new())
    }

    /// Lines run by each test, `failing` first. Running out of time only leaves tests out.
    fn coverage(&self, _shell: &Shell<'_>, _failing: &[String]) -> Result<Coverage> {
        Ok(Coverage::default())
    }

    /// `None` where the behaviour of patches cannot be compared.
    fn caller(&self) -> Option<&dyn Caller> {
        None
    }

    fn analysers(&self) -> &[Box<dyn Analyser>] {
        &[]
    }

    /// Fetches dependencies into `store`, which later detections get as `Site::prepared`. The
    /// shell has the network, and keeps no writes but those to `store`.
    fn prepare(&self, _shell: &Shell<'_>, _store: &Path) -> Result<()> {
        Ok(())
    }
}

/// A static analyser. Its needs and version are part of its toolchain's.
pub(crate) trait Analyser: Send + Sync {
    /// In lower case, and part of the name by which its SARIF reports know it.
    fn name(&self) -> &str;

    /// How to connect it; `None` when it can run.
    fn missing(&self) -> Option<String>;

    /// Every alert of the package, each with file, line, rule and severity. An error when the
    /// analyser itself failed: that must never look like a clean result.
    fn alerts(&self, shell: &Shell<'_>) -> Result<Vec<Failure>>;
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) enum Selection {
    All,
    Tests(Vec<String>),
    /// The same, but only to learn whether all pass: it may stop at the first that does not.
    Screen(Vec<String>),
    /// As given by `Toolchain::dependents`.
    Modules(Vec<String>),
}

impl Selection {
    pub(crate) fn tests(&self) -> Option<&[String]> {
        match self {
            Self::Tests(tests) | Self::Screen(tests) => Some(tests),
            Self::All | Self::Modules(_) => None,
        }
    }
}

/// What a build or a test run showed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Report {
    pub(crate) tests: BTreeMap<String, TestResult>,
    /// Files of the project that did not compile or load.
    pub(crate) errors: Vec<Failure>,
    /// Why the tool did not reach its end, or failed in a way that no test or error accounts for.
    pub(crate) incomplete: Option<String>,
    /// Why a run that reached its end fails, apart from its tests.
    pub(crate) run_failures: Vec<RunFailure>,
    /// The runner's exit status, where failing tests alone do not decide it.
    pub(crate) status: i32,
    /// For tests with subtests that have no results of their own: how many of those failed.
    pub(crate) failed_parts: BTreeMap<String, usize>,
    /// The files of the repository in which the runner found tests, and which hold nothing else.
    pub(crate) test_files: BTreeSet<String>,
}

impl Report {
    pub(crate) fn incomplete(reason: impl Into<String>) -> Self {
        Self {
            incomplete: Some(reason.into()),
            ..Self::default()
        }
    }

    /// Tests that share a name are numbered, so that none hides another.
    pub(crate) fn add(&mut self, test: &str, result: TestResult) {
        let numbered = (2..).map(|number| format!("{test} #{number}"));
        let mut names = std::iter::once(test.to_owned()).chain(numbered);
        if let Some(free) = names.find(|name| !self.tests.contains_key(name)) {
            self.tests.insert(free, result);
        }
    }

    /// A test that both ran has the worse of its results.
    pub(crate) fn absorb(&mut self, other: Self) {
        for (test, result) in other.tests {
            let known = self.tests.entry(test).or_insert_with(|| result.clone());
            if known.failure.is_none() && result.outcome != TestOutcome::Skipped {
                *known = result;
            }
        }
        for error in other.errors {
            let is_it = |known: &Failure| same_error(known, &error) && known.line == error.line;
            if !self.errors.iter().any(is_it) {
                self.errors.push(error);
            }
        }
        for (test, count) in other.failed_parts {
            let known = self.failed_parts.entry(test).or_default();
            *known = count.max(*known);
        }
        self.incomplete = self.incomplete.take().or(other.incomplete);
        self.run_failures.extend(other.run_failures);
        self.status = self.status.max(other.status);
        self.test_files.extend(other.test_files);
    }

    /// Whether something kept tests from running.
    pub(crate) fn is_blocked(&self) -> bool {
        self.incomplete.is_some() || !self.errors.is_empty()
    }
}

pub(crate) fn cannot_start(cause: impl Into<String>, next_step: impl Into<String>) -> Error {
    Error::new(ErrorCode::TestsCannotStart, cause, next_step)
}

/// The words of a command line, unless it needs a shell to mean what it says.
pub(crate) fn plain_words(command: &str) -> Option<Vec<String>> {
    shlex::split(command).filter(|_| !command.contains(['|', '&', ';', '<', '>', '$', '`', '\n']))
}
