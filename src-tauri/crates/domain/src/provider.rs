//! The services, local servers and coding agents that Darner knows.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Provider {
    /// OpenAI, or any server that speaks its chat completions.
    #[default]
    Openai,
    Anthropic,
    Gemini,
    Deepseek,
    Qwen,
    Azure,
    Openrouter,
    Groq,
    Ollama,
    Llamacpp,
    Lmstudio,
    Vllm,
    ClaudeCode,
    Codex,
    GeminiCli,
    /// Any other agent that speaks the Agent Client Protocol.
    Acp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ProviderKind {
    Hosted,
    Local,
    Agent,
}

/// What a profile of this provider has, unless the user gives something else.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
pub struct Preset {
    pub provider: Provider,
    pub kind: ProviderKind,
    pub title: &'static str,
    pub url: Option<&'static str>,
    pub model: Option<&'static str>,
    pub key_variable: Option<&'static str>,
    pub command: Option<&'static str>,
}

const fn local(provider: Provider, title: &'static str, url: &'static str) -> Preset {
    Preset {
        kind: ProviderKind::Local,
        url: Some(url),
        ..agent(provider, title, None)
    }
}

const fn hosted(provider: Provider, [title, url, model, key]: [&'static str; 4]) -> Preset {
    Preset {
        kind: ProviderKind::Hosted,
        model: Some(model),
        key_variable: Some(key),
        ..local(provider, title, url)
    }
}

const fn agent(provider: Provider, title: &'static str, command: Option<&'static str>) -> Preset {
    Preset {
        provider,
        kind: ProviderKind::Agent,
        title,
        url: None,
        model: None,
        key_variable: None,
        command,
    }
}

/// In the order of `Provider`.
#[rustfmt::skip]
pub const PRESETS: [Preset; 16] = [
    hosted(Provider::Openai, ["OpenAI", "https://api.openai.com/v1", "gpt-6.1-sol", "OPENAI_API_KEY"]),
    hosted(Provider::Anthropic, ["Anthropic", "https://api.anthropic.com", "claude-sonnet-5-5", "ANTHROPIC_API_KEY"]),
    hosted(Provider::Gemini, ["Gemini", "https://generativelanguage.googleapis.com", "gemini-3.8-flash", "GEMINI_API_KEY"]),
    hosted(Provider::Deepseek, ["DeepSeek", "https://api.deepseek.com", "deepseek-v4-pro", "DEEPSEEK_API_KEY"]),
    hosted(Provider::Qwen, ["Qwen", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "qwen3.8-max", "DASHSCOPE_API_KEY"]),
    // Each customer has a server of their own, and names their own deployments.
    Preset { url: None, model: None, ..hosted(Provider::Azure, ["Azure OpenAI", "", "", "AZURE_OPENAI_API_KEY"]) },
    hosted(Provider::Openrouter, ["OpenRouter", "https://openrouter.ai/api/v1", "anthropic/claude-sonnet-5.5", "OPENROUTER_API_KEY"]),
    hosted(Provider::Groq, ["Groq", "https://api.groq.com/openai/v1", "openai/gpt-oss-120b", "GROQ_API_KEY"]),
    local(Provider::Ollama, "Ollama", "http://127.0.0.1:11434"),
    local(Provider::Llamacpp, "llama.cpp", "http://127.0.0.1:8080/v1"),
    local(Provider::Lmstudio, "LM Studio", "http://127.0.0.1:1234/v1"),
    local(Provider::Vllm, "vLLM", "http://127.0.0.1:8000/v1"),
    agent(Provider::ClaudeCode, "Claude Code", Some("claude-agent-acp")),
    agent(Provider::Codex, "Codex", Some("codex-acp")),
    agent(Provider::GeminiCli, "Gemini CLI", Some("gemini --acp")),
    agent(Provider::Acp, "Another agent", None),
];

impl Provider {
    pub fn preset(self) -> Preset {
        PRESETS[self as usize]
    }

    pub fn is_agent(self) -> bool {
        self.preset().kind == ProviderKind::Agent
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_provider_finds_its_own_preset() {
        assert!(PRESETS.iter().all(|it| it.provider.preset() == *it));
    }
}
