//! A scripted model server on loopback, which speaks each provider's dialect. Each model but `tiny` reasons.

#![allow(dead_code, reason = "each test binary uses a part of it")]

#[path = "dialects.rs"]
pub(crate) mod dialects;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use dialects::Speech;
use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

use crate::support::Home;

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
    More,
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
    /// Another request came while the model `local` was busy with this one.
    pub(crate) is_crowded: bool,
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
        Self::at("127.0.0.1:0", script)
    }

    /// Its samples do not apply until sampling is wide enough to ask for all `replies` at once.
    /// Also gives the settings for that.
    pub(crate) fn with_rivals(replies: Vec<String>) -> (Self, String) {
        let misses = replies.len().next_power_of_two();
        let settings = format!("[model]\nsamples = {}", misses + replies.len());
        let server = Self::start(move |heard| {
            let number = match heard.purpose {
                Purpose::Sample => 0,
                Purpose::Again => 1 + heard.number % (misses + replies.len() - 1),
                _ => return text("No opinion."),
            };
            match number.checked_sub(misses) {
                Some(rival) => text(&replies[rival]),
                None => text(edit("Miss", &format!("missing_{number}.py"), "a", "b")),
            }
        });
        (server, settings)
    }

    /// It becomes the model of `home`, and holds each search open until the sender is dropped.
    pub(crate) fn holding(home: &Home) -> (Self, mpsc::Sender<()>) {
        let (hold, released) = mpsc::channel();
        let server = Self::start(move |_| {
            released.recv().unwrap_err();
            text("I give up.")
        });
        home.settings(&server.settings("openai", "[model]\nopinion = false"));
        (server, hold)
    }

    pub(crate) fn at(address: &str, script: impl Fn(&Heard) -> Say + Send + 'static) -> Self {
        let server = Arc::new(Server::http(address).unwrap());
        let heard = Arc::new(Mutex::new(Vec::<Heard>::new()));
        let (serving, log) = (Arc::clone(&server), Arc::clone(&heard));
        std::thread::spawn(move || {
            let mut waiting = VecDeque::new();
            while let Some(mut request) = waiting.pop_front().or_else(|| serving.recv().ok()) {
                let body: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
                let url = request.url().to_owned();
                let response = if url == "/api/show" {
                    let shown = json!({"capabilities": ["tools", "insert"], "model_info": {"a.context_length": 32768}});
                    Response::from_string(shown.to_string())
                } else if url.ends_with("/models") {
                    let local = json!({"id": "local", "max_model_len": 9000, "loaded_context_length": 9000, "meta": {"n_ctx": 9000}});
                    Response::from_string(json!({"data": [local]}).to_string())
                } else if body.is_null() {
                    Response::from_string("").with_status_code(404)
                } else {
                    if body["model"] == "local" {
                        waiting.extend(serving.recv_timeout(Duration::from_millis(100)).unwrap());
                    }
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
                        is_crowded: !waiting.is_empty(),
                    };
                    log.push(heard.clone());
                    respond(&heard, script(&heard))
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
        ("You are working for Darner", Purpose::Agent),
        ("That did not work", Purpose::Again),
        ("the code that you asked for", Purpose::More),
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
        _ if matches!(url, "/api/generate" | "/v1/completions" | "/infill") => Purpose::FillIn,
        found => found.map_or(Purpose::Other, |(_, purpose)| purpose),
    }
}

fn respond(heard: &Heard, say: Say) -> Response<std::io::Cursor<Vec<u8>>> {
    let header = |name: &str, value: &str| Header::from_bytes(name, value).unwrap();
    let mut speech = Speech {
        heard,
        text: String::new(),
        calls: Vec::new(),
        is_cut: matches!(say, Say::TooLong(_)),
        thinks: heard.body["model"] != "tiny",
    };
    let is_whole = !matches!(say, Say::BrokenOff(_));
    match say {
        Say::Status(code, body) => {
            return Response::from_string(body.to_string())
                .with_status_code(code)
                .with_header(header("Retry-After", "0"));
        }
        Say::Wait(seconds) => {
            return Response::from_string("")
                .with_status_code(429)
                .with_header(header("Retry-After", seconds));
        }
        Say::Text(text) | Say::TooLong(text) | Say::BrokenOff(text) => speech.text = text,
        Say::Calls(calls) => speech.calls = calls,
    }
    let (mut events, ending) = speech.events();
    events.extend(ending.into_iter().filter(|_| is_whole));
    let is_a_stream = heard.purpose != Purpose::FillIn
        && !heard.url.starts_with("/api/")
        && !heard.url.ends_with(":generateContent");
    let line = |event: &Value| match (is_a_stream, event["type"].as_str()) {
        (false, _) => format!("{event}\n"),
        (true, Some(name)) => format!("event: {name}\ndata: {event}\n\n"),
        (true, None) => format!("data: {event}\n\n"),
    };
    let kind = if is_a_stream {
        "text/event-stream"
    } else {
        "application/json"
    };
    Response::from_string(events.iter().map(line).collect::<String>())
        .with_header(header("Content-Type", kind))
}
