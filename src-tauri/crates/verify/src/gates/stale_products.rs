//! Ignored files that were made from what the patch changes, and that the run did not make again.

use darner_domain::{Mention, Permission, Result, TestOutcome};
use darner_toolchains::same_error;

use super::{Comparison, Proving};
use crate::run_results::StepRuns;

impl Proving<'_> {
    /// Tests that need one pass with code that the user's next build replaces. A run without it shows if any does.
    pub(super) fn stale_product(&self, runs: &Comparison) -> Result<Option<String>> {
        let (prover, test_files) = (self.prover, self.prover.test_files());
        let is_rewritten =
            |path: &String| runs.after.0.iter().any(|run| run.rewritten.contains(path));
        let products = prover.products.iter().filter(|it| !is_rewritten(&it.path));
        let (stale, sources): (Vec<_>, Vec<_>) = products
            .filter_map(|product| {
                let mut changed = self.changed.iter().filter(|it| !test_files.holds(it));
                Some((
                    product.path.clone(),
                    changed.find(|it| product.may_be_made_from(it))?,
                ))
            })
            .unzip();
        let (Some(product), Some(source)) = (stale.first(), sources.first()) else {
            return Ok(None);
        };
        let without = prover.run_without(&stale, self.patched, &runs.scope.plan, &runs.before)?;
        Ok(is_missed(&runs.after, &without).then(|| {
            format!(
                "The tests use {product}, which seems to be made from {source}, and saw it as it was before the patch. \
                 Let the test command make it anew. If it is not made from that, {allow} says so.",
                allow = Mention::Allow(Permission::Include(&[product])))
        }))
    }
}

fn is_missed(with: &StepRuns, without: &StepRuns) -> bool {
    let is_lost = |(test, outcome): (&str, TestOutcome)| {
        outcome == TestOutcome::Passed && without.outcome(test) != Some(TestOutcome::Passed)
    };
    without.incomplete().is_some()
        || with.outcomes().into_iter().any(is_lost)
        || without
            .errors()
            .any(|new| !with.errors().any(|old| same_error(old, new)))
}
