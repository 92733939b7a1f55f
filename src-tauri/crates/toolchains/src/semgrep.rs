//! Semgrep with a repository's own rules, for a package of any ecosystem.

use darner_domain::{Failure, Result, Severity};
use darner_sandbox::{Command, Needs, Shell};
use serde::Deserialize;

use crate::adapter::{Analyser, cannot_start};
use crate::python::Program;
use crate::site::Site;

/// Files and folders of rules.
const RULES: [&str; 8] = [
    ".semgrep.yml",
    ".semgrep.yaml",
    "semgrep.yml",
    "semgrep.yaml",
    ".semgrep/",
    ".semgrep-rules/",
    "semgrep-rules/",
    "semgrep/",
];

/// `--experimental` selects the native front end. The Python one takes seconds to start, and in
/// 1.190 it finds nothing with rules from a hidden folder.
const ARGUMENTS: [&str; 7] = [
    "scan",
    "--experimental",
    "--metrics=off",
    "--disable-version-check",
    "--no-git-ignore",
    "--json",
    "--quiet",
];

pub(crate) struct Semgrep {
    program: Option<Program>,
    /// Relative to the repository's root.
    rules: Vec<String>,
}

impl Semgrep {
    /// `None` unless the package, or a folder above it, has rules.
    pub(crate) fn detect(site: &Site<'_>) -> Option<Self> {
        let places = site
            .upwards()
            .flat_map(|folder| RULES.map(|name| format!("{folder}{name}")));
        let holds_rules = |place: &String| {
            let mut inside = site.paths.iter().filter(|path| path.starts_with(place));
            inside.any(|path| path.ends_with(".yml") || path.ends_with(".yaml"))
        };
        let rules: Vec<_> = places.filter(holds_rules).collect();
        (!rules.is_empty()).then(|| Self {
            program: Program::find(site, "semgrep"),
            rules,
        })
    }

    pub(crate) fn needs(&self) -> Needs {
        self.program
            .as_ref()
            .map(Program::needs)
            .unwrap_or_default()
    }

    pub(crate) fn version(&self) -> Option<String> {
        self.program.as_ref().map(Program::version)
    }
}

impl Analyser for Semgrep {
    fn name(&self) -> &str {
        "semgrep"
    }

    fn missing(&self) -> Option<String> {
        let advice = "Put it on PATH, for example with `pipx install semgrep`.";
        self.program.is_none().then(|| advice.to_owned())
    }

    fn alerts(&self, shell: &Shell<'_>) -> Result<Vec<Failure>> {
        // A rule's id holds the path to its file, so it starts where CI does: at the root.
        let [root, folder] = [shell.root(), &shell.folder()].map(|it| it.display().to_string());
        let rules = self.rules.iter();
        let command = Command::new(["sh", "-c", "cd \"$0\" && exec \"$@\"", &root])
            .args(self.program.as_ref().map(Program::path))
            .args(ARGUMENTS)
            .args(rules.map(|rules| format!("--config={}", rules.trim_end_matches('/'))))
            .args([folder]);
        let finished = shell.run(command.capture())?;
        let failed = |cause: &str| {
            let next_step = "Run `semgrep scan` with the repository's rules to see why.";
            cannot_start(format!("Semgrep failed: {cause}"), next_step)
        };
        let scan: Scan =
            serde_json::from_str(&finished.captured).map_err(|_| failed(&finished.last_words()))?;
        // It reports a broken rule and still exits with 0.
        if let Some(problem) = scan.errors.iter().find(|it| it.level == "error") {
            return Err(failed(&problem.message));
        } else if !finished.succeeded() {
            return Err(failed(&finished.last_words()));
        }
        let open = scan.results.into_iter().filter(|it| !it.extra.is_ignored);
        let unread = scan.errors.into_iter().filter_map(Problem::into_alert);
        let alerts = open.map(Match::into_alert).chain(unread).map(|mut alert| {
            let path = alert.file.map(|file| shell.root().join(file));
            alert.file = path.map(|path| path.display().to_string());
            shell.localize(alert)
        });
        Ok(alerts.collect())
    }
}

#[derive(Deserialize)]
struct Scan {
    results: Vec<Match>,
    errors: Vec<Problem>,
}

#[derive(Deserialize)]
struct Match {
    check_id: String,
    path: String,
    start: Position,
    extra: Details,
}

#[derive(Deserialize)]
struct Position {
    line: u32,
}

#[derive(Deserialize)]
struct Details {
    message: String,
    severity: String,
    #[serde(default)]
    is_ignored: bool,
}

#[derive(Deserialize)]
struct Problem {
    level: String,
    #[serde(default)]
    message: String,
    path: Option<String>,
}

impl Match {
    fn into_alert(self) -> Failure {
        Failure {
            file: Some(self.path),
            line: Some(self.start.line),
            // As the usual front end spells it, in the reports that CI keeps.
            error_type: Some(self.check_id.trim_start_matches('.').to_owned()),
            message: self.extra.message,
            severity: Some(match self.extra.severity.as_str() {
                "ERROR" | "HIGH" | "CRITICAL" => Severity::Error,
                "WARNING" | "MEDIUM" => Severity::Warning,
                _ => Severity::Note,
            }),
            ..Failure::default()
        }
    }
}

impl Problem {
    /// A file that could not be parsed, or took too long, may hide an alert of any severity.
    fn into_alert(self) -> Option<Failure> {
        Some(Failure {
            file: Some(self.path?),
            line: Some(1),
            error_type: Some("not-scanned".to_owned()),
            message: self.message,
            severity: Some(Severity::Error),
            ..Failure::default()
        })
    }
}
