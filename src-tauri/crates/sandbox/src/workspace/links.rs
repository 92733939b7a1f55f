//! Shows a folder of dependencies in the tree, where the sandbox cannot mount it.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use darner_domain::{IoContext, Result};

use crate::host;
use crate::needs::Installed;

/// Makes `at` a real folder with a link to each package, so that tools can add their scratch folders.
/// `roots` are the checkout's and the tree's.
pub(super) fn link_packages(installed: &Installed, at: &Path, roots: [&Path; 2]) -> Result<()> {
    link_entries(&installed.from, at, &installed.scratch, roots)?;
    let mut scratch = installed.scratch.iter().map(|name| at.join(name));
    scratch.try_for_each(|folder| fs::create_dir(&folder).at(&folder))
}

fn link_entries(from: &Path, at: &Path, left_out: &[&str], roots: [&Path; 2]) -> Result<()> {
    let [checkout, tree] = roots;
    fs::create_dir_all(at).at(at)?;
    for name in host::names_in(from) {
        let (entry, link) = (from.join(&name), at.join(&name));
        let target = match entry.read_link() {
            _ if left_out.contains(&name.as_str()) => continue,
            // A link to a member of the workspace must lead to the patched code, not to the user's.
            Ok(target) => {
                let usual_place = checkout.join(at.strip_prefix(tree).unwrap_or(at));
                let target = host::normalized(&usual_place.join(target));
                let inside = target.strip_prefix(checkout).map(|it| tree.join(it));
                inside.unwrap_or(target)
            }
            Err(_) if entry.is_dir() && (name.starts_with('@') || name == ".bin") => {
                link_entries(&entry, &link, &[], roots)?;
                continue;
            }
            Err(_) => entry,
        };
        symlink(target, &link).at(&link)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_lead_into_the_tree_and_scratch_folders_are_its_own() {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        let (checkout, tree) = (top.join("checkout"), top.join("cache/tree"));
        let from = checkout.join("node_modules");
        for made in ["vite", "@shop", ".vite/deps", "../cart", "../../library"] {
            fs::create_dir_all(from.join(made)).unwrap();
        }
        fs::create_dir_all(tree.join("cart")).unwrap();
        symlink("../../cart", from.join("@shop/cart")).unwrap();
        symlink(checkout.join("cart"), from.join("absolute")).unwrap();
        symlink("../../library", from.join("library")).unwrap();
        let installed = Installed {
            from: from.clone(),
            scratch: vec![".vite", ".vite-temp"],
            ..Installed::default()
        };
        let at = tree.join("node_modules");
        link_packages(&installed, &at, [&checkout, &tree]).unwrap();
        for (name, real) in [
            ("vite", from.join("vite")),
            ("@shop/cart", tree.join("cart")),
            ("absolute", tree.join("cart")),
            ("library", top.join("library")),
            (".vite-temp", at.join(".vite-temp")),
        ] {
            assert_eq!(at.join(name).canonicalize().unwrap(), real, "{name}");
        }
        assert!(host::names_in(&at.join(".vite")).is_empty());
    }
}
