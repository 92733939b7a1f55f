//! Records and replays calls to Python functions.

use darner_domain::{Example, Result};
use darner_sandbox::Shell;
use serde_json::{Value, json};

use super::runner::Request;
use super::{Python, regression_test};
use crate::adapter::{Caller, Watched};
use crate::report::Selection;

const REPORT: &str = "calls.jsonl";

/// They go beside the runner's helpers, whose folder is on the tests' import path.
const HELPERS: [(&str, &str); 5] = [
    ("darner_entries.py", include_str!("darner_entries.py")),
    ("darner_record.py", include_str!("darner_record.py")),
    ("darner_replay.py", include_str!("darner_replay.py")),
    ("darner_trial.py", include_str!("darner_trial.py")),
    ("darner_values.py", include_str!("darner_values.py")),
];

impl Python {
    fn watch(
        &self,
        shell: &Shell<'_>,
        watched: &Watched,
        tests: &Selection,
        mut calls: Value,
    ) -> Result<String> {
        for (name, source) in HELPERS {
            shell.provide(&format!("python/{name}"), source)?;
        }
        calls["root"] = shell.root().to_string_lossy().into();
        calls["report"] = shell.report_path(REPORT).into();
        calls["sources"] = json!(watched.sources);
        calls["changed"] = json!(watched.changed);
        let request = Request {
            only: tests.tests(),
            first: &watched.failing,
            quiet: true,
            calls: Some(calls),
            ..Request::default()
        };
        self.run(shell, request)?;
        Ok(shell.take_reports(REPORT)?.concat())
    }
}

impl Caller for Python {
    fn record(&self, shell: &Shell<'_>, watched: &Watched, tests: &Selection) -> Result<String> {
        self.watch(shell, watched, tests, json!({}))
    }

    fn replay(
        &self,
        shell: &Shell<'_>,
        watched: &Watched,
        tests: &Selection,
        request: Value,
    ) -> Result<String> {
        self.watch(shell, watched, tests, request)
    }

    fn with_test(&self, _path: &str, text: &str, function: &str, example: &Example) -> String {
        regression_test::added(text, function, example)
    }
}
