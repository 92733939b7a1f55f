//! From logs, reports and services' news to defects in the queue.

mod closing;
mod filing;
mod outdated;
mod series;
mod sources;

use std::fs::Metadata;
use std::path::Path;
use std::time::UNIX_EPOCH;

pub(crate) use closing::{Clears, passes, passes_wholly};
use darner_domain::{Imported, Occasion, Result, SourceId, Timestamp, now};
use darner_redact::redact;
use darner_store::Scope;
pub(crate) use filing::IncomingLog;
pub(crate) use series::series_of;
pub use sources::Connection;

use crate::context::service;
use crate::input::{Input, parse};

service!(
    /// Logs that are brought in, and the sources that bring them.
    Intake,
    intake
);

impl Intake<'_> {
    /// Files what `input` shows failing, and queues its repair: at `commit`, or on the files as they are.
    pub fn import(&self, folder: &Path, input: Input, commit: Option<&str>) -> Result<Imported> {
        let repo = self.connect(folder)?;
        let named = commit
            .map(|revision| repo.named_commit(revision))
            .transpose()?;
        let mut at = now();
        let (reading, label, clears) = match input {
            Input::File(path) if path.as_os_str() == "-" => {
                (parse(&path)?, "Standard input".to_owned(), Clears::Nothing)
            }
            Input::File(path) => {
                let whole = std::path::absolute(&path).unwrap_or(path);
                // Or an old log would reopen what has been fixed since.
                at = whole
                    .metadata()
                    .ok()
                    .and_then(|it| modified(&it))
                    .unwrap_or(at)
                    .min(at);
                let shown = whole.strip_prefix(repo.checkout.root()).unwrap_or(&whole);
                let label = shown.display().to_string();
                let clears = Clears::for_log(&label);
                (parse(&whole)?, label, clears)
            }
            Input::Bytes { name, bytes } => (
                darner_intake::read(bytes.as_slice())?,
                name,
                Clears::Nothing,
            ),
        };
        let label = redact(&label);
        self.file(
            &repo,
            IncomingLog {
                scope: Scope {
                    source_id: SourceId::default(),
                    name: series_of(&label),
                },
                occasion: Occasion {
                    label,
                    commit: named.map(|it| it.head.commit),
                    at,
                    ..Occasion::default()
                },
                clears,
                ..IncomingLog::of(reading)
            },
        )
    }
}

pub(crate) fn modified(file: &Metadata) -> Option<Timestamp> {
    let since_epoch = file.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
    since_epoch.as_millis().try_into().ok()
}
