//! Stack traces.

use darner_domain::{Frame, pattern};
use regex::{Captures, Regex};

use crate::uri;

/// The frames of a trace, innermost first. In a chain of exceptions, the frames of the original
/// cause come first.
pub fn frames(trace: &str) -> Vec<Frame> {
    [
        rust, sanitizer, pytest, python, java, go, dotnet, node, vitest, ruby, go_test,
    ]
    .iter()
    .map(|read| read(trace))
    .find(|frames| !frames.is_empty())
    .unwrap_or_default()
}

/// Whether the frame lies in a runtime, a test framework or an installed package.
pub(crate) fn is_library(frame: &Frame) -> bool {
    is_library_path(&frame.file)
}

pub(crate) fn is_library_path(path: &str) -> bool {
    pattern!(
        LIBRARY = concat!(
            r"(?:(?:site|dist)-packages|node_modules|lib/python3[.0-9]*|Python3?[\\.0-9x]*\\Lib",
            r"|\.cargo[/\\]registry|pkg/mod|/go(?:/[\d.]+/\w+|-[\d.]+)?/src/(?:runtime|testing|net|reflect|time|sync)",
            r"|^/usr/(?:include|(?:local|lib)/go[\d.-]*/src|lib/ruby|src/googletest)|/gems/[\w-]+-\d[\w.-]*",
            r"|libsanitizer|compiler-rt|\.\./(?:sysdeps|csu)|vendor/phpunit)[/\\]",
            r"|^/?(?:rustc|javax?|jakarta|jdk|sun|kotlin|junit",
            r"|org/(?:junit|opentest4j|assertj|hamcrest|mockito|springframework))/",
        )
    );
    LIBRARY.is_match(path)
}

pub(crate) fn rust(trace: &str) -> Vec<Frame> {
    pattern!(
        FRAME = concat!(
            r"(?mR)^ *\d+: +(?:0x[0-9a-f]+ - )?(?<function>.+?)(?:::h[0-9a-f]{16})?\r?\n",
            r" +at (?<file>.+?\.rs):(?<line>\d+)(?::\d+)?$",
        )
    );
    all(&FRAME, trace)
}

fn python(trace: &str) -> Vec<Frame> {
    pattern!(
        FRAME =
            r#"(?m)^[ |]*File "(?<file>[^<"][^"]*)", line (?<line>\d+)(?:, in (?<function>\S+))?"#
    );
    trace
        .split("Traceback (most recent call last):")
        .flat_map(|exception| all(&FRAME, exception).into_iter().rev())
        .collect()
}

/// pytest's long style lists a function's source and then its place; the short style names it.
fn pytest(trace: &str) -> Vec<Frame> {
    pattern!(PLACE = r"^(?<file>\S.*?\.py):(?<line>\d+):(?: in (?<function>\S+)| \w+)? *$");
    pattern!(DEFINITION = r"^ +(?:async )?def (\w+)");

    // A syntax error is quoted in Python's own style, after the frames that led to it.
    pattern!(QUOTED = r#"^E +File "(?<file>[^<"][^"]*)", line (?<line>\d+)$"#);

    if !trace.lines().any(|line| line.starts_with("E ")) && trace.contains("Traceback (most") {
        return Vec::new();
    }
    let mut frames = Vec::new();
    let mut exception_start = 0;
    let mut listed_function = None;
    for line in trace.lines() {
        if line.starts_with("During handling of") || line.starts_with("The above exception was") {
            exception_start = frames.len();
        } else if let Some(definition) = DEFINITION.captures(line) {
            listed_function.get_or_insert(definition[1].to_owned());
        } else if let Some(mut frame) = PLACE
            .captures(line)
            .or_else(|| QUOTED.captures(line))
            .and_then(|found| frame_of(&found))
        {
            frame.function = frame.function.or(listed_function.take());
            frames.insert(exception_start, frame);
        }
    }
    frames
}

fn java(trace: &str) -> Vec<Frame> {
    pattern!(
        FRAME = concat!(
            r"(?m)^\s*at (?:[^\s(]*/)?(?<package>(?:[\w$]+\.)*)(?<function>[\w$]+\.[^.(\n]+)",
            r"\((?<file>[\w$-]+\.(?:java|kt|scala|groovy)):(?<line>\d+)\)",
        )
    );
    trace
        .rsplit("Caused by: ")
        .flat_map(|exception| FRAME.captures_iter(exception))
        .filter_map(|found| {
            let mut frame = frame_of(&found)?;
            frame
                .file
                .insert_str(0, &found["package"].replace('.', "/"));
            Some(frame)
        })
        .collect()
}

fn go(trace: &str) -> Vec<Frame> {
    pattern!(
        FRAME = r"(?mR)^\s*(?<function>\S+?)(?:\([^()\n]*\))?\r?\n[ \t]+(?<file>\S.*\.go):(?<line>\d+)(?: \+0x.*)?$"
    );
    // The goroutine that failed is printed first.
    trace
        .split("\ngoroutine ")
        .map(|goroutine| all(&FRAME, goroutine))
        .find(|frames| !frames.is_empty())
        .unwrap_or_default()
}

fn node(trace: &str) -> Vec<Frame> {
    pattern!(
        FRAME = concat!(
            r"(?mR)^\s*at (?:async )?(?:(?<function>[^(\n]+) \()?",
            r"(?<file>.+?):(?<line>\d+):\d+\)?(?: \{|,)?$",
        )
    );
    trace
        .rsplit("[cause]: ")
        .flat_map(|error| all(&FRAME, error))
        .filter(|frame| !frame.file.starts_with("node:") && !frame.file.starts_with("eval at "))
        .collect()
}

fn dotnet(trace: &str) -> Vec<Frame> {
    pattern!(
        FRAME = concat!(
            r"(?mR)^\s*at (?<function>[^(\n]+?) ?\(.*\)(?: \[0x\w+\])? in ",
            r"(?<file>.+\.(?:cs|fs|vb|cshtml|razor)):(?:line )?(?<line>\d+)",
        )
    );
    all(&FRAME, trace)
}

fn ruby(trace: &str) -> Vec<Frame> {
    pattern!(
        FRAME = r"(?m)^\s*(?:# |from )?(?<file>\S+\.(?:rb|erb|rake)):(?<line>\d+):in [`'](?<function>[^'\n]*)'"
    );
    all(&FRAME, trace)
}

/// The first stack is where it went wrong. Later ones say where the memory came from.
fn sanitizer(trace: &str) -> Vec<Frame> {
    pattern!(
        FRAME = concat!(
            r"(?mR)^ *#\d+ +(?:0x[0-9a-f]+ in )?(?<function>[^\s(][^(\n]*?)(?:\(.*)? ",
            r"(?<file>[^\s(]+\.\w+):(?<line>\d+)(?::\d+)?(?: \(.*\))?$",
        )
    );
    let stacks = pattern!(r"(?m)^ *#0 ").find_iter(trace);
    let end = stacks.map(|it| it.start()).nth(1).unwrap_or(trace.len());
    all(&FRAME, &trace[..end])
}

fn vitest(trace: &str) -> Vec<Frame> {
    pattern!(FRAME = r"(?mR)^ *❯ (?:(?<function>\S+) )?(?<file>\S+):(?<line>\d+):\d+$");
    all(&FRAME, trace)
}

/// Where a Go test reported its errors.
fn go_test(output: &str) -> Vec<Frame> {
    pattern!(PLACE = r"(?m)^ +(?<file>\S+\.go):(?<line>\d+):(?: |$)");
    all(&PLACE, output).into_iter().rev().take(1).collect()
}

/// The places named in a report of any other language, as by PHPUnit, GoogleTest and XCTest.
pub(crate) fn places(report: &str) -> Vec<Frame> {
    pattern!(
        PLACE = concat!(
            r"(?m)(?:^|[\s(])(?<file>(?:[A-Z]:)?[\w./\\@+-]+",
            r"\.(?:[ch](?:c|pp|xx)?|cs|fs|go|php|rb|exs?|swift|m|dart|lua|py|rs|java|kt|feature|[cm]?[jt]sx?))",
            r"(?::(?:line )?|\nLine: |\()(?<line>\d+)",
        )
    );
    all(&PLACE, report)
}

fn all(frame: &Regex, text: &str) -> Vec<Frame> {
    frame
        .captures_iter(text)
        .filter_map(|found| frame_of(&found))
        .collect()
}

/// Reads the groups `file`, `line` and, where there is one, `function`.
pub(crate) fn frame_of(found: &Captures) -> Option<Frame> {
    let file = &found["file"];
    Some(Frame {
        file: if file.starts_with("file://") {
            uri::path_of(file)
        } else {
            file.trim_start_matches("./").to_owned()
        },
        line: found["line"].parse().ok()?,
        function: found.name("function").map(|name| name.as_str().to_owned()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn places(trace: &str) -> Vec<String> {
        let describe = |frame: Frame| {
            format!(
                "{}:{} {}",
                frame.file,
                frame.line,
                frame.function.unwrap_or_default()
            )
        };
        frames(trace).into_iter().map(describe).collect()
    }

    #[test]
    fn python_puts_the_cause_first() {
        let trace = r#"Traceback (most recent call last):
  File "/app/pay.py", line 10, in pay
    return vat(order)
  File "/app/tax.py", line 16, in vat
KeyError: 'de'

The above exception was the direct cause of the following exception:

Traceback (most recent call last):
  File "<frozen runpy>", line 88, in _run_code
  File "/app/pay.py", line 12, in pay
PayError: no price"#;
        assert_eq!(
            places(trace),
            [
                "/app/tax.py:16 vat",
                "/app/pay.py:10 pay",
                "/app/pay.py:12 pay"
            ]
        );
    }

    #[test]
    fn pytest_styles_name_their_functions() {
        let trace = "    def test_mean():\n>       mean([])\n\ntests/test_a.py:10: \n_ _ _\n\
                     a.py:3: in mean\n    return ratio(0, 0)\n_ _ _\n    def ratio(a, b):\n\
                     E       ZeroDivisionError\n\na.py:7: ZeroDivisionError";
        assert_eq!(
            places(trace),
            [
                "a.py:7 ratio",
                "a.py:3 mean",
                "tests/test_a.py:10 test_mean"
            ]
        );
    }

    #[test]
    fn java_files_get_their_package() {
        let trace = "java.lang.IllegalStateException: bad\n\
                     \tat app//com.acme.Foo$Row.<init>(Foo.java:8)\n\
                     Caused by: java.lang.NumberFormatException\n\
                     \tat java.base/java.lang.Integer.parseInt(Integer.java:668)\n\
                     \tat jdk.internal.Reflect.invoke0(Native Method)\n\
                     \tat Main.main(Main.java:3)\n\t... 1 more";
        assert_eq!(
            places(trace),
            [
                "java/lang/Integer.java:668 Integer.parseInt",
                "Main.java:3 Main.main",
                "com/acme/Foo.java:8 Foo$Row.<init>"
            ]
        );
    }

    #[test]
    fn node_urls_become_paths() {
        let trace = "TypeError: no\r\n    at load (file:///my%20app/a.mjs:6:14)\r\n    \
                     at async C:\\app\\b.js:10:3\r\n    at run (node:internal/main:1:2)\r\n";
        assert_eq!(places(trace), ["/my app/a.mjs:6 load", "C:\\app\\b.js:10 "]);
    }

    #[test]
    fn go_reads_only_the_goroutine_that_failed() {
        let trace = "panic: nil map\n\ngoroutine 1 [running]:\nshop.(*Cart).Add(...)\n\t/s/cart.go:6\n\
                     main.main()\n\t/s/main.go:12 +0x71\n\ngoroutine 7 [sleep]:\nmain.tick()\n\t/s/t.go:2\n";
        assert_eq!(
            places(trace),
            ["/s/cart.go:6 shop.(*Cart).Add", "/s/main.go:12 main.main"]
        );
    }

    #[test]
    fn rust_skips_frames_without_a_place() {
        let trace = "stack backtrace:\n   0: core::panicking::assert_failed\n   \
                     1: shop::total\n             at ./src/lib.rs:14:18\n";
        assert_eq!(places(trace), ["src/lib.rs:14 shop::total"]);
    }

    #[test]
    fn prose_has_no_frames() {
        assert!(frames("Started at 10:30, see main.py:3 for more.").is_empty());
    }
}
