//! One package of a workspace, or a package that stands alone.

use darner_domain::{SourceTree, pattern};
use darner_sandbox::{Command, Shell};
use darner_syntax::is_test_path;

use super::is_source;
use super::manifest::Manifest;
use super::plan::{Plan, Step, build_calls};
use super::runner::Runner;
use super::script::Call;
use crate::site::Site;
use crate::words::quoted;

const TEST_SCRIPTS: [&str; 4] = ["test", "test:unit", "test:ci", "unit"];
const BUILD_SCRIPTS: [&str; 5] = ["build", "compile", "prepack", "prepare", "prepublishOnly"];

pattern!(NODE_TEST = r#"['"]node:test['"]"#);
pattern!(RUNS = r"\brun\(");
pattern!(IMPORTED = r#"\b(?:from|import|require)\s*\(?\s*['"]([^'"\n]+)['"]"#);

pub(super) struct Member {
    /// Relative to the repository's root: empty, or with a trailing slash.
    pub(super) folder: String,
    pub(super) manifest: Manifest,
    /// The test command, as a person would type it.
    pub(super) shown: String,
    pub(super) plan: Plan,
    /// What writes the files that other packages import, when those are generated.
    pub(super) build: Vec<Call>,
    /// Whether its tests import those files, and the test script does not write them.
    pub(super) tests_need_build: bool,
    /// Whether a runner that Darner does not know may run tests of `node:test`.
    pub(super) uses_node_test: bool,
}

impl Member {
    /// `site` is the member's own. One that `stands_alone` has its runner guessed if it has no
    /// test command; in a workspace, the root's runner may be the one that runs its tests.
    pub(super) fn read(
        site: &Site<'_>,
        manifest: Manifest,
        manager: &str,
        stands_alone: bool,
    ) -> Self {
        let uses_node_test = |file: &str| {
            site.text(file)
                .is_some_and(|text| NODE_TEST.is_match(&text))
        };
        // One that calls `run` of `node:test` starts other files, and ignores any reporter.
        let is_suite = |file: &str| {
            uses_node_test(file) && site.text(file).is_some_and(|it| !RUNS.is_match(&it))
        };
        let scripts = TEST_SCRIPTS
            .iter()
            .filter(|name| manifest.script(name).is_some());
        let mut lines: Vec<_> = match site.command {
            Some(command) => vec![command.to_owned()],
            None => scripts
                .map(|name| {
                    format!("{manager} run {name}")
                        .replace("run test", "test")
                        .replace(" test:", " run test:")
                })
                .collect(),
        };
        let mut plans: Vec<_> = lines
            .iter()
            .map(|line| Plan::of(line, &manifest, &is_suite))
            .collect();
        let best = plans
            .iter()
            .position(|plan| plan.delegates || !plan.steps.is_empty());
        let has_command = site.command.is_some() || !plans.iter().all(Plan::does_nothing);
        let (mut shown, mut plan) = match plans.is_empty() {
            true => (format!("{manager} test"), Plan::default()),
            false => (
                lines.swap_remove(best.unwrap_or(0)),
                plans.swap_remove(best.unwrap_or(0)),
            ),
        };
        if !has_command && stands_alone && test_files(site).next().is_some() {
            let declared = Runner::INSTALLED
                .into_iter()
                .find(|runner| manifest.uses(runner.name()));
            let guessed = declared
                .map(|runner| (runner, Call::of(&[runner.name()])))
                .or_else(|| {
                    test_files(site)
                        .any(uses_node_test)
                        .then(|| (Runner::Node, Call::of(&["node", "--test"])))
                });
            if let Some((runner, call)) = guessed {
                shown = call.shown();
                plan.steps.push(Step::Test(runner, call));
            }
        }
        let outputs = generated_entries(site, &manifest);
        let script = BUILD_SCRIPTS
            .iter()
            .find(|name| manifest.script(name).is_some());
        let build = script
            .filter(|_| !outputs.is_empty())
            .map_or_else(Vec::new, |name| build_calls(name, &manifest));
        let is_in_setup = |call: &Call| plan.setup().any(|step| step.words == call.words);
        Self {
            tests_need_build: !build.iter().any(is_in_setup)
                && !build.is_empty()
                && tests_import(site, &manifest, &outputs),
            uses_node_test: plan.runners().any(|(it, _)| it.is_other())
                && site.files().filter(|it| is_source(it)).any(uses_node_test),
            folder: site.package.to_owned(),
            manifest,
            shown,
            plan,
            build,
        }
    }

    /// Runs `line` in the member's folder, with what a package manager gives a script.
    pub(super) fn command(&self, shell: &Shell<'_>, line: &str) -> Command {
        let folder = darner_sandbox::normalized(&shell.root().join(&self.folder));
        let programs: Vec<_> = folder
            .ancestors()
            .take_while(|above| above.starts_with(shell.root()))
            .map(|above| above.join("node_modules/.bin").display().to_string())
            .collect();
        let here = folder.display().to_string();
        let line = match folder == shell.folder() {
            true => line.to_owned(),
            false => format!("cd {} && {line}", quoted(&here)),
        };
        let field = |name| self.manifest.text(name).unwrap_or_default();
        Command::script(&format!(
            "PATH={}:$PATH; {line}",
            quoted(&programs.join(":"))
        ))
        .env("INIT_CWD", here)
        .env("npm_package_name", field("name"))
        .env("npm_package_version", field("version"))
    }
}

/// A script of `package.json` comes before a Makefile, unless it only calls that.
pub(super) fn leaves_tests_to_make(site: &Site<'_>) -> bool {
    let manifest = Manifest::read(site, site.package).unwrap_or_default();
    let mut scripts = TEST_SCRIPTS.iter().filter_map(|name| manifest.script(name));
    let is_no_command = |line: &str| Plan::of(line, &manifest, &|_| false).does_nothing();
    manifest.script("test") == Some("make test") || scripts.all(is_no_command)
}

fn test_files<'a>(site: &'a Site<'_>) -> impl Iterator<Item = &'a str> {
    site.files()
        .filter(|file| is_source(file) && is_test_path(file) && !file.contains("node_modules/"))
}

/// The first part of each entry's path, where a build writes it. A committed `dist` counts, as it
/// would otherwise stand in for the patched sources.
fn generated_entries<'a>(site: &Site<'_>, manifest: &'a Manifest) -> Vec<&'a str> {
    let tops = manifest
        .entries()
        .filter_map(|path| path.split(['/', '*']).next());
    let is_generated =
        |top: &&str| *top == "dist" || !site.files().any(|file| file.starts_with(top));
    tops.filter(|top| *top != ".")
        .filter(is_generated)
        .collect()
}

fn tests_import(site: &Site<'_>, manifest: &Manifest, outputs: &[&str]) -> bool {
    test_files(site).any(|file| {
        let text = site.tree.text(&site.path(file)).unwrap_or_default();
        IMPORTED.captures_iter(&text).any(|found| {
            let target =
                darner_sandbox::normalized(&std::path::Path::new(file).with_file_name(&found[1]));
            let is_output = |output: &&str| {
                target.starts_with(output) || target.with_extension("js").as_os_str() == *output
            };
            Some(&found[1]) == manifest.text("name")
                || found[1].starts_with('.')
                    && (target.as_os_str() == "." || outputs.iter().any(is_output))
        })
    })
}
