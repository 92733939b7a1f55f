//! Every request to a model passes here, to be checked against the caps, and recorded or replayed.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use darner_domain::{Call, Cancel, Error, ErrorCode, Result, Role, tokens_in};
use darner_redact::Redactor;
use parking_lot::Mutex;

use crate::prompts::Prompts;
use crate::provider::wire::{Reply, Request};
use crate::provider::{Client, Outgoing};

/// The servers that have answered, by what they are for. With none, replies are replayed.
#[derive(Clone)]
pub struct Models {
    pub clients: BTreeMap<Role, Arc<Client>>,
    pub prompts: Prompts,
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

    pub fn ask(&self, query: &Query, request: &Request) -> Result<Answered> {
        let outgoing = Outgoing::new(request, &mut self.redactor.lock());
        let request = outgoing.request();
        let prompt_version = self.models.prompts.version(query.prompt);
        let origin = |model: &str| format!("{model} with {prompt_version}");
        let Some(client) = self.client(query.role) else {
            let recorded = self.ledger.recorded(query.purpose);
            let replayed = recorded.and_then(|(model, reply)| {
                Some(Answered {
                    reply: serde_json::from_str(&reply).ok()?,
                    origin: origin(&model),
                })
            });
            return replayed.ok_or_else(|| {
                let message = format!("No reply is on record for {}.", query.purpose);
                Error::new(
                    ErrorCode::ModelFailed,
                    message,
                    "Ask the model, in place of a replay.",
                )
            });
        };
        client.refusal(request).map_or(Ok(()), Err)?;
        let (input_tokens, output_tokens) = (request.tokens(), client.output_tokens(request));
        let mut call = Call {
            purpose: query.purpose.to_owned(),
            model: client.profile.model.clone(),
            prompt_version: prompt_version.clone(),
            input_tokens,
            output_tokens,
            is_estimate: true,
            cost: client
                .profile
                .cost(input_tokens.into(), output_tokens.into()),
            ..Call::default()
        };
        self.ledger.open(&mut call, &request.transcript())?;
        let started = Instant::now();
        let on_waste = || {
            let mut wasted = Call {
                error: Some("The stream was cut off.".to_owned()),
                ..call.clone()
            };
            self.ledger.open(&mut wasted, &request.transcript())?;
            self.ledger.close(&wasted, None)
        };
        let reply = client.complete(
            &outgoing,
            output_tokens,
            query.deadline,
            self.cancel,
            &on_waste,
        );
        call.seconds = started.elapsed().as_secs_f64();
        // A request that was given up on is billed all the same, so its estimate stands.
        let was_abandoned = self.cancel.is_requested() || Instant::now() >= query.deadline;
        let stands_for_waste = reply
            .as_ref()
            .is_err_and(|it| it.code == ErrorCode::CapReached);
        if reply.is_ok() || !(was_abandoned || stands_for_waste) {
            settle(&mut call, client, reply.as_ref().ok());
        }
        call.error = reply.as_ref().err().map(|error| error.message.clone());
        let forms = reply
            .as_ref()
            .ok()
            .map(|it| (it.transcript(), serde_json::json!(it).to_string()));
        self.ledger.close(
            &call,
            forms
                .as_ref()
                .map(|(text, data)| (text.as_str(), data.as_str())),
        )?;
        let reply = reply?;
        // It has turned out to reason, which left it no room to answer.
        if reply.cut_off.is_some() && client.output_tokens(request) > output_tokens {
            return self.ask(query, request);
        }
        Ok(Answered {
            reply,
            origin: origin(&call.model),
        })
    }
}

fn settle(call: &mut Call, client: &Client, reply: Option<&Reply>) {
    let billed_input;
    (call.input_tokens, call.output_tokens, billed_input) = match reply.map(|it| (it, it.usage)) {
        Some((_, Some(usage))) => (usage.input, usage.output, usage.billed_input),
        Some((reply, None)) => (
            call.input_tokens,
            tokens_in(&reply.transcript()),
            call.input_tokens.into(),
        ),
        None => (0, 0, 0.0),
    };
    call.is_estimate = reply.is_some_and(|it| it.usage.is_none());
    call.cost = client.profile.cost(billed_input, call.output_tokens.into());
}
