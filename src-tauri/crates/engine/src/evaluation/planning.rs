//! From what was asked for to a run whose every input is fixed.

use darner_domain::{
    CaseFilter, Error, EvalRequest, EvalRun, Pipeline, Plan, Remedy, Result, ReviewCase, Role,
    Split, Subject, now, unique_id,
};
use darner_evaluate::Bug;
use darner_models::Prompts;
use darner_repair::usual_budget;

use super::Evaluations;
use crate::settings::{Settings, no_model};

pub(super) const MOST_REPEATS: u32 = 20;

impl Evaluations<'_> {
    /// Gives the unfinished run with the same plan if there is one, so that asking again resumes it.
    pub fn begin_eval(&self, request: &EvalRequest) -> Result<EvalRun> {
        let plan = self.plan(request)?;
        let _planning = self.home.lock("evaluation")?;
        let run = match self.unfinished_like(&plan)? {
            Some(run) => run,
            None => {
                if plan.is_blind {
                    self.store.count_blind_use("run", now())?;
                }
                let named = request
                    .name
                    .as_deref()
                    .map(str::trim)
                    .filter(|it| !it.is_empty());
                let words = plan
                    .model
                    .iter()
                    .map(String::as_str)
                    .chain([plan.pipeline.words()]);
                let prompts = self.prompt_versions()?.into_iter();
                let tested =
                    prompts.filter(|it| plan.tested.contains(&it.version) && !it.is_built_in);
                let tested = Vec::from_iter(tested.map(|it| format!("{}: {}", it.name, it.label)));
                let words = Vec::from_iter(words.chain(tested.iter().map(String::as_str)));
                let name = named.map_or_else(|| words.join(", "), darner_redact::redact);
                EvalRun {
                    id: unique_id().into(),
                    name,
                    plan,
                    started_at: now(),
                }
            }
        };
        self.store.save_eval_run(&run, request.trust_imported)?;
        Ok(run.shown())
    }

    pub(super) fn unfinished_like(&self, plan: &Plan) -> Result<Option<EvalRun>> {
        for run in self
            .store
            .eval_runs()?
            .into_iter()
            .filter(|it| it.plan.key() == plan.key())
        {
            if (self.store.trials(&run.id)?.len() as u32) < plan.trial_count() {
                return Ok(Some(run));
            }
        }
        Ok(None)
    }

    pub(super) fn plan(&self, request: &EvalRequest) -> Result<Plan> {
        let refusal = |message: String, step: &str| Err(Error::bad_input(message, step));
        let settings = self.settings_with(request.model.as_deref())?;
        let wants_model = !settings.role_assignment()?.is_empty() || !request.prompts.is_empty();
        let set = request.cases.set.as_deref();
        let review_set = set.filter(|it| ["starter", "marks"].contains(it));
        let is_about_review = review_set.is_some()
            || request
                .prompts
                .iter()
                .any(|it| Pipeline::Review.uses_prompt(it.split('@').next().unwrap_or(it)));
        let pipeline = request
            .pipeline
            .unwrap_or(match (is_about_review, wants_model) {
                (true, true) => Pipeline::Review,
                (true, false) => Pipeline::ModelFreeReview,
                (false, true) => Pipeline::Full,
                (false, false) => Pipeline::ModelFree,
            });
        if let Some(set) = review_set.filter(|_| !pipeline.is_review()) {
            return refusal(
                format!("`{set}` holds changes to review, and no bugs to repair."),
                "Choose the pipeline `review` or `model-free-review`.",
            );
        }
        let (model, search) = trial_models(&settings, pipeline)?;
        let (prompts, tested) = self.prompts_for(request, pipeline)?;
        let repeats = request.repeats.unwrap_or(1);
        if !(1..=MOST_REPEATS).contains(&repeats) || request.budget == Some(0) {
            return refusal(
                format!(
                    "A run takes from 1 to {MOST_REPEATS} repeats, and a budget of at least a second."
                ),
                "Give other numbers.",
            );
        } else if request.model.is_some() && !pipeline.uses_model() {
            return refusal(
                "The model-free pipeline asks no model.".to_owned(),
                "Leave out the model, or choose another pipeline.",
            );
        }
        request
            .judge
            .as_deref()
            .map(|it| self.settings_with(Some(it)))
            .transpose()?;

        let subjects = match pipeline.is_review() {
            true => self.review_subjects(&request.cases)?,
            false => self.repair_subjects(&request.cases)?,
        };
        let is_blind = request.cases.split == Some(Split::Blind);
        let versions = prompts
            .versions()
            .into_iter()
            .filter(|_| pipeline.uses_model());
        Ok(Plan {
            pipeline,
            profile: request.model.clone(),
            model,
            prompts: versions.map(|it| (it.name, it.version)).collect(),
            tested,
            settings: search,
            repeats,
            budget: request
                .budget
                .unwrap_or(usual_budget(pipeline.uses_model()).as_secs() as u32),
            judge: request.judge.clone(),
            is_blind,
            subjects,
        })
    }

    fn repair_subjects(&self, filter: &CaseFilter) -> Result<Vec<Subject>> {
        let collection = self.collection()?;
        let is_blind = filter.split == Some(Split::Blind);
        let mut chosen = collection.chosen(filter)?;
        chosen.retain(|it| is_blind || it.split != Some(Split::Blind));
        let ids: std::collections::HashSet<_> = chosen.iter().map(|it| &it.bug_id).collect();
        let bugs = Bug::all(
            collection
                .cases
                .iter()
                .filter(|it| ids.contains(&it.bug_id)),
        );
        let subjects: Vec<_> = bugs
            .iter()
            .filter(|it| it.obstacle().is_none())
            .map(Bug::subject)
            .collect();
        if subjects.is_empty() {
            let why = bugs
                .iter()
                .find_map(Bug::obstacle)
                .map(|it| format!(" Of the first: {it}"));
            return Err(Error::bad_input(
                format!(
                    "No case that can be run was chosen.{}",
                    why.unwrap_or_default()
                ),
                match is_blind {
                    true => (
                        "The blind set is the newest tenth of the cases, less those that a run has shown.",
                        Remedy::ListSplits,
                    ),
                    false => (
                        "Decide on some patches, or mine cases from the history.",
                        Remedy::Mine,
                    ),
                },
            ));
        }
        Ok(subjects)
    }

    fn review_subjects(&self, filter: &CaseFilter) -> Result<Vec<Subject>> {
        let mut subjects =
            Vec::from_iter(self.review_cases(filter)?.iter().map(ReviewCase::subject));
        subjects.sort_by_key(|it| it.bug_id.clone());
        match subjects.is_empty() || filter.split.is_some() || !filter.decisions.is_empty() {
            false => Ok(subjects),
            true => Err(Error::bad_input(
                "No case of review was chosen. They have no split and no decision.",
                ("Choose among the cases of review.", Remedy::ListReviewCases),
            )),
        }
    }

    /// The active prompts with those that were asked for, and the versions that the run is about.
    fn prompts_for(
        &self,
        request: &EvalRequest,
        pipeline: Pipeline,
    ) -> Result<(Prompts, Vec<String>)> {
        let active = self.prompts()?;
        self.keep_prompts(&active)?;
        self.keep_prompts(&Prompts::built_in())?;
        let (mut included, mut own) = (Vec::new(), Vec::<(String, String)>::new());
        for typed in &request.prompts {
            let asked = self.prompt_version(typed)?;
            let problem = match own.iter().any(|it| it.0 == asked.name) {
                true => Some("is given twice. Each version takes a run of its own".to_owned()),
                false => (!pipeline.uses_prompt(&asked.name))
                    .then(|| format!("is not used by the {} pipeline", pipeline.words())),
            };
            if let Some(problem) = problem {
                return Err(Error::bad_input(
                    format!("The prompt `{}` {problem}.", asked.name),
                    "Choose another prompt or pipeline.",
                ));
            }
            included.extend(self.kept_texts(&asked.version)?);
            own.push((asked.name, asked.text));
        }
        let mut names: Vec<_> = own.iter().map(|it| it.0.clone()).collect();
        if names.is_empty() {
            names.extend(
                ["repair", "agent", "detect"]
                    .into_iter()
                    .filter(|it| pipeline.uses_prompt(it))
                    .map(str::to_owned),
            );
        }
        let prompts = active.with_texts(included.into_iter().chain(own))?;
        self.keep_prompts(&prompts)?;
        let tested = names.iter().map(|it| prompts.version(it)).collect();
        Ok((prompts, tested))
    }

    /// As they were when the run began.
    pub(super) fn prompts_of(&self, plan: &Plan) -> Result<Prompts> {
        let own = plan
            .prompts
            .iter()
            .filter(|(name, _)| Prompts::exists(name))
            .map(|(_, it)| Ok(self.kept_texts(it)?.pop()));
        self.prompts()?
            .with_texts(own.collect::<Result<Vec<_>>>()?.into_iter().flatten())
    }

    /// The user's settings, with `profile` in every role.
    pub(super) fn settings_with(&self, profile: Option<&str>) -> Result<Settings> {
        let mut settings = Settings::read(&self.home.settings())?;
        profile
            .map(|it| settings.assign_all_roles(it))
            .transpose()?;
        Ok(settings)
    }
}

/// The names of the models that do the work, and the settings that steer them.
pub(super) fn trial_models(
    settings: &Settings,
    pipeline: Pipeline,
) -> Result<(Option<String>, String)> {
    if !pipeline.uses_model() {
        return Ok((None, String::new()));
    }
    let repairs = |role| match pipeline {
        Pipeline::Review => role == Role::Judge,
        Pipeline::Sampling => role == Role::Sample,
        Pipeline::Agent => role == Role::Agent,
        _ => role == Role::Sample || role == Role::Agent,
    };
    let mut names: Vec<_> = settings
        .role_assignment()?
        .into_iter()
        .filter(|it| repairs(it.2))
        .map(|it| it.1.label())
        .collect();
    names.dedup();
    let table = &settings.model;
    let search = format!(
        "samples {}, agent_steps {}, context_tokens {}, opinion {}",
        table.samples, table.agent_steps, table.context_tokens, table.opinion
    );
    Ok((
        Some(
            (!names.is_empty())
                .then(|| names.join(" and "))
                .ok_or_else(no_model)?,
        ),
        search,
    ))
}
