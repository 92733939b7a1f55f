//! Each provider's dialect, and what becomes of each fault.

use serde_json::{Value, json};

use super::{RIGHT, fix, greeter, greeting};
use crate::model_server::{Heard, ModelServer, Purpose, Say, call, text};
use crate::shop::assert_says;
use crate::support::{Home, answer};

const PROVIDERS: [&str; 3] = ["openai", "anthropic", "ollama"];
const KEY: &str = "key-for-this-test";

/// What `darner models test` says, and what it sent.
fn test(provider: &str, script: impl Fn(&Heard) -> Say + Send + 'static) -> (Value, Vec<Heard>) {
    let (home, server) = (Home::new(), ModelServer::start(script));
    let mut command = home
        .folder("empty", &[])
        .darner_command(&["models", "test"]);
    command
        .env("DARNER_PROVIDER", provider)
        .env("DARNER_BASE_URL", server.url());
    command
        .env("DARNER_MODEL", "tiny")
        .env("DARNER_API_KEY", KEY);
    (answer(&mut command, &[0, 2]), server.all())
}

#[test]
fn the_connection_test_says_what_each_provider_s_model_can_do() {
    let script = |heard: &Heard| match heard.body["tools"].is_array() {
        true => call("read", json!({"path": "README.md"})),
        false => text("ready"),
    };
    let [
        (openai, to_openai),
        (anthropic, to_anthropic),
        (ollama, to_ollama),
    ] = PROVIDERS.map(|it| test(it, script));
    for found in [&openai, &anthropic, &ollama] {
        assert_eq!(
            (&found["tools"], &found["reports_usage"]),
            (&json!(true), &json!(true)),
            "{found}"
        );
    }
    assert_eq!(
        [
            &openai["fill_in"],
            &ollama["fill_in"],
            &ollama["context_window"]
        ],
        [&json!(false), &json!(true), &json!(16384)]
    );

    assert!(to_openai[0].headers.contains(&format!("Bearer {KEY}")));
    assert_eq!(
        (
            &to_openai[0].body["max_tokens"],
            &to_openai[0].body["temperature"]
        ),
        (&json!(16_000), &json!(0.2))
    );
    assert!(
        to_anthropic[0]
            .headers
            .contains(&format!("x-api-key: {KEY}"))
            && to_anthropic[0].headers.contains("2023-06-01")
    );
    assert!(to_anthropic[1].body["tools"][0]["input_schema"].is_object());
    assert!(to_anthropic[2].last_message().contains("tool_result"));
    let body = &to_ollama[0].body;
    assert_eq!(
        (&body["truncate"], &body["shift"]),
        (&json!(false), &json!(false))
    );
    assert_eq!(
        (
            &body["options"]["num_ctx"],
            &body["options"]["repeat_penalty"]
        ),
        (&json!(16384), &json!(1.0))
    );

    assert_eq!(
        test("openai", |_| text("I have no tools")).0["tools"],
        false
    );
    let (found, _) = test("openai", move |heard| match heard.says("tool_call_id") {
        true => Say::Status(400, json!({"error": "a tool call lacks its signature"})),
        false => script(heard),
    });
    assert_says(&found["error"], "lacks its signature");
}

#[test]
fn passing_faults_are_retried_twice_and_lasting_ones_not_at_all() {
    for provider in PROVIDERS {
        let faults = [
            Say::Wait("0.01"),
            Say::Status(500, json!({})),
            Say::Status(529, json!({})),
            Say::BrokenOff("rea".into()),
        ];
        for fault in faults {
            let script = move |heard: &Heard| {
                if heard.purpose == Purpose::Other && heard.number == 0 {
                    fault.clone()
                } else {
                    text("ready")
                }
            };
            let (found, heard) = test(provider, script);
            assert!(
                found["seconds"].is_number() && heard[0].body == heard[1].body,
                "{provider}: {found}"
            );
        }
        for (fault, requests, words) in [
            (
                Say::Status(500, json!({"error": "down"})),
                3,
                "500 Internal Server Error (down)",
            ),
            (Say::Wait("3600"), 1, "would have to wait 3600s"),
            (
                Say::Status(429, json!({"error": {"code": "insufficient_quota"}})),
                1,
                "quota is used up",
            ),
            (Say::Status(402, json!({})), 1, "Add credit"),
            (
                Say::Status(401, json!({"error": format!("bad key {KEY}")})),
                1,
                "DARNER_API_KEY",
            ),
            (
                Say::Status(200, json!("<html>")),
                1,
                "no reply in this protocol",
            ),
            (Say::Status(307, json!({})), 1, "307"),
        ] {
            let (found, heard) = test(provider, move |_| fault.clone());
            assert_says(&found["error"], words);
            assert!(
                heard.len() == requests && !found.to_string().contains(KEY),
                "{provider}: {found}"
            );
        }
    }
}

#[test]
fn what_a_reasoning_model_refuses_is_left_out() {
    let refusing = |what: &str| Say::Status(400, json!({"error": {"message": what}}));
    let (found, heard) = test("openai", move |heard| match &heard.body {
        body if body["max_tokens"].is_number() => refusing("Use max_completion_tokens instead."),
        body if body["max_completion_tokens"].as_u64() > Some(8192) => {
            refusing("max_completion_tokens is too large")
        }
        body if body["temperature"].is_number() => refusing("temperature does not support 0.2"),
        body if body["tools"].is_array() => {
            refusing("tool choice requires --enable-auto-tool-choice")
        }
        _ => text("ready"),
    });
    assert_eq!([&found["temperature"], &found["tools"]], [false, false]);
    assert_eq!(found["fallbacks"].as_array().unwrap().len(), 4, "{found}");
    assert_eq!(heard[3].body["max_completion_tokens"], 4000);
}

#[test]
fn a_reply_that_hidden_reasoning_cuts_off_is_asked_for_again_with_more_room() {
    let (found, heard) =
        test(
            "gemini",
            |heard| match heard.body["generationConfig"]["maxOutputTokens"].as_u64() {
                Some(..=16_000) => Say::TooLong("rea".to_owned()),
                _ => text("ready"),
            },
        );
    let room = heard.iter().map(|it| {
        it.body["generationConfig"]["maxOutputTokens"]
            .as_u64()
            .unwrap()
    });
    assert_eq!(Vec::from_iter(room), [16_000, 64_000, 64_000], "{found}");
}

#[test]
fn a_server_with_a_small_context_that_it_does_not_state_gets_shorter_replies() {
    let (found, heard) = test("openai", |heard| {
        match heard.body["max_tokens"].as_u64().unwrap() {
            ..=3000 => text("ready"),
            asked => Say::Status(
                400,
                json!({"error": format!("The maximum context length is 3100, and {asked} are in the completion.")}),
            ),
        }
    });
    assert!(
        found["seconds"].is_number() && heard[2].body["max_tokens"] == 1200,
        "{found}"
    );
}

#[test]
fn a_server_whose_context_overflows_is_asked_again_alone() {
    let (found, _) = test("openai", |heard| match heard.number {
        0 => Say::Status(
            500,
            json!({"error": {"message": "Context size has been exceeded."}}),
        ),
        _ => text("ready"),
    });
    assert_says(&found["fallbacks"], "one request at a time");
}

#[test]
fn a_reply_that_is_cut_off_is_never_applied_and_an_empty_quota_ends_the_search() {
    let home = Home::new();
    let project = greeter(&home, &[]);
    for provider in PROVIDERS {
        let server = ModelServer::start(|heard| match (heard.purpose, heard.number) {
            (Purpose::Sample, 0) => Say::BrokenOff(greeting(RIGHT)),
            (Purpose::Sample, _) => Say::TooLong(greeting(RIGHT)),
            _ => Say::Status(402, json!({})),
        });
        home.settings(&server.settings(provider, "fill_in = false\n[model]\nsamples = 1"));
        let defect = fix(&project, &[]);
        let mut candidates = defect["candidates"].as_array().unwrap().iter();
        assert!(
            defect["status"] == "no_fix" && candidates.all(|it| it["diff"].is_null()),
            "{defect:#}"
        );
        assert_says(&defect["candidates"], "cut off at the token limit");
        assert_says(&defect["search"]["notes"], "quota is used up");
        assert_eq!(server.heard(Purpose::Agent).len(), 1);
    }
}

#[test]
fn streams_that_break_off_count_against_the_caps() {
    let home = Home::new();
    let project = greeter(&home, &[]);
    let server = ModelServer::start(|_| Say::BrokenOff(greeting(RIGHT)));
    home.settings(&server.settings(
        "openai",
        "fill_in = false\noutput_tokens = 1200\n[model]\nsamples = 1\n[caps]\ndefect_tokens = 3000",
    ));
    let defect = fix(&project, &[]);
    assert_says(&defect["search"]["notes"], "defect_tokens");
    assert!(
        server.all().len() == 1 && defect["spend"]["tokens"].as_u64() > Some(1200),
        "{defect:#}"
    );
    assert_says(
        &project.error(&["models", "add", "environment", "--model", "tiny"]),
        "built-in",
    );
}

#[test]
fn profiles_are_added_cast_and_removed() {
    let home = Home::new();
    home.settings("# Mine.\n[watch]\njobs = 1\n");
    let folder = home.folder("empty", &[]);
    let roles = |setup: Value| -> Vec<Value> {
        setup["profiles"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["roles"].clone())
            .collect()
    };
    folder.json(&[
        "models",
        "add",
        "local",
        "--provider",
        "Ollama",
        "--model",
        "small",
    ]);
    folder.json(&[
        "models",
        "add",
        "big",
        "--provider",
        "anthropic",
        "--model",
        "large",
        "--key-env",
        "BIG_KEY",
    ]);
    let cast = roles(folder.json(&["models", "use", "big", "--role", "agent"]));
    assert_eq!(
        cast,
        [
            json!(["agent"]),
            json!(["default", "sample", "fill", "judge", "apply"])
        ]
    );
    assert_says(
        &roles(folder.json(&["models", "remove", "big"]))[0],
        "agent",
    );
    assert_says(&folder.error(&["models", "use", "big"]), "no profile `big`");
    assert_says(
        &folder.error(&["models", "add", "x", "--model", "m"]),
        "no server",
    );
    assert_says(
        &folder.error(&["models", "add", "x", "--model", "m", "--url", "localhost:1"]),
        "http://",
    );
    for (url, provider) in [
        ("http://127.0.0.1:1", "ollama"),
        ("http://127.0.0.1:1/v1", "openai"),
    ] {
        let setup = folder.json(&["models", "add", "ollama", "--model", "m", "--url", url]);
        let mut profiles = setup["profiles"].as_array().unwrap().iter();
        let added = profiles.find(|it| it["name"] == "ollama").unwrap();
        assert_eq!(added["profile"]["provider"], provider);
    }
    let mut without_adapter = folder.darner_command(&["models", "add", "claude-code"]);
    let refusal = crate::support::answer(without_adapter.env("PATH", home.path()), &[2]);
    assert_says(&refusal["error"], "npm install");
    assert!(
        std::fs::read_to_string(home.path().join("data/settings.toml"))
            .unwrap()
            .starts_with("# Mine.")
    );
}
