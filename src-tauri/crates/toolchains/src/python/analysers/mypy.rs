use std::collections::BTreeSet;

use darner_domain::{Failure, Result, Severity, SourceTree, content_id, pattern};
use darner_sandbox::{Command, Shell};
use darner_syntax::is_test_path;

use super::{Manifest, OwnCode, Start};
use crate::adapter::{Analyser, cannot_start};
use crate::python::PYTHON;
use crate::site::Site;

/// One line for each error, in every version: only recent ones can write JSON.
const FORMAT: [&str; 4] = [
    "--no-pretty",
    "--show-error-codes",
    "--no-color-output",
    "--no-error-summary",
];

pattern!(ERROR = r"(?m)^(.+?):(\d+)(?::\d+)*: error: (.*?)(?:  \[([\w-]+)\])?$");
pattern!(NAMES_TARGETS = r"(?m)^(files|packages|modules)\s*[=:]");

pub(super) struct Mypy {
    pub(super) start: Start,
    pub(super) python: String,
    pub(super) code: OwnCode,
    pub(super) targets: Vec<String>,
}

/// What to check, which is nothing when the settings say it. `None` without settings.
pub(super) fn targets(site: &Site<'_>, manifest: &Manifest) -> Option<Vec<String>> {
    let in_ini = |file| {
        let text = site.text(file)?;
        let section = text.split_once("[mypy]")?.1.split("\n[").next()?;
        Some(NAMES_TARGETS.is_match(section))
    };
    let in_pyproject = || {
        let settings = manifest.get("tool.mypy")?;
        let keys = ["files", "packages", "modules"];
        Some(keys.iter().any(|key| settings.get(key).is_some()))
    };
    let are_named = in_ini("mypy.ini")
        .or_else(|| in_ini(".mypy.ini"))
        .or_else(in_pyproject)
        .or_else(|| in_ini("setup.cfg"))?;
    Some(if are_named { Vec::new() } else { sources(site) })
}

/// Checking the whole folder trips over scripts and tests that share a module's name.
fn sources(site: &Site<'_>) -> Vec<String> {
    let modules = site
        .files()
        .filter(|path| path.ends_with(".py") && !is_test_path(path));
    let tops = modules.filter_map(|path| match path.split_once('/') {
        Some((top, _)) => (top == "src" || site.has(&format!("{top}/__init__.py"))).then_some(top),
        None => (!["setup.py", "noxfile.py"].contains(&path)).then_some(path),
    });
    let tops: BTreeSet<_> = tops.map(|top| format!("./{top}")).collect();
    match tops.is_empty() {
        true => vec![".".to_owned()],
        false => tops.into_iter().collect(),
    }
}

/// The script that starts mypy, and its request.
fn from_the_bases_cache(shell: &Shell<'_>, cache: &str) -> Result<[String; 2]> {
    let (tree, root) = (shell.tree(), shell.root());
    let mut sources = tree.paths();
    sources.retain(|it| PYTHON.is_source(it));
    let request = serde_json::json!({
        "cache": cache,
        "kept": format!("{}/mypy-{}", shell.compiled_folder(), content_id([shell.relative(".")])),
        "date": u32::from_str_radix(&tree.id()[..7], 16).unwrap_or_default(),
        "sources": Vec::from_iter(sources.iter().map(|it| root.join(it).display().to_string())),
    });
    Ok([
        shell.provide("python/darner_mypy.py", include_str!("darner_mypy.py"))?,
        shell.provide("python/mypy.json", request.to_string())?,
    ])
}

impl Analyser for Mypy {
    fn name(&self) -> &str {
        "mypy"
    }

    fn missing(&self) -> Option<String> {
        self.start.clone().err()
    }

    fn alerts(&self, shell: &Shell<'_>) -> Result<Vec<Failure>> {
        let cache = shell.report_path("mypy-cache");
        let command = Command::new([&self.python, "-IS"])
            .args(from_the_bases_cache(shell, &cache)?)
            .args(self.start.iter().flatten())
            .args(FORMAT)
            .args(["--cache-dir", &cache, "--python-executable", &self.python])
            .args(&self.targets)
            .env("MYPYPATH", self.code.import_path(shell).join(":"));
        let finished = shell.run(command)?;
        let errors = ERROR.captures_iter(&finished.output).map(|found| {
            shell.localize(Failure {
                file: Some(found[1].to_owned()),
                line: found[2].parse().ok(),
                message: found[3].to_owned(),
                error_type: Some(found.get(4).map_or("misc", |it| it.as_str()).to_owned()),
                severity: Some(Severity::Error),
                ..Failure::default()
            })
        });
        let alerts: Vec<_> = errors.collect();
        match (finished.code, alerts.is_empty()) {
            (Some(0), true) | (Some(1), false) => Ok(alerts),
            _ => Err(cannot_start(
                format!("mypy failed: {}", finished.last_words()),
                "Run `mypy` to see why, or name what it should check with `files` in its settings.",
            )),
        }
    }
}
