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

use darner_domain::{Defect, DefectStatus, Early, Overrides, Result, Role, Shard, Stage};
use darner_repair::{Budget, usual_budget};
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
        let (started, repo) = (Instant::now(), self.connect(folder)?);
        let named = options.signal.read()?;
        if let Some(revision) = &options.signal.commit {
            repo.named_commit(revision)?;
        }
        Landings(self).recognise_commits(&repo)?;
        let prover = prover_for(&repo, options, observer)?;
        let models = match (options.replay, options.use_model) {
            (true, _) => Some(self.replayed_models()?),
            (_, true) => self.models(&repo.settings, &Role::ALL, &observer.cancel)?,
            _ => None,
        };
        let (ids, tried, summary) = self.journalled(&repo.repository, observer, |journal| {
            journal.step(Stage::Baseline, running(&prover));
            let tell = |note| journal.step(Stage::Baseline, note);
            let failures = options.signal.failures(named, &prover, &tell)?;
            let recorder = Recorder {
                repo: &repo,
                prover: &prover,
                options,
                journal,
                job: None,
            };
            let may_run = |_: &_| options.use_model && !options.replay;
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
    Prover::new(Setup {
        fresh: options.fresh,
        ..repo.setup(repo.snapshot()?, &options.overrides, &observer.cancel)
    })
}

pub(crate) fn running(prover: &Prover) -> String {
    match prover.packages().as_slice() {
        [only] => format!("Running `{}` in the sandbox", only.test_command),
        all => format!("Running the tests of {} packages in the sandbox", all.len()),
    }
}
