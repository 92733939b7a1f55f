//! C and C++: GoogleTest, Catch2, CTest, the sanitizers and `assert`.

use darner_domain::{Failure, FailureKind, Frame, pattern};

use super::{Block, Format, Found, failed_test, named, never, traced};
use crate::log::failures_in;
use crate::trace;

pub(super) static GOOGLETEST_PROGRESS: Format = Format {
    opens: r"^\[ (?:RUN     |      OK| SKIPPED| FAILED ) \] [^ ]+\.[^ ]",
    continues: never,
    read: |block| {
        let test = googletest_name(&block.text).unwrap_or_default();
        match block.text.split_whitespace().nth(1) {
            Some("RUN") => vec![Found::Running(Some(test))],
            Some("OK") => vec![Found::Running(None), Found::Passed(test)],
            Some("FAILED") => vec![Found::Running(None), named(&test)],
            _ => vec![Found::Running(None)],
        }
    },
};

/// From a test's first failed check to its result.
pub(super) static GOOGLETEST_CHECKS: Format = Format {
    opens: r"^(?:[^ ].*:[0-9]+|unknown file): Failure$",
    continues: |block, line| {
        !block.last_line().starts_with("[  FAILED  ] ")
            && !pattern!(r"^\[(?: RUN      |-{10}|={10})\]|^==\d+==|core dumped|^make")
                .is_match(line)
    },
    read: |block| {
        let next = pattern!(r"(?m)^(?:.*: Failure|\[  FAILED  \] .*)$");
        let message = next.split(block.body()).next().unwrap_or_default();
        let place = block.first_line().trim_end_matches(": Failure");
        let failure = Failure {
            test: googletest_name(block.last_line()),
            ..checked(place, message, &block.text)
        };
        match failure.test {
            Some(_) => vec![Found::Running(None), Found::Failure(failure)],
            None => vec![Found::Fatal(failure)],
        }
    },
};

/// It opens below the heading, which names the test case.
pub(super) static CATCH2: Format = Format {
    opens: r"^\.{79}$",
    continues: |block, line| catch2_name(block).is_some() && !is_a_rule(line),
    read: |block| {
        let check = pattern!(r"(?ms)^([^\n]+): FAILED:\n(.*?)(?:\n\n|\z)").captures(&block.text);
        let failure = match check {
            Some(check) => Some(checked(&check[1], &check[2], block.body())),
            None => failures_in(block.body()).into_iter().next(),
        };
        let read = failure.zip(catch2_name(block)).map(|(failure, test)| {
            Found::Failure(Failure {
                kind: FailureKind::TestFailure,
                test: Some(test),
                ..failure
            })
        });
        read.into_iter().collect()
    },
};

const CTEST_RESULT: &str = r"^ *(?:[0-9]+/[0-9]+ +)?(?:Test|MemCheck) +#[0-9]+: .+ sec$";

/// With `--output-on-failure`, what a test printed follows its result.
pub(super) static CTEST: Format = Format {
    opens: CTEST_RESULT,
    continues: |block, line| {
        block.first_line().contains("***")
            && !pattern!(CTEST_RESULT).is_match(line)
            && !pattern!(r"^ +Start +\d+: |^\d+% tests passed|^test \d+$").is_match(line)
    },
    read: |block| ctest(block.first_line(), block.body()),
};

/// With `--verbose` it comes first, and each line has the test's number.
pub(super) static CTEST_VERBOSE: Format = Format {
    opens: r"^[0-9]+: Test command: ",
    continues: |block, line| {
        let is_result = |line| pattern!(CTEST_RESULT).is_match(line);
        !is_result(block.last_line())
            && (is_result(line) || pattern!(r"^(?:\d+:|$|test \d+$| +Start +\d+: )").is_match(line))
    },
    read: |block| {
        let number = pattern!(r" #(\d+:) ").captures(block.last_line());
        let own = |line: &str| {
            let line = line.strip_prefix(&number.as_ref()?[1])?;
            let is_ctests = pattern!(r"^ (?:Test command|Working Directory|Test timeout computed)");
            (!is_ctests.is_match(line)).then(|| format!("{}\n", line.get(1..).unwrap_or_default()))
        };
        let output: String = block.text.lines().filter_map(own).collect();
        ctest(block.last_line(), &output)
    },
};

/// All that there is of the tests when the start of the log is cut.
pub(super) static CTEST_LIST: Format = Format {
    opens: r"^The following tests FAILED:$",
    continues: |_, line| pattern!(r"^\s+\d+ - ").is_match(line),
    read: |block| {
        let rows =
            pattern!(r"(?m)^\s+\d+ - (.+) \(([^()]+)\)(?:  .*)?$").captures_iter(block.body());
        let failures = rows.map(|row| failed_test(&row[1], &ending(&row[2])));
        vec![Found::Recap(failures.collect())]
    },
};

pub(super) static SANITIZER: Format = Format {
    opens: r"^(?:==[0-9]+== ?)?(?:ERROR|WARNING): [A-Za-z]+Sanitizer: ",
    continues: |_, line| {
        let is_detail = pattern!(concat!(
            r"^(?:$|\s|==\d+==(?:The signal|Hint)|(?:READ|WRITE) of |0x|Address |(?:Ind|D)irect leak |HINT: )",
            r"|by thread |^Thread T|can not provide additional",
        ));
        is_detail.is_match(line)
    },
    read: |block| {
        let layout =
            pattern!(r"(\w+Sanitizer): (.*?)(?: on (?:unknown )?address .*| on 0x.*| \(pid=.*)?$");
        let found = layout.captures(block.first_line());
        let crash = found.map(|found| Failure {
            error_type: Some(found[1].to_owned()),
            message: found[2].to_owned(),
            ..traced(FailureKind::Crash, &block.text)
        });
        let crash = crash.filter(|it| !it.frames.is_empty());
        crash.map(Found::Fatal).into_iter().collect()
    },
};

/// By default the program goes on, and its tests may pass.
pub(super) static UNDEFINED_BEHAVIOUR: Format = Format {
    opens: r"^[^ ]+:[0-9]+:[0-9]+: runtime error: ",
    continues: |_, line| line.starts_with("    #"),
    read: |block| {
        let (place, message) = block
            .first_line()
            .split_once(": runtime error: ")
            .unwrap_or_default();
        let mut crash = Failure {
            kind: FailureKind::Crash,
            error_type: Some("UndefinedBehaviorSanitizer".to_owned()),
            ..checked(place, message, &block.text)
        };
        if !block.body().is_empty() {
            crash.frames = trace::frames(block.body());
        }
        vec![Found::Failure(crash)]
    },
};

/// As glibc words it.
pub(super) static ASSERT: Format = Format {
    opens: r"^[^ ]+: [^ ]+:[0-9]+: .*Assertion [`'].*' failed\.$",
    continues: never,
    read: |block| {
        let found = pattern!(r"^\S+: (\S+:\d+): .*?(Assertion .*)").captures(&block.text);
        let crash = found.map(|it| Found::Fatal(checked(&it[1], &it[2], &block.text)));
        crash.into_iter().collect()
    },
};

fn googletest_name(line: &str) -> Option<String> {
    let found = pattern!(r"^\[[ A-Z]{10}\] ([^\s,]+\.[^\s,]+)").captures(line)?;
    Some(found[1].to_owned())
}

fn is_a_rule(line: &str) -> bool {
    pattern!(r"^(?:-{79}|={79})$").is_match(line)
}

/// Its sections are indented below it, and a long name is wrapped.
fn catch2_name(block: &Block) -> Option<String> {
    let mut parts = block.before.rsplit(|line| is_a_rule(line));
    let heading = parts.nth(1).filter(|_| parts.next().is_some())?;
    let name = heading.iter().take_while(|line| !line.starts_with("  "));
    Some(Vec::from_iter(name.map(|line| line.trim())).join(" ")).filter(|it| !it.is_empty())
}

/// A check that failed at `place`, which is `file:line` or `file(line)`.
fn checked(place: &str, message: &str, output: &str) -> Failure {
    let place = pattern!(r"^(?<file>.+?)[:(](?<line>\d+)(?::\d+|\))?$").captures(place);
    let place: Option<Frame> = place.and_then(|it| trace::frame_of(&it));
    Failure {
        file: place.as_ref().map(|it| it.file.clone()),
        line: place.as_ref().map(|it| it.line),
        message: message.trim().to_owned(),
        output: output.trim_matches('\n').to_owned(),
        frames: place.into_iter().collect(),
        ..Failure::default()
    }
}

/// A test of CTest is a whole program, whose own failed tests stand for it.
fn ctest(result: &str, output: &str) -> Vec<Found> {
    let layout =
        pattern!(r"#\d+: (.+?) \.*(?: +|(?:[A-Z][\w ]*)?\*\*\*)([A-Z][^*]*?):? +[\d.]+ sec$");
    let Some((_, [test, outcome])) = layout.captures(result).map(|it| it.extract()) else {
        return Vec::new();
    };
    // Only a test's first try is counted, as in `3/7`.
    let is_a_rerun = !result.trim_start().starts_with(char::is_numeric);
    match outcome {
        "Passed" if is_a_rerun => return vec![Found::Flaky(test.to_owned())],
        "Passed" => return vec![Found::Passed(test.to_owned())],
        "Skipped" | "Not Run (Disabled)" => return Vec::new(),
        _ => {}
    }
    let (tests, others): (Vec<_>, Vec<_>) =
        (failures_in(output).into_iter()).partition(|it| it.test.is_some());
    if !tests.is_empty() {
        return tests.into_iter().map(Found::Failure).collect();
    }
    let found = match others.into_iter().next() {
        Some(cause) => Found::Failure(Failure {
            kind: FailureKind::TestFailure,
            test: Some(test.to_owned()),
            ..cause
        }),
        None => Found::Named(Failure {
            output: output.trim_matches('\n').to_owned(),
            ..failed_test(test, &ending(outcome))
        }),
    };
    vec![found]
}

fn ending(outcome: &str) -> String {
    format!("CTest reports it as “{outcome}”.")
}
