//! Traces of the JVM, Node and .NET, which are known by their frames, below the error.

use darner_domain::{Failure, FailureKind, pattern};

use super::{Block, Format, Found, as_build_error, traced};

pub(super) static STACK: Format = Format {
    opens: r"^\s+at (?:[^ (]+\((?:[^ ()]+\.(?:java|kt|scala|groovy):[0-9]+|Native Method|Unknown Source|<generated>)\)|.+:[0-9]+:[0-9]+\)?(?: \{)?$|.+ \((?:<anonymous>|native)\)$|.+\) in .+:line [0-9]+$)",
    continues,
    read,
};

/// Lines of a cause's message, before its frames.
const LONGEST_MESSAGE: usize = 6;

fn continues(block: &Block, line: &str) -> bool {
    let is_frame = |line: &str| pattern!(r"^\s+(?:at |\.\.\. \d+ )").is_match(line);
    let mut since_frames = block
        .text
        .rsplit('\n')
        .take(LONGEST_MESSAGE)
        .take_while(|line| !is_frame(line));
    let is_in_a_message = since_frames.any(|line| line.starts_with("Caused by: "));
    let is_in_properties = || block.text.ends_with(" {") || block.text.contains(" {\n");
    is_frame(line) && block.last_line() != "}"
        || pattern!(r"^\s*(?:Caused by|Suppressed): ").is_match(line)
        || is_in_a_message
        || (line.starts_with(' ') || line == "}") && block.last_line() != "}" && is_in_properties()
}

fn read(block: &Block) -> Vec<Found> {
    let error = pattern!(
        r"(?m)(?:^|[\s\[])((?:[a-zA-Z][\w$]*\.)*(?:[A-Z][\w$]*)?(?:Exception|Error|Throwable|Failure)[\w$]*)(?: \[\w+\])?(?:: ?(.*))?$"
    );
    let heading = block.before.iter().rposition(|line| error.is_match(line));
    let heading = heading.unwrap_or(block.before.len().saturating_sub(1));
    let text = format!("{}\n{}", block.before[heading..].join("\n"), block.text);
    let cause = pattern!(r"(?m)^Caused by:|^ +\[cause\]:")
        .split(&text)
        .last()
        .unwrap_or(&text);
    let first_line = cause.lines().next().unwrap_or_default();
    let said = error.captures(first_line);
    let message = said
        .as_ref()
        .map(|said| said.get(2).map_or("", |it| it.as_str()));
    let mut crash = Failure {
        error_type: said.as_ref().map(|said| said[1].to_owned()),
        message: message.unwrap_or(first_line).trim().to_owned(),
        ..traced(FailureKind::Crash, &text)
    };
    // Node quotes the place of a file that does not parse, which is in no frame.
    let quoted = pattern!(r"^(?:file://)?(.+\.[cm]?[jt]sx?):(\d+)$");
    let place = block.before[..heading]
        .iter()
        .rev()
        .find_map(|line| quoted.captures(line));
    if let Some(place) = place.filter(|_| crash.frames.is_empty()) {
        (crash.file, crash.line) = (Some(place[1].to_owned()), place[2].parse().ok());
        if crash.error_type.as_deref() == Some("SyntaxError") {
            crash = as_build_error(crash, "");
        }
    }
    let is_a_warning = crash.error_type.is_none() && first_line.contains("Warning: ");
    match is_a_warning || crash.file.is_none() && crash.error_type.is_none() {
        true => Vec::new(),
        false => vec![Found::Failure(crash)],
    }
}
