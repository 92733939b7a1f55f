//! Tells the page when the store has changed, whichever process wrote to it.

use std::thread;
use std::time::Duration;

use tauri::{AppHandle, Emitter};

use crate::engine;

const EVENT: &str = "store-changed";
const POLL_INTERVAL: Duration = Duration::from_millis(300);

pub(crate) fn announce(app: AppHandle) {
    thread::spawn(move || {
        let mut announced = None;
        loop {
            // An error counts as a change too: the page then reads again, and shows it.
            let token = engine::shared()
                .and_then(|engine| engine.change_token())
                .ok();
            if token != announced && app.emit(EVENT, ()).is_ok() {
                announced = token;
            }
            thread::sleep(POLL_INTERVAL);
        }
    });
}
