//! Reads what runners print about an error, and names tests.

use std::sync::LazyLock;

use darner_domain::{Failure, FailureKind, Frame, SourceTree, pattern};
use darner_sandbox::Shell;
use regex::Regex;

pattern!(
    THROWN = r"(?m)^[ \t]*(?:Exception during run: )?(?<type>(?:[A-Z]\w*)?(?:Error|Exception))(?: ?\[[^\]\n]+\])?: ?"
);
pattern!(FIRST_FRAME = r"(?m)^\s+at \S");

/// Where node, Babel, esbuild, oxc, swc and TypeScript place code that does not parse or link.
static PLACES: LazyLock<[&Regex; 4]> = LazyLock::new(|| {
    [
        pattern!(r"(?m)^\s*(?:file://)?(?<file>/\S[^:\n]*\.[cm]?[jt]sx?):(?<line>\d+)$"),
        pattern!(r"Error: (?<file>/[^:\n]+): .*\((?<line>\d+):\d+\)"),
        pattern!(r"(?<file>[^\s\[]+\.[cm]?[jt]sx?):(?<line>\d+):\d+(?:: ERROR| - error| ?\])"),
        pattern!(r"(?<file>\S+\.[cm]?tsx?)\((?<line>\d+),\d+\): error"),
    ]
});
// A position in a message would make the same error a new one when lines move.
pattern!(POSITION = r"(?m)^/[^:\n]+: | \(\d+:\d+\)$");

pub(super) fn names_an_error(text: &str) -> bool {
    THROWN.is_match(text)
}

/// A failure from an error's message and stack.
pub(super) fn thrown(shell: &Shell<'_>, text: &str) -> Failure {
    shell.localize(parse(text))
}

/// The same for `file`, which did not load.
pub(super) fn unloaded(shell: &Shell<'_>, file: Option<&str>, text: &str) -> Failure {
    let mut failure = parse(text);
    let place = PLACES.iter().find_map(|pattern| {
        let found = pattern.captures(&failure.output)?;
        Some(Frame {
            file: found["file"].to_owned(),
            line: found["line"].parse().ok()?,
            function: None,
        })
    });
    failure.frames.splice(..0, place);
    failure.message = POSITION.replace_all(&failure.message, "").into_owned();
    let mut failure = shell.localize(failure);
    failure.file = failure.file.or(file.map(|file| shell.relative(file)));
    failure.kind = FailureKind::BuildError;
    failure
}

fn parse(text: &str) -> Failure {
    let output = darner_intake::plain_text(text.as_bytes());
    let error = THROWN.captures(&output);
    let start = error.as_ref().map_or(0, |found| found.get_match().end());
    let rest = output[start..].trim_start();
    let rest = rest
        .strip_prefix("● Test suite failed to run")
        .unwrap_or(rest);
    let end = FIRST_FRAME
        .find(rest)
        .map_or(rest.len(), |frame| frame.start());
    Failure {
        error_type: error.map(|found| found["type"].to_owned()),
        message: rest[..end].trim().to_owned(),
        frames: darner_intake::frames(&output),
        output: output.clone(),
        ..Failure::default()
    }
}

/// `file` is absolute; the id is relative to the package.
pub(super) fn test_id(shell: &Shell<'_>, file: &str, name: &str) -> String {
    let folder = format!("{}/", shell.folder().display());
    let name = steady_name(shell, file, name);
    format!("{}::{name}", file.strip_prefix(&folder).unwrap_or(file))
}

pub(super) fn steady_name(shell: &Shell<'_>, file: &str, name: &str) -> String {
    crate::random_id::steady(name, || shell.tree().text(&shell.relative(file)))
}

/// The file and the name that made an id, without the number of a repeated name.
pub(super) fn parts_of(shell: &Shell<'_>, test: &str) -> Option<(String, String)> {
    pattern!(NUMBER = r" #\d+$");
    let (file, name) = test.split_once("::")?;
    let file = shell.folder().join(file).display().to_string();
    Some((file, NUMBER.replace(name, "").into_owned()))
}
