//! Darner's review console: a window over the engine.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod changes;
mod commands;
mod engine;
mod folders;
mod typed;

use std::process::ExitCode;

const COULD_NOT_RUN: u8 = 2;

fn main() -> ExitCode {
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
    if let Ok(home) = darner_engine::home_folder() {
        darner_engine::start_logging(&home);
    }

    let ended = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .invoke_handler(commands::handler())
        .setup(|app| {
            changes::announce(app.handle().clone());
            Ok(())
        })
        .run(tauri::generate_context!());
    match ended {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("Darner cannot open its window: {error}");
            ExitCode::from(COULD_NOT_RUN)
        }
    }
}
