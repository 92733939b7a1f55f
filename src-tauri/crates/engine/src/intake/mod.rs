//! From logs, reports and services' news to defects in the queue.

mod closing;
mod filing;
mod known;
mod series;

use std::collections::HashMap;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

pub(crate) use closing::{Clears, passes_wholly};
use darner_domain::{
    Failure, FailureKind, Imported, Occasion, Reading, Result, SourceTree, Timestamp, now,
};
use darner_intake::RepositoryPaths;
use darner_redact::redact;
use darner_store::Scope;
pub(crate) use filing::Arrival;
pub(crate) use known::Known;
pub(crate) use series::series_of;

use crate::Engine;

/// A first run of an analyser can raise thousands.
pub(crate) const MOST_ALERTS: usize = 50;

pub enum Input {
    /// `-` is standard input.
    File(PathBuf),
    Bytes {
        name: String,
        bytes: Vec<u8>,
    },
}

/// What a log, a report or a trace says; `-` is standard input. It needs no repository.
pub fn parse(path: &Path) -> Result<Reading> {
    match path.to_str() {
        Some("-") => darner_intake::read(std::io::stdin()),
        _ => darner_intake::read_file(path),
    }
}

impl Engine {
    /// Files what `input` shows failing, and queues its repair: at `commit`, or on the files as they are.
    pub fn import(&self, folder: &Path, input: Input, commit: Option<&str>) -> Result<Imported> {
        let connected = self.connect(folder)?;
        let named = commit
            .map(|revision| connected.named_commit(revision))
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
                let shown = whole
                    .strip_prefix(connected.checkout.root())
                    .unwrap_or(&whole);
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
            &connected,
            Arrival {
                scope: Scope {
                    source_id: String::new(),
                    name: series_of(&label),
                },
                occasion: Occasion {
                    label,
                    commit: named.map(|it| it.head.commit),
                    at,
                    ..Occasion::default()
                },
                clears,
                ..Arrival::of(reading)
            },
        )
    }
}

pub(crate) fn modified(file: &Metadata) -> Option<Timestamp> {
    let since_epoch = file.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
    since_epoch.as_millis().try_into().ok()
}

/// Maps each failure onto `tree`, and gives for each its notes on paths that fit several files.
pub(crate) fn localize<'a>(
    failures: impl IntoIterator<Item = &'a mut Failure>,
    tree: &dyn SourceTree,
) -> Vec<Vec<String>> {
    let paths = tree.paths();
    let repository = RepositoryPaths::new(&paths);
    let mut texts = HashMap::new();
    let place = |failure: &mut Failure| {
        let notes = repository.localize(failure);
        // A finding is known by its line of code, as its line's number moves.
        if let (FailureKind::Finding, Some(file), Some(line)) =
            (failure.kind, &failure.file, failure.line)
        {
            let text = texts.entry(file.clone()).or_insert_with(|| tree.text(file));
            if let Some(code) = text
                .as_ref()
                .and_then(|text| text.lines().nth((line as usize).checked_sub(1)?))
            {
                failure.output = redact(code.trim());
            }
        }
        notes
    };
    failures.into_iter().map(place).collect()
}
