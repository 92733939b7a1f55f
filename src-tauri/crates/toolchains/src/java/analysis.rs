//! PMD and SpotBugs, run through the build's own plugins and so with the project's rules.

use darner_domain::{Failure, Result, Severity, SourceTree, pattern};
use darner_git::Tree;
use darner_sandbox::{Command, Finished, Shell};
use roxmltree::{Document, Node};

use super::sources::Sources;
use crate::adapter::{Analyser, cannot_start};

// A POM names its rule sets in elements without attributes.
pattern!(RULES = r"<ruleset\s|<FindBugsFilter\b");

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Pmd,
    SpotBugs,
}

type Start = dyn Fn(&Shell<'_>) -> Result<Command> + Send + Sync;

pub(super) struct Plugin {
    pub(super) kind: Kind,
    pub(super) missing: Option<String>,
    pub(super) command: Box<Start>,
    /// A glob for the XML files that the command writes.
    pub(super) reports: &'static str,
    /// Why the build failed, from what it printed.
    pub(super) reason: fn(&Finished) -> String,
    pub(super) base: Tree,
}

impl Analyser for Plugin {
    fn name(&self) -> &str {
        match self.kind {
            Kind::Pmd => "pmd",
            Kind::SpotBugs => "spotbugs",
        }
    }

    fn missing(&self) -> Option<String> {
        self.missing.clone()
    }

    fn alerts(&self, shell: &Shell<'_>) -> Result<Vec<Failure>> {
        let failed = |reason: String| {
            cannot_start(
                format!("{} did not finish: {reason}", self.name()),
                "Check that its plugin works in the project's own build.",
            )
        };
        self.restore_rules(shell)?;
        let finished = shell.run((self.command)(shell)?)?;
        let reports = shell.take_written(self.reports)?;
        if !finished.succeeded() {
            return Err(failed((self.reason)(&finished)));
        } else if reports.is_empty() {
            return Err(failed("it wrote no report.".to_owned()));
        }
        let sources = Sources::of(shell);
        let mut alerts = Vec::new();
        for (_, xml) in reports {
            let report = Document::parse(&xml).map_err(|error| failed(error.to_string()))?;
            let found = match self.kind {
                Kind::Pmd => pmd_alerts(&report),
                Kind::SpotBugs => spotbugs_alerts(&report, shell, &sources),
            };
            for alert in found.map_err(failed)? {
                let alert = shell.localize(alert);
                if !alerts.contains(&alert) {
                    alerts.push(alert);
                }
            }
        }
        Ok(alerts)
    }
}

impl Plugin {
    /// Rule sets and filters may have any name, so the gates cannot know them for configuration.
    /// A patch is judged by the base's.
    fn restore_rules(&self, shell: &Shell<'_>) -> Result<()> {
        let changed = self.base.changed_paths(shell.tree())?;
        for path in changed.iter().filter(|path| path.ends_with(".xml")) {
            if let Some(rules) = self.base.text(path).filter(|xml| RULES.is_match(xml)) {
                let original = shell.provide("rules.xml", rules)?;
                let place = shell.root().join(path).display().to_string();
                let restored = shell.run(Command::new(["cp", &original, &place]))?;
                if !restored.succeeded() {
                    return Err(cannot_start(
                        format!("The rules in {path} cannot be restored."),
                        "Change the rules in a patch of their own.",
                    ));
                }
            }
        }
        Ok(())
    }
}

type Alerts = std::result::Result<Vec<Failure>, String>;

fn elements<'a>(node: Node<'a, 'a>, name: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.children()
        .filter(move |child| child.has_tag_name(name))
}

fn pmd_alerts(report: &Document<'_>) -> Alerts {
    let root = report.root_element();
    let mut alerts = Vec::new();
    for file in elements(root, "file") {
        alerts.extend(elements(file, "violation").map(|violation| {
            Failure {
                file: file.attribute("name").map(str::to_owned),
                line: violation
                    .attribute("beginline")
                    .and_then(|line| line.parse().ok()),
                error_type: violation.attribute("rule").map(str::to_owned),
                message: violation.text().unwrap_or_default().trim().to_owned(),
                severity: Some(match violation.attribute("priority") {
                    Some("1" | "2") => Severity::Error,
                    Some("4" | "5") => Severity::Note,
                    _ => Severity::Warning,
                }),
                ..Failure::default()
            }
        }));
    }
    // A file that PMD could not read has no violations, and is not clean.
    match elements(root, "error").next() {
        Some(error) => Err(format!(
            "{}: {}",
            error.attribute("filename").unwrap_or_default(),
            error.attribute("msg").unwrap_or_default()
        )),
        None => Ok(alerts),
    }
}

fn spotbugs_alerts(report: &Document<'_>, shell: &Shell<'_>, sources: &Sources) -> Alerts {
    let root = report.root_element();
    let mut errors = elements(root, "Errors").flat_map(|errors| elements(errors, "Error"));
    if let Some(error) = errors.next() {
        return Err(text_of(error, "ErrorMessage"));
    }
    let source_folder = root.descendants().find(|node| node.has_tag_name("SrcDir"));
    let source_folder = source_folder
        .and_then(|node| node.text())
        .unwrap_or_default();
    let inner = source_folder.strip_prefix(&format!("{}/", shell.folder().display()));
    let module = inner
        .and_then(|inner| inner.split("src/").next())
        .unwrap_or_default();
    let alert = |bug: Node<'_, '_>| {
        let own = || {
            bug.children()
                .filter(|node| node.has_tag_name("SourceLine"))
        };
        let place = own()
            .find(|line| line.attribute("primary") == Some("true"))
            .or_else(|| own().next())
            .or_else(|| {
                bug.descendants()
                    .find(|node| node.has_tag_name("SourceLine"))
            })?;
        let file = sources.find(module, place.attribute("sourcepath")?)?;
        Some(Failure {
            file: Some(shell.root().join(file).display().to_string()),
            line: place
                .attribute("start")
                .map_or(Some(1), |line| line.parse().ok()),
            error_type: bug.attribute("type").map(str::to_owned),
            message: text_of(bug, "LongMessage"),
            severity: Some(match bug.attribute("priority") {
                Some("1") => Severity::Error,
                Some("2") => Severity::Warning,
                _ => Severity::Note,
            }),
            ..Failure::default()
        })
    };
    Ok(elements(root, "BugInstance").filter_map(alert).collect())
}

fn text_of(node: Node<'_, '_>, child: &str) -> String {
    let child = node.children().find(|node| node.has_tag_name(child));
    child
        .and_then(|node| node.text())
        .unwrap_or_default()
        .to_owned()
}
