//! Finds a test that runs the change and still fails.
//!
//! One fault often fails several tests, and an edit that suits only one of them is then wrong.

use darner_domain::{Result, TestOutcome, pattern};
use darner_git::Tree;
use darner_syntax::TRAP_MESSAGE;

use super::Proving;
use super::experiment::Experiments;
use super::strength::first_statements;
use crate::Target;
use crate::alteration::edited;
use crate::challenge::most_alike;
use crate::run_results::StepRuns;

const MOST_TESTS: usize = 20;

pattern!(ADDRESS = r"\b0x[0-9a-fA-F]{6,}");

impl Proving<'_> {
    /// The doubt that such a test raises.
    pub(super) fn unmended_test(&mut self, target: &Target) -> Result<Option<String>> {
        let known = self.comparison()?;
        let failing = known.after.outcomes().into_iter();
        let failing = failing.filter(|(_, outcome)| *outcome == TestOutcome::Failed);
        let mut tests = most_alike(
            failing.map(|(test, _)| test.to_owned()).collect(),
            &target.symptoms.tests(),
        );
        tests.truncate(MOST_TESTS);
        if tests.is_empty() {
            return Ok(None);
        }
        let trapped = self.with_traps()?;
        if trapped == *self.patched {
            return Ok(None);
        }
        let bench = Experiments::new(self.prover, self.patched, target, known.clone());
        let plan = self.prover.plan_for(&tests);
        let Some(runs) = bench.run(self.patched, &trapped, &plan)? else {
            return Ok(None);
        };
        let is_trapped = |test: &&String| {
            (runs.failure_of(test)).is_some_and(|it| it.message.contains(TRAP_MESSAGE))
        };
        if let Some(test) = tests.iter().find(is_trapped) {
            return Ok(Some(doubt(test)));
        }
        // A server catches the trap's error, and the test then only fails in another way.
        let as_patched = |runs: &StepRuns, test: &str| said(runs, test) == said(&known.after, test);
        tests.retain(|test| runs.failure_of(test).is_some() && !as_patched(&runs, test));
        if tests.is_empty() {
            return Ok(None);
        }
        // A message with a time or a random value differs in each run.
        let reference = self.prover.base_tests(&plan)?;
        let again = self.prover.run_tests(self.patched, &plan, &reference)?;
        Ok((tests.iter().find(|test| as_patched(&again, test))).map(|test| doubt(test)))
    }

    /// The patched tree, in which each changed block fails when it runs.
    fn with_traps(&self) -> Result<Tree> {
        let files = self.prover.source_changes(self.patched)?;
        files.iter().try_fold(self.patched.clone(), |tree, file| {
            let statements = file.code_hunks().flat_map(|it| first_statements(file, it));
            let mut starts = Vec::from_iter(statements.map(|it| it.start));
            starts.sort_unstable();
            starts.dedup();
            let traps = starts.into_iter().map(|it| file.after.trap(it));
            edited(&tree, &file.path, traps.collect())
        })
    }
}

fn doubt(test: &str) -> String {
    format!("{test} runs the changed code and still fails, so the patch may miss the cause.")
}

fn said(runs: &StepRuns, test: &str) -> Option<String> {
    let headline = runs.failure_of(test)?.headline();
    Some(ADDRESS.replace_all(&headline, "").into_owned())
}
