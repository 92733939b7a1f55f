//! What is published about a hosted model: its limits and its prices.

use darner_domain::{Prices, Profile, Provider};
use rig_core::catalog::{Catalog, ModelSpec};
use rig_core::providers::registry::ProviderId;

pub(super) fn spec(provider: Provider, model: &str) -> Option<&'static ModelSpec> {
    let vendor = match provider {
        Provider::Openai => "openai",
        Provider::Anthropic => "anthropic",
        Provider::Gemini => "gcp.gemini",
        Provider::Deepseek => "deepseek",
        Provider::Azure => "azure.openai",
        Provider::Openrouter => "openrouter",
        Provider::Groq => "groq",
        _ => return None,
    };
    Catalog::builtin().find(ProviderId::catalog(vendor)?, model)
}

/// The profile's own prices, or else the listed ones.
pub fn prices_of(profile: &Profile) -> Option<Prices> {
    let listed = spec(profile.provider, &profile.model).and_then(|it| it.pricing);
    let input = profile.input_price.or(listed.map(|it| it.input))?;
    // As shares of the price of other input.
    let (read, write) = match listed.filter(|it| it.input > 0.0) {
        Some(it) => [it.cache_read, it.cache_write]
            .map(|price| price.map_or(1.0, |price| price / it.input))
            .into(),
        None if profile.provider == Provider::Anthropic => (0.1, 1.25),
        None => (1.0, 1.0),
    };
    Some(Prices {
        input,
        output: profile.output_price.or(listed.map(|it| it.output))?,
        cache_read: profile.cached_price.unwrap_or(input * read),
        cache_write: input * write,
    })
}

#[cfg(test)]
mod tests {
    use darner_domain::PRESETS;

    use super::*;
    use crate::exchange::Usage;

    #[test]
    fn a_presets_model_calls_tools_and_has_prices_that_a_profile_may_replace() {
        // The catalog lacks Alibaba's own service.
        for preset in PRESETS.iter().filter(|it| it.provider != Provider::Qwen) {
            let Some(model) = preset.model else { continue };
            let spec = spec(preset.provider, model).expect(model);
            assert!(
                spec.tools && !spec.deprecated && spec.pricing.is_some(),
                "{model}"
            );
        }
        let profile = Profile {
            provider: Provider::Anthropic,
            model: "claude-sonnet-5-5".to_owned(),
            input_price: Some(100.0),
            output_price: Some(0.0),
            ..Profile::default()
        };
        let usage = Usage {
            input: 30_000,
            output: 1,
            cache_read: 10_000,
            cache_write: 10_000,
        };
        assert!((usage.cost(prices_of(&profile).unwrap()) - 2.35).abs() < 1e-9);
    }
}
