//! Asks CTest for the project's tests, and has it run them with further arguments.
//!
//! CTest cannot add arguments to a test. So it is given copies of the tests, with all their
//! properties, and it judges them as it would judge the originals.

use std::collections::BTreeMap;
use std::time::Duration;

use darner_domain::{Result, pattern};
use darner_sandbox::{Command, Finished, Shell};
use serde::Deserialize;
use serde_json::Value;

use super::build::cleaner;
use crate::adapter::cannot_start;

const REPORT: &str = "ctest.xml";
const LABEL: &str = "darner";
/// These choose tests, which the listing has done.
const FILTERS: &str = "-R -E -L -LE --tests-regex --exclude-regex --label-regex --label-exclude";
/// These are for a dashboard, or for a file of resources that is not passed on.
const DROPPED: [&str; 3] = ["LABELS", "MEASUREMENT", "RESOURCE_GROUPS"];
/// In bytes, for each test.
const LONGEST_OUTPUT: &str = "4000000";
/// In seconds. It is what `include(CTest)` sets.
const USUAL_TIMEOUT: &str = "1500";
/// One program may hold many cases.
const LEAST_FOR_A_PROGRAM: Duration = Duration::from_secs(2);

pattern!(VERDICT = r"(?m)^ *\d+/\d+ Test +#\d+: (\d+): .*?\.*([A-Za-z ]*\*\*\*.*?) +[\d.]+ sec$");

/// What the user's command or preset adds.
#[derive(Default)]
pub(super) struct Options {
    /// Each flag is followed by its value.
    pub(super) arguments: Vec<String>,
    /// Each as `NAME=VALUE`.
    pub(super) env: Vec<String>,
}

/// One `add_test`.
#[derive(Deserialize)]
pub(super) struct Definition {
    pub(super) name: String,
    /// Empty when its program does not exist.
    #[serde(default)]
    pub(super) command: Vec<String>,
    #[serde(default)]
    properties: Vec<Property>,
}

#[derive(Deserialize)]
struct Property {
    name: String,
    value: Value,
}

/// One run of a test.
pub(super) struct Job {
    /// Its position among the definitions.
    pub(super) test: usize,
    pub(super) command: Vec<String>,
    pub(super) env: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Status {
    Passed,
    Skipped,
    Failed,
    Crashed,
    TimedOut,
    /// Darner ended it, since it computed for too long.
    Hung,
}

pub(super) struct Ending {
    pub(super) status: Status,
    /// CTest's words for a test that did not pass.
    pub(super) reason: String,
    pub(super) output: String,
    pub(super) seconds: f64,
}

pub(super) struct CTest<'a> {
    pub(super) folder: String,
    pub(super) definitions: Vec<Definition>,
    options: &'a Options,
}

impl Definition {
    pub(super) fn property(&self, name: &str) -> Option<&Value> {
        let found = self.properties.iter().find(|it| it.name == name);
        found.map(|it| &it.value).filter(|it| **it != false)
    }

    pub(super) fn is_a_fixture(&self) -> bool {
        (self
            .property("FIXTURES_SETUP")
            .or(self.property("FIXTURES_CLEANUP")))
        .is_some()
    }

    /// The properties that say where and with which variables it runs.
    pub(super) fn surroundings(&self) -> [Option<&Value>; 3] {
        [
            "WORKING_DIRECTORY",
            "ENVIRONMENT",
            "ENVIRONMENT_MODIFICATION",
        ]
        .map(|it| self.property(it))
    }
}

impl<'a> CTest<'a> {
    pub(super) fn list(shell: &Shell<'_>, folder: String, options: &'a Options) -> Result<Self> {
        #[derive(Deserialize)]
        struct Listing {
            #[serde(default)]
            tests: Vec<Definition>,
        }
        let command = Command::new(["env"])
            .args(&options.env)
            .args(["ctest", "--show-only=json-v1", "--test-dir", &folder])
            .args(&options.arguments);
        let finished = shell.run(command.capture())?;
        // Some versions first say which folder they change to.
        let json = finished
            .captured
            .find('{')
            .map(|at| &finished.captured[at..]);
        let listing = json.and_then(|it| serde_json::from_str::<Listing>(it).ok());
        let listing = listing.filter(|_| finished.succeeded());
        Ok(Self {
            definitions: listing.ok_or_else(|| gave_up(&finished))?.tests,
            folder,
            options,
        })
    }

    /// Runs the jobs, and the fixtures that they need. It gives an ending for each job.
    pub(super) fn run(&self, shell: &Shell<'_>, jobs: &[Job]) -> Result<Vec<Ending>> {
        self.run_file(shell, &self.test_file(jobs, true), jobs.len())
    }

    /// The same, for jobs that only ask a program something. They get no fixtures.
    pub(super) fn ask(&self, shell: &Shell<'_>, jobs: &[Job]) -> Result<Vec<Ending>> {
        self.run_file(shell, &self.test_file(jobs, false), jobs.len())
    }

    fn run_file(&self, shell: &Shell<'_>, tests: &str, count: usize) -> Result<Vec<Ending>> {
        if count == 0 {
            return Ok(Vec::new());
        }
        let is_a_filter = |it: &&[String]| FILTERS.split(' ').any(|flag| flag == it[0]);
        let arguments = self
            .options
            .arguments
            .chunks(2)
            .filter(|it| !is_a_filter(it));
        let command = Command::new(["sh", &cleaner(shell)?, &self.folder])
            .args([
                "sh",
                &shell.provide("cmake/ctest.sh", include_str!("ctest.sh"))?,
            ])
            .args([
                shell.report_path("ctest"),
                shell.provide("cmake/tests", tests)?,
            ])
            .args([&self.folder])
            .args(&self.options.env)
            .args([
                "ctest",
                "-L",
                LABEL,
                "--output-on-failure",
                "--timeout",
                USUAL_TIMEOUT,
            ])
            .args(["--test-output-size-passed", LONGEST_OUTPUT])
            .args(["--test-output-size-failed", LONGEST_OUTPUT])
            .args(["--output-junit", &shell.report_path(REPORT)])
            .args(arguments.flatten());
        let earlier = shell.unexplained_stalls();
        // CTest prints nothing while a test runs, and starts nothing but tests.
        let finished = shell.run(
            command
                .watched(|_| true)
                .with_least_patience(LEAST_FOR_A_PROGRAM),
        )?;
        let report = shell.take_reports(REPORT)?.pop();
        let mut endings = endings(&report.unwrap_or_default(), &finished.output);
        let patience = LEAST_FOR_A_PROGRAM
            .max(shell.patience().unwrap_or_default())
            .as_secs_f64();
        let stopped = Vec::from_iter(endings.values_mut().filter(|it| {
            it.status == Status::Crashed && it.reason.contains("aborted") && it.seconds >= patience
        }));
        // With any other count, nobody knows which of them Darner ended.
        if stopped.len() == shell.unexplained_stalls() - earlier {
            stopped.into_iter().for_each(|it| it.status = Status::Hung);
        }
        let all: Option<_> = (0..count).map(|it| endings.remove(&it)).collect();
        all.ok_or_else(|| gave_up(&finished))
    }

    fn test_file(&self, jobs: &[Job], is_whole: bool) -> String {
        let is_wanted = |(test, it): &(usize, &Definition)| {
            is_whole && it.is_a_fixture() && jobs.iter().all(|job| job.test != *test)
        };
        let fixtures = self.definitions.iter().enumerate().filter(is_wanted);
        let fixtures = Vec::from_iter(fixtures.map(|(test, it)| Job {
            test,
            command: it.command.clone(),
            env: Vec::new(),
        }));
        let all = Vec::from_iter(jobs.iter().chain(&fixtures).enumerate());
        let name = |(number, job): &(usize, &Job)| {
            format!("{number}: {}", self.definitions[job.test].name)
        };
        let mut file = String::new();
        for numbered @ (number, job) in &all {
            let definition = &self.definitions[job.test];
            let mut properties = BTreeMap::new();
            for Property { name: key, value } in &definition.properties {
                let is_kept = is_whole || key == "WORKING_DIRECTORY" || key.starts_with("ENVIRON");
                if is_kept && !DROPPED.contains(&key.as_str()) {
                    properties.insert(key.as_str(), items(value));
                }
            }
            if let Some(earlier) = properties.get_mut("DEPENDS") {
                let is_meant =
                    |it: &&(usize, &Job)| earlier.contains(&self.definitions[it.1.test].name);
                *earlier = all.iter().filter(is_meant).map(name).collect();
            }
            properties
                .entry("ENVIRONMENT")
                .or_default()
                .extend(job.env.clone());
            if *number < jobs.len() {
                properties.insert("LABELS", vec![LABEL.to_owned()]);
            }
            let own = quoted(&name(numbered));
            let command = Vec::from_iter(job.command.iter().map(|it| quoted(it))).join(" ");
            let command = if command.is_empty() {
                "NOT_BUILT"
            } else {
                &command
            };
            file += &format!("add_test({own} {command})\n");
            for (key, items) in properties.iter().filter(|it| !it.1.is_empty()) {
                let items = Vec::from_iter(items.iter().map(|it| it.replace(';', "\\;")));
                let value = quoted(&items.join(";"));
                file += &format!("set_tests_properties({own} PROPERTIES {key} {value})\n");
            }
        }
        file
    }
}

/// A property's value, as the items of a CMake list.
fn items(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Array(all) => all.iter().flat_map(items).collect(),
        // Only `TIMEOUT_AFTER_MATCH` has this form.
        Value::Object(_) => [&value["timeout"], &value["regex"]]
            .into_iter()
            .flat_map(items)
            .collect(),
        other => vec![other.to_string()],
    }
}

fn quoted(text: &str) -> String {
    let escaped = text
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('$', "\\$");
    format!("\"{escaped}\"")
}

/// By the job's number. The report does not say why a test failed, so that comes from `printed`.
fn endings(report: &str, printed: &str) -> BTreeMap<usize, Ending> {
    let Ok(report) = roxmltree::Document::parse(report) else {
        return BTreeMap::new();
    };
    let verdicts = VERDICT
        .captures_iter(printed)
        .map(|it| it.extract::<2>().1.into());
    let verdicts: BTreeMap<&str, &str> = verdicts.collect();
    let cases = report
        .descendants()
        .filter(|it| it.has_tag_name("testcase"));
    let read = |case: roxmltree::Node<'_, '_>| {
        let number = case.attribute("name")?.split(':').next()?;
        let child = |name: &str| case.children().find(|it| it.has_tag_name(name));
        let skipped = child("skipped").and_then(|it| it.attribute("message"));
        let reason = skipped
            .or(verdicts.get(number).copied())
            .unwrap_or_default();
        let status = match case.attribute("status")? {
            "run" => Status::Passed,
            "disabled" => Status::Skipped,
            // One that could not start is reported as skipped too, and fails the run.
            "notrun" if reason.starts_with("SKIP_") => Status::Skipped,
            _ if reason.contains("Timeout") => Status::TimedOut,
            _ if reason.contains("Exception") => Status::Crashed,
            _ => Status::Failed,
        };
        let output = child("system-out").and_then(|it| it.text());
        let words = reason
            .split(['*', ' '])
            .filter(|it| !["", "Exception:"].contains(it));
        let ending = Ending {
            status,
            reason: Vec::from_iter(words).join(" "),
            output: output.unwrap_or_default().to_owned(),
            seconds: (case.attribute("time").and_then(|it| it.parse().ok())).unwrap_or_default(),
        };
        Some((number.parse().ok()?, ending))
    };
    cases.filter_map(read).collect()
}

fn gave_up(finished: &Finished) -> darner_domain::Error {
    cannot_start(
        format!("CTest did not reach its end:\n{}", finished.last_words()),
        "Check that `ctest` works in your own build folder.",
    )
}
