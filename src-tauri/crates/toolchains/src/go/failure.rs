//! Why a Go test failed, from what it printed.

use std::path::Path;

use darner_domain::{Failure, Frame, pattern};

pattern!(CRASH = r"(?m)^(panic|fatal error): (.*?)(?: \[recovered[^\]]*\])?$");
pattern!(LOGGED = r"(?m)^ +(\S+\.go):(\d+): ?(.*(?:\n {8}.*)*)");
pattern!(REGISTERS = r" (?:[fs]p|pc|gp|mp?)=\w+");
// testify puts a trace before its message, and the test's name after it.
pattern!(TESTIFY = r"(?s)\tError: +\t(.*?)(?:\n\s*Test: +\t.*)?$");

/// The last panic or fatal error in `output`.
pub(super) fn crash(output: &str) -> Option<Failure> {
    let found = CRASH.captures_iter(output).last()?;
    let report = &output[found.get_match().start()..];
    let mut frames = darner_intake::frames(report);
    // Those above the first `panic` only recovered from it, and passed it on.
    let is_panic = |frame: &Frame| frame.function.as_deref() == Some("panic");
    frames.drain(
        ..frames
            .iter()
            .rposition(is_panic)
            .map_or(0, |panic| panic + 1),
    );
    Some(Failure {
        error_type: Some(found[1].to_owned()),
        message: found[2].to_owned(),
        frames,
        output: report.to_owned(),
        ..Failure::default()
    })
}

/// Where the innermost test was when its program was aborted. Go then prints every goroutine,
/// but on a busy machine it may miss the stack of one that is running.
pub(super) fn stopped(output: &str) -> Failure {
    let is_a_running_test =
        |stack: &&str| stack.contains("\ntesting.tRunner(") && !stack.contains("testing.(*T).Run(");
    let stack = output.split("\n\n").find(is_a_running_test);
    let stack = REGISTERS.replace_all(stack.unwrap_or_default(), "");
    Failure {
        frames: darner_intake::frames(&format!("panic: stopped\n\n{stack}\n")),
        output: stack.into_owned(),
        ..Failure::default()
    }
}

/// Go does not tell `t.Log` from `t.Error`, so the message is the last thing logged. Its file is
/// named without a folder.
pub(super) fn logged(output: &str, folder: &Path) -> Option<Failure> {
    let found = LOGGED.captures_iter(output).last()?;
    let (_, [file, line, text]) = found.extract();
    let text = TESTIFY
        .captures(text)
        .map_or(text, |it| it.extract::<1>().1[0]);
    let lines: Vec<_> = text.trim().lines().map(str::trim).collect();
    Some(Failure {
        message: lines.join("\n"),
        frames: vec![Frame {
            file: folder.join(file).display().to_string(),
            line: line.parse().ok()?,
            function: None,
        }],
        output: output.to_owned(),
        ..Failure::default()
    })
}

/// An example with the wrong output, or a test that failed without a word.
pub(super) fn unexplained(output: &str) -> Failure {
    let message = match output.split_once("\ngot:\n") {
        Some((_, shown)) => format!(
            "The example prints something else.\ngot:\n{}",
            shown.trim_end()
        ),
        None => "The test failed.".to_owned(),
    };
    Failure {
        message,
        output: output.to_owned(),
        ..Failure::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stopped_program_gives_the_stack_of_the_test_that_was_running() {
        let output = "SIGABRT: abort\n\ngoroutine 1 gp=0x1 m=nil [chan receive]:\n\
            testing.(*T).Run(0x1)\n\t/go/testing.go:9 +0x1 fp=0x1 sp=0x1 pc=0x1\n\
            testing.tRunner(0x1)\n\t/go/testing.go:5 +0x1 fp=0x1 sp=0x1 pc=0x1\n\n\
            goroutine 7 gp=0x2 m=nil [runnable]:\n\
            m.Drain(...)\n\t/r/m.go:4\n\
            m.TestDrain(0x2)\n\t/r/m_test.go:8 +0x2 fp=0x2 sp=0x2 pc=0x2\n\
            testing.tRunner(0x2)\n\t/go/testing.go:5 +0x2 fp=0x2 sp=0x2 pc=0x2\n";
        let frames = stopped(output).frames;
        let places = Vec::from_iter(frames.iter().map(|it| (&*it.file, it.line)));
        assert_eq!(places[..2], [("/r/m.go", 4), ("/r/m_test.go", 8)]);
    }

    #[test]
    fn testify_gives_its_message_without_the_trace() {
        let output = "    a_test.go:3: setting up\n    a_test.go:9: \n        \tError Trace:\t/r/a_test.go:9\n        \
                      \tError:      \tNot equal: \n        \t            \texpected: 1\n        \
                      \tTest:       \tTestA\n--- FAIL: TestA (0.00s)\n";
        let failure = logged(output, Path::new("/r")).unwrap();
        assert_eq!(failure.message, "Not equal:\nexpected: 1");
        assert_eq!(
            (&*failure.frames[0].file, failure.frames[0].line),
            ("/r/a_test.go", 9)
        );
    }
}
