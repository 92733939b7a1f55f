//! A run's results as a file, so that parts made on several machines can be joined.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use darner_domain::{Error, EvalReport, EvalRun, Exchange, Result, Trial, now};
use darner_models::Prompts;
use darner_store::PromptTexts;
use serde::{Deserialize, Serialize};

use super::Evaluations;
use super::exchange::LARGEST_FILE_MB;
use super::planning::MOST_REPEATS;
use super::running::trial_id;
use crate::input::text_in;
use crate::settings::replace;

const SCHEMA: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Results {
    schema: u64,
    run: EvalRun,
    /// By their versions.
    prompts: BTreeMap<String, PromptTexts>,
    trials: Vec<(Trial, Vec<Exchange>)>,
}

impl Evaluations<'_> {
    pub fn write_eval(&self, run: &str, file: &Path) -> Result<()> {
        let run = self.named_run(run)?;
        let trials = self
            .trials_of(&run)?
            .into_iter()
            .map(|it| self.store.transcript(&it.id).map(|own| (it, own)));
        let prompts = run
            .plan
            .prompts
            .values()
            .map(|it| Ok((it.clone(), self.kept_texts(it)?)));
        let results = Results {
            schema: SCHEMA,
            prompts: prompts.collect::<Result<_>>()?,
            trials: trials.collect::<Result<_>>()?,
            run,
        };
        replace(
            file,
            &format!("{}\n", *darner_redact::Redacted::json(&results)),
        )
    }

    /// Joins files of one plan into one run. A trial that is known already counts once.
    pub fn merge_evals(&self, files: &[PathBuf]) -> Result<EvalReport> {
        let parts = files
            .iter()
            .map(|it| read(it))
            .collect::<Result<Vec<_>>>()?;
        let refusal =
            |message: String| Error::bad_input(message, "Give the files of one run's shards.");
        let first = &parts
            .first()
            .ok_or_else(|| refusal("No file was given.".to_owned()))?
            .run;
        if let Some(other) = parts
            .iter()
            .position(|it| it.run.plan.key() != first.plan.key())
        {
            return Err(refusal(format!(
                "{} differs from {} in its cases, model, prompts or settings. Nothing was merged.",
                files[other].display(),
                files[0].display()
            )));
        }
        let planning = self.home.lock("evaluation")?;
        let mut known = self.store.eval_runs()?.into_iter();
        let known = known.find(|it| parts.iter().any(|part| part.run.id == it.id));
        let run =
            match known.map_or_else(|| self.unfinished_like(&first.plan), |it| Ok(Some(it)))? {
                Some(run) if run.plan.key() == first.plan.key() => run,
                Some(run) => {
                    return Err(refusal(format!(
                        "{} is known here with another plan.",
                        run.id
                    )));
                }
                None => {
                    if first.plan.is_blind {
                        self.store.count_blind_use("run", now())?;
                    }
                    self.store.save_eval_run(first, false)?;
                    first.clone()
                }
            };
        drop(planning);
        for part in parts {
            for (version, texts) in &part.prompts {
                self.store.keep_prompt(version, texts)?;
            }
            for (trial, transcript) in part.trials {
                let id = trial_id(&run, &trial.bug_id, trial.repeat).into();
                self.store
                    .save_trial(&run.id, &Trial { id, ..trial }, &transcript)?;
            }
        }
        self.report_on(&run)
    }
}

fn read(file: &Path) -> Result<Results> {
    let unusable = |problem: String| {
        Error::bad_input(
            format!(
                "{} holds no results that can be used: {problem}.",
                file.display()
            ),
            "Give a file of results that an evaluation wrote.",
        )
    };
    let data: serde_json::Value = serde_json::from_str(&text_in(file, LARGEST_FILE_MB)?)
        .map_err(|it| unusable(it.to_string()))?;
    if data["schema"].as_u64() > Some(SCHEMA) {
        return Err(unusable("it is from a newer Darner".to_owned()));
    }
    let results: Results = serde_json::from_value(data).map_err(|it| unusable(it.to_string()))?;
    let (run, plan) = (&results.run, &results.run.plan);
    let is_planned = |it: &Trial| {
        (1..=plan.repeats).contains(&it.repeat)
            && plan.subjects.iter().any(|own| own.bug_id == it.bug_id)
    };
    // A version must stand for its text, since it may be promoted by that name.
    let is_genuine = |(version, texts): (&String, &PromptTexts)| {
        let prompts = Prompts::built_in().with_texts(texts.clone());
        let is_retired = texts.last().is_some_and(|(name, _)| {
            !Prompts::exists(name) && version.starts_with(&format!("{name}@"))
        });
        is_retired
            || prompts.is_ok_and(|it| {
                texts.last().is_some_and(|(name, _)| {
                    it.version(name) == *version && it.texts_of(name) == *texts
                })
            })
    };
    if run.id.len() != 16
        || !run.id.bytes().all(|it| it.is_ascii_hexdigit())
        || plan.repeats > MOST_REPEATS
    {
        Err(unusable("its run is damaged".to_owned()))
    } else if !results.trials.iter().all(|it| is_planned(&it.0)) {
        Err(unusable("a trial is no part of its run".to_owned()))
    } else if !results.prompts.iter().all(is_genuine) {
        Err(unusable(
            "a prompt's text does not fit its version".to_owned(),
        ))
    } else {
        Ok(results)
    }
}
