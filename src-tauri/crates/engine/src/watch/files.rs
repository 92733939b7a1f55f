//! Tells the watcher when the files behind a source change.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::time::Duration;

use darner_domain::{Error, ErrorCode, Feed, Result, Source, SourceId};
use darner_sandbox::is_on_a_windows_drive;
use darner_toolchains::is_local_state;
use notify::{
    Config, Event, EventKindMask, PollWatcher, RecommendedWatcher, RecursiveMode, Watcher,
};
use walkdir::{DirEntry, WalkDir};

use super::{Wake, logs};
use crate::context::RepositoryContext;

const BETWEEN_POLLS: Duration = Duration::from_secs(3);

/// Watches folders one by one, so that ignored ones can be left out.
pub(super) struct Files {
    watcher: Box<dyn Watcher + Send>,
    folders: BTreeSet<PathBuf>,
}

impl Files {
    /// Starts the watch, or brings it up to date with folders that have come and gone.
    pub(super) fn follow(
        slot: &mut Option<Self>,
        source: &Source,
        repo: &RepositoryContext,
        wake: &Sender<Wake>,
    ) -> Result<()> {
        let wanted = BTreeSet::from_iter(match &source.feed {
            Feed::Commits { on_save } => folders_of_checkout(repo, *on_save)?,
            Feed::Logs { path } => folders_of_logs(Path::new(path)),
            Feed::Hosted(_) => Vec::new(),
        });
        let files = match slot {
            Some(files) => files,
            None => {
                // In WSL, a change that a Windows program makes on such a drive sends no event.
                let polls = wanted.first().is_some_and(|it| is_on_a_windows_drive(it));
                slot.insert(
                    Self::start(&source.id, &source.feed, wake.clone(), polls)
                        .map_err(cannot_watch)?,
                )
            }
        };
        for gone in files.folders.difference(&wanted) {
            drop(files.watcher.unwatch(gone));
        }
        files.folders = wanted;
        // A folder that was deleted and made anew has lost its watch, so each is renewed.
        for folder in &files.folders {
            match files.watcher.watch(folder, RecursiveMode::NonRecursive) {
                Err(error) if folder.exists() => return Err(cannot_watch(error)),
                _ => {}
            }
        }
        Ok(())
    }

    fn start(id: &SourceId, feed: &Feed, wake: Sender<Wake>, polls: bool) -> notify::Result<Self> {
        let (id, feed) = (id.to_owned(), feed.clone());
        let on_event = move |event: notify::Result<Event>| {
            // With an error or no path, events were lost.
            let paths = event.map(|event| event.paths).unwrap_or_default();
            if paths.is_empty() || paths.iter().any(|path| concerns(&feed, path)) {
                drop(wake.send(Wake::FileChanged(id.clone())));
            }
        };
        // Reading is no event, so Darner's own snapshots and runs trigger nothing.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        Ok(Self {
            watcher: match polls {
                true => Box::new(PollWatcher::new(
                    on_event,
                    config.with_poll_interval(BETWEEN_POLLS),
                )?),
                false => Box::new(RecommendedWatcher::new(on_event, config)?),
            },
            folders: BTreeSet::new(),
        })
    }
}

fn concerns(feed: &Feed, changed: &Path) -> bool {
    match feed {
        // A rotated file keeps the start of its name.
        Feed::Logs { path } => {
            changed.to_string_lossy().starts_with(path) || Path::new(path).starts_with(changed)
        }
        _ => !changed.ends_with("index.lock") && !changed.ends_with("index"),
    }
}

fn folders_of_logs(path: &Path) -> Vec<PathBuf> {
    // Builds delete their report folders, so the nearest folder above is watched too.
    let above = path.ancestors().skip(1).find(|folder| folder.is_dir());
    let within = logs::entries(path).filter(|entry| entry.file_type().is_dir());
    within
        .map(DirEntry::into_path)
        .chain(above.map(Path::to_owned))
        .collect()
}

fn folders_of_checkout(repo: &RepositoryContext, with_work: bool) -> Result<Vec<PathBuf>> {
    let checkout = &repo.checkout;
    let under = |root: &Path, is_left_out: &dyn Fn(&Path) -> bool| -> Vec<_> {
        let folders = WalkDir::new(root)
            .into_iter()
            .filter_entry(|it| it.file_type().is_dir() && !is_left_out(it.path()));
        folders.flatten().map(DirEntry::into_path).collect()
    };
    let mut folders: Vec<_> = checkout
        .git_path("HEAD")?
        .parent()
        .map(Path::to_owned)
        .into_iter()
        .collect();
    for refs in ["refs/heads", "reftable"] {
        folders.extend(under(&checkout.git_path(refs)?, &|_| false));
    }
    if with_work {
        let (root, ignored) = (
            checkout.root(),
            HashSet::<_>::from_iter(checkout.ignored()?),
        );
        folders.extend(under(root, &|folder| {
            let inside = format!("{}/", folder.strip_prefix(root).unwrap_or(folder).display());
            folder != root
                && (folder.ends_with(".git")
                    || folder == repo.home
                    || ignored.contains(&inside)
                    || is_local_state(root, &format!("{inside}file")))
        }));
    }
    Ok(folders)
}

fn cannot_watch(error: notify::Error) -> Error {
    Error::new(
        ErrorCode::Storage,
        format!("Its files cannot be watched: {error}."),
        "On Linux, raise fs.inotify.max_user_watches and fs.inotify.max_user_instances.",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn polling_sees_a_new_file() {
        let (folder, (wake, woken)) = (tempfile::tempdir().unwrap(), std::sync::mpsc::channel());
        let path = folder.path().display().to_string();
        let mut files =
            Files::start(&"logs".to_owned().into(), &Feed::Logs { path }, wake, true).unwrap();
        let watched = files
            .watcher
            .watch(folder.path(), RecursiveMode::NonRecursive);
        watched.unwrap();
        std::fs::write(folder.path().join("run.log"), "").unwrap();
        assert!(matches!(woken.recv(), Ok(Wake::FileChanged(id)) if *id == "logs"));
    }
}
