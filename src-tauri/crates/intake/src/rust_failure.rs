//! Why a Rust test failed, from what it printed.

use darner_domain::{Failure, Frame, pattern};

use crate::trace;

pattern!(
    PANIC = r"(?m)thread '(?<thread>.*)'(?: \(\d+\))? panicked at (?<file>.+):(?<line>\d+):\d+:$"
);
pattern!(
    MESSAGE_END = r"(?m)^ *(?:stack backtrace:|note: run with `RUST_BACKTRACE|note: panic did not)"
);
pattern!(NO_PANIC = r"note: test did not panic as expected at (?<file>.+):(?<line>\d+):\d+");
pattern!(
    COMPILE_ERROR =
        r"(?m)^error(?:\[(?<code>\w+)\])?: (?<message>.+)\n *--> (?<file>.+):(?<line>\d+):\d+"
);
pattern!(DOC_TEST = r"^(?<file>.+?) - .*\(line (?<line>\d+)\)$");

#[derive(Default)]
struct Cause {
    error_type: Option<String>,
    message: String,
    place: Option<Frame>,
    frames: Vec<Frame>,
}

pub(crate) fn failure_of(test: &str, output: &str) -> Failure {
    let cause = panic(output)
        .or_else(|| compile_error(output))
        .unwrap_or_else(|| last_words(output));
    // Merged doc tests are compiled from a generated file that nobody can open.
    let place = cause
        .place
        .filter(|place| !place.file.contains("doctest_bundle"));
    let example = DOC_TEST.captures(test).and_then(|it| trace::frame_of(&it));
    // Others panic at a line of the snippet, under the name of the file that holds it. Unlike a
    // line of that file's own code, it is in no frame.
    let is_in_snippet = |place: &Frame| {
        example.as_ref().is_some_and(|it| it.file == place.file)
            && !cause.frames.is_empty()
            && cause.frames.iter().all(trace::is_library)
    };
    let place = place.filter(|place| !is_in_snippet(place)).or(example);
    let mut frames = cause.frames;
    if frames.iter().all(trace::is_library) {
        frames.extend(place.clone());
    }
    Failure {
        line: place.as_ref().map(|place| place.line),
        file: place.map(|place| place.file),
        error_type: cause.error_type,
        message: cause.message,
        test: Some(test.to_owned()),
        frames,
        output: output.trim_matches('\n').to_owned(),
        ..Failure::default()
    }
}

pub(crate) fn has_panic(output: &str) -> bool {
    PANIC.is_match(output)
}

/// Of a test during which its program ended.
pub(crate) fn death_of(test: &str, output: &str) -> Failure {
    let mut failure = failure_of(test, output);
    if !has_panic(output) {
        "The test program ended during this test.".clone_into(&mut failure.message);
    }
    failure
}

/// The last panic of the thread that panicked first. Its earlier ones were caught, and other
/// threads mostly pass this one on.
fn panic(output: &str) -> Option<Cause> {
    let first = PANIC.captures(output)?;
    let panics = PANIC.captures_iter(output);
    let panic = panics.filter(|it| it["thread"] == first["thread"]).last()?;
    let report = PANIC.split(&output[panic.get(0)?.end()..]).next()?;
    Some(Cause {
        error_type: None,
        message: MESSAGE_END.split(report).next()?.trim().to_owned(),
        place: trace::frame_of(&panic),
        frames: trace::rust(report),
    })
}

fn compile_error(output: &str) -> Option<Cause> {
    let error = COMPILE_ERROR.captures(output)?;
    Some(Cause {
        error_type: error.name("code").map(|code| code.as_str().to_owned()),
        message: error["message"].to_owned(),
        place: trace::frame_of(&error),
        frames: Vec::new(),
    })
}

/// A test that returned an error, or that should have panicked.
fn last_words(output: &str) -> Cause {
    let lines = || output.lines().rev().filter(|line| !line.trim().is_empty());
    let message = lines()
        .find(|line| line.starts_with("Error: "))
        .or_else(|| lines().next());
    Cause {
        message: message
            .unwrap_or("The test failed.")
            .trim_start_matches("note: ")
            .to_owned(),
        place: NO_PANIC
            .captures(output)
            .and_then(|it| trace::frame_of(&it)),
        frames: trace::rust(output),
        ..Cause::default()
    }
}
