//! What a server says of itself and of a model, before anything is asked of that.

use std::time::{Duration, Instant};

use darner_domain::{Cancel, Provider, Remedy};
use serde_json::{Value, json};

use super::http::{NoAnswer, Server};
use super::wire::items;
use super::{CHECK_KEY, CHECK_SERVER};

const PATIENCE: Duration = Duration::from_secs(10);
/// Ollama sets memory aside for the whole window, so a model's own may be too much.
const OLLAMA_WINDOW: u32 = 16_384;

#[derive(Default)]
pub(super) struct Greeting {
    pub(super) dialect: Provider,
    pub(super) is_llama_cpp: bool,
    pub(super) context_window: Option<u32>,
    pub(super) tools: Option<bool>,
    pub(super) fill_in: bool,
    pub(super) reasons: bool,
}

/// The error is a cause, as a clause, and the next step.
pub(super) fn greet(
    server: &Server,
    provider: Provider,
    model: &str,
    cancel: &Cancel,
) -> Result<Greeting, (String, (&'static str, Remedy))> {
    let ask = |endpoint, body: Option<Value>| {
        match server.request(endpoint, body.as_ref(), Instant::now() + PATIENCE, cancel) {
            Ok(answer) if matches!(answer.status.as_u16(), 401 | 403) => {
                Err((format!("it answered {}", answer.status), CHECK_KEY))
            }
            // Not every server lists its models, so any other answer will do.
            Ok(answer) => Ok(serde_json::from_str::<Value>(&answer.body).unwrap_or_default()),
            Err(NoAnswer::Broken(cause)) => Err((cause, CHECK_SERVER)),
            Err(NoAnswer::Interrupted) => Err((
                format!("it did not answer in {} seconds", PATIENCE.as_secs()),
                CHECK_SERVER,
            )),
        }
    };
    let listed = match provider {
        Provider::Openai => ask("models", None)?,
        Provider::Anthropic => ask("/v1/models", None)?,
        Provider::Ollama => Value::Null,
    };
    let models = items(&listed["data"]);
    let owned_by = |owner: &str| models.iter().any(|it| it["owned_by"] == owner);
    // Through its `/v1`, Ollama would cut a long prompt and not say so.
    if provider == Provider::Ollama || owned_by("library") {
        return Ok(of_ollama(&ask("/api/show", Some(json!({"model": model})))?));
    }
    let is_llama_cpp = provider == Provider::Openai && owned_by("llamacpp");
    let own = models
        .iter()
        .find(|it| it["id"] == model || models.len() == 1 && is_llama_cpp);
    let windows = [
        "/meta/n_ctx",
        "/max_model_len",
        "/max_input_tokens",
        "/context_length",
    ];
    let properties = if is_llama_cpp {
        ask("/props", None).unwrap_or_default()
    } else {
        Value::Null
    };
    Ok(Greeting {
        dialect: provider,
        is_llama_cpp,
        context_window: windows.iter().find_map(|path| size(own?.pointer(path)?)),
        tools: properties["chat_template_caps"]["supports_tools"].as_bool(),
        // It says plainly when it cannot.
        fill_in: is_llama_cpp,
        reasons: false,
    })
}

fn of_ollama(shown: &Value) -> Greeting {
    let can = |what: &str| items(&shown["capabilities"]).iter().any(|it| it == what);
    let mut facts = shown["model_info"].as_object().into_iter().flatten();
    let window = facts
        .find(|(name, _)| name.ends_with(".context_length"))
        .and_then(|(_, it)| size(it));
    Greeting {
        dialect: Provider::Ollama,
        is_llama_cpp: false,
        context_window: Some(window.unwrap_or(OLLAMA_WINDOW).min(OLLAMA_WINDOW)),
        tools: shown["capabilities"].is_array().then(|| can("tools")),
        fill_in: can("insert"),
        reasons: can("thinking"),
    }
}

fn size(value: &Value) -> Option<u32> {
    u32::try_from(value.as_u64()?).ok().filter(|it| *it > 0)
}
