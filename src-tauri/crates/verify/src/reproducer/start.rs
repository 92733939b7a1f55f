//! Tells a reproducer that never started from one that reached the project's code and failed there.

use std::path::Path;

use darner_domain::{Failure, FailureKind, Mention, SourceTree, pattern};
use regex::Regex;

const NOT_FOUND: &str = "Check the names in the command. It runs in the root of the repository, \
    and its script must be there without the patch.";
const OUTSIDE: &str = "The sandbox does not show files outside the repository. \
    Copy the script into the repository, and give its path from the root. You do not need to commit it.";
fn no_module() -> String {
    format!(
        "If the module is a dependency, install it or run {prepare}. \
    If it is part of the project, make it importable from the root of the repository.",
        prepare = Mention::Prepare
    )
}

const BROKEN: &str = "Correct this mistake in the reproducer.";
const USAGE: &str = "Correct the arguments of the command.";

pattern!(
    NO_SUCH_MODULE = r#"No module named |Error while finding module specification|Cannot find (?:module|package) ['"]|no required module provides package|is not in (?:std|GOROOT)|no matching package named|NoClassDefFoundError|package \S+ does not exist"#
);
pattern!(
    NO_SUCH_PROGRAM = r"(?i)^\S*sh: .*(?:not found|no such file|permission denied|cannot open|can't (?:open|cd))|^env: .*no such file|can't open file|^stat .*(?:no such file|not found)|no Go files in|cannot find main module|^error: (?:no \w+ target named|could not find `Cargo|no such (?:sub)?command|couldn't read|file not found)|Could not find or load main class|Unable to access jarfile|Main method not found|No rule to make target|Missing script|^ERROR: (?:file or directory )?not found|no tests ran|^No tests? (?:files )?found|^Could not find '|No tests (?:were executed|matching pattern|found for given)|Task '.*' not found"
);
pattern!(
    SYNTAX = r"^(?:Syntax|Indentation|Tab)Error\b|^\S*sh: .*(?i:syntax error)|^(?:NameError|ReferenceError): "
);
pattern!(
    WRONG_USAGE = r"(?i)^usage(?::| of )|^error: (?:unexpected argument|a bin target must|`cargo run` could not determine)|flag provided but not defined|: unknown command|(?:unrecognized|unknown|bad|invalid) option|Unknown lifecycle phase|No plugin found for prefix"
);

/// Why `command` did not start, and the remedy. `failures` are what it printed.
pub(super) fn obstacle(
    command: &str,
    failures: &[Failure],
    base: &dyn SourceTree,
) -> Option<String> {
    let words = shlex::split(command).unwrap_or_default();
    let files = |failure: &Failure| {
        let frames = failure.frames.iter().map(|it| it.file.clone());
        let all = frames.chain(failure.file.clone());
        Vec::from_iter(all.filter(|it| base.file(it).is_some()))
    };
    let has_reached_the_project =
        |failure: &Failure| files(failure).iter().any(|it| !is_named(it, &words));
    if failures.iter().any(has_reached_the_project) {
        return None;
    }
    let first = failures.first()?;
    let line_with = |sign: &Regex| {
        first
            .output
            .lines()
            .map(str::trim)
            .find(|it| sign.is_match(it))
    };
    let outside = || {
        let paths = words
            .iter()
            .filter(|it| it.starts_with(['/', '~']) || it.starts_with("../"));
        let name = |path: &String| Some(Path::new(path).file_name()?.to_str()?.to_owned());
        let names = Vec::from_iter(paths.filter_map(name));
        let line = line_with(&NO_SUCH_PROGRAM).or_else(|| line_with(&NO_SUCH_MODULE))?;
        // A shell or an interpreter starts its message with its own path.
        let said = line.split_once(": ").map_or(line, |(_, rest)| rest);
        let is_missing = |name: &String| said.contains(name) || line.starts_with("stat ");
        names.iter().any(is_missing).then_some(line)
    };
    let headline = first.headline();
    let does_not_build = || (first.kind == FailureKind::BuildError).then_some(headline.as_str());
    // Node calls a missing script a missing module.
    let no_script =
        || line_with(&NO_SUCH_MODULE).filter(|_| first.output.contains("requireStack: []"));
    let no_module = no_module();
    let (line, remedy) = [
        (outside(), OUTSIDE),
        (line_with(&NO_SUCH_PROGRAM).or_else(no_script), NOT_FOUND),
        (line_with(&NO_SUCH_MODULE), &no_module),
        (does_not_build().or_else(|| line_with(&SYNTAX)), BROKEN),
        (line_with(&WRONG_USAGE), USAGE),
    ]
    .into_iter()
    .find_map(|(line, remedy)| Some((line?, remedy)))?;
    Some(format!("The reproducer cannot start: “{line}”. {remedy}"))
}

/// Whether the command names `file`: by its path, its folder, or its name as a module or a target.
fn is_named(file: &str, words: &[String]) -> bool {
    let file = Path::new(file);
    words.iter().any(|word| {
        let path = Path::new(word.trim_start_matches("./"));
        let last_name = word.rsplit('.').next().unwrap_or_default();
        path.ends_with(file)
            || word.starts_with("./") && file.parent() == Some(path)
            || file.file_stem().is_some_and(|stem| stem == last_name)
    })
}

#[cfg(test)]
mod tests {
    use darner_domain::MemoryTree;
    use darner_sandbox::Finished;

    use super::*;

    fn obstacle_of(command: &str, output: &str) -> Option<String> {
        let names = "shop.py repro.py src/lib.rs examples/repro.rs cmd/repro/main.go Repro.java";
        let base = MemoryTree::of(&Vec::from_iter(names.split(' ').map(|it| (it, ""))));
        let finished = Finished {
            code: Some(1),
            output: output.to_owned(),
            captured: String::new(),
        };
        obstacle(command, &super::super::failures_of(&finished, &base), &base)
    }

    #[test]
    fn each_way_of_not_starting_has_its_remedy() {
        #[rustfmt::skip]
        let cases = [
            ("python3 /x/r.py", "/usr/bin/python3: can't open file '/x/r.py': [Errno 2] No such file or directory", OUTSIDE),
            ("node ../r.js", "Error: Cannot find module '/x/r.js'\n  requireStack: []", OUTSIDE),
            ("go run /x/r.go", "stat /x/r.go: no such file or directory", OUTSIDE),
            ("/usr/bin/python3 r.py", "/usr/bin/python3: can't open file '/s/r.py': [Errno 2] No such file or directory", NOT_FOUND),
            ("node r.js", "Error: Cannot find module '/s/r.js'\n  requireStack: []", NOT_FOUND),
            ("./r.sh", "sh: 1: eval: ./r.sh: not found", NOT_FOUND),
            ("cargo run --example r", "error: no example target named `r` in default-run packages", NOT_FOUND),
            ("java R", "Error: Could not find or load main class R", NOT_FOUND),
            ("python3 repro.py", "Traceback (most recent call last):\n  File \"/s/repro.py\", line 1, in <module>\nModuleNotFoundError: No module named 'yaml'", &no_module()),
            ("python3 -c 'shop.('", "  File \"<string>\", line 1\n    shop.(\n         ^\nSyntaxError: invalid syntax", BROKEN),
            ("cargo run --example repro", "error: expected expression, found `;`\n --> examples/repro.rs:1:21\n", BROKEN),
            ("go run ./cmd/repro", "cmd/repro/main.go:3:15: undefined: shop", BROKEN),
            ("java Repro.java", "Repro.java:1: error: ';' expected\n1 error", BROKEN),
            ("python3 repro.py", "usage: repro.py [-h] file\nrepro.py: error: the following arguments are required: file", USAGE),
        ];
        for (command, output, remedy) in cases {
            let said = obstacle_of(command, output).unwrap_or_default();
            assert!(said.ends_with(remedy), "{command}: {said}");
        }
    }

    #[test]
    fn a_failure_in_the_project_or_a_failed_check_has_started() {
        #[rustfmt::skip]
        let cases = [
            ("python3 repro.py", "Traceback (most recent call last):\n  File \"/s/repro.py\", line 1, in <module>\n  File \"/s/shop.py\", line 1, in <module>\nModuleNotFoundError: No module named 'prcies'"),
            ("python3 repro.py", "Traceback (most recent call last):\n  File \"/s/repro.py\", line 2, in <module>\nAssertionError"),
            ("cargo run --example repro", "error[E0425]: cannot find value `a` in this scope\n --> src/lib.rs:1:21\n"),
            ("sh check.sh", "expected 3, got 4"),
        ];
        for (command, output) in cases {
            assert_eq!(obstacle_of(command, output), None, "{output}");
        }
    }
}
