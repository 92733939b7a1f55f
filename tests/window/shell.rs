//! What every screen shares: start-up, keys, palette, themes and the page's limits.

use serde_json::json;

use crate::support::{CONTROL, ENTER, ESCAPE, Home, SHIPPING, SHIPPING_TESTS, Window};

#[test]
fn with_no_display_it_explains_and_exits() {
    let output = Home::new()
        .command(env!("CARGO_BIN_EXE_darner-desktop"))
        .env_remove("DISPLAY")
        .env("GDK_BACKEND", "x11")
        .output()
        .unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(message.contains("there is no display"), "{message}");
    assert_eq!(output.status.code(), Some(2));
}

#[test]
fn left_to_choose_how_to_draw_it_opens_on_the_same_home() {
    let home = Home::new();
    home.project("shop", &[SHIPPING, SHIPPING_TESTS])
        .json(&["add"]);
    let window = Window::open_with(&home, &[]);
    window.sees(".empty", "The queue is empty");
    window.go_to('r');
    window.sees("h1", "shop");
}

#[test]
fn a_folder_that_is_no_repository_is_refused_with_a_next_step() {
    let home = Home::new();
    let window = Window::open(&home);
    window.sees(".welcome", "sample");
    window.photograph("first-run");
    window.type_text(&format!("{}{ENTER}", home.path().display()));
    window.sees("[role=alert] .notice-title", "git repository");
    window.sees("[role=alert] .notice-body", "git");
    window.photograph("first-run-error");
}

#[test]
fn keys_palette_and_help_offer_the_same_actions() {
    let home = Home::new();
    let project = home.project("shop", &[SHIPPING, SHIPPING_TESTS]);
    let window = Window::open(&home);
    window.click("input[name=path]");
    window.type_text(&format!("{}{ENTER}", project.path.display()));
    window.sees("h1", "shop");

    window.go_to('q');
    window.sees(".empty", "The queue is empty");
    window.photograph("queue-empty");

    window.press(&[CONTROL, 'k']);
    window.sees("[role=menu]", "Go to Insights");
    assert!(!window.texts("[role=menu]")[0].contains("Accept"));
    window.photograph("palette");
    window.type_text("activ");
    window.sees("[role=menuitem][data-focused]", "Activity");
    window.press(&[ENTER]);
    window.sees(".drawer", "Nothing has run yet");
    window.sees(".empty", "The queue is empty");

    window.type_text("?");
    window.sees(".help", "Go to Insights");
    window.sees(".help", "Accept patch");
    window.photograph("help");
    window.press(&[ESCAPE]);
    window.sees_no("[role=dialog]");

    let background = || {
        window.evaluate(
            "return getComputedStyle(document.body).background",
            json!([]),
        )
    };
    let before = background();
    window.type_text("t");
    assert_ne!(background(), before);
}

#[test]
fn the_page_runs_no_inline_script_and_has_no_other_tauri_commands() {
    let home = Home::new();
    let window = Window::open(&home);
    let attempts = "
        const note = (text) => document.body.appendChild(document.createElement('output')).append(text);
        document.addEventListener('securitypolicyviolation', (event) => note(event.effectiveDirective));
        const script = document.createElement('script');
        script.textContent = 'document.title = 1';
        document.body.append(script);
        window.__TAURI_INTERNALS__.invoke('plugin:app|version').catch(note);";
    window.evaluate(attempts, json!([]));
    window.sees("output", "script-src");
    window.sees("output", "not allowed");
    assert_eq!(
        window.evaluate("return document.title", json!([])),
        "Darner"
    );
}
