//! Tokens in a real keychain: GNOME's, on a session bus of the test's own.

#![cfg(target_os = "linux")]

use serde_json::json;

use super::service::Service;
use crate::shop::{assert_says, shop};
use crate::support::{Home, answer};

const SESSION: &str = r#"
set -e
printf unlock | gnome-keyring-daemon --foreground --unlock --components=secrets >/dev/null 2>&1 &
trap "kill $!" EXIT
has_started() {
    dbus-send --session --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.ListNames | grep -q freedesktop.secrets
}
until has_started; do kill -0 $!; sleep 0.1; done
echo sesame | "$1" connect sentry acme/shop --url "$2" --token-stdin
"$1" watch --once
"$1" disconnect "$("$1" sources | head -c 8)"
"$1" connect sentry acme/again --url "$2"
"#;

#[test]
fn a_token_is_kept_in_the_keychain_and_nowhere_else() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let sentry = Service::start();
    sentry.serve("/api/0/organizations/acme/issues/", json!([]));
    let darner = env!("CARGO_BIN_EXE_darner");
    let mut session = project.command(
        "dbus-run-session",
        &["--", "sh", "-c", SESSION, "sh", darner, &sentry.url],
    );
    let output = session
        .env_remove("SENTRY_AUTH_TOKEN")
        .env("HOME", home.path())
        .env("XDG_RUNTIME_DIR", home.path())
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");

    assert!(sentry.heard("limit=100")[0].contains("bearer sesame"));
    assert!(!sentry.heard("again")[0].contains("sesame"));
    let data = home.path().join("data");
    assert_eq!(
        project
            .run("grep", &["-r", "sesame", data.to_str().unwrap()])
            .status
            .code(),
        Some(1)
    );
}

#[test]
fn without_a_keychain_the_variable_is_named() {
    let home = Home::new();
    let project = shop(&home, &[("token", "sesame\n")]);
    let sentry = Service::start();
    sentry.serve("/api/0/organizations/acme/issues/", json!([]));
    let mut connect = project.darner_command(&[
        "connect",
        "sentry",
        "acme/shop",
        "--url",
        &sentry.url,
        "--token-stdin",
    ]);
    connect.stdin(std::fs::File::open(project.path.join("token")).unwrap());
    assert_says(&answer(&mut connect, &[2]), "SENTRY_AUTH_TOKEN");
    assert_eq!(project.json(&["sources"])["sources"], json!([]));
}
