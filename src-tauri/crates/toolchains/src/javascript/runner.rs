//! Starts a test runner as the project does, with a report that Darner can read.

use std::collections::BTreeSet;

use darner_domain::{Result, SourceTree};
use darner_sandbox::{Finished, Shell};

use super::member::Member;
use super::script::Call;
use super::{events, jest_report, other_runner};
use crate::report::Report;
use crate::run_failure::RunFailure;
use crate::words::{self, program, quoted, unquoted, without};

const REPORT: &str = "javascript.json";
const NODES: [&str; 4] = ["node", "tsx", "ts-node", "babel-node"];
/// Their `test` command passes its arguments to jest.
const JEST_FRONTS: [&str; 5] = ["react-scripts", "craco", "react-app-rewired", "tsdx", "dts"];

/// Options of node whose value may follow as a word of its own.
const NODE_VALUED: &str = "-r --require --import --loader --experimental-loader -C --conditions \
    --env-file --tsconfig --test-name-pattern --test-skip-pattern --test-timeout --test-concurrency";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Runner {
    Jest,
    Vitest,
    Mocha,
    Node,
    /// tape, tap or AVA.
    Tap,
    /// A command of a script that names no runner. It may start one, or do anything else.
    Unknown,
}

/// Tests to run: each one's file, by its absolute path, and its name.
pub(super) type Chosen = [(String, String)];

impl Runner {
    pub(super) const INSTALLED: [Self; 3] = [Self::Vitest, Self::Jest, Self::Mocha];

    pub(super) fn of(words: &[String], uses_node_test: &dyn Fn(&str) -> bool) -> Option<Self> {
        let (first, rest) = words::before_operators(words).split_first()?;
        let has = |wanted: &str| rest.iter().any(|word| word == wanted);
        match program(first).as_str() {
            "jest" if !has("--clearCache") => Some(Self::Jest),
            "vitest" if !has("bench") => Some(Self::Vitest),
            "mocha" | "_mocha" | "ts-mocha" => Some(Self::Mocha),
            "tape" | "tap" | "ava" => Some(Self::Tap),
            front if JEST_FRONTS.contains(&front) && has("test") => Some(Self::Jest),
            node if !NODES.contains(&node) => None,
            _ if has("--test") => Some(Self::Node),
            _ => {
                let script = &rest[words::options(rest, NODE_VALUED)..];
                let is_suite = uses_node_test(unquoted(script.first()?).trim_start_matches("./"));
                Self::of(script, uses_node_test).or(is_suite.then_some(Self::Node))
            }
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Jest => "jest",
            Self::Vitest => "vitest",
            Self::Mocha => "mocha",
            Self::Node => "node",
            Self::Tap => "TAP",
            Self::Unknown => "script",
        }
    }

    /// Such a runner cannot be given a choice of tests.
    pub(super) fn is_other(self) -> bool {
        matches!(self, Self::Tap | Self::Unknown)
    }

    /// With no tests `chosen`, it runs all.
    pub(super) fn run(
        self,
        shell: &Shell<'_>,
        member: &Member,
        call: &Call,
        chosen: &Chosen,
    ) -> Result<Report> {
        let (mut report, finished) = self.start(shell, member, call, chosen)?;
        let shows_failure = report.tests.values().any(|result| result.failure.is_some());
        let step = format!("`{}`", call.shown());
        if finished.succeeded() || shows_failure || report.is_blocked() {
            (report.run_failures).extend(RunFailure::beside_failing_tests(&step, &finished));
        } else if report.tests.is_empty() && self != Self::Unknown {
            report.incomplete = Some(finished.last_words());
        } else {
            report.run_failures.push(RunFailure::of(&step, &finished));
        }
        report.status = finished.code.unwrap_or_default();
        let files = report
            .tests
            .keys()
            .filter_map(|test| test.split("::").next());
        // vitest can find tests inside the source files too.
        let is_source = |file: &String| {
            file.ends_with(other_runner::NO_FILE)
                || (shell.tree().text(file)).is_none_or(|text| text.contains("import.meta.vitest"))
        };
        let files: BTreeSet<_> = files.map(|file| shell.relative(file)).collect();
        report.test_files = files.into_iter().filter(|file| !is_source(file)).collect();
        Ok(report)
    }

    fn start(
        self,
        shell: &Shell<'_>,
        member: &Member,
        call: &Call,
        chosen: &Chosen,
    ) -> Result<(Report, Finished)> {
        let given = words::before_operators(&call.words);
        let report = shell.report_path(REPORT);
        let mut files: Vec<_> = chosen.iter().map(|(file, _)| file.as_str()).collect();
        files.sort_unstable();
        files.dedup();
        let words = match self {
            Self::Jest => jest(given, &report, &files, call.measures),
            Self::Vitest => vitest(given, &report, &files, call.measures),
            Self::Mocha => {
                let request = serde_json::json!({ "report": report, "chosen": chosen });
                shell.provide("javascript/request.json", request.to_string())?;
                let source = include_str!("mocha_reporter.cjs");
                mocha(
                    given,
                    &shell.provide("javascript/mocha_reporter.cjs", source)?,
                )
            }
            Self::Tap | Self::Unknown => return other_runner::run(shell, member, call),
            Self::Node => {
                let source = include_str!("node_reporter.cjs");
                let reporter = shell.provide("javascript/node_reporter.cjs", source)?;
                node(given, &reporter, &report, &files, call.measures)
            }
        };
        let finished = shell.run(member.command(shell, &call.line_with(&words)))?;
        let written = shell.take_reports(REPORT)?.concat();
        let report = match self {
            Self::Jest | Self::Vitest => jest_report::read(shell, &written, &finished),
            _ => events::read(shell, &written, &finished),
        };
        Ok((report, finished))
    }
}

/// `--ci` keeps a missing snapshot from being written and counted as a pass.
fn jest(given: &[String], report: &str, files: &[&str], measures: bool) -> Vec<String> {
    let switches = "--bail -b --watch --watchAll -u --updateSnapshot --json --ci -o --onlyChanged";
    let switches: Vec<_> = switches.split_whitespace().collect();
    let mut words = without(given, &switches, &["--outputFile"]);
    if !measures {
        words = without(&words, &["--coverage", "--collectCoverage"], &[]);
        words.push("--coverage=false".to_owned());
    }
    words.push(quoted(&format!("--outputFile={report}")));
    words.extend(["--bail=0", "--ci", "--json", "--watchAll=false"].map(str::to_owned));
    if !words.iter().any(|word| word == "--runTestsByPath") {
        words.extend(files.iter().map(|file| quoted(&regex::escape(file))));
    }
    words
}

fn vitest(given: &[String], report: &str, files: &[&str], measures: bool) -> Vec<String> {
    let switches =
        "--bail --watch -w --ui --run --coverage --coverage.enabled -u --update watch dev";
    let switches: Vec<_> = switches.split_whitespace().collect();
    let valued = ["--reporter", "--outputFile", "--outputFile.json"];
    let mut words = without(given, &switches, &valued);
    words.push(quoted(&format!("--outputFile.json={report}")));
    let own = "--reporter=default --reporter=json --bail=0 --run";
    words.extend(own.split(' ').map(str::to_owned));
    let asks_for_coverage = |word: &String| {
        ["--coverage", "--coverage.enabled"].contains(&word.trim_end_matches("=true"))
    };
    // Without `reportOnFailure`, the base could not show that it misses a threshold too.
    let coverage: &[&str] = match (measures, given.iter().any(asks_for_coverage)) {
        (false, _) => &["--coverage.enabled=false"],
        (true, false) => &["--coverage.reportOnFailure"],
        (true, true) => &["--coverage.enabled", "--coverage.reportOnFailure"],
    };
    words.extend(coverage.iter().map(|word| (*word).to_owned()));
    words.extend(files.iter().map(|file| quoted(file)));
    words
}

fn mocha(given: &[String], reporter: &str) -> Vec<String> {
    let mut words = without(
        given,
        &["--watch", "-w", "--bail", "-b"],
        &["--reporter", "-R"],
    );
    words.extend(["--reporter".to_owned(), quoted(reporter)]);
    words
}

fn node(
    given: &[String],
    reporter: &str,
    report: &str,
    files: &[&str],
    measures: bool,
) -> Vec<String> {
    let mut words = without(
        given,
        &["--watch", "--test-update-snapshots"],
        &["--test-reporter", "--test-reporter-destination"],
    );
    if !measures {
        words = without(&words, &["--experimental-test-coverage"], &[]);
    }
    let options = 1 + words::options(&words[1..], NODE_VALUED);
    if !files.is_empty() && words[..options].iter().any(|word| word == "--test") {
        words.splice(options.., files.iter().map(|file| quoted(file)));
    }
    let reporters = [("spec", "stdout"), (reporter, report)].map(|(reporter, to)| {
        [
            quoted(&format!("--test-reporter={reporter}")),
            quoted(&format!("--test-reporter-destination={to}")),
        ]
    });
    words.splice(1..1, reporters.concat());
    words
}
