//! Files that git neither tracks nor ignores. Darner stores only those that the project needs. The
//! tests still see the others, unless they look secret.

use std::collections::BTreeMap;
use std::path::Path;

use darner_domain::{SourceTree, content_id};
use darner_redact::detect::is_secret_file;
use darner_sandbox::{Policy, host};

use crate::test_changes::is_configuration;

const LARGEST_STORED: u64 = 2 << 20;
/// Of all that is copied into a workspace without being stored.
const MOST_COPIED: u64 = 256 << 20;

/// Those of `paths` that nothing in `tree` needs. `patch` is the text of a change, and may name some.
pub fn unneeded_among(
    tree: &dyn SourceTree,
    mut paths: Vec<String>,
    size_of: impl Fn(&str) -> Option<u64>,
    patch: &str,
) -> Vec<String> {
    let is_storable = |path: &&str| !is_secret_file(path) && size_of(path) <= Some(LARGEST_STORED);
    let is_named = |path: &str| patch.contains(path.rsplit('/').next().unwrap_or(path));
    let storable = paths.iter().map(String::as_str).filter(is_storable);
    let (mut needed, open): (Vec<_>, Vec<_>) =
        storable.partition(|it| is_configuration(it) || is_named(it));
    needed.extend(darner_syntax::needed_among(tree, &open));
    let needed: std::collections::HashSet<_> = needed.into_iter().map(str::to_owned).collect();
    paths.retain(|it| !needed.contains(it));
    paths
}

/// The untracked files that a snapshot does not hold.
#[derive(Default)]
pub(crate) struct Unstored {
    /// Each with a value that changes when the file does.
    pub(crate) shown: BTreeMap<String, String>,
    /// Too secret or too large to copy. `darner allow --include` brings one in.
    pub(crate) left_out: Vec<String>,
}

impl Unstored {
    pub(crate) fn sort(root: &Path, paths: &[String], policy: &Policy) -> Self {
        let is_included = |path: &String| {
            policy
                .include
                .iter()
                .any(|it| Path::new(path).starts_with(it))
        };
        let with_size =
            |path: &String| Some((root.join(path).symlink_metadata().ok()?.len(), path.clone()));
        let mut files: Vec<_> = paths
            .iter()
            .filter(|it| !is_included(it))
            .filter_map(with_size)
            .collect();
        files.sort();
        let (mut sorted, mut total) = (Self::default(), 0);
        for (size, path) in files {
            total += size;
            if is_secret_file(&path) || total > MOST_COPIED {
                sorted.left_out.push(path);
            } else {
                let stamp = host::stamp(&root.join(&path));
                sorted.shown.insert(path, stamp);
            }
        }
        sorted
    }

    /// For a proof's binding, since a test may read any of them.
    pub(crate) fn digest(&self) -> Option<String> {
        let parts = self.shown.iter().flat_map(|(path, stamp)| [path, stamp]);
        let is_empty = self.shown.is_empty() && self.left_out.is_empty();
        (!is_empty).then(|| content_id(parts.chain(&self.left_out)))
    }
}
