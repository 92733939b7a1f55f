//! Files that git neither tracks nor ignores. Darner stores only those that the project needs. The
//! tests still see the others, unless they look secret.

use darner_domain::SourceTree;
use darner_redact::detect::is_secret_file;

use crate::test_changes::is_configuration;

const LARGEST_STORED: u64 = 2 << 20;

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
