//! The commands behind editing a patch, here or in the user's own editor.

use std::collections::BTreeMap;
use std::path::PathBuf;

use darner_engine::{Cancel, Candidate, Drafts, NextEdit, Observer, PatchedFile};

use crate::engine::{Reply, call};

#[tauri::command]
pub(crate) async fn patched_files(id: String) -> Reply<Vec<PatchedFile>> {
    call(move |engine| engine.patched_files(&id)).await
}

#[tauri::command]
pub(crate) async fn edit_files(id: String, drafts: Drafts) -> Reply<Candidate> {
    call(move |engine| engine.edit_files(&id, &drafts, &Observer::default())).await
}

#[tauri::command]
pub(crate) async fn next_edit(
    id: String,
    drafts: Drafts,
    declined: usize,
) -> Reply<Option<NextEdit>> {
    call(move |engine| engine.next_edit(&id, &drafts, declined)).await
}

#[tauri::command]
pub(crate) async fn complete(
    id: String,
    path: String,
    prefix: String,
    suffix: String,
) -> Reply<Option<String>> {
    call(move |engine| engine.complete(&id, &path, [&prefix, &suffix], &Cancel::default())).await
}

#[tauri::command]
pub(crate) async fn open_in_editor(path: PathBuf, file: String, line: u32) -> Reply<()> {
    call(move |engine| engine.open_in_editor(&path, &file, line)).await
}

#[tauri::command]
pub(crate) async fn drafts() -> Reply<BTreeMap<String, String>> {
    call(|engine| engine.drafts()).await
}

#[tauri::command]
pub(crate) async fn keep_draft(key: String, text: Option<String>) -> Reply<()> {
    call(move |engine| engine.keep_draft(&key, text.as_deref())).await
}
