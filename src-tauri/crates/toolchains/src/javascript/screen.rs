//! Screens many edits in one warm process of jest or vitest.

use std::collections::BTreeMap;

use darner_domain::Result;
use darner_sandbox::Shell;

use super::failure::parts_of;
use super::member::Member;
use super::plan::Step;
use super::runner::Runner;
use super::script::Call;
use super::workspace::Workspace;
use crate::batch::{Batch, Screened};
use crate::words::{self, quoted, without};

/// How many edits share one start of the runner.
pub(super) const BATCH: usize = 128;
const RESULTS: &str = "screened.jsonl";
/// The warm runner decides these itself. Each list has options without a value, then with one.
const OWN_OPTIONS: (&str, &str) = (
    "--bail -b --watch -w --watchAll --ui -u --update --updateSnapshot --json --ci -o --onlyChanged \
     --coverage --collectCoverage --runInBand -i --forceExit",
    "--outputFile --reporter --maxWorkers",
);

/// `None` unless the member's script is jest or vitest alone. What a build makes would not have the edit.
pub(super) fn warm_call<'a>(workspace: &Workspace, member: &'a Member) -> Option<&'a Call> {
    let [Step::Test(runner @ (Runner::Jest | Runner::Vitest), call)] = &member.plan.steps[..]
    else {
        return None;
    };
    (call.program() == runner.name() && workspace.to_build(&[member]).is_empty()).then_some(call)
}

pub(super) fn run(
    shell: &Shell<'_>,
    workspace: &Workspace,
    members: &[&Member],
    batch: &Batch<'_>,
) -> Result<Vec<Screened>> {
    let holder = |test: &String| {
        let path = shell.relative(&parts_of(shell, test)?.0);
        members.iter().rposition(|it| path.starts_with(&it.folder))
    };
    let position = batch.failing.first().and_then(holder);
    let member = position
        .filter(|_| batch.failing.iter().all(|it| holder(it) == position))
        .map(|it| members[it]);
    let Some((member, call)) = member.and_then(|it| Some((it, warm_call(workspace, it)?))) else {
        return Ok(Vec::new());
    };
    let all = batch.failing.iter().chain(batch.guards.iter().flatten());
    let own = all.filter(|it| holder(it) == position);
    let request = serde_json::json!({
        "runner": call.program(),
        "batch": batch,
        "tests": BTreeMap::from_iter(own.filter_map(|it| Some((it, parts_of(shell, it)?)))),
        "report": shell.report_path("warm.json"),
        "results": shell.report_path(RESULTS),
    });
    shell.provide(
        "javascript/warm_runner.cjs",
        include_str!("warm_runner.cjs"),
    )?;
    let mut line = vec![
        "node".to_owned(),
        quoted(&shell.provide("javascript/screen.cjs", include_str!("screen.cjs"))?),
        quoted(&shell.provide("javascript/screen.json", request.to_string())?),
    ];
    let [switches, valued] =
        [OWN_OPTIONS.0, OWN_OPTIONS.1].map(|it| Vec::from_iter(it.split_whitespace()));
    let given = &words::before_operators(&call.words)[1..];
    line.extend(without(given, &switches, &valued));
    shell.run(member.command(shell, &call.line_with(&line)))?;
    let results = shell.take_reports(RESULTS)?.concat();
    Ok(Vec::from_iter(
        results
            .lines()
            .map_while(|it| serde_json::from_str(it).ok()),
    ))
}
