use std::collections::{BTreeMap, HashSet};
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use darner_domain::{IoContext, Result};
use darner_git::{Checkout, Tree};
use serde::{Deserialize, Serialize};

use super::files::{remove_all, unlock};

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
    pub(super) fn open(folder: PathBuf) -> Result<Self> {
        std::fs::create_dir_all(&folder).at(&folder)?;
        // A lost or outdated list costs only a rewrite, as each file is checked against it.
        let list = std::fs::read(folder.with_extension("json")).unwrap_or_default();
        let mut mirror = Self {
            files: serde_json::from_slice(&list).unwrap_or_default(),
            folder,
        };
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

    fn holds_files_under(&self, prefix: &str) -> bool {
        let next = self.files.range(prefix.to_owned()..).next();
        next.is_some_and(|(path, _)| path.starts_with(prefix))
    }

    pub(super) fn sync(&mut self, checkout: &Checkout, tree: &Tree) -> Result<()> {
        let mut wanted = tree.versions()?;
        wanted.retain(|path, _| !path.split('/').any(|part| part == "__pycache__"));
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
        if wanted.is_empty() {
            return Ok(());
        }
        let paths: Vec<_> = wanted.keys().map(String::as_str).collect();
        for path in &paths {
            self.files.remove(*path);
        }
        tree.vault()
            .write_files(checkout, tree, &paths, &self.folder)?;
        for (path, version) in wanted {
            let file = self.folder.join(&path);
            let signature = Signature::of(&file.symlink_metadata().at(&file)?);
            self.files.insert(path, Written { version, signature });
        }
        Ok(())
    }
}

impl Drop for Mirror {
    fn drop(&mut self) {
        if let Ok(list) = serde_json::to_vec(&self.files) {
            let _ = std::fs::write(self.folder.with_extension("json"), list);
        }
    }
}
