//! The chat completions protocol, with its retries.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use darner_domain::{Cancel, Error, ErrorCode};
use serde::Deserialize;
use serde_json::{Value, json};

use super::http::{Answer, NoAnswer, Server};
use super::rejection::{Rejection, explanation};
use super::settings::ModelSettings;

const PROBE_TIME: Duration = Duration::from_secs(10);
/// One for each retry, used when the server names no wait.
const BACKOFF: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(2)];
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const OUTPUT_TOKENS: u32 = 1_200;
/// Reasoning counts against the limit too.
const REASONING_OUTPUT_TOKENS: u32 = 8_000;
const LONGEST_EXPLANATION: usize = 300;

const CHECK_SERVER: &str = "Check that the server runs and that DARNER_BASE_URL and DARNER_MODEL name it, or pass --no-model.";
const CHECK_KEY: &str = "Set DARNER_API_KEY to a key for this server, or pass --no-model.";
const CHECK_CREDIT: &str = "Add credit or raise the limit with the provider, or pass --no-model.";
const TRY_LATER: &str = "Try again later, or pass --no-model.";

pub(super) struct Chat {
    server: Server,
    model: String,
    wants_completion_tokens: AtomicBool,
    reasons_at_length: AtomicBool,
}

pub(super) struct Reply {
    pub(super) text: String,
    /// Why the text stops short of what the model meant to say.
    pub(super) unfinished: Option<String>,
}

pub(super) enum ChatError {
    PromptTooLong,
    Failed(Error),
}

#[derive(Deserialize)]
struct Completion {
    choices: Vec<Choice>,
}

#[derive(Deserialize)]
struct Choice {
    message: Message,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Message {
    content: Option<String>,
    reasoning: Option<String>,
    reasoning_content: Option<String>,
}

impl Chat {
    pub(super) fn connect(settings: &ModelSettings, cancel: &Cancel) -> Result<Self, Error> {
        let unreachable =
            |message, next_step| Error::new(ErrorCode::ModelUnreachable, message, next_step);
        let server = Server::new(settings).map_err(|cause| {
            unreachable(format!("The model cannot be used: {cause}."), CHECK_SERVER)
        })?;
        let probe = server.request("models", None, Instant::now() + PROBE_TIME, cancel);
        cancel.check()?;
        let (cause, next_step) = match probe {
            // Not every server lists its models, so any other answer will do.
            Ok(answer) if !matches!(answer.status.as_u16(), 401 | 403) => {
                return Ok(Self {
                    server,
                    model: settings.model.clone(),
                    wants_completion_tokens: AtomicBool::new(false),
                    reasons_at_length: AtomicBool::new(false),
                });
            }
            Ok(answer) => (format!("it answered {}", answer.status), CHECK_KEY),
            Err(NoAnswer::Broken(cause)) => (cause, CHECK_SERVER),
            Err(NoAnswer::Interrupted) => (
                format!("it did not answer in {} seconds", PROBE_TIME.as_secs()),
                CHECK_SERVER,
            ),
        };
        Err(unreachable(
            format!(
                "The model server at {} cannot be reached: {cause}.",
                server.address()
            ),
            next_step,
        ))
    }

    pub(super) fn complete(
        &self,
        prompt: &str,
        deadline: Instant,
        cancel: &Cancel,
    ) -> Result<Reply, ChatError> {
        let mut backoff = BACKOFF.into_iter();
        loop {
            let uses_completion_tokens = self.wants_completion_tokens.load(Ordering::Relaxed);
            let body = self.body(prompt, uses_completion_tokens);
            let answer = self
                .server
                .request("chat/completions", Some(&body), deadline, cancel);
            cancel.check().map_err(ChatError::Failed)?;
            let (rejection, cause) = match answer {
                Ok(answer) if answer.status.is_success() => return self.reply_in(&answer),
                Ok(answer) => (Rejection::of(&answer), self.describe(&answer)),
                Err(NoAnswer::Broken(cause)) => (Rejection::Passing(None), cause),
                Err(NoAnswer::Interrupted) => {
                    return Err(self.failed(
                        "the time ran out",
                        "Allow more time with --budget, or choose a faster model.",
                    ));
                }
            };
            match rejection {
                Rejection::PromptTooLong => return Err(ChatError::PromptTooLong),
                Rejection::WantsCompletionTokens if !uses_completion_tokens => {
                    self.wants_completion_tokens.store(true, Ordering::Relaxed);
                }
                Rejection::QuotaExhausted => {
                    return Err(
                        self.failed(&format!("the quota is used up; {cause}"), CHECK_CREDIT)
                    );
                }
                Rejection::KeyRefused => return Err(self.failed(&cause, CHECK_KEY)),
                Rejection::Final | Rejection::WantsCompletionTokens => {
                    return Err(self.failed(&cause, CHECK_SERVER));
                }
                Rejection::Passing(stated) => {
                    let usual = backoff
                        .next()
                        .ok_or_else(|| self.failed(&cause, TRY_LATER))?;
                    let wait = stated.unwrap_or(usual);
                    if wait > LONGEST_WAIT || Instant::now() + wait >= deadline {
                        let cause = format!("{cause}, and a retry would have to wait {wait:.0?}");
                        return Err(self.failed(&cause, TRY_LATER));
                    }
                    tracing::info!(?wait, "asking the model again");
                    self.server.pause(wait, cancel);
                }
            }
        }
    }

    /// No temperature is sent, since several models refuse any but their own.
    fn body(&self, prompt: &str, uses_completion_tokens: bool) -> Value {
        let limit_name = if uses_completion_tokens {
            "max_completion_tokens"
        } else {
            "max_tokens"
        };
        let reasons = uses_completion_tokens || self.reasons_at_length.load(Ordering::Relaxed);
        json!({
            "model": self.model,
            "messages": [{"role": "user", "content": prompt}],
            limit_name: if reasons { REASONING_OUTPUT_TOKENS } else { OUTPUT_TOKENS },
        })
    }

    fn reply_in(&self, answer: &Answer) -> Result<Reply, ChatError> {
        let completion = serde_json::from_str::<Completion>(&answer.body).ok();
        let Some(Choice {
            message,
            finish_reason,
        }) = completion.and_then(|it| it.choices.into_iter().next())
        else {
            return Err(self.failed(
                &format!("it sent no chat completion; {}", self.describe(answer)),
                CHECK_SERVER,
            ));
        };
        let text = message.content.unwrap_or_default();
        let unfinished = match finish_reason.as_deref() {
            None | Some("stop" | "eos" | "end_turn") => None,
            Some("length") => {
                let reasoning = message
                    .reasoning
                    .or(message.reasoning_content)
                    .unwrap_or_default();
                let has_reasoned =
                    !reasoning.is_empty() || text.is_empty() || text.contains("think>");
                self.reasons_at_length
                    .fetch_or(has_reasoned, Ordering::Relaxed);
                Some("The reply was cut off at the token limit.".to_owned())
            }
            Some(reason) => Some(format!("The reply was cut off ({reason}).")),
        };
        Ok(Reply { text, unfinished })
    }

    fn describe(&self, answer: &Answer) -> String {
        let explanation = self.server.without_key(&explanation(answer));
        let words: Vec<&str> = explanation
            .split(|it: char| it.is_whitespace() || it.is_control())
            .filter(|it| !it.is_empty())
            .collect();
        let short: String = words.join(" ").chars().take(LONGEST_EXPLANATION).collect();
        if short.is_empty() {
            format!("it answered {}", answer.status)
        } else {
            format!("it answered {} ({short})", answer.status)
        }
    }

    fn failed(&self, cause: &str, next_step: &str) -> ChatError {
        let message = format!(
            "{} at {} gave no reply: {cause}.",
            self.model,
            self.server.address()
        );
        ChatError::Failed(Error::new(ErrorCode::ModelFailed, message, next_step))
    }
}
