//! The models that the user has set up.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Spend;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Provider {
    /// Any server that speaks OpenAI's chat completions.
    #[default]
    Openai,
    Anthropic,
    Ollama,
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
    /// Compares patches, gives an opinion on masking, and reviews changes.
    Judge,
    /// Merges an abbreviated snippet.
    Apply,
    Tidy,
}

/// One model on one server. What is null is asked of the server, or left at its default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    pub provider: Provider,
    pub base_url: Option<String>,
    pub model: String,
    /// The environment variable that holds the key.
    pub key_variable: Option<String>,
    pub key_in_keychain: bool,
    pub context_window: Option<u32>,
    pub output_tokens: Option<u32>,
    /// For a million tokens.
    pub input_price: Option<f64>,
    pub output_price: Option<f64>,
    pub tools: Option<bool>,
    pub fill_in: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct NamedProfile {
    pub name: String,
    pub profile: Profile,
    /// What it is used for.
    pub roles: Vec<Role>,
}

/// What a model was seen to do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Abilities {
    /// For a short reply.
    pub seconds: f64,
    pub context_window: Option<u32>,
    pub tools: bool,
    pub fill_in: bool,
    pub temperature: bool,
    pub reasons: bool,
    pub reports_usage: bool,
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ModelSetup {
    pub profiles: Vec<NamedProfile>,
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
    /// Null unless both prices are known.
    pub fn cost(&self, input_tokens: f64, output_tokens: f64) -> Option<f64> {
        Some((input_tokens * self.input_price? + output_tokens * self.output_price?) / 1e6)
    }
}
