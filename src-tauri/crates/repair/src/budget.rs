//! How long a repair may take, and whether that is enough.

use std::time::{Duration, Instant};

use darner_domain::{Error, Remedy, Stage, TimeLimit, in_seconds};
use darner_verify::{Target, USUAL_PATIENCE};

use crate::setup::Repair;

const USUAL: Duration = Duration::from_secs(120);
const USUAL_WITH_A_MODEL: Duration = Duration::from_secs(600);
/// Until a patch is verified, a proof may run this much past the budget, or a quarter of it if that is less.
const GRACE_FOR_THE_FIRST_PROOF: Duration = Duration::from_secs(15);
/// Nobody needs to be told of a shorter wait.
const WORTH_TELLING: Duration = Duration::from_secs(10);

/// The suite and the first failure may run this much past the budget, so that any run says what fails.
const GRACE_FOR_THE_FIRST_LOOK: Duration = Duration::from_secs(120);

pub(crate) const NO_TURN: &str =
    "The budget was spent before its turn. A larger budget gives it one.";
pub(crate) const CUT_SHORT: &str = "The budget ended in the middle of the search.";

#[derive(Clone, Copy, Debug)]
pub enum Budget {
    /// For the search, from the end of the baseline. A proof that has begun is finished.
    Search(Option<Duration>),
    /// For the whole run, from its start.
    Run(Instant, Duration),
}

pub fn usual_budget(has_a_model: bool) -> Duration {
    match has_a_model {
        true => USUAL_WITH_A_MODEL,
        false => USUAL,
    }
}

impl Repair<'_> {
    /// When the budget ends, for a search that starts now.
    pub(crate) fn deadline(&self) -> Instant {
        let usual = usual_budget(self.asks_a_model_or_an_agent());
        match self.options.budget {
            Budget::Search(time) => Instant::now() + time.unwrap_or(usual),
            Budget::Run(start, time) => start + time,
        }
    }

    fn end_of_the_run(&self) -> Option<Instant> {
        match self.options.budget {
            Budget::Search(_) => None,
            Budget::Run(start, time) => Some(start + time),
        }
    }

    /// Holds the run to its budget, with the grace for saying what fails.
    pub(crate) fn limit_the_run(&self) -> Option<TimeLimit<'_>> {
        Some((self.cancel).stop_at(self.end_of_the_run()? + GRACE_FOR_THE_FIRST_LOOK))
    }

    pub(crate) fn note_the_first_look(&self) {
        if let Budget::Run(start, time) = self.options.budget {
            (self.cancel).stop_by(start + time + GRACE_FOR_THE_FIRST_PROOF.min(time / 4));
        }
    }

    pub(crate) fn note_a_verified_patch(&self) {
        if let Some(end) = self.end_of_the_run() {
            self.cancel.stop_by(end);
        }
    }

    /// Whether the budget is too short by now for one more proof like that of `target`.
    pub(crate) fn lacks_time_for(&self, target: &Target) -> bool {
        let least = self.prover.proof_time(target).least;
        (self.end_of_the_run()).is_some_and(|end| Instant::now() + least >= end)
    }

    /// How long one test may compute. With a longer one, the budget could not hold a proof anyway.
    pub(crate) fn patience(&self) -> Duration {
        let left = |end: Instant| end.saturating_duration_since(Instant::now());
        self.end_of_the_run()
            .map_or(USUAL_PATIENCE, |end| left(end) / 3)
    }

    /// Names the budget, if that is what stopped the baseline.
    pub(crate) fn explained(&self, error: Error) -> Error {
        match self.cancel.is_out_of_time() {
            true => Error::bad_input(
                "The budget ended before the tests had run once.",
                (
                    "If no test hangs, give the repair more time.",
                    Remedy::LargerBudget,
                ),
            ),
            false => error,
        }
    }

    pub(crate) fn tell_the_baselines_time(&self) {
        let Some(time) = self
            .prover
            .last_suite_time()
            .filter(|it| *it >= WORTH_TELLING)
        else {
            return;
        };
        let is_too_long = (self.end_of_the_run()).is_some_and(|end| Instant::now() + time >= end);
        let consequence = match is_too_long {
            true => ", so the budget leaves no time to look for a patch",
            false => "",
        };
        let said = format!("The tests took {} last time{consequence}", in_seconds(time));
        self.step(Stage::Baseline, said);
    }

    pub(crate) fn tell_a_proofs_time(&self, target: &Target) {
        let usual = self.prover.proof_time(target).usual;
        match self.time_for_a_proof(target) {
            Err(refusal) => self.step(Stage::Baseline, refusal),
            Ok(_) if usual >= WORTH_TELLING => {
                let said = format!("A proof will take about {}", in_seconds(usual));
                self.step(Stage::Baseline, said);
            }
            Ok(_) => {}
        }
    }

    /// The last moment at which a proof can begin. The error says why none can, in sentences.
    pub(crate) fn time_for_a_proof(&self, target: &Target) -> Result<Option<Instant>, String> {
        let time = self.prover.proof_time(target);
        match self.lacks_time_for(target) {
            false => Ok(self.end_of_the_run().map(|end| end - time.least)),
            true => Err(format!(
                "The budget cannot hold one candidate, so none was tried. A proof takes about {}. Give the repair at least {}.",
                in_seconds(time.usual),
                in_seconds(time.usual * 3)
            )),
        }
    }
}
