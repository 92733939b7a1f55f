//! Runs the tests on probed sources: the failing ones, and then the others.

use std::time::{SystemTime, UNIX_EPOCH};

use darner_domain::{Coverage, Result, SourceTree, TestOutcome, pattern};
use darner_sandbox::Shell;
use darner_syntax::{is_library_path, is_test_path};

use super::failure::parts_of;
use super::hits::Hits;
use super::member::Member;
use super::plan::Step;
use super::runner::{Chosen, Runner};
use super::workspace::Workspace;
use super::{compile, is_source, probed, suite};
use crate::coverage::{Measured, collect, distance, next_batch};
use crate::probes::Probes;
use crate::report::Report;
use crate::words::quoted;

const LOG: &str = "hits-";

/// A test script may set `NODE_OPTIONS` itself, so this adds to it at the last moment.
const LAUNCHER: &str =
    r#"NODE_OPTIONS="${NODE_OPTIONS:-} --require \"${0%/*}/probes.cjs\"" exec "$@""#;

pattern!(DECLARES_TESTS = r"\b(?:it|test|describe|suite)(?:\.\w+)*\s*[(`]");

pub(super) fn measure(
    shell: &Shell<'_>,
    workspace: &Workspace,
    members: &[&Member],
    failing: &[String],
) -> Result<Coverage> {
    collect(shell, failing, |measured| {
        let named: Vec<_> = failing
            .iter()
            .filter_map(|it| parts_of(shell, it))
            .collect();
        let near: Vec<_> = named.iter().map(|(file, _)| shell.relative(file)).collect();
        let holder = |path: &str| members.iter().rposition(|it| path.starts_with(&it.folder));
        let meter = Meter {
            probes: probed::install(shell, &workspace.root().folder, &near)?,
            shell,
            failing,
        };
        let mut shares = Vec::new();
        for (position, member) in members.iter().enumerate() {
            let is_own = |path: &str| holder(path) == Some(position);
            let mut own = named.clone();
            own.retain(|(file, _)| is_own(&shell.relative(file)));
            if !own.is_empty() {
                shares.push((*member, own, other_test_files(shell, &near, is_own)));
            }
        }
        let tested: Vec<_> = shares.iter().map(|(member, ..)| *member).collect();
        suite::build_for(shell, workspace, &tested)?;
        for (member, own, _) in &shares {
            meter.run(member, own, true, measured)?;
        }
        for (member, own, others) in shares {
            meter.run_passing(member, &own, others, measured)?;
        }
        Ok(())
    })
}

/// Absolute paths, the nearest first.
fn other_test_files(
    shell: &Shell<'_>,
    near: &[String],
    is_own: impl Fn(&str) -> bool,
) -> Vec<String> {
    let mut paths = shell.tree().paths();
    paths.retain(|path| {
        is_source(path)
            && is_test_path(path)
            && !is_library_path(path)
            && is_own(path)
            && !near.contains(path)
            && shell
                .tree()
                .text(path)
                .is_some_and(|it| DECLARES_TESTS.is_match(&it))
    });
    paths.sort_by_cached_key(|path| distance(path, near));
    let absolute = |path| shell.root().join(path).display().to_string();
    paths.iter().map(absolute).collect()
}

struct Meter<'a> {
    shell: &'a Shell<'a>,
    failing: &'a [String],
    probes: Probes,
}

impl Meter<'_> {
    fn run_passing(
        &self,
        member: &Member,
        failing: &Chosen,
        mut files: Vec<String>,
        measured: &mut Measured<'_>,
    ) -> Result<()> {
        let runners: Vec<_> = member.plan.runners().map(|(runner, _)| runner).collect();
        let is_generated = |(file, _): &(String, String)| {
            self.shell.tree().file(&self.shell.relative(file)).is_none()
        };
        let has_run_all = runners.len() > 1 || runners.iter().any(|it| it.is_other());
        if has_run_all || !measured.wants_more() {
            return Ok(());
        } else if runners == [Runner::Mocha] || failing.iter().any(is_generated) {
            // Mocha is given tests by name, and the names are not known.
            return self.run(member, &[], false, measured);
        }
        let mut round = 0;
        while !files.is_empty() && measured.wants_more() {
            let batch = next_batch(&mut files, round).into_iter();
            let batch: Vec<_> = batch.map(|file| (file, String::new())).collect();
            self.run(member, &batch, false, measured)?;
            round += 1;
        }
        Ok(())
    }

    fn run(
        &self,
        member: &Member,
        chosen: &Chosen,
        sets_up: bool,
        measured: &mut Measured<'_>,
    ) -> Result<()> {
        let shell = self.shell;
        // With several runners, nothing says which of them a file is meant for.
        let chosen = if member.plan.runners().count() == 1 {
            chosen
        } else {
            &[]
        };
        for step in &member.plan.steps {
            match step {
                Step::Setup(call) if sets_up => drop(compile::set_up(shell, member, call)?),
                Step::Setup(_) => {}
                Step::Test(runner, call) => {
                    let call = call.through(&self.launcher(*runner)?);
                    let report = runner.run(shell, member, &call, chosen)?;
                    let hits = Hits::parse(shell, &shell.take_reports(&format!("{LOG}*"))?);
                    self.attribute(&report, &hits, measured);
                }
            }
        }
        Ok(())
    }

    fn attribute(&self, report: &Report, hits: &Hits, measured: &mut Measured<'_>) {
        for test in report.tests.keys().chain(self.failing) {
            let Some((file, name)) = parts_of(self.shell, test) else {
                continue;
            };
            let passed = match report.tests.get(test).map(|result| result.outcome) {
                Some(TestOutcome::Passed) => true,
                Some(TestOutcome::Failed) => false,
                // One that hangs or ends its process has no result, but has left its hits.
                None if hits.has_begun(&file, &name) => false,
                Some(TestOutcome::Skipped) | None => continue,
            };
            measured.add(test, passed, self.probes.lines(hits.of(&file, &name)));
        }
    }

    fn launcher(&self, runner: Runner) -> Result<String> {
        let shell = self.shell;
        let deadline = SystemTime::now() + shell.time_left() * 9 / 10;
        let request = serde_json::json!({
            "log": shell.report_path(LOG),
            "runner": runner.name(),
            "deadline": deadline.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis(),
        });
        shell.provide("javascript/probes.json", request.to_string())?;
        shell.provide("javascript/probes.cjs", include_str!("probes.cjs"))?;
        Ok(format!(
            "sh {}",
            quoted(&shell.provide("javascript/probes.sh", LAUNCHER)?)
        ))
    }
}
