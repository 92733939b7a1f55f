//! Python's tracebacks, and unittest's reports of them.

use darner_domain::{Failure, FailureKind, Frame, pattern};
use serde_json::Value;

use super::{Block, Format, Found, as_build_error, traced};
use crate::{trace, variables};

const HEADING: &str = "Traceback (most recent call last):";

pub(super) static TRACEBACK: Format = Format {
    opens: r#"Traceback \(most recent call last\):$|^  File ".+", line [0-9]+(?:, in .+)?$"#,
    continues: continues_traceback,
    read: traceback,
};

pub(super) static UNITTEST: Format = Format {
    opens: r"^(?:FAIL|ERROR): [^ ]+ \([A-Za-z_][^ ]*\.[^ ]+\)",
    continues: |block, line| {
        let is_ruled_off = block.last_line().starts_with("-----");
        match block.body().is_empty() {
            // Between the heading and its rule there can be a line of the test's documentation.
            true => {
                block.before.last().is_none_or(|it| it.starts_with("====="))
                    || line.starts_with("-----")
            }
            false => !(line.starts_with("=====") || is_ruled_off && line.starts_with("Ran ")),
        }
    },
    read: unittest,
};

pub(super) fn is_link(line: &str) -> bool {
    line.starts_with("During handling of") || line.starts_with("The above exception was")
}

fn continues_traceback(block: &Block, line: &str) -> bool {
    let last = block
        .text
        .trim_end()
        .rsplit('\n')
        .next()
        .unwrap_or_default();
    let is_among_frames = last.starts_with(' ') || last.ends_with(HEADING);
    let ends_a_group = last.trim_start().starts_with("+-----")
        && last.ends_with("-----")
        && !last.trim().contains(' ');
    if line.is_empty() {
        !block.last_line().is_empty()
    } else if is_link(last) {
        line.ends_with(HEADING)
    } else if ends_a_group {
        line.trim_start().starts_with(['+', '|']) && !line.ends_with(HEADING)
    } else {
        // Anything else that follows the frames is the exception.
        is_link(line) || is_among_frames && !line.starts_with(HEADING)
    }
}

fn traceback(block: &Block) -> Vec<Found> {
    let members: Vec<_> = pattern!(r"(?m)^ *\+[-+]+ \d+ -+$")
        .split(&block.text)
        .skip(1)
        .collect();
    let mut crashes: Vec<_> = members
        .iter()
        .map(|member| pattern!(r"(?m)^ *\| ?").replace_all(member, ""))
        .filter_map(|member| exception(FailureKind::Crash, &member))
        .filter(|crash| {
            !crash
                .error_type
                .as_ref()
                .is_some_and(|it| it.ends_with("ExceptionGroup"))
        })
        .collect();
    if crashes.is_empty() {
        crashes.extend(exception(
            FailureKind::Crash,
            &pattern!(r"(?m)^ *\| ?").replace_all(&block.text, ""),
        ));
    }
    let classed = |crash: Failure| match crash.error_type.as_deref() {
        Some("KeyboardInterrupt") => None,
        Some("SyntaxError" | "IndentationError" | "TabError") => Some(as_build_error(crash, "")),
        _ => Some(crash),
    };
    crashes
        .into_iter()
        .filter_map(classed)
        .map(Found::Failure)
        .collect()
}

/// The first exception of a chain. `None` for a traceback that is cut off before it.
pub(super) fn exception(kind: FailureKind, text: &str) -> Option<Failure> {
    let mut lines = text
        .lines()
        .skip_while(|line| !line.starts_with("  File \""));
    let raised = lines.find(|line| !line.is_empty() && !line.starts_with(' '))?;
    let name = pattern!(r"^([\w.<>]+)(?:: |:?$)").captures(raised)?;
    let mut failure = Failure {
        error_type: Some(name[1].to_owned()),
        message: raised.to_owned(),
        ..traced(kind, text)
    };
    if kind == FailureKind::Crash {
        let own = failure.frames.iter().enumerate();
        let own = own.filter(|(_, frame)| !trace::is_library(frame));
        failure.variables = variables::kept(own.map(|(at, frame)| (at, locals_of(frame, text))));
    }
    Some(failure).filter(|failure| failure.file.is_some() || text.contains(HEADING))
}

/// With `capture_locals`, they follow the frame's line of code.
fn locals_of(frame: &Frame, text: &str) -> Vec<(String, Value)> {
    let place = format!("{}\", line {},", frame.file, frame.line);
    let below = text.split_once(&place).map_or("", |(_, below)| below);
    let lines = below
        .lines()
        .skip(2)
        .take_while(|it| it.starts_with("    "));
    let read = |line: &str| {
        let (name, value) = line.trim().split_once(" = ")?;
        Some((name.to_owned(), variables::from_repr(value)?))
    };
    lines.filter_map(read).collect()
}

fn unittest(block: &Block) -> Vec<Found> {
    let Some(found) = pattern!(r"^\w+: (\S+) \((\S+?)\)").captures(&block.text) else {
        return Vec::new();
    };
    let (_, [name, place]) = found.extract();
    let Some((_, report)) = block.text.split_once("-----\n") else {
        return Vec::new();
    };
    let report = report.trim_end_matches(['-', '\n']);
    let failure = exception(FailureKind::TestFailure, report)
        .unwrap_or_else(|| super::failed_test(name, report));
    if place.starts_with("unittest.loader.") {
        return vec![Found::Failure(as_build_error(failure, name))];
    }
    // Before Python 3.11 the brackets hold only the class.
    let class = place.strip_suffix(&format!(".{name}")).unwrap_or(place);
    vec![Found::Failure(Failure {
        test: Some(format!("{class}::{name}")),
        ..failure
    })]
}
