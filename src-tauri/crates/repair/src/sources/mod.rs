//! Where candidates come from, from the cheap to the dear.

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

use crate::search::CandidateSearch;
use crate::setup::Repair;

trait Proposer {
    /// Gives its patches to `search`, which proves them. `CandidateSearch::offer` does all that one needs.
    fn propose(&self, search: &CandidateSearch<'_>, leads: &Leads<'_>) -> Result<()>;
}

/// What is known besides the defect and its suspects.
struct Leads<'a> {
    /// Runs the failing tests on a patch, far more cheaply than a proof.
    screener: &'a Screener<'a>,
    coverage: &'a Coverage,
    /// Of the defects that wait.
    other_failures: &'a [Failure],
    /// Of this round.
    deadline: Instant,
}

impl Leads<'_> {
    fn halfway(&self) -> Instant {
        Instant::now() + self.deadline.saturating_duration_since(Instant::now()) / 2
    }
}

/// Sources that are all asked, so that their patches are rivals.
struct Round {
    sources: &'static [&'static dyn Proposer],
    is_used: fn(&Repair<'_>) -> bool,
    /// Its part of the time that is left, when another round may follow.
    share: fn(Duration) -> Duration,
}

const ROUNDS: &[Round] = &[
    Round {
        sources: &[&tool_fixes::ToolFixes, &earlier::EarlierPatches],
        is_used: |repair| repair.options.pipeline.uses_templates(),
        share: |left| left,
    },
    Round {
        sources: &[&revert::SmallestRevert, &templates::Templates],
        is_used: |repair| repair.options.pipeline.uses_templates(),
        share: |left| Duration::from_secs(60).min(left / 3),
    },
    // An agent that is named in the settings is the user's first choice.
    Round {
        sources: &[&own_agents::OwnAgents],
        is_used: |repair| repair.options.own_agents.is_some(),
        share: |left| left / 2,
    },
    Round {
        sources: &[&model::Model],
        is_used: |repair| repair.models.is_some(),
        share: |left| left,
    },
];

/// Stops after the first round that gives a verified patch.
pub(crate) fn ask_each(
    search: &CandidateSearch<'_>,
    coverage: &Coverage,
    other_failures: &[Failure],
    deadline: Instant,
) -> Result<()> {
    let mut leads = Leads {
        screener: &Screener::new(search.repair.prover, search.target, coverage),
        coverage,
        other_failures,
        deadline,
    };
    let mut rounds = ROUNDS
        .iter()
        .filter(|it| (it.is_used)(search.repair))
        .peekable();
    while let Some(round) = rounds.next() {
        let left = deadline.saturating_duration_since(Instant::now());
        leads.deadline = rounds
            .peek()
            .map_or(deadline, |_| Instant::now() + (round.share)(left));
        for source in round.sources {
            source.propose(search, &leads)?;
        }
        if search.has_verified() {
            return Ok(());
        }
    }
    if !search.repair.asks_a_model_or_an_agent() {
        search.note("No model was asked. One can make the larger changes that templates cannot.");
    }
    if search.repair.options.is_attended {
        search.note("To prove a patch of your own, run `darner verify --patch FILE`.");
    }
    Ok(())
}
