//! Connecting a checkout to the places that its failures come from.

use std::path::{Path, PathBuf};

use darner_domain::{Cancel, Error, Feed, Remedy, Result, Source, SourceId, content_id};
use darner_forge::Address;
use darner_git::Checkout;
use serde::Deserialize;

use super::Intake;
use crate::queue::picked;

#[derive(Deserialize, ts_rs::TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Connection {
    Commits {
        on_save: bool,
    },
    /// A relative path starts at the folder that is being connected.
    Logs {
        path: PathBuf,
    },
    /// A token goes to the system's keychain.
    Hosted {
        address: Address,
        token: Option<String>,
    },
}

impl Intake<'_> {
    pub fn sources(&self) -> Result<Vec<Source>> {
        self.store.sources()
    }

    /// Connecting the same place again changes its options, and has it read at once.
    pub fn connect_source(
        &self,
        folder: &Path,
        connection: Connection,
        cancel: &Cancel,
    ) -> Result<Source> {
        let checkout = Checkout::open(folder)?;
        let repository = checkout.repository()?;
        let (place, feed) = match connection {
            Connection::Commits { on_save } => (String::new(), Feed::Commits { on_save }),
            Connection::Logs { path } => {
                let path = self.log_path(&folder.join(path), &checkout)?;
                (path.clone(), Feed::Logs { path })
            }
            Connection::Hosted { address, token } => {
                let remotes = checkout.remotes();
                let hosted = address.resolve(remotes.first().map(|(_, url)| url.as_str()))?;
                let token = token.as_deref().map(str::trim).filter(|it| !it.is_empty());
                // Tried first, so that a mistyped token does not replace a good one.
                darner_forge::probe(&hosted, token, cancel)?;
                token.map_or(Ok(()), |token| darner_forge::store_token(&hosted, token))?;
                (
                    format!("{}/{}", hosted.url, hosted.project.to_lowercase()),
                    Feed::Hosted(hosted),
                )
            }
        };
        let id = SourceId::from(content_id([&repository.path, &place]));
        self.store.save_source(&id, &repository, &feed)?;
        self.named_source(&id)
    }

    /// Its defects stay. A server's token leaves the keychain with the last source that uses it.
    pub fn disconnect(&self, id: &str) -> Result<Source> {
        let source = self.named_source(id)?;
        self.store.remove_source(&source.id)?;
        if let Feed::Hosted(hosted) = &source.feed {
            let shares_it = |other: &Source| matches!(&other.feed, Feed::Hosted(other) if other.url == hosted.url);
            if !self.sources()?.iter().any(shares_it) {
                darner_forge::forget_token(hosted);
            }
        }
        Ok(source)
    }

    fn named_source(&self, typed: &str) -> Result<Source> {
        picked(
            self.sources()?,
            |source| &source.id,
            typed,
            ("sources", Remedy::ListSources),
        )
    }

    fn log_path(&self, typed: &Path, checkout: &Checkout) -> Result<String> {
        let refusal = |cause: String| {
            Error::bad_input(
                format!("{} cannot be watched: {cause}.", typed.display()),
                "Name a log file, or a folder that holds only logs and reports.",
            )
        };
        let path = typed
            .canonicalize()
            .map_err(|error| refusal(error.to_string()))?;
        if checkout.root().starts_with(&path) {
            return Err(refusal("it holds the whole repository".to_owned()));
        }
        if self.home.path().starts_with(&path) || path.starts_with(self.home.path()) {
            return Err(refusal("Darner's own files are there".to_owned()));
        }
        Ok(path.display().to_string())
    }
}
