//! Sends one request until it is answered, or until that is hopeless.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use darner_domain::{Cancel, Error, ErrorCode, NextStep, Remedy, Result};
use rig_core::ProviderError;

use super::fill_in::filling_in;
use super::http::{Answer, NoAnswer};
use super::messages::{prefix_of, reply_of, request_of};
use super::rejection::{Rejection, explanation};
use super::transport::Transport;
use super::{CHECK_KEY, CHECK_SERVER, Quirk, ServedModel};
use crate::{Outgoing, Reply, Request};

const FEWEST_OUTPUT_TOKENS: u32 = 1_200;
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const LONGEST_EXPLANATION: usize = 300;

const CHECK_CREDIT: (&str, Remedy) = (
    "Add credit or raise the limit with the provider.",
    Remedy::NoModel,
);
const TRY_LATER: (&str, Remedy) = ("Try again later.", Remedy::NoModel);
const MORE_TIME: (&str, Remedy) = (
    "Allow more time, or choose a faster model.",
    Remedy::LargerBudget,
);

/// A request that gave no reply, and is made again.
pub(crate) enum Setback {
    /// The reply broke off, and is billed all the same.
    BrokenOff,
    /// The server refused a part of it. The text says what is done in its place.
    Fallback(String),
}

/// Why one try gave no reply.
enum Miss {
    Rejected(Answer),
    BrokenOff(Answer),
    /// A success, but not in this protocol.
    Foreign(Answer),
    NoAnswer(NoAnswer),
    /// The library would not word the request.
    Unsent(Box<ProviderError>),
}

impl ServedModel {
    pub(crate) fn complete(
        &self,
        outgoing: &Outgoing,
        deadline: Instant,
        cancel: &Cancel,
        on_setback: &dyn Fn(Setback) -> Result<()>,
    ) -> Result<Reply> {
        let (request, mut retries) = (outgoing.request(), darner_http::Retries::default());
        loop {
            self.halted.get().cloned().map_or(Ok(()), Err)?;
            let quirks = self.quirks.lock().clone();
            let tried = self.try_once(request, deadline, cancel);
            cancel.check()?;
            let (rejection, cause) = match tried {
                Ok(reply) => return Ok(reply),
                Err(miss) => self.judge(*miss, self.output_tokens(request), on_setback)?,
            };
            let halt = |error: Error| Err(self.halted.get_or_init(|| error).clone());
            match rejection {
                Rejection::PromptTooLong => return Err(self.too_long()),
                Rejection::QuotaExhausted => {
                    return halt(
                        self.failed(&format!("the quota is used up; {cause}"), CHECK_CREDIT),
                    );
                }
                Rejection::KeyRefused => return halt(self.failed(&cause, CHECK_KEY)),
                // Only a server that refuses tools from the start lacks them. The caller then asks without.
                Rejection::Refuses(Quirk::Tools) => {
                    if !request.tools.is_empty() && request.messages.len() == 1 {
                        self.fall_back(Quirk::Tools, &cause);
                    }
                    return Err(self.failed(&cause, CHECK_SERVER));
                }
                Rejection::Refuses(Quirk::Parallel)
                    if self.slots.1 == 1 || quirks.contains(&Quirk::Parallel) =>
                {
                    return Err(self.too_long());
                }
                Rejection::Refuses(Quirk::LongReplies) if self.can_shrink() => {
                    on_setback(Setback::Fallback(
                        self.fall_back(Quirk::LongReplies, &cause),
                    ))?;
                }
                Rejection::Refuses(quirk)
                    if !quirks.contains(&quirk) && request.suffix.is_none() =>
                {
                    on_setback(Setback::Fallback(self.fall_back(quirk, &cause)))?;
                }
                Rejection::Final | Rejection::Refuses(_) => {
                    if request.suffix.is_some() {
                        self.fall_back(Quirk::FillIn, &cause);
                    }
                    return Err(self.failed(&cause, CHECK_SERVER));
                }
                Rejection::Passing(stated) => {
                    let wait = retries.next_wait(stated);
                    let wait = wait.ok_or_else(|| self.failed(&cause, TRY_LATER))?;
                    if wait > LONGEST_WAIT || Instant::now() + wait >= deadline {
                        let cause = format!("{cause}, and a retry would have to wait {wait:.0?}");
                        return Err(self.failed(&cause, TRY_LATER));
                    }
                    tracing::info!(?wait, "asking the model again");
                    darner_http::wait(wait, cancel)?;
                }
            }
        }
    }

    fn try_once(
        &self,
        request: &Request,
        deadline: Instant,
        cancel: &Cancel,
    ) -> std::result::Result<Reply, Box<Miss>> {
        let (slots, all) = &self.slots;
        let turn = slots.acquire_many(if self.has(Quirk::Parallel) { *all } else { 1 });
        let _turn = self
            .server
            .run(turn, deadline, cancel)
            .ok_or(Miss::NoAnswer(NoAnswer::Interrupted))?;
        let tokens = self.output_tokens(request);
        if let Some((endpoint, body)) = self.gap_in(request, tokens) {
            let answer = self
                .server
                .post(endpoint, &Default::default(), &body, deadline, cancel);
            return match answer.map_err(Miss::NoAnswer)? {
                answer if !answer.status.is_success() => Err(Miss::Rejected(answer).into()),
                answer => filling_in(&answer.body).ok_or_else(|| Miss::Foreign(answer).into()),
            };
        }
        let transport = Transport {
            server: Arc::clone(&self.server),
            quirks: self.quirks.lock().clone(),
            cancel: cancel.clone(),
            answer: Arc::default(),
            deadline,
        };
        let worded = request_of(request, tokens, self.binds_reasoning());
        let prefix = prefix_of(&worded);
        let stated = match self.ask_in_dialect(worded, transport.clone()) {
            Ok(response) if response.finish_reason().is_some() && response.error.is_none() => {
                return Ok(reply_of(&response, prefix));
            }
            Ok(response) => response.error.unwrap_or_default(),
            Err(error) if transport.answer.lock().is_none() => {
                return Err(Miss::Unsent(error).into());
            }
            Err(error) => error
                .provider_response_body()
                .unwrap_or_default()
                .to_owned(),
        };
        let answer = transport
            .answer
            .lock()
            .take()
            .unwrap_or(Err(NoAnswer::Interrupted));
        Err(Box::new(match answer.map_err(Miss::NoAnswer)? {
            answer if !answer.status.is_success() => Miss::Rejected(answer),
            answer if !answer.body.contains("{\"") => Miss::Foreign(answer),
            answer => Miss::BrokenOff(Answer {
                status: reqwest::StatusCode::SERVICE_UNAVAILABLE,
                body: stated,
                ..answer
            }),
        }))
    }

    /// What it means for the next try, and its cause as a clause.
    fn judge(
        &self,
        miss: Miss,
        tokens: u32,
        on_setback: &dyn Fn(Setback) -> Result<()>,
    ) -> Result<(Rejection, String)> {
        Ok(match miss {
            Miss::Rejected(answer) => {
                let rejection = match Rejection::of(&answer) {
                    // A server that does not state its context may have no room for the reply alone.
                    Rejection::PromptTooLong
                        if self.context_window().is_none()
                            && self.can_shrink()
                            && answer.body.contains(&tokens.to_string()) =>
                    {
                        Rejection::Refuses(Quirk::LongReplies)
                    }
                    rejection => rejection,
                };
                (rejection, self.describe(&answer))
            }
            Miss::Foreign(answer) => (
                Rejection::Final,
                format!(
                    "it sent no reply in this protocol; {}",
                    self.describe(&answer)
                ),
            ),
            Miss::BrokenOff(error) => {
                on_setback(Setback::BrokenOff)?;
                let cause = format!("the stream was cut off {}", self.explained(&error));
                (Rejection::of(&error), cause.trim_end().to_owned())
            }
            Miss::NoAnswer(NoAnswer::Broken(cause)) => (Rejection::Passing(None), cause),
            Miss::NoAnswer(NoAnswer::Interrupted) => {
                return Err(self.failed("the time ran out", MORE_TIME));
            }
            Miss::Unsent(error) if error.to_string().contains("Responses API") => (
                Rejection::Refuses(Quirk::ChatCompletions),
                "it takes no tools in chat completions".to_owned(),
            ),
            Miss::Unsent(error) => {
                let step = (
                    "Correct the profile; its `effort` may not suit this model.",
                    Remedy::ListModels,
                );
                return Err(self.failed(&format!("it cannot be asked like this; {error}"), step));
            }
        })
    }

    fn can_shrink(&self) -> bool {
        self.profile.output_tokens.is_none()
            && self.room.load(Ordering::Relaxed) > FEWEST_OUTPUT_TOKENS
    }

    /// Remembers what the server refused, and gives the sentence that tells the user.
    fn fall_back(&self, quirk: Quirk, cause: &str) -> String {
        let instead = match quirk {
            Quirk::MaxTokens => "The limit is now sent as `max_completion_tokens`",
            Quirk::LongReplies => {
                let room = self.room.load(Ordering::Relaxed);
                self.room
                    .store(FEWEST_OUTPUT_TOKENS.max(room / 4), Ordering::Relaxed);
                "Replies now get less room"
            }
            Quirk::Temperature => "No temperature is sent now",
            Quirk::StreamOptions => "Tokens may now be estimated",
            Quirk::ChatCompletions => "The Responses API is used now",
            Quirk::Tools => "The agent now writes its tool calls as text",
            Quirk::FillIn => "It is no longer asked to fill in lines",
            Quirk::Parallel => "It now gets one request at a time",
        };
        let told = format!(
            "{} refused a request: {cause}. {instead}.",
            self.profile.model
        );
        if self.quirks.lock().insert(quirk) {
            self.fallbacks.lock().push(told.clone());
        }
        told
    }

    fn describe(&self, answer: &Answer) -> String {
        let id = answer
            .headers
            .get("request-id")
            .and_then(|it| it.to_str().ok());
        tracing::warn!(status = %answer.status, id, "the model server refused a request");
        format!("it answered {} {}", answer.status, self.explained(answer))
            .trim_end()
            .to_owned()
    }

    /// The server's own words, in brackets; or nothing.
    fn explained(&self, answer: &Answer) -> String {
        let explanation = self.server.without_key(&explanation(answer));
        let words = explanation.split(|it: char| it.is_whitespace() || it.is_control());
        let words: Vec<_> = words.filter(|it| !it.is_empty()).collect();
        let short: String = words.join(" ").chars().take(LONGEST_EXPLANATION).collect();
        if short.is_empty() {
            short
        } else {
            format!("({short})")
        }
    }

    fn failed(&self, cause: &str, next_step: impl Into<NextStep>) -> Error {
        let (model, address) = (&self.profile.model, self.server.address());
        Error::new(
            ErrorCode::ModelFailed,
            format!("{model} at {address} gave no reply: {cause}."),
            next_step,
        )
    }
}
