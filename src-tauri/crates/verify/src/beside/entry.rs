//! Reads one ignored or untracked file, or one such folder with all that it holds.

use std::fs::Metadata;
use std::path::Path;

use darner_redact::detect::is_secret_file;
use darner_syntax::Language;
use walkdir::WalkDir;

use super::Checked;
use super::names::{BY_PRODUCT, SCRIBBLE, SECRET_FOLDERS, SETTINGS, is_listed, name_of};

/// A folder with more cannot be searched for secrets in good time.
const MOST_ENTRIES: usize = 200_000;
/// Each takes a mount.
const MOST_HIDDEN: usize = 50;
const LARGEST_SETTINGS: u64 = 64 << 10;
/// Of the files of one folder that are read to find secrets.
const MOST_READ: usize = 50;
/// A small one may be a test's input. A large one would be mounted, and the application could not add to it.
const LARGEST_SCRIBBLE: u64 = 1 << 20;

#[derive(Default)]
pub(super) struct Entry {
    pub(super) path: String,
    pub(super) files: Vec<(String, Metadata)>,
    pub(super) folders: Vec<String>,
    /// It looks secret, or is withheld.
    pub(super) private: Vec<String>,
    /// Sockets, pipes, repositories and what tools keep for themselves.
    pub(super) special: Vec<String>,
    pub(super) bytes: u64,
}

impl Entry {
    pub(super) fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|it| it.0.as_str())
    }

    /// What to hide so that no data is left: all of it, or the few files that lie among code.
    pub(super) fn data(&self) -> Vec<String> {
        let (code, mut others): (Vec<_>, Vec<_>) =
            self.paths().partition(|it| Language::of(it).is_some());
        others.retain(|it| code.is_empty() || !BY_PRODUCT.is_match(it));
        match others.len() {
            0 => Vec::new(),
            1..=MOST_HIDDEN if !code.is_empty() => others.into_iter().map(str::to_owned).collect(),
            _ => vec![self.path.clone()],
        }
    }
}

impl Checked<'_> {
    /// `None` for one that is too large.
    pub(super) fn read(&self, path: &str) -> Option<Entry> {
        let mut entry = Entry {
            path: path.trim_end_matches('/').to_owned(),
            ..Entry::default()
        };
        let walk = WalkDir::new(self.root.join(&entry.path)).follow_root_links(false);
        let (mut walk, mut unread) = (walk.sort_by_file_name().into_iter(), MOST_READ);
        while let Some(found) = walk.next() {
            // What cannot be read here cannot be read by the tests.
            let Ok(found) = found else { continue };
            let (Ok(metadata), Some(path)) = (found.metadata(), self.relative(found.path())) else {
                continue;
            };
            let (name, is_folder) = (name_of(&path), metadata.is_dir());
            let is_special = match is_folder {
                true => self.is_passed_over(&path),
                false => {
                    !metadata.is_file() && !metadata.is_symlink() || name.ends_with(".tsbuildinfo")
                }
            };
            let mut holds_a_secret = || {
                let may_be_read = metadata.is_file()
                    && metadata.len() <= LARGEST_SETTINGS
                    && unread > 0
                    && (found.depth() == 0 || SETTINGS.is_match(name));
                unread -= usize::from(may_be_read);
                may_be_read && is_secret_text(found.path())
            };
            if is_special || name == ".git" {
                // Python's compiled files are checked against their sources, and there are many.
                entry
                    .special
                    .extend((name != "__pycache__").then_some(path));
            } else if is_secret_file(&path)
                || is_listed(SECRET_FOLDERS, name)
                || (self.is_withheld)(&path)
                || holds_a_secret()
            {
                entry.private.push(path);
            } else if is_folder {
                entry.folders.push(path);
                continue;
            } else if metadata.len() <= LARGEST_SCRIBBLE || !SCRIBBLE.is_match(name) {
                entry.bytes += metadata.len();
                entry.files.push((path, metadata));
            }
            if is_folder {
                walk.skip_current_dir();
            } else if entry.files.len() + entry.folders.len() > MOST_ENTRIES {
                return None;
            }
        }
        Some(entry)
    }
}

fn is_secret_text(file: &Path) -> bool {
    std::fs::read_to_string(file).is_ok_and(|text| darner_redact::holds_secret(&text))
}
