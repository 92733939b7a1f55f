//! What a server says of itself and of a model, before anything is asked of that.

use std::time::{Duration, Instant};

use darner_domain::{Cancel, Error, ErrorCode, Provider, Remedy, Result};
use serde_json::{Value, json};

use super::Endpoint;
use super::http::{NoAnswer, Server};
use super::{CHECK_KEY, CHECK_SERVER};

const PATIENCE: Duration = Duration::from_secs(10);
/// Ollama sets memory aside for the whole window, so a model's own may be too much.
const OLLAMA_WINDOW: u32 = 16_384;
const WINDOWS: [&str; 6] = [
    "/meta/n_ctx",
    "/loaded_context_length",
    "/max_model_len",
    "/max_input_tokens",
    "/context_length",
    "/context_window",
];

#[derive(Default)]
pub(super) struct Greeting {
    /// A local server may turn out to be another than the profile says.
    pub(super) provider: Provider,
    pub(super) context_window: Option<u32>,
    pub(super) tools: Option<bool>,
    pub(super) fill_in: bool,
    pub(super) reasons: bool,
}

pub(super) fn greet(server: &Server, model: &str, cancel: &Cancel) -> Result<Greeting> {
    let mut models = match server.provider {
        Provider::Ollama => Vec::new(),
        _ => models_on(server, cancel)?,
    };
    let provider = match server.provider {
        // Through its `/v1`, Ollama would cut a long prompt and not say so.
        Provider::Openai => local_server_of(&models).unwrap_or(Provider::Openai),
        named => named,
    };
    let mut properties = Value::Null;
    match provider {
        Provider::Ollama => {
            return Ok(of_ollama(&ask(
                server,
                "/api/show",
                Some(json!({"model": model})),
                cancel,
            )?));
        }
        Provider::Llamacpp => properties = ask(server, "/props", None, cancel).unwrap_or_default(),
        Provider::Lmstudio => {
            models = items(&ask(server, "/api/v0/models", None, cancel)?["data"]).to_vec()
        }
        _ => {}
    }
    let is_llama_cpp = provider == Provider::Llamacpp;
    let own = models
        .iter()
        .find(|it| it["id"] == model || models.len() == 1 && is_llama_cpp);
    Ok(Greeting {
        provider,
        context_window: WINDOWS.iter().find_map(|path| size(own?.pointer(path)?)),
        tools: properties["chat_template_caps"]["supports_tools"].as_bool(),
        // It says plainly when it cannot.
        fill_in: is_llama_cpp,
        reasons: false,
    })
}

/// The names of a local server's chat models. Empty if another program answers there.
pub(crate) fn listed_models(endpoint: &Endpoint, cancel: &Cancel) -> Result<Vec<String>> {
    let models = models_on(&Server::new(endpoint)?, cancel)?;
    let names = models.iter().filter_map(|it| it["id"].as_str());
    Ok(names
        .filter(|it| !it.contains("embed"))
        .map(str::to_owned)
        .collect())
}

pub fn first_model(endpoint: &Endpoint, cancel: &Cancel) -> Result<String> {
    let first = listed_models(endpoint, cancel)?.into_iter().next();
    first.ok_or_else(|| {
        Error::bad_input(
            "The server lists no model.",
            "Load one on the server, or name the model.",
        )
    })
}

fn models_on(server: &Server, cancel: &Cancel) -> Result<Vec<Value>> {
    let endpoint = match server.provider {
        Provider::Anthropic | Provider::Ollama => "/v1/models",
        Provider::Gemini => "/v1beta/models",
        _ => "models",
    };
    Ok(items(&ask(server, endpoint, None, cancel)?["data"]).to_vec())
}

fn local_server_of(models: &[Value]) -> Option<Provider> {
    models.iter().find_map(|it| match it["owned_by"].as_str()? {
        "library" => Some(Provider::Ollama),
        "llamacpp" => Some(Provider::Llamacpp),
        "organization_owner" => Some(Provider::Lmstudio),
        "vllm" => Some(Provider::Vllm),
        _ => None,
    })
}

fn ask(server: &Server, endpoint: &str, body: Option<Value>, cancel: &Cancel) -> Result<Value> {
    let deadline = Instant::now() + PATIENCE;
    let answer = match body {
        Some(body) => server.post(endpoint, &Default::default(), &body, deadline, cancel),
        None => server.get(endpoint, deadline, cancel),
    };
    cancel.check()?;
    let (cause, next_step): (_, (&str, Remedy)) = match answer {
        // A restricted key may chat, although it may not list models.
        Ok(answer) if answer.status == 401 && !answer.body.contains("scope") => {
            (format!("it answered {}", answer.status), CHECK_KEY)
        }
        // Not every server lists its models, so any other answer will do.
        Ok(answer) => return Ok(serde_json::from_str(&answer.body).unwrap_or_default()),
        Err(NoAnswer::Broken(cause)) => (cause, CHECK_SERVER),
        Err(NoAnswer::Interrupted) => (
            format!("it did not answer in {} seconds", PATIENCE.as_secs()),
            CHECK_SERVER,
        ),
    };
    let message = format!(
        "The model server at {} cannot be reached: {cause}.",
        server.address()
    );
    Err(Error::new(ErrorCode::ModelUnreachable, message, next_step))
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn of_ollama(shown: &Value) -> Greeting {
    let can = |what: &str| items(&shown["capabilities"]).iter().any(|it| it == what);
    let mut facts = shown["model_info"].as_object().into_iter().flatten();
    let window = facts
        .find(|(name, _)| name.ends_with(".context_length"))
        .and_then(|(_, it)| size(it));
    Greeting {
        provider: Provider::Ollama,
        context_window: Some(window.unwrap_or(OLLAMA_WINDOW).min(OLLAMA_WINDOW)),
        tools: shown["capabilities"].is_array().then(|| can("tools")),
        fill_in: can("insert"),
        reasons: can("thinking"),
    }
}

fn size(value: &Value) -> Option<u32> {
    u32::try_from(value.as_u64()?).ok().filter(|it| *it > 0)
}
