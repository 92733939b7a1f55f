//! Finds the sets of Cargo features that compile the code which a patch affects.

use std::collections::BTreeSet;
use std::ops::Range;

use darner_domain::pattern;

use crate::variant::{Change, Variant};

pattern!(CONDITION = r"#(!?)\[cfg(?:_attr)?\(([^\]]*feature[^\]]*)\]");
pattern!(TERM = r#"feature\s*=\s*"([^"]+)"|(\w*)\(|\)"#);
pattern!(MODULE = r"\bmod\s+(\w+)\s*;$");

/// Code that is compiled only with some features on, or off.
#[derive(Clone)]
struct Gated {
    path: String,
    range: Range<usize>,
    on: BTreeSet<String>,
    off: BTreeSet<String>,
}

pub(super) fn variants(change: &Change<'_>) -> Vec<Variant> {
    let mut paths = change.patched.paths();
    paths.retain(|path| path.starts_with(change.folder));
    let folders: Vec<_> = paths
        .iter()
        .filter_map(|it| it.strip_suffix("Cargo.toml"))
        .collect();
    let mut variants = BTreeSet::new();
    for folder in &folders {
        let manifest_path = format!("{folder}Cargo.toml");
        let manifest = change.patched.text(&manifest_path).unwrap_or_default();
        let manifest: toml::Table = manifest.parse().unwrap_or_default();
        if !manifest.contains_key("package") || darner_syntax::is_test_path(&manifest_path) {
            continue;
        }
        let is_own = |path: &&String| {
            let holders = folders.iter().filter(|it| path.starts_with(**it));
            path.ends_with(".rs") && holders.max_by_key(|it| it.len()) == Some(folder)
        };
        let text = |path: &'_ String| (path.clone(), change.patched.text(path).unwrap_or_default());
        let files: Vec<_> = paths.iter().filter(is_own).map(text).collect();
        let mut all = required_by_targets(&manifest, folder, &files);
        all.extend(
            files
                .iter()
                .flat_map(|(path, text)| gated_in(path, text, &files)),
        );
        let old = change.base.text(&manifest_path).unwrap_or_default();
        let old: toml::Table = old.parse().unwrap_or_default();
        let changes_features = ["features", "dependencies"]
            .iter()
            .any(|it| old.get(*it) != manifest.get(*it));
        let is_affected = |gated: &&Gated| {
            changes_features
                || (files.iter()).any(|(path, text)| {
                    *path == gated.path && change.affects(path, text, &gated.range)
                })
        };
        let inner = &manifest_path[change.folder.len()..];
        let affected = all.iter().filter(is_affected);
        variants.extend(affected.filter_map(|gated| variant(gated, &all, &manifest, inner)));
    }
    variants.into_iter().collect()
}

/// `None` when the default features compile it, or no set of features does.
fn variant(gated: &Gated, all: &[Gated], manifest: &toml::Table, at: &str) -> Option<Variant> {
    let around = all
        .iter()
        .filter(|it| it.path == gated.path && darner_syntax::encloses(&it.range, &gated.range));
    let mut on: BTreeSet<_> = around.clone().flat_map(|it| &it.on).cloned().collect();
    let off: BTreeSet<_> = around.flat_map(|it| &it.off).cloned().collect();
    on.retain(|feature| !off.contains(feature) && is_declared(manifest, feature));
    let defaults = default_features(manifest);
    let needs_bare = !off.is_disjoint(&defaults);
    if !needs_bare && on.is_subset(&defaults) {
        return None;
    }
    let features = Vec::from_iter(on).join(",");
    let mut arguments = vec![format!("--manifest-path={at}")];
    arguments.extend(needs_bare.then(|| "--no-default-features".to_owned()));
    arguments.extend((!features.is_empty()).then(|| format!("--features={features}")));
    Some(Variant {
        name: format!("`{}`", arguments[1..].join(" ")),
        arguments,
        env: Vec::new(),
    })
}

fn is_declared(manifest: &toml::Table, feature: &str) -> bool {
    let tables = ["features", "dependencies"].into_iter();
    tables
        .filter_map(|it| manifest.get(it))
        .any(|it| it.get(feature).is_some())
}

fn strings(value: Option<&toml::Value>) -> impl Iterator<Item = &str> {
    let items = value.and_then(toml::Value::as_array).into_iter().flatten();
    items.filter_map(toml::Value::as_str)
}

fn default_features(manifest: &toml::Table) -> BTreeSet<String> {
    let (mut found, mut pending) = (BTreeSet::new(), vec!["default"]);
    while let Some(feature) = pending.pop() {
        if found.insert(feature.to_owned()) {
            pending.extend(strings(
                manifest.get("features").and_then(|it| it.get(feature)),
            ));
        }
    }
    found
}

/// The programs that have `required-features`.
fn required_by_targets(
    manifest: &toml::Table,
    folder: &str,
    files: &[(String, String)],
) -> Vec<Gated> {
    let mut found = Vec::new();
    for (kind, home) in [
        ("bin", "src/bin"),
        ("example", "examples"),
        ("test", "tests"),
    ] {
        for target in manifest
            .get(kind)
            .and_then(toml::Value::as_array)
            .into_iter()
            .flatten()
        {
            let on: BTreeSet<_> = strings(target.get("required-features"))
                .map(str::to_owned)
                .collect();
            let field = |name| target.get(name).and_then(toml::Value::as_str);
            let usual = format!("{folder}{home}/{}", field("name").unwrap_or_default());
            let main = field("path").or((kind == "bin").then_some("src/main.rs"));
            let is_part = |path: &str| {
                is_in_module(path, &usual) || main.is_some_and(|it| path == format!("{folder}{it}"))
            };
            let parts = files
                .iter()
                .filter(|(path, _)| !on.is_empty() && is_part(path));
            found.extend(parts.map(|(path, text)| Gated {
                path: path.clone(),
                range: 0..text.len(),
                on: on.clone(),
                off: BTreeSet::new(),
            }));
        }
    }
    found
}

fn is_in_module(path: &str, module: &str) -> bool {
    (path.strip_prefix(module)).is_some_and(|rest| rest == ".rs" || rest.starts_with('/'))
}

fn gated_in(path: &str, text: &str, files: &[(String, String)]) -> Vec<Gated> {
    let mut found = Vec::new();
    for condition in CONDITION.captures_iter(text) {
        let attribute = condition.get_match().range();
        let (on, off) = features_of(&condition[2]);
        let range = match condition[1].is_empty() {
            true => attribute.start..end_of_item(text, attribute.end),
            false => 0..text.len(),
        };
        let gated = |path: &str, range| Gated {
            path: path.to_owned(),
            range,
            on: on.clone(),
            off: off.clone(),
        };
        if let Some(module) = MODULE.captures(&text[range.clone()]) {
            let beside = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
            let below = format!("{}/", path.trim_end_matches(".rs"));
            let homes = [beside, &below].map(|folder| format!("{folder}{}", &module[1]));
            let inside =
                (files.iter()).filter(|(it, _)| homes.iter().any(|home| is_in_module(it, home)));
            found.extend(inside.map(|(path, text)| gated(path, 0..text.len())));
        }
        found.push(gated(path, range));
    }
    found
}

/// Those that a condition wants on, and those that it wants off.
fn features_of(condition: &str) -> (BTreeSet<String>, BTreeSet<String>) {
    let (mut on, mut off, mut negations) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    for term in TERM.captures_iter(condition) {
        match (term.get(1), term.get(2)) {
            (Some(feature), _) => {
                let is_negated = negations.iter().filter(|it| **it).count() % 2 == 1;
                let wanted = if is_negated { &mut off } else { &mut on };
                wanted.insert(feature.as_str().to_owned());
            }
            (_, Some(operator)) => negations.push(operator.as_str() == "not"),
            _ => drop(negations.pop()),
        }
    }
    (on, off)
}

/// By brackets alone. A field or an argument runs on to the end of its list, which does no harm.
fn end_of_item(text: &str, start: usize) -> usize {
    let mut depth = 0;
    for (offset, letter) in text[start..].char_indices() {
        match letter {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' if depth == 0 => return start + offset,
            ')' | ']' | '}' => depth -= 1,
            _ => {}
        }
        if depth == 0 && matches!(letter, '}' | ';') {
            return start + offset + 1;
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use darner_domain::MemoryTree;

    use super::*;

    const MANIFEST: &str = r#"
[package]
name = "shop"
[features]
default = ["std"]
std = []
report = []
pdf = []
cli = []
[[bin]]
name = "till"
required-features = ["cli"]
"#;
    const LIBRARY: &str = r#"
#[cfg(feature = "report")]
mod report;

pub enum Size {
    Small,
}

pub fn sum(a: i32) -> i32 {
    a - 1
}

pub fn fee() -> i32 {
    5
}

#[cfg(feature = "std")]
fn print() -> i32 { sum(1) }

#[cfg(not(feature = "std"))]
fn print() -> i32 { 0 }
"#;
    const REPORT: &str = r#"
fn lines() -> i32 { crate::sum(2) }

#[cfg(feature = "pdf")]
fn page(size: crate::Size) {}
"#;

    fn built(old: &str, new: &str) -> String {
        let files = [
            ("Cargo.toml", MANIFEST),
            ("src/lib.rs", LIBRARY),
            ("src/report.rs", REPORT),
            ("src/bin/till.rs", "fn main() { shop::fee(); }\n"),
        ];
        let edited = files.map(|(path, text)| (path, text.replace(old, new)));
        let patched = MemoryTree::of(&edited.each_ref().map(|(path, text)| (*path, text.as_str())));
        let changed = files.iter().filter(|(_, text)| text.contains(old));
        let changed: Vec<_> = changed.map(|(path, _)| (*path).to_owned()).collect();
        let found = variants(&Change::new(
            &MemoryTree::of(&files),
            &patched,
            "",
            &changed,
        ));
        Vec::from_iter(found.into_iter().map(|it| it.name)).join(" ")
    }

    #[test]
    fn only_the_features_whose_code_a_patch_affects_are_built() {
        assert_eq!(built("a - 1", "a + 1"), "");
        assert_eq!(built("fn sum", "fn add"), "`--features=report`");
        assert_eq!(built("fn fee()", "fn fee(a: u8)"), "`--features=cli`");
        assert_eq!(built("{ 0 }", "{ 1 }"), "`--no-default-features`");
        assert_eq!(
            built("Small,", "Small,\n    Large,"),
            "`--features=pdf,report` `--features=report`"
        );
    }
}
