//! Sends one request until it is answered, or until that is hopeless.

use std::time::{Duration, Instant};

use darner_domain::{Cancel, Error, ErrorCode, NextStep, Remedy, Result};

use super::http::{Answer, NoAnswer};
use super::rejection::{Rejection, explanation};
use super::wire::{Outgoing, Quirk, Reply, Unread};
use super::{CHECK_KEY, CHECK_SERVER, Client};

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

impl Client {
    /// `on_waste` hears of each reply that broke off, which is billed all the same.
    pub fn complete(
        &self,
        outgoing: &Outgoing,
        output_tokens: u32,
        deadline: Instant,
        cancel: &Cancel,
        on_waste: &dyn Fn() -> Result<()>,
    ) -> Result<Reply> {
        let (request, mut retries) = (outgoing.request(), darner_http::Retries::default());
        loop {
            self.halted.get().cloned().map_or(Ok(()), Err)?;
            let quirks = self.quirks.lock().clone();
            let (endpoint, body) = self.worded(request, output_tokens, &quirks);
            let answer = self.server.request(endpoint, Some(&body), deadline, cancel);
            cancel.check()?;
            let (rejection, cause) = match answer {
                Ok(answer) if answer.status.is_success() => match self.read(&answer.body) {
                    Ok(reply) => return Ok(reply),
                    Err(unread) => {
                        if matches!(unread, Unread::BrokenOff(_)) {
                            on_waste()?;
                        }
                        self.why_unread(unread, answer)
                    }
                },
                Ok(answer) => (Rejection::of(&answer), self.describe(&answer)),
                Err(NoAnswer::Broken(cause)) => (Rejection::Passing(None), cause),
                Err(NoAnswer::Interrupted) => {
                    return Err(self.failed("the time ran out", MORE_TIME));
                }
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
                // The caller words it anew, without tools.
                Rejection::Refuses(Quirk::Tools) if !request.tools.is_empty() => {
                    self.quirks.lock().insert(Quirk::Tools);
                    return Err(self.failed(&cause, CHECK_SERVER));
                }
                Rejection::Refuses(quirk) if quirk != Quirk::Tools && !quirks.contains(&quirk) => {
                    self.quirks.lock().insert(quirk);
                    self.quirks
                        .lock()
                        .extend((quirk == Quirk::MaxTokens).then_some(Quirk::ShortOutput));
                }
                Rejection::Final | Rejection::Refuses(_) => {
                    self.quirks
                        .lock()
                        .extend(request.suffix.as_ref().map(|_| Quirk::FillIn));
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

    fn why_unread(&self, unread: Unread, answer: Answer) -> (Rejection, String) {
        match unread {
            Unread::Foreign => (
                Rejection::Final,
                format!(
                    "it sent no reply in this protocol; {}",
                    self.describe(&answer)
                ),
            ),
            Unread::BrokenOff(body) => {
                let status = reqwest::StatusCode::SERVICE_UNAVAILABLE;
                let error = Answer {
                    body,
                    status,
                    ..answer
                };
                let cause = format!("the stream was cut off {}", self.explained(&error));
                (Rejection::of(&error), cause.trim_end().to_owned())
            }
        }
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
