//! What each ecosystem provides.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use darner_domain::{Coverage, Error, ErrorCode, Example, Failure, NextStep, Result};
use darner_git::Tree;
use darner_sandbox::{Command, Needs, Shell};

use crate::batch::{Batch, Screened};
use crate::report::{Report, Selection};
use crate::site::Site;
use crate::variant::VariantBuilder;

pub(crate) type Detected = Result<Option<Box<dyn Toolchain>>>;
type TestRun<'a> = dyn Fn(&Shell<'_>, &[usize]) -> Result<Vec<Report>> + 'a;

/// Runs the same tests many times, on one tree that holds many numbered candidates.
pub struct Tester<'a> {
    /// Gives the reports for the first so many of the numbers. The shell's variable names the first.
    pub run: Box<TestRun<'a>>,
    /// What it has built lies in the tree, so the workspace must stay as it is between its runs.
    pub builds_in_the_tree: bool,
}

impl<'a> Tester<'a> {
    pub(crate) fn new(run: impl Fn(&Shell<'_>) -> Result<Report> + 'a) -> Self {
        Self {
            run: Box::new(move |shell, _| Ok(vec![run(shell)?])),
            builds_in_the_tree: false,
        }
    }
}

pub struct Ecosystem {
    pub name: &'static str,
    /// Names of the files that make a folder a package.
    pub(crate) manifests: &'static [&'static str],
    /// Extensions of its source files.
    pub sources: &'static [&'static str],
    /// Shell lines that format standard input as the file `$DARNER_FILE`.
    pub formatters: &'static [&'static str],
    /// Names of the folders in which its tools keep dependencies and caches.
    pub(crate) tool_folders: &'static [&'static str],
    /// The variables by which its tools reach a registry. Tests get none of them.
    pub registry_variables: &'static [&'static str],
    /// Whether a file of this name decides which tests run, or what analysers report.
    pub is_configuration: fn(file_name: &str) -> bool,
    /// Whether a user's test command is one that this ecosystem's adapter can run.
    pub(crate) recognises: fn(command: &str) -> bool,
    /// Whether its adapter also learns the results when a script, such as `make test`, starts the
    /// runner.
    pub(crate) follows_scripts: bool,
    /// Whether the `test` of a Makefile, a justfile or a Taskfile is the package's test command.
    pub(crate) follows_targets: fn(&Site<'_>) -> bool,
    /// Whether its adapter takes a recipe's steps together, since they also configure and build.
    pub(crate) reads_whole_recipes: bool,
    /// `None` when the folder has nothing of this ecosystem to run; an error when it has, and it
    /// cannot be run.
    pub detect: fn(&Site<'_>) -> Detected,
}

impl Ecosystem {
    pub fn is_source(&self, path: &str) -> bool {
        path.rsplit_once('.')
            .is_some_and(|(_, extension)| self.sources.contains(&extension))
    }
}

/// What a package's tests need from this machine, and how far the machine meets that.
#[derive(Clone, Default)]
pub struct Requirements {
    pub needs: Needs,
    /// Versions of tools and digests of installed dependencies, by name.
    pub tools: BTreeMap<String, String>,
    /// Caveats for the proof, such as installed versions that differ from the lock file.
    pub notes: Vec<String>,
    /// The direct dependencies that are declared and not installed, as far as files tell.
    pub lacking: Vec<String>,
}

/// Builds and tests one package. It is detected from the base, so no patch changes a command.
///
/// Test ids are relative to the package and must not depend on line numbers or timing. Paths in
/// failures go through `Shell::localize`.
pub trait Toolchain: Send + Sync {
    fn name(&self) -> &'static str;

    /// The test command, as a person would type it.
    fn command(&self) -> String;

    fn requirements(&self) -> Requirements;

    /// Starts a step of the test command that is no runner, so that it too finds the patched code.
    fn other_step(&self, _shell: &Shell<'_>, line: &str) -> Command {
        Command::script(line)
    }

    /// Whether `command` also runs the tests of a package of this ecosystem in the subfolder.
    fn covers(&self, subfolder: &str) -> bool;

    /// Whether `test` has the form of one of its ids.
    fn owns(&self, test: &str) -> bool;

    /// Compiles sources and tests. `changed` holds the patch's paths in the package, and is empty
    /// for the base. `None` when there is nothing to build.
    fn build(&self, shell: &Shell<'_>, changed: &[String]) -> Result<Option<Report>>;

    /// For a package with a cache: builds what `test` will need, so that its time limit is for the
    /// tests alone. `None` if the cache would keep nothing of that.
    fn build_ahead(&self, shell: &Shell<'_>, _selection: &Selection) -> Result<Option<Report>> {
        self.build(shell, &[])
    }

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
        Ok(Tester::new(|shell| self.test(shell, selection)))
    }

    /// The modules that hold `changed` and all that depend on them, by the build's own graph.
    /// `None` when that is unknown, or a path belongs to no module.
    fn dependents(&self, _shell: &Shell<'_>, _changed: &[String]) -> Result<Option<Vec<String>>> {
        Ok(None)
    }

    /// How many edits `screen_warm` takes at once. `None` if it takes none.
    fn warm_batch(&self) -> Option<usize> {
        None
    }

    /// What becomes of the first so many of the batch's edits, in one warm process.
    fn screen_warm(&self, _shell: &Shell<'_>, _batch: &Batch<'_>) -> Result<Vec<Screened>> {
        Ok(Vec::new())
    }

    /// Lines run by each test, `failing` first. Running out of time only leaves tests out.
    fn coverage(&self, _shell: &Shell<'_>, _failing: &[String]) -> Result<Coverage> {
        Ok(Coverage::default())
    }

    /// The part of `coverage` that is still missing once a `Report` has given the lines of all tests.
    fn coverage_of_failing(&self, shell: &Shell<'_>, failing: &[String]) -> Result<Coverage> {
        self.coverage(shell, failing)
    }

    /// How to get `coverage`, if there is none.
    fn coverage_gap(&self) -> Option<String> {
        None
    }

    /// `None` where calls cannot be recorded.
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
pub trait Analyser: Send + Sync {
    /// In lower case, and part of the name by which its SARIF reports know it.
    fn name(&self) -> &str;

    /// How to connect it; `None` when it can run.
    fn missing(&self) -> Option<String>;

    /// Every alert of the package, each with file, line, rule and severity. An error when the
    /// analyser itself failed: that must never look like a clean result.
    fn alerts(&self, shell: &Shell<'_>) -> Result<Vec<Failure>>;
}

/// The code whose calls are wanted.
#[derive(Default)]
pub struct Watched {
    /// The package's source files that hold no tests.
    pub sources: Vec<String>,
    /// Each a file, and a function in it. The name is empty for what lies outside all functions.
    pub changed: BTreeSet<(String, String)>,
    /// The failing tests, by their ids in the package. They run first.
    pub failing: Vec<String>,
    /// By file, the outermost functions and classes that seem to lead there.
    pub leading: BTreeMap<String, BTreeSet<String>>,
}

/// What an adapter does so that single calls can be varied.
pub trait Caller {
    /// Runs the tests, and gives an `Input` on a line for each of their calls that leads to the change.
    /// It may add a `TestLines` for each test.
    fn record(&self, shell: &Shell<'_>, watched: &Watched, tests: &Selection) -> Result<String>;

    /// Makes the request's calls, and gives an index and an `Observation` on a line for each.
    /// They were recorded in `tests`.
    fn replay(
        &self,
        shell: &Shell<'_>,
        watched: &Watched,
        tests: &Selection,
        request: serde_json::Value,
    ) -> Result<String>;

    /// Whether whole numbers have no type of their own.
    fn has_one_number_type(&self) -> bool {
        false
    }

    /// The text of the test file at `path`, with one more test.
    fn with_test(&self, path: &str, text: &str, function: &str, example: &Example) -> String;
}

pub fn cannot_start(cause: impl Into<String>, next_step: impl Into<NextStep>) -> Error {
    Error::new(ErrorCode::TestsCannotStart, cause, next_step)
}
