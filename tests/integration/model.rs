//! `darner fix` with a scripted OpenAI-compatible server on loopback.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tiny_http::{Response, Server};

use crate::shop::{assert_says, id};
use crate::support::{Home, Project, answer, assert_verdict, check};

const GREETING: &str = "def greet(name):\n    return name\n";
const GREETING_TESTS: &str = "\
from greeting import greet

def test_greets():
    assert greet('world') == 'Hello, world!'
    assert greet('you') == 'Hello, you!'
";

fn reply(line: &str) -> String {
    format!(
        "Summary: Greet by name\n\ngreeting.py\n<<<<<<< SEARCH\n    return name\n=======\n    {line}\n>>>>>>> REPLACE\n"
    )
}

/// Runs `darner fix` against `replies`, and gives its report with the prompts that it sent.
/// Once the replies are used up, the server says that the key is wrong.
fn fix_with(project: &Project<'_>, replies: Vec<String>, flags: &[&str]) -> (Value, Vec<String>) {
    let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
    let prompts = Arc::new(Mutex::new(Vec::new()));
    let (serving, heard) = (Arc::clone(&server), Arc::clone(&prompts));
    std::thread::spawn(move || {
        let mut replies = replies.into_iter();
        for mut request in serving.incoming_requests() {
            let mut response = Response::from_string("{}");
            if request.url() == "/v1/chat/completions" {
                let body: Value = serde_json::from_reader(request.as_reader()).unwrap();
                heard.lock().unwrap().push(body["messages"].to_string());
                response = replies
                    .next()
                    .map_or(response.with_status_code(401), |text| {
                        let choice =
                            json!({ "message": { "content": text }, "finish_reason": "stop" });
                        Response::from_string(json!({ "choices": [choice] }).to_string())
                    });
            }
            request.respond(response).unwrap();
        }
    });
    let mut command = project.darner_command(&[&["fix"], flags].concat());
    command.env(
        "DARNER_BASE_URL",
        format!("http://{}/v1", server.server_addr()),
    );
    let report = answer(command.env("DARNER_MODEL", "scripted"), &[0, 1]);
    server.unblock();
    let prompts = prompts.lock().unwrap().clone();
    (report, prompts)
}

#[test]
fn the_model_hears_why_it_failed_and_its_patch_meets_the_gates() {
    let home = Home::new();
    let token = format!("ghp_{}", "a1B2c3".repeat(6));
    let source = GREETING.replace("    return", &format!("    # {token}\n    return"));
    let project = home.project(
        "greeter",
        &[
            ("greeting.py", &source),
            ("test_greeting.py", GREETING_TESTS),
        ],
    );
    let replies = vec![
        "I would rather not.".to_owned(),
        reply("return f'Hello, {name}'"),
        reply("return f'Hello, {name}!'"),
    ];

    let (report, prompts) = fix_with(&project, replies, &[]);
    assert_eq!(prompts.len(), 3);
    assert!(prompts[0].contains("def greet") && !prompts.concat().contains(&token));
    assert!(
        prompts[2].contains("fails with the patch"),
        "{}",
        prompts[2]
    );
    let candidates = report["defects"][0]["candidates"].as_array().unwrap();
    let best = &candidates[0];
    assert_verdict(best, "verified", "test_greets");
    assert_eq!(
        (&best["source"], &best["summary"]),
        (&json!("model"), &json!("Greet by name"))
    );
    assert_eq!(
        candidates
            .iter()
            .filter(|candidate| candidate["diff"].is_null())
            .count(),
        1
    );
    let transcript = project.darner(&["show", check(best, "applies")["log"].as_str().unwrap()]);
    assert!(transcript.contains("Hello, {name}!") && !transcript.contains(&token));

    project.json(&["accept", id(best)]);
    assert!(project.tests_pass() && project.read("greeting.py").contains(&token));
}

#[test]
fn a_model_that_fails_ends_the_search_with_a_note_and_no_model_leaves_it_out() {
    let home = Home::new();
    let project = home.project(
        "greeter",
        &[
            ("greeting.py", GREETING),
            ("test_greeting.py", GREETING_TESTS),
        ],
    );
    let (report, prompts) = fix_with(&project, Vec::new(), &[]);
    assert_eq!(prompts.len(), 1);
    assert_says(&report["defects"][0]["search"]["notes"], "DARNER_API_KEY");
    assert_eq!(fix_with(&project, Vec::new(), &["--no-model"]).1, [""; 0]);
}
