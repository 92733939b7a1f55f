//! Works off a run's trials, each stored as it ends.

use std::collections::HashSet;
use std::fs::File;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use darner_domain::{
    Error, ErrorCode, EvalReport, EvalRun, IoContext, Remedy, Result, Role, Shard, Stage, Trial,
    content_id,
};
use darner_evaluate::Bug;

use super::Evaluations;
use super::planning::trial_models;
use super::trial::TrialModels;
use super::trial_setup::TrialSetup;
use crate::Observer;

const HEARTBEAT: Duration = Duration::from_millis(250);

/// The part of a run to work on.
#[derive(Clone, Copy, Debug)]
pub struct Portion {
    pub shard: Shard,
    /// Tries the trials again that could not be run.
    pub with_skipped: bool,
}

impl Evaluations<'_> {
    pub fn continue_eval(
        &self,
        run: &str,
        portion: Portion,
        observer: &Observer,
    ) -> Result<EvalReport> {
        let run = self.named_run(run)?;
        let own = self
            .home
            .try_lock(&content_id([&*run.id, &format!("{:?}", portion.shard)]))?;
        let _own = own.ok_or_else(|| {
            Error::bad_input(
                format!("{} is being run already.", run.name),
                ("Wait for it, or stop it.", Remedy::StopEvaluation),
            )
        })?;
        let path = self.home.lock_path(&run.id);
        let alive = File::create(&path).at(&path)?;
        alive.lock_shared().at(&path)?;
        self.store.set_stop_requested(&run.id, false)?;
        let ended = std::thread::scope(|scope| {
            let ((_working, ended), id) = (mpsc::channel::<()>(), &run.id);
            scope.spawn(move || {
                while ended.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout) {
                    if self.store.is_stop_requested(id) == Ok(true) {
                        observer.cancel.request();
                    }
                }
            });
            self.work_off(&run, portion, observer)
        });
        drop(alive);
        match ended {
            Err(error) if error.code != ErrorCode::Cancelled => Err(error),
            _ => self.report_on(&run),
        }
    }

    /// Its finished trials stay.
    pub fn stop_eval(&self, run: &str) -> Result<()> {
        self.store
            .set_stop_requested(&self.named_run(run)?.id, true)
    }

    fn work_off(&self, run: &EvalRun, portion: Portion, observer: &Observer) -> Result<()> {
        let (plan, trial_models) = (&run.plan, self.models_for(run, observer)?);
        let done = self.store.trials(&run.id)?.into_iter();
        let done: HashSet<_> = done
            .filter(|it| it.skipped.is_none() || !portion.with_skipped)
            .map(|it| it.id)
            .collect();
        let (collection, trusts_imported) =
            (self.collection()?, self.store.trusts_imported(&run.id)?);
        let reviews = plan
            .pipeline
            .is_review()
            .then(|| self.review_cases(&Default::default()));
        let (reviews, imported_reviews) = (
            reviews.transpose()?.unwrap_or_default(),
            self.store.review_cases()?,
        );
        // A blind run must not tell which bug took how long, or how it went.
        let quiet = Observer {
            cancel: observer.cancel.clone(),
            listener: None,
        };
        for (position, subject) in plan
            .subjects
            .iter()
            .enumerate()
            .filter(|it| portion.shard.holds(it.0))
        {
            let blank = |repeat| Trial {
                id: trial_id(run, &subject.bug_id, repeat).into(),
                bug_id: subject.bug_id.clone(),
                repeat,
                ..Trial::default()
            };
            let waiting: Vec<_> = (1..=plan.repeats)
                .map(blank)
                .filter(|it| !done.contains(&it.id))
                .collect();
            if waiting.is_empty() {
                continue;
            }
            let title = if plan.is_blind {
                String::new()
            } else {
                format!(": {}", subject.title)
            };
            observer.step(
                Stage::Evaluate,
                format!("Case {} of {}{title}", position + 1, plan.subjects.len()),
            );
            let own = collection
                .cases
                .iter()
                .filter(|it| it.bug_id == subject.bug_id);
            let cases = self.whole(&collection, own.collect())?;
            let trial_setup = Bug::all(&cases)
                .first()
                .ok_or_else(no_case)
                .and_then(|bug| {
                    let is_foreign = !trusts_imported && collection.imported.contains(&bug.lead.id);
                    TrialSetup::set_up(self, bug, is_foreign, &quiet)
                });
            for blank in waiting {
                let ran = match reviews.iter().find(|it| it.id == subject.bug_id) {
                    Some(case) => self.review_trial(
                        case,
                        !trusts_imported && imported_reviews.contains(case),
                        &trial_models,
                        &blank,
                        &quiet,
                    ),
                    None => trial_setup
                        .as_ref()
                        .map_err(Error::clone)
                        .and_then(|it| it.trial(&trial_models, &blank, &quiet)),
                };
                observer.cancel.check()?;
                let (mut trial, mut transcript) = match ran {
                    Err(error) if error.code == ErrorCode::CapReached => return Err(error),
                    Err(error) => (
                        Trial {
                            skipped: Some(error.in_full()),
                            ..blank
                        },
                        Vec::new(),
                    ),
                    Ok(ran) => ran,
                };
                if plan.is_blind {
                    (trial, transcript) = (trial.sealed(), Vec::new());
                }
                self.store.save_trial(&run.id, &trial, &transcript)?;
            }
        }
        Ok(())
    }

    fn models_for<'a>(&self, run: &'a EvalRun, observer: &Observer) -> Result<TrialModels<'a>> {
        let plan = &run.plan;
        let settings = self.settings_with(plan.profile.as_deref())?;
        if trial_models(&settings, plan.pipeline)? != (plan.model.clone(), plan.settings.clone()) {
            return Err(Error::bad_input(
                format!(
                    "The run began with {} ({}), and your settings now say otherwise.",
                    plan.model.as_deref().unwrap_or_default(),
                    plan.settings
                ),
                "Set them back, or start a new run.",
            ));
        }
        let prompts = self.prompts_of(plan)?;
        let connect = |settings: &_, roles: &[Role]| {
            let models = self.models(settings, roles, &observer.cancel)?;
            if models
                .as_ref()
                .is_some_and(darner_models::Models::has_an_agent)
            {
                return Err(Error::bad_input(
                    "An evaluation cannot use a coding agent. It has the network, where it could look up the answers.",
                    "Choose a profile of a model.",
                ));
            }
            Ok(models.map(|it| darner_models::Models {
                prompts: prompts.clone(),
                ..it
            }))
        };
        let judge = plan
            .judge
            .as_deref()
            .map(|it| connect(&self.settings_with(Some(it))?, &[Role::Judge]));
        Ok(TrialModels {
            plan,
            models: plan
                .pipeline
                .uses_model()
                .then(|| connect(&settings, &Role::ALL))
                .transpose()?
                .flatten(),
            judge: judge.transpose()?.flatten(),
        })
    }
}

pub(super) fn trial_id(run: &EvalRun, bug_id: &str, repeat: u32) -> String {
    content_id([&*run.id, bug_id, &repeat.to_string()])
}

pub(super) fn no_case() -> Error {
    Error::new(
        ErrorCode::NotFound,
        "Its case is not here.",
        "Import it, if it was not taken back.",
    )
}
