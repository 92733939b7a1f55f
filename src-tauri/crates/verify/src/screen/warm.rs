//! Screens candidates in one warm test process.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use darner_domain::{Result, SourceTree};
use darner_toolchains::{Batch, ByteEdit, Screened};

use super::Screener;

const LONGEST_BATCH: Duration = Duration::from_secs(20);
/// Each of their files has to be collected. The gates run the rest.
const MOST_GUARDS: usize = 150;

impl Screener<'_> {
    pub(super) fn in_a_warm_process(
        &self,
        position: usize,
        failing: &[String],
        mut edits: Vec<ByteEdit>,
        deadline: Instant,
    ) -> Result<Vec<Screened>> {
        let package = &self.prover.project.packages[position];
        let (mut guards, mut by_line, mut texts) = (Vec::new(), HashMap::new(), HashMap::new());
        for edit in &mut edits {
            let file = texts
                .entry(edit.path.clone())
                .or_insert_with(|| self.start().file(&edit.path));
            let before = file.iter().flat_map(|it| &it.bytes[..edit.start]);
            let line = before.filter(|byte| **byte == b'\n').count() as u32 + 1;
            edit.guards = *by_line.entry((edit.path.clone(), line)).or_insert_with(|| {
                guards.push(package.share_of(&self.guards_of(&edit.path, line)));
                guards.len() - 1
            });
        }
        let seconds = deadline
            .saturating_duration_since(Instant::now())
            .min(LONGEST_BATCH);
        let longest_test = self.limit(position, failing)?;
        let suite = self
            .prover
            .known
            .get(&(position, darner_toolchains::Selection::All));
        let limit = seconds
            + longest_test * 2
            + suite.map_or(LONGEST_BATCH, |it| {
                Duration::from_secs_f64(2.0 * it.seconds)
            });
        let mut results = self.prover.with_tree(self.start(), |workspace| {
            let shell = (self.prover.shell(workspace, package, limit))
                .with_patience(self.patience(failing));
            let batch = Batch {
                root: format!("{}/", shell.root().display()),
                edits: &edits,
                seconds: seconds.as_secs_f64(),
                longest_test: longest_test.as_secs_f64(),
                failing,
                guards,
            };
            let mut results = package.toolchain.screen_warm(&shell, &batch)?;
            // The one that it was stopped in must not stop the next batch too.
            if shell.stopped().is_some() && results.len() < edits.len() {
                results.push(Screened::Undecided);
            }
            Ok(results)
        })?;
        for result in &mut results {
            if let Screened::Breaks { test } = result {
                test.insert_str(0, &package.folder);
            }
        }
        results.truncate(edits.len());
        Ok(results)
    }

    /// The tests that have ruled out most, then passing tests that run the line, the narrowest first.
    fn guards_of(&self, path: &str, line: u32) -> Vec<String> {
        let mut guards = self.killers();
        let near = self.coverage.passing_tests_at(path, line..=line);
        let others = near.map(str::to_owned).filter(|it| !guards.contains(it));
        guards.extend(others.take(MOST_GUARDS).collect::<Vec<_>>());
        guards
    }
}
