//! The engine's arguments, as the window's forms give them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use darner_engine::{Connection, Error, FixOptions, Input, Result, Shard};
use serde::Deserialize;
use ts_rs::TS;

use crate::folders;

/// What fails, and how to test. With nothing set, Darner finds out by itself.
#[derive(Default, Deserialize, TS)]
#[serde(default)]
#[ts(rename = "Signal")]
pub(crate) struct Typed {
    from: Option<PathBuf>,
    repro: Option<String>,
    test: Option<String>,
    green: Option<String>,
    alerts: bool,
    replay: bool,
    defect: Option<String>,
    hint: Option<String>,
    /// In seconds.
    budget: Option<u32>,
}

impl Typed {
    /// The window has no current folder, so a relative path starts at `repository`.
    pub(crate) fn options(self, repository: &Path) -> FixOptions {
        let mut options = FixOptions::default();
        options.signal.from = self
            .from
            .map(|file| repository.join(folders::in_home(file)));
        options.signal.repro = self.repro;
        options.signal.green = self.green;
        (options.defect, options.hint) = (self.defect, self.hint);
        options.budget = self.budget.map(|it| Duration::from_secs(it.into()));
        options.replay = self.replay;
        options.signal.alerts = self.alerts;
        options.overrides.test_command = self.test;
        options
    }
}

#[derive(Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Log {
    File { path: PathBuf },
    Text { text: String },
}

impl Log {
    pub(crate) fn input(self, repository: &Path) -> Input {
        match self {
            Self::File { path } => Input::File(repository.join(folders::in_home(path))),
            Self::Text { text } => Input::Bytes {
                name: "Pasted text".to_owned(),
                bytes: text.into_bytes(),
            },
        }
    }
}

/// Expands a leading `~` in the path of logs.
pub(crate) fn connection(typed: Connection) -> Connection {
    match typed {
        Connection::Logs { path } => Connection::Logs {
            path: folders::in_home(path),
        },
        other => other,
    }
}

pub(crate) fn shard(typed: &str) -> Result<Shard> {
    typed.parse().map_err(|hint| {
        Error::bad_input(
            format!("`{typed}` is not a shard."),
            format!("Leave it empty, or {hint}."),
        )
    })
}
