//! A scripted model server on loopback, which speaks each provider's dialect.

#![allow(dead_code, reason = "each test binary uses a part of it")]

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

#[derive(Clone)]
pub(crate) enum Say {
    Text(String),
    /// Each with its tool's name.
    Calls(Vec<(&'static str, Value)>),
    /// Ends at the limit on tokens.
    TooLong(String),
    /// The stream stops before its end.
    BrokenOff(String),
    Status(u16, Value),
    /// A 429 that asks for a wait of so many seconds.
    Wait(&'static str),
}

pub(crate) fn text(text: impl Into<String>) -> Say {
    Say::Text(text.into())
}

pub(crate) fn call(name: &'static str, arguments: Value) -> Say {
    Say::Calls(vec![(name, arguments)])
}

/// A reply with one SEARCH/REPLACE block.
pub(crate) fn edit(summary: &str, path: &str, old: &str, new: &str) -> String {
    format!(
        "Summary: {summary}\n\n{path}\n<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n"
    )
}

/// One test in a reply to the challenge. `today` is "fails" or "passes".
pub(crate) fn example(today: &str, (input, expected): (&str, &str), code: &str) -> String {
    format!("Today: {today}\nInput: {input}\nExpected: {expected}\n```\n{code}\n```\n\n")
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Purpose {
    Sample,
    Again,
    Agent,
    Challenge,
    Agreement,
    Detect,
    Grade,
    Check,
    Compare,
    Tidy,
    Merge,
    FillIn,
    Other,
}

#[derive(Clone)]
pub(crate) struct Heard {
    pub(crate) url: String,
    pub(crate) headers: String,
    pub(crate) body: Value,
    pub(crate) purpose: Purpose,
    /// Among the requests for that purpose, from 0.
    pub(crate) number: usize,
}

impl Heard {
    pub(crate) fn says(&self, words: &str) -> bool {
        let quoted = json!(words).to_string();
        self.body.to_string().contains(&quoted[1..quoted.len() - 1])
    }

    pub(crate) fn last_message(&self) -> String {
        self.body["messages"]
            .as_array()
            .unwrap()
            .last()
            .unwrap()
            .to_string()
    }
}

pub(crate) struct ModelServer {
    server: Arc<Server>,
    heard: Arc<Mutex<Vec<Heard>>>,
}

impl ModelServer {
    pub(crate) fn start(script: impl Fn(&Heard) -> Say + Send + 'static) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let heard = Arc::new(Mutex::new(Vec::<Heard>::new()));
        let (serving, log) = (Arc::clone(&server), Arc::clone(&heard));
        std::thread::spawn(move || {
            for mut request in serving.incoming_requests() {
                let body: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
                let url = request.url().to_owned();
                let response = if url == "/api/show" {
                    let shown = json!({"capabilities": ["tools", "insert"], "model_info": {"a.context_length": 32768}});
                    Response::from_string(shown.to_string())
                } else if body.is_null() {
                    Response::from_string("").with_status_code(404)
                } else {
                    let purpose = purpose(&url, &body);
                    let headers: Vec<_> =
                        request.headers().iter().map(ToString::to_string).collect();
                    let mut log = log.lock().unwrap();
                    let number = log.iter().filter(|it| it.purpose == purpose).count();
                    let heard = Heard {
                        url,
                        headers: headers.join("\n"),
                        body,
                        purpose,
                        number,
                    };
                    log.push(heard.clone());
                    respond(&heard.url, script(&heard))
                };
                drop(request.respond(response));
            }
        });
        Self { server, heard }
    }

    pub(crate) fn url(&self) -> String {
        format!("http://{}/v1", self.server.server_addr())
    }

    /// Settings that make it the one model. `more` continues the profile's table.
    pub(crate) fn settings(&self, provider: &str, more: &str) -> String {
        format!(
            "[profile.scripted]\nprovider = '{provider}'\nbase_url = '{}'\nmodel = 'tiny'\n{more}\n",
            self.url()
        )
    }

    pub(crate) fn all(&self) -> Vec<Heard> {
        self.heard.lock().unwrap().clone()
    }

    pub(crate) fn heard(&self, purpose: Purpose) -> Vec<Heard> {
        self.all()
            .into_iter()
            .filter(|it| it.purpose == purpose)
            .collect()
    }
}

impl Drop for ModelServer {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn purpose(url: &str, body: &Value) -> Purpose {
    let signs = [
        ("You repair defects", Purpose::Agent),
        ("That did not work", Purpose::Again),
        ("You are fixing one defect", Purpose::Sample),
        ("You will not see the fix", Purpose::Challenge),
        ("The person's patch", Purpose::Agreement),
        ("You are reviewing a change", Purpose::Detect),
        ("You are grading", Purpose::Grade),
        ("one test that settles", Purpose::Check),
        ("Two patches for one defect", Purpose::Compare),
        ("into the style of the code", Purpose::Tidy),
        ("Merge an abbreviated edit", Purpose::Merge),
    ];
    match signs
        .into_iter()
        .find(|(sign, _)| body.to_string().contains(sign))
    {
        _ if matches!(url, "/api/generate" | "/v1/completions") => Purpose::FillIn,
        found => found.map_or(Purpose::Other, |(_, purpose)| purpose),
    }
}

fn respond(url: &str, say: Say) -> Response<std::io::Cursor<Vec<u8>>> {
    let waiting = |seconds: &str| Header::from_bytes("Retry-After", seconds).unwrap();
    let (said, calls, is_whole, is_cut) = match say {
        Say::Status(code, body) => {
            return Response::from_string(body.to_string())
                .with_status_code(code)
                .with_header(waiting("0"));
        }
        Say::Wait(seconds) => {
            return Response::from_string("")
                .with_status_code(429)
                .with_header(waiting(seconds));
        }
        Say::Text(said) => (said, Vec::new(), true, false),
        Say::Calls(calls) => (String::new(), calls, true, false),
        Say::TooLong(said) => (said, Vec::new(), true, true),
        Say::BrokenOff(said) => (said, Vec::new(), false, false),
    };
    let (mut events, ending) = match url {
        "/v1/messages" => anthropic(&said, &calls, is_cut),
        "/api/chat" | "/api/generate" => ollama(url, &said, &calls, is_cut),
        _ => openai(url, &said, &calls, is_cut),
    };
    events.extend(ending.into_iter().filter(|_| is_whole));
    let line = |event: &Value| match url.starts_with("/api/") {
        true => format!("{event}\n"),
        false => format!(": keep-alive\n\ndata: {event}\n\n"),
    };
    Response::from_string(events.iter().map(line).collect::<String>())
}

/// The events with the content, and those that end the stream. Each reply uses 100 tokens and gives 20.
type Events = (Vec<Value>, Vec<Value>);

fn halves(text: &str) -> [&str; 2] {
    text.split_at(text.floor_char_boundary(text.len() / 2))
        .into()
}

fn openai(url: &str, said: &str, calls: &[(&str, Value)], is_cut: bool) -> Events {
    let delta = |delta: Value| json!({"choices": [{"delta": delta, "finish_reason": null}]});
    let mut events = Vec::from(halves(said).map(|it| match url {
        "/v1/completions" => json!({"choices": [{"text": it}]}),
        _ => delta(json!({"content": it})),
    }));
    for (index, (name, arguments)) in calls.iter().enumerate() {
        events.push(delta(json!({"tool_calls": [{"index": index, "id": format!("id{index}"), "function": {"name": name}}]})));
        events.extend(halves(&arguments.to_string()).map(|it| {
            delta(json!({"tool_calls": [{"index": index, "function": {"arguments": it}}]}))
        }));
    }
    let reason = json!({"choices": [{"delta": {}, "finish_reason": if is_cut { "length" } else { "stop" }}]});
    (
        events,
        vec![
            reason,
            json!({"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 20}}),
        ],
    )
}

fn anthropic(said: &str, calls: &[(&str, Value)], is_cut: bool) -> Events {
    let start = |index: usize, block: Value| json!({"type": "content_block_start", "index": index, "content_block": block});
    let delta = |index: usize, delta: Value| json!({"type": "content_block_delta", "index": index, "delta": delta});
    let usage = json!({"input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 1});
    let mut events = vec![
        json!({"type": "message_start", "message": {"usage": usage}}),
        json!({"type": "ping"}),
    ];
    events.push(start(0, json!({"type": "text", "text": ""})));
    events.extend(halves(said).map(|it| delta(0, json!({"text": it}))));
    for (index, (name, arguments)) in (1..).zip(calls) {
        events.push(start(
            index,
            json!({"type": "tool_use", "id": format!("id{index}"), "name": name, "input": {}}),
        ));
        events.extend(
            halves(&arguments.to_string()).map(|it| delta(index, json!({"partial_json": it}))),
        );
    }
    let reason = json!({"stop_reason": if is_cut { "max_tokens" } else { "end_turn" }});
    (
        events,
        vec![
            json!({"type": "message_delta", "delta": reason, "usage": {"output_tokens": 20}}),
            json!({"type": "message_stop"}),
        ],
    )
}

fn ollama(url: &str, said: &str, calls: &[(&str, Value)], is_cut: bool) -> Events {
    let mut events = Vec::from(halves(said).map(|it| match url {
        "/api/generate" => json!({"response": it, "done": false}),
        _ => json!({"message": {"content": it}, "done": false}),
    }));
    let call = |(name, arguments): &(&str, Value)| json!({"function": {"name": name, "arguments": arguments}});
    events.push(json!({"message": {"tool_calls": calls.iter().map(call).collect::<Value>()}, "done": false}));
    let reason = if is_cut { "length" } else { "stop" };
    (
        events,
        vec![
            json!({"done": true, "done_reason": reason, "prompt_eval_count": 100, "eval_count": 20}),
        ],
    )
}
