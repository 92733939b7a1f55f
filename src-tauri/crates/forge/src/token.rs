//! Tokens are in the environment or the system's keychain, and never in Darner's files.

use darner_domain::{Error, ErrorCode, Hosted, Result};
use keyring::Entry;
use secrecy::SecretString;

/// One for each server, so that no token goes to another.
fn entry(hosted: &Hosted) -> keyring::Result<Entry> {
    Entry::new("darner", &hosted.url)
}

pub(crate) fn token(hosted: &Hosted) -> Option<SecretString> {
    let set = std::env::var(&hosted.token_variable)
        .ok()
        .filter(|it| !it.trim().is_empty());
    let token = set.or_else(|| entry(hosted).and_then(|entry| entry.get_password()).ok())?;
    Some(token.trim().into())
}

pub fn store_token(hosted: &Hosted, token: &str) -> Result<()> {
    let stored = entry(hosted).and_then(|entry| entry.set_password(token.trim()));
    stored.map_err(|error| {
        Error::new(
            ErrorCode::Storage,
            format!("The system's keychain did not take the token: {error}."),
            format!(
                "Unlock the keychain, or put the token in {} instead.",
                hosted.token_variable
            ),
        )
    })
}

/// Having none is no error.
pub fn forget_token(hosted: &Hosted) {
    drop(entry(hosted).and_then(|entry| entry.delete_credential()));
}
