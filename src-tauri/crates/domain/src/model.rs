//! The models that the user has set up.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Provider, Spend, name_of};

const AZURE_HOSTS: [&str; 3] = [
    ".openai.azure.com",
    ".cognitiveservices.azure.com",
    ".services.ai.azure.com",
];

/// How hard a reasoning model thinks before it answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Effort {
    None,
    Low,
    Medium,
    High,
    Max,
}

/// What a model is asked to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Stands in for any role without a profile, except `Tidy`.
    Default,
    Sample,
    Fill,
    Agent,
    /// Writes the challenge's tests, compares patches, and reviews changes.
    Judge,
    /// Merges an abbreviated snippet.
    Apply,
    Tidy,
}

/// One model on one server, or one coding agent. What is null is asked of the server, or left at its default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    pub provider: Provider,
    pub base_url: Option<String>,
    pub model: String,
    /// A line for `sh` that starts an agent, in place of the usual one.
    pub command: Option<String>,
    /// Further files and folders that an agent may read and change, such as those of its login.
    pub folders: Option<Vec<String>>,
    /// Further environment variables that an agent gets.
    pub variables: Option<Vec<String>>,
    /// With `false`, an agent runs with all of the user's access.
    pub sandbox: Option<bool>,
    /// The environment variable that holds the key.
    pub key_variable: Option<String>,
    pub key_in_keychain: bool,
    pub context_window: Option<u32>,
    pub output_tokens: Option<u32>,
    /// For a million tokens.
    pub input_price: Option<f64>,
    pub output_price: Option<f64>,
    /// For input that the server reads from its cache.
    pub cached_price: Option<f64>,
    pub effort: Option<Effort>,
    /// The most requests that are sent at once.
    pub parallel: Option<std::num::NonZeroU8>,
    /// Whether to use OpenAI's Responses API in place of chat completions.
    pub responses: Option<bool>,
    pub tools: Option<bool>,
    pub fill_in: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct NamedProfile {
    pub name: String,
    pub profile: Profile,
    /// What it is used for.
    pub roles: Vec<Role>,
    /// Its own, or else the provider's listed ones.
    pub prices: Option<Prices>,
}

/// For a million tokens.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Prices {
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
    pub cache_write: f64,
}

/// A provider that this machine has a sign of. It is not used until the user adds it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Offer {
    pub provider: Provider,
    /// What was found, in a sentence.
    pub sign: String,
    /// What the user must do before it can be added.
    pub lacks: Option<String>,
}

/// What a model was seen to do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Abilities {
    /// It is a coding agent, so only `seconds` says anything.
    pub is_agent: bool,
    /// For a short reply.
    pub seconds: f64,
    pub context_window: Option<u32>,
    /// It called a tool, and took the result in a second turn.
    pub tools: bool,
    pub fill_in: bool,
    pub temperature: bool,
    pub reasons: bool,
    pub reports_usage: bool,
    /// What the server refused, and what is done in its place.
    pub fallbacks: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PromptVersion {
    pub name: String,
    #[serde(default)]
    pub purpose: String,
    /// `name@hash`, from its text.
    pub version: String,
    /// The user's file, when that overrides the one built in.
    pub file: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct ModelSetup {
    pub profiles: Vec<NamedProfile>,
    pub offers: Vec<Offer>,
    pub presets: Vec<crate::Preset>,
    pub prompts: Vec<PromptVersion>,
    /// In the last 24 hours.
    pub spent: Spend,
}

impl Role {
    pub const ALL: [Self; 7] = [
        Self::Default,
        Self::Sample,
        Self::Fill,
        Self::Agent,
        Self::Judge,
        Self::Apply,
        Self::Tidy,
    ];
}

impl Profile {
    /// `None` for an agent. A model's name alone never chooses OpenAI's own server.
    pub fn server(&self) -> Option<&str> {
        let usual = self.provider.preset().url;
        (self.base_url.as_deref()).or(usual.filter(|_| self.provider != Provider::Openai))
    }

    /// The line that starts it, if it is an agent.
    pub fn agent_command(&self) -> Option<&str> {
        let preset = self.provider.preset();
        (self.command.as_deref().or(preset.command)).filter(|_| self.provider.is_agent())
    }

    /// The usual variable for its key. That key goes to no other server than the provider's own.
    pub fn usual_key_variable(&self) -> Option<&'static str> {
        let preset = self.provider.preset();
        let server = self.server()?.trim_end_matches('/');
        let host = server
            .strip_prefix("https://")
            .and_then(|it| it.split(['/', '\\', '?', '#']).next());
        let is_own = match self.provider {
            Provider::Azure => {
                host.is_some_and(|host| AZURE_HOSTS.iter().any(|it| host.ends_with(it)))
            }
            _ => Some(server) == preset.url,
        };
        preset.key_variable.filter(|_| is_own)
    }

    /// What records and messages call it.
    pub fn label(&self) -> String {
        match self.model.is_empty() {
            true => name_of(self.provider),
            false => self.model.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_usual_key_goes_only_to_its_own_provider() {
        let variable = |provider, url: Option<&str>| {
            let profile = Profile {
                provider,
                base_url: url.map(str::to_owned),
                ..Profile::default()
            };
            profile.usual_key_variable()
        };
        let [openai, azure] = [
            "https://api.openai.com/v1/",
            "https://shop.openai.azure.com",
        ];
        assert_eq!(variable(Provider::Groq, None), Some("GROQ_API_KEY"));
        assert_eq!(
            variable(Provider::Openai, Some(openai)),
            Some("OPENAI_API_KEY")
        );
        assert_eq!(
            variable(Provider::Azure, Some(azure)),
            Some("AZURE_OPENAI_API_KEY")
        );
        for (provider, url) in [
            (Provider::Openai, None),
            (Provider::Openai, Some("http://127.0.0.1:8080/v1")),
            (Provider::Groq, Some(openai)),
            (
                Provider::Azure,
                Some("https://example.org?a.openai.azure.com"),
            ),
            (
                Provider::Azure,
                Some("https://any.eastus.cloudapp.azure.com"),
            ),
        ] {
            assert_eq!(variable(provider, url), None, "{url:?}");
        }
    }
}
