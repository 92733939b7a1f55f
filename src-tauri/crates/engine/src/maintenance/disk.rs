//! How much room Darner's data takes, and giving some of it back.

use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::Path;
use std::time::Duration;

use darner_domain::{Error, IoContext, Repository, Result, Usage};
use walkdir::WalkDir;

use super::Maintenance;
use crate::settings::Settings;

const BLOCK: u64 = 512;
const LARGEST_LOG: u64 = 10_000_000;
/// Measuring a large cache takes seconds.
const BETWEEN_MEASURINGS: Duration = Duration::from_secs(60 * 60);
const LONGEST_READING: Duration = Duration::from_secs(6 * 60 * 60);
const CACHE: &str = "cache";
const PARTS: [(&str, &[&str]); 5] = [
    ("Build caches and fetched dependencies", &[CACHE]),
    ("Snapshots and patches", &["vaults"]),
    (
        "Defects, proofs and decisions",
        &["darner.db", "darner.db-wal", "backups"],
    ),
    ("Samples", &["samples"]),
    ("Darner's own logs", &["logs"]),
];

impl Maintenance<'_> {
    pub fn disk_use(&self) -> Vec<Usage> {
        let usage = |(name, entries): (&str, &[&str])| Usage {
            name: name.to_owned(),
            bytes: entries
                .iter()
                .map(|it| size_of(&self.home.path().join(it)))
                .sum(),
        };
        PARTS.map(usage).into()
    }

    /// Deletes the caches and the snapshots that nothing needs, and gives the bytes that this freed.
    pub fn clean_up(&self) -> Result<u64> {
        if self.is_using_the_caches()? {
            return Err(Error::bad_input(
                "A run is using the caches. Nothing was deleted.",
                "Wait for it, or cancel it.",
            ));
        }
        let (_alone, before) = (self.home.lock(CACHE)?, size_of(self.home.path()));
        let cache = self.home.path().join(CACHE);
        self.discard(&cache)?;
        std::fs::DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&cache)
            .at(&cache)?;
        self.remove_old_scratch()?;
        // One object store's trouble does not keep the others from being cleaned.
        let swept: Vec<_> = self
            .home
            .repository_ids()
            .iter()
            .map(|id| self.collect_garbage(&id.clone().into()))
            .collect();
        swept.into_iter().collect::<Result<()>>()?;
        Ok(before.saturating_sub(size_of(self.home.path())))
    }

    /// The same for one checkout that is no longer listed.
    pub(crate) fn clean_up_after(&self, repository: &Repository) -> Result<()> {
        // This waits for its runs, which were asked to stop.
        self.collect_garbage(&repository.id)?;
        let _alone = self.home.lock(CACHE)?;
        self.discard(&self.home.cache(repository))
    }

    /// What a process left that was killed.
    fn remove_old_scratch(&self) -> Result<()> {
        for entry in std::fs::read_dir(self.home.scratch())
            .into_iter()
            .flatten()
            .flatten()
        {
            if age_of(&entry.path()).is_some_and(|it| it > LONGEST_READING) {
                darner_sandbox::remove_all(&entry.path())?;
            }
        }
        Ok(())
    }

    /// The work that called it is done, so a failure here is only logged.
    pub(crate) fn keep_within_limits(&self) {
        if let Err(error) = self.trim() {
            tracing::warn!(%error, "the caches were not trimmed");
        }
        if let Err(error) = self
            .home
            .lock("backup")
            .and_then(|_alone| self.store.back_up_daily())
        {
            tracing::warn!(%error, "the database was not backed up");
        }
    }

    /// Empties a log that has grown too large, and deletes the caches that were used longest ago.
    fn trim(&self) -> Result<()> {
        let stamp = self.home.lock_path("trimmed");
        if age_of(&stamp).is_some_and(|it| it < BETWEEN_MEASURINGS) || self.is_using_the_caches()? {
            return Ok(());
        }
        std::fs::write(&stamp, "\n").at(&stamp)?;
        self.remove_old_scratch()?;
        let within = |name| {
            std::fs::read_dir(self.home.path().join(name))
                .into_iter()
                .flatten()
                .flatten()
                .map(|it| it.path())
        };
        for log in within("logs").filter(|it| size_of(it) > LARGEST_LOG) {
            std::fs::write(&log, "").at(&log)?;
        }
        let _alone = self.home.lock(CACHE)?;
        let mut caches = Vec::from_iter(within(CACHE).map(|it| {
            (
                it.metadata().and_then(|it| it.modified()).ok(),
                size_of(&it),
                it,
            )
        }));
        caches.sort();
        let limit = u64::from(Settings::read(&self.home.settings())?.disk.cache_mb) * 1_000_000;
        let mut total: u64 = caches.iter().map(|it| it.1).sum();
        for (_, size, cache) in caches {
            if total > limit && !self.is_using_the_caches()? {
                self.discard(&cache)?;
                total -= size;
            }
        }
        Ok(())
    }

    fn is_using_the_caches(&self) -> Result<bool> {
        self.end_dead_runs()?;
        Ok(!self.store.running()?.is_empty() || self.is_evaluating()?)
    }

    /// Moved aside first, so that a run which starts now sees all of a cache or none.
    fn discard(&self, cache: &Path) -> Result<()> {
        let aside = self.home.path().join("cache.old");
        darner_sandbox::remove_all(&aside)?;
        if cache.exists() {
            std::fs::rename(cache, &aside).at(cache)?;
        }
        self.bindings.forget();
        darner_sandbox::remove_all(&aside)
    }
}

fn age_of(path: &Path) -> Option<Duration> {
    path.metadata().ok()?.modified().ok()?.elapsed().ok()
}

fn size_of(path: &Path) -> u64 {
    let entries = WalkDir::new(path).into_iter().flatten();
    entries
        .filter_map(|it| it.metadata().ok())
        .filter(|it| !it.is_dir())
        .map(|it| it.blocks() * BLOCK)
        .sum()
}
