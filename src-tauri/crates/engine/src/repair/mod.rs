//! From a failing repository to ranked, proven patches.

mod already_fixed;
mod assigned;
mod choose;
mod claim;
mod drafts;
mod edit;
mod editor;
mod isolated;
mod locate;
mod own_editor;
mod preview;
mod recorder;
mod revise;
mod routing;
mod signal;
mod submit;
mod verify;

use std::path::Path;
use std::time::{Duration, Instant};

use darner_domain::{
    Defect, DefectRecord, DefectStatus, Early, Error, ErrorCode, Overrides, Result, Role, Shard,
    Stage, Symptoms,
};
use darner_repair::{Budget, Failures, usual_budget};
use darner_verify::{Prover, Setup};
pub(crate) use edit::EDIT_OF;
pub use editor::Drafts;
pub(crate) use editor::written_files;
use recorder::Recorder;
pub use revise::Revised;
use serde::Serialize;
pub use signal::Signal;
pub use verify::{Change, Judgement};

use crate::Observer;
use crate::context::{RepositoryContext, service};
use crate::landing::Landings;
use crate::maintenance::Maintenance;
use crate::queue::Queue;

service!(
    /// Finds, proves and revises patches.
    Repairs,
    repairs
);

const LONGEST_HINT: usize = 8_000;

#[derive(Clone, Debug)]
pub struct FixOptions {
    pub signal: Signal,
    pub overrides: Overrides,
    /// Runs the baseline even if it is remembered.
    pub fresh: bool,
    pub use_model: bool,
    /// Takes the model's replies from the last repair of each defect, and asks no model.
    pub replay: bool,
    /// It bounds a whole `fix`. Elsewhere it is for the search, and a proof that has begun is finished.
    pub budget: Option<Duration>,
    /// Which of the defects to work on, counted in the order of their ids.
    pub shard: Shard,
    /// The id of the one stored defect to repair, on its own branch. The signal may add a reproducer.
    pub defect: Option<String>,
    /// For the model or the agent.
    pub hint: Option<String>,
}

impl FixOptions {
    pub(crate) fn budget(&self) -> Duration {
        self.budget.unwrap_or(usual_budget(false))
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
            defect: None,
            hint: None,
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

impl Repairs<'_> {
    pub fn fix(
        &self,
        folder: &Path,
        options: &FixOptions,
        observer: &Observer,
    ) -> Result<FixReport> {
        let (started, named) = (Instant::now(), options.signal.read()?);
        let only = (options.defect.as_deref().map(|id| self.open_defect(id))).transpose()?;
        let (repo, files) = match &only {
            Some(defect) => {
                let (repo, files) = self.files_of(defect, &observer.cancel)?;
                (repo, Some(files))
            }
            None => (self.connect(folder)?, None),
        };
        if let Some(revision) = &options.signal.commit {
            repo.named_commit(revision)?;
        }
        let is_from_a_fork = files.as_ref().is_some_and(|it| it.is_from_a_fork);
        Landings(self).recognise_commits(&repo)?;
        let prover = match only.as_ref().zip(files) {
            Some((defect, files)) => repo.prover(files, &defect.overrides, &observer.cancel)?,
            None => prover_for(&repo, options, observer)?,
        };
        let models = match (options.replay, options.use_model) {
            (true, _) => Some(self.replayed_models()?),
            (_, true) => self.models(&repo.settings, &Role::ALL, &observer.cancel)?,
            _ => None,
        };
        // An agent is never started for a fork.
        let models = match models {
            Some(models) if is_from_a_fork && models.has_an_agent() => models.without_agents(),
            models => models,
        };
        if let Some(hint) = &options.hint {
            check_hint(hint, models.is_some() || !repo.settings.agent.is_empty())?;
        }
        let (ids, tried, summary) = self.journalled(&repo.repository, observer, |journal| {
            journal.step(Stage::Baseline, running(&prover));
            let tell = |note| journal.step(Stage::Baseline, note);
            let failures = match &only {
                Some(defect) => Failures::OneDefect(Symptoms {
                    repro: named.repro.or_else(|| defect.symptoms.repro.clone()),
                    ..defect.symptoms.clone()
                }),
                None => options.signal.failures(named, &prover, &tell)?,
            };
            let recorder = Recorder {
                repo: &repo,
                prover: &prover,
                options,
                journal,
                only: only.as_ref().map(|it| (&it.id, None)),
            };
            let may_run = |_: &_| options.use_model && !options.replay && !is_from_a_fork;
            let mut repair = recorder.repair_with_agents(models.as_ref(), may_run)?;
            if let Some(budget) = options.budget {
                repair.options.budget = Budget::Run(started, budget);
            }
            let repaired = repair.run(failures)?;
            let (ids, summary) = (repaired.ids(), repaired.summary());
            Ok(((ids, journal.tried(), summary.clone()), summary))
        })?;
        for id in &ids {
            self.route_best_patch(&repo, id, None, observer)?;
        }
        repo.tidy();
        let mut defects = ids
            .iter()
            .map(|id| Queue(self).defect(id))
            .collect::<Result<Vec<_>>>()?;
        for defect in &mut defects {
            let is_current = |proof: &darner_domain::Proof| proof.binding == *prover.binding();
            let is_fixed = defect.status == DefectStatus::Fixed;
            defect.candidates.retain(|it| {
                let is_replaced = it.merit.early == Some(Early::Replaced) && it.decision.is_none();
                !is_replaced && it.proof.as_ref().is_none_or(is_current)
                    || is_fixed && it.is_accepted()
            });
        }
        Maintenance(self).keep_within_limits();
        defects.sort_by_key(|defect| defect.status != DefectStatus::NeedsReview);
        Ok(FixReport {
            defects,
            tried,
            summary,
            problems: prover.problems(),
        })
    }

    /// One that has a failure, and that no run works on.
    fn open_defect(&self, id: &str) -> Result<DefectRecord> {
        let defect = Queue(self).named_defect(id)?;
        let (cause, next_step) = if defect.closed_as.is_some() || defect.merged_into.is_some() {
            (
                "This defect is closed, or merged into another.",
                "Reopen it first.",
            )
        } else if defect.run_id.is_some() {
            (
                "This defect is being repaired.",
                "Wait until that run ends, or cancel it.",
            )
        } else if defect.symptoms.is_empty() {
            (
                "Nothing fails for this defect.",
                "Add a test that fails, and start a repair.",
            )
        } else {
            return Ok(defect);
        };
        Err(Error::new(ErrorCode::AlreadyDecided, cause, next_step))
    }
}

fn check_hint(hint: &str, has_a_reader: bool) -> Result<()> {
    if !has_a_reader {
        Err(crate::settings::no_model())
    } else if !(1..=LONGEST_HINT).contains(&hint.trim().chars().count()) {
        let cause = format!("A hint needs from 1 to {LONGEST_HINT} characters.");
        Err(Error::bad_input(
            cause,
            "Say where the cause is, or what the fix should do.",
        ))
    } else {
        Ok(())
    }
}

pub(crate) fn prover_for(
    repo: &RepositoryContext,
    options: &FixOptions,
    observer: &Observer,
) -> Result<Prover> {
    observer.step(
        Stage::Snapshot,
        format!("Taking a snapshot of {}", repo.repository.name),
    );
    let prover = Prover::new(Setup {
        fresh: options.fresh,
        ..repo.setup(repo.snapshot()?, &options.overrides, &observer.cancel)
    })?;
    prover.stop_hangs_after(darner_verify::USUAL_PATIENCE);
    Ok(prover)
}

pub(crate) fn running(prover: &Prover) -> String {
    match prover.packages().as_slice() {
        [only] => format!("Running `{}` in the sandbox", only.test_command),
        all => format!("Running the tests of {} packages in the sandbox", all.len()),
    }
}
