//! Build commands, the type check and the syntax check.

use darner_domain::{Failure, FailureKind, Mention, Result, SourceTree, pattern};
use darner_git::Tree;
use darner_sandbox::{Command, Finished, Shell};

use super::failure::{names_an_error, unloaded};
use super::member::Member;
use super::script::Call;
use crate::report::Report;

pattern!(
    DIAGNOSTIC = r"(?m)^(?:(?<file>\S.*?)(?:\((?<line>\d+),\d+\):|:(?<pretty_line>\d+):\d+ -) )?error (?<code>TS\d+): (?<message>.*(?:\n  .*)*)"
);
pattern!(REFERENCES = r#"(?m)^[^/\n]*"references"\s*:\s*\[\s*\{"#);
// Dependencies that let `.js` files hold more than node parses.
pattern!(
    TRANSPILER = r"babel|swc|esbuild|sucrase|flow-|react|solid-js|webpack|parcel|^next$|^vite$"
);

/// Runs a command that tests depend on. The tests still run if it fails, since `tsc` writes its
/// output despite type errors.
pub(super) fn set_up(shell: &Shell<'_>, member: &Member, call: &Call) -> Result<Report> {
    let finished = shell.run(member.command(shell, &call.line()))?;
    Ok(outcome(shell, member, &call.shown(), &finished))
}

pub(super) fn check_types(shell: &Shell<'_>, member: &Member) -> Result<Report> {
    let settings = shell
        .tree()
        .text(&format!("{}tsconfig.json", member.folder));
    let compiler = if member.manifest.uses("vue-tsc") {
        "vue-tsc"
    } else {
        "tsc"
    };
    let line = match REFERENCES.is_match(&settings.unwrap_or_default()) {
        true => format!("{compiler} --build --force --pretty false"),
        false => format!("{compiler} --noEmit --pretty false"),
    };
    let finished = shell.run(member.command(shell, &line))?;
    Ok(outcome(shell, member, &line, &finished))
}

fn outcome(shell: &Shell<'_>, member: &Member, line: &str, finished: &Finished) -> Report {
    let folder = shell.root().join(&member.folder);
    let diagnostics = DIAGNOSTIC
        .captures_iter(&finished.output)
        .map(|found| Failure {
            kind: FailureKind::BuildError,
            file: found
                .name("file")
                .map(|file| shell.relative(&folder.join(file.as_str()).to_string_lossy())),
            line: found
                .name("line")
                .or(found.name("pretty_line"))
                .and_then(|line| line.as_str().parse().ok()),
            error_type: Some(found["code"].to_owned()),
            message: found["message"].to_owned(),
            output: found[0].to_owned(),
            ..Failure::default()
        });
    let mut errors: Vec<_> = diagnostics.collect();
    match finished.code {
        Some(0) => return Report::default(),
        None | Some(126 | 127) => {
            let reason = finished.last_words();
            return Report::incomplete(format!(
                "`{line}` cannot run; {prepare} fetches missing dependencies.\n{reason}",
                prepare = Mention::Prepare
            ));
        }
        _ if !errors.is_empty() => {}
        _ if names_an_error(&finished.output) => {
            errors.push(unloaded(shell, None, &finished.output))
        }
        _ => errors.push(Failure {
            kind: FailureKind::BuildError,
            message: format!("`{line}` fails\n{}", finished.last_words()),
            output: finished.output.clone(),
            ..Failure::default()
        }),
    }
    Report::of_errors(errors)
}

pub(super) fn is_transpiled(member: &Member) -> bool {
    member
        .manifest
        .dependencies()
        .any(|name| TRANSPILER.is_match(name))
}

/// Parses `files` of the repository. One that did not parse in `base` either is passed over: it may
/// be a template, or input for a compiler.
pub(super) fn check_syntax(shell: &Shell<'_>, base: &Tree, files: &[String]) -> Result<Report> {
    let versions: Vec<_> = files
        .iter()
        .map(|file| (file, base.text(file), shell.tree().text(file)))
        .collect();
    let input = shell.provide(
        "javascript/sources.json",
        serde_json::json!(versions).to_string(),
    )?;
    let script = shell.provide("javascript/syntax.cjs", include_str!("syntax.cjs"))?;
    let finished = shell.run(Command::new(["node", &script, &input]).capture())?;
    let Ok(errors) = serde_json::from_str::<Vec<(String, Option<u32>, String)>>(&finished.captured)
    else {
        return Ok(Report::incomplete(finished.last_words()));
    };
    let errors = errors.into_iter().map(|(file, line, message)| Failure {
        kind: FailureKind::BuildError,
        file: Some(file),
        line,
        error_type: Some("SyntaxError".to_owned()),
        message,
        ..Failure::default()
    });
    Ok(Report::of_errors(errors.collect()))
}
