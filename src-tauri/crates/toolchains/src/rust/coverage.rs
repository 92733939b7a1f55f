//! Builds the members with LLVM's coverage, and runs each test program once for each test.

use std::path::PathBuf;

use cargo_metadata::Message;
use darner_domain::{Coverage, Result};
use darner_sandbox::{Command, Shell};

use super::output::harness_name;
use super::{CargoTest, cargo};
use crate::coverage::{Lines, Measured, collect, distance, groups};
use crate::report::Selection;

const PROFILE: &str = "profile";

pub(super) fn measure(
    project: &CargoTest,
    shell: &Shell<'_>,
    failing: &[String],
) -> Result<Coverage> {
    let mut failing = failing.to_vec();
    failing.retain(|test| harness_name(test).is_some());
    let tools = project.installation.llvm_tools();
    let Some(tools) = tools.filter(|_| !failing.is_empty()) else {
        return Ok(Coverage::default());
    };
    collect(shell, &failing, |measured| {
        let members = project.cargo.ready(shell)?;
        let meter = Meter::new(shell, tools)?;
        let mut narrowed = project.arguments.clone();
        if !project.chosen_by_user {
            narrowed.narrow(&Selection::Tests(failing.clone()), &members);
        }
        let mut near = meter.build(&narrowed.cargo)?;
        near.retain(|program| failing.iter().any(|test| program.holds(test)));
        for program in &near {
            for test in failing.iter().filter(|test| program.holds(test)) {
                meter.run(program, std::slice::from_ref(test), measured)?;
            }
        }
        for program in &near {
            meter.run_passing(program, &failing, measured)?;
        }
        if measured.wants_more() {
            let mut far = meter.build(&project.arguments.cargo)?;
            far.retain(|program| near.iter().all(|done| done.source != program.source));
            far.sort_by_key(|program| distance(&program.source, &failing));
            for program in &far {
                meter.run_passing(program, &failing, measured)?;
            }
        }
        Ok(())
    })
}

struct Program {
    executable: String,
    /// Its main file, with which the ids of its tests begin.
    source: String,
    /// The folder of its member.
    folder: String,
    /// The member's own programs, which its tests may start.
    companions: Vec<String>,
}

impl Program {
    fn holds(&self, test: &str) -> bool {
        test.split_once("::")
            .is_some_and(|(source, _)| source == self.source)
    }
}

struct Meter<'a> {
    shell: &'a Shell<'a>,
    wrapper: String,
    /// `profile.sh`, with the arguments that every run shares.
    profiler: Command,
}

impl<'a> Meter<'a> {
    fn new(shell: &'a Shell<'a>, tools: [PathBuf; 2]) -> Result<Self> {
        let given = shell.provide("cargo/instrument.sh", include_str!("instrument.sh"))?;
        let wrapper = shell.report_path("instrument");
        shell.run(Command::new(["install", "-m", "755", &given, &wrapper]))?;
        let script = shell.provide("cargo/profile.sh", include_str!("profile.sh"))?;
        let profiler = Command::new(["sh", &script])
            .args(tools.map(|tool| tool.display().to_string()))
            .args([shell.report_path(PROFILE)]);
        Ok(Self {
            shell,
            wrapper,
            profiler,
        })
    }

    fn build(&self, arguments: &[String]) -> Result<Vec<Program>> {
        let shell = self.shell;
        let command = cargo::command(shell, "test")
            .args(arguments)
            .args(["--no-run", "--message-format=json"])
            .env("RUSTC_WORKSPACE_WRAPPER", &self.wrapper)
            // Build scripts and macros are instrumented too.
            .env("LLVM_PROFILE_FILE", shell.report_path("build.profraw"));
        let messages = shell.run(command.capture())?.captured;
        let artifacts = Message::parse_stream(messages.as_bytes()).filter_map(|it| match it {
            Ok(Message::CompilerArtifact(artifact)) => Some(artifact),
            _ => None,
        });
        let (tests, others): (Vec<_>, Vec<_>) = artifacts.partition(|it| it.profile.test);
        let programs = tests.iter().filter_map(|test| {
            let source = &test.target.src_path;
            let companions = others
                .iter()
                .filter(|other| other.package_id == test.package_id && other.target.is_bin());
            Some(Program {
                executable: test.executable.as_ref()?.to_string(),
                source: source
                    .strip_prefix(shell.folder())
                    .unwrap_or(source)
                    .to_string(),
                folder: test.manifest_path.parent()?.to_string(),
                companions: companions
                    .filter_map(|other| Some(other.executable.as_ref()?.to_string()))
                    .collect(),
            })
        });
        Ok(programs.collect())
    }

    fn run_passing(
        &self,
        program: &Program,
        failing: &[String],
        measured: &mut Measured<'_>,
    ) -> Result<()> {
        if !measured.wants_more() {
            return Ok(());
        }
        let list = Command::new([&program.executable, "--list"])
            .env("LLVM_PROFILE_FILE", self.shell.report_path("list.profraw"));
        let listed = self.shell.run(list.capture())?.captured;
        let names = listed
            .lines()
            .filter_map(|line| line.strip_suffix(": test"));
        let mut tests: Vec<_> = names
            .map(|name| format!("{}::{name}", program.source))
            .collect();
        tests.retain(|test| !failing.contains(test));
        tests.sort_by_cached_key(|test| distance(test, failing));
        for group in groups(&tests, failing.iter().any(|test| program.holds(test))) {
            self.run(program, group, measured)?;
        }
        Ok(())
    }

    /// The first of `tests` stands for all.
    fn run(&self, program: &Program, tests: &[String], measured: &mut Measured<'_>) -> Result<()> {
        if self.shell.time_left().is_zero() {
            return Ok(());
        }
        let command = (self.profiler.clone())
            .args([&program.folder, &program.executable, "--exact"])
            .args(tests.iter().filter_map(|test| harness_name(test)))
            .env("CARGO_MANIFEST_DIR", &program.folder)
            .env("DARNER_OBJECTS", program.companions.join("\n"))
            .env("RUST_BACKTRACE", "0");
        let finished = self.shell.run(command)?;
        let lcov = self
            .shell
            .take_reports(&format!("{PROFILE}.lcov"))?
            .concat();
        if finished.code.is_some() {
            measured.add(&tests[0], finished.succeeded(), self.read(&lcov));
        }
        Ok(())
    }

    fn read(&self, lcov: &str) -> Lines {
        let files = lcov.split("end_of_record").filter_map(|record| {
            let path = record.lines().find_map(|line| line.strip_prefix("SF:"))?;
            let ran = record.lines().filter_map(|line| line.strip_prefix("DA:"));
            let lines = ran.filter_map(|it| it.split(',').next()?.parse().ok());
            Some((self.shell.relative(path), lines.collect()))
        });
        files.collect()
    }
}
