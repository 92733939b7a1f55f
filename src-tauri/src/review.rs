//! The commands of the Reviews page.

use std::path::PathBuf;

use darner_engine::{
    Cancel, CaseFilter, Defect, Exported, Finding, Mark, MissedFinding, Observer, PatchedFile,
    Posted, Review, ReviewCase, ReviewOptions, Reviewed,
};

use crate::engine::{Reply, call};
use crate::folders::typed;

#[tauri::command]
pub(crate) async fn review(
    path: PathBuf,
    mut what: Reviewed,
    options: ReviewOptions,
) -> Reply<Review> {
    if let Reviewed::Patch { file } = &mut what {
        *file = path.join(typed(file.clone()));
    }
    call(move |engine| engine.review(&path, &what, &options, &Observer::default())).await
}

#[tauri::command]
pub(crate) async fn reviews() -> Reply<Vec<Review>> {
    call(|engine| engine.reviews(None)).await
}

#[tauri::command]
pub(crate) async fn review_diff(id: String) -> Reply<String> {
    call(move |engine| engine.review_diff(&id)).await
}

#[tauri::command]
pub(crate) async fn reviewed_files(id: String) -> Reply<Vec<PatchedFile>> {
    call(move |engine| engine.reviewed_files(&id)).await
}

#[tauri::command]
pub(crate) async fn mark_finding(id: String, mark: Option<Mark>) -> Reply<Finding> {
    call(move |engine| engine.mark_finding(&id, mark)).await
}

#[tauri::command]
pub(crate) async fn add_finding(id: String, missed: MissedFinding) -> Reply<Finding> {
    call(move |engine| engine.add_finding(&id, &missed)).await
}

#[tauri::command]
pub(crate) async fn repair_finding(id: String) -> Reply<Defect> {
    call(move |engine| engine.repair_finding(&id, false, &Observer::default())).await
}

#[tauri::command]
pub(crate) async fn comment_on_request(id: String) -> Reply<Posted> {
    call(move |engine| engine.comment_on_request(&id, &Cancel::default())).await
}

#[tauri::command]
pub(crate) async fn write_sarif(id: String, file: PathBuf) -> Reply<()> {
    call(move |engine| engine.write_sarif(&id, &typed(file))).await
}

#[tauri::command]
pub(crate) async fn review_cases(filter: CaseFilter) -> Reply<Vec<ReviewCase>> {
    call(move |engine| engine.review_cases(&filter)).await
}

#[tauri::command]
pub(crate) async fn export_review_cases(filter: CaseFilter, file: PathBuf) -> Reply<Exported> {
    call(move |engine| engine.export_review_cases(&filter, Some(&typed(file)))).await
}
