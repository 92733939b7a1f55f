//! What `go list` knows of the packages under test.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use darner_domain::{Result, SourceTree, pattern};
use darner_sandbox::{Command, Shell};
use serde::Deserialize;

use super::arguments::Arguments;
use super::compiler;
use crate::adapter::cannot_start;

pattern!(TEST_FUNCTION = r"^func\s+((?:Test|Example|Fuzz)\w*)\s*\(");

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Package {
    pub(super) import_path: String,
    pub(super) dir: PathBuf,
    test_go_files: Vec<String>,
    x_test_go_files: Vec<String>,
    deps: Vec<String>,
}

/// Where each test function is declared: the file, relative to the shell's folder, and the line.
pub(super) type Declarations = BTreeMap<String, (String, u32)>;

impl Package {
    /// Relative to the shell's folder.
    pub(super) fn test_files(&self, shell: &Shell<'_>) -> Vec<String> {
        let folder = self.dir.strip_prefix(shell.folder()).unwrap_or(&self.dir);
        let names = self.test_go_files.iter().chain(&self.x_test_go_files);
        names
            .map(|name| folder.join(name).display().to_string())
            .collect()
    }

    pub(super) fn declarations(&self, shell: &Shell<'_>) -> Declarations {
        let mut declared = Declarations::new();
        for file in self.test_files(shell) {
            let text = shell
                .tree()
                .text(&shell.relative(&file))
                .unwrap_or_default();
            for (line, number) in text.lines().zip(1..) {
                if let Some(found) = TEST_FUNCTION.captures(line) {
                    declared
                        .entry(found[1].to_owned())
                        .or_insert((file.clone(), number));
                }
            }
        }
        declared
    }
}

pub(super) fn list(
    shell: &Shell<'_>,
    arguments: &Arguments,
    flags: &[&str],
) -> Result<Vec<Package>> {
    let command = Command::new(["go", "list", "-e", "-json"])
        .args(flags.iter().copied())
        .args(arguments.loading_flags())
        .args(&arguments.patterns);
    let finished = shell.run(command.capture())?;
    let packages = serde_json::Deserializer::from_str(&finished.captured).into_iter();
    match packages.collect() {
        Ok(packages) if finished.succeeded() => Ok(packages),
        _ => Err(cannot_start(
            compiler::obstacle(shell, &finished.output).unwrap_or(finished.last_words()),
            "Make `go list` run.",
        )),
    }
}

/// Import paths. Unknown for any file but Go source, which a test anywhere may read.
pub(super) fn dependents(
    shell: &Shell<'_>,
    arguments: &Arguments,
    changed: &[String],
) -> Result<Option<Vec<String>>> {
    // With `-test`, the program `P.test` depends on all that the tests of P import.
    let packages = list(shell, arguments, &["-test"]).unwrap_or_default();
    let holder = |path: &String| {
        let file = shell.folder().join(path);
        let folder: &Path = file.parent().filter(|_| path.ends_with(".go"))?;
        let holder = packages.iter().find(|package| package.dir == folder)?;
        Some(holder.import_path.as_str())
    };
    let Some(holders) = changed.iter().map(holder).collect::<Option<BTreeSet<_>>>() else {
        return Ok(None);
    };
    let uses_holder = |package: &&Package| {
        // One that is compiled anew for a test is listed as `P [Q.test]`.
        let mut used = package.deps.iter().filter_map(|it| it.split(' ').next());
        used.any(|dependency| holders.contains(dependency))
    };
    let programs = packages.iter().filter(uses_holder);
    let users = programs.filter_map(|program| program.import_path.strip_suffix(".test"));
    let affected: BTreeSet<_> = users.chain(holders.iter().copied()).collect();
    Ok(Some(affected.into_iter().map(str::to_owned).collect()))
}
