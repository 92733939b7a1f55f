//! Runs a command that is none of the runners for which Darner has a reporter. Its results come
//! from a listener inside tape or `node:test`, or else from the TAP that it prints.

use darner_domain::{Failure, FailureKind, Result, SourceTree, TestResult, pattern};
use darner_sandbox::{Finished, Shell};
use darner_syntax::is_test_path;

use super::failure::{test_id, unloaded};
use super::member::Member;
use super::script::Call;
use super::{events, is_source};
use crate::report::Report;
use crate::tap::{self, Stream};
use crate::words::{self, program, quoted, without};

/// The file of a test that no test file can be found for.
pub(super) const NO_FILE: &str = "package.json";
const LOG: &str = "listened-";

/// A test script may set `NODE_OPTIONS` itself, so this adds to it at the last moment.
const LAUNCHER: &str =
    r#"NODE_OPTIONS="${NODE_OPTIONS:-} --require \"${0%/*}/listener.cjs\"" exec "$@""#;

pattern!(FORMATTER = r"^(?:tap-|faucet|tnyan|tspec)");
pattern!(LOAD_ERROR = r"(?m)^SyntaxError: |Cannot find (?:module|package) '");
pattern!(TOTALS = r"(?m)^All files *\|([\d. |]+)");
pattern!(AVA_HOOK = r"\b(?:before|after)(?:Each)?(?:\.always)? hook\b");
pattern!(AVA_MARKS = r"^test-|(?:\.(?:test|spec))?\.\w+$");

pub(super) fn run(shell: &Shell<'_>, member: &Member, call: &Call) -> Result<(Report, Finished)> {
    let request = serde_json::json!({
        "log": shell.report_path(LOG),
        "node": member.uses_node_test,
    });
    shell.provide("javascript/listener.json", request.to_string())?;
    shell.provide(
        "javascript/node_reporter.cjs",
        include_str!("node_reporter.cjs"),
    )?;
    shell.provide("javascript/listener.cjs", include_str!("listener.cjs"))?;
    let launcher = shell.provide("javascript/listener.sh", LAUNCHER)?;
    let call = call.through(&format!("sh {}", quoted(&launcher)));
    let line = call.line_with(&["sh -c".to_owned(), quoted(&speaking_tap(&call).join(" "))]);
    // As in CI, AVA then writes no missing snapshot.
    let mut finished = shell.run(member.command(shell, &line).env("AVA_FORCE_CI", "ci"))?;
    // tap fails a run for incomplete coverage, and says so only by printing the table.
    let totals = TOTALS.captures(&finished.output).map(|it| it[1].to_owned());
    if let Some(totals) = totals.filter(|_| call.program() == "tap" && !finished.succeeded()) {
        finished.output += &format!("\nThe coverage is less than 100%: {totals}\n");
    }

    let (logs, mut report) = (shell.take_reports(&format!("{LOG}*"))?, Report::default());
    for log in &logs {
        report.absorb(events::read(shell, log, &finished));
    }
    if let Some(stream) = tap::read(&finished.output).filter(|_| logs.is_empty()) {
        report = from_tap(shell, member, stream, call.program() == "ava", &finished);
    }
    if report.tests.is_empty() && report.errors.is_empty() && !finished.succeeded() {
        let error = LOAD_ERROR.find(&finished.output);
        (report.errors).extend(error.map(|_| unloaded(shell, None, &finished.output)));
    }
    Ok((report, finished))
}

/// The call's words, with whatever makes it print all its results as TAP.
fn speaking_tap(call: &Call) -> Vec<String> {
    let given = words::before_operators(&call.words);
    let (switches, valued, own): (&str, &[&str], &str) = match call.program().as_str() {
        "ava" => (
            "--watch -w --fail-fast -u --update-snapshots --verbose -v --tap -t",
            &[],
            "--tap --no-fail-fast",
        ),
        "tap" => (
            "--watch -w --bail -b --snapshot",
            &["--reporter", "-R"],
            "--reporter=tap --no-bail",
        ),
        _ => {
            return match &call.words[given.len()..] {
                [pipe, next, ..] if pipe == "|" && FORMATTER.is_match(&program(next)) => {
                    given.to_vec()
                }
                _ => call.words.clone(),
            };
        }
    };
    let mut words = without(given, &Vec::from_iter(switches.split(' ')), valued);
    words.push(own.to_owned());
    words
}

fn from_tap(
    shell: &Shell<'_>,
    member: &Member,
    stream: Stream,
    is_ava: bool,
    finished: &Finished,
) -> Report {
    let files = TestFiles::of(shell, member);
    let (mut report, folder) = (Report::default(), shell.root().join(&member.folder));
    let absolute = |file: &str| folder.join(file).display().to_string();
    for test in stream.tests {
        let titles = Vec::from_iter(test.titles.iter().flat_map(|it| it.split(" › ")));
        let (file, titles) = files.place(&titles, is_ava);
        let failure = test.result.failure.map(|mut failure| {
            (failure.frames.iter_mut()).for_each(|it| it.file = absolute(&it.file));
            let mut failure = shell.localize(failure);
            failure.file = failure.file.or(Some(shell.relative(&absolute(file))));
            failure
        });
        // These have no passing result to turn into, so they are no tests.
        let is_outside_tests = |failure: &Failure| match is_ava {
            true => {
                !failure.output.contains("name: AssertionError")
                    || AVA_HOOK.is_match(&titles.concat())
            }
            false => titles.is_empty() && test.is_unexplained,
        };
        match failure {
            Some(_)
                if titles.is_empty()
                    && test.is_unexplained
                    && LOAD_ERROR.is_match(&finished.output) =>
            {
                let before = finished
                    .output
                    .split("\nNode.js v")
                    .next()
                    .unwrap_or_default();
                report
                    .errors
                    .push(unloaded(shell, Some(&absolute(file)), before));
            }
            Some(failure) if is_outside_tests(&failure) => report.errors.push(Failure {
                kind: FailureKind::BuildError,
                ..failure
            }),
            failure => {
                let name = if titles.is_empty() {
                    "(top level)".to_owned()
                } else {
                    titles.join(" > ")
                };
                let outcome = test.result.outcome;
                report.add(
                    &test_id(shell, &absolute(file), &name),
                    TestResult { outcome, failure },
                );
            }
        }
    }
    if !stream.is_complete && report.errors.is_empty() {
        let reason = format!(
            "The runner exited before its end.\n{}",
            finished.last_words()
        );
        report.incomplete = Some(reason);
    }
    report
}

/// The member's source files by their paths in it, shortest first. Test files come with their text.
struct TestFiles(Vec<(String, Option<String>)>);

impl TestFiles {
    fn of(shell: &Shell<'_>, member: &Member) -> Self {
        let paths = shell.tree().paths();
        let mut files =
            Vec::from_iter(paths.iter().filter(|it| is_source(it)).filter_map(|path| {
                let file = path.strip_prefix(&member.folder)?;
                let is_test = is_test_path(path) || file.starts_with("test");
                Some((
                    file.to_owned(),
                    is_test.then(|| shell.tree().text(path)).flatten(),
                ))
            }));
        files.sort_by_key(|(file, _)| file.len());
        Self(files)
    }

    /// TAP has no field for a test's file. Gives that, and the titles that do not name it.
    fn place<'a>(&self, titles: &'a [&'a str], is_ava: bool) -> (&str, &'a [&'a str]) {
        let first = titles.first().map_or("", |it| it.trim_start_matches("./"));
        if let Some((file, _)) = self.0.iter().find(|(file, _)| file == first) {
            return (file, &titles[1..]);
        }
        let texts = self
            .0
            .iter()
            .filter_map(|(file, text)| Some((file.as_str(), text.as_ref()?)));
        let texts =
            texts.filter(|(_, text)| !is_ava || text.contains("ava'") || text.contains("ava\""));
        // With several files, AVA puts the end of each one's path in front.
        for length in (1..titles.len()).rev().filter(|_| is_ava) {
            let is_named = |(file, _): &(&str, _)| {
                let (folder, name) = file.rsplit_once('/').unwrap_or(("", file));
                let stem = AVA_MARKS.replace_all(name, "");
                let parts = folder.split('/').filter(|it| *it != "__tests__");
                Vec::from_iter(parts.chain([&*stem])).ends_with(&titles[..length])
            };
            if let Some((file, _)) = texts.clone().find(is_named) {
                return (file, &titles[length..]);
            }
        }
        let spellings = ['\'', '"', '`'].map(|quote| format!("{quote}{first}{quote}"));
        let found = texts
            .clone()
            .find(|(_, text)| spellings.iter().any(|it| text.contains(it)));
        let found = found.or(texts.clone().next().filter(|_| is_ava));
        (found.map_or(NO_FILE, |(file, _)| file), titles)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_is_placed_by_its_path_its_prefix_or_its_title() {
        let file = |path: &str, title: &str| {
            (
                path.to_owned(),
                Some(format!("import test from 'ava'; test('{title}')")),
            )
        };
        let files = TestFiles(vec![
            file("test/cart.js", "adds"),
            file("test/api/cart.test.js", "lists"),
        ]);
        let cases: [(&[&str], bool, &str, usize); 5] = [
            (&["./test/cart.js", "adds"], false, "test/cart.js", 1),
            (&["cart", "adds"], true, "test/cart.js", 1),
            (&["api", "cart", "adds"], true, "test/api/cart.test.js", 1),
            (&["lists", "all"], false, "test/api/cart.test.js", 2),
            (&["made up"], false, NO_FILE, 1),
        ];
        for (titles, is_ava, expected, left) in cases {
            let (file, rest) = files.place(titles, is_ava);
            assert_eq!((file, rest.len()), (expected, left), "{titles:?}");
        }
    }
}
