//! Asks for the code between a prefix and a suffix, for which each server has its own endpoint.

use darner_domain::Provider;
use serde_json::{Value, json};

use super::ServedModel;
use crate::exchange::{AT_THE_LIMIT, Usage};
use crate::{Reply, Request};

impl ServedModel {
    /// The endpoint and the body. `None` unless `request` has a gap.
    pub(super) fn gap_in(&self, request: &Request, tokens: u32) -> Option<(&'static str, Value)> {
        let (Some(suffix), [crate::Message::User(prefix)]) =
            (&request.suffix, &request.messages[..])
        else {
            return None;
        };
        let (model, temperature) = (&self.profile.model, request.temperature);
        Some(match self.greeting.provider {
            Provider::Ollama => (
                "/api/generate",
                json!({
                    "model": model, "prompt": prefix, "suffix": suffix, "stream": false, "truncate": false,
                    "options": {"num_ctx": self.context_window(), "num_predict": tokens, "temperature": temperature, "repeat_penalty": 1.0},
                }),
            ),
            Provider::Llamacpp => (
                "/infill",
                json!({
                    "model": model, "input_prefix": prefix, "input_suffix": suffix,
                    "n_predict": tokens, "temperature": temperature, "repeat_penalty": 1.0,
                }),
            ),
            _ => (
                "completions",
                json!({
                    "model": model, "prompt": prefix, "suffix": suffix, "max_tokens": tokens, "temperature": temperature,
                }),
            ),
        })
    }
}

/// Each list names a field as Ollama, llama.cpp and OpenAI have it.
pub(super) fn filling_in(body: &str) -> Option<Reply> {
    let answer: Value = serde_json::from_str(body).ok()?;
    let field = |paths: [&str; 3]| paths.iter().find_map(|it| answer.pointer(it));
    let count = |paths| u32::try_from(field(paths)?.as_u64()?).ok();
    let ending = field(["/done_reason", "/stop_type", "/choices/0/finish_reason"]);
    let input = count([
        "/prompt_eval_count",
        "/tokens_evaluated",
        "/usage/prompt_tokens",
    ]);
    let output = count([
        "/eval_count",
        "/tokens_predicted",
        "/usage/completion_tokens",
    ]);
    Some(Reply {
        text: field(["/response", "/content", "/choices/0/text"])?
            .as_str()?
            .to_owned(),
        cut_off: ending
            .filter(|it| *it == "length" || *it == "limit")
            .map(|_| AT_THE_LIMIT.to_owned()),
        usage: input.zip(output).map(|(input, output)| Usage {
            input,
            output,
            ..Usage::default()
        }),
        ..Reply::default()
    })
}
