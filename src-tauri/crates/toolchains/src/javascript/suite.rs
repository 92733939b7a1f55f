//! Runs the tests of some members of a workspace, after whatever they need built.

use darner_domain::{Mention, Permission, Result};
use darner_sandbox::Shell;

use super::compile;
use super::failure::parts_of;
use super::member::Member;
use super::plan::{Check, Step};
use super::runner::Chosen;
use super::workspace::Workspace;
use crate::report::Report;
use crate::run_failure::RunFailure;

pub(super) fn build_for(
    shell: &Shell<'_>,
    workspace: &Workspace,
    members: &[&Member],
) -> Result<Report> {
    let mut report = Report::default();
    for member in workspace.to_build(members) {
        for call in &member.build {
            report.absorb(compile::set_up(shell, member, call)?);
        }
    }
    Ok(report)
}

pub(super) fn run_all(
    shell: &Shell<'_>,
    workspace: &Workspace,
    members: &[&Member],
) -> Result<Report> {
    let mut report = build_for(shell, workspace, members)?;
    for member in members {
        report.absorb(run_member(shell, member, &[])?);
    }
    Ok(report)
}

/// The same, with each script's other commands and its coverage thresholds. `delegating` is a
/// package whose script starts the tests of the members.
pub(super) fn run_with_checks(
    shell: &Shell<'_>,
    workspace: &Workspace,
    members: &[&Member],
    delegating: Option<&Member>,
) -> Result<Report> {
    let mut report = build_for(shell, workspace, members)?;
    for member in delegating.iter().chain(members) {
        let plan = &member.plan;
        for position in 0..=plan.steps.len() {
            let is_due = |check: &&Check| check.position.min(plan.steps.len()) == position;
            for check in plan.checks.iter().filter(is_due) {
                report.run_failures.extend(run_check(shell, member, check)?);
            }
            let result = match plan.steps.get(position) {
                Some(Step::Setup(call)) => compile::set_up(shell, member, call)?,
                Some(Step::Test(runner, call)) => {
                    runner.run(shell, member, &call.measuring(), &[])?
                }
                None => break,
            };
            report.absorb(result);
        }
    }
    Ok(report)
}

fn run_check(shell: &Shell<'_>, member: &Member, check: &Check) -> Result<Option<RunFailure>> {
    let finished = shell.run(member.command(shell, &check.call.measuring().line()))?;
    let step = match member.folder.as_str() {
        "" => format!("`{}`", check.call.shown()),
        folder => format!("`{}` in {folder}", check.call.shown()),
    };
    Ok((!finished.succeeded()).then(|| match check.runs_code {
        true => RunFailure::of(&step, &finished)
            .in_the_sandbox(check.needs_browser().then(lacks_a_browser)),
        false => RunFailure::of_linter(&step, &finished),
    }))
}

/// Runs each test in the innermost of `members` that holds its file. Where that misses one, as
/// when a helper declares it, everything runs.
pub(super) fn run_chosen(
    shell: &Shell<'_>,
    workspace: &Workspace,
    members: &[&Member],
    tests: &[String],
) -> Result<Report> {
    let holder = |(file, _): &(String, String)| {
        let path = shell.relative(file);
        members
            .iter()
            .rposition(|member| path.starts_with(&member.folder))
    };
    let mut shares = vec![Vec::new(); members.len()];
    for test in tests.iter().filter_map(|test| parts_of(shell, test)) {
        if let Some(position) = holder(&test) {
            shares[position].push(test);
        }
    }
    let (chosen, shares): (Vec<_>, Vec<_>) = members
        .iter()
        .copied()
        .zip(shares)
        .filter(|(_, share)| !share.is_empty())
        .unzip();
    let mut report = build_for(shell, workspace, &chosen)?;
    for (member, share) in chosen.iter().zip(&shares) {
        report.absorb(run_member(shell, member, share)?);
    }
    let is_missed = |test: &String| !report.tests.contains_key(test);
    let is_explained = !report.errors.is_empty() || shell.stopped().is_some();
    match tests.iter().any(is_missed) && !is_explained {
        true => run_all(shell, workspace, members),
        false => Ok(report),
    }
}

fn run_member(shell: &Shell<'_>, member: &Member, chosen: &Chosen) -> Result<Report> {
    // With several runners, nothing says which of them a file is meant for.
    let chosen = if member.plan.runners().count() == 1 {
        chosen
    } else {
        &[]
    };
    let mut report = Report::default();
    for step in &member.plan.steps {
        let result = match step {
            Step::Setup(call) => compile::set_up(shell, member, call)?,
            Step::Test(runner, call) => runner.run(shell, member, call, chosen)?,
        };
        report.absorb(result);
    }
    Ok(report)
}

fn lacks_a_browser() -> String {
    format!(
        "It needs a browser. Give a command without it with {test_command}, or let the sandbox read the browser with {allow}.",
        test_command = Mention::TestCommand,
        allow = Mention::Allow(Permission::ReadAnyFolder)
    )
}
