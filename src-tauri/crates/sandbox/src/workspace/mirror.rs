use std::collections::{BTreeMap, HashSet};
use std::fs::Metadata;
use std::io::ErrorKind::{AlreadyExists, NotADirectory, NotFound, PermissionDenied};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use darner_domain::{IoContext, Result};
use darner_git::{Checkout, Tree};
use serde::{Deserialize, Serialize};

use super::Beside;
use crate::files::{copy_with_date, crosses_link, remove_all, unlock};

/// Starts the version of a file that is not in the tree.
const UNSTORED: &str = "unstored ";

/// A private folder that is made to hold exactly one tree, by rewriting only what differs.
///
/// A rewritten file is dated now, so build tools that compare dates always see the change. Python
/// compares whole seconds, so its compiled files are never let in.
pub(super) struct Mirror {
    folder: PathBuf,
    files: BTreeMap<String, Written>,
}

#[derive(Serialize, Deserialize)]
struct Written {
    version: String,
    signature: Signature,
}

/// Holds the inode's change time, which a program cannot set back.
#[derive(PartialEq, Serialize, Deserialize)]
struct Signature(u64, u64, i64, i64);

impl Signature {
    fn of(file: &Metadata) -> Self {
        Self(file.ino(), file.size(), file.ctime(), file.ctime_nsec())
    }
}

impl Mirror {
    pub(super) fn open(folder: PathBuf, newer_than: Option<SystemTime>) -> Result<Self> {
        std::fs::create_dir_all(&folder).at(&folder)?;
        // A lost or outdated list costs only a rewrite, as each file is checked against it.
        let list = std::fs::read(folder.with_extension("json")).unwrap_or_default();
        let mut mirror = Self {
            files: serde_json::from_slice(&list).unwrap_or_default(),
            folder,
        };
        let written =
            |it: &Written| UNIX_EPOCH + Duration::new(it.signature.2 as u64, it.signature.3 as u32);
        mirror.files.retain(|_, it| Some(written(it)) > newer_than);
        mirror.scrub()?;
        Ok(mirror)
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    /// Whether the file at `path` is as the tree gave it.
    pub(super) fn is_untouched(&self, path: &str, found: &Metadata) -> bool {
        self.files
            .get(path)
            .is_some_and(|file| file.signature == Signature::of(found))
    }

    /// Removes whatever was added or changed by anyone else.
    pub(super) fn scrub(&mut self) -> Result<()> {
        let mut intact = HashSet::new();
        self.scrub_folder(&self.folder, "", &mut intact)?;
        self.files.retain(|path, _| intact.contains(path));
        Ok(())
    }

    fn scrub_folder(
        &self,
        folder: &Path,
        prefix: &str,
        intact: &mut HashSet<String>,
    ) -> Result<()> {
        unlock(folder)?;
        for entry in folder.read_dir().at(folder)? {
            let entry = entry.at(folder)?;
            let path = format!("{prefix}{}", entry.file_name().to_string_lossy());
            let found = entry.metadata().at(&entry.path())?;
            let inside = format!("{path}/");
            if found.is_dir() && self.holds_files_under(&inside) {
                self.scrub_folder(&entry.path(), &inside, intact)?;
            } else if self.is_untouched(&path, &found) {
                intact.insert(path);
            } else {
                remove_all(&entry.path())?;
            }
        }
        Ok(())
    }

    pub(super) fn holds_files_under(&self, prefix: &str) -> bool {
        let next = self.files.range(prefix.to_owned()..).next();
        next.is_some_and(|(path, _)| path.starts_with(prefix))
    }

    pub(super) fn sync(&mut self, checkout: &Checkout, tree: &Tree, beside: &Beside) -> Result<()> {
        let mut wanted = tree.versions()?;
        wanted.retain(|path, _| !path.split('/').any(|part| part == "__pycache__"));
        for (path, version) in &beside.copied {
            wanted
                .entry(path.clone())
                .or_insert_with(|| format!("{UNSTORED}{version}"));
        }
        let known = self.files.len();
        self.files.retain(|path, _| wanted.contains_key(path));
        if self.files.len() < known {
            self.scrub()?;
        }
        wanted.retain(|path, version| {
            self.files
                .get(path)
                .is_none_or(|file| file.version != *version)
        });
        self.files.retain(|path, _| !wanted.contains_key(path));
        let (copied, stored): (Vec<_>, Vec<_>) = wanted
            .into_iter()
            .partition(|it| it.1.starts_with(UNSTORED));
        if !stored.is_empty() {
            let paths: Vec<_> = stored.iter().map(|it| it.0.as_str()).collect();
            tree.objects()
                .write_files(checkout, tree, &paths, &self.folder)?;
        }
        for (path, version) in stored.into_iter().chain(copied) {
            let file = self.folder.join(&path);
            if !version.starts_with(UNSTORED)
                || self.copy_in(checkout.root(), &path, beside.newest)?
            {
                let signature = Signature::of(&file.symlink_metadata().at(&file)?);
                self.files.insert(path, Written { version, signature });
            }
        }
        for folder in beside
            .folders
            .iter()
            .filter(|it| !crosses_link(&self.folder, it))
        {
            // It fails where the tree has a file of that name.
            drop(std::fs::create_dir_all(self.folder.join(folder)));
        }
        Ok(())
    }

    /// False when the file is gone by now, or the tree has something else in its way.
    fn copy_in(&self, root: &Path, path: &str, newest: Option<SystemTime>) -> Result<bool> {
        let (from, to) = (root.join(path), self.folder.join(path));
        let folder = path.rsplit_once('/').map_or("", |it| it.0);
        if crosses_link(&self.folder, folder) || to.is_dir() && !to.is_symlink() {
            return Ok(false);
        }
        drop(std::fs::remove_file(&to));
        let copied = std::fs::create_dir_all(self.folder.join(folder)).and_then(|()| {
            match from.read_link() {
                Ok(target) => std::os::unix::fs::symlink(target, &to),
                Err(_) => copy_with_date(&from, &to, newest),
            }
        });
        match copied {
            Err(error)
                if matches!(
                    error.kind(),
                    NotFound | NotADirectory | AlreadyExists | PermissionDenied
                ) =>
            {
                Ok(false)
            }
            copied => copied.map(|()| true).at(&to),
        }
    }
}

impl Drop for Mirror {
    fn drop(&mut self) {
        // They are the user's own, and must not stay in Darner's cache.
        let unstored = self
            .files
            .extract_if(.., |_, file| file.version.starts_with(UNSTORED));
        for (path, _) in unstored {
            let folder = path.rsplit_once('/').map_or("", |it| it.0);
            if !crosses_link(&self.folder, folder) {
                drop(std::fs::remove_file(self.folder.join(&path)));
            }
        }
        if let Ok(list) = serde_json::to_vec(&self.files) {
            let _ = std::fs::write(self.folder.with_extension("json"), list);
        }
    }
}
