//! Asks for one reply, in the dialect of the model's server.

use darner_domain::{Effort, Provider};
use rig_core::completion::{
    self, CacheRetention, CompletionRequest, CompletionResponse, Reasoning,
};
use rig_core::operation::Completion;
use rig_core::providers::anthropic::AnthropicConfig;
use rig_core::providers::gemini::GeminiConfig;
use rig_core::providers::ollama::OllamaConfig;
use rig_core::providers::openai::{OpenAIConfig, Route, wire};
use rig_core::{DynModel, ProviderError};
use serde_json::{Value, json};

use super::transport::Transport;
use super::{Quirk, ServedModel};

/// `Server` adds the real one, so that the library never holds it.
const NO_KEY: &str = "none";

impl ServedModel {
    pub(super) fn ask_in_dialect(
        &self,
        request: CompletionRequest,
        transport: Transport,
    ) -> Result<CompletionResponse, Box<ProviderError>> {
        let stream = self
            .model_on(transport)
            .stream(self.with_options(request))?;
        Ok(futures::executor::block_on(stream.finish())?)
    }

    /// Whether its reasoning is valid only after the very messages that it followed.
    pub(super) fn binds_reasoning(&self) -> bool {
        self.greeting.provider == Provider::Anthropic || self.profile.model.contains("claude")
    }

    fn model_on(&self, transport: Transport) -> DynModel<Completion> {
        let (origin, model) = (self.server.origin(), &self.profile.model);
        let dialect = match self.greeting.provider {
            Provider::Anthropic => {
                let client = AnthropicConfig::new(NO_KEY)
                    .with_base_url(origin)
                    .connect(transport);
                let mut model = client.completion(model);
                model.wire = model.wire.with_prompt_caching();
                return model.erase();
            }
            Provider::Gemini => {
                let client = GeminiConfig::new(NO_KEY)
                    .with_base_url(origin)
                    .connect(transport);
                return client.completion(model).erase();
            }
            Provider::Ollama => {
                let client = OllamaConfig::new().with_base_url(origin).connect(transport);
                return client.native_completion(model).erase();
            }
            Provider::Deepseek => &wire::DEEPSEEK,
            Provider::Openrouter => &wire::OPENROUTER,
            Provider::Groq => &wire::GROQ,
            Provider::Llamacpp => &wire::LLAMACPP,
            _ => &wire::OPENAI,
        };
        let route = match self.has(Quirk::ChatCompletions) {
            true => Route::Responses,
            false => Route::Chat,
        };
        let config = OpenAIConfig::with_key(dialect, NO_KEY)
            .with_base_url(origin)
            .with_route(route);
        config.connect(transport).completion(model).erase()
    }

    fn with_options(&self, mut request: CompletionRequest) -> CompletionRequest {
        request
            .temperature
            .take_if(|_| self.has(Quirk::Temperature));
        let mut effort = self.profile.effort;
        request.additional_params = match self.greeting.provider {
            // Code repeats itself, and older versions penalise that. Without `truncate`, a long prompt is cut silently.
            Provider::Ollama => Some(json!({
                "truncate": false, "shift": false, "num_ctx": self.context_window(), "repeat_penalty": 1.0,
            })),
            Provider::Qwen => {
                (effort.take()).map(|it| json!({"enable_thinking": it != Effort::None}))
            }
            // The provider keeps no copy, so the reasoning must come along to be sent back.
            _ if self.has(Quirk::ChatCompletions) => {
                Some(json!({"store": false, "include": ["reasoning.encrypted_content"]}))
            }
            _ => None,
        };
        if self.greeting.provider == Provider::Openrouter && self.binds_reasoning() {
            request = request.cache(CacheRetention::Short);
        }
        request.options.reasoning = effort.map(|effort| match effort {
            Effort::None => Reasoning::Off,
            Effort::Low => completion::Effort::Low.into(),
            Effort::Medium => completion::Effort::Medium.into(),
            Effort::High => completion::Effort::High.into(),
            Effort::Max => completion::Effort::Max.into(),
        });
        request
    }
}

/// Changes the body of a chat completion for servers that take less than OpenAI does.
pub(super) fn simplify(body: &mut Value, has: impl Fn(Quirk) -> bool) {
    if let Some(content) = body.pointer_mut("/messages/0/content")
        && let Some([only]) = content.as_array().map(Vec::as_slice)
        && only["cache_control"].is_null()
    {
        *content = only["text"].clone();
    }
    let Some(fields) = body.as_object_mut() else {
        return;
    };
    if has(Quirk::StreamOptions) {
        fields.remove("stream_options");
    }
    if has(Quirk::MaxTokens)
        && let Some(limit) = fields.remove("max_tokens")
    {
        fields.insert("max_completion_tokens".to_owned(), limit);
    }
}
