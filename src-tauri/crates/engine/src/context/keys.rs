//! Keys are in the environment or the system's keychain, and never in Darner's files.

use darner_domain::{Error, ErrorCode, Profile, Remedy, Result};
use darner_models::Endpoint;
use keyring::Entry;

use crate::settings::variable;

/// `DARNER_API_KEY` is for the default profile alone, so that it goes to one server.
pub(crate) fn endpoint(profile: Profile, is_default: bool) -> Result<Endpoint> {
    check(&profile)?;
    let names = [
        is_default.then_some("DARNER_API_KEY"),
        profile.key_variable.as_deref(),
    ];
    let stored = || {
        entry(profile.server()?)
            .and_then(|entry| entry.get_password())
            .ok()
    };
    let key = (names.into_iter().flatten().find_map(variable))
        .or_else(|| profile.key_in_keychain.then(stored)?)
        .or_else(|| variable(profile.usual_key_variable()?));
    Ok(Endpoint { profile, key })
}

/// That the profile is whole.
pub(crate) fn check(profile: &Profile) -> Result<()> {
    let unusable = |cause: &str, step: &str| {
        Err(Error::bad_input(
            cause,
            (format!("{step}."), Remedy::NoModel),
        ))
    };
    let mut prices = [
        profile.input_price,
        profile.output_price,
        profile.cached_price,
    ]
    .into_iter()
    .flatten();
    match profile.provider.is_agent() {
        true if profile
            .agent_command()
            .is_none_or(|it| it.trim().is_empty()) =>
        {
            unusable(
                "An agent is named, but no command that starts it.",
                "Set the profile's `command`",
            )
        }
        true if !profile.model.is_empty() || profile.base_url.is_some() => unusable(
            "An agent has its own model and server.",
            "Choose them in the agent's own settings, and give none here",
        ),
        true => Ok(()),
        false
            if profile.command.is_some()
                || profile.folders.is_some()
                || profile.variables.is_some()
                || profile.sandbox.is_some() =>
        {
            unusable(
                "Only an agent has a command, folders, variables or a sandbox.",
                "Choose the provider `acp`",
            )
        }
        false if profile.model.is_empty() => unusable(
            "A model server is set, but no model.",
            "Set DARNER_MODEL or the profile's `model`",
        ),
        false if prices.any(|it| !it.is_finite() || it < 0.0) => {
            unusable("A price is below 0, or no number.", "Correct the profile")
        }
        false if profile.server().is_none() => unusable(
            "A model is named, but no server.",
            "Set DARNER_BASE_URL or the profile's `base_url`",
        ),
        false => Ok(()),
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
