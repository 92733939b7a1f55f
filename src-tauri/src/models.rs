//! The commands that have to do with models. A key comes in here, and none goes out.

use std::path::PathBuf;

use darner_engine::{Abilities, Call, Cancel, Input, ModelSetup, Observer, Profile, Remark, Role};

use crate::engine::{Reply, call};

#[tauri::command]
pub(crate) async fn model_setup() -> Reply<ModelSetup> {
    call(|engine| engine.model_setup()).await
}

#[tauri::command]
pub(crate) async fn save_profile(
    name: String,
    profile: Profile,
    key: Option<String>,
) -> Reply<ModelSetup> {
    call(move |engine| engine.save_profile(&name, profile, key.as_deref())).await
}

#[tauri::command]
pub(crate) async fn assign_role(role: Role, name: Option<String>) -> Reply<ModelSetup> {
    call(move |engine| engine.assign_role(role, name.as_deref())).await
}

#[tauri::command]
pub(crate) async fn remove_profile(name: String) -> Reply<ModelSetup> {
    call(move |engine| engine.remove_profile(&name)).await
}

#[tauri::command]
pub(crate) async fn test_model(name: String) -> Reply<Abilities> {
    call(move |engine| engine.test_model(Some(&name), &Cancel::default())).await
}

#[tauri::command]
pub(crate) async fn override_prompt(name: String) -> Reply<PathBuf> {
    call(move |engine| engine.override_prompt(&name)).await
}

#[tauri::command]
pub(crate) async fn calls(id: String) -> Reply<Vec<Call>> {
    call(move |engine| engine.calls(Some(&id))).await
}

#[tauri::command]
pub(crate) async fn revise(id: String, comment: String) -> Reply<Remark> {
    call(move |engine| {
        Ok(engine
            .revise(&id, &comment, None, &Observer::default())?
            .remark)
    })
    .await
}

#[tauri::command]
pub(crate) async fn apply(path: PathBuf, reply: String) -> Reply<Vec<String>> {
    let reply = Input::Bytes {
        name: String::new(),
        bytes: reply.into_bytes(),
    };
    call(move |engine| {
        Ok(engine
            .apply(&path, reply, true, &Cancel::default())?
            .changed)
    })
    .await
}
