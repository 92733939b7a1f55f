//! Reads what the go command says while it loads, compiles and vets packages.

use darner_domain::{Failure, FailureKind, Mention, Permission, pattern};
use darner_sandbox::{Finished, Shell};
use regex::Regex;

use crate::report::Report;

pattern!(ERROR = r"(?m)^(?:vet: )?(\S[^:\n]*\.(?:go|s|c|h)):(\d+)(?::\d+)?: (.+(?:\n\t.+)*)");
pattern!(
    NOT_DOWNLOADED = r"(?m)^.*(?:disabled by GOPROXY=off|/cache/download/.*read-only file system|mkdir .*: read-only file system).*$"
);
pattern!(OLD_TOOLCHAIN = r"(?m)^.*requires go >= .*$");
pattern!(
    ABSENT_MODULE =
        r"(?m)^.*(?:replacement directory (.+) does not exist|open (.+)/go\.mod: no such file).*$"
);

/// Of a command that only builds.
pub(super) fn outcome(shell: &Shell<'_>, finished: &Finished) -> Report {
    let mut report = read(shell, &finished.output);
    if !finished.succeeded() && !report.is_blocked() {
        report.incomplete = Some(finished.last_words());
    }
    report
}

pub(super) fn read(shell: &Shell<'_>, output: &str) -> Report {
    if let Some(reason) = obstacle(shell, output) {
        return Report::incomplete(reason);
    }
    let mut report = Report::default();
    for found in ERROR.captures_iter(output) {
        let (said, [file, line, message]) = found.extract();
        let error = Failure {
            kind: FailureKind::BuildError,
            file: Some(shell.relative(file)),
            line: line.parse().ok(),
            message: message.to_owned(),
            output: said.to_owned(),
            ..Failure::default()
        };
        // A package is compiled twice, with and without its tests.
        if !report.errors.contains(&error) {
            report.errors.push(error);
        }
    }
    report
}

/// What the machine lacks, and how to supply it. Go reports these as errors in the code.
pub(super) fn obstacle(shell: &Shell<'_>, output: &str) -> Option<String> {
    let outside = ABSENT_MODULE.captures_iter(output).find_map(|found| {
        let folder = shell.relative(found.get(1).or(found.get(2))?.as_str());
        folder.starts_with('/').then(|| {
            format!(
                "{}\nThat lies outside the repository. {allow} lets the sandbox read it.",
                &found[0],
                allow = Mention::Allow(Permission::Read(folder.as_ref()))
            )
        })
    });
    let advised =
        |problem: &Regex, advice| Some(format!("{}\n{advice}", problem.find(output)?.as_str()));
    outside
        .or_else(|| {
            advised(
                &NOT_DOWNLOADED,
                format!(
                    "A module is not downloaded. Run {prepare} or `go mod download`.",
                    prepare = Mention::Prepare
                ),
            )
        })
        .or_else(|| {
            advised(
                &OLD_TOOLCHAIN,
                format!(
                    "Install that Go, or run {prepare} with GOTOOLCHAIN=auto.",
                    prepare = Mention::Prepare
                ),
            )
        })
}
