//! Records and replays calls to JavaScript functions.

use darner_domain::{Example, Result, SourceTree};
use darner_sandbox::Shell;
use serde_json::json;

use super::failure::parts_of;
use super::plan::Step;
use super::{JavaScript, compile, regression_test, suite, watched};
use crate::adapter::{Caller, Watched};
use crate::report::Selection;
use crate::words::quoted;

const LOG: &str = "calls-";
const REPORT: &str = "replayed.jsonl";

/// A test script may set `NODE_OPTIONS` itself, so this adds to it at the last moment.
const LAUNCHER: &str =
    r#"NODE_OPTIONS="${NODE_OPTIONS:-} --require \"${0%/*}/record.cjs\"" exec "$@""#;

fn provide(shell: &Shell<'_>, name: &str, source: &str) -> Result<String> {
    shell.provide("javascript/values.cjs", include_str!("values.cjs"))?;
    shell.provide(&format!("javascript/{name}"), source)
}

impl Caller for JavaScript {
    fn record(&self, shell: &Shell<'_>, watched: &Watched, tests: &Selection) -> Result<String> {
        let with_watch = |(file, names): (&String, _)| {
            let bytes = watched::source(file, &shell.tree().file(file)?.bytes, names)?;
            Some((file.clone(), bytes))
        };
        shell.overwrite(&Vec::from_iter(
            watched.leading.iter().filter_map(with_watch),
        ))?;
        let request = json!({"log": shell.report_path(LOG)});
        shell.provide("javascript/record.json", request.to_string())?;
        provide(shell, "record.cjs", include_str!("record.cjs"))?;
        let launcher = shell.provide("javascript/record.sh", LAUNCHER)?;
        let launcher = format!("sh {}", quoted(&launcher));

        let chosen: Vec<_> = (tests.tests().into_iter().flatten())
            .filter_map(|test| parts_of(shell, test))
            .collect();
        let first = chosen.first().map(|(file, _)| shell.relative(file));
        let near = first.as_ref().or(watched.leading.keys().next());
        let mut members = self.tested().into_iter();
        let Some(member) =
            members.rfind(|it| near.is_some_and(|near| near.starts_with(&it.folder)))
        else {
            return Ok(String::new());
        };
        // With several runners, nothing says which of them a file is meant for.
        let chosen = match member.plan.runners().count() {
            1 => &chosen[..],
            _ => &[],
        };
        suite::build_for(shell, &self.workspace, &[member])?;
        for step in &member.plan.steps {
            match step {
                Step::Setup(call) => compile::set_up(shell, member, call)?,
                Step::Test(runner, call) => {
                    runner.run(shell, member, &call.through(&launcher), chosen)?
                }
            };
        }
        Ok(shell.take_reports(&format!("{LOG}*"))?.concat())
    }

    /// In a process of their own, so without the tests' mocks.
    fn replay(
        &self,
        shell: &Shell<'_>,
        _: &Watched,
        _: &Selection,
        mut request: serde_json::Value,
    ) -> Result<String> {
        request["root"] = shell.root().to_string_lossy().into();
        request["report"] = shell.report_path(REPORT).into();
        let request = shell.provide("javascript/replay.json", request.to_string())?;
        let script = provide(shell, "replay.cjs", include_str!("replay.cjs"))?;
        let line = format!("node {} {}", quoted(&script), quoted(&request));
        shell.run(self.own().command(shell, &line))?;
        Ok(shell.take_reports(REPORT)?.concat())
    }

    fn has_one_number_type(&self) -> bool {
        true
    }

    fn with_test(&self, path: &str, text: &str, function: &str, example: &Example) -> String {
        regression_test::added(path, text, function, example)
    }
}
