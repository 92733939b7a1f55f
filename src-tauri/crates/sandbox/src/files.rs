//! File operations on folders that sandboxed code has written to. None follows a link.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::time::SystemTime;

use darner_domain::{IoContext, Result};
use walkdir::WalkDir;

/// Removes a file or folder, if it is there, whatever its permissions.
pub fn remove_all(path: &Path) -> Result<()> {
    match path.symlink_metadata() {
        Err(_) => Ok(()),
        Ok(found) if !found.is_dir() => fs::remove_file(path).at(path),
        Ok(_) => {
            unlock(path)?;
            for entry in path.read_dir().at(path)? {
                remove_all(&entry.at(path)?.path())?;
            }
            fs::remove_dir(path).at(path)
        }
    }
}

pub(crate) fn unlock(folder: &Path) -> Result<()> {
    fs::set_permissions(folder, Permissions::from_mode(0o755)).at(folder)
}

pub(crate) fn empty(folder: &Path) -> Result<()> {
    remove_all(folder)?;
    fs::create_dir_all(folder).at(folder)
}

/// Copies a folder with its dates, which build tools compare. None may lie in the future: the
/// copy would then look newer than any patch.
pub(crate) fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    for entry in WalkDir::new(from) {
        let entry = entry.at(from)?;
        let source = entry.path();
        let copy = to.join(source.strip_prefix(from).unwrap_or(source));
        if entry.file_type().is_dir() || entry.depth() == 0 {
            fs::create_dir_all(&copy).at(&copy)?;
        } else if entry.file_type().is_symlink() {
            symlink(source.read_link().at(source)?, &copy).at(&copy)?;
        } else if entry.file_type().is_file() {
            copy_with_date(source, &copy, None).at(source)?;
        }
    }
    Ok(())
}

/// The copy is no newer than `latest`, or than now.
pub(crate) fn copy_with_date(
    from: &Path,
    to: &Path,
    latest: Option<SystemTime>,
) -> std::io::Result<()> {
    fs::copy(from, to)?;
    let modified = from.metadata()?.modified()?;
    fs::File::open(to)?.set_modified(modified.min(latest.unwrap_or_else(SystemTime::now)))
}

pub(crate) fn size_of(folder: &Path) -> u64 {
    let entries = WalkDir::new(folder).into_iter().flatten();
    entries
        .filter_map(|entry| entry.metadata().ok())
        .map(|metadata| metadata.len())
        .sum()
}

/// Whether `relative`, or a folder on the way to it, is a link.
pub(crate) fn crosses_link(root: &Path, relative: &str) -> bool {
    let mut steps = Path::new(relative)
        .ancestors()
        .filter(|step| !step.as_os_str().is_empty());
    steps.any(|step| root.join(step).is_symlink())
}
