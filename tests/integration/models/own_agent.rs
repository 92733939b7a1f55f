//! The user's own coding agent, which a script plays over the Agent Client Protocol.

use std::path::Path;

use serde_json::{Value, json};

use super::{GREETING, RIGHT, fix, greeter};
use crate::model_server::example;
use crate::shop::{assert_says, contents, id};
use crate::support::{Home, Project, assert_verdict, is_running};

const AGENT: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../../tests/integration/models/acp_agent.py"
);

pub(crate) fn cast(project: &Project<'_>, script: Value) {
    project.write("../agent/script.json", &script.to_string());
    project.write("../agent/log", "");
    let own = project.path.with_file_name("agent").display().to_string();
    let command = format!("python3 {AGENT} {own}/script.json {own}/log");
    project.json(&[
        "models",
        "add",
        "mine",
        "--command",
        &command,
        "--folder",
        &own,
    ]);
}

/// The values that the agent noted under `name`.
pub(crate) fn noted(project: &Project<'_>, name: &str) -> Vec<Value> {
    let log = project.read("../agent/log");
    let notes = log
        .lines()
        .map(|it| serde_json::from_str::<Value>(it).unwrap()[name].take());
    notes.filter(|it| !it.is_null()).collect()
}

#[test]
fn smoke_an_agent_edits_a_private_copy_hears_the_verdict_and_serves_each_role() {
    let home = Home::new();
    let token = format!("ghp_{}", "a1B2c3".repeat(6));
    let project = greeter(
        &home,
        &[
            ("greeting.py", &format!("# {token}\n{GREETING}")),
            (".claude/settings.json", "{}"),
            ("a_client.py", "LOGIN = ('shop', 'Xk29fLq81zPw')\n"),
            ("settings.py", "DB_PASSWORD = 'Xk29fLq81zPw'\n"),
        ],
    );
    let (before, outside) = (contents(&project), project.path.join("greeting.py"));
    let tests = ["a", "b", "c", "d"].map(|it| {
        let code =
            format!("def test_{it}(self):\n    self.assertEqual(greet('{it}'), 'Hello, {it}!')");
        example("fails", (it, "a greeting"), &code)
    });
    let marker = home.path().join("ran-outside");
    cast(
        &project,
        json!({"answer": tests.concat(), "turns": [
            [["edit", outside, "name", "x"], ["edit", "greeting.py", "return name", "return 'Hello'"], ["say", "Summary: Say hello"]],
            [["run", format!("touch {}; grep -c Hello greeting.py", marker.display())]],
            [["edit", "greeting.py", "return 'Hello'", RIGHT], ["say", "Run: tests"]],
            [["say", "Summary: Greet by name"]],
        ]}),
    );

    let output = project.darner_command(&["fix", "--json"]).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let best = &report["defects"][0]["candidates"][0];
    assert_verdict(best, "verified", "test_greets");
    assert_eq!(
        [
            &best["source"],
            &best["summary"],
            &best["confidence"]["level"]
        ],
        ["agent", "Greet by name", "high"]
    );
    assert!(String::from_utf8_lossy(&output.stderr).contains("Agent: Edit greeting.py"));
    assert_eq!(
        noted(&project, "chosen"),
        ["reject_once", "allow_once", "reject_once", "allow_once"]
    );
    assert_eq!(noted(&project, "mode"), ["default", "default"]);
    let prompts = noted(&project, "prompt");
    for (turn, told) in [
        (0, "def greet"),
        (1, "Not verified."),
        (2, "1\\nExit status 0"),
        (3, "1 passed, 0 failed"),
        (4, "will not see the fix"),
    ] {
        assert!(
            prompts[turn].to_string().contains(told),
            "{told} is not in {}",
            prompts[turn]
        );
    }
    let files = noted(&project, "files");
    assert!(
        files[0][".claude/settings.json"].is_null()
            && files[0]["greeting.py"].is_string()
            && files[1] == json!({})
    );
    let log = project.read("../agent/log");
    assert!(!log.contains(&token) && !log.contains("Xk29fLq81zPw") && !marker.exists());
    assert!(
        noted(&project, "folder")
            .iter()
            .all(|it| !Path::new(it.as_str().unwrap()).exists())
    );
    assert_eq!(contents(&project), before);

    cast(&project, json!({"turns": [[["say", "It greets anyone."]]]}));
    assert_eq!(
        project.json(&["revise", id(best), "Whom does it greet?"])["remark"]["answer"],
        "It greets anyone."
    );
    cast(
        &project,
        json!({"turns": [[["edit", "greeting.py", "f\"Hello, {name}!\"", "\"Hello, \" + name + \"!\""]]]}),
    );
    let revision = project.json(&["revise", id(best), "Use no f-string"])["revision"].take();
    project.json(&["accept", id(&revision)]);
    assert_eq!(
        project.read("greeting.py"),
        format!("# {token}\ndef greet(name):\n    return \"Hello, \" + name + \"!\"\n")
    );
}

#[test]
fn a_withheld_file_is_absent_and_no_command_is_run_for_the_agent() {
    let home = Home::new();
    let project = greeter(&home, &[("private.py", "PLAN = 'conquest'\n")]);
    project.json(&["withhold", "private.py"]);
    cast(&project, json!({"turns": [[["run", "rev private.py"]]]}));
    assert_says(&fix(&project, &[])["search"]["notes"], "changed nothing");
    assert_says(&noted(&project, "prompt")[1], "0 passed, 1 failed");
    let log = project.read("../agent/log");
    assert!(
        !log.contains("conquest") && !log.contains("tseuqnoc"),
        "{log}"
    );
}

#[test]
fn an_agent_that_does_not_ask_sees_only_the_copy_the_dependencies_and_its_own_folders() {
    let home = Home::new();
    let project = greeter(&home, &[(".gitignore", ".venv/\n.env\n")]);
    project.run("python3", &["-m", "venv", "--without-pip", ".venv"]);
    project.write(".venv/lib/helper.py", "a dependency");
    for file in [".env", ".venv/bin/activate", ".venv/pip.conf", "../diary"] {
        project.write(file, "private");
    }
    let (root, before) = (project.path.display(), contents(&project));
    let unasked = [
        "cat .venv/lib/helper.py".to_owned(),
        format!(
            "cat .venv/bin/activate .venv/pip.conf {root}/.env {root}/../diary; echo $DATABASE_URL"
        ),
        format!(
            "touch .git/config || echo refused; touch .venv/lib/new || echo refused; echo >{root}/greeting.py"
        ),
    ];
    let unasked = unasked.map(|it| json!(["do", it]));
    let seen = || {
        cast(&project, json!({"turns": [unasked]}));
        let mut command = project.darner_command(&["fix", "--budget", "20"]);
        command.env("DATABASE_URL", "private").output().unwrap();
        noted(&project, "printed")
    };
    assert_eq!(seen(), ["a dependency", "\n", "refused\nrefused\n"]);
    assert_eq!(contents(&project), before);
    project.json(&["withhold", "test_greeting.py"]);
    assert_eq!(seen()[0], "");
}

#[test]
fn an_agent_that_hangs_crashes_or_is_not_logged_in_gets_a_clear_message_and_leaves_nothing() {
    let home = Home::new();
    let project = greeter(&home, &[]);
    for (script, told) in [
        (
            json!({"turns": [[["crash"]]]}),
            "Your agent ended early, with exit status: 1. Out of cheese",
        ),
        (
            json!({"turns": [], "is_logged_out": true}),
            "Your agent is not logged in",
        ),
        (
            json!({"turns": [[["hang"]]]}),
            "Your agent did not answer in time",
        ),
    ] {
        cast(&project, script);
        let budget = if told.contains("in time") {
            "15"
        } else {
            "120"
        };
        assert_says(
            &fix(&project, &["--budget", budget])["search"]["notes"],
            told,
        );
        assert!(
            noted(&project, "folder")
                .iter()
                .all(|it| !Path::new(it.as_str().unwrap()).exists())
        );
    }
    let child = noted(&project, "child").remove(0);
    assert!(!is_running(child.as_str().unwrap()));

    project.json(&["models", "add", "mine", "--command", "no-such-agent"]);
    assert_says(
        &project.error(&["models", "test"]),
        "no-such-agent: not found",
    );
}

#[test]
fn the_manuals_hook_sends_an_agent_back_only_for_uncommitted_work_that_does_harm() {
    let home = Home::new();
    let project = greeter(&home, &[]);
    let manual = include_str!("../../../docs/models.md");
    let script = manual
        .split("\n\n")
        .find(|it| it.starts_with("    #!/bin/sh"))
        .unwrap();
    let hook = |is_active: bool| {
        let darner = project.darner_command(&[]);
        let line = format!(
            "darner() {{ {} \"$@\"; }}; echo '{}' | {{\n{script}\n}}",
            darner.get_program().display(),
            json!({"stop_hook_active": is_active})
        );
        let output = project.run("sh", &["-c", &line]);
        (
            output.status.code().unwrap(),
            String::from_utf8(output.stderr).unwrap(),
        )
    };
    assert_says(&project.error(&["verify"]), "no uncommitted work");
    assert_eq!(hook(false).0, 0);

    project.edit(&[(
        "test_greeting.py",
        "['Hello, world!', 'Hello, you!']",
        "['world', 'you']",
    )]);
    let (status, told) = hook(false);
    assert!(status == 2 && told.contains("test_greeting.py"), "{told}");
    assert_eq!(hook(true).0, 0);

    project.git(&["checkout", "."]);
    project.write("words.py", "HELLO = 'Hello'\n");
    project.write(
        "greeting.py",
        "from words import HELLO\n\ndef greet(name):\n    return f'{HELLO}, {name}!'\n",
    );
    let before = contents(&project);
    let candidate = project.json(&["verify"]);
    assert_verdict(&candidate, "verified", "test_greets");
    assert_says(&candidate["diff"], "+HELLO");
    assert!(hook(false).0 == 0 && contents(&project) == before);

    project.json(&["accept", id(&candidate)]);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    assert_eq!(
        project.git(&["show", "--format=", "--name-only"]),
        "greeting.py\nwords.py"
    );
}
