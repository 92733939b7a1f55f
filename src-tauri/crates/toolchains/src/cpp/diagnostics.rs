//! Reads what CMake, the compiler and the linker say.

use darner_domain::{Failure, FailureKind, Mention, pattern};
use darner_sandbox::{Finished, Shell};

use super::files::Files;
use crate::report::Report;

pattern!(COMPILER = r"^(\S[^:]*):(\d+):(?:\d+:)? (?:fatal )?error: (.+)");
// The lines by which a compiler leads from a library's header or macro to the project's code.
pattern!(BEFORE = r"^(\S[^:]*):(\d+):\d+: +required from here");
pattern!(
    AFTER = r"^(\S[^:]*):(\d+):\d+: note: (?:in expansion of|in instantiation of|expanded from)"
);
pattern!(INCLUDED = r"^(?:In file included| +) from (\S[^:]*):(\d+)");
pattern!(
    LINKER = r"^(?:\S*ld(?:\.\w+)?: )?(?:[^:]+\.o:)?([^:]+):(?:(\d+)|\(\S+\))(?::\(\S+\))?: (?:error: )?((?:undefined reference to|multiple definition of) [^;]+)"
);
pattern!(CMAKE = r"(?m)^CMake Error at (.+):(\d+)(?: \(\w+\))?:\n((?:  .*\n)+)");
pattern!(
    NOT_FETCHED = r"(?i)Failed to clone|Each download failed|Could(?: not|n't) resolve host|(?:Build|CMake) step for \S+ failed"
);
pattern!(
    NOT_INSTALLED = r"(?i)could not find|by not providing|not found|No CMAKE_\w+_COMPILER|does not contain a CMakeLists|not an existing directory"
);

/// The compiler repeats itself for each use of a name that is missing.
const MOST_ERRORS: usize = 200;
/// Of the lines after an error, which show its code and the compiler's hints.
const MOST_LINES: usize = 8;

pub(super) fn outcome(shell: &Shell<'_>, finished: &Finished) -> Report {
    if finished.succeeded() {
        return Report::default();
    }
    let files = Files::of(shell);
    read(&finished.output, &|printed| files.own(printed))
        .unwrap_or_else(|| Report::incomplete(finished.last_words()))
}

/// `own` gives the path of a file that is the project's. `None` when nothing explains the failure.
fn read(output: &str, own: &dyn Fn(&str) -> Option<String>) -> Option<Report> {
    if let Some(found) = NOT_FETCHED.find(output) {
        return Some(Report::incomplete(format!(
            "{}. A dependency is not downloaded. Run {prepare}, or configure the project in a build folder of your own.",
            found.as_str(),
            prepare = Mention::Prepare
        )));
    }
    let mut errors = Vec::new();
    let mut add = |file, line: &str, message: &str, output: String| {
        let error = Failure {
            kind: FailureKind::BuildError,
            file: Some(file),
            line: line.parse().ok(),
            message: message.to_owned(),
            output,
            ..Failure::default()
        };
        let is_it = |it: &Failure| {
            (&it.file, it.line, &it.message) == (&error.file, error.line, &error.message)
        };
        if errors.len() < MOST_ERRORS && !errors.iter().any(is_it) {
            errors.push(error);
        }
    };
    for found in CMAKE.captures_iter(output) {
        let (said, [file, line, message]) = found.extract();
        let message = Vec::from_iter(message.split_whitespace()).join(" ");
        match own(file).filter(|_| !NOT_INSTALLED.is_match(&message)) {
            Some(file) => add(file, line, &message, said.to_owned()),
            None => return Some(Report::incomplete(said.trim_end())),
        }
    }
    let lines = Vec::from_iter(output.lines());
    let is_a_start = |line: &&&str| COMPILER.is_match(line) || line.starts_with(['[', 'F']);
    for (number, said) in lines.iter().enumerate() {
        if let Some(found) = LINKER.captures(said) {
            let line = found.get(2).map_or("", |it| it.as_str());
            let file = own(&found[1]).unwrap_or_else(|| found[1].to_owned());
            add(file, line, &found[3], (*said).to_owned());
        } else if let Some(found) = COMPILER.captures(said) {
            let (_, [file, line, message]) = found.extract();
            let after = lines[number + 1..].iter().take_while(|it| !is_a_start(it));
            let before = lines[..number]
                .iter()
                .rev()
                .take_while(|it| !it.starts_with("FAILED"));
            let leads = (after.clone().filter_map(|it| AFTER.captures(it)))
                .chain(before.clone().filter_map(|it| BEFORE.captures(it)))
                .chain(before.filter_map(|it| INCLUDED.captures(it)));
            let mut places = std::iter::once([file, line]).chain(leads.map(|it| it.extract().1));
            let place = places.find_map(|[file, line]| Some((own(file)?, line)));
            let (file, line) = place.unwrap_or((file.to_owned(), line));
            let shown = std::iter::once(said).chain(after.take(MOST_LINES));
            add(
                file,
                line,
                message,
                Vec::from_iter(shown.copied()).join("\n"),
            );
        }
    }
    (!errors.is_empty()).then(|| Report::of_errors(errors))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(output: &str) -> Report {
        read(output, &|it| it.strip_prefix("/r/").map(str::to_owned)).unwrap()
    }

    #[test]
    fn an_error_is_placed_in_the_projects_own_code() {
        for (output, file, line, message) in [
            ("/r/a.c:3:9: error: ‘n’ undeclared", "a.c", Some(3), "‘n’"),
            (
                "/usr/g.h: In instantiation of ‘f’:\n/r/t.cc:7:3:   required from here\n/usr/g.h:1:2: error: no match",
                "t.cc",
                Some(7),
                "no match",
            ),
            (
                "/usr/g.h:9:1: error: expected ‘;’\n    9 | x\n/r/t.cc:4:3: note: in expansion of macro ‘EXPECT_EQ’",
                "t.cc",
                Some(4),
                "expected",
            ),
            (
                "/usr/bin/ld: t.o: in function `main':\n/r/t.c:5: undefined reference to `fee'",
                "t.c",
                Some(5),
                "undefined reference to `fee'",
            ),
            (
                "/usr/bin/ld: /r/b.c:(.text+0x0): multiple definition of `fee'; a.o: first defined here",
                "b.c",
                None,
                "multiple definition of `fee'",
            ),
            (
                "CMake Error at /r/CMakeLists.txt:4 (add_test):\n  add_test given\n  unknown argument\n",
                "CMakeLists.txt",
                Some(4),
                "given unknown",
            ),
        ] {
            let error = &report(output).errors[0];
            assert_eq!((error.file.as_deref(), error.line), (Some(file), line));
            assert!(error.message.contains(message), "{error:?}");
        }
    }

    #[test]
    fn what_the_machine_lacks_is_no_error_in_the_code() {
        for output in [
            "CMake Error at /r/CMakeLists.txt:4 (find_package):\n  By not providing \"FindZip.cmake\"\n",
            "CMake Error at x.cmake:3 (message):\n  Failed to clone repository: 'a'\n",
        ] {
            let report = report(output);
            assert!(report.errors.is_empty() && report.incomplete.is_some());
        }
    }
}
