//! Failed tests as Maven, Gradle and JUnit's console launcher print them.

use darner_domain::{Failure, pattern};

use super::{Block, Format, Found, failed_test, named, never};
use crate::test_report::method_id;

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

/// The tests that passed on a rerun.
pub(super) static SUREFIRE_FLAKES: Format = Format {
    opens: r"^\[WARNING\] Flakes:$",
    continues: |_, line| {
        !pattern!(r"Tests run: |^\[ERROR\] (?:Failures|Errors):|BUILD ").is_match(line)
    },
    read: |block| {
        let names = pattern!(r"(?m)^\[WARNING\] (\S.*)$").captures_iter(block.body());
        names.map(|it| Found::Flaky(surefire_id(&it[1]))).collect()
    },
};

/// The classes that were running when the JVM died.
pub(super) static SUREFIRE_CRASHED: Format = Format {
    opens: r"^\[ERROR\] Crashed tests:$",
    continues: |_, line| pattern!(r"^\[ERROR\] [\w.$]+$").is_match(line),
    read: |block| {
        let classes = block
            .body()
            .lines()
            .map(|it| it.trim_start_matches("[ERROR] "));
        let crashed = |class| Found::Named(failed_test(class, "The JVM ended during this test."));
        classes.map(crashed).collect()
    },
};

/// An entry of the console launcher's list of failures.
pub(super) static LAUNCHER: Format = Format {
    opens: r"^    (?:Method|Class)Source \[className = '",
    continues: |block, line| {
        let has_frames = block.last_line().starts_with("       ");
        line.starts_with("    ") || !has_frames && !line.starts_with("Test run finished")
    },
    read: |block| {
        let names = pattern!(r"(?:class|method)Name = '([^']*)'").captures_iter(block.first_line());
        let test = Vec::from_iter(names.map(|it| it[1].to_owned())).join("::");
        // Its frames have no "at".
        let report = pattern!(r"(?m)^ +([^\s(]+\([^()]*\))$").replace_all(block.body(), "\tat $1");
        let report = report.trim_start().trim_start_matches("=> ");
        vec![Found::Failure(failed_test(&test, report))]
    },
};

/// With `--details testfeed`.
pub(super) static LAUNCHER_FEED: Format = Format {
    opens: r"^[^ >].* > .+ :: FAILED$",
    continues: |_, line| line.starts_with('\t'),
    read: |block| {
        let path = block.first_line().trim_end_matches(" :: FAILED");
        let names = Vec::from_iter(path.trim_end_matches("()").split(" > ").skip(1));
        vec![Found::Failure(failed_test(&names.join("::"), block.body()))]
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
    vec![Found::Failure(failed_test(
        &surefire_id(name),
        block.body(),
    ))]
}

/// Before version 3 the class follows in brackets.
fn surefire_id(name: &str) -> String {
    let method_first = pattern!(r"^(?:[\w.$]+\.)?([^.(]+)\(([\w.$]+\.[A-Z][\w$]*)\)$");
    match method_first
        .captures(name)
        .filter(|it| !it[2].starts_with("java."))
    {
        Some(found) => format!("{}::{}", &found[2], &found[1]),
        None => method_id(name),
    }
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
