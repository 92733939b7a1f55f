//! Two patches that each add a test at the end of one file conflict for git, although both can stay.

use darner_domain::{File, Patch, Result, SourceTree};
use darner_git::Tree;
use darner_syntax::is_test_path;

/// `files` with the change, whose new tests go after those that the file has now. Only a new proof
/// shows that they still run there.
pub(super) fn with_tests_appended(files: &Tree, from: &Tree, to: &Tree) -> Result<Option<Tree>> {
    let (mut before, mut after) = (Patch::default(), Patch::default());
    for path in from
        .changed_paths(to)?
        .into_iter()
        .filter(|it| is_test_path(it))
    {
        if let [Some(old), Some(new), Some(now)] = [from, to, files].map(|it| it.file(&path))
            && let Some(added) = new.bytes.strip_prefix(&*old.bytes)
            && !now.bytes.windows(added.len().max(1)).any(|it| it == added)
        {
            let bytes = [&now.bytes, added].concat();
            after
                .files
                .insert(path.clone(), Some(File { bytes, ..new }));
            before.files.insert(path, Some(now));
        }
    }
    files.replay(&from.patched(&before)?, &to.patched(&after)?)
}
