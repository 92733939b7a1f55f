//! Tells the files that the code and the tests need from those that only lie in the same folder.

use darner_domain::{SourceTree, file_name, folder_of};

use super::mentions::Mentions;
use super::{LARGEST_FILE, is_code, stem_of};
use crate::paths::has_folder;
use crate::{FileRole, Language, is_library_path, is_test_path};

/// Those of `paths` that are a part of the project by convention, or that the code of `tree` names.
pub fn needed_among<'a>(tree: &dyn SourceTree, paths: &[&'a str]) -> Vec<&'a str> {
    let (mut needed, others): (Vec<_>, Vec<_>) = paths.iter().partition(|it| is_conventional(it));
    if others.is_empty() {
        return needed;
    }
    // Most files hold none of these, and need no closer look.
    let mut endings: Vec<_> = others.iter().map(|it| ending_of(it)).collect();
    endings.sort_unstable();
    endings.dedup();
    let mut mentions = Mentions::default();
    for (path, text) in code_of(tree).filter(|(_, text)| endings.iter().any(|it| text.contains(it)))
    {
        mentions.add(&path, &text);
    }
    needed.extend(others.into_iter().filter(|it| mentions.of(it).is_named()));
    needed
}

/// Those of `paths` to which other code gives no sign of a use: no import, and no string with their
/// name or their folder's. Tests, build files and files that a compiler finds by itself are in use.
pub fn unused_among<'a>(tree: &dyn SourceTree, paths: &[&'a str]) -> Vec<&'a str> {
    let is_found_by_tools = |path: &str| {
        let stem = stem_of(path);
        FileRole::of(path) != FileRole::Other && is_conventional(path)
            || is_code(path)
                && ["__init__", "__main__", "index", "lib", "main", "mod"].contains(&stem)
            || Language::of(path).is_some_and(|it| it.needs_no_import)
    };
    let mut unused: Vec<_> = paths
        .iter()
        .copied()
        .filter(|it| !is_found_by_tools(it))
        .collect();
    let mut mentions = Mentions::default();
    for (path, text) in code_of(tree).take_while(|_| !paths.is_empty()) {
        let words = || text.split(|it: char| !it.is_alphanumeric() && it != '_' && it != '-');
        unused.retain(|it| {
            *it == path
                || !is_code(it)
                || !text.contains(stem_of(it))
                || words().all(|word| word != stem_of(it))
        });
        mentions.add(&path, &text);
    }
    unused.retain(|it| !mentions.of(it).is_named() && !mentions.of(it).is_hinted());
    unused
}

/// Paths with their texts.
fn code_of(tree: &dyn SourceTree) -> impl Iterator<Item = (String, String)> {
    let can_name = |path: &String| {
        !is_library_path(path) && (is_code(path) || FileRole::of(path) == FileRole::Build)
    };
    let read = |path: String| {
        Some((
            tree.text(&path).filter(|it| it.len() <= LARGEST_FILE)?,
            path,
        ))
    };
    tree.paths()
        .into_iter()
        .filter(can_name)
        .filter_map(read)
        .map(|(text, path)| (path, text))
}

fn is_conventional(path: &str) -> bool {
    let has_a_role = match FileRole::of(path) {
        FileRole::Build | FileRole::Interface => true,
        // Outside a folder of migrations, SQL is as likely to be a dump.
        FileRole::Data => !path.ends_with(".sql") || folder_of(path).contains("migrat"),
        _ => false,
    };
    has_a_role
        || is_code(path)
        || is_test_path(path)
        || has_folder(folder_of(path), &["resources", "templates"])
}

fn ending_of(path: &str) -> &str {
    let name = file_name(path);
    &name[name.rfind('.').unwrap_or(0)..]
}

#[cfg(test)]
mod tests {
    use darner_domain::MemoryTree;

    use super::*;

    #[test]
    fn a_file_is_needed_by_its_kind_its_folder_or_its_name_in_the_code() {
        let tree = MemoryTree::of(&[
            (
                "shop.py",
                "RATES = open('rates.csv')\nTABLE = 'customers'\n",
            ),
            ("README.md", "See `notes.txt`."),
        ]);
        let needed = [
            "new.py",
            "tests/cases/a.json",
            "Cargo.lock",
            "db/migrations/2.sql",
            "rates.csv",
        ];
        let others = ["customers.csv", "notes.txt", "dump.sql", "data/orders.json"];
        assert_eq!(
            needed_among(&tree, &[&needed[..], &others].concat()),
            needed
        );
    }

    #[test]
    fn a_file_is_in_use_if_other_code_imports_it_or_goes_through_its_folder() {
        let tree = MemoryTree::of(&[
            ("shop.py", "import taxes\nZONES = glob('zones/*.txt')\n"),
            ("scratch.py", "# scratch\n"),
        ]);
        let used = [
            "taxes.py",
            "zones/eu.txt",
            "test_new.py",
            "cart/total.go",
            "cart/__init__.py",
        ];
        let unused = ["scratch.py", "deploy.sh", "notes.txt", "README.md"];
        assert_eq!(unused_among(&tree, &[&used[..], &unused].concat()), unused);
    }
}
