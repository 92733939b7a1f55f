//! Reads what is new in a log file or a folder of them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use darner_domain::{Conclusion, DAY, Error, Occasion, Result, Source, Timestamp, now};
use darner_redact::redact;
use darner_store::Scope;
use serde_json::json;
use walkdir::{DirEntry, WalkDir};

use super::log_file::{LOOK_BACK, LogFile, Mark};
use super::reader::Tell;
use crate::Engine;
use crate::context::RepositoryContext;
use crate::intake::{Clears, IncomingLog, Intake, modified, series_of};

const DEEPEST_FOLDER: usize = 4;
const MOST_FILES: usize = 5000;
/// At the first connection, an older file is history.
const FIRST_REACH: Timestamp = 14 * DAY;
/// What else lies among logs and reports.
const NOT_LOGS: [&str; 12] = [
    "png", "jpg", "gif", "svg", "webm", "mp4", "html", "css", "js", "pdf", "tmp", "part",
];

/// By the file's name within the source.
type Marks = BTreeMap<String, Mark>;

struct Listed {
    name: String,
    path: PathBuf,
    length: u64,
    modified: Timestamp,
}

/// All that lies under `root` and is not hidden.
pub(super) fn entries(root: &Path) -> impl Iterator<Item = DirEntry> {
    let is_shown = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
    };
    WalkDir::new(root)
        .max_depth(DEEPEST_FOLDER)
        .into_iter()
        .filter_entry(is_shown)
        .flatten()
}

pub(super) fn read(
    engine: &Engine,
    repo: &RepositoryContext,
    source: &Source,
    root: &Path,
    tell: Tell<'_>,
) -> Result<()> {
    let stored: Option<Marks> =
        serde_json::from_value(engine.store.cursor(&source.id)?).unwrap_or_default();
    let is_first = stored.is_none();
    let mut earlier = stored.unwrap_or_default();
    let listed = list(root)?;
    let (mut marks, mut changed, mut trouble) = (Marks::new(), Vec::new(), None);
    for file in &listed {
        match earlier
            .get(&file.name)
            .filter(|it| (it.length, it.modified) == (file.length, file.modified))
        {
            Some(_) => marks.extend(earlier.remove_entry(&file.name)),
            None => changed.push(file),
        }
    }
    for file in changed {
        let series = series_of(&file.name);
        let is_newer =
            |other: &Listed| other.modified > file.modified && series_of(&other.name) == series;
        let is_history =
            is_first && (file.modified < now() - FIRST_REACH || listed.iter().any(is_newer));
        let news = LogFile::open(&file.path, file.length, file.modified).and_then(|log| {
            // Under any name, since rotation moves a file.
            let known = earlier
                .values()
                .filter(|mark| log.continues(mark))
                .map(|mark| mark.length)
                .max()
                .unwrap_or_default();
            marks.insert(file.name.clone(), log.mark.clone());
            (known < file.length && !is_history)
                .then(|| Ok((log.news_after(known)?, known, log.mark.digest)))
                .transpose()
        });
        let (reading, known, digest) = match news {
            Ok(Some(news)) => news,
            Ok(None) => continue,
            Err(error) => {
                trouble = Some(Error {
                    message: format!("{}: {error}", file.name),
                    ..error
                });
                continue;
            }
        };
        // What is added to a long log does not take back what failed further up.
        let is_a_whole_run =
            known == 0 || reading.conclusion == Conclusion::Green && file.length <= LOOK_BACK;
        if is_a_whole_run || !reading.defects.is_empty() {
            let arrival = IncomingLog {
                scope: Scope {
                    source_id: source.id.clone(),
                    name: series,
                },
                key: Some(format!("{} {} {digest}", file.name, file.modified)),
                occasion: Occasion {
                    label: file.name.clone(),
                    at: file.modified.min(now()),
                    ..Occasion::default()
                },
                clears: if is_a_whole_run {
                    Clears::for_log(&file.name)
                } else {
                    Clears::Nothing
                },
                ..IncomingLog::of(reading)
            };
            let filed = Intake(engine).file(repo, arrival)?;
            let said = [vec![filed.summary], filed.notes].concat().join(" ");
            tell(format!("{}: {said}", file.name));
        }
    }
    engine.store.save_cursor(&source.id, &json!(marks))?;
    if !root.exists() {
        return Err(unusable(
            root,
            "is not there",
            "Darner reads it when it is back.",
        ));
    }
    trouble.map_or(Ok(()), Err)
}

/// Oldest first. A single file comes with the one that it was last rotated to.
fn list(root: &Path) -> Result<Vec<Listed>> {
    let rotated = PathBuf::from(format!("{}.1", root.display()));
    let base = if root.is_dir() {
        root
    } else {
        root.parent().unwrap_or(root)
    };
    let describe = |entry: DirEntry| {
        let facts = entry
            .metadata()
            .ok()
            .filter(|it| it.is_file() && it.len() > 0)?;
        let name = entry.path().strip_prefix(base).ok()?.display().to_string();
        let (stem, ending) = name.rsplit_once('.').unwrap_or_default();
        // It was read before it was compressed.
        let is_archived = ending == "gz"
            && stem.contains(".log")
            && stem.ends_with(|last: char| last.is_ascii_digit());
        let modified = modified(&facts)?;
        (!is_archived && !NOT_LOGS.contains(&ending)).then(|| Listed {
            length: facts.len(),
            modified,
            path: entry.into_path(),
            name: redact(&name).replace(char::is_control, " "),
        })
    };
    let all = entries(root).chain(entries(&rotated).filter(|_| !root.is_dir()));
    let mut listed: Vec<_> = all.filter_map(describe).take(MOST_FILES + 1).collect();
    if listed.len() > MOST_FILES {
        return Err(unusable(
            root,
            &format!("holds more than {MOST_FILES} files"),
            "Connect a smaller folder, or move old logs away.",
        ));
    }
    listed.sort_by_key(|file| file.modified);
    Ok(listed)
}

fn unusable(root: &Path, cause: &str, next_step: &str) -> Error {
    Error::bad_input(format!("{} {cause}.", root.display()), next_step)
}
