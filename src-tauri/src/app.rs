//! The running application, for code that Tauri does not call with it.

use std::sync::OnceLock;

use tauri::{AppHandle, Manager, WebviewWindow};

static APP: OnceLock<AppHandle> = OnceLock::new();

pub(crate) fn remember(app: AppHandle) {
    APP.get_or_init(|| app);
}

pub(crate) fn handle() -> Option<&'static AppHandle> {
    APP.get()
}

pub(crate) fn window() -> Option<WebviewWindow> {
    handle()?.get_webview_window("main")
}
