//! The commands of the Evaluation page.

use std::path::PathBuf;

use darner_engine::{
    Case, CaseFilter, CaseImport, CaseListing, CaseRow, Comparison, Error, ErrorCode, EvalReport,
    EvalRequest, EvalRun, ExportFormat, Exported, Grid, KeptPrompt, KnownFix, MineOptions, Mined,
    Observer, Portion, Result, Sample, Shard, SplitReport, TrialDetail,
};

use crate::engine::{Reply, call};
use crate::folders::typed;

#[tauri::command]
pub(crate) async fn cases(filter: CaseFilter) -> Reply<CaseListing> {
    call(move |engine| engine.cases(&filter)).await
}

#[tauri::command]
pub(crate) async fn eval_case(id: String) -> Reply<Case> {
    call(move |engine| engine.case(&id)).await
}

#[tauri::command]
pub(crate) async fn splits() -> Reply<SplitReport> {
    call(|engine| engine.splits()).await
}

#[tauri::command]
pub(crate) async fn export_cases(
    filter: CaseFilter,
    format: ExportFormat,
    file: PathBuf,
) -> Reply<Exported> {
    call(move |engine| engine.export_cases_to(&filter, format, &typed(file))).await
}

#[tauri::command]
pub(crate) async fn import_cases(file: PathBuf) -> Reply<CaseImport> {
    call(move |engine| engine.import_cases(&typed(file))).await
}

#[tauri::command]
pub(crate) async fn mine(path: PathBuf, options: MineOptions) -> Reply<Mined> {
    call(move |engine| engine.mine(&path, &options, &Observer::default())).await
}

#[tauri::command]
pub(crate) async fn add_case(path: PathBuf, mut fix: KnownFix) -> Reply<CaseRow> {
    fix.patch = path.join(typed(fix.patch));
    call(move |engine| engine.add_case(&path, &fix, &Observer::default())).await
}

#[tauri::command]
pub(crate) async fn sample(path: Option<PathBuf>) -> Reply<Sample> {
    call(move |engine| engine.sample(path.as_deref())).await
}

#[tauri::command]
pub(crate) async fn label_case(id: String, is_fix: bool) -> Reply<()> {
    call(move |engine| engine.label_case(&id, is_fix)).await
}

/// `shard` is only read, so that a mistyped one leaves no empty run behind.
#[tauri::command]
pub(crate) async fn begin_eval(request: EvalRequest, shard: Option<String>) -> Reply<EvalRun> {
    shard.as_deref().map(typed_shard).transpose()?;
    call(move |engine| engine.begin_eval(&request)).await
}

#[tauri::command]
pub(crate) async fn continue_eval(
    id: String,
    shard: Option<String>,
    with_skipped: bool,
) -> Reply<EvalReport> {
    let portion = Portion {
        shard: shard.as_deref().map_or(Ok(Shard::WHOLE), typed_shard)?,
        with_skipped,
    };
    call(move |engine| engine.continue_eval(&id, portion, &Observer::default())).await
}

fn typed_shard(typed: &str) -> Result<Shard> {
    typed.parse().map_err(|hint| {
        Error::new(
            ErrorCode::BadInput,
            format!("`{typed}` is not a shard."),
            format!("Leave it empty, or {hint}."),
        )
    })
}

#[tauri::command]
pub(crate) async fn stop_eval(id: String) -> Reply<()> {
    call(move |engine| engine.stop_eval(&id)).await
}

#[tauri::command]
pub(crate) async fn evals() -> Reply<Vec<EvalReport>> {
    call(|engine| engine.evals()).await
}

#[tauri::command]
pub(crate) async fn write_eval(id: String, file: PathBuf) -> Reply<()> {
    call(move |engine| engine.write_eval(&id, &typed(file))).await
}

#[tauri::command]
pub(crate) async fn merge_evals(files: Vec<PathBuf>) -> Reply<EvalReport> {
    call(move |engine| engine.merge_evals(&Vec::from_iter(files.into_iter().map(typed)))).await
}

#[tauri::command]
pub(crate) async fn compare_evals(baseline: String, candidate: String) -> Reply<Comparison> {
    call(move |engine| engine.compare_evals(&baseline, &candidate)).await
}

#[tauri::command]
pub(crate) async fn eval_grid(ids: Vec<String>) -> Reply<Grid> {
    call(move |engine| engine.eval_grid(&ids)).await
}

#[tauri::command]
pub(crate) async fn trial(id: String) -> Reply<TrialDetail> {
    call(move |engine| engine.trial(&id)).await
}

#[tauri::command]
pub(crate) async fn label_trial(id: String, agrees: bool) -> Reply<TrialDetail> {
    call(move |engine| engine.label_trial(&id, agrees)).await
}

#[tauri::command]
pub(crate) async fn prompt_versions() -> Reply<Vec<KeptPrompt>> {
    call(|engine| engine.prompt_versions()).await
}

#[tauri::command]
pub(crate) async fn save_prompt(name: String, text: String) -> Reply<KeptPrompt> {
    call(move |engine| engine.save_prompt(&name, &text)).await
}

#[tauri::command]
pub(crate) async fn promote_prompt(version: String, untested: bool) -> Reply<KeptPrompt> {
    call(move |engine| engine.promote_prompt(&version, untested)).await
}

#[tauri::command]
pub(crate) async fn roll_back_prompt(name: String) -> Reply<KeptPrompt> {
    call(move |engine| engine.roll_back_prompt(&name)).await
}
