//! One profile that is ready to be asked: a model on a server, or a coding agent.

use darner_domain::{Cancel, Result};

use crate::Request;
use crate::agent::Agent;
use crate::server::{Endpoint, Quirk, ServedModel};

/// An agent's reply has no limit that Darner sets, so the caps count this much until it is known.
const AGENTS_REPLY: u32 = 4_000;

/// Its methods block, so call them outside any async runtime.
pub struct Client {
    pub(crate) name: String,
    pub(crate) backend: Backend,
}

pub(crate) enum Backend {
    Server(Box<ServedModel>),
    Agent(Box<Agent>),
}

impl Client {
    pub fn connect(endpoint: Endpoint, cancel: &Cancel) -> Result<Self> {
        let name = endpoint.profile.label();
        let backend = match endpoint.profile.provider.is_agent() {
            true => Backend::Agent(Box::new(Agent::of(&endpoint.profile)?)),
            false => Backend::Server(Box::new(ServedModel::connect(endpoint, cancel)?)),
        };
        Ok(Self { name, backend })
    }

    pub fn model(&self) -> &str {
        &self.name
    }

    /// It is the user's own coding agent.
    pub fn is_agent(&self) -> bool {
        self.served().is_none()
    }

    pub fn context_window(&self) -> Option<u32> {
        self.served()?.context_window()
    }

    pub fn takes_tools(&self) -> bool {
        self.served().is_some_and(|it| !it.has(Quirk::Tools))
    }

    pub fn fills_in(&self) -> bool {
        self.served().is_some_and(|it| !it.has(Quirk::FillIn))
    }

    /// The most that a reply to `request` may use.
    pub fn output_tokens(&self, request: &Request) -> u32 {
        self.served()
            .map_or(AGENTS_REPLY, |it| it.output_tokens(request))
    }

    /// What its server has refused so far, and what is done in its place.
    pub fn fallbacks(&self) -> Vec<String> {
        self.served()
            .map(ServedModel::fallbacks)
            .unwrap_or_default()
    }

    pub(crate) fn served(&self) -> Option<&ServedModel> {
        match &self.backend {
            Backend::Server(model) => Some(model),
            Backend::Agent(_) => None,
        }
    }
}
