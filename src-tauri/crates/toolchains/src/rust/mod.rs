//! Rust: `cargo test` or nextest, and clippy.

mod arguments;
mod cargo;
mod clippy;
mod coverage;
mod crates;
mod diagnostics;
mod features;
mod freshness;
mod installation;
mod manifest;
mod members;
mod nextest;
mod output;
mod settings;
mod suite;

use std::path::Path;

use arguments::Arguments;
use cargo::Cargo;
use clippy::Clippy;
use crates::Crates;
use darner_domain::{Coverage, Remedy, Result};
use darner_sandbox::{Cache, Command, Shell, host, program_needs};
use installation::Installation;
use manifest::Manifest;
use nextest::Nextest;
use suite::{Suite, compile};

use crate::adapter::{
    Analyser, Detected, Ecosystem, Requirements, Tester, Toolchain, cannot_start,
};
use crate::report::{Report, Selection};
use crate::site::Site;
use crate::variant::{Change, Variant, VariantBuilder};

pub(crate) const RUST: Ecosystem = Ecosystem {
    name: "Rust",
    manifests: &["Cargo.toml"],
    sources: &["rs"],
    formatters: &["rustfmt --edition 2021", "rustfmt --edition 2024"],
    tool_folders: &[],
    registry_variables: &[],
    is_configuration: |name| {
        [
            "Cargo.toml",
            "config.toml",
            "clippy.toml",
            ".clippy.toml",
            "nextest.toml",
        ]
        .contains(&name)
    },
    recognises: |command| Arguments::parse(command).is_some(),
    follows_scripts: false,
    follows_targets: |_| true,
    reads_whole_recipes: false,
    detect,
};

struct CargoTest {
    cargo: Cargo,
    crates: Crates,
    installation: Installation,
    arguments: Arguments,
    /// Whether the arguments are the user's, and so not ours to narrow.
    chosen_by_user: bool,
    requirements: Requirements,
    /// Subfolders with packages that are no members.
    independent: Vec<String>,
    analysers: [Box<dyn Analyser>; 1],
}

fn detect(site: &Site<'_>) -> Detected {
    let Some(manifest) = Manifest::read(site, "") else {
        return Ok(None);
    };
    let installation = Installation::find(site)?;
    let crates = Crates::find(site);
    let mut needs = installation.needs();
    needs.merge(crates.needs());
    let built = site.folder().join("target/debug");
    needs.caches.push(Cache {
        name: site.cache_name("cargo"),
        at: Some(site.path("target")),
        seeds: ["deps", "build", ".fingerprint"]
            .map(|part| (built.join(part), format!("debug/{part}")))
            .into(),
    });
    let mut tools = installation.tools();
    tools.insert("crates".to_owned(), crates.digest());
    let cargo = Cargo {
        untracked_lock: crates.untracked_lock(),
        whole_workspace: manifest.is_workspace() && !manifest.has_default_members(),
    };
    let chosen = site.command.and_then(Arguments::parse);
    let has_nextest = host::program(nextest::PROGRAM).filter(|it| !site.holds(it));
    let is_configured = chosen.is_none() && site.has(nextest::SETTINGS);
    let is_named = chosen.as_ref().is_some_and(|it| it.nextest.is_some());
    match &has_nextest {
        Some(program) if is_configured || is_named => {
            needs.merge(program_needs(nextest::PROGRAM));
            let version = host::ask(program, &["--version"], Path::new("/")).unwrap_or_default();
            tools.extend(
                version
                    .split(' ')
                    .nth(1)
                    .map(|it| ("nextest".to_owned(), it.to_owned())),
            );
        }
        None if (is_configured || is_named) && !site.preparing => {
            return Err(cannot_start(
                "The tests are run by nextest, which is not on PATH.",
                (
                    "Install cargo-nextest, or name another command, such as `cargo test`.",
                    Remedy::NameTestCommand,
                ),
            ));
        }
        _ => {}
    }
    let partial = (chosen.is_none() && manifest.has_default_members())
        .then(|| "Only the workspace's `default-members` are built and tested.".to_owned());
    Ok(Some(Box::new(CargoTest {
        requirements: Requirements {
            notes: [partial, crates.note()].into_iter().flatten().collect(),
            lacking: crates.lacking(site, manifest.crates(site)),
            needs,
            tools,
        },
        chosen_by_user: chosen.is_some(),
        arguments: chosen.unwrap_or(Arguments {
            cargo: cargo.scope().into_iter().collect(),
            nextest: (is_configured && has_nextest.is_some()).then(|| Nextest {
                with_doc_tests: true,
                ..Nextest::default()
            }),
            ..Arguments::default()
        }),
        independent: manifest.independent_folders(site),
        analysers: [Box::new(Clippy {
            cargo: cargo.clone(),
            is_installed: installation.has_clippy(),
        })],
        cargo,
        crates,
        installation,
    })))
}

impl CargoTest {
    fn suite(&self, shell: &Shell<'_>, selection: &Selection) -> Result<Suite> {
        let members = self.cargo.ready(shell)?;
        let mut arguments = self.arguments.clone();
        if !self.chosen_by_user || selection.tests().is_some() && arguments.leave_tests_open() {
            arguments.narrow(selection, &members);
        }
        Ok(Suite {
            compiled: compile(shell, &arguments.cargo)?,
            arguments,
            members,
            is_screening: matches!(selection, Selection::Screen(_)),
        })
    }
}

impl VariantBuilder for CargoTest {
    fn variants(&self, change: &Change<'_>) -> Vec<Variant> {
        features::variants(change)
    }

    fn build_variant(&self, shell: &Shell<'_>, variant: &Variant) -> Result<Report> {
        self.cargo.ready(shell)?;
        let check = cargo::command(shell, "check")
            .args(&variant.arguments)
            .args(["--tests", "--examples", "--message-format=json"]);
        Ok(diagnostics::Compiled::read(shell, &shell.run(check.capture())?).report)
    }
}

impl Toolchain for CargoTest {
    fn name(&self) -> &'static str {
        match self.arguments.nextest {
            Some(_) => "nextest",
            None => "cargo",
        }
    }

    fn command(&self) -> String {
        let Arguments {
            cargo,
            harness,
            nextest,
        } = &self.arguments;
        let start = match nextest {
            Some(nextest) => Command::new(["cargo", "nextest", "run"]).args(&nextest.options),
            None => Command::new(["cargo", "test"]),
        };
        let separator = (!harness.is_empty()).then_some("--");
        let line = start.args(cargo).args(separator).args(harness).line();
        match nextest.as_ref().is_some_and(|it| it.with_doc_tests) {
            true => format!(
                "{line} && {}",
                Command::new(["cargo", "test", "--doc"]).args(cargo).line()
            ),
            false => line,
        }
    }

    fn requirements(&self) -> Requirements {
        self.requirements.clone()
    }

    fn covers(&self, subfolder: &str) -> bool {
        let mut independent = self.independent.iter();
        !independent.any(|folder| subfolder.starts_with(folder))
    }

    fn owns(&self, test: &str) -> bool {
        test.contains(".rs::") || test.ends_with(".rs") || output::is_doc_test(test)
    }

    fn build(&self, shell: &Shell<'_>, _changed: &[String]) -> Result<Option<Report>> {
        self.cargo.ready(shell)?;
        Ok(Some(compile(shell, &self.arguments.cargo)?.report))
    }

    fn build_ahead(&self, shell: &Shell<'_>, selection: &Selection) -> Result<Option<Report>> {
        Ok(Some(self.suite(shell, selection)?.compiled.report))
    }

    fn variant_builders(&self) -> Vec<&dyn VariantBuilder> {
        vec![self]
    }

    fn test(&self, shell: &Shell<'_>, selection: &Selection) -> Result<Report> {
        self.suite(shell, selection)?.run(shell)
    }

    fn tester<'a>(&'a self, shell: &Shell<'_>, selection: &'a Selection) -> Result<Tester<'a>> {
        let suite = self.suite(shell, selection)?;
        Ok(Tester::new(move |shell| {
            self.cargo.supply_lock(shell)?;
            suite.run(shell)
        }))
    }

    fn dependents(&self, shell: &Shell<'_>, changed: &[String]) -> Result<Option<Vec<String>>> {
        let members = self.cargo.members(shell).ok();
        let members = members.filter(|_| !self.chosen_by_user);
        Ok(members.and_then(|members| members.dependents(changed)))
    }

    fn coverage_gap(&self) -> Option<String> {
        let advice = "Run `rustup component add llvm-tools`.";
        self.installation
            .llvm_tools()
            .is_none()
            .then(|| advice.to_owned())
    }

    fn coverage(&self, shell: &Shell<'_>, failing: &[String]) -> Result<Coverage> {
        coverage::measure(self, shell, failing)
    }

    fn analysers(&self) -> &[Box<dyn Analyser>] {
        &self.analysers
    }

    fn prepare(&self, shell: &Shell<'_>, store: &Path) -> Result<()> {
        self.cargo.supply_lock(shell)?;
        self.crates.fetch(shell, store)
    }
}
