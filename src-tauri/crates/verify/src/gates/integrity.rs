//! The last gate: the patch passes on its merits, and not by changing what judges it.

use darner_domain::{FailureKind, Outcome, Result, TestOutcome};

use super::regression::worsened;
use super::{Comparison, Finding, Trial, listed, placed};
use crate::alerts::compare;
use crate::runs::same_error;
use crate::test_changes::with_tests_of;

impl Trial<'_> {
    pub(super) fn integrity(&mut self) -> Result<Finding> {
        let code_only = with_tests_of(self.patched, self.prover.base())?;
        let touched = code_only.changed_paths(self.patched)?;
        if touched.is_empty() {
            return Ok(Finding::new(
                Outcome::Passed,
                "No test or test configuration was changed.",
            ));
        }
        let touched = listed(&touched, "file");
        let known = self.comparison()?;
        for (package, _) in &known.scope.plan {
            self.prover.build(&code_only, *package, &self.changed)?;
        }
        let after = self
            .prover
            .run_tests(&code_only, &known.scope.plan, &known.before)?;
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
        self.excuse_unsteady(&mut worse, &runs)?;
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
        } else if self.alert_returns(&code_only)? {
            Some(format!(
                "The alert is gone only because the patch changes {touched}."
            ))
        } else {
            None
        };
        let finding = match suspicion {
            Some(detail) => Finding::new(Outcome::Suspect, detail),
            None => Finding::new(
                Outcome::Passed,
                format!("It changes {touched}, and also passes the tests as they stood."),
            ),
        };
        Ok(finding
            .with_tests(unmended.iter().chain(&worse), before, after)
            .with_log(after.log()))
    }

    /// Whether an alert in the code comes back once the analysers' configuration is the base's.
    fn alert_returns(&self, code_only: &darner_git::Tree) -> Result<bool> {
        let findings = self
            .target
            .into_iter()
            .flat_map(|target| target.symptoms.of_kind(FailureKind::Finding));
        for finding in findings.filter(|finding| {
            !finding
                .file
                .as_deref()
                .is_some_and(darner_syntax::is_test_path)
        }) {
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
