//! Every request to a model passes here, to be checked against the caps, and recorded or replayed.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use darner_domain::{Call, Cancel, Error, ErrorCode, Result, Role, tokens_in};
use darner_redact::Redactor;
use parking_lot::Mutex;

use crate::client::Backend;
use crate::exchange::{AT_THE_LIMIT, Usage};
use crate::server::Setback;
use crate::{Client, Outgoing, Prompts, Reply, Request};

/// The servers that have answered, by what they are for. With none, replies are replayed.
#[derive(Clone)]
pub struct Models {
    pub clients: BTreeMap<Role, Arc<Client>>,
    pub prompts: Prompts,
}

impl Models {
    pub fn has_an_agent(&self) -> bool {
        self.clients.values().any(|it| it.is_agent())
    }

    /// `None` if no other is left.
    pub fn without_agents(mut self) -> Option<Self> {
        self.clients.retain(|_, it| !it.is_agent());
        (!self.clients.is_empty()).then_some(self)
    }
}

/// Keeps the record of calls.
pub trait Ledger: Sync {
    /// Sets aside the most that `call` may use and gives it an id, or refuses it.
    fn open(&self, call: &mut Call, prompt: &str) -> Result<()>;
    /// `reply` has a form for people, and one for `recorded` to give back.
    fn close(&self, call: &Call, reply: Option<(&str, &str)>) -> Result<()>;
    /// The model's name and its reply, from the run that is being replayed.
    fn recorded(&self, purpose: &str) -> Option<(String, String)>;
}

/// The use of models on one defect. Several threads may share it.
pub struct Session<'a> {
    pub models: &'a Models,
    ledger: &'a dyn Ledger,
    redactor: Mutex<Redactor>,
    pub(crate) cancel: &'a Cancel,
}

/// What a request is for.
pub struct Query<'a> {
    pub role: Role,
    /// Unique within a run and a defect.
    pub purpose: &'a str,
    pub prompt: &'static str,
    pub deadline: Instant,
}

pub struct Answered {
    pub reply: Reply,
    /// The model, with the prompt's version.
    pub origin: String,
}

impl<'a> Session<'a> {
    pub fn new(models: &'a Models, ledger: &'a dyn Ledger, cancel: &'a Cancel) -> Self {
        Self {
            models,
            ledger,
            redactor: Mutex::default(),
            cancel,
        }
    }

    pub fn client(&self, role: Role) -> Option<&Client> {
        self.models.clients.get(&role).map(Arc::as_ref)
    }

    pub fn is_replay(&self) -> bool {
        self.models.clients.is_empty()
    }

    /// Whether a request for `purpose` could be answered.
    pub fn can_ask(&self, role: Role, purpose: &str) -> bool {
        self.client(role).is_some() || self.is_replay() && self.ledger.recorded(purpose).is_some()
    }

    /// `ask` does this for all that it sends. It is needed earlier only for text that is cut or measured.
    pub fn hide(&self, text: &str) -> String {
        self.redactor.lock().hide(text)
    }

    pub fn restore(&self, text: &str) -> String {
        self.redactor.lock().restore(text)
    }

    /// A prompt with its secrets hidden.
    pub fn prompt(&self, name: &str, values: &serde_json::Value) -> Result<String> {
        Ok(self.hide(&self.models.prompts.render(name, values)?))
    }

    /// What the servers have refused so far, and what is done in its place.
    pub fn fallbacks(&self) -> Vec<String> {
        self.models
            .clients
            .values()
            .flat_map(|it| it.fallbacks())
            .collect()
    }

    pub fn ask(&self, query: &Query, request: &Request) -> Result<Answered> {
        let Some(client) = self.client(query.role) else {
            return self.replay(query);
        };
        let model = match &client.backend {
            Backend::Server(model) => model,
            Backend::Agent(agent) => {
                return self.record(client, query, request, |it, _| {
                    agent.answer(it, query.deadline, self.cancel)
                });
            }
        };
        let ask = || {
            model.refusal(request).map_or(Ok(()), Err)?;
            self.record(client, query, request, |outgoing, on_setback| {
                model.complete(outgoing, query.deadline, self.cancel, on_setback)
            })
        };
        let (room, answered) = (model.output_tokens(request), ask()?);
        match answered.reply.cut_off.as_deref() == Some(AT_THE_LIMIT) && model.grow(request, room) {
            true => ask(),
            false => Ok(answered),
        }
    }

    fn replay(&self, query: &Query) -> Result<Answered> {
        let replayed = self
            .ledger
            .recorded(query.purpose)
            .and_then(|(model, reply)| {
                Some(Answered {
                    reply: serde_json::from_str(&reply).ok()?,
                    origin: self.origin(&model, query),
                })
            });
        replayed.ok_or_else(|| {
            let message = format!("No reply is on record for {}.", query.purpose);
            Error::new(
                ErrorCode::ModelFailed,
                message,
                "Ask the model, in place of a replay.",
            )
        })
    }

    fn origin(&self, model: &str, query: &Query) -> String {
        format!("{model} with {}", self.models.prompts.version(query.prompt))
    }

    /// Hides the secrets of `request`, checks the caps, and books what `send` makes of it.
    pub(crate) fn record(
        &self,
        client: &Client,
        query: &Query,
        request: &Request,
        send: impl FnOnce(&Outgoing, &dyn Fn(Setback) -> Result<()>) -> Result<Reply>,
    ) -> Result<Answered> {
        let outgoing = Outgoing::new(request, &mut self.redactor.lock());
        let prompt = outgoing.request().transcript();
        let most = Usage {
            input: tokens_in(&prompt),
            output: client.output_tokens(request),
            ..Usage::default()
        };
        let mut call = Call {
            purpose: query.purpose.to_owned(),
            model: client.name.clone(),
            prompt_version: self.models.prompts.version(query.prompt),
            ..Call::default()
        };
        charge(&mut call, client, most, true);
        self.ledger.open(&mut call, &prompt)?;
        let started = Instant::now();
        let reply = send(&outgoing, &|setback| {
            let mut lost = call.clone();
            lost.error = Some(match setback {
                Setback::BrokenOff => "The stream was cut off.".to_owned(),
                Setback::Fallback(told) => {
                    charge(&mut lost, client, Usage::default(), false);
                    told
                }
            });
            self.ledger.open(&mut lost, &prompt)?;
            self.ledger.close(&lost, None)
        });
        call.seconds = started.elapsed().as_secs_f64();
        let was_abandoned = self.cancel.is_requested() || Instant::now() >= query.deadline;
        match &reply {
            Ok(reply) => {
                let output = tokens_in(&reply.transcript());
                let usage = reply.usage.unwrap_or(Usage { output, ..most });
                charge(&mut call, client, usage, reply.usage.is_none());
            }
            // A request that was given up on, or that broke off, is billed. Its estimate stands.
            Err(error) if was_abandoned || error.code == ErrorCode::CapReached => {}
            Err(_) => charge(&mut call, client, Usage::default(), false),
        }
        call.error = reply.as_ref().err().map(|error| error.message.clone());
        let forms = reply
            .as_ref()
            .ok()
            .map(|it| (it.transcript(), serde_json::json!(it).to_string()));
        self.ledger
            .close(&call, forms.as_ref().map(|(text, data)| (&**text, &**data)))?;
        Ok(Answered {
            reply: reply?,
            origin: self.origin(&call.model, query),
        })
    }
}

fn charge(call: &mut Call, client: &Client, usage: Usage, is_estimate: bool) {
    (call.input_tokens, call.output_tokens) = (usage.input, usage.output);
    call.cost = client
        .served()
        .and_then(|it| it.prices)
        .map(|it| usage.cost(it));
    call.is_estimate = is_estimate;
}
