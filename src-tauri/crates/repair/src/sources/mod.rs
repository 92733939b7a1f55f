//! Where candidates come from, and in which order the sources are asked.

mod earlier;
mod model;
mod own_agents;
mod revert;
mod scheduler;
mod screening;
mod templates;
mod tool_fixes;

use std::time::{Duration, Instant};

use darner_domain::{Coverage, Failure, Result};
use darner_verify::Screener;

use crate::budget::usual_budget;
use crate::search::CandidateSearch;

trait Proposer: Sync {
    /// Gives its patches to `search`, which proves them. `CandidateSearch::offer` does all that one needs.
    fn propose(&self, search: &CandidateSearch<'_>, aids: &SearchAids<'_>) -> Result<()>;
}

/// What is known besides the defect and its suspects.
#[derive(Clone, Copy)]
struct SearchAids<'a> {
    /// Runs the failing tests on a patch, far more cheaply than a proof.
    screener: &'a Screener<'a>,
    coverage: &'a Coverage,
    /// Of the defects that wait.
    other_failures: &'a [Failure],
    deadline: Instant,
}

impl SearchAids<'_> {
    fn halfway(&self) -> Instant {
        Instant::now() + self.deadline.saturating_duration_since(Instant::now()) / 2
    }
}

/// They take moments, and a verified patch of theirs ends the search.
const READY_MADE: &[&dyn Proposer] = &[&tool_fixes::ToolFixes, &earlier::EarlierPatches];
/// They follow rules, and cost only this machine's time.
const RULES: &[&dyn Proposer] = &[&revert::SmallestRevert, &templates::Templates];
/// They cost money, and are asked while the rules run beside them.
const WRITERS: &[&dyn Proposer] = &[&own_agents::OwnAgents, &model::Model];

/// For the rules, where they cannot run beside the writers.
const BEFORE_THE_WRITERS: Duration = Duration::from_secs(60);

pub(crate) fn ask_each(
    search: &CandidateSearch<'_>,
    coverage: &Coverage,
    other_failures: &[Failure],
    deadline: Instant,
) -> Result<()> {
    let repair = search.repair;
    let aids = SearchAids {
        screener: &Screener::new(repair.prover, search.target, coverage),
        coverage,
        other_failures,
        deadline,
    };
    let span = tracing::Span::current();
    let ask = |sources: &[&dyn Proposer], deadline| {
        let aids = SearchAids { deadline, ..aids };
        span.in_scope(|| sources.iter().try_for_each(|it| it.propose(search, &aids)))
    };
    let by_rule = |sources, deadline| match repair.options.pipeline.uses_templates() {
        true => ask(sources, deadline),
        false => Ok(()),
    };
    by_rule(READY_MADE, deadline)?;
    let beside = || by_rule(RULES, deadline.min(Instant::now() + usual_budget(false)));
    if search.has_verified() {
        return Ok(());
    } else if !repair.asks_a_model_or_an_agent() {
        by_rule(RULES, deadline)?;
    } else if repair.prover.takes_turns() || repair.options.own_agents.is_some() {
        // Tests that share a database must not overlap, and no cap counts what an agent's command spends.
        let left = deadline.saturating_duration_since(Instant::now());
        by_rule(RULES, Instant::now() + BEFORE_THE_WRITERS.min(left / 3))?;
        if !search.is_settled() {
            ask(WRITERS, deadline)?;
        }
    } else {
        std::thread::scope(|scope| {
            let (rules, written) = (scope.spawn(beside), ask(WRITERS, deadline));
            rules
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                .and(written)
        })?;
    }
    if search.has_verified() {
        return Ok(());
    }
    if !search.repair.asks_a_model_or_an_agent() {
        search.note("No model was asked. One can make the larger changes that templates cannot.");
    }
    Ok(())
}
