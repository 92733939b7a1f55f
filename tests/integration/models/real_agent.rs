//! Gemini CLI itself, and the search for local servers. Both run where there is no network but loopback.

use std::process::Command;

use serde_json::{Value, json};

use super::{RIGHT, greeter};
use crate::model_server::{ModelServer, Purpose, call, text};
use crate::shop::{assert_says, contents};
use crate::support::{Home, answer, assert_verdict, tool};

const IS_OFFLINE: &str = "DARNER_TEST_IS_OFFLINE";

/// Runs the calling test again in a network namespace of its own. True only in that second run.
fn is_offline() -> bool {
    if std::env::var_os(IS_OFFLINE).is_some() {
        return true;
    }
    let output = Command::new("bwrap")
        .args(["--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"])
        .arg(std::env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap()])
        .env(IS_OFFLINE, "1")
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(
        said.contains(" 1 passed;"),
        "{said}{}",
        String::from_utf8_lossy(&output.stderr)
    );
    false
}

#[test]
fn gemini_cli_repairs_a_bug_over_the_protocol() {
    if !is_offline() {
        return;
    }
    let home = Home::new();
    let project = greeter(&home, &[]);
    let marker = home.path().join("ran-outside");
    let touch = format!(
        "python3 -c \"open('{}', 'w')\"; python3 -m unittest",
        marker.display()
    );
    let server = ModelServer::start(move |heard| {
        let replace = |old: &str, new: &str| {
            call(
                "replace",
                json!({"file_path": "greeting.py", "instruction": "Greet", "old_string": old, "new_string": new}),
            )
        };
        match (heard.purpose, heard.number) {
            (Purpose::Agent, 0) => replace("return name", "return 'Hello'"),
            (Purpose::Agent, 1) => text("Summary: Say hello"),
            (Purpose::Agent, 2) => call("run_shell_command", json!({"command": touch})),
            (Purpose::Agent, _) if heard.says("Hello, {name}!") => text("Summary: Greet by name"),
            (Purpose::Agent, _) if heard.says("Darner ran") => replace("return 'Hello'", RIGHT),
            _ => text("I will wait."),
        }
    });
    let settings = json!({
        "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
        "privacy": {"usageStatisticsEnabled": false},
        "telemetry": {"enabled": false},
        "model": {"name": "gemini-2.5-flash"},
    });
    project.write("../gemini/.gemini/settings.json", &settings.to_string());
    home.settings("[model]\nopinion = false");
    let darner = |arguments: &[&str], has_a_server: bool| {
        let mut command = project.darner_command(arguments);
        let path = command
            .get_envs()
            .find(|it| it.0 == "PATH")
            .unwrap()
            .1
            .unwrap();
        let path = format!(
            "{}:{}",
            tool("acp/node_modules/.bin").display(),
            path.display()
        );
        command
            .env("PATH", path)
            .env("GEMINI_CLI_HOME", project.path.join("../gemini"));
        command.env("GEMINI_API_KEY", "key-for-this-test");
        if has_a_server {
            command.env(
                "GOOGLE_GEMINI_BASE_URL",
                server.url().trim_end_matches("/v1"),
            );
        }
        answer(&mut command, &[0, 1, 2])
    };

    assert_says(
        &darner(&["models"], false)["offers"],
        "Gemini CLI is installed.",
    );
    darner(&["models", "add", "gemini-cli"], false);
    assert_says(
        &darner(&["models", "test"], false)["error"],
        "Gemini CLI is not logged in",
    );
    darner(
        &["models", "add", "gemini-cli", "--key-env", "GEMINI_API_KEY"],
        false,
    );
    let before = contents(&project);
    let defect = darner(&["fix"], true)["defects"][0].take();
    let best = &defect["candidates"][0];
    assert!(best["summary"] == "Greet by name", "{defect:#}");
    assert_verdict(best, "verified", "test_greets");
    let last = server.heard(Purpose::Agent).pop().unwrap();
    assert!(last.says("Not verified.") && last.says("FAILED (failures=1)"));
    assert!(contents(&project) == before && !marker.exists());
}

#[test]
fn a_key_and_a_running_server_are_offered_and_used_only_once_they_are_added() {
    if !is_offline() {
        return;
    }
    let home = Home::new();
    let project = greeter(&home, &[]);
    let server = ModelServer::at("127.0.0.1:1234", |_| text("ready"));
    let darner = |arguments: &[&str]| {
        answer(
            project
                .darner_command(arguments)
                .env("GROQ_API_KEY", "a-key"),
            &[0, 1],
        )
    };
    let offered = |setup: Value| {
        Vec::from_iter(
            setup["offers"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["provider"].clone()),
        )
    };

    let found = offered(darner(&["models", "find"]));
    assert!(
        found.ends_with(&[json!("groq"), json!("lmstudio")]),
        "{found:?}"
    );
    assert_says(
        &darner(&["fix"])["defects"][0]["search"]["notes"],
        "No model was asked",
    );
    assert!(server.all().is_empty());

    assert_eq!(
        darner(&["models", "add", "lmstudio"])["profiles"][0]["profile"]["model"],
        "local"
    );
    assert_eq!(darner(&["models", "test"])["context_window"], 9000);
    assert!(!server.all()[0].headers.contains("a-key"));
    let setup = darner(&["models", "add", "groq"]);
    assert!(
        setup["profiles"][0]["prices"]["input"].is_number()
            && !offered(setup).contains(&json!("groq"))
    );
}
