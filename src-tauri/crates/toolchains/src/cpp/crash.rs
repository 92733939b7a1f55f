//! Why and where a test program failed, when no framework says so.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use darner_domain::{Failure, Frame, Result, pattern};
use darner_sandbox::{Command, Shell};

use super::ctest::{Ending, Status};
use super::files::frame;

/// The types of errors, until a trace gives the real ones.
pub(super) const EXCEPTION: &str = "exception";
pub(super) const SIGNAL: &str = "signal";
const ASSERTION: &str = "assertion";

const MOST_LINES: usize = 40;

pattern!(ASSERT = r"(?m)^(?:\S+: )?(\S[^:\n]*):(\d+): .*Assertion [`'](.*)' failed");
pattern!(
    TERMINATE = r"terminate called after throwing an instance of '.*'(?:\n +what\(\): +(.*))?"
);
pattern!(SANITIZER = r"(?m)(?:ERROR|WARNING): (\w+Sanitizer): (.*?)(?: on .*| \(pid.*)?$");
pattern!(SANITIZER_FRAME = r"(?m)^ +#\d+ (?:0x\w+ in )?(.+?) (\S+?):(\d+)(?::\d+)?(?: \(.*\))?$");
// As Unity, CMocka, doctest and most macros of a project's own have it.
pattern!(
    PLACED =
        r"(?m)^.*?([^\s:(\[]+\.(?:[ch]|[ch]pp|cc|cxx))[:(](\d+)\)?:? *(.*(?i:\bfail|\berror\b).*)$"
);

/// Runs each failure's case, with the variables that it is given for the failure's number.
type Rerun<'a> = &'a dyn Fn(&dyn Fn(usize) -> Vec<String>) -> Result<()>;

pub(super) fn is_from_a_sanitizer(output: &str) -> bool {
    SANITIZER.is_match(output)
}

pub(super) fn failure(ending: &Ending) -> Failure {
    if ending.status == Status::Hung {
        return Failure::default().into_hang();
    }
    let (output, reason) = (&ending.output, &ending.reason);
    let lines = Vec::from_iter(output.lines().filter(|it| !it.trim().is_empty()));
    let mut frames = Vec::new();
    let (error_type, message) = if ending.status == Status::TimedOut {
        (
            Some("Timeout"),
            "The test ran past CTest's time limit.".to_owned(),
        )
    } else if let Some(found) = SANITIZER.captures(output) {
        let first_stack = output[found.get_match().end()..]
            .split("\n\n")
            .find(|it| it.contains(" #0 "));
        for found in SANITIZER_FRAME.captures_iter(first_stack.unwrap_or_default()) {
            let (_, [function, file, line]) = found.extract();
            frames.extend(named_frame(function, file, line));
        }
        (found.get(1).map(|it| it.as_str()), found[2].to_owned())
    } else if let Some(found) = ASSERT.captures(output) {
        frames.extend(frame(&found[1], &found[2]));
        (Some(ASSERTION), format!("`{}` does not hold", &found[3]))
    } else if let Some(found) = TERMINATE.captures(output) {
        (
            Some(EXCEPTION),
            found.get(1).map_or("", |it| it.as_str()).to_owned(),
        )
    } else if ending.status == Status::Crashed {
        (Some(SIGNAL), format!("The program crashed ({reason})."))
    } else if ending.status == Status::Passed {
        (
            None,
            "The test program ended before it reported a result.".to_owned(),
        )
    } else if let Some(found) = PLACED.captures(output) {
        frames.extend(frame(&found[1], &found[2]));
        (None, found[3].to_owned())
    } else {
        let last = lines.last().map(|it| format!(" Its last line: {it}"));
        (
            None,
            format!("CTest says: {reason}.{}", last.unwrap_or_default()),
        )
    };
    Failure {
        error_type: error_type.map(str::to_owned),
        output: match output.find("Sanitizer") {
            Some(_) => output.clone(),
            None => lines[lines.len().saturating_sub(MOST_LINES)..].join("\n"),
        },
        message,
        frames,
        ..Failure::default()
    }
}

pub(super) fn lacks_a_trace(failure: &Failure) -> bool {
    let kind = failure.error_type.as_deref();
    kind.is_some_and(|it| [EXCEPTION, SIGNAL, ASSERTION].contains(&it))
}

/// It needs glibc and `addr2line`. Without them, the failures stay as they are.
pub(super) fn add_traces(
    shell: &Shell<'_>,
    failures: Vec<&mut Failure>,
    rerun: Rerun<'_>,
) -> Result<()> {
    if failures.is_empty() || !cfg!(target_os = "linux") {
        return Ok(());
    }
    let (source, library) = (
        shell.provide("cmake/trace.c", include_str!("trace.c"))?,
        shell.report_path("trace.so"),
    );
    let compile = Command::new([
        "cc", "-w", "-shared", "-fPIC", "-o", &library, &source, "-ldl",
    ]);
    if !shell.run(compile)?.succeeded() {
        return Ok(());
    }
    let name = |number: usize| format!("trace-{number}");
    rerun(&|number| {
        vec![
            format!("LD_PRELOAD={library}"),
            format!("DARNER_TRACE={}", shell.report_path(&name(number))),
            "ASAN_OPTIONS=verify_asan_link_order=0".to_owned(),
        ]
    })?;
    let traces = (0..failures.len()).map(|it| Ok(shell.take_reports(&name(it))?.concat()));
    let traces = traces.collect::<Result<Vec<_>>>()?;
    let places = places(shell, &traces)?;
    for (failure, trace) in failures.into_iter().zip(&traces) {
        let known = trace.lines().filter_map(|it| places.get(it));
        let frames = Vec::from_iter(known.flatten().cloned());
        let Some(kind) = trace.lines().next().filter(|_| !frames.is_empty()) else {
            continue;
        };
        // An exception that nothing catches ends in a signal too.
        let expected = if kind.starts_with("SIG") {
            SIGNAL
        } else {
            EXCEPTION
        };
        if failure.error_type.as_deref() == Some(expected) {
            failure.error_type = Some(kind.to_owned());
        }
        failure.frames = frames;
    }
    Ok(())
}

/// The frames for each line of the traces. One address has several where code was inlined.
fn places(shell: &Shell<'_>, traces: &[String]) -> Result<BTreeMap<String, Vec<Frame>>> {
    let mut offsets = BTreeMap::<_, BTreeSet<_>>::new();
    let lines = traces.iter().flat_map(|it| it.lines().skip(1));
    for (offset, file) in lines.filter_map(|it| it.split_once(' ')) {
        if Path::new(file).starts_with(shell.root()) {
            offsets.entry(file).or_default().insert(offset);
        }
    }
    let mut places = BTreeMap::new();
    for (file, offsets) in offsets {
        let command = Command::new(["addr2line", "-afiC", "-e", file]).args(offsets);
        let answer = format!("\n{}", shell.run(command.capture())?.captured);
        for block in answer.split("\n0x").skip(1) {
            let lines = Vec::from_iter(block.lines());
            let frames = lines[1..].chunks_exact(2).filter_map(|it| {
                let (file, line) = it[1].split(" (discriminator").next()?.rsplit_once(':')?;
                named_frame(it[0], file, line)
            });
            let offset = lines[0].trim_start_matches('0');
            places.insert(format!("{offset} {file}"), frames.collect());
        }
    }
    Ok(places)
}

/// `function` is a whole signature, such as `shop::Cart::total(int) const`.
fn named_frame(function: &str, file: &str, line: &str) -> Option<Frame> {
    let name = function.replace("(anonymous namespace)", "");
    let name = name.split(['(', '<']).next()?.rsplit([':', ' ']).next()?;
    Some(Frame {
        function: Some(name.to_owned()),
        ..frame(file, line)?
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_programs_last_words_give_the_error_and_its_place() {
        let leak = "==7==ERROR: LeakSanitizer: detected memory leaks\n\nDirect leak of 4 byte(s):\n    \
                    #0 0x7f in malloc (/usr/lib/libasan.so+0x1)\n    #1 0x55 in shop::Cart::add(int) /r/a.cc:9\n\n";
        for (output, headline, line) in [
            (
                "t: /r/t.c:5: int a::f(): Assertion `fee(50) == 0' failed.",
                "assertion: `fee(50) == 0` does not hold",
                Some(5),
            ),
            (
                "/r/t.c:3:test_a:PASS\n/r/t.c:8:test_b:FAIL: Expected 0 Was 5",
                "test_b:FAIL: Expected 0 Was 5",
                Some(8),
            ),
            (leak, "LeakSanitizer: detected memory leaks", Some(9)),
            ("no\n", "CTest says: Failed. Its last line: no", None),
        ] {
            let failure = failure(&Ending {
                status: Status::Failed,
                reason: "Failed".to_owned(),
                output: output.to_owned(),
                seconds: 0.0,
            });
            assert_eq!(failure.headline(), headline);
            assert_eq!(failure.frames.first().map(|it| it.line), line);
        }
    }
}
