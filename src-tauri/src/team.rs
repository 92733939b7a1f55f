//! The commands that share the queue with a team.

use std::path::PathBuf;

use darner_engine::{Assignee, Defect, Exchanged, Observer, SyncChoice, SyncState};

use crate::engine::{Reply, call};
use crate::folders::typed;

#[tauri::command]
pub(crate) async fn sync_state(path: PathBuf) -> Reply<SyncState> {
    call(move |engine| engine.sync_state(&path)).await
}

#[tauri::command]
pub(crate) async fn switch_sync(path: PathBuf, choice: Option<SyncChoice>) -> Reply<SyncState> {
    call(move |engine| engine.switch_sync(&path, choice.as_ref())).await
}

#[tauri::command]
pub(crate) async fn sync(path: PathBuf) -> Reply<Exchanged> {
    call(move |engine| engine.sync(&path, &Observer::default())).await
}

/// A relative `file` starts at the repository, here and in `read_bundles`.
#[tauri::command]
pub(crate) async fn write_bundle(path: PathBuf, file: PathBuf) -> Reply<Exchanged> {
    call(move |engine| engine.write_bundle(&path, &path.join(typed(file)))).await
}

#[tauri::command]
pub(crate) async fn read_bundles(path: PathBuf, files: Vec<PathBuf>) -> Reply<Exchanged> {
    let files = Vec::from_iter(files.into_iter().map(|it| path.join(typed(it))));
    call(move |engine| engine.read_bundles(&path, &files)).await
}

#[tauri::command]
pub(crate) async fn assign(id: String, assignee: Assignee) -> Reply<Defect> {
    call(move |engine| engine.assign(&id, &assignee)).await
}

#[tauri::command]
pub(crate) async fn comment(id: String, text: String) -> Reply<Defect> {
    call(move |engine| engine.comment(&id, &text)).await
}
