//! Reads cargo's JSON messages.

use std::collections::BTreeMap;
use std::path::Path;

use cargo_metadata::Message;
use cargo_metadata::diagnostic::{Applicability, Diagnostic, DiagnosticLevel, DiagnosticSpan};
use darner_domain::{
    Failure, FailureKind, Mention, Permission, Replacement, SuggestedFix, pattern,
};
use darner_sandbox::{Finished, Shell};

use crate::report::Report;

pattern!(UNREAD_MANIFEST = r"failed to read `(/.+)/Cargo\.toml`");

pub(super) struct Compiled {
    pub(super) report: Report,
    /// The source file of each test program, relative to the package, by the program's name.
    pub(super) programs: BTreeMap<String, String>,
}

impl Compiled {
    pub(super) fn read(shell: &Shell<'_>, finished: &Finished) -> Self {
        let mut report = Report::default();
        let mut programs = BTreeMap::new();
        let mut unplaced = String::new();
        for message in Message::parse_stream(finished.captured.as_bytes()).flatten() {
            match message {
                Message::CompilerArtifact(artifact) if artifact.profile.test => {
                    let source = &artifact.target.src_path;
                    let source = source.strip_prefix(shell.folder()).unwrap_or(source);
                    if artifact.target.is_test() {
                        report.test_files.insert(shell.relative(source.as_str()));
                    }
                    let name = artifact
                        .executable
                        .as_ref()
                        .and_then(|program| program.file_name());
                    programs.extend(name.map(|name| (name.to_owned(), source.to_string())));
                }
                Message::CompilerMessage(said) if said.message.level == DiagnosticLevel::Error => {
                    match failure(shell, &said.message, FailureKind::BuildError) {
                        // A library is compiled twice, with and without its tests.
                        Some(error) if report.errors.contains(&error) => {}
                        Some(error) => {
                            shell.note(&error.output);
                            report.errors.push(error);
                        }
                        None => unplaced.extend(said.message.rendered),
                    }
                }
                _ => {}
            }
        }
        if !finished.succeeded() && report.errors.is_empty() {
            report.incomplete = Some(unplaced + &why_cargo_failed(shell, finished));
        }
        Self { report, programs }
    }
}

pub(super) fn why_cargo_failed(shell: &Shell<'_>, finished: &Finished) -> String {
    let unread = UNREAD_MANIFEST.captures(&finished.output);
    let folder = unread.map(|found| darner_sandbox::normalized(Path::new(&found[1])));
    let said = finished.last_words();
    match folder.filter(|folder| !folder.starts_with(shell.root())) {
        Some(folder) => format!(
            "{said}\nThat lies outside the repository. {allow} lets the sandbox read it.",
            allow = Mention::Allow(Permission::Read(folder.as_ref()))
        ),
        None => said,
    }
}

/// `None` for a message about no line of the project.
pub(super) fn failure(
    shell: &Shell<'_>,
    diagnostic: &Diagnostic,
    kind: FailureKind,
) -> Option<Failure> {
    let primary = diagnostic.spans.iter().find(|span| span.is_primary)?;
    let mut expansions =
        std::iter::successors(Some(primary), |span| Some(&span.expansion.as_ref()?.span));
    let span = expansions.find(|span| !shell.relative(&span.file_name).starts_with('/'))?;
    Some(Failure {
        kind,
        file: Some(shell.relative(&span.file_name)),
        line: u32::try_from(span.line_start).ok(),
        error_type: diagnostic.code.as_ref().map(|code| code.code.clone()),
        message: diagnostic.message.clone(),
        output: diagnostic.rendered.clone().unwrap_or_default(),
        fixes: diagnostic
            .children
            .iter()
            .flat_map(|help| fixes(help, &span.file_name))
            .collect(),
        ..Failure::default()
    })
}

/// The spans of one suggestion belong together, unless they are alternatives for one place.
fn fixes(help: &Diagnostic, file: &str) -> Vec<SuggestedFix> {
    let replacement = |span: &DiagnosticSpan| {
        let text = span.suggested_replacement.clone()?;
        let is_complete = span.suggestion_applicability != Some(Applicability::HasPlaceholders);
        (span.file_name == file && is_complete && !darner_redact::holds_secret(&text)).then_some(
            Replacement {
                start: (span.line_start as u32, span.column_start as u32),
                end: (span.line_end as u32, span.column_end as u32),
                text,
            },
        )
    };
    let all: Vec<_> = help
        .spans
        .iter()
        .map(replacement)
        .collect::<Option<_>>()
        .unwrap_or_default();
    let are_alternatives = all
        .windows(2)
        .any(|pair| (pair[0].start, pair[0].end) == (pair[1].start, pair[1].end));
    let fix = |replacements: &[Replacement]| SuggestedFix {
        description: help.message.clone(),
        replacements: replacements.to_vec(),
    };
    all.chunks(if are_alternatives {
        1
    } else {
        all.len().max(1)
    })
    .map(fix)
    .collect()
}
