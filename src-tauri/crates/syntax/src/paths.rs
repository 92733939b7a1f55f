//! What a path says about a file.

use std::collections::HashMap;
use std::sync::LazyLock;

use globset::{Glob, GlobSet};
use parking_lot::Mutex;

use crate::Language;
use crate::languages::common::{
    GENERATED_FILES, GENERATED_FOLDERS, GENERATED_MARKS, LIBRARY_FOLDERS, PRODUCTION_ROOTS,
    SNAPSHOT_FILES, TEST_FOLDERS,
};

const HEADER_LINES: usize = 5;

/// Whether convention makes `path` a test, or a fixture or helper of tests. Where the files can be
/// read, ask `TestFiles`, which also knows tests under other names.
pub fn is_test_path(path: &str) -> bool {
    let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
    let folder = format!("/{folder}/");
    let outside_packages = PRODUCTION_ROOTS
        .iter()
        .find_map(|root| Some(folder.split_once(root)?.0))
        .unwrap_or(&folder);
    let is_one_of = |patterns| matches(patterns, file);
    has_folder(outside_packages, TEST_FOLDERS)
        || is_one_of(SNAPSHOT_FILES)
        || Language::of(path).is_some_and(|language| {
            is_one_of(language.test_files)
                || is_one_of(language.test_files_outside_src) && !has_folder(&folder, &["src"])
        })
}

/// Whether `path` lies outside the repository, or is a copy of someone else's code.
pub fn is_library_path(path: &str) -> bool {
    let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
    path.starts_with('/') || has_folder(folder, LIBRARY_FOLDERS)
}

/// Whether its path or its first lines say that a program wrote the file.
pub fn is_generated(path: &str, bytes: &[u8]) -> bool {
    let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
    let mut header = bytes.split(|byte| *byte == b'\n').take(HEADER_LINES);
    let is_marked = |line: &[u8]| {
        let line = String::from_utf8_lossy(line).to_lowercase();
        GENERATED_MARKS.iter().any(|mark| line.contains(mark))
    };
    has_folder(folder, GENERATED_FOLDERS) || matches(GENERATED_FILES, file) || header.any(is_marked)
}

pub(crate) fn has_folder(folder: &str, names: &[&str]) -> bool {
    folder.split('/').any(|part| names.contains(&part))
}

/// For Darner's own lists of file names. Each list is compiled once.
pub(crate) fn matches(patterns: &[&'static str], file: &str) -> bool {
    static COMPILED: LazyLock<Mutex<HashMap<Vec<&str>, GlobSet>>> = LazyLock::new(Mutex::default);
    let mut compiled = COMPILED.lock();
    if !compiled.contains_key(patterns) {
        let globs = patterns.iter().map(|it| Glob::new(it));
        let globs: Result<Vec<_>, _> = globs.collect();
        let set = globs.and_then(GlobSet::new);
        compiled.insert(patterns.to_vec(), set.expect("Darner's own patterns"));
    }
    compiled[patterns].is_match(file)
}
