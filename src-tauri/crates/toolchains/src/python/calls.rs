//! Records and replays calls to Python functions.

use std::collections::{BTreeMap, BTreeSet};

use darner_domain::{Example, Result, SourceTree};
use darner_sandbox::{Command, Shell};
use serde_json::json;

use super::{Python, regression_test};
use crate::adapter::{Caller, Toolchain};
use crate::report::Selection;

const LOG: &str = "calls-";

/// Beside the runner's helpers, whose folder is on the tests' import path.
fn provide(shell: &Shell<'_>, name: &str, source: &str) -> Result<String> {
    shell.provide("python/darner_values.py", include_str!("darner_values.py"))?;
    shell.provide(&format!("python/{name}"), source)
}

impl Caller for Python {
    fn record(
        &self,
        shell: &Shell<'_>,
        watched: &BTreeMap<String, BTreeSet<String>>,
        tests: &Selection,
    ) -> Result<String> {
        provide(shell, "darner_record.py", include_str!("darner_record.py"))?;
        let with_watch = |(file, names): (&String, _)| {
            let request = json!({"file": file, "names": names, "log": shell.report_path(LOG)});
            let literal = json!(request.to_string());
            let line = format!("\n__import__('darner_record').watch(globals(), {literal})\n");
            let bytes = [shell.tree().file(file)?.bytes, line.into_bytes()].concat();
            Some((file.clone(), bytes))
        };
        shell.overwrite(&Vec::from_iter(watched.iter().filter_map(with_watch)))?;
        self.test(shell, tests)?;
        Ok(shell.take_reports(&format!("{LOG}*"))?.concat())
    }

    fn replay(&self, shell: &Shell<'_>, request: &str) -> Result<()> {
        let script = provide(shell, "darner_replay.py", include_str!("darner_replay.py"))?;
        let command = Command::new([&self.environment.python(), "-Wignore", &script, request]);
        let import_path = self.code.import_path(shell).join(":");
        shell.run(command.env("PYTHONPATH", import_path)).map(drop)
    }

    fn with_test(&self, _path: &str, text: &str, function: &str, example: &Example) -> String {
        regression_test::added(text, function, example)
    }
}
