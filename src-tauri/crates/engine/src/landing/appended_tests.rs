//! Two patches that each add a test at the end of one file conflict for git, although both can stay.

use darner_domain::{File, Patch, Result, SourceTree};
use darner_git::Tree;
use darner_syntax::{functions, is_test_path};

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
            && let Some(bytes) = appended(&path, &now.bytes, added)
        {
            after
                .files
                .insert(path.clone(), Some(File { bytes, ..new }));
            before.files.insert(path, Some(now));
        }
    }
    files.replay(&from.patched(&before)?, &to.patched(&after)?)
}

/// `None` if `added` is there already, or would change or replace a function of the file.
fn appended(path: &str, text: &[u8], added: &[u8]) -> Option<Vec<u8>> {
    let whole = [text, added].concat();
    let (old, all) = (functions(path, text), functions(path, &whole));
    let (kept, new) = all.split_at_checked(old.len())?;
    let is_untouched = (old.iter().zip(kept)).all(|(one, other)| one.bytes == other.bytes);
    // In Python, the later of two functions with one name is the only one that runs.
    let is_new = new
        .iter()
        .all(|it| old.iter().all(|old| old.name != it.name));
    let is_there = text.windows(added.len().max(1)).any(|it| it == added);
    (text.ends_with(b"\n") && is_untouched && is_new && !is_there).then_some(whole)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_is_appended_only_where_it_harms_no_other() {
        let text = "def test_one():\n    assert f(1)\n";
        for (text, added, fits) in [
            (text, "\ndef test_two():\n    assert f(2)\n", true),
            (text, "\ndef test_one():\n    assert f(2)\n", false),
            (text, "    assert f(2)\n", false),
            (text.trim_end(), "def test_two():\n    assert f(2)\n", false),
        ] {
            let whole = appended("test_f.py", text.as_bytes(), added.as_bytes());
            assert_eq!(whole.is_some(), fits, "{added}");
        }
    }
}
