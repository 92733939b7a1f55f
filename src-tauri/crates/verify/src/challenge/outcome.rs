//! Reads what the code did from how a test of it ended.

use std::cell::RefCell;
use std::collections::HashMap;

use darner_domain::{CallEnding, Failure, Frame, Observation, SourceTree, one_line, pattern};
use darner_git::Tree;
use darner_syntax::{Source, TestFiles};

pattern!(
    NOT_REFUSED = r"(?i)did not (raise|panic|throw)|not raised|nothing was thrown|missing expected (exception|rejection)|(expected|want(ed|s)?) (an? )?(err|panic|exception)|should have (failed|thrown|panicked)|is_err\(\)|unwrap_err|expected .* to throw"
);
pattern!(THROWS = r"\b(raise|throw|panic|assert\w*|requireNonNull|check(Argument|State))\b");

// Each runner's way to say what it got. Where it gives two values, either may be the expected one.
pattern!(
    GOT = r"(?m)but was: ?<?(?<a>.*?)>?$|^\s*left: (?<b>.*)\n\s*right: (?<other>.*)|^\s*(?:Received|actual *): (?<c>.*)|^assert (?<g>\S+) is \S+$|^(?:AssertionError: )?(?:assert )?(?<d>[^`\n]+?) (?:==|!==?) [^`\n]+$|(?:\bgot:?|\) =) (?<e>.+?)(?:[,;]? (?:want|expected)\b.*)?$|^expected (?<f>.+?) to "
);

const NO_VALUE: &str = "fails the check:";

/// The tests and the product of one tree.
pub(super) struct Reader<'a> {
    tree: &'a Tree,
    test_files: &'a TestFiles,
    /// Hundreds of varied tests may fail in one file.
    parsed: RefCell<HashMap<String, Option<Source>>>,
}

pub(super) fn is_a_missing_refusal(failure: &Failure) -> bool {
    NOT_REFUSED.is_match(&failure.headline())
}

/// False if the test only said that it failed, which it may do for any reason.
pub(super) fn tells_what_happened(seen: &Observation) -> bool {
    !seen.result.starts_with(NO_VALUE)
}

impl<'a> Reader<'a> {
    pub(super) fn new(tree: &'a Tree, test_files: &'a TestFiles) -> Self {
        Self {
            tree,
            test_files,
            parsed: RefCell::default(),
        }
    }

    pub(super) fn reads(&self, tree: &Tree) -> bool {
        self.tree == tree
    }

    /// `code` is the test's. With `wants_a_refusal`, it passes when its input is refused.
    pub(super) fn observation(
        &self,
        failure: Option<&Failure>,
        code: &str,
        wants_a_refusal: bool,
    ) -> Observation {
        let ended = |ending, result: String| Observation {
            ending,
            gist: result.clone(),
            result,
            is_partial: true,
            ..Observation::default()
        };
        let Some(failure) = failure else {
            return match wants_a_refusal {
                true => Observation {
                    gist: String::new(),
                    is_refusal: true,
                    ..ended(CallEnding::Raises, "is refused".to_owned())
                },
                false => ended(
                    CallEnding::Returns,
                    "gives what the test expects".to_owned(),
                ),
            };
        };
        match self.crash_site(failure) {
            Some((frame, line)) => Observation {
                gist: kind_of(failure),
                is_refusal: THROWS.is_match(&line),
                place: Some((frame.file.clone(), frame.line)),
                ..ended(
                    CallEnding::Raises,
                    format!("fails with {}", failure.headline()),
                )
            },
            None if is_a_missing_refusal(failure) => {
                ended(CallEnding::Returns, "is accepted".to_owned())
            }
            // Another check of the test has failed, so nothing is known of the refusal.
            None if wants_a_refusal => Observation::default(),
            None => ended(CallEnding::Returns, got(failure, code)),
        }
    }

    /// The innermost of the project's own lines, with its text, unless that is a test's.
    pub(super) fn crash_site<'f>(&self, failure: &'f Failure) -> Option<(&'f Frame, String)> {
        let (frame, file) =
            (failure.frames.iter()).find_map(|it| Some((it, self.tree.file(&it.file)?)))?;
        if self.test_files.holds(&frame.file) {
            return None;
        }
        let mut parsed = self.parsed.borrow_mut();
        let source = (parsed.entry(frame.file.clone()))
            .or_insert_with(|| Source::parse(&frame.file, &file.bytes))
            .as_ref()?;
        let line = source.lines(frame.line, frame.line);
        let middle = (line.start + line.end) / 2;
        (!source.is_test_code(&(middle..middle))).then(|| (frame, source.text(&line).into_owned()))
    }
}

/// The error's type. A panic has none, so the first words of its message stand for it.
fn kind_of(failure: &Failure) -> String {
    match &failure.error_type {
        Some(name) if name.starts_with(char::is_uppercase) => name.clone(),
        _ => {
            let words = failure.message.split_whitespace();
            let plain = words
                .filter(|it| !it.contains(|it: char| it.is_ascii_digit() || "\"'".contains(it)));
            Vec::from_iter(plain.take(4)).join(" ")
        }
    }
}

fn got(failure: &Failure, code: &str) -> String {
    let value = GOT.captures(&failure.message).and_then(|found| {
        let mut values = found.iter().skip(1).flatten().map(|it| it.as_str());
        let first = values.next()?;
        Some(
            values
                .find(|it| code.contains(first) && !code.contains(it))
                .unwrap_or(first),
        )
    });
    // Such a message quotes the check, and no value.
    match value.filter(|it| !it.starts_with("not ")) {
        Some(value) => format!("gives {value}"),
        None => format!("{NO_VALUE} {}", one_line(&failure.headline())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_the_code_gave_is_read_from_each_runners_message() {
        for message in [
            "assert 41 == 7\n +  where 41 = f(2)",
            "41 != 7",
            "assert 41 is None",
            "expected: <7> but was: <41>",
            "assertion `left == right` failed\n  left: 41\n right: 7",
            "assertion `left == right` failed\n  left: 7\n right: 41",
            "Expected values to be strictly equal:\n\n41 !== 7\n",
            "expect(received).toBe(expected)\n\nExpected: 7\nReceived: 41",
            "expected 41 to be 7 // Object.is equality",
            "F(2) = 41, want 7",
            "got 41, want 7",
        ] {
            let failure = Failure {
                message: message.to_owned(),
                ..Failure::default()
            };
            assert_eq!(got(&failure, "check(f(2), 7)"), "gives 41", "{message}");
        }
    }
}
