//! One model on one server, whichever dialect that speaks.

mod anthropic;
mod greeting;
mod http;
mod ollama;
mod openai;
mod rejection;
mod retries;
pub(crate) mod wire;

use std::collections::BTreeSet;
use std::sync::OnceLock;

use darner_domain::{Cancel, Error, ErrorCode, Profile, Provider, Remedy, Result};
use greeting::{Greeting, greet};
use http::Server;
use parking_lot::Mutex;
use serde_json::Value;
pub use wire::{Message, Outgoing, Reply, Request, Tool, ToolCall, ToolResult};
use wire::{Quirk, Terms, Unread};

const OUTPUT_TOKENS: u32 = 1_200;
/// Reasoning counts against the limit too.
const REASONING_OUTPUT_TOKENS: u32 = 8_000;
const FILL_IN_TOKENS: u32 = 160;

const CHECK_SERVER: (&str, Remedy) = (
    "Check that the server runs and that the model's settings name it.",
    Remedy::NoModel,
);
const CHECK_KEY: (&str, Remedy) = (
    "Set DARNER_API_KEY, or the profile's key, to a key for this server.",
    Remedy::NoModel,
);

/// Not `Debug`: it holds the key, and a URL that may hold a password.
pub struct Endpoint {
    pub profile: Profile,
    pub base_url: String,
    pub key: Option<String>,
}

/// A server that has answered. Its methods block, so call them outside any async runtime.
pub struct Client {
    pub profile: Profile,
    server: Server,
    greeting: Greeting,
    quirks: Mutex<BTreeSet<Quirk>>,
    /// A fault that no later request would escape.
    halted: OnceLock<Error>,
}

impl Client {
    pub fn model(&self) -> &str {
        &self.profile.model
    }

    pub fn connect(endpoint: Endpoint, cancel: &Cancel) -> Result<Self> {
        let Endpoint {
            profile,
            base_url,
            key,
        } = endpoint;
        let unreachable =
            |message, next_step| Error::new(ErrorCode::ModelUnreachable, message, next_step);
        let server = Server::new(&base_url, profile.provider, key.as_deref()).map_err(|cause| {
            unreachable(format!("The model cannot be used: {cause}."), CHECK_SERVER)
        })?;
        let greeting = greet(&server, profile.provider, &profile.model, cancel);
        cancel.check()?;
        let greeting = greeting.map_err(|(cause, next_step)| {
            let address = server.address();
            unreachable(
                format!("The model server at {address} cannot be reached: {cause}."),
                next_step,
            )
        })?;
        let fills_in =
            profile.fill_in.unwrap_or(greeting.fill_in) && greeting.dialect != Provider::Anthropic;
        let quirks = [
            (
                profile.tools.or(greeting.tools) == Some(false),
                Quirk::Tools,
            ),
            (!fills_in, Quirk::FillIn),
            (greeting.reasons, Quirk::ShortOutput),
        ];
        Ok(Self {
            quirks: Mutex::new(
                quirks
                    .into_iter()
                    .filter(|it| it.0)
                    .map(|it| it.1)
                    .collect(),
            ),
            halted: OnceLock::new(),
            profile,
            server,
            greeting,
        })
    }

    pub fn context_window(&self) -> Option<u32> {
        self.profile.context_window.or(self.greeting.context_window)
    }

    pub fn takes_tools(&self) -> bool {
        !self.quirks.lock().contains(&Quirk::Tools)
    }

    pub fn fills_in(&self) -> bool {
        !self.quirks.lock().contains(&Quirk::FillIn)
    }

    pub(crate) fn takes_temperature(&self) -> bool {
        !self.quirks.lock().contains(&Quirk::Temperature)
    }

    pub fn reasons(&self) -> bool {
        self.quirks.lock().contains(&Quirk::ShortOutput)
    }

    /// The most that a reply to `request` may use.
    pub fn output_tokens(&self, request: &Request) -> u32 {
        let usual = match (&request.suffix, self.reasons()) {
            (Some(_), _) => return FILL_IN_TOKENS,
            (_, true) => {
                REASONING_OUTPUT_TOKENS.min(self.context_window().map_or(u32::MAX, |it| it / 2))
            }
            (_, false) => OUTPUT_TOKENS.min(self.context_window().map_or(u32::MAX, |it| it / 3)),
        };
        self.profile
            .output_tokens
            .unwrap_or(usual)
            .saturating_add(request.more_output)
    }

    /// Why `request` is not worth sending.
    pub(crate) fn refusal(&self, request: &Request) -> Option<Error> {
        let needed = request.tokens().saturating_add(self.output_tokens(request));
        let is_too_long = self.context_window().is_some_and(|window| needed > window);
        self.halted
            .get()
            .cloned()
            .or_else(|| is_too_long.then(|| self.too_long()))
    }

    fn too_long(&self) -> Error {
        Error::new(
            ErrorCode::PromptTooLong,
            format!(
                "Even the shortest prompt is too long for {}.",
                self.profile.model
            ),
            "Give the server a larger context, or choose another model.",
        )
    }

    fn worded(
        &self,
        request: &Request,
        output_tokens: u32,
        quirks: &BTreeSet<Quirk>,
    ) -> (&'static str, Value) {
        let terms = &Terms {
            model: &self.profile.model,
            output_tokens,
            context_window: self.context_window(),
            temperature: request
                .temperature
                .filter(|_| !quirks.contains(&Quirk::Temperature)),
            quirks,
        };
        match (
            self.greeting.dialect,
            &request.suffix,
            request.messages.as_slice(),
        ) {
            (Provider::Ollama, Some(suffix), [Message::User(prefix)]) => {
                ollama::fill_in(prefix, suffix, terms)
            }
            (_, Some(suffix), [Message::User(prefix)]) => {
                openai::fill_in(prefix, suffix, terms, self.greeting.is_llama_cpp)
            }
            (Provider::Openai, ..) => openai::chat(request, terms),
            (Provider::Anthropic, ..) => anthropic::chat(request, terms),
            (Provider::Ollama, ..) => ollama::chat(request, terms),
        }
    }

    fn read(&self, body: &str) -> std::result::Result<Reply, Unread> {
        let events = wire::events(body);
        let reply = match self.greeting.dialect {
            Provider::Openai => openai::read(&events),
            Provider::Anthropic => anthropic::read(&events),
            Provider::Ollama => ollama::read(&events),
        }?;
        let is_silent = reply.cut_off.is_some() && reply.text.is_empty() && reply.calls.is_empty();
        if is_silent
            || !reply.reasoning.is_empty()
            || reply.text.trim_start().starts_with("<think>")
        {
            self.quirks.lock().insert(Quirk::ShortOutput);
        }
        Ok(reply)
    }
}
