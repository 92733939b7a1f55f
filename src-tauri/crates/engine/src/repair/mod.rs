//! From a failing repository to ranked, proven patches.

mod absent;
mod agenda;
mod agent;
mod alone;
mod assigned;
mod choose;
mod claim;
mod counsel;
mod disagreement;
mod finish;
mod hunt;
mod one_cause;
mod own_agents;
mod ready;
mod reproducer;
mod reviewed;
mod revise;
mod sampling;
mod search;
mod session;
mod sweep;

use std::path::Path;
use std::time::Duration;

use darner_domain::{Defect, DefectStatus, Pipeline, Result, Role, Shard, Stage, Symptoms};
use darner_verify::{Overrides, Prover, Setup, Survey};
use serde::Serialize;

use crate::connected::Connected;
use crate::{Engine, Observer, Signal};
use assigned::Assigned;
pub use revise::Revised;
use session::Repair;

#[derive(Clone, Debug)]
pub struct FixOptions {
    pub signal: Signal,
    pub overrides: Overrides,
    /// Runs the baseline even if it is remembered.
    pub fresh: bool,
    pub use_model: bool,
    /// Takes the model's replies from the last repair of each defect, and asks no model.
    pub replay: bool,
    /// For the search. A proof that has begun is finished.
    pub budget: Option<Duration>,
    /// Which of the defects to work on, counted in the order of their ids.
    pub shard: Shard,
}

const BUDGET: Duration = Duration::from_secs(120);
const BUDGET_WITH_A_MODEL: Duration = Duration::from_secs(600);

pub(crate) fn usual_budget(has_a_model: bool) -> Duration {
    if has_a_model {
        BUDGET_WITH_A_MODEL
    } else {
        BUDGET
    }
}

impl FixOptions {
    pub(crate) fn budget(&self) -> Duration {
        self.budget.unwrap_or(BUDGET)
    }
}

impl Default for FixOptions {
    fn default() -> Self {
        Self {
            signal: Signal::default(),
            overrides: Overrides::default(),
            fresh: false,
            use_model: true,
            replay: false,
            budget: None,
            shard: Shard::WHOLE,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct FixReport {
    pub defects: Vec<Defect>,
    /// Candidates that were run.
    pub tried: u32,
    /// What the run came to, in a sentence.
    pub summary: String,
    /// Parts of the project that could not be run.
    pub problems: Vec<darner_domain::Error>,
}

impl Engine {
    pub fn fix(
        &self,
        folder: &Path,
        options: &FixOptions,
        observer: &Observer,
    ) -> Result<FixReport> {
        let connected = self.connect(folder)?;
        let named = options.signal.read()?;
        if let Some(revision) = &options.signal.commit {
            connected.named_commit(revision)?;
        }
        self.recognise_commits(&connected)?;
        let prover = prover_for(&connected, options, observer)?;
        let models = match (options.replay, options.use_model) {
            (true, _) => Some(self.replayed_models()?),
            (_, true) => self.models(&connected.settings, &Role::ALL, &observer.cancel)?,
            _ => None,
        };
        let (ids, tried, summary) =
            self.journalled(&connected.repository, observer, |journal| {
                journal.step(Stage::Baseline, running(&prover));
                let survey = survey(&prover, &options.signal, named, &|note| {
                    journal.step(Stage::Baseline, note)
                })?;
                journal.mark_stored();
                self.store.add_checkout(&connected.repository)?;
                let repair = Repair {
                    connected: &connected,
                    prover: &prover,
                    models: models.as_ref(),
                    pipeline: Pipeline::Full,
                    options,
                    journal,
                    assigned: None,
                };
                let (ids, summary) = repair.run(survey)?;
                Ok(((ids, journal.tried(), summary.clone()), summary))
            })?;
        for id in &ids {
            self.route_best_patch(&connected, id, None, observer)?;
        }
        connected.tidy();
        let mut defects = ids
            .iter()
            .map(|id| self.defect(id))
            .collect::<Result<Vec<_>>>()?;
        for defect in &mut defects {
            let is_current = |proof: &darner_domain::Proof| proof.binding == *prover.binding();
            let is_fixed = defect.status == DefectStatus::Fixed;
            defect.candidates.retain(|it| {
                it.proof.as_ref().is_none_or(is_current) || is_fixed && it.is_accepted()
            });
        }
        self.keep_within_limits();
        defects.sort_by_key(|defect| defect.status != DefectStatus::NeedsReview);
        Ok(FixReport {
            defects,
            tried,
            summary,
            problems: prover.problems(),
        })
    }
}

pub(crate) fn prover_for(
    connected: &Connected,
    options: &FixOptions,
    observer: &Observer,
) -> Result<Prover> {
    observer.step(
        Stage::Snapshot,
        format!("Taking a snapshot of {}", connected.repository.name),
    );
    Prover::new(Setup {
        fresh: options.fresh,
        ..connected.setup(connected.snapshot()?, &options.overrides, &observer.cancel)
    })
}

pub(crate) fn running(prover: &Prover) -> String {
    match prover.packages().as_slice() {
        [only] => format!("Running `{}` in the sandbox", only.test_command),
        all => format!("Running the tests of {} packages in the sandbox", all.len()),
    }
}

pub(crate) fn survey(
    prover: &Prover,
    signal: &Signal,
    mut named: Symptoms,
    tell: &dyn Fn(String),
) -> Result<Survey> {
    signal
        .complete(&mut named, prover)?
        .into_iter()
        .for_each(tell);
    // A clean report names nothing, which is not the same as naming everything.
    if signal.is_given() && named.is_empty() {
        return Ok(Survey::default());
    }
    let mut survey = prover.survey(&named)?;
    survey.obstacle.take().map_or(Ok(survey), Err)
}
