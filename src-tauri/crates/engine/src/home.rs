//! Where Darner keeps settings, data and caches.

use std::fs::{DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use darner_domain::{Error, ErrorCode, IoContext, Repository, Result, content_id};
use darner_syntax::SyntaxCache;
use tracing_appender::rolling::{RollingFileAppender, Rotation};

const DAYS_OF_LOGS: usize = 7;

/// `DARNER_HOME`, or else the platform's folder for an application's data.
pub fn home_folder() -> Result<PathBuf> {
    let named = std::env::var_os("DARNER_HOME").filter(|value| !value.is_empty());
    let usual = || Some(dirs::data_local_dir()?.join("darner"));
    named.map(PathBuf::from).or_else(usual).ok_or_else(|| {
        Error::new(
            ErrorCode::Storage,
            "There is no home folder in which Darner could keep its data.",
            "Set DARNER_HOME to a folder of your choice.",
        )
    })
}

/// Sends `tracing` to a file that changes daily. Darner works without it, so it cannot fail.
pub fn start_logging(home: &Path) {
    let Ok(home) = Home::create(home) else {
        return;
    };
    let appender = RollingFileAppender::builder()
        .rotation(Rotation::DAILY)
        .filename_prefix("darner")
        .filename_suffix("log")
        .max_log_files(DAYS_OF_LOGS)
        .build(home.0.join("logs"));
    if let Ok(appender) = appender {
        drop(tracing_subscriber::fmt().with_writer(appender).try_init());
    }
}

#[derive(Clone)]
pub(crate) struct Home(PathBuf);

impl Home {
    pub(crate) fn create(path: &Path) -> Result<Self> {
        // Snapshots of private code are kept here.
        let mut builder = DirBuilder::new();
        builder.recursive(true).mode(0o700);
        for folder in ["locks", "logs"] {
            builder.create(path.join(folder)).at(path)?;
        }
        Ok(Self(path.canonicalize().at(path)?))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn database(&self) -> PathBuf {
        self.0.join("darner.db")
    }

    pub(crate) fn settings(&self) -> PathBuf {
        self.0.join("settings.toml")
    }

    pub(crate) fn prompts(&self) -> PathBuf {
        self.0.join("prompts")
    }

    pub(crate) fn vault(&self, repository: &Repository) -> PathBuf {
        self.0.join("vaults").join(&repository.id)
    }

    pub(crate) fn cache(&self, repository: &Repository) -> PathBuf {
        self.0.join("cache").join(content_id([&repository.path]))
    }

    pub(crate) fn trials(&self) -> PathBuf {
        self.0.join("cache/trials")
    }

    pub(crate) fn syntax_cache(&self) -> SyntaxCache {
        SyntaxCache::at(self.0.join("cache/syntax"))
    }

    pub(crate) fn locks(&self) -> PathBuf {
        self.0.join("locks")
    }

    pub(crate) fn lock_path(&self, name: &str) -> PathBuf {
        self.locks().join(name)
    }

    /// `None` while another holds it.
    pub(crate) fn try_lock(&self, name: &str) -> Result<Option<File>> {
        let path = self.lock_path(name);
        let file = File::create(&path).at(&path)?;
        Ok(file.try_lock().is_ok().then_some(file))
    }

    /// Waits for the lock, which lasts as long as the file is open.
    pub(crate) fn lock(&self, name: &str) -> Result<File> {
        let path = self.lock_path(name);
        let file = File::create(&path).at(&path)?;
        file.lock().at(&path)?;
        Ok(file)
    }
}
