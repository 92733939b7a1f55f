//! Darner behind its window: the tray, notifications, one instance and the start at login.

use std::fs;

use serde_json::json;

use crate::support::{Desktop, Home, SHIPPING, SHIPPING_TESTS, Window, eventually};

fn await_visibility(window: &Window, wanted: &str) {
    eventually(
        || match window.evaluate("return document.visibilityState", json!([])) {
            now if now == wanted => Ok(()),
            now => Err(format!("the window is {now}")),
        },
    )
    .unwrap();
}

/// A hidden window draws no frame, for which `press` would wait.
fn close(window: &Window) {
    window.evaluate(
        "window.__TAURI_INTERNALS__.invoke('close_window')",
        json!([]),
    );
    await_visibility(window, "hidden");
}

#[test]
fn a_closed_window_keeps_watching_and_a_notification_opens_the_patch() {
    let home = Home::new();
    let desktop = Desktop::start(&home);
    let sound = SHIPPING.1.replace('>', ">=");
    let project = home.project("shop", &[(SHIPPING.0, &sound), SHIPPING_TESTS]);
    project.json(&["connect", "commits"]);
    let bus = ("DBUS_SESSION_BUS_ADDRESS", desktop.address.as_str());
    let own_home = ("HOME", home.path().to_str().unwrap());
    let window = Window::open_with(
        &home,
        &[bus, own_home, ("WEBKIT_DISABLE_DMABUF_RENDERER", "0")],
    );
    eventually(|| {
        desktop
            .icons
            .lock()
            .first()
            .cloned()
            .ok_or("no tray icon".into())
    })
    .unwrap();

    window.go_to(',');
    window.click("[name=startAtLogin]");
    window.sees("[name=startAtLogin]:checked", "");
    let entries = || {
        fs::read_dir(home.path().join(".config/autostart"))
            .unwrap()
            .flatten()
    };
    let entry = fs::read_to_string(entries().next().unwrap().path()).unwrap();
    assert!(entry.contains("darner-desktop --hidden"), "{entry}");
    window.click("[name=startAtLogin]");
    window.sees_no("[name=startAtLogin]:checked");
    assert_eq!(entries().count(), 0);

    close(&window);
    let sizes = project.succeed(
        "grep",
        &[
            "-rh",
            "width",
            "../xdg_config_home",
            "--include=.window-state.json",
        ],
    );
    assert!(sizes.contains("1360"), "{sizes}");
    project.write(SHIPPING.0, SHIPPING.1);
    project.commit("Tidy the threshold");
    let title = eventually(|| {
        desktop
            .titles
            .lock()
            .last()
            .cloned()
            .ok_or("no notification".into())
    })
    .unwrap();
    assert!(title.contains("test_free_from_the_threshold"), "{title}");
    desktop.click_the_last_notification();
    await_visibility(&window, "visible");
    window.sees("h1", "test_free_from_the_threshold");

    // A second start ends at once, and shows the first one's window.
    close(&window);
    let mut second = home.command(env!("CARGO_BIN_EXE_darner-desktop"));
    second.envs([
        bus,
        own_home,
        ("DISPLAY", window.display()),
        ("GDK_BACKEND", "x11"),
    ]);
    assert!(second.output().unwrap().status.success());
    await_visibility(&window, "visible");
}
