//! Whole inputs, through `read`. `samples/runs` holds the output of real tools, with its paths
//! rewritten.

mod analysers;
mod archives;
mod compilers;
mod conclusions;
mod cpp;
mod dotnet;
mod framing;
mod json_lines;
mod limits;
mod passes;
mod paths;
mod redaction;
mod repeats;
mod reports;
mod reruns;
mod test_runners;
mod traces;

use std::io::{Cursor, Write};
use std::path::Path;

use darner_domain::{Failure, FailureKind, Reading};
use zip::write::{SimpleFileOptions, ZipWriter};

const TRACEBACK: &str = "\
Traceback (most recent call last):
  File \"/app/loans.py\", line 5, in fee
    return FEES[kind]
KeyError: 'film'
";
const CRASH: &str = "crash /app/loans.py:5 KeyError";
const PASSED: &str = "==== 3 passed in 0.10s ====\n";

fn sample(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("samples/runs");
    std::fs::read_to_string(folder.join(name)).expect(name)
}

fn reading(input: impl AsRef<[u8]>) -> Reading {
    crate::read(input.as_ref()).unwrap()
}

fn refusal(input: impl AsRef<[u8]>) -> String {
    crate::read(input.as_ref()).unwrap_err().message
}

#[track_caller]
fn only(input: impl AsRef<[u8]>) -> Failure {
    let mut defects = reading(input).defects;
    assert_eq!(defects.len(), 1, "{defects:#?}");
    defects.remove(0).failure
}

/// Each failure as its test or kind, its place and its type.
fn found(input: impl AsRef<[u8]>) -> Vec<String> {
    let defects = reading(input).defects;
    defects.iter().map(|it| brief(&it.failure)).collect()
}

fn brief(failure: &Failure) -> String {
    let what = match failure.kind {
        FailureKind::TestFailure => failure.test.as_deref().unwrap(),
        FailureKind::BuildError => "build",
        FailureKind::Finding => failure.tool.as_deref().unwrap(),
        FailureKind::Crash => "crash",
    };
    let line = failure
        .line
        .map(|line| format!(":{line}"))
        .unwrap_or_default();
    let place = failure.file.as_ref().map(|file| format!("{file}{line}"));
    let parts = [Some(what), place.as_deref(), failure.error_type.as_deref()];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_samples(names: &[&str], expected: &[&str]) {
    for name in names {
        assert_eq!(found(sample(name)), expected, "{name}");
    }
}

fn prefixed(prefix: &str, text: &str) -> String {
    text.lines()
        .map(|line| format!("{prefix}{line}\n"))
        .collect()
}

fn github_step(output: &str, has_failed: bool) -> String {
    let ending = if has_failed {
        "##[error]Process completed with exit code 1.\n"
    } else {
        ""
    };
    let step = format!("##[group]Run make check\n##[endgroup]\n{output}{ending}");
    prefixed("2026-03-01T10:00:00.1234567Z ", &step)
}

fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, text) in files {
        zip.start_file(*name, stored).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}
