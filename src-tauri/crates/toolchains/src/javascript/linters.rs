//! oxlint and Biome, through the annotations that both write for GitHub, and where any linter runs.

use std::sync::Arc;

use darner_domain::{Failure, FailureKind, Mention, Result, Severity, pattern};
use darner_sandbox::Shell;

use super::installation::Modules;
use super::member::Member;
use super::script::{self, Call};
use super::workspace::Workspace;
use crate::adapter::{Analyser, cannot_start};
use crate::site::Site;
use crate::words::{before_operators, without};

pattern!(ANNOTATION = r"^::(error|warning|notice) (.*?)::(?:\S+:\d+:\d+: )?(.*)$");

/// They would change files, or leave alerts out.
const DROPPED: &str = "--fix --fix-suggestions --fix-dangerously --write --unsafe --apply \
    --apply-unsafe --staged --changed --quiet --silent";
const DROPPED_WITH_VALUE: [&str; 5] = ["-f", "--format", "--reporter", "--max-warnings", "--since"];

pub(super) struct Linter {
    pub(super) name: &'static str,
    pub(super) is_configuration: fn(file_name: &str) -> bool,
    /// For a project whose scripts do not start it.
    pub(super) usual: &'static [&'static str],
}

const ANNOTATING: [(Linter, &str); 2] = [
    (
        Linter {
            name: "oxlint",
            is_configuration: |name| {
                name.starts_with(".oxlintrc") || name.starts_with("oxlint.config.")
            },
            usual: &["oxlint"],
        },
        "--format=github",
    ),
    (
        Linter {
            name: "biome",
            is_configuration: |name| name.trim_start_matches('.').starts_with("biome.json"),
            usual: &["biome", "lint", "."],
        },
        "--reporter=github",
    ),
];

/// The members in which a linter runs, by position, each with its command.
pub(super) type Runs = Vec<(usize, Call)>;

impl Linter {
    pub(super) fn runs(&self, site: &Site<'_>, workspace: &Workspace) -> Runs {
        let is_configured_in = |package: &str| {
            let site = Site { package, ..*site };
            site.files()
                .any(|file| !file.contains('/') && (self.is_configuration)(file))
        };
        let members = workspace.members.iter().enumerate();
        let members = members.filter(|(_, member)| member.folder.starts_with(site.package));
        let runs = members.flat_map(|(position, member)| {
            let is_configured = is_configured_in(&member.folder)
                || member.manifest.has(&format!("{}Config", self.name))
                || member.folder == site.package && site.upwards().any(is_configured_in);
            let mut calls = self.own_calls(member);
            if calls.is_empty() && is_configured {
                calls.push(Call::of(self.usual));
            }
            calls.into_iter().map(move |call| (position, call))
        });
        runs.collect()
    }

    pub(super) fn is_installed(
        &self,
        runs: &Runs,
        workspace: &Workspace,
        modules: &Modules,
    ) -> bool {
        let mut members = runs
            .iter()
            .map(|(position, _)| &workspace.members[*position]);
        members.all(|member| modules.has_program(&member.folder, self.name))
    }

    /// The project's own commands know its folders, extensions and configuration file.
    fn own_calls(&self, member: &Member) -> Vec<Call> {
        let mut found = ["lint", self.name, "check", "test"]
            .into_iter()
            .map(|name| {
                let mut calls = script::calls(&format!("npm run {name}"), &member.manifest);
                calls.retain(|call| {
                    call.program() == self.name && call.words.get(1).is_none_or(|it| it != "format")
                });
                calls
            });
        found.find(|calls| !calls.is_empty()).unwrap_or_default()
    }
}

pub(super) fn is_configuration(name: &str) -> bool {
    ANNOTATING.iter().any(|(it, _)| (it.is_configuration)(name))
}

/// Those that the project uses.
pub(super) fn find(
    site: &Site<'_>,
    workspace: &Arc<Workspace>,
    modules: &Modules,
) -> Vec<Box<dyn Analyser>> {
    let used = ANNOTATING.iter().filter_map(|(linter, format)| {
        let runs = Some(linter.runs(site, workspace)).filter(|it| !it.is_empty())?;
        Some(Box::new(Annotating {
            name: linter.name,
            format,
            is_installed: linter.is_installed(&runs, workspace, modules),
            workspace: Arc::clone(workspace),
            runs,
        }) as Box<dyn Analyser>)
    });
    used.collect()
}

struct Annotating {
    name: &'static str,
    format: &'static str,
    workspace: Arc<Workspace>,
    runs: Runs,
    is_installed: bool,
}

impl Analyser for Annotating {
    fn name(&self) -> &str {
        self.name
    }

    fn missing(&self) -> Option<String> {
        let name = self.name;
        (!self.is_installed).then(|| {
            format!(
                "Add {name} to the project's devDependencies, and install them or run {prepare}.",
                prepare = Mention::Prepare
            )
        })
    }

    fn alerts(&self, shell: &Shell<'_>) -> Result<Vec<Failure>> {
        let (mut alerts, dropped) = (Vec::new(), Vec::from_iter(DROPPED.split_whitespace()));
        for (position, call) in &self.runs {
            let member = &self.workspace.members[*position];
            let mut words = without(before_operators(&call.words), &dropped, &DROPPED_WITH_VALUE);
            words.push(self.format.to_owned());
            let finished = shell.run(member.command(shell, &call.line_with(&words)).capture())?;
            let mut found = Vec::from_iter(finished.captured.lines().filter_map(annotation));
            if !matches!((finished.code, found.len()), (Some(0), _) | (Some(1), 1..)) {
                return Err(cannot_start(
                    format!(
                        "{} failed: {}\n{}",
                        self.name,
                        finished.captured.trim(),
                        finished.last_words()
                    ),
                    format!("Check that `{}` runs in the checkout.", call.shown()),
                ));
            }
            let folder = shell.root().join(&member.folder);
            for file in found.iter_mut().flat_map(|it| &mut it.file) {
                *file = shell.relative(&folder.join(&*file).to_string_lossy());
            }
            // A member's files may also lie in the root's run.
            found.retain(|alert| !alerts.contains(alert));
            alerts.extend(found);
        }
        Ok(alerts)
    }
}

fn annotation(line: &str) -> Option<Failure> {
    let (_, [level, properties, message]) = ANNOTATION.captures(line)?.extract();
    let decoded = |text: &str| {
        let escapes = [
            ("%0A", "\n"),
            ("%0D", ""),
            ("%3A", ":"),
            ("%2C", ","),
            ("%25", "%"),
        ];
        (escapes.iter()).fold(text.to_owned(), |text, (escape, plain)| {
            text.replace(escape, plain)
        })
    };
    let property = |name: &str| {
        let mut pairs = properties.split(',').filter_map(|it| it.split_once('='));
        pairs.find(|it| it.0 == name).map(|it| decoded(it.1))
    };
    Some(Failure {
        kind: FailureKind::Finding,
        file: Some(property("file")?),
        line: Some(
            property("line")
                .and_then(|it| it.parse().ok())
                .unwrap_or(1)
                .max(1),
        ),
        error_type: property("title"),
        severity: Some(match level {
            "error" => Severity::Error,
            "warning" => Severity::Warning,
            _ => Severity::Note,
        }),
        message: decoded(message),
        ..Failure::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_annotation_has_its_rule_and_no_place_in_its_message() {
        let line = "::warning file=a%2Cb.js,line=3,col=9,title=eslint(no-debugger)::a,b.js:3:9: Not allowed%0AHere";
        let alert = annotation(line).unwrap();
        assert_eq!(
            (alert.file.as_deref(), alert.line),
            (Some("a,b.js"), Some(3))
        );
        assert_eq!(alert.error_type.as_deref(), Some("eslint(no-debugger)"));
        assert_eq!(alert.message, "Not allowed\nHere");
        assert_eq!(annotation("Found 1 warning and 0 errors."), None);
    }
}
