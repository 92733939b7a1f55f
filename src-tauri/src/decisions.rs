//! The commands that decide on patches, follow them, and count the results.

use std::path::PathBuf;

use darner_engine::{
    AcceptOptions, Basis, BulkPlan, Cancel, Decision, Delivered, Destination, Dimension, Landed,
    Metrics, Objection, Observer, RevertOptions, Switch, Trust,
};

use crate::engine::{Reply, call};
use crate::folders;

/// `path` is the repository's, at which a patch file's relative path starts.
#[tauri::command]
pub(crate) async fn accept(
    id: String,
    path: PathBuf,
    mut options: AcceptOptions,
) -> Reply<Delivered> {
    if let Destination::File { path: typed } = &mut options.destination {
        *typed = path
            .join(folders::typed(PathBuf::from(&*typed)))
            .display()
            .to_string();
    }
    call(move |engine| engine.accept(&id, options, &Observer::default())).await
}

#[tauri::command]
pub(crate) async fn plan_bulk_accept(ids: Vec<String>) -> Reply<BulkPlan> {
    call(move |engine| engine.plan_bulk_accept(&ids)).await
}

#[tauri::command]
pub(crate) async fn accept_in_bulk(id: String) -> Reply<Delivered> {
    call(move |engine| engine.accept_in_bulk(None, &id, &Observer::default())).await
}

#[tauri::command]
pub(crate) async fn reject(
    id: String,
    category: Option<Objection>,
    reason: String,
) -> Reply<Decision> {
    call(move |engine| engine.reject_as(&id, category, &reason)).await
}

#[tauri::command]
pub(crate) async fn undo(id: String) -> Reply<Decision> {
    call(move |engine| engine.undo(&id, &Cancel::default())).await
}

#[tauri::command]
pub(crate) async fn revert(id: String, options: RevertOptions) -> Reply<Delivered> {
    call(move |engine| engine.revert(&id, &options, &Observer::default())).await
}

#[tauri::command]
pub(crate) async fn keep(id: String) -> Reply<Landed> {
    call(move |engine| engine.keep(&id)).await
}

#[tauri::command]
pub(crate) async fn landed() -> Reply<Vec<Landed>> {
    call(|engine| engine.landed(None)).await
}

#[tauri::command]
pub(crate) async fn trust(path: PathBuf, threshold: Option<f64>) -> Reply<Trust> {
    call(move |engine| engine.trust(&path, threshold)).await
}

#[tauri::command]
pub(crate) async fn switch_auto_merge(path: PathBuf, to: Switch) -> Reply<Trust> {
    call(move |engine| engine.switch_auto_merge(&path, to)).await
}

#[tauri::command]
pub(crate) async fn metrics(path: Option<PathBuf>, by: Dimension) -> Reply<Metrics> {
    call(move |engine| engine.metrics(path.as_deref(), by, None)).await
}

#[tauri::command]
pub(crate) async fn defects_behind(
    path: Option<PathBuf>,
    figure: String,
    group: Option<(Dimension, String)>,
) -> Reply<Vec<String>> {
    call(move |engine| engine.defects_behind(path.as_deref(), &Basis::of(&figure, group)?, None))
        .await
}
