//! One repair of one bug, by an engine that remembers nothing.

use std::time::{Duration, Instant};

use darner_domain::{
    Agreement, Candidate, Error, ErrorCode, Exchange, Gate, IoContext, Labeller, Outcome, Plan,
    Result, Trial,
};
use darner_evaluate::fix_shape;
use darner_git::Tree;
use darner_locate::Withheld;
use darner_models::Models;
use darner_redact::why_withheld;
use darner_repair::trees_of;

use super::trial_setup::TrialSetup;
use crate::queue::Queue;
use crate::repair::Repairs;
use crate::{Engine, FixOptions, Observer, Signal};

const TIME_FOR_THE_JUDGE: Duration = Duration::from_secs(120);

/// Who does a run's work.
pub(super) struct TrialModels<'a> {
    pub(super) plan: &'a Plan,
    pub(super) models: Option<Models>,
    pub(super) judge: Option<Models>,
}

impl TrialSetup<'_> {
    pub(super) fn trial(
        &self,
        trial_models: &TrialModels<'_>,
        blank: &Trial,
        observer: &Observer,
    ) -> Result<(Trial, Vec<Exchange>)> {
        let folder = tempfile::tempdir_in(&self.folder).at(self.folder.path())?;
        let engine = self.engine.apart(&folder.path().join("darner.db"))?;
        let budget = Duration::from_secs(trial_models.plan.budget.into());
        let options = FixOptions {
            signal: Signal {
                green: self.green.clone(),
                ..Signal::default()
            },
            budget: Some(budget),
            ..FixOptions::default()
        };
        let started = Instant::now();
        let sources = (trial_models.plan.pipeline, trial_models.models.as_ref());
        let defect = Repairs(&engine).repair_isolated(
            &self.repo,
            &self.prover,
            sources,
            &self.symptoms,
            &options,
            observer,
        )?;
        let seconds = started.elapsed().as_secs_f64();
        let best = defect.candidates.first();
        let is_verified = best.is_some_and(|it| it.verdict == darner_domain::Verdict::Verified);
        let calls = engine.store.calls(None)?;
        if let Some(refusal) = engine
            .payer
            .as_ref()
            .and_then(|it| it.refusal())
            .filter(|_| !is_verified)
        {
            return Err(refusal);
        }
        // Running out of time is a result. A server that is down, or a prompt that cannot be filled in, is none.
        let was_unanswered = trial_models.models.is_some()
            && !is_verified
            && calls.iter().all(|it| it.error.is_some());
        if was_unanswered
            && started.elapsed() < budget / 2
            && defect.reproduction == darner_domain::Reproduction::Real
        {
            let why = calls
                .iter()
                .filter_map(|it| it.error.clone())
                .next()
                .unwrap_or(defect.search.notes.join(" "));
            return Err(Error::new(
                ErrorCode::ModelFailed,
                format!("The model gave no reply. {why}"),
                "Mend that, and resume the run.",
            ));
        }
        let passes = |it: &Candidate, gate| {
            it.checks
                .iter()
                .any(|it| it.name == gate && it.outcome == Outcome::Passed)
        };
        let patched = best
            .map(|it| trees_of(&self.repo.objects, it))
            .transpose()?
            .flatten()
            .map(|it| it.1);
        let mut trial = Trial {
            failure_only: defect.search.removed_failure > 0,
            paired: defect
                .candidates
                .iter()
                .any(|it| passes(it, Gate::FailureGone) && passes(it, Gate::NoRegression)),
            verdict: best.map(|it| it.verdict),
            detail: best
                .map_or("No candidate was kept.", |it| &it.detail)
                .to_owned(),
            diff: best
                .and_then(|it| it.diff.clone())
                .filter(|it| why_withheld(it).is_none()),
            shape: patched.as_ref().map(|it| self.shape(it)).transpose()?,
            tried: defect.search.tried,
            spend: defect.spend,
            notes: self
                .drift
                .iter()
                .cloned()
                .chain(defect.search.notes)
                .collect(),
            seconds,
            ..blank.clone()
        };
        if let (Some(patched), Some(fix)) = (&patched, &self.human_fix) {
            trial.agreement = match self.known_agreement(patched, fix)? {
                None if trial.paired => self.opinion(
                    &engine,
                    trial_models,
                    [fix, patched],
                    &mut trial.notes,
                    observer,
                )?,
                known => known,
            };
        }
        Ok((trial, transcript(&engine)?))
    }

    fn shape(&self, patched: &Tree) -> Result<String> {
        let base = self.prover.base();
        Ok(fix_shape(base, patched, &base.changed_paths(patched)?))
    }

    fn known_agreement(&self, patched: &Tree, fix: &Tree) -> Result<Option<Agreement>> {
        let shape = self.shape(patched)?;
        Ok(if shape == self.shape(fix)? {
            Some(Agreement {
                agrees: true,
                by: Labeller::Rule,
                reason: None,
            })
        } else {
            let reason = Some("A person turned the same patch down.".to_owned());
            self.turned_down.contains(&shape).then_some(Agreement {
                agrees: false,
                by: Labeller::Person,
                reason,
            })
        })
    }

    fn opinion(
        &self,
        engine: &Engine,
        trial_models: &TrialModels<'_>,
        trees: [&Tree; 2],
        notes: &mut Vec<String>,
        observer: &Observer,
    ) -> Result<Option<Agreement>> {
        let Some(judge) = &trial_models.judge else {
            return Ok(None);
        };
        let base = self.prover.base();
        let withheld = Withheld::new(base, &self.repo.withheld()?)?;
        let changed = [base.changed_paths(trees[0])?, base.changed_paths(trees[1])?].concat();
        if changed.iter().any(|it| withheld.covers(it)) {
            notes.push(
                "The judge was not asked, as a changed file is withheld from models.".to_owned(),
            );
            return Ok(None);
        }
        let ledger = engine.ledger(&self.repo.settings, None, "");
        let (fix, diff) = (base.diff(trees[0])?, base.diff(trees[1])?);
        let opinion = ledger.consult(judge, &observer.cancel).agreement(
            &fix,
            &diff,
            Instant::now() + TIME_FOR_THE_JUDGE,
        );
        let opinion =
            opinion.inspect_err(|error| notes.push(format!("The judge gave no opinion. {error}")));
        Ok(opinion.ok().flatten().map(|(agrees, reason)| Agreement {
            agrees,
            by: Labeller::Model,
            reason: Some(reason),
        }))
    }
}

/// Of an engine that stands apart, whose every call is one trial's.
pub(super) fn transcript(engine: &Engine) -> Result<Vec<Exchange>> {
    let exchange = |call: darner_domain::Call| {
        Ok(Exchange {
            text: Queue(engine).log(&call.id)?,
            purpose: call.purpose,
            model: call.model,
            prompt_version: call.prompt_version,
        })
    };
    engine
        .store
        .calls(None)?
        .into_iter()
        .map(exchange)
        .collect()
}
