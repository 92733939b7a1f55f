//! Runs that an agent asks for. No proof rests on them.

use std::time::{Duration, Instant};

use darner_domain::{Failure, Result, TestOutcome};
use darner_git::Tree;
use darner_sandbox::Command;
use darner_toolchains::Report;

use crate::private_data::marked;
use crate::reproducer::{fails_like, has_same_words};
use crate::{Prover, Target};

const LONGEST_COMMAND: Duration = Duration::from_secs(120);
const FAILURES_SHOWN: usize = 3;

impl Prover {
    /// What `tests` give in `tree`, in words. With none, the whole suite runs.
    /// `is_terse` leaves out all that they printed. Otherwise they run without the ignored data.
    pub fn try_tests(&self, tree: &Tree, tests: &[String], is_terse: bool) -> Result<String> {
        let plan = Some(self.plan_for(tests))
            .filter(|it| !it.is_empty())
            .unwrap_or_else(|| self.whole_suite());
        let twin = self.without_data().filter(|_| !is_terse);
        let is_terse = twin.is_none();
        let runs = (twin.unwrap_or(self)).run_tests(tree, &plan, &self.base_tests(&plan)?)?;
        let [passed, failed] = [TestOutcome::Passed, TestOutcome::Failed].map(|it| runs.count(it));
        let mut lines = vec![format!("{passed} passed, {failed} failed.")];
        lines.extend(runs.incomplete().map(|why| match is_terse {
            true => "The run did not come to its end.".to_owned(),
            false => why.to_owned(),
        }));
        let shown = |it: &Failure| described(it, is_terse);
        lines.extend(
            runs.errors()
                .chain(runs.failures())
                .take(FAILURES_SHOWN)
                .map(shown),
        );
        Ok(lines.join("\n"))
    }

    /// Whether a command from a model could reach nothing outside, and spoil no later proof.
    pub fn can_run_commands(&self) -> bool {
        self.binding().loosened.is_empty()
            && self.keeps_caches_apart()
            && self.without_data().is_some()
    }

    /// The status and the output of `line`, which starts in the first package's folder.
    pub fn try_command(&self, tree: &Tree, line: &str, deadline: Instant) -> Result<String> {
        let limit = deadline
            .saturating_duration_since(Instant::now())
            .min(LONGEST_COMMAND);
        let run = self.step(
            &marked(tree, line)?,
            &self.project.packages[0],
            limit,
            |shell| {
                // A model is not shown the user's own data.
                shell.hide(&self.data);
                if let Some(code) = shell.run(Command::script(line))?.code {
                    shell.note(&format!("Exit status {code}."));
                }
                Ok(Some(Report::default()))
            },
        )?;
        Ok(run.log)
    }

    /// The target that `tree` gives by adding a test that fails as `crash` did; or why it gives none.
    pub fn reproducer_in(
        &self,
        tree: &Tree,
        crash: &Failure,
        is_terse: bool,
    ) -> Result<std::result::Result<Target, String>> {
        if self.with_only_tests_of(tree)? != *tree {
            return Ok(Err(
                "It changes more than tests. Undo that: the fix comes later.".to_owned(),
            ));
        }
        let Some(target) = self.shown_by_new_tests(tree)? else {
            return Ok(Err(format!(
                "No new test fails steadily. The suite gives: {}",
                self.try_tests(tree, &[], is_terse)?
            )));
        };
        let failures = &target.symptoms.failures;
        Ok(
            match failures
                .iter()
                .find(|it| !(fails_like(crash, it, self.base()) && has_same_words(crash, it)))
            {
                None => Ok(target),
                Some(other) => Err(format!(
                    "This fails, but not as the crash did and where it did: {}",
                    described(other, is_terse)
                )),
            },
        )
    }

    /// Whether `patched` still has, unchanged, the tests that were written to show `target`.
    pub fn keeps_reproducer(&self, target: &Target, patched: &Tree) -> Result<bool> {
        let written = target.with_new_tests.as_ref();
        written.map_or(Ok(true), |tests| {
            Ok(self.with_only_tests_of(patched)? == *tests)
        })
    }
}

fn described(failure: &Failure, is_terse: bool) -> String {
    match is_terse || failure.is_private {
        true => format!(
            "{}: {}",
            failure.fit_for_a_model().title(),
            failure.error_type.as_deref().unwrap_or("failed")
        ),
        false => format!(
            "{}: {}\n{}",
            failure.title(),
            failure.headline(),
            failure.output
        ),
    }
}
