//! What the page may ask for. Each command only adapts one call; the rules are in the engine.

use std::path::PathBuf;

use darner_engine::{
    AcceptOptions, Allowance, Candidate, Change, Decision, Defect, DefectSummary, Detection,
    Observer, Repository, Result, Run,
};
use tauri::Window;
use tauri::ipc::Invoke;

use crate::engine::call;
use crate::folders;
use crate::typed::Typed;

pub(crate) fn handler() -> impl Fn(Invoke) -> bool {
    tauri::generate_handler![
        repositories,
        add_repository,
        pick_folder,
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
        log,
        accept,
        reject,
        prove_again,
    ]
}

#[tauri::command]
async fn repositories() -> Result<Vec<Repository>> {
    call(|engine| engine.repositories()).await
}

#[tauri::command]
async fn add_repository(path: PathBuf) -> Result<Repository> {
    call(move |engine| engine.add_repository(&folders::typed(path))).await
}

#[tauri::command]
async fn pick_folder(window: Window) -> Option<PathBuf> {
    folders::pick(window).await
}

#[tauri::command]
async fn detect(path: PathBuf) -> Result<Detection> {
    call(move |engine| engine.detect(&path)).await
}

#[tauri::command]
async fn create_demo() -> Result<Repository> {
    call(|engine| engine.create_demo(None)).await
}

#[tauri::command]
async fn prepare(path: PathBuf) -> Result<()> {
    call(move |engine| engine.prepare(&path, &Observer::default()).map(drop)).await
}

#[tauri::command]
async fn init(path: PathBuf) -> Result<PathBuf> {
    call(move |engine| engine.init(&path)).await
}

#[tauri::command]
async fn allow(
    path: PathBuf,
    reset: bool,
    network: bool,
    no_sandbox: bool,
    env: Vec<String>,
) -> Result<Vec<String>> {
    let allowance = Allowance {
        reset,
        network,
        no_sandbox,
        env,
        ..Allowance::default()
    };
    call(move |engine| engine.allow(&path, &allowance)).await
}

#[tauri::command]
async fn fix(path: PathBuf, signal: Typed) -> Result<()> {
    call(move |engine| {
        engine
            .fix(&path, &signal.options(&path), &Observer::default())
            .map(drop)
    })
    .await
}

#[tauri::command]
async fn verify(path: PathBuf, patch: PathBuf, signal: Typed) -> Result<()> {
    let change = Change::Patch(path.join(folders::typed(patch)));
    call(move |engine| {
        let judgement =
            engine.verify(&path, &change, &signal.options(&path), &Observer::default())?;
        judgement.refusal.map_or(Ok(()), Err)
    })
    .await
}

#[tauri::command]
async fn runs() -> Result<Vec<Run>> {
    call(|engine| engine.runs()).await
}

#[tauri::command]
async fn cancel_run(id: String) -> Result<()> {
    call(move |engine| engine.cancel_run(&id)).await
}

#[tauri::command]
async fn summaries() -> Result<Vec<DefectSummary>> {
    call(|engine| engine.summaries()).await
}

#[tauri::command]
async fn defect(id: String) -> Result<Defect> {
    call(move |engine| engine.defect(&id)).await
}

#[tauri::command]
async fn log(id: String) -> Result<String> {
    call(move |engine| engine.log(&id)).await
}

#[tauri::command]
async fn accept(id: String, despite_suspicion: bool) -> Result<Decision> {
    let options = AcceptOptions { despite_suspicion };
    call(move |engine| engine.accept(&id, options, &Observer::default())).await
}

#[tauri::command]
async fn reject(id: String, reason: String) -> Result<Decision> {
    call(move |engine| engine.reject(&id, &reason)).await
}

#[tauri::command]
async fn prove_again(id: String) -> Result<Candidate> {
    call(move |engine| engine.prove_again(&id, &Observer::default())).await
}
