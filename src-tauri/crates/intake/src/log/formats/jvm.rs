//! Failed tests as Maven and Gradle print them.

use darner_domain::{Failure, pattern};

use super::{Block, Format, Found, failed_test, named, never};

pub(super) static SUREFIRE: Format = Format {
    opens: r"^(?:\[ERROR\] )?[^ ,]+(?:\([^)]*\))?[^,]* Time elapsed: [^<]* <<< (?:FAILURE|ERROR)!$",
    continues: |block, line| {
        let is_past_frames = line.is_empty() && block.last_line().starts_with('\t');
        !is_past_frames
            && !pattern!(r"^\[(?:INFO|ERROR|WARNING)\]|^Results|^Running ").is_match(line)
    },
    read: surefire,
};

/// A line of the summary, which is all there is of a test when the log is cut.
pub(super) static SUREFIRE_RESULT: Format = Format {
    opens: r"^\[ERROR\]   [A-Z][A-Za-z0-9_$]*(?:>[A-Za-z0-9_$]+)?\.[A-Za-z0-9_$]+:[0-9]+[ -]",
    continues: never,
    read: |block| {
        let found =
            pattern!(r"   ([\w$]+)(?:>[\w$]+)?\.([\w$]+):(\d+)\S* ?(.*)").captures(&block.text);
        let read = found.map(|found| {
            let (_, [class, method, line, message]) = found.extract();
            Found::Summarised(Failure {
                file: Some(format!("{}.java", outermost(class))),
                line: line.parse().ok(),
                ..failed_test(
                    &format!("{class}::{method}"),
                    message.trim_start_matches("» "),
                )
            })
        });
        read.into_iter().collect()
    },
};

pub(super) static GRADLE: Format = Format {
    opens: r"^[^ >].* > .+ FAILED$",
    continues: |block, line| {
        line.starts_with("    ") || line.is_empty() && !block.last_line().is_empty()
    },
    read: gradle,
};

fn outermost(class: &str) -> &str {
    class.split('$').next().unwrap_or(class)
}

fn surefire(block: &Block) -> Vec<Found> {
    let name = block
        .first_line()
        .trim_start_matches("[ERROR] ")
        .split(" Time elapsed")
        .next();
    let name = name.unwrap_or_default().trim_end_matches([' ', '-']);
    let method_first = pattern!(r"^([^.(]+)\(([\w.$]+\.[\w$]+)\)$").replace(name, "$2::$1");
    let test = pattern!(r"^([\w.$]+)\.([\w$]+(?:[(\[{].*)?)$").replace(&method_first, "$1::$2");
    vec![Found::Failure(failed_test(&test, block.body()))]
}

fn gradle(block: &Block) -> Vec<Found> {
    let name = block
        .first_line()
        .trim_end_matches(" FAILED")
        .trim_end_matches("()");
    let test = name.replacen(" > ", "::", 1);
    if block.body().trim().is_empty() {
        return vec![named(&test)];
    }
    let mut failure = failed_test(&test, block.body());
    // The short form, which is the default, gives only the test's own line.
    let short = pattern!(r"^(\S+) at (\S+):(\d+)$").captures(&failure.message);
    if let Some((_, [name, file, line])) = short.map(|found| found.extract()) {
        failure.error_type = Some(name.to_owned());
        (failure.file, failure.line) = (Some(file.to_owned()), line.parse().ok());
    }
    vec![Found::Failure(failure)]
}
