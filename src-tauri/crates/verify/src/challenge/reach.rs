//! What patches change, and the functions that may lead there.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use darner_domain::{Result, SourceTree};
use darner_git::Tree;
use darner_syntax::{Function, Kind, Source, identifiers, is_library_path, is_test_path, words};

use super::neighbours::Hints;
use crate::test_body::own_name;

const MOST_FILES: usize = 30;

/// A file, and a definition in it. The name is empty for whatever lies outside all definitions.
pub(crate) type Changed = BTreeSet<(String, String)>;

pub(super) fn parsed(tree: &Tree, path: &str) -> Option<Source> {
    Source::parse(path, &tree.file(path)?.bytes)
}

/// Imports do not count, nor does a new definition: it matters only through what uses it.
pub(super) fn changed(base: &Tree, patched: &Tree) -> Result<Changed> {
    let mut changed = Changed::new();
    for path in base.changed_paths(patched)? {
        let [before, after] = [base, patched].map(|tree| parsed(tree, &path).map(|it| pieces(&it)));
        let Some((before, after)) = before.zip(after) else {
            changed.insert((path, String::new()));
            continue;
        };
        let differing = (before.iter()).filter(|(name, text)| after.get(*name) != Some(text));
        changed.extend(differing.map(|(name, _)| (path.clone(), name.clone())));
    }
    Ok(changed)
}

/// The text of each outermost definition, and of the rest without its white space.
fn pieces(source: &Source) -> BTreeMap<String, Vec<u8>> {
    let mut pieces: BTreeMap<String, Vec<u8>> = BTreeMap::new();
    let (mut rest, mut end) = (source.bytes().to_vec(), 0);
    for definition in source.definitions() {
        if definition.bytes.start >= end {
            let text = &source.bytes()[definition.bytes.clone()];
            let piece = pieces.entry(definition.name.clone()).or_default();
            piece.extend(text);
            rest[definition.bytes.clone()].fill(b' ');
            end = definition.bytes.end;
        }
    }
    for import in source.imports() {
        rest[import.bytes.clone()].fill(b' ');
    }
    rest.retain(|byte| !byte.is_ascii_whitespace());
    pieces.insert(String::new(), rest);
    pieces
}

/// The numbers and short strings of the changed definitions, then the numbers of constants.
pub(super) fn hints(trees: &[&Tree], changed: &Changed) -> Hints {
    let mut hints = Hints::default();
    let files: BTreeSet<_> = changed.iter().map(|(file, _)| file).collect();
    let mut sources = Vec::new();
    for file in files {
        sources.extend((trees.iter()).filter_map(|tree| Some((file, parsed(tree, file)?))));
    }
    for of_constants in [false, true] {
        for (file, source) in &sources {
            let is_wanted = |it: &&Function| match of_constants {
                true => it.is_constant,
                false => changed.contains(&((*file).clone(), it.name.clone())),
            };
            let wanted = source.definitions().iter().filter(is_wanted);
            for node in wanted.flat_map(|it| source.nodes_in(&it.bytes)) {
                let text = source.text(node.value.as_ref().unwrap_or(&node.bytes));
                match (node.kind, text.replace('_', "").parse()) {
                    (Kind::Number, Ok(number)) => hints.add_number(number),
                    (Kind::String, _) if !of_constants && text.len() < 12 => hints.add_text(&text),
                    _ => {}
                }
            }
        }
    }
    hints
}

/// By file, the functions and classes that are changed, or that the tests name and that mention,
/// in any number of steps, something that is changed.
pub(super) fn leading_to(
    tree: &Tree,
    changed: &Changed,
    tests: &str,
    is_source: impl Fn(&str) -> bool,
) -> BTreeMap<String, BTreeSet<String>> {
    let tested: BTreeSet<_> = identifiers(tests).collect();
    let is_changed = |path: &String| changed.iter().any(|(file, _)| file == path);
    let is_named = |part: &&str| identifiers(part).all(|word| tested.contains(word));
    let mut paths = tree.paths();
    paths.retain(|path| is_source(path) && !is_test_path(path) && !is_library_path(path));
    paths.sort_by_cached_key(|path| {
        let stem = path.rsplit_once('.').map_or(path.as_str(), |it| it.0);
        let named = stem.rsplit('/').take(2).map(|part| !is_named(&part));
        (!is_changed(path), named.collect::<Vec<_>>())
    });
    let sources: Vec<_> = (paths.iter().take(MOST_FILES))
        .filter_map(|path| Some((path, parsed(tree, path)?)))
        .collect();
    let mut waiting = Vec::new();
    for (path, source) in &sources {
        waiting.extend(source.definitions().iter().map(|it| (*path, source, it)));
    }

    let mut leading: BTreeSet<&str> = BTreeSet::new();
    let mut watched: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    loop {
        let is_patched = |path: &String, name: &str| changed.contains(&(path.clone(), name.into()));
        let leads = |(path, source, it): &mut (&String, &Source, &Function)| {
            is_patched(path, &it.name)
                || is_patched(path, "")
                || identifiers(&source.text(&it.bytes)).any(|name| leading.contains(name))
        };
        let found: Vec<_> = waiting.extract_if(.., leads).collect();
        if found.is_empty() {
            return watched;
        }
        for (path, _, definition) in found {
            let outermost = definition.name.split('.').next().unwrap_or_default();
            leading.extend([outermost, definition.short_name.as_str()]);
            let is_callable = !definition.is_constant || definition.owner.is_some();
            if is_callable && (tested.contains(outermost) || is_patched(path, &definition.name)) {
                let names = watched.entry(path.clone()).or_default();
                names.insert(outermost.to_owned());
            }
        }
    }
}

/// The ids of `tests`, with those first that share most words with `names`.
pub(crate) fn most_alike(mut tests: Vec<String>, names: &[String]) -> Vec<String> {
    let wanted: BTreeSet<_> = names.iter().flat_map(|it| words(it)).collect();
    tests.sort_by_cached_key(|test| {
        let own = words(&own_name(test));
        Reverse(own.iter().filter(|it| wanted.contains(*it)).count())
    });
    tests
}
