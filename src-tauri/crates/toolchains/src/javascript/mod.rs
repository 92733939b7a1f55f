//! JavaScript and TypeScript: the test script of `package.json`, and the runners that it starts.

mod calls;
mod compile;
mod coverage;
mod drift;
mod eslint;
mod events;
mod failure;
mod hits;
mod installation;
mod jest_report;
mod linters;
mod manager;
mod manifest;
mod member;
mod other_runner;
mod plan;
mod probed;
mod regression_test;
mod runner;
mod screen;
mod script;
mod suite;
mod watched;
mod workspace;

use std::path::Path;
use std::sync::Arc;

use darner_domain::{Coverage, Remedy, Result, SourceTree};
use darner_git::Tree;
use darner_sandbox::{Shell, program_needs};
use darner_syntax::is_test_path;
use eslint::Eslint;
use installation::{Modules, Node};
use manifest::Manifest;
use member::Member;
use runner::Runner;
use workspace::Workspace;

use crate::adapter::{
    Analyser, Caller, Detected, Ecosystem, Requirements, Toolchain, cannot_start,
};
use crate::batch::{Batch, Screened};
use crate::report::{Report, Selection};
use crate::site::Site;

pub(crate) const JAVASCRIPT: Ecosystem = Ecosystem {
    name: "JavaScript",
    manifests: &["package.json"],
    sources: &[
        "js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "vue", "svelte",
    ],
    formatters: &[
        r#"node_modules/.bin/prettier --stdin-filepath "$DARNER_FILE""#,
        r#"node_modules/.bin/biome format --stdin-file-path "$DARNER_FILE""#,
    ],
    tool_folders: &["node_modules"],
    registry_variables: &["NODE_EXTRA_CA_CERTS", "npm_config_registry"],
    is_configuration,
    recognises,
    follows_scripts: false,
    follows_targets: member::leaves_tests_to_make,
    reads_whole_recipes: false,
    detect,
};

const CONFIGURATION_STARTS: &str = "package.json jest.config. jest.setup. vitest.config. \
    vitest.setup. vitest.workspace. vite.config. setupTests. .mocharc mocha.opts .nycrc .c8rc tsconfig. \
    babel.config. .babelrc .eslintignore eslint-suppressions.json ava.config. .taprc";

fn is_configuration(name: &str) -> bool {
    eslint::is_configuration(name)
        || linters::is_configuration(name)
        || CONFIGURATION_STARTS
            .split_whitespace()
            .any(|start| name.starts_with(start))
}

fn is_source(path: &str) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, extension)| JAVASCRIPT.sources.contains(&extension))
}

fn recognises(command: &str) -> bool {
    let is_ours = |call: &script::Call| {
        script::MANAGERS.contains(&call.program().as_str())
            || Runner::of(&call.words, &|_| false).is_some()
    };
    !command.contains("DARNER_JUNIT")
        && script::calls(command, &Manifest::default())
            .iter()
            .any(is_ours)
}

struct JavaScript {
    workspace: Arc<Workspace>,
    /// The position of the package itself among the members.
    own: usize,
    /// Whether the tests of the members inside it run too.
    runs_members: bool,
    /// Folders of the members that `tsc` checks.
    typed: Vec<String>,
    /// Subfolders whose `package.json` has scripts, and whose tests this does not run.
    independent: Vec<String>,
    base: Tree,
    requirements: Requirements,
    analysers: Vec<Box<dyn Analyser>>,
}

fn detect(site: &Site<'_>) -> Detected {
    let workspace = Arc::new(Workspace::around(site));
    let members = &workspace.members;
    let own = members
        .iter()
        .position(|member| member.folder == site.package)
        .unwrap_or_default();
    let runs_members = site.command.is_none() || members[own].plan.delegates;
    let inside = || {
        members
            .iter()
            .filter(|member| member.folder.starts_with(site.package))
    };
    let has_tests =
        inside().any(|member| !member.plan.steps.is_empty()) || members[own].plan.is_unknown();
    // Commands in darner.toml need the dependencies, whatever `package.json` says of tests.
    let has_commands = site
        .paths
        .iter()
        .any(|path| path == crate::config::FILE_NAME);
    let modules = Modules::find(site, &workspace);
    let is_wanted = !modules.is_empty() || site.preparing && has_commands;
    if !(has_tests || is_wanted && site.has("package.json")) {
        return Ok(None);
    }
    let node = Node::find(site)?;
    let is_typed = |member: &&Member| {
        let settings = format!("{}tsconfig.json", member.folder);
        site.paths.binary_search(&settings).is_ok() && modules.has_program(&member.folder, "tsc")
    };
    let mut needs = modules.needs(site, &node, workspace.manager.name());
    // A linter, or a runner such as Bun, may be installed for the whole machine.
    for member in inside() {
        let checks = member.plan.checks.iter().map(|check| &check.call);
        let unknown = member
            .plan
            .runners()
            .filter(|(it, _)| *it == Runner::Unknown);
        let programs = checks
            .chain(unknown.map(|(_, call)| call))
            .map(|it| it.program());
        for program in programs.filter(|name| !modules.has_program(&member.folder, name)) {
            needs.merge(program_needs(&program));
        }
    }
    let mut analysers = linters::find(site, &workspace, &modules);
    let eslint = Eslint::new(site, &workspace, &modules);
    // With no linter at all, this one says how to connect it.
    if eslint.is_used() || analysers.is_empty() {
        analysers.insert(0, Box::new(eslint));
    }
    let toolchain = JavaScript {
        requirements: Requirements {
            needs,
            tools: modules.tools(&node, site.package),
            notes: drift::notes(&workspace, &modules).into_iter().collect(),
            lacking: Vec::from_iter(modules.lacking(&workspace).into_iter().map(str::to_owned)),
        },
        own,
        runs_members,
        typed: inside()
            .filter(is_typed)
            .map(|member| member.folder.clone())
            .collect(),
        independent: independent(site, &workspace),
        base: site.tree.clone(),
        analysers,
        workspace: Arc::clone(&workspace),
    };
    if !site.preparing {
        toolchain
            .tested()
            .into_iter()
            .try_for_each(|member| require_runners(member, &modules))?;
    }
    Ok(Some(Box::new(toolchain)))
}

fn require_runners(member: &Member, modules: &Modules) -> Result<()> {
    let programs = member
        .plan
        .runners()
        .filter(|(runner, _)| *runner != Runner::Unknown)
        .map(|(runner, call)| match call.program() {
            node if node == "node" && runner == Runner::Tap => node,
            node if node == "node" => runner.name().to_owned(),
            program => program,
        });
    match programs
        .into_iter()
        .find(|name| name != "node" && !modules.has_program(&member.folder, name))
    {
        None => Ok(()),
        Some(name) => Err(cannot_start(
            format!(
                "The tests need {name}, which is not in {}node_modules.",
                member.folder
            ),
            (
                "Install the project's dependencies, or let Darner fetch them.",
                Remedy::Prepare,
            ),
        )),
    }
}

fn independent(site: &Site<'_>, workspace: &Workspace) -> Vec<String> {
    let folders = site
        .files()
        .filter_map(|file| file.strip_suffix("package.json"));
    let is_independent = |inner: &&str| {
        let folder = site.path(inner);
        match workspace
            .members
            .iter()
            .find(|member| member.folder == folder)
        {
            Some(member) => member.plan.is_unknown(),
            None => Manifest::read(site, &folder).is_some_and(|manifest| manifest.has("scripts")),
        }
    };
    folders.filter(is_independent).map(str::to_owned).collect()
}

impl JavaScript {
    fn own(&self) -> &Member {
        &self.workspace.members[self.own]
    }

    fn tested(&self) -> Vec<&Member> {
        let own = &self.own().folder;
        let is_tested = |member: &&Member| {
            !member.plan.steps.is_empty()
                && (member.folder == *own
                    // One whose results may be unreadable is a package by itself.
                    || self.runs_members && member.folder.starts_with(own) && !member.plan.is_unknown())
        };
        self.workspace.members.iter().filter(is_tested).collect()
    }

    fn selected(&self, selection: &Selection) -> Vec<&Member> {
        let mut members = self.tested();
        if let Selection::Modules(folders) = selection {
            members.retain(|member| folders.contains(&member.folder));
        }
        members
    }

    fn in_repository(&self, paths: &[String]) -> Vec<String> {
        paths
            .iter()
            .map(|path| format!("{}{path}", self.own().folder))
            .collect()
    }

    /// A script that gives no results has shown nothing, however it ends.
    fn refusing_silence(&self, report: Report) -> Report {
        let plan = &self.own().plan;
        if !plan.is_unknown() || !report.tests.is_empty() || report.is_blocked() {
            return report;
        }
        let reasons = report
            .run_failures
            .iter()
            .map(|it| format!("\n{}", it.reason));
        Report::incomplete(format!(
            "Darner reads the results of jest, vitest, mocha, node:test and runners that print TAP, and cannot read those of `{}`. \
             Name a `test` command that prints TAP or writes JUnit XML in darner.toml.{}",
            plan.unknown.join(" && "),
            String::from_iter(reasons)
        ))
    }

    fn is_plain_source(&self, path: &str) -> bool {
        [".js", ".mjs", ".cjs"]
            .iter()
            .any(|ending| path.ends_with(ending))
            && !is_test_path(path)
            && !compile::is_transpiled(self.workspace.root())
            && !self
                .workspace
                .holder(path)
                .is_some_and(compile::is_transpiled)
    }
}

impl Toolchain for JavaScript {
    fn name(&self) -> &'static str {
        match self
            .tested()
            .iter()
            .find_map(|member| member.plan.runners().next())
        {
            Some((Runner::Node, _)) => "node --test",
            Some((runner, _)) if runner != Runner::Unknown => runner.name(),
            _ => self.workspace.manager.name(),
        }
    }

    fn command(&self) -> String {
        let own = self.own();
        let lines =
            self.tested()
                .into_iter()
                .map(|member| match &member.folder[own.folder.len()..] {
                    "" => member.shown.clone(),
                    inner => format!("(cd {} && {})", inner.trim_end_matches('/'), member.shown),
                });
        match lines.collect::<Vec<_>>() {
            lines if lines.is_empty() => own.shown.clone(),
            lines => lines.join("; "),
        }
    }

    fn requirements(&self) -> Requirements {
        self.requirements.clone()
    }

    fn covers(&self, subfolder: &str) -> bool {
        !self.independent.iter().any(|folder| folder == subfolder)
    }

    fn owns(&self, test: &str) -> bool {
        test.split_once("::").is_some_and(|(file, _)| {
            is_source(file) || file.ends_with(".coffee") || file.ends_with(other_runner::NO_FILE)
        })
    }

    fn build(&self, shell: &Shell<'_>, changed: &[String]) -> Result<Option<Report>> {
        let mut plain = self.in_repository(changed);
        plain.retain(|path| self.is_plain_source(path));
        let typed: Vec<_> = self
            .workspace
            .members
            .iter()
            .filter(|member| self.typed.contains(&member.folder))
            .collect();
        if plain.is_empty() && typed.is_empty() {
            return Ok(None);
        }
        let mut report = suite::build_for(shell, &self.workspace, &typed)?;
        for member in typed {
            // It may write sources that the rest imports.
            for call in member.plan.setup() {
                report.absorb(compile::set_up(shell, member, call)?);
            }
            report.absorb(compile::check_types(shell, member)?);
        }
        if !plain.is_empty() {
            report.absorb(compile::check_syntax(shell, &self.base, &plain)?);
        }
        Ok(Some(report))
    }

    fn test(&self, shell: &Shell<'_>, selection: &Selection) -> Result<Report> {
        let members = self.selected(selection);
        let report = match selection.tests() {
            Some(tests) => suite::run_chosen(shell, &self.workspace, &members, tests)?,
            None => suite::run_all(shell, &self.workspace, &members)?,
        };
        Ok(self.refusing_silence(report))
    }

    fn test_with_checks(&self, shell: &Shell<'_>, selection: &Selection) -> Result<Report> {
        let (members, own) = (self.selected(selection), self.own());
        let delegating = Some(own).filter(|it| it.plan.delegates && it.plan.steps.is_empty());
        match members.is_empty() {
            true => self.test(shell, selection),
            false => suite::run_with_checks(shell, &self.workspace, &members, delegating)
                .map(|it| self.refusing_silence(it)),
        }
    }

    fn blind_spot(&self, patched: &Tree, changed: &[String]) -> Option<String> {
        let changed = self.in_repository(changed);
        let changes_script = |member: &&Member| {
            let path = format!("{}package.json", member.folder);
            let lines = |manifest| {
                Vec::from_iter(
                    script::calls(&member.shown, manifest)
                        .iter()
                        .map(|it| it.measuring().line()),
                )
            };
            let new = changed
                .contains(&path)
                .then(|| Manifest::parse(&patched.text(&path)?));
            new.flatten()
                .as_ref()
                .is_some_and(|new| lines(new) != lines(&member.manifest))
        };
        let member = self
            .tested()
            .into_iter()
            .chain([self.own()])
            .find(changes_script)?;
        Some(format!(
            "The patch changes what `{}` runs, and a proof uses the commands of the base. Commit the change to {}package.json first, then verify the rest.",
            member.shown, member.folder
        ))
    }

    fn dependents(&self, _shell: &Shell<'_>, changed: &[String]) -> Result<Option<Vec<String>>> {
        let affected = self.workspace.affected(&self.in_repository(changed));
        let is_narrower = |folders: &Vec<String>| {
            let (run, left): (Vec<_>, Vec<_>) = self
                .tested()
                .into_iter()
                .partition(|member| folders.contains(&member.folder));
            !run.is_empty() && !left.is_empty()
        };
        Ok(affected.filter(is_narrower))
    }

    fn warm_batch(&self) -> Option<usize> {
        let is_warm = |member: &&Member| screen::warm_call(&self.workspace, member).is_some();
        self.tested().iter().any(is_warm).then_some(screen::BATCH)
    }

    fn screen_warm(&self, shell: &Shell<'_>, batch: &Batch<'_>) -> Result<Vec<Screened>> {
        screen::run(shell, &self.workspace, &self.tested(), batch)
    }

    fn coverage(&self, shell: &Shell<'_>, failing: &[String]) -> Result<Coverage> {
        coverage::measure(shell, &self.workspace, &self.tested(), failing)
    }

    fn caller(&self) -> Option<&dyn Caller> {
        Some(self)
    }

    fn analysers(&self) -> &[Box<dyn Analyser>] {
        &self.analysers
    }

    fn prepare(&self, shell: &Shell<'_>, store: &Path) -> Result<()> {
        let has_dependencies = |member: &Member| member.manifest.dependencies().next().is_some();
        match self.workspace.members.iter().any(has_dependencies) {
            true => manager::install(&self.workspace, shell, store),
            false => Ok(()),
        }
    }
}
