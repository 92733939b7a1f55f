//! Where Darner keeps settings, data and caches.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use darner_domain::{Error, ErrorCode, IoContext, Repository, Result, content_id};
use darner_syntax::SyntaxCache;

const FOLDERS: [&str; 6] = ["cache", "drafts", "locks", "logs", "scratch", "vaults"];
const DATABASE: &str = "darner.db";
const KEY: &str = "placeholder.key";
/// What else Darner may keep at the top of its home.
const OTHER_ENTRIES: [&str; 8] = [
    "backups",
    "cache.old",
    "darner.db-shm",
    "darner.db-wal",
    "darner.lock",
    "prompts",
    "samples",
    "settings.toml",
];

/// `DARNER_HOME`, or else the platform's folder for an application's data.
pub fn home_folder() -> Result<PathBuf> {
    let named = std::env::var_os("DARNER_HOME").filter(|value| !value.is_empty());
    let usual = || {
        let platforms = dirs::data_local_dir()?.join("darner");
        // On macOS tests run at their path in here, and many builds break on the space in "Application Support".
        match cfg!(target_os = "macos") && !platforms.join(DATABASE).exists() {
            true => Some(dirs::home_dir()?.join(".local/share/darner")),
            false => Some(platforms),
        }
    };
    named.map(PathBuf::from).or_else(usual).ok_or_else(|| {
        Error::new(
            ErrorCode::Storage,
            "There is no home folder in which Darner could keep its data.",
            "Set DARNER_HOME to a folder of your choice.",
        )
    })
}

#[derive(Clone)]
pub(crate) struct Home(PathBuf);

impl Home {
    pub(crate) fn create(path: &Path) -> Result<Self> {
        let mut builder = DirBuilder::new();
        builder.recursive(true).mode(0o700);
        for folder in FOLDERS {
            builder.create(path.join(folder)).at(path)?;
        }
        let home = Self(path.canonicalize().at(path)?);
        // SQLite gives its other files the same permissions. Closing a file that it has open would drop its locks.
        let database = File::options()
            .write(true)
            .create_new(true)
            .mode(0o600)
            .open(home.database());
        drop(database);
        home.make_private()?;
        Ok(home)
    }

    /// Snapshots of private code are kept here, whoever made the folder. One that also holds other
    /// things may be meant for others too, so there only Darner's own entries are closed.
    fn make_private(&self) -> Result<()> {
        let close = |path: &Path| {
            let found = path.symlink_metadata().ok().filter(|it| !it.is_symlink());
            match found
                .map(|it| it.permissions().mode())
                .filter(|it| it & 0o077 != 0)
            {
                Some(mode) => fs::set_permissions(path, Permissions::from_mode(mode & !0o077)),
                None => Ok(()),
            }
        };
        let own = [&FOLDERS[..], &OTHER_ENTRIES, &[DATABASE, KEY]].concat();
        let mut is_shared = false;
        for entry in fs::read_dir(&self.0).at(&self.0)?.flatten() {
            match own.iter().any(|it| entry.file_name() == **it) {
                true => close(&entry.path()).at(&entry.path())?,
                false => is_shared = true,
            }
        }
        if !is_shared {
            // It may be a volume that belongs to another user.
            drop(close(&self.0));
        }
        Ok(())
    }

    /// Placeholders for secrets are made with it, so they stay the same in this home.
    pub(crate) fn placeholder_key(&self) -> Result<String> {
        let file = self.0.join(KEY);
        if !file.exists() {
            let mut draft = tempfile::NamedTempFile::new_in(self.scratch()).at(&file)?;
            write!(draft, "{}", uuid::Uuid::new_v4()).at(&file)?;
            // Another process may have been faster.
            drop(draft.persist_noclobber(&file));
        }
        fs::read_to_string(&file).at(&file)
    }

    /// For files that are gone when their process ends.
    pub(crate) fn scratch(&self) -> PathBuf {
        self.0.join("scratch")
    }

    pub(crate) fn drafts(&self) -> PathBuf {
        self.0.join("drafts")
    }

    pub(crate) fn logs(&self) -> PathBuf {
        self.0.join("logs")
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn database(&self) -> PathBuf {
        self.0.join(DATABASE)
    }

    pub(crate) fn settings(&self) -> PathBuf {
        self.0.join("settings.toml")
    }

    pub(crate) fn prompts(&self) -> PathBuf {
        self.0.join("prompts")
    }

    pub(crate) fn object_stores(&self) -> PathBuf {
        self.0.join("vaults")
    }

    /// Of the repositories that have an object store.
    pub(crate) fn repository_ids(&self) -> Vec<String> {
        let entries = fs::read_dir(self.object_stores())
            .into_iter()
            .flatten()
            .flatten();
        let names = entries.filter_map(|it| it.file_name().into_string().ok());
        names.filter(|it| !it.starts_with('.')).collect()
    }

    pub(crate) fn objects(&self, repository: &Repository) -> PathBuf {
        self.object_stores().join(&*repository.id)
    }

    pub(crate) fn caches(&self) -> PathBuf {
        self.0.join("cache")
    }

    pub(crate) fn cache(&self, repository: &Repository) -> PathBuf {
        self.caches().join(content_id([&repository.path]))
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
        let file = open_lock(&path)?;
        Ok(file.try_lock().is_ok().then_some(file))
    }

    /// Waits for the lock, which lasts as long as the file is open.
    pub(crate) fn lock(&self, name: &str) -> Result<File> {
        let path = self.lock_path(name);
        let file = open_lock(&path)?;
        file.lock().at(&path)?;
        Ok(file)
    }
}

/// It is not emptied, since the lock of an intent also tells how far its write has got.
fn open_lock(path: &Path) -> Result<File> {
    File::options()
        .read(true)
        .append(true)
        .create(true)
        .open(path)
        .at(path)
}
