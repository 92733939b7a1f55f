//! Remembers what was found in each blob, so that no content is parsed twice.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use darner_domain::content_id;

use crate::{Language, Source};

/// Changes whenever `Digest` or its meaning does. A table's patterns are in the key already.
const FORMAT: &str = "1";
const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// The default keeps nothing.
#[derive(Clone, Default)]
pub struct SyntaxCache {
    folder: Option<PathBuf>,
}

impl SyntaxCache {
    pub fn at(folder: PathBuf) -> Self {
        let folder = Some(folder);
        Self { folder }
    }

    /// The same as [`Source::parse`].
    pub fn source(&self, path: &str, bytes: &[u8]) -> Option<Source> {
        let language = Language::of(path)?;
        let Some(folder) = &self.folder else {
            return Source::parse(path, bytes);
        };
        let table = [FORMAT, env!("CARGO_PKG_VERSION"), language.extensions[0]];
        let table = table.iter().chain(language.patterns);
        let file = folder.join(content_id(table.map(|it| it.as_bytes()).chain([bytes])));
        if let Ok(kept) = fs::read(&file)
            && let Ok(digest) = postcard::from_bytes(&kept)
        {
            return Some(Source::of(language, bytes, digest));
        }
        let source = Source::parse(path, bytes)?;
        let save = || {
            fs::create_dir_all(folder).ok()?;
            let mut draft = tempfile::NamedTempFile::new_in(folder).ok()?;
            draft
                .write_all(&postcard::to_stdvec(source.digest()).ok()?)
                .ok()?;
            draft.persist(&file).ok()
        };
        // A cache that cannot be written only costs time.
        drop(save());
        Some(source)
    }

    /// Drops what is old.
    pub fn tidy(&self) {
        let entries = self.folder.iter().flat_map(fs::read_dir).flatten();
        for entry in entries.flatten() {
            let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
            if age().is_some_and(|age| age > MAX_AGE) {
                drop(fs::remove_file(entry.path()));
            }
        }
    }
}
