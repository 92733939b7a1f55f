//! Reads what runs came to.

use darner_domain::{
    Agreement, Comparison, Error, EvalReport, EvalRun, Grid, Labeller, Remedy, Result, Trial,
    TrialDetail, now,
};
use darner_evaluate::Bug;

use super::Evaluations;
use crate::context::actor;
use crate::queue::picked;

impl Evaluations<'_> {
    /// Newest first.
    pub fn evals(&self) -> Result<Vec<EvalReport>> {
        self.store
            .eval_runs()?
            .iter()
            .map(|it| self.report_on(it))
            .collect()
    }

    pub fn eval_report(&self, run: &str) -> Result<EvalReport> {
        self.report_on(&self.named_run(run)?)
    }

    pub fn compare_evals(&self, baseline: &str, candidate: &str) -> Result<Comparison> {
        let (baseline, candidate) = (self.named_run(baseline)?, self.named_run(candidate)?);
        if baseline.plan.is_blind || candidate.plan.is_blind {
            self.store.count_blind_use("comparison", now())?;
        }
        Ok(Comparison::of(
            (&baseline, &self.trials_of(&baseline)?),
            (&candidate, &self.trials_of(&candidate)?),
        ))
    }

    pub fn eval_grid(&self, runs: &[String]) -> Result<Grid> {
        let with_trials = |typed: &String| {
            let run = open(self.named_run(typed)?)?;
            self.trials_of(&run).map(|trials| (run, trials))
        };
        Ok(Grid::of(
            runs.iter().map(with_trials).collect::<Result<_>>()?,
        ))
    }

    pub fn trial(&self, id: &str) -> Result<TrialDetail> {
        let (id, run_id) = picked(
            self.store.trial_ids()?,
            |it| &it.0,
            id,
            ("trials", Remedy::ListTrials),
        )?;
        let run = open(self.named_run(&run_id)?)?;
        let trial = picked(
            self.trials_of(&run)?,
            |it| &it.id,
            &id,
            ("trials", Remedy::ListTrials),
        )?;
        let subject = run
            .plan
            .subjects
            .into_iter()
            .find(|it| it.bug_id == trial.bug_id);
        let subject = subject.ok_or_else(super::running::no_case)?;
        let cases = self.collection()?.cases;
        let bugs = Bug::all(cases.iter().filter(|it| it.bug_id == trial.bug_id));
        Ok(TrialDetail {
            human_fix: bugs
                .iter()
                .find(|it| it.lead.is_human_fix())
                .and_then(|it| it.lead.diff.clone()),
            transcript: self.store.transcript(&trial.id)?,
            trial,
            run_id: run_id.into(),
            subject,
        })
    }

    /// A person's word on whether the trial's patch does what the human fix does. It holds for
    /// the same patch in every run.
    pub fn label_trial(&self, id: &str, agrees: bool) -> Result<TrialDetail> {
        let TrialDetail { trial, subject, .. } = self.trial(id)?;
        let shape = trial.shape.filter(|_| subject.has_human_fix).ok_or_else(|| {
            Error::bad_input(
                "There is nothing to compare: the trial has no patch, or its bug has no human fix.",
                "Label another trial.",
            )
        })?;
        self.store
            .add_agreement((&trial.bug_id, &shape), agrees, &actor(None), now())?;
        self.trial(&trial.id)
    }

    pub(super) fn report_on(&self, run: &EvalRun) -> Result<EvalReport> {
        let is_running = self.is_running(run)?;
        Ok(EvalReport::of(run, &self.trials_of(run)?, is_running))
    }

    /// With people's labels.
    pub(super) fn trials_of(&self, run: &EvalRun) -> Result<Vec<Trial>> {
        let (mut trials, labels) = (self.store.trials(&run.id)?, self.store.agreements()?);
        for trial in &mut trials {
            if let Some(&agrees) = trial
                .shape
                .clone()
                .and_then(|shape| labels.get(&(trial.bug_id.clone(), shape)))
            {
                trial.agreement = Some(Agreement {
                    agrees,
                    by: Labeller::Person,
                    reason: None,
                });
            }
        }
        Ok(trials)
    }

    /// By its id, or else the latest with that name, or that tested that version of a prompt.
    pub(super) fn named_run(&self, typed: &str) -> Result<EvalRun> {
        let (runs, typed) = (self.store.eval_runs()?, typed.trim());
        let named = runs.iter().find(|it| it.name == typed);
        let tested = runs
            .iter()
            .find(|it| !it.plan.is_blind && it.plan.tested.iter().any(|it| it == typed));
        match named.or(tested) {
            Some(run) => Ok(run.clone()),
            None => picked(runs, |it| &it.id, typed, ("runs", Remedy::ListRuns)),
        }
    }
}

fn open(run: EvalRun) -> Result<EvalRun> {
    match run.plan.is_blind {
        false => Ok(run),
        true => Err(Error::bad_input(
            format!(
                "{} ran on the blind set, which gives totals only.",
                run.name
            ),
            "Look at single cases in a run on the other splits.",
        )),
    }
}
