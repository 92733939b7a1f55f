//! Keys are in the environment or the system's keychain, and never in Darner's files.

use darner_domain::{Error, ErrorCode, Profile, Provider, Remedy, Result};
use darner_models::Endpoint;
use keyring::Entry;

use crate::settings::variable;

/// `DARNER_API_KEY` is for the default profile alone, so that it goes to one server.
pub(crate) fn endpoint(profile: Profile, is_default: bool) -> Result<Endpoint> {
    let base_url = server_of(&profile)?;
    let is_anthropic_itself = profile.provider == Provider::Anthropic && profile.base_url.is_none();
    let names = [
        is_default.then_some("DARNER_API_KEY"),
        profile.key_variable.as_deref(),
    ];
    let stored = || entry(&base_url).and_then(|entry| entry.get_password()).ok();
    let key = (names.into_iter().flatten().find_map(variable))
        .or_else(|| profile.key_in_keychain.then(stored)?)
        .or_else(|| is_anthropic_itself.then(|| variable("ANTHROPIC_API_KEY"))?);
    Ok(Endpoint {
        profile,
        base_url,
        key,
    })
}

/// Also checks that the profile is whole.
pub(crate) fn server_of(profile: &Profile) -> Result<String> {
    let unusable = |cause: &str, step: &str| {
        Err(Error::bad_input(
            cause,
            (format!("{step}."), Remedy::NoModel),
        ))
    };
    match (&profile.base_url, profile.provider) {
        _ if profile.model.is_empty() => unusable(
            "A model server is set, but no model.",
            "Set DARNER_MODEL or the profile's `model`",
        ),
        _ if [profile.input_price, profile.output_price]
            .into_iter()
            .flatten()
            .any(|it| !it.is_finite() || it < 0.0) =>
        {
            unusable("A price is below 0, or no number.", "Correct the profile")
        }
        (Some(url), _) => Ok(url.clone()),
        (None, Provider::Anthropic) => Ok("https://api.anthropic.com".to_owned()),
        (None, Provider::Ollama) => Ok("http://127.0.0.1:11434".to_owned()),
        (None, Provider::Openai) => unusable(
            "A model is named, but no server.",
            "Set DARNER_BASE_URL or the profile's `base_url`",
        ),
    }
}

pub(crate) fn store(base_url: &str, key: &str) -> Result<()> {
    entry(base_url)
        .and_then(|entry| entry.set_password(key.trim()))
        .map_err(|error| {
            Error::new(
                ErrorCode::Storage,
                format!("The system's keychain did not take the key: {error}."),
                "Unlock the keychain, or name an environment variable that holds the key.",
            )
        })
}

pub(crate) fn forget(base_url: &str) {
    drop(entry(base_url).and_then(|entry| entry.delete_credential()));
}

/// One for each server, so that no key goes to another.
fn entry(base_url: &str) -> keyring::Result<Entry> {
    Entry::new("darner-model", base_url)
}
