//! One file for each tool, or family of tools, whose text a log can hold.

mod cpp;
mod diagnostics;
mod dotnet;
mod go;
mod javascript;
mod jvm;
mod linters;
mod numbered;
mod playwright;
mod pytest;
mod python;
mod rust;
mod stack;
mod teamcity;

use darner_domain::{Failure, FailureKind, pattern};

use super::signs::Sign;
use crate::trace;

/// A kind of block.
pub(super) struct Format {
    /// Matches its first line. Groups must have no names, as all of these are joined.
    pub(super) opens: &'static str,
    pub(super) continues: fn(&Block, &str) -> bool,
    pub(super) read: fn(&Block) -> Vec<Found>,
}

pub(super) struct Block {
    /// The lines just above it, oldest first.
    pub(super) before: Vec<String>,
    pub(super) text: String,
    /// Where its tool ran, if the log says so.
    pub(super) folder: Option<String>,
}

pub(super) enum Found {
    Failure(Failure),
    /// A test that failed, which another block may describe.
    Named(Failure),
    /// The same, without the parameters that tell its cases apart.
    Summarised(Failure),
    /// What a test printed, which counts only if it is named as failed.
    Printed(Failure),
    /// Where and why a test failed that a later line names.
    Unnamed(Failure),
    /// A file of tests that ended before it reported any, most likely with the latest crash.
    Died(Failure),
    /// The file of the tests that follow.
    Suite(String),
    /// The package of the tests that went before, which has failed.
    Package(String),
    /// A part of a test that failed. The first such part describes the test.
    Subtest(Failure),
    /// A test that failed, which was described under a name that goes on with its failed step.
    WithSteps(Failure),
    /// The tests that failed, which count only if no other block has told of any.
    Recap(Vec<Failure>),
    /// A test that failed earlier in this run has passed on a rerun.
    Flaky(String),
    Passed(String),
    /// The test that has begun; or that it has ended.
    Running(Option<String>),
    /// It is a failure of the running test, or else a crash that no passing test excuses.
    Fatal(Failure),
    /// A line that turned out to say only how the run went.
    Sign(Sign, String),
}

impl Found {
    pub(super) fn in_folder(mut self, folder: Option<&String>) -> Self {
        use Found::*;
        if let Failure(it) | Named(it) | Summarised(it) | Printed(it) | Unnamed(it) | Died(it)
        | Subtest(it) | WithSteps(it) | Fatal(it) = &mut self
        {
            it.folder = it.folder.take().or_else(|| folder.cloned());
        }
        self
    }
}

/// The first that matches a line opens its block.
pub(super) static FORMATS: &[&Format] = &[
    &teamcity::TEST_FAILED,
    &cpp::GOOGLETEST_PROGRESS,
    &cpp::GOOGLETEST_CHECKS,
    &cpp::CATCH2,
    &cpp::CTEST,
    &cpp::CTEST_VERBOSE,
    &cpp::CTEST_LIST,
    &cpp::SANITIZER,
    &cpp::UNDEFINED_BEHAVIOUR,
    &cpp::ASSERT,
    &dotnet::FAILED,
    &dotnet::LOGGED,
    &dotnet::BLAMED,
    &numbered::FAILURES,
    &numbered::PENDING,
    &numbered::COUNTED,
    &numbered::RSPEC_RERUN,
    &numbered::RSPEC_UNLOADED,
    &playwright::FAILURE,
    &playwright::SUMMARY,
    &pytest::TIMEOUT,
    &pytest::SECTION,
    &pytest::HARMLESS,
    &pytest::ONE_LINE_EACH,
    &pytest::RESULT,
    &python::UNITTEST,
    &python::TRACEBACK,
    &rust::CAPTURED,
    &rust::SUCCESSES,
    &rust::FAILURE_LIST,
    &rust::RESULT,
    &rust::FLAKY,
    &rust::PANIC,
    &go::RUNNING,
    &go::RESULT,
    &go::PACKAGE,
    &go::PANIC,
    &jvm::SUREFIRE,
    &jvm::SUREFIRE_RESULT,
    &jvm::SUREFIRE_FLAKES,
    &jvm::SUREFIRE_CRASHED,
    &jvm::LAUNCHER,
    &jvm::LAUNCHER_FEED,
    &jvm::GRADLE,
    &javascript::JEST_SUITE,
    &javascript::JEST,
    &javascript::VITEST,
    &javascript::VITEST_UNHANDLED,
    &javascript::MOCHA,
    &javascript::TAP,
    &javascript::NODE_SPEC,
    &stack::STACK,
    &linters::STYLISH,
    &linters::GROUPED,
    &linters::BANDIT,
    &diagnostics::POINTED,
    &diagnostics::ONE_LINE,
];

/// Whether a block that seemed over goes on. A message of several lines can stand between a
/// traceback and the one that it caused.
pub(super) fn resumes(format: &Format, line: &str) -> bool {
    std::ptr::eq(format, &python::TRACEBACK) && python::is_link(line)
}

impl Block {
    fn first_line(&self) -> &str {
        self.text.lines().next().unwrap_or_default()
    }

    fn last_line(&self) -> &str {
        self.text.rsplit('\n').next().unwrap_or_default()
    }

    /// All but the first line.
    fn body(&self) -> &str {
        self.text.split_once('\n').map_or("", |(_, body)| body)
    }
}

fn never(_: &Block, _: &str) -> bool {
    false
}

fn nothing(_: &Block) -> Vec<Found> {
    Vec::new()
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Placed at its innermost frame that is not a library's.
pub(super) fn traced(kind: FailureKind, text: &str) -> Failure {
    let frames = trace::frames(text);
    let placed = frames
        .iter()
        .find(|frame| !trace::is_library(frame))
        .or(frames.first());
    Failure {
        kind,
        file: placed.map(|frame| frame.file.clone()),
        line: placed.map(|frame| frame.line),
        output: text.trim_matches('\n').to_owned(),
        frames,
        ..Failure::default()
    }
}

/// The type that an error's first line names, if it names one.
fn error_type(line: &str) -> Option<String> {
    let found = pattern!(r"^((?:[\w$]+\.)*[A-Z_][\w$]*)(?: \[\w+\])?(?::(?: |$)|$)")
        .captures(line.trim())?;
    Some(found[1].to_owned())
}

/// A failed test, from text that starts with its error.
fn failed_test(test: &str, text: &str) -> Failure {
    let message = text.lines().map(str::trim).find(|line| !line.is_empty());
    Failure {
        test: Some(test.to_owned()),
        error_type: message.and_then(error_type),
        message: message.unwrap_or_default().to_owned(),
        ..traced(FailureKind::TestFailure, text)
    }
}

fn named(test: &str) -> Found {
    Found::Named(failed_test(test, ""))
}

/// For a file of tests that could not be loaded.
fn as_build_error(failure: Failure, file: &str) -> Failure {
    Failure {
        kind: FailureKind::BuildError,
        test: None,
        file: failure.file.or_else(|| Some(file.to_owned())),
        ..failure
    }
}
