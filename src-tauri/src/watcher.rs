//! Runs the engine's watcher for as long as Darner runs.

use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use darner_engine::{Cancel, Observer, WatchOptions};
use tauri::{AppHandle, Emitter};

use crate::engine;

const FAILED_EVENT: &str = "watcher-failed";
const FIRST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);
const TIME_TO_STOP: Duration = Duration::from_secs(5);

pub(crate) struct Watcher {
    cancel: Cancel,
    thread: thread::Thread,
    /// Disconnects when the thread ends.
    ended: Receiver<()>,
}

impl Watcher {
    pub(crate) fn start(app: AppHandle) -> Self {
        let cancel = Cancel::default();
        let (alive, ended) = mpsc::channel();
        let theirs = cancel.clone();
        let handle = thread::spawn(move || {
            keep_watching(&app, &theirs);
            drop(alive);
        });
        Self {
            cancel,
            thread: handle.thread().clone(),
            ended,
        }
    }

    /// Gives running jobs a moment to wind up. One that takes longer is resumed at the next start.
    pub(crate) fn stop(self) {
        self.cancel.request();
        self.thread.unpark();
        let _ = self.ended.recv_timeout(TIME_TO_STOP);
    }
}

fn keep_watching(app: &AppHandle, cancel: &Cancel) {
    let mut pause = FIRST_PAUSE;
    while !cancel.is_requested() {
        let observer = Observer {
            cancel: cancel.clone(),
            ..Observer::default()
        };
        let watch = engine::call(move |engine| {
            engine
                .watcher()
                .watch(WatchOptions { once: false }, &observer)
        });
        let outcome = tauri::async_runtime::block_on(watch);
        if cancel.is_requested() {
            return;
        }
        if let Err(error) = outcome {
            tracing::error!(error = %*error, "the watcher stopped");
            let _ = app.emit(FAILED_EVENT, error);
        }
        thread::park_timeout(pause);
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}
