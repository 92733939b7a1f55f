//! Cases, runs and prompts.

use std::path::PathBuf;

use darner_engine::*;

use crate::folders::in_home;
use crate::ipc::commands;
use crate::typed;

commands!(
    fn cases(engine: &Engine, filter: CaseFilter) -> Result<CaseListing> {
        engine.evaluations().cases(&filter)
    }

    fn eval_case(engine: &Engine, id: String) -> Result<Case> {
        engine.evaluations().case(&id)
    }

    fn splits(engine: &Engine) -> Result<SplitReport> {
        engine.evaluations().splits()
    }

    fn export_cases(
        engine: &Engine,
        filter: CaseFilter,
        format: ExportFormat,
        file: PathBuf,
    ) -> Result<Exported> {
        engine
            .evaluations()
            .export_cases_to(&filter, format, &in_home(file))
    }

    fn import_cases(engine: &Engine, file: PathBuf) -> Result<CaseImport> {
        engine.evaluations().import_cases(&in_home(file))
    }

    fn mine(engine: &Engine, path: PathBuf, options: MineOptions) -> Result<Mined> {
        engine
            .evaluations()
            .mine(&path, &options, &Observer::default())
    }

    fn add_case(engine: &Engine, path: PathBuf, fix: KnownFix) -> Result<CaseRow> {
        let mut fix = fix;
        fix.patch = path.join(in_home(fix.patch));
        engine
            .evaluations()
            .add_case(&path, &fix, &Observer::default())
    }

    fn sample(engine: &Engine, path: Option<PathBuf>) -> Result<Sample> {
        engine.evaluations().sample(path.as_deref())
    }

    fn label_case(engine: &Engine, id: String, is_fix: bool) -> Result<()> {
        engine.evaluations().label_case(&id, is_fix)
    }

    fn estimate_eval(engine: &Engine, request: EvalRequest) -> Result<Estimate> {
        engine.evaluations().estimate_eval(&request)
    }

    /// `shard` is only read, so that a mistyped one leaves no empty run behind.
    fn begin_eval(engine: &Engine, request: EvalRequest, shard: Option<String>) -> Result<EvalRun> {
        shard.as_deref().map(typed::shard).transpose()?;
        engine.evaluations().begin_eval(&request)
    }

    fn continue_eval(
        engine: &Engine,
        id: String,
        shard: Option<String>,
        with_skipped: bool,
    ) -> Result<EvalReport> {
        let portion = Portion {
            shard: shard.as_deref().map_or(Ok(Shard::WHOLE), typed::shard)?,
            with_skipped,
        };
        engine
            .evaluations()
            .continue_eval(&id, portion, &Observer::default())
    }

    fn stop_eval(engine: &Engine, id: String) -> Result<()> {
        engine.evaluations().stop_eval(&id)
    }

    fn evals(engine: &Engine) -> Result<Vec<EvalReport>> {
        engine.evaluations().evals()
    }

    fn write_eval(engine: &Engine, id: String, file: PathBuf) -> Result<()> {
        engine.evaluations().write_eval(&id, &in_home(file))
    }

    fn merge_evals(engine: &Engine, files: Vec<PathBuf>) -> Result<EvalReport> {
        engine
            .evaluations()
            .merge_evals(&Vec::from_iter(files.into_iter().map(in_home)))
    }

    fn compare_evals(engine: &Engine, baseline: String, candidate: String) -> Result<Comparison> {
        engine.evaluations().compare_evals(&baseline, &candidate)
    }

    fn eval_grid(engine: &Engine, ids: Vec<String>) -> Result<Grid> {
        engine.evaluations().eval_grid(&ids)
    }

    fn trial(engine: &Engine, id: String) -> Result<TrialDetail> {
        engine.evaluations().trial(&id)
    }

    fn label_trial(engine: &Engine, id: String, agrees: bool) -> Result<TrialDetail> {
        engine.evaluations().label_trial(&id, agrees)
    }

    fn prompt_versions(engine: &Engine) -> Result<Vec<KeptPrompt>> {
        engine.evaluations().prompt_versions()
    }

    fn save_prompt(engine: &Engine, name: String, text: String) -> Result<KeptPrompt> {
        engine.evaluations().save_prompt(&name, &text)
    }

    fn label_prompt(engine: &Engine, version: String, label: String) -> Result<KeptPrompt> {
        engine.evaluations().label_prompt(&version, &label)
    }

    fn promote_prompt(engine: &Engine, version: String, untested: bool) -> Result<KeptPrompt> {
        engine.evaluations().promote_prompt(&version, untested)
    }

    fn roll_back_prompt(engine: &Engine, name: String) -> Result<KeptPrompt> {
        engine.evaluations().roll_back_prompt(&name)
    }
);
