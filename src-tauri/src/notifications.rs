//! Shows the engine's news on the desktop. A click opens the defect that it is about.

use darner_engine::{Notice, show_notices_with};
use tauri::{AppHandle, Emitter};
use tauri_plugin_notification::NotificationExt;

use crate::{background, engine};

const EVENT: &str = "open-defect";

pub(crate) fn start(app: &AppHandle) {
    let clicked = app.clone();
    let listening = app.notification().on_action(move |action| {
        background::show_window();
        let id = action
            .notification()
            .and_then(|it| it.extra().get("id")?.as_str());
        let defect = id.and_then(|id| engine::shared().ok()?.queue().defect_behind(id).ok());
        if let Some(defect) = defect {
            let _ = clicked.emit(EVENT, defect);
        }
    });
    if let Err(error) = listening {
        tracing::warn!(%error, "a click on a notification opens nothing");
    }
    let app = app.clone();
    show_notices_with(move |Notice { id, message }| {
        // A title, unlike a body, is never read as markup.
        let notification = app.notification().builder().title(message).extra("id", id);
        if let Err(error) = notification.show() {
            tracing::warn!(%error, "a notification was not shown");
        }
    });
}
