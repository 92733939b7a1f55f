//! A scripted hosted service on loopback. When it stops, all that it exchanged as GitHub is
//! checked against GitHub's description of its API.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use serde_json::Value;
use tiny_http::{Header, Response, Server};

use super::github_api::{Exchange, disagreements};

#[derive(Clone)]
pub(crate) struct Reply {
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: Vec<u8>,
}

impl Reply {
    pub(crate) fn of(body: impl Into<Vec<u8>>) -> Self {
        Self {
            status: 200,
            headers: Vec::new(),
            body: body.into(),
        }
    }

    pub(crate) fn status(status: u16) -> Self {
        Self {
            status,
            ..Self::of("{}")
        }
    }

    pub(crate) fn json(value: Value) -> Self {
        Self::of(value.to_string())
    }

    pub(crate) fn with(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }
}

#[derive(Default)]
struct Script {
    /// The last reply of each repeats.
    replies: HashMap<String, VecDeque<Reply>>,
    /// Each read's URL and headers; each write's method and path, and on the next line its body.
    heard: Vec<String>,
    as_github: BTreeSet<Exchange>,
}

pub(crate) struct Service {
    pub(crate) url: String,
    server: Arc<Server>,
    script: Arc<Mutex<Script>>,
    is_checked: bool,
}

impl Service {
    pub(crate) fn start() -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let script = Arc::new(Mutex::new(Script::default()));
        let (serving, playing) = (Arc::clone(&server), Arc::clone(&script));
        std::thread::spawn(move || {
            for mut request in serving.incoming_requests() {
                let mut script = playing.lock().unwrap();
                let headers: Vec<_> = request
                    .headers()
                    .iter()
                    .map(|it| it.to_string().to_lowercase())
                    .collect();
                let body = std::io::read_to_string(request.as_reader()).unwrap();
                let path = request.url().split('?').next().unwrap();
                let write = format!("{} {path}", request.method());
                let is_read = write.starts_with("GET");
                script.heard.push(match is_read {
                    true => format!("{} {headers:?}", request.url()),
                    false => format!("{write}\n{body}"),
                });
                let key = if !is_read {
                    &write
                } else if script.replies.contains_key(request.url()) {
                    request.url()
                } else {
                    path
                };
                let reply = match script.replies.get_mut(key) {
                    Some(replies) if replies.len() > 1 => replies.pop_front().unwrap(),
                    Some(replies) => replies[0].clone(),
                    None => Reply::status(404),
                };
                if let Some(url) = request.url().strip_prefix("/api/v3") {
                    let answer = String::from_utf8_lossy(&reply.body).into_owned();
                    let method = request.method().to_string();
                    script
                        .as_github
                        .insert((method, url.to_owned(), body, reply.status, answer));
                }
                let mut response = Response::from_data(reply.body).with_status_code(reply.status);
                for (name, value) in reply.headers {
                    response.add_header(Header::from_bytes(name, value).unwrap());
                }
                drop(request.respond(response));
            }
        });
        Self {
            url: format!("http://{}", server.server_addr()),
            server,
            script,
            is_checked: true,
        }
    }

    pub(crate) fn unchecked(mut self) -> Self {
        self.is_checked = false;
        self
    }

    /// A `path` without a query stands for any query. That of a write starts with its method.
    pub(crate) fn script(&self, path: &str, replies: impl IntoIterator<Item = Reply>) {
        self.script
            .lock()
            .unwrap()
            .replies
            .insert(path.to_owned(), replies.into_iter().collect());
    }

    pub(crate) fn serve(&self, path: &str, value: Value) {
        let status = if path.starts_with("POST ") { 201 } else { 200 };
        self.script(
            path,
            [Reply {
                status,
                ..Reply::json(value)
            }],
        );
    }

    /// As GitHub gives a log or an artifact: by a link to another address.
    pub(crate) fn offer_download(&self, path: &str, reply: Reply) {
        if reply.status != 200 {
            return self.script(path, [reply]);
        }
        let stored = format!("/storage{}", path.replace('/', "-"));
        self.script(&stored, [reply]);
        self.script(path, [Reply::status(302).with("location", stored)]);
    }

    /// The requests that hold `words`.
    pub(crate) fn heard(&self, words: &str) -> Vec<String> {
        let script = self.script.lock().unwrap();
        script
            .heard
            .iter()
            .filter(|it| it.contains(words))
            .cloned()
            .collect()
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.server.unblock();
        if self.is_checked && !std::thread::panicking() {
            let exchanges = std::mem::take(&mut self.script.lock().unwrap().as_github);
            if !exchanges.is_empty() {
                assert_eq!(disagreements(&exchanges), [""; 0]);
            }
        }
    }
}

pub(crate) fn minutes_ago(minutes: u64) -> String {
    humantime::format_rfc3339_seconds(SystemTime::now() - Duration::from_secs(minutes * 60))
        .to_string()
}
