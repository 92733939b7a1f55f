//! `cargo nextest run`, which gives each test a process of its own.

use darner_domain::{Result, SourceTree};
use darner_sandbox::Shell;
use toml::{Table, Value};

use super::arguments::Arguments;
use super::members::Members;
use super::{cargo, output};
use crate::report::Report;

pub(super) const PROGRAM: &str = "cargo-nextest";
pub(super) const SETTINGS: &str = ".config/nextest.toml";
const REPORT: &str = "nextest.xml";

/// Its own options that take a value and choose how tests run. `cargo test` does not know them.
const KEPT: &str =
    "-P --profile -E --filterset --filter-expr -j --test-threads --run-ignored --partition";
/// These would stop early, hide a failure, or only change what is printed.
const DROPPED: &str = "--retries --max-fail --no-tests --status-level --final-status-level \
    --failure-output --success-output --color";
const DROPPED_SWITCHES: [&str; 2] = ["--fail-fast", "--hide-progress-bar"];

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Nextest {
    /// Each with its value.
    pub(super) options: Vec<String>,
    /// nextest cannot run them, so `cargo test --doc` follows it.
    pub(super) with_doc_tests: bool,
}

impl Nextest {
    /// Takes its own options out of `words`, and leaves those of the build.
    pub(super) fn take_options(words: &mut Vec<String>) -> Self {
        let (mut nextest, mut given) = (Self::default(), std::mem::take(words).into_iter());
        while let Some(word) = given.next() {
            let (name, value) = word
                .split_once('=')
                .map_or((&*word, None), |it| (it.0, Some(it.1)));
            let [is_kept, is_dropped] =
                [KEPT, DROPPED].map(|all| all.split_whitespace().any(|it| it == name));
            if is_kept || is_dropped {
                let value = value.map(str::to_owned).or_else(|| given.next());
                (nextest.options).extend(
                    [name.to_owned()]
                        .into_iter()
                        .chain(value)
                        .filter(|_| is_kept),
                );
            } else if !DROPPED_SWITCHES.contains(&name) {
                words.push(word);
            }
        }
        nextest
    }

    pub(super) fn run(
        &self,
        shell: &Shell<'_>,
        arguments: &Arguments,
        members: &Members,
    ) -> Result<Report> {
        let settings = shell.provide("cargo/nextest.toml", self.settings(shell))?;
        let command = cargo::command(shell, "nextest")
            .args(["run", "--config-file", &settings])
            .args(["--no-fail-fast", "--retries=0", "--no-tests=pass"])
            .args(&arguments.cargo)
            .args(&self.options)
            .args(["--"])
            .args(&arguments.harness);
        let finished = shell.run(command)?;
        let mut report = Report::default();
        let xml = shell.take_reports(REPORT)?.concat();
        let (Ok(results), Ok(document)) =
            (darner_intake::junit(&xml), roxmltree::Document::parse(&xml))
        else {
            return Ok(Report::incomplete(finished.last_words()));
        };
        let mut results = std::collections::HashMap::<_, _>::from_iter(results);
        for case in document
            .descendants()
            .filter(|it| it.has_tag_name("testcase"))
        {
            let [program, name] =
                ["classname", "name"].map(|it| case.attribute(it).unwrap_or_default());
            // The others are set-up scripts.
            let Some(source) = members.source_of(program) else {
                continue;
            };
            if let Some(mut result) = results.remove(&format!("{program}::{name}")) {
                let placed = |it| shell.localize(output::from_member(shell, Some(&source), it));
                result.failure = result.failure.map(placed);
                report.add(&format!("{source}::{name}"), result);
            }
        }
        if !finished.succeeded() && report.tests.values().all(|it| it.failure.is_none()) {
            report.incomplete = Some(finished.last_words());
        }
        Ok(report)
    }

    /// The project's own, with a report that Darner can read.
    fn settings(&self, shell: &Shell<'_>) -> String {
        let text = shell
            .tree()
            .text(&shell.relative(SETTINGS))
            .unwrap_or_default();
        let Ok(mut settings) = text.parse::<Table>() else {
            return text;
        };
        let named = self
            .options
            .chunks(2)
            .find(|it| it[0] == "-P" || it[0] == "--profile");
        let profile = named
            .and_then(<[_]>::last)
            .map_or("default", String::as_str);
        let own = ["profile", profile]
            .into_iter()
            .try_fold(&mut settings, |table, key| {
                table
                    .entry(key)
                    .or_insert(Table::new().into())
                    .as_table_mut()
            });
        if let Some(own) = own {
            let junit = Table::from_iter([("path".to_owned(), shell.report_path(REPORT).into())]);
            own.insert("junit".to_owned(), Value::Table(junit));
        }
        settings.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn its_options_are_told_from_those_of_the_build() {
        let line =
            "cargo nextest run --all-features -P ci --retries 3 -E 'test(a)' --fail-fast -p shop";
        let arguments = Arguments::parse(line).unwrap();
        assert_eq!(arguments.cargo, ["--all-features", "-p", "shop"]);
        assert_eq!(
            arguments.nextest.unwrap().options,
            ["-P", "ci", "-E", "test(a)"]
        );
        assert!(Arguments::parse("cargo nextest list").is_none());
    }
}
