//! Compilers and analysers that give a place and a message. A compiler's warnings are no defects.

use std::sync::LazyLock;

use darner_domain::{Failure, FailureKind, Severity, pattern};
use regex::{Captures, Regex};

use super::{Block, Format, Found};
use crate::uri;

/// The layout of rustc, which clippy and ruff share: a message, and below it an arrow to the place.
pub(super) static POINTED: Format = Format {
    opens: r"^ *--> .+:[0-9]+:[0-9]+$",
    continues: |_, line| pattern!(r"^[ \d]*(?:[|=+~-]|:::|\.\.\.)|^(?:help|note)").is_match(line),
    read: |block| pointed(block).map(Found::Failure).into_iter().collect(),
};

pub(super) static ONE_LINE: Format = Format {
    opens: concat!(
        r"^(?:\[(?:ERROR|WARN)\] |e: |vet: )?[^ \t].*\.[a-z+]{1,5}(?::[0-9]+)*(?::[0-9]+|\([0-9,]+\))",
        r"(?:: (?:fatal )?error| - error |: [A-Z]{1,5}[0-9]{3,4}:? |: \[[A-Z]+[0-9]+\] |: (?:SyntaxError|invalid-syntax): )",
        r"|(?:: undefined reference to|: multiple definition of) [`'‘]",
        r"|^\[(?:ERROR|WARN)\] .+\.(?:java|kt):[\[0-9]|^e: .+\.kts?:|^(?:vet: )?[^ \t]+\.go:[0-9]+:[0-9]+: ",
    ),
    // `mypy --pretty` wraps its lines.
    continues: |block, line| {
        let is_unfinished = block.text.contains(".py:") && !block.text.ends_with(']');
        is_unfinished
            && block.body().is_empty()
            && pattern!(r"^(?:[^:]*[^: ]  )?\[[a-z-]+\]$").is_match(line)
    },
    read: |block| {
        let line = block.text.replace("\n[", "  [").replace('\n', " ");
        one_line(&line).map(Found::Failure).into_iter().collect()
    },
};

/// With the analyser, or `None` for a compiler. The first that matches counts.
const LAYOUTS: [(Option<&str>, &str); 15] = [
    (
        Some("mypy"),
        r"^(?<file>.+?\.pyi?):(?<line>\d+)(?::\d+)*: error: (?<message>.*?)(?:  \[(?<code>[\w-]+)\])?$",
    ),
    (
        Some("pylint"),
        r"^(?<file>.+?\.pyi?):(?<line>\d+):\d+: (?<code>[A-Z]\d{4}): (?<message>.*)",
    ),
    (
        Some("ruff"),
        r"^(?<file>.+?\.(?:pyi?|ipynb)):(?<line>\d+):\d+: (?<code>[A-Z]+\d+) (?:\[\*\] )?(?<message>.*)",
    ),
    (
        Some("ruff"),
        r"^(?<file>.+?\.pyi?):(?<line>\d+): \[(?<code>[A-Z]+\d+)\] (?<message>.*)",
    ),
    (
        None,
        r"^(?:\S*ld: )?(?<file>.+?):(?:(?<line>\d+)|\(\S+\))(?::\(\S+\))?: (?<message>(?:undefined reference to|multiple definition of) .*)",
    ),
    (
        None,
        r"^(?<file>.+?\.pyi?):(?<line>\d+):\d+: (?<code>SyntaxError|invalid-syntax): (?<message>.*)",
    ),
    (
        None,
        r"^(?<file>.+?)(?:\(|:)(?<line>\d+)[,:\d]*(?:\):| -) error (?<code>[A-Z]+\d+): (?<message>.*)",
    ),
    (
        None,
        r"^\[ERROR\] (?<file>.+?\.(?:java|kt)):\[(?<line>\d+)(?:,\d+)?\] (?:error: )?(?<message>.*)",
    ),
    (
        Some("checkstyle"),
        r"^\[(?:ERROR|WARN)\] (?<file>.+?\.java):(?<line>\d+)(?::\d+)?: (?<message>.*) \[(?<code>\w+)\]$",
    ),
    (
        None,
        r"^e: (?<file>.+?\.kts?):(?: \()?(?<line>\d+)(?::\d+|, \d+\):) (?<message>.*)",
    ),
    (
        None,
        r"^(?:\[ERROR\] )?(?<file>.+?\.[a-z+]+):(?<line>\d+)(?::\d+)?: (?:fatal )?error: (?<message>.*)",
    ),
    (
        None,
        r"^vet: (?<file>\S+\.go):(?<line>\d+):\d+: (?<message>.*)",
    ),
    (
        Some("golangci-lint"),
        r"^(?<file>\S+\.go):(?<line>\d+):\d+: (?<message>.*) \((?<code>(?:[a-z]{4,}|[A-Z]{1,2}\d{4}))\)$",
    ),
    (
        Some("go vet"),
        concat!(
            r"^(?<file>\S+\.go):(?<line>\d+):\d+: (?<message>.*(?:format %|formatting directive|(?:[Pp]rint|Error|Fatal|Log|Skip|Panic)\w* (?:call|arg)",
            r"|non-constant format|unreachable code|self-assignment|(?:passes|copies) lock|struct field tag|unkeyed fields|cancel function",
            r"|call not used|(?:redundant|suspect) (?:or|and)|loop variable|should have signature|possible misuse|before checking for errors",
            r"|argument to errors\.As|non-test goroutine|misuse of unbuffered|too small for shift|yields a string of one rune|passes non-pointer",
            r"|append with no values|is always (?:true|false)|malformed name|json tag|to atomic value|should be 2006|is not deferred|WaitGroup\.Add called).*)",
        ),
    ),
    (None, r"^(?<file>\S+\.go):(?<line>\d+):\d+: (?<message>.*)"),
];

pub(super) fn one_line(line: &str) -> Option<Failure> {
    static COMPILED: LazyLock<Vec<Regex>> = LazyLock::new(|| {
        LAYOUTS
            .map(|(_, it)| Regex::new(it).expect("the pattern is valid"))
            .into()
    });
    let mut layouts = LAYOUTS.iter().zip(COMPILED.iter());
    layouts.find_map(|((tool, _), layout)| Some(diagnostic(*tool, &layout.captures(line)?, line)))
}

fn pointed(block: &Block) -> Option<Failure> {
    let text = format!("{}\n{}", block.before.last()?, block.text);
    let layout = pattern!(
        r"^(?:(?<level>error|warning)(?:\[(?<code>[\w-]+)\])?:|(?<rule>[A-Z]+\d+|invalid-syntax:)(?: \[\*\])?) (?<message>.*)\n *--> (?<file>.+):(?<line>\d+):\d+"
    );
    let found = layout.captures(&text)?;
    let lint = pattern!(r"rust-clippy/\S*#(\w+)").captures(&text);
    let (tool, code) = match (lint, found.name("rule")) {
        (Some(lint), _) => (Some("clippy"), Some(format!("clippy::{}", &lint[1]))),
        (_, Some(rule)) => (
            Some("ruff"),
            Some(rule.as_str().trim_end_matches(':').to_owned()),
        ),
        _ => (None, None),
    };
    let is_an_error = found
        .name("level")
        .is_some_and(|level| level.as_str() == "error");
    let failure = diagnostic(tool, &found, &text);
    (is_an_error || tool.is_some()).then(|| Failure {
        error_type: code.or(failure.error_type.clone()),
        severity: tool.map(|_| {
            if is_an_error {
                Severity::Error
            } else {
                Severity::Warning
            }
        }),
        ..failure
    })
}

fn diagnostic(tool: Option<&str>, found: &Captures, output: &str) -> Failure {
    let file = &found["file"];
    Failure {
        kind: tool.map_or(FailureKind::BuildError, |_| FailureKind::Finding),
        file: Some(match file.starts_with("file:") {
            true => uri::path_of(file),
            false => file.trim_start_matches("./").to_owned(),
        }),
        line: found
            .name("line")
            .and_then(|line| line.as_str().parse().ok()),
        error_type: found.name("code").map(|code| code.as_str().to_owned()),
        message: found["message"].to_owned(),
        output: tool.map_or(output, |_| &found["message"]).to_owned(),
        tool: tool.map(str::to_owned),
        severity: tool.map(|tool| {
            if tool == "mypy" {
                Severity::Error
            } else {
                Severity::Warning
            }
        }),
        ..Failure::default()
    }
}
