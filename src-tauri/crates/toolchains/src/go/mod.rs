//! Go: `go test` and `go vet`.

mod arguments;
mod compiler;
mod constraints;
mod coverage;
mod downloads;
mod events;
mod failure;
mod installation;
mod modules;
mod packages;
mod program;
mod results;
mod runner;
mod vet;

use std::path::Path;

use arguments::Arguments;
use darner_domain::{Coverage, Result};
use darner_sandbox::{Command, Shell};
use downloads::Downloads;
use installation::Installation;
use modules::Modules;
use vet::Vet;

use crate::adapter::{Analyser, Detected, Ecosystem, Requirements, Tester, Toolchain};
use crate::report::{Report, Selection};
use crate::site::Site;
use crate::variant::{Change, Variant, VariantBuilder};

pub(crate) const GO: Ecosystem = Ecosystem {
    name: "Go",
    manifests: &["go.mod", "go.work"],
    sources: &["go"],
    formatters: &["gofmt"],
    tool_folders: &[],
    registry_variables: &["GOPROXY", "GOSUMDB", "GONOSUMDB", "GOFLAGS"],
    is_configuration: |_| false,
    recognises: |command| Arguments::parse(command).is_some(),
    follows_scripts: false,
    follows_targets: |_| true,
    reads_whole_recipes: false,
    detect,
};

struct GoTest {
    arguments: Arguments,
    modules: Modules,
    installation: Installation,
    requirements: Requirements,
    analysers: [Box<dyn Analyser>; 1],
}

fn detect(site: &Site<'_>) -> Detected {
    let has_code = site.files().any(|file| file.ends_with(".go"));
    let Some(modules) = Modules::read(site).filter(|_| has_code) else {
        return Ok(None);
    };
    let installation = Installation::find(site, &modules)?;
    let downloads = Downloads::find(site, &modules, &installation);
    let mut needs = installation.needs(site);
    needs.merge(downloads.needs());
    needs.set("GOWORK", if modules.in_workspace { "" } else { "off" });
    let mut tools = installation.tools();
    tools.extend(downloads.tools());
    let chosen = site.command.and_then(Arguments::parse);
    let arguments = chosen.unwrap_or_else(|| Arguments::of(modules.patterns()));
    let untracked_workspace = |folder: &str| site.ignored.contains(&format!("{folder}go.work"));
    let note = site.upwards().any(untracked_workspace).then(|| {
        "go.work is ignored by git and not used: dependencies are as go.mod names them.".to_owned()
    });
    Ok(Some(Box::new(GoTest {
        requirements: Requirements {
            lacking: downloads.lacking(&modules),
            needs,
            tools,
            notes: note.into_iter().collect(),
        },
        analysers: [Box::new(Vet {
            arguments: arguments.clone(),
        })],
        arguments,
        modules,
        installation,
    })))
}

impl VariantBuilder for GoTest {
    fn variants(&self, change: &Change<'_>) -> Vec<Variant> {
        constraints::variants(change, &self.modules.folders)
    }

    fn build_variant(&self, shell: &Shell<'_>, variant: &Variant) -> Result<Report> {
        // With one harmless check, `go vet` only compiles a package and its tests. It links nothing.
        let command = Command::new(["go", "vet", "-buildtag"]).args(&variant.arguments);
        let variables = variant.env.iter();
        let command = variables.fold(command, |command, (name, value)| command.env(name, value));
        Ok(compiler::outcome(shell, &shell.run(command)?))
    }
}

impl Toolchain for GoTest {
    fn name(&self) -> &'static str {
        "go test"
    }

    fn command(&self) -> String {
        let Arguments { flags, patterns } = &self.arguments;
        Command::new(["go", "test"])
            .args(flags)
            .args(patterns)
            .line()
    }

    fn requirements(&self) -> Requirements {
        self.requirements.clone()
    }

    fn covers(&self, subfolder: &str) -> bool {
        self.modules
            .folders
            .iter()
            .any(|folder| folder == subfolder)
    }

    fn owns(&self, test: &str) -> bool {
        test.contains("_test.go::")
    }

    fn build(&self, shell: &Shell<'_>, _changed: &[String]) -> Result<Option<Report>> {
        runner::build(shell, &self.arguments, &self.arguments.patterns).map(Some)
    }

    fn build_ahead(&self, shell: &Shell<'_>, selection: &Selection) -> Result<Option<Report>> {
        let packages = packages::list(shell, &self.arguments, &["-find"])?;
        let patterns = runner::patterns_for(shell, &self.arguments, &packages, selection);
        let build = || runner::build(shell, &self.arguments, &patterns);
        (!patterns.is_empty()).then(build).transpose()
    }

    fn variant_builders(&self) -> Vec<&dyn VariantBuilder> {
        vec![self]
    }

    fn test(&self, shell: &Shell<'_>, selection: &Selection) -> Result<Report> {
        runner::run(shell, &self.arguments, selection)
    }

    fn tester<'a>(&'a self, shell: &Shell<'_>, selection: &'a Selection) -> Result<Tester<'a>> {
        let quick = match selection {
            Selection::Screen(tests) => program::screener(shell, &self.arguments, tests)?,
            _ => None,
        };
        Ok(quick.unwrap_or_else(|| Tester::new(|shell| self.test(shell, selection))))
    }

    fn dependents(&self, shell: &Shell<'_>, changed: &[String]) -> Result<Option<Vec<String>>> {
        packages::dependents(shell, &self.arguments, changed)
    }

    fn coverage(&self, shell: &Shell<'_>, failing: &[String]) -> Result<Coverage> {
        coverage::measure(shell, &self.arguments, &self.modules.patterns(), failing)
    }

    fn analysers(&self) -> &[Box<dyn Analyser>] {
        &self.analysers
    }

    fn prepare(&self, shell: &Shell<'_>, store: &Path) -> Result<()> {
        downloads::fetch(shell, store, &self.modules, &self.installation)
    }
}
