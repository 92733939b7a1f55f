//! What the page may ask for. Each command only adapts one call; the rules are in the engine.

use std::path::PathBuf;
use std::time::Duration;

use darner_engine::{
    Allowance, Cancel, Candidate, Change, Connection, Defect, DefectSummary, Detection, Imported,
    Job, Observer, Preview, Repository, Run, Source, Timestamp,
};
use tauri::Window;
use tauri::ipc::{Invoke, Response};

use crate::engine::{Reply, call};
use crate::typed::{self, Log, Typed};
use crate::{decisions, editor, evaluation, folders, head_start, models, review, settings, team};

pub(crate) fn handler() -> impl Fn(Invoke) -> bool {
    tauri::generate_handler![
        repositories,
        add_repository,
        pick_folder,
        pick_file,
        pick_new_file,
        detect,
        create_demo,
        prepare,
        init,
        allow,
        fix,
        verify,
        runs,
        cancel_run,
        summaries,
        defect,
        recheck,
        snooze,
        log,
        preview,
        withhold,
        choose,
        prove_again,
        similar,
        dismiss,
        reopen,
        merge,
        split,
        import,
        sources,
        connect_source,
        disconnect,
        jobs,
        cancel_job,
        retry_job,
        allow_job,
        decisions::accept,
        decisions::plan_bulk_accept,
        decisions::accept_in_bulk,
        decisions::reject,
        editor::patched_files,
        editor::edit_files,
        editor::next_edit,
        editor::complete,
        editor::drafts,
        editor::keep_draft,
        editor::open_in_editor,
        settings::settings,
        settings::configure,
        settings::disk_use,
        settings::doctor,
        settings::clean_up,
        settings::remove_repository,
        decisions::defects_behind,
        decisions::undo,
        decisions::revert,
        decisions::keep,
        decisions::landed,
        decisions::trust,
        decisions::switch_auto_merge,
        decisions::metrics,
        models::model_setup,
        models::save_profile,
        models::assign_role,
        models::remove_profile,
        models::test_model,
        models::override_prompt,
        models::calls,
        models::revise,
        models::apply,
        review::review,
        review::reviews,
        review::review_diff,
        review::reviewed_files,
        review::mark_finding,
        review::add_finding,
        review::repair_finding,
        review::comment_on_request,
        review::write_sarif,
        review::review_cases,
        review::export_review_cases,
        team::sync_state,
        team::switch_sync,
        team::sync,
        team::write_bundle,
        team::read_bundles,
        team::assign,
        team::comment,
        evaluation::cases,
        evaluation::eval_case,
        evaluation::splits,
        evaluation::export_cases,
        evaluation::import_cases,
        evaluation::mine,
        evaluation::add_case,
        evaluation::sample,
        evaluation::label_case,
        evaluation::begin_eval,
        evaluation::continue_eval,
        evaluation::stop_eval,
        evaluation::evals,
        evaluation::write_eval,
        evaluation::merge_evals,
        evaluation::compare_evals,
        evaluation::eval_grid,
        evaluation::trial,
        evaluation::label_trial,
        evaluation::prompt_versions,
        evaluation::save_prompt,
        evaluation::promote_prompt,
        evaluation::roll_back_prompt,
    ]
}

#[tauri::command]
async fn repositories() -> Reply<Vec<Repository>> {
    call(|engine| engine.repositories()).await
}

#[tauri::command]
async fn add_repository(path: PathBuf) -> Reply<Repository> {
    call(move |engine| engine.add_repository(&folders::typed(path))).await
}

#[tauri::command]
async fn pick_folder(window: Window, title: String) -> Option<PathBuf> {
    folders::pick_folder(window, title).await
}

#[tauri::command]
async fn pick_file(window: Window, title: String) -> Option<PathBuf> {
    folders::pick_file(window, title).await
}

#[tauri::command]
async fn pick_new_file(window: Window, title: String) -> Option<PathBuf> {
    folders::pick_new_file(window, title).await
}

#[tauri::command]
async fn detect(path: PathBuf) -> Reply<Detection> {
    call(move |engine| engine.detect(&path)).await
}

#[tauri::command]
async fn create_demo() -> Reply<Repository> {
    call(|engine| engine.create_demo(None)).await
}

#[tauri::command]
async fn prepare(path: PathBuf) -> Reply<()> {
    call(move |engine| engine.prepare(&path, &Observer::default()).map(drop)).await
}

#[tauri::command]
async fn init(path: PathBuf) -> Reply<PathBuf> {
    call(move |engine| engine.init(&path)).await
}

#[tauri::command]
async fn allow(
    path: PathBuf,
    reset: bool,
    network: bool,
    no_sandbox: bool,
    experiments: bool,
    env: Vec<String>,
) -> Reply<Vec<String>> {
    let allowance = Allowance {
        reset,
        network,
        no_sandbox,
        experiments,
        env,
        ..Allowance::default()
    };
    call(move |engine| engine.allow(&path, &allowance)).await
}

#[tauri::command]
async fn fix(path: PathBuf, signal: Typed) -> Reply<()> {
    call(move |engine| {
        engine
            .fix(&path, &signal.options(&path), &Observer::default())
            .map(drop)
    })
    .await
}

#[tauri::command]
async fn verify(path: PathBuf, patch: PathBuf, signal: Typed) -> Reply<()> {
    let change = Change::Patch(path.join(folders::typed(patch)));
    call(move |engine| {
        let judgement =
            engine.verify(&path, &change, &signal.options(&path), &Observer::default())?;
        judgement.refusal.map_or(Ok(()), Err)
    })
    .await
}

#[tauri::command]
async fn similar(path: PathBuf) -> Reply<usize> {
    call(move |engine| Ok(engine.similar_to_edits(&path)?.len())).await
}

#[tauri::command]
async fn runs() -> Reply<Vec<Run>> {
    call(|engine| engine.runs()).await
}

#[tauri::command]
async fn cancel_run(id: String) -> Reply<()> {
    call(move |engine| engine.cancel_run(&id)).await
}

#[tauri::command]
async fn summaries() -> Reply<Vec<DefectSummary>> {
    call(head_start::summaries).await
}

#[tauri::command]
async fn defect(id: String) -> Reply<Defect> {
    call(move |engine| engine.glance(&id)).await
}

#[tauri::command]
async fn recheck(id: String) -> Reply<bool> {
    call(move |engine| engine.recheck(&id)).await
}

#[tauri::command]
async fn snooze(ids: Vec<String>, seconds: Option<u64>) -> Reply<Option<Timestamp>> {
    call(move |engine| engine.snooze(&ids, seconds.map(Duration::from_secs))).await
}

/// As bytes, which cost the page far less than JSON.
#[tauri::command]
async fn log(id: String) -> Reply<Response> {
    call(move |engine| Ok(Response::new(engine.log(&id)?.into_bytes()))).await
}

#[tauri::command]
async fn preview(id: String) -> Reply<Preview> {
    call(move |engine| engine.preview(&id, None)).await
}

#[tauri::command]
async fn withhold(path: PathBuf, add: Vec<String>, remove: Vec<String>) -> Reply<Vec<String>> {
    call(move |engine| engine.withhold(&path, &add, &remove)).await
}

#[tauri::command]
async fn choose(id: String) -> Reply<Candidate> {
    call(move |engine| engine.choose(&id, &Observer::default())).await
}

#[tauri::command]
async fn prove_again(id: String) -> Reply<Candidate> {
    call(move |engine| engine.prove_again(&id, &Observer::default())).await
}

#[tauri::command]
async fn dismiss(id: String) -> Reply<Defect> {
    call(move |engine| engine.dismiss(&id)).await
}

#[tauri::command]
async fn reopen(id: String) -> Reply<Defect> {
    call(move |engine| engine.reopen(&id)).await
}

#[tauri::command]
async fn merge(ids: Vec<String>) -> Reply<Defect> {
    call(move |engine| engine.merge(&ids)).await
}

#[tauri::command]
async fn split(id: String, parts: Vec<usize>) -> Reply<Vec<Defect>> {
    call(move |engine| engine.split(&id, &parts)).await
}

#[tauri::command]
async fn import(path: PathBuf, log: Log, commit: Option<String>) -> Reply<Imported> {
    call(move |engine| engine.import(&path, log.input(&path), commit.as_deref())).await
}

#[tauri::command]
async fn sources() -> Reply<Vec<Source>> {
    call(|engine| engine.sources()).await
}

#[tauri::command]
async fn connect_source(path: PathBuf, connection: Connection) -> Reply<Source> {
    let connection = typed::connection(connection);
    call(move |engine| engine.connect_source(&path, connection, &Cancel::default())).await
}

#[tauri::command]
async fn disconnect(id: String) -> Reply<Source> {
    call(move |engine| engine.disconnect(&id)).await
}

#[tauri::command]
async fn jobs() -> Reply<Vec<Job>> {
    call(|engine| engine.jobs()).await
}

#[tauri::command]
async fn cancel_job(id: String) -> Reply<Job> {
    call(move |engine| engine.cancel_job(&id)).await
}

#[tauri::command]
async fn retry_job(id: String) -> Reply<Job> {
    call(move |engine| engine.retry_job(&id)).await
}

#[tauri::command]
async fn allow_job(id: String) -> Reply<Job> {
    call(move |engine| engine.allow_job(&id)).await
}
