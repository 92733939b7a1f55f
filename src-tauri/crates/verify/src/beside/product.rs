//! Ignored files that may have been made from tracked ones, and that a patch can therefore outdate.

use std::collections::{BTreeSet, HashSet};
use std::os::unix::fs::MetadataExt;

use darner_syntax::{Language, is_test_path};

use super::entry::Entry;
use super::names::{
    ARCHIVES, GENERATED, OBJECTS, OUTPUTS, SCHEMA, extension_of, folder_of, is_listed, name_of,
    stem_of,
};

/// The code of these families is not built into programs.
const INTERPRETED: [&str; 2] = ["python", "javascript"];

pub(crate) struct Product {
    pub(crate) path: String,
    /// The folder that holds its sources, if it was built from code.
    built_in: Option<String>,
    /// Of the languages of its code.
    families: BTreeSet<&'static str>,
    has_programs: bool,
}

fn family_of(path: &str) -> Option<&'static str> {
    Some(Language::of(path)?.family)
}

impl Product {
    /// `stems` are those of the tracked source files.
    pub(super) fn of(entry: &Entry, stems: &HashSet<&str>) -> Option<Self> {
        let code = Vec::from_iter(entry.paths().filter(|it| Language::of(it).is_some()));
        let has_programs = entry
            .files
            .iter()
            .any(|(path, found)| match extension_of(path) {
                "" => found.is_file() && found.mode() & 0o111 != 0,
                extension => is_listed(ARCHIVES, extension) || is_listed(OBJECTS, extension),
            });
        let (path, above) = (entry.path.as_str(), folder_of(&entry.path));
        let namesakes = code.iter().filter(|it| stems.contains(stem_of(it))).count();
        let is_a_copy = code.len() > 1 && 2 * namesakes > code.len() && !GENERATED.is_match(path);
        let built_in = match is_listed(OUTPUTS, name_of(above)) {
            true => Some(folder_of(above.trim_end_matches('/'))),
            false => {
                (is_listed(OUTPUTS, name_of(path)) || is_a_copy || has_programs).then_some(above)
            }
        };
        let is_made = built_in.is_some() || GENERATED.is_match(path);
        (is_made && (has_programs || !code.is_empty())).then(|| Self {
            path: entry.path.clone(),
            built_in: built_in.map(str::to_owned),
            families: code.into_iter().filter_map(family_of).collect(),
            has_programs,
        })
    }

    pub(super) fn is_built(&self) -> bool {
        self.built_in.is_some()
    }

    pub(crate) fn may_be_made_from(&self, source: &str) -> bool {
        match (&self.built_in, family_of(source)) {
            (Some(folder), Some(family)) => {
                let is_compiled = !INTERPRETED.contains(&family);
                source.starts_with(folder)
                    && (self.families.contains(family) || self.has_programs && is_compiled)
            }
            (None, None) => SCHEMA.is_match(source),
            _ => false,
        }
    }
}

/// Whether tools would take it in place of the patched code, or run its tests beside the real ones.
pub(super) fn shadows_the_code(entry: &Entry, tracked: &[String], stems: &HashSet<&str>) -> bool {
    let is_an_object = |path: &str| is_listed(OBJECTS, extension_of(path));
    let code = Vec::from_iter(
        entry
            .paths()
            .filter(|it| Language::of(it).is_some() || is_an_object(it)),
    );
    if let [only] = code[..]
        && only == entry.path
    {
        let start = format!("{}{}.", folder_of(only), stem_of(only));
        let beside = &tracked[tracked.partition_point(|it| *it < start)..];
        // One with the same extension is its sibling, as `settings.local.py` is.
        return (beside.iter().take_while(|it| it.starts_with(&start)))
            .any(|it| Language::of(it).is_some() && extension_of(it) != extension_of(only));
    }
    let namesakes = || code.iter().filter(|it| stems.contains(stem_of(it)));
    2 * namesakes().filter(|it| is_an_object(it)).count() > code.len()
        || is_listed(OUTPUTS, name_of(&entry.path)) && namesakes().any(|it| is_test_path(it))
}
