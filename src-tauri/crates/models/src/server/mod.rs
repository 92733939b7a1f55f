//! One model on one server. The crate `rig-core` speaks the providers' dialects.

mod catalog;
mod dialect;
mod fill_in;
mod greeting;
mod http;
mod messages;
mod rejection;
mod retries;
mod transport;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

pub use catalog::prices_of;
use darner_domain::{
    Cancel, Error, ErrorCode, Prices, Profile, Provider, ProviderKind, Remedy, Result,
};
pub use greeting::first_model;
pub(crate) use greeting::listed_models;
use greeting::{Greeting, greet};
use http::Server;
use parking_lot::Mutex;
pub(crate) use retries::Setback;
use rig_core::catalog::{ModelSpec, Sampling};
use tokio::sync::Semaphore;

use crate::Request;

/// Reasoning counts against the limit, and many servers do not show that they reason.
const OUTPUT_TOKENS: u32 = 16_000;
/// A small local model may repeat itself until the limit, which takes minutes.
const LOCAL_OUTPUT_TOKENS: u32 = 4_000;
const MOST_OUTPUT_TOKENS: u32 = 64_000;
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
    pub key: Option<String>,
}

/// Something that a model does not take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Quirk {
    /// It wants `max_completion_tokens`, which other servers ignore.
    MaxTokens,
    LongReplies,
    Temperature,
    StreamOptions,
    ChatCompletions,
    Tools,
    FillIn,
    /// Its parallel requests share one context.
    Parallel,
}

/// A server that has answered.
pub(crate) struct ServedModel {
    profile: Profile,
    pub(crate) prices: Option<Prices>,
    server: Arc<Server>,
    greeting: Greeting,
    spec: Option<&'static ModelSpec>,
    /// For a reply, in tokens.
    room: AtomicU32,
    /// One permit for each request that may run at once.
    slots: (Semaphore, u32),
    quirks: Mutex<BTreeSet<Quirk>>,
    fallbacks: Mutex<Vec<String>>,
    /// A fault that no later request would escape.
    halted: OnceLock<Error>,
}

impl ServedModel {
    pub(crate) fn connect(endpoint: Endpoint, cancel: &Cancel) -> Result<Self> {
        let server = Server::new(&endpoint)?;
        let profile = endpoint.profile;
        let greeting = greet(&server, &profile.model, cancel)?;
        let (provider, spec) = (
            greeting.provider,
            catalog::spec(greeting.provider, &profile.model),
        );
        let is_local = provider.preset().kind == ProviderKind::Local;
        let fills_in = profile.fill_in.unwrap_or(greeting.fill_in)
            && !matches!(provider, Provider::Anthropic | Provider::Gemini);
        let uses_responses = profile
            .responses
            .unwrap_or(server.is_openai() || provider == Provider::Azure);
        // Thinking models refuse a temperature, or answer worse with a low one.
        let sets_own_temperature = profile.effort.is_some() && !is_local
            || provider == Provider::Gemini
            || spec
                .and_then(|it| it.sampling)
                .is_some_and(|it| it != Sampling::Any);
        let quirks = [
            (
                profile.tools.or(greeting.tools) == Some(false),
                Quirk::Tools,
            ),
            (!fills_in, Quirk::FillIn),
            (uses_responses, Quirk::ChatCompletions),
            (sets_own_temperature, Quirk::Temperature),
        ];
        let slots = profile
            .parallel
            .map(|it| it.get().into())
            .unwrap_or(match provider {
                Provider::Vllm => 4,
                _ if is_local => 1,
                _ => 16,
            });
        let room = match is_local && !greeting.reasons && profile.effort.is_none() {
            true => LOCAL_OUTPUT_TOKENS,
            false => OUTPUT_TOKENS,
        };
        let mut model = Self {
            prices: prices_of(&Profile {
                provider,
                ..profile.clone()
            }),
            room: room.into(),
            slots: (Semaphore::new(slots as usize), slots),
            quirks: Mutex::new(quirks.iter().filter(|it| it.0).map(|it| it.1).collect()),
            fallbacks: Mutex::default(),
            halted: OnceLock::new(),
            server: Arc::new(server),
            profile,
            greeting,
            spec,
        };
        model.room = room
            .min(model.context_window().map_or(room, |it| it / 3))
            .into();
        Ok(model)
    }

    pub(crate) fn context_window(&self) -> Option<u32> {
        let listed = self.spec.and_then(|it| it.context_window);
        self.profile
            .context_window
            .or(self.greeting.context_window)
            .or(listed)
    }

    pub(crate) fn has(&self, quirk: Quirk) -> bool {
        self.quirks.lock().contains(&quirk)
    }

    pub(crate) fn is_known_to_reason(&self) -> bool {
        self.greeting.reasons || self.spec.is_some_and(|it| it.reasoning.supported)
    }

    pub(crate) fn fallbacks(&self) -> Vec<String> {
        self.fallbacks.lock().clone()
    }

    pub(crate) fn output_tokens(&self, request: &Request) -> u32 {
        let room = self.room.load(Ordering::Relaxed);
        let listed = self.spec.and_then(|it| it.max_output_tokens);
        match self.profile.output_tokens {
            _ if request.suffix.is_some() => FILL_IN_TOKENS,
            Some(own) => own.saturating_add(request.more_output),
            None if self.has(Quirk::LongReplies) => room,
            None => room
                .saturating_add(request.more_output)
                .min(listed.unwrap_or(u32::MAX)),
        }
    }

    /// After a reply to `request` was cut off at `had` tokens. Tells whether the next has more room.
    pub(crate) fn grow(&self, request: &Request, had: u32) -> bool {
        let free = |window: u32| {
            (window / 2).min(window.saturating_sub(request.tokens() + request.more_output))
        };
        let most = MOST_OUTPUT_TOKENS.min(self.context_window().map_or(u32::MAX, free));
        if request.suffix.is_none() && !self.has(Quirk::LongReplies) {
            self.room
                .fetch_max(most.min(had.saturating_mul(4)), Ordering::Relaxed);
        }
        self.output_tokens(request) > had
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
}
