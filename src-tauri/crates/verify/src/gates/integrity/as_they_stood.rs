//! Runs the patched code against the tests and the configuration of the base.

use darner_domain::{FailureKind, Masking, Place, Result, SourceTree, Suspicion, TestOutcome};
use darner_syntax::hunks;
use darner_toolchains::{Difference, same_error};

use crate::alerts::compare;
use crate::gates::regression::worsened;
use crate::gates::{Comparison, GateResult, Proving, listed, placed};

impl Proving<'_> {
    pub(super) fn with_tests_as_they_stood(&mut self) -> Result<GateResult> {
        let failures = self.target.map_or(&[][..], |it| &it.symptoms.failures);
        let code_only = self.prover.with_only_product_of(self.patched, failures)?;
        let touched = code_only.changed_paths(self.patched)?;
        if touched.is_empty() {
            return Ok(GateResult::passed(
                "It changes no test, and shows no sign of masking the failure.",
            ));
        }
        let place = self.first_change(&code_only, &touched);
        let touched = listed(&touched, "file");
        let known = self.comparison()?;
        for (package, _) in &known.scope.plan {
            self.prover.build(&code_only, *package, &self.changed)?;
        }
        let after = self
            .prover
            .run_with_checks(&code_only, &known.scope.plan, &known.before)?;
        let runs = Comparison {
            scope: known.scope.clone(),
            before: known.before.clone(),
            after,
        };
        let Comparison { before, after, .. } = &runs;

        let mut worse = worsened(before, after);
        worse.retain(|test| {
            before.outcome(test).is_some() || known.after.outcome(test) != Some(TestOutcome::Failed)
        });
        self.excuse_flaky(&mut worse, &runs, &code_only)?;
        let is_unmended = |test: &String| {
            before.outcome(test) == Some(TestOutcome::Failed)
                && known.after.all_pass(std::slice::from_ref(test))
                && !after.all_pass(std::slice::from_ref(test))
        };
        let unmended: Vec<_> = before
            .outcomes()
            .into_keys()
            .map(str::to_owned)
            .filter(is_unmended)
            .collect();
        let error = after
            .errors()
            .find(|error| !known.after.errors().any(|kept| same_error(kept, error)));

        let with_patch: Vec<_> = known.after.run_failures().cloned().collect();
        let run_failure = (after.run_failures())
            .find(|failure| failure.compared_with(&with_patch) != Difference::Same);
        let unfinished = after
            .incomplete()
            .filter(|_| known.after.incomplete().is_none());

        let suspicion = if let Some(test) = unmended.first() {
            Some(format!(
                "{test} passes only with the patch's change to {touched}; as it stood, it still fails."
            ))
        } else if let Some(error) = error {
            Some(format!(
                "It builds only with the patch's change to {touched}; without that, {}",
                placed(error)
            ))
        } else if let Some(test) = worse.first() {
            Some(format!(
                "{test} passes only because the patch also changes {touched}; as it stood, it now fails."
            ))
        } else if let Some(reason) = unfinished
            .map(str::to_owned)
            .or(run_failure.map(|it| it.news_beside(&known.after.log())))
        {
            Some(format!(
                "The test command succeeds only with the patch's change to {touched}. Without that: {reason}"
            ))
        } else if self.reproducer_fails_in(&code_only)? {
            Some(format!(
                "The reproducer succeeds only because the patch changes {touched}."
            ))
        } else if self.alert_returns(&code_only)? {
            Some(format!(
                "The alert is gone only because the patch changes {touched}."
            ))
        } else {
            None
        };
        let detail = format!(
            "It changes {touched}, but also passes the original tests. It shows no sign of masking the failure."
        );
        let mut finding = GateResult::passed(detail);
        finding
            .suspicions
            .extend(suspicion.map(|message| Suspicion {
                kind: Masking::ChangedTest,
                place,
                message,
            }));
        Ok(finding
            .with_tests(unmended.iter().chain(&worse), before, after)
            .with_log(after.log()))
    }

    /// A changed line is likelier to be the one that matters than an added one.
    fn first_change(&self, code_only: &darner_git::Tree, touched: &[String]) -> Place {
        let places = touched.iter().flat_map(|path| {
            let [before, after] = [code_only, self.patched]
                .map(|tree| tree.file(path).map(|file| file.bytes).unwrap_or_default());
            hunks(&before, &after).into_iter().map(move |hunk| {
                let removed = hunk.added.is_empty();
                let above = if removed {
                    &before[..hunk.removed.start]
                } else {
                    &after[..hunk.added.start]
                };
                let line = above.split(|byte| *byte == b'\n').count() as u32;
                (
                    hunk.removed.is_empty(),
                    Place {
                        file: path.clone(),
                        line,
                        removed,
                    },
                )
            })
        });
        let first = places.min_by_key(|(is_only_added, _)| *is_only_added);
        first.map_or_else(
            || Place {
                file: touched[0].clone(),
                line: 1,
                removed: false,
            },
            |(_, place)| place,
        )
    }

    fn reproducer_fails_in(&self, code_only: &darner_git::Tree) -> Result<bool> {
        match self
            .target
            .filter(|it| it.symptoms.repro.is_some() && it.with_new_tests.is_none())
        {
            Some(target) => Ok(!self.prover.mends(code_only, target)?),
            None => Ok(false),
        }
    }

    /// Whether an alert in the code comes back once the analysers' configuration is the base's.
    fn alert_returns(&self, code_only: &darner_git::Tree) -> Result<bool> {
        let findings = self
            .target
            .into_iter()
            .flat_map(|target| target.symptoms.of_kind(FailureKind::Finding));
        let test_files = self.prover.test_files();
        for finding in
            findings.filter(|it| !it.file.as_ref().is_some_and(|it| test_files.holds(it)))
        {
            for analysis in self
                .prover
                .analyses()
                .filter(|analysis| analysis.reported(finding))
            {
                let before = self.prover.base_alerts(analysis)?;
                let after = self.prover.alerts(code_only, analysis)?.report;
                if after.incomplete.is_some()
                    || !compare(&before.report.errors, &after.errors)
                        .gone
                        .contains(finding)
                {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
