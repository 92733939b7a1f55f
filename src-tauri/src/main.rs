//! Darner's review console: a window over the engine.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod app;
mod background;
#[cfg(test)]
mod bindings;
mod changes;
mod commands;
#[cfg(target_os = "linux")]
mod drawing;
mod engine;
mod folders;
mod head_start;
mod ipc;
mod login_path;
mod notifications;
mod typed;
mod watcher;

use std::process::ExitCode;

use tauri::RunEvent;

use crate::watcher::Watcher;

const COULD_NOT_RUN: u8 = 2;

fn main() -> ExitCode {
    if let Some(status) = darner_engine::attend_if_asked() {
        return status;
    }
    login_path::adopt();
    #[cfg(target_os = "linux")]
    drawing::suit_the_machine();

    // Tauri would panic here instead.
    #[cfg(target_os = "linux")]
    if gtk::init().is_err() {
        eprintln!(
            "Darner cannot open its window: there is no display.\n\
             Start it from a desktop, or use the command line: `darner queue` lists what waits."
        );
        return ExitCode::from(COULD_NOT_RUN);
    }

    // Without a home the engine cannot open either, and the window says why.
    let home = darner_engine::home_folder().ok();
    if let Some(home) = &home {
        darner_engine::start_logging(home);
    }

    head_start::begin();
    let built = background::with_plugins(tauri::Builder::default(), home.as_deref())
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_notification::init())
        .invoke_handler(commands::handle)
        .setup(|app| {
            app::remember(app.handle().clone());
            background::start(app.handle());
            notifications::start(app.handle());
            changes::announce(app.handle().clone());
            Ok(())
        })
        .build(tauri::generate_context!());
    let app = match built {
        Ok(app) => app,
        Err(error) => {
            eprintln!("Darner cannot open its window: {error}");
            return ExitCode::from(COULD_NOT_RUN);
        }
    };

    let mut watcher = Some(Watcher::start(app.handle().clone()));
    app.run(move |_, event| {
        // A click on the icon in the Dock.
        #[cfg(target_os = "macos")]
        if matches!(event, RunEvent::Reopen { .. }) {
            background::show_window();
        }
        if matches!(event, RunEvent::Exit)
            && let Some(watcher) = watcher.take()
        {
            watcher.stop();
        }
    });
    ExitCode::SUCCESS
}
