//! On a Mac's disk and on a Windows drive, `Tests/a.py` and `tests/a.py` are one file. A patch
//! could then replace a test while its diff shows only a new file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Whether the existing `path` can also be reached with its name in capitals.
pub(super) fn is_ignored_at(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_ascii_uppercase();
    path.with_file_name(name).symlink_metadata().is_ok()
}

/// Two files or folders of `patched` whose names differ only in case, unless `base` has both.
pub(super) fn new_twins<'a>(base: &[String], patched: &'a [String]) -> Option<[&'a str; 2]> {
    let known = with_folders(base);
    let mut seen = BTreeMap::new();
    with_folders(patched).into_iter().find_map(|path| {
        let twin = seen.insert(path.to_lowercase(), path)?;
        (!known.contains(path) || !known.contains(twin)).then_some([twin, path])
    })
}

fn with_folders(paths: &[String]) -> BTreeSet<&str> {
    let mut all = BTreeSet::new();
    for path in paths {
        all.extend(path.match_indices('/').map(|(end, _)| &path[..end]));
        all.insert(path.as_str());
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_twins_that_a_patch_brings_count() {
        for (base, patched, expected) in [
            ("t/a", "t/a t/A", Some(["t/A", "t/a"])),
            ("t/a", "t/a T/b", Some(["T", "t"])),
            ("t/a", "t/A", None),
            ("a A", "a A b", None),
        ] {
            let [base, patched] =
                [base, patched].map(|it| Vec::from_iter(it.split(' ').map(String::from)));
            assert_eq!(new_twins(&base, &patched), expected);
        }
    }
}
