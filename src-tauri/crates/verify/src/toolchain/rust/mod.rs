//! Rust: `cargo test`.

mod diagnostics;
mod installation;
mod members;
mod output;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use darner_domain::Result;

use super::{Detected, Ecosystem, Report, Selection, Site, Toolchain, plain_words};
use crate::needs::{Cache, Needs};
use crate::shell::{Command, Shell};
use diagnostics::Compiled;
use installation::Installation;
use members::Members;

pub(super) const RUST: Ecosystem = Ecosystem {
    name: "Rust",
    manifests: &["Cargo.toml"],
    sources: &["rs"],
    is_configuration: |name| {
        ["Cargo.toml", "config.toml", "clippy.toml", ".clippy.toml"].contains(&name)
    },
    recognises: |command| Arguments::parse(command).is_some(),
    follows_scripts: false,
    detect,
};

/// More names than this are not worth a filter, and may not fit a command line.
const MOST_FILTERS: usize = 200;

/// What follows `cargo test`.
#[derive(Default)]
struct Arguments {
    cargo: Vec<String>,
    harness: Vec<String>,
}

impl Arguments {
    fn parse(command: &str) -> Option<Self> {
        let words = plain_words(command)?;
        let rest = words.strip_prefix(&["cargo".to_owned(), "test".to_owned()])?;
        let mut halves = rest.splitn(2, |word| word == "--");
        // These would change the output that the results are read from.
        let kept = |half: Option<&[String]>| {
            let words = half.unwrap_or_default().iter();
            words
                .filter(|word| {
                    ![
                        "-q",
                        "--quiet",
                        "-v",
                        "--verbose",
                        "--no-fail-fast",
                        "--nocapture",
                    ]
                    .contains(&word.as_str())
                })
                .cloned()
                .collect()
        };
        Some(Self {
            cargo: kept(halves.next()),
            harness: kept(halves.next()),
        })
    }
}

struct Cargo {
    installation: Installation,
    arguments: Arguments,
    /// Whether the arguments are the user's, and so not ours to narrow.
    chosen_by_user: bool,
    needs: Needs,
    /// Subfolders with a workspace of their own.
    independent: Vec<String>,
    members: OnceLock<Option<Members>>,
}

fn detect(site: &Site<'_>) -> Detected {
    let Some(manifest) = site.text("Cargo.toml") else {
        return Ok(None);
    };
    let installation = Installation::find(site)?;
    let mut needs = installation.needs(site);
    let built = site.folder().join("target/debug");
    needs.caches.push(Cache {
        name: site.cache_name("cargo"),
        at: Some(site.path("target")),
        seeds: ["deps", "build", ".fingerprint"]
            .map(|part| (built.join(part), format!("debug/{part}")))
            .into(),
    });
    let is_workspace = manifest.contains("[workspace");
    let everything =
        (is_workspace && !manifest.contains("default-members")).then(|| "--workspace".to_owned());
    let chosen = site.command.and_then(Arguments::parse);
    let nested = site
        .files()
        .filter_map(|path| path.strip_suffix("Cargo.toml"))
        .filter(|folder| !folder.is_empty());
    let stands_alone = |folder: &&str| {
        site.text(&format!("{folder}Cargo.toml"))
            .is_some_and(|text| text.contains("[workspace"))
    };
    Ok(Some(Box::new(Cargo {
        installation,
        chosen_by_user: chosen.is_some(),
        arguments: chosen.unwrap_or(Arguments {
            cargo: everything.into_iter().collect(),
            ..Arguments::default()
        }),
        needs,
        independent: nested.filter(stands_alone).map(str::to_owned).collect(),
        members: OnceLock::new(),
    })))
}

impl Cargo {
    fn cargo(&self, shell: &Shell<'_>, subcommand: &str) -> Command {
        Command::new(["cargo", subcommand]).env(
            "CARGO_TARGET_DIR",
            shell.folder().join("target").display().to_string(),
        )
    }

    fn members(&self, shell: &Shell<'_>) -> Result<Option<&Members>> {
        if self.members.get().is_none() {
            let command = self
                .cargo(shell, "metadata")
                .args(["--no-deps", "--format-version=1"]);
            let members = Members::parse(&shell.run(command.capture())?.captured, &shell.folder());
            self.members.get_or_init(|| members);
        }
        Ok(self.members.get().and_then(Option::as_ref))
    }

    fn compile(&self, shell: &Shell<'_>, arguments: &[String]) -> Result<Compiled> {
        let without_doc = arguments
            .iter()
            .map(|word| if word == "--doc" { "--lib" } else { word });
        let command = self
            .cargo(shell, "test")
            .args(without_doc)
            .args(["--no-run", "--message-format=json"]);
        Ok(Compiled::read(shell, &shell.run(command.capture())?))
    }

    /// cargo's and the harness's arguments for a selection.
    fn narrowed(&self, shell: &Shell<'_>, selection: &Selection) -> Result<Arguments> {
        let mut cargo = self.arguments.cargo.clone();
        let mut harness = self.arguments.harness.clone();
        if self.chosen_by_user {
            return Ok(Arguments { cargo, harness });
        }
        if let Selection::Modules(packages) = selection {
            cargo = packages
                .iter()
                .map(|name| format!("--package={name}"))
                .collect();
        } else if let (Some(tests), Some(members)) = (selection.tests(), self.members(shell)?) {
            let targets: Option<BTreeSet<_>> =
                tests.iter().map(|test| members.target_flag(test)).collect();
            let names: Option<Vec<_>> = tests
                .iter()
                .map(|test| output::harness_name(test))
                .collect();
            if let Some(targets) = targets {
                cargo.extend(targets);
            } else if tests.iter().all(|test| output::is_doc_test(test)) {
                cargo.push("--doc".to_owned());
            }
            if let Some(names) = names.filter(|names| names.len() <= MOST_FILTERS) {
                harness.extend(["--exact"].into_iter().chain(names).map(str::to_owned));
            }
        }
        Ok(Arguments { cargo, harness })
    }
}

impl Toolchain for Cargo {
    fn name(&self) -> &'static str {
        "cargo"
    }

    fn command(&self) -> String {
        let Arguments { cargo, harness } = &self.arguments;
        Command::new(["cargo", "test"])
            .args(cargo)
            .args((!harness.is_empty()).then_some("--"))
            .args(harness)
            .line()
    }

    fn needs(&self) -> Needs {
        self.needs.clone()
    }

    fn tools(&self) -> BTreeMap<String, String> {
        self.installation.tools()
    }

    fn covers(&self, subfolder: &str) -> bool {
        !self
            .independent
            .iter()
            .any(|workspace| workspace == subfolder)
    }

    fn owns(&self, test: &str) -> bool {
        test.contains(".rs::") || test.ends_with(".rs") || output::is_doc_test(test)
    }

    fn build(&self, shell: &Shell<'_>, _changed: &[String]) -> Result<Option<Report>> {
        Ok(Some(self.compile(shell, &self.arguments.cargo)?.report))
    }

    fn test(&self, shell: &Shell<'_>, selection: &Selection) -> Result<Report> {
        let Arguments { cargo, harness } = self.narrowed(shell, selection)?;
        let compiled = self.compile(shell, &cargo)?;
        if compiled.report.is_blocked() {
            return Ok(compiled.report);
        }
        let command = self
            .cargo(shell, "test")
            .args(cargo)
            .args(["--no-fail-fast", "--"])
            .args(harness);
        Ok(output::read(
            shell,
            &shell.run(command)?,
            &compiled.programs,
        ))
    }

    fn dependents(&self, shell: &Shell<'_>, changed: &[String]) -> Result<Option<Vec<String>>> {
        let members = self.members(shell)?.filter(|_| !self.chosen_by_user);
        Ok(members.and_then(|members| members.dependents(changed)))
    }
}
