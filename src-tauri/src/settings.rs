//! The commands behind the Settings page.

use std::path::PathBuf;

use darner_engine::{Cancel, Changes, Checkup, Repository, Setting, Usage};

use crate::engine::{Reply, call};

#[tauri::command]
pub(crate) async fn settings(path: Option<PathBuf>) -> Reply<Vec<Setting>> {
    call(move |engine| engine.settings(path.as_deref())).await
}

#[tauri::command]
pub(crate) async fn configure(path: Option<PathBuf>, changes: Changes) -> Reply<Vec<Setting>> {
    call(move |engine| engine.configure(path.as_deref(), &changes)).await
}

#[tauri::command]
pub(crate) async fn disk_use() -> Reply<Vec<Usage>> {
    call(|engine| Ok(engine.disk_use())).await
}

#[tauri::command]
pub(crate) async fn doctor() -> Reply<Vec<Checkup>> {
    call(|engine| engine.doctor(None, &Cancel::default())).await
}

#[tauri::command]
pub(crate) async fn clean_up() -> Reply<u64> {
    call(|engine| engine.clean_up()).await
}

#[tauri::command]
pub(crate) async fn remove_repository(path: PathBuf) -> Reply<Repository> {
    call(move |engine| engine.remove_repository(&path)).await
}
