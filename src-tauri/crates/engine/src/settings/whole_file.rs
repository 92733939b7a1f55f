//! Writes a file all at once, so that a kill or a full disk never leaves half of it.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use darner_domain::{IoContext, Result};
use tempfile::NamedTempFile;

/// Keeps the file's mode, and writes through any link, so that a file among the user's dotfiles stays there.
pub(crate) fn replace(file: &Path, text: &str) -> Result<()> {
    let Ok(old) = fs::metadata(file) else {
        return draft(file, text)?.persist(file).map(drop).at(file);
    };
    // A pipe or a device is written to, never renamed over.
    if !old.is_file() {
        return fs::write(file, text).at(file);
    }
    let file = file.canonicalize().at(file)?;
    let draft = draft(&file, text)?;
    fs::set_permissions(&draft, old.permissions()).at(&file)?;
    draft.persist(&file).map(drop).at(&file)
}

/// Never over another file.
pub(crate) fn create(file: &Path, text: &str) -> Result<()> {
    draft(file, text)?
        .persist_noclobber(file)
        .map(drop)
        .at(file)
}

fn draft(file: &Path, text: &str) -> Result<NamedTempFile> {
    let path = std::path::absolute(file).at(file)?;
    let mut draft = tempfile::Builder::new()
        // As for any new file, the umask decides.
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(path.parent().unwrap_or(&path))
        .at(file)?;
    draft.write_all(text.as_bytes()).at(file)?;
    Ok(draft)
}
