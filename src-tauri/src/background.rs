//! Keeps Darner running behind its window: the tray, one instance, and the start at login.

use std::path::Path;

use darner_engine::{Error, ErrorCode, Result, content_id};
use tauri::menu::MenuBuilder;
use tauri::tray::{MouseButton, TrayIconBuilder, TrayIconEvent};
use tauri::{AppHandle, Builder, Window, WindowEvent, Wry};
use tauri_plugin_autostart::{AutoLaunchManager, ManagerExt};
use tauri_plugin_window_state::{AppHandleExt, StateFlags};

use crate::{app, engine};

/// Starts in the tray, as at login.
const HIDDEN: &str = "--hidden";
const TRAY: &str = "darner";
const REMEMBERED: StateFlags = StateFlags::SIZE.union(StateFlags::MAXIMIZED);

/// Each home has an instance of its own.
pub(crate) fn with_plugins(builder: Builder<Wry>, home: Option<&Path>) -> Builder<Wry> {
    let home = content_id([&*home.unwrap_or(Path::new("")).to_string_lossy()]);
    let one_instance = tauri_plugin_single_instance::Builder::new()
        .dbus_id(format!("dev.darner.desktop.home{home}"))
        .callback(|_, arguments, _| {
            if arguments.iter().all(|it| it != HIDDEN) {
                show_window();
            }
        });
    let size = tauri_plugin_window_state::Builder::new().with_state_flags(REMEMBERED);
    builder
        .plugin(one_instance.build())
        .plugin(size.build())
        .plugin(tauri_plugin_autostart::Builder::new().arg(HIDDEN).build())
        .on_window_event(hide_in_place_of_closing)
}

pub(crate) fn start(app: &AppHandle) {
    if let Err(error) = add_tray(app) {
        tracing::info!(%error, "there is no tray icon");
    }
    if std::env::args().any(|it| it == HIDDEN) && has_tray() {
        let _ = app::window().map(|it| it.hide());
    }
}

fn add_tray(app: &AppHandle) -> tauri::Result<()> {
    let menu = MenuBuilder::new(app)
        .text("open", "Open Darner")
        .separator()
        .text("quit", "Quit Darner");
    let mut tray = TrayIconBuilder::with_id(TRAY)
        .tooltip("Darner is watching")
        .menu(&menu.build()?)
        .on_menu_event(|_, event| match event.id().as_ref() {
            "quit" => quit(),
            _ => show_window(),
        })
        .on_tray_icon_event(|_, event| {
            if matches!(
                event,
                TrayIconEvent::Click {
                    button: MouseButton::Left,
                    ..
                }
            ) {
                show_window();
            }
        });
    if let Some(icon) = app.default_window_icon() {
        tray = tray.icon(icon.clone());
    }
    tray.build(app).map(drop)
}

/// Without one, a closed window would leave a Darner that nobody can see.
pub(crate) fn has_tray() -> bool {
    app::handle().is_some_and(|it| it.tray_by_id(TRAY).is_some()) && desktop_shows_trays()
}

#[cfg(target_os = "linux")]
fn desktop_shows_trays() -> bool {
    let ask = || -> zbus::Result<bool> {
        let bus = zbus::blocking::Connection::session()?;
        let watcher = "org.kde.StatusNotifierWatcher".try_into()?;
        Ok(zbus::blocking::fdo::DBusProxy::new(&bus)?.name_has_owner(watcher)?)
    };
    ask().unwrap_or(false)
}

#[cfg(not(target_os = "linux"))]
fn desktop_shows_trays() -> bool {
    true
}

fn hide_in_place_of_closing(window: &Window, event: &WindowEvent) {
    let WindowEvent::CloseRequested { api, .. } = event else {
        return;
    };
    let is_wanted = engine::shared().and_then(|it| it.configuration().stays_in_the_tray());
    if is_wanted.unwrap_or(false) && has_tray() && window.hide().is_ok() {
        api.prevent_close();
        // A logout ends the process with no further word.
        let _ = app::handle().map(|it| it.save_window_state(REMEMBERED));
    }
}

pub(crate) fn show_window() {
    let shown = app::window().map(|it| it.show().and(it.unminimize()).and(it.set_focus()));
    if let Some(Err(error)) = shown {
        tracing::warn!(%error, "the window was not shown");
    }
}

pub(crate) fn close_window() {
    let _ = app::window().map(|it| it.close());
}

pub(crate) fn quit() {
    app::handle().inspect(|it| it.exit(0));
}

pub(crate) fn starts_at_login() -> Result<bool> {
    at_login(|it| it.is_enabled())
}

pub(crate) fn start_at_login(is_on: bool) -> Result<()> {
    at_login(|it| if is_on { it.enable() } else { it.disable() })
}

fn at_login<T, E: std::fmt::Display>(
    work: impl FnOnce(&AutoLaunchManager) -> std::result::Result<T, E>,
) -> Result<T> {
    let app = app::handle().ok_or_else(|| Error::panic("the window has not started"))?;
    work(&app.autolaunch()).map_err(|error| {
        Error::new(
            ErrorCode::Storage,
            format!("The desktop's list of programs to start at login cannot be used: {error}"),
            "Add or remove Darner in the desktop's own settings.",
        )
    })
}
