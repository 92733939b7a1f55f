//! Tells the files that the code and the tests need from those that only lie in the same folder.

use darner_domain::SourceTree;

use super::mentions::Mentions;
use super::{LARGEST_FILE, file_name, folder_of, is_code};
use crate::paths::has_folder;
use crate::{FileRole, is_library_path, is_test_path};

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
    let can_name = |path: &String| {
        !is_library_path(path) && (is_code(path) || FileRole::of(path) == FileRole::Build)
    };
    for path in tree.paths().into_iter().filter(can_name) {
        let text = tree.text(&path).filter(|it| it.len() <= LARGEST_FILE);
        if let Some(text) = text.filter(|text| endings.iter().any(|it| text.contains(it))) {
            mentions.add(&path, &text);
        }
    }
    needed.extend(others.into_iter().filter(|it| mentions.of(it).is_named()));
    needed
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
        || has_folder(folder_of(path), &["src", "templates"])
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
}
