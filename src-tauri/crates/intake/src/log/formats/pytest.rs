//! pytest, in each of its traceback styles.

use darner_domain::{Failure, FailureKind, pattern};

use super::{
    Block, Format, Found, as_build_error, error_type, failed_test, never, nothing, python, traced,
};
use crate::trace;

const HEADING: &str = r"^_+ [^_ ].* _+$|^_{2,} _[^ ].* _+$";

pub(super) static SECTION: Format = Format {
    opens: HEADING,
    continues: |_, line| !is_banner(line) && !pattern!(HEADING).is_match(line),
    read: section,
};

/// Parts of the report that show tracebacks of tests which did not fail.
pub(super) static HARMLESS: Format = Format {
    opens: r"^=+ (?:PASSES|XFAILURES|XPASSES|warnings summary|rerun test summary info).* =+$",
    continues: |_, line| !is_banner(line),
    read: nothing,
};

/// With `--tb=line` there are no sections, and the summary names the tests in the same order.
pub(super) static ONE_LINE_EACH: Format = Format {
    opens: r"^=+ FAILURES =+$",
    continues: SECTION.continues,
    read: |block| {
        let place = |found: regex::Captures| {
            let (_, [file, line, message]) = found.extract();
            Found::Unnamed(Failure {
                file: Some(file.to_owned()),
                line: line.parse().ok(),
                error_type: type_in(message),
                ..failed_test("", message)
            })
        };
        pattern!(r"(?m)^(\S.*?\.py):(\d+): (.+)$")
            .captures_iter(block.body())
            .map(place)
            .collect()
    },
};

pub(super) static RESULT: Format = Format {
    opens: r"^(?:\[gw[0-9]+\] \[ *[0-9]+%\] )?(?:FAILED|ERROR) [^ ]+\.[a-z]+::|^[^ ]+\.py::.* (?:FAILED|ERROR)(?: +\[ *[0-9]+%\])?$|^SUBFAIL.* [^ ]+\.py::",
    continues: never,
    read: result,
};

/// pytest-timeout's thread prints every stack, and ends the process.
pub(super) static TIMEOUT: Format = Format {
    opens: r"\+{5,} Timeout \+{5,}$",
    continues: |block, line| {
        (block.body().is_empty() || !block.last_line().ends_with("+++++")) && !is_banner(line)
    },
    read: |block| {
        let read = |stack: &str| {
            let failure = traced(FailureKind::TestFailure, stack);
            let own = failure.frames.iter().filter(|it| !trace::is_library(it));
            let mut functions = own.filter_map(|it| it.function.clone());
            Some(Found::Failure(Failure {
                test: Some(functions.rfind(|it| it.starts_with("test"))?),
                message: "The test timed out.".to_owned(),
                ..failure
            }))
        };
        let stacks = pattern!(r"(?m)^~+ Stack of .*$").split(block.body());
        stacks.filter_map(read).collect()
    },
};

/// With `-q`, the last line is no banner.
fn is_banner(line: &str) -> bool {
    pattern!(r"^=+ .* =+$|^(?:[0-9]+ (?:subtests )?[a-z]+,? )+in [0-9.]+s").is_match(line)
}

fn section(block: &Block) -> Vec<Found> {
    let title = block.first_line().trim_matches('_').trim();
    let report = pattern!(r"(?m)^-+ (?:Captured|generated|coverage)")
        .split(block.body())
        .next();
    let Some(mut failure) = described(report.unwrap_or_default()) else {
        return Vec::new();
    };
    block
        .body()
        .trim_matches('\n')
        .clone_into(&mut failure.output);
    if let Some(file) = title.strip_prefix("ERROR collecting ") {
        return vec![Found::Failure(as_build_error(failure, file))];
    }
    let test = pattern!(r"^(?:ERROR at \w+ of |\[doctest\] )").replace(title, "");
    // A subtest adds its message and its variables.
    let subtest = pattern!(r"^([\w.]+(?:\[.*?\])??) (?:\[.*\]|(?:\[.*\] )?\(.*\))$");
    let is_balanced = |name: &str| name.matches('[').count() == name.matches(']').count();
    if let Some(found) = subtest.captures(&test).filter(|it| is_balanced(&it[1])) {
        failure.test = Some(found[1].to_owned());
        return vec![Found::Subtest(failure)];
    }
    failure.test = Some(test.into_owned());
    vec![Found::Failure(failure)]
}

fn described(report: &str) -> Option<Failure> {
    let explanation = pattern!(r"(?m)^E( +\S.*)$");
    // In a chain the first exception is the cause, and its frames come first too.
    let cause = report.split("\nDuring handling of").next()?;
    let cause = cause.split("\nThe above exception was").next()?;
    let lines: Vec<_> = explanation
        .captures_iter(cause)
        .map(|it| it[1].trim().to_owned())
        .collect();
    let raised = pattern!(r"(?m)^\S.*:\d+: ([A-Za-z_]\w*)$").captures(cause);
    if lines.is_empty() && raised.is_none() {
        return python::exception(FailureKind::TestFailure, report);
    }
    let quotes_a_file = lines
        .first()
        .is_some_and(|line| line.starts_with("File \""));
    let lines = &lines[if quotes_a_file { lines.len() - 1 } else { 0 }..];
    let first = lines.first().map(String::as_str).unwrap_or_default();
    Some(Failure {
        error_type: raised.map(|it| it[1].to_owned()).or_else(|| type_in(first)),
        message: lines.join("\n"),
        ..traced(FailureKind::TestFailure, report)
    })
}

fn type_in(message: &str) -> Option<String> {
    error_type(message).or_else(|| {
        message
            .starts_with("assert ")
            .then(|| "AssertionError".to_owned())
    })
}

fn result(block: &Block) -> Vec<Found> {
    // A parameter may hold " - " too, so the brackets are matched first.
    let summary =
        pattern!(r"(?:^|\] )(?:FAILED|ERROR|SUBFAIL.*?) (\S+?::[^\s\[]+(?:\[.*?\])?)(?: - (.*))?$");
    let progress = pattern!(r"^(\S+::.*) (?:FAILED|ERROR)");
    let found = summary
        .captures(&block.text)
        .or_else(|| progress.captures(&block.text));
    let read = found.map(|found| {
        let message = found.get(2).map_or("", |it| it.as_str());
        let (file, name) = found[1].split_once("::").unwrap_or_default();
        let file = file.replace('\\', "/");
        Found::Named(Failure {
            error_type: type_in(message),
            file: Some(file.clone()),
            ..failed_test(&format!("{file}::{name}"), message)
        })
    });
    read.into_iter().collect()
}
