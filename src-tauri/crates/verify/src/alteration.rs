//! Decides whether code that Darner itself has altered may run.
//!
//! Where tests can reach a real server, an altered query or argument could damage its data, so that
//! needs the user's consent. A trap does not, because it only stops the code as its author wrote it.

use darner_domain::{Mention, Permission, Result, SourceTree};
use darner_git::Tree;
use darner_syntax::{Edit, Language};

use crate::Prover;

/// A sentence that says what was left out, followed by the reason and the remedy.
pub fn needs_consent(left_out: &str) -> String {
    format!(
        "{left_out} Tests here can reach outside the sandbox, where an experiment could damage real data. {allow} allows it.",
        allow = Mention::Allow(Permission::Experiments)
    )
}

impl Prover {
    /// Whether `altered`, which Darner made from `start`, may run.
    pub(crate) fn may_run_altered(&self, start: &Tree, altered: &Tree) -> Result<bool> {
        let is_only_trapped = |path: &String| {
            let versions = start.file(path).zip(altered.file(path));
            versions.is_some_and(|(old, new)| adds_a_trap(path, &old.bytes, &new.bytes))
        };
        Ok(self.may_experiment() || start.changed_paths(altered)?.iter().all(is_only_trapped))
    }
}

/// Whether the one edit adds the statement that fails any test which reaches it.
fn adds_a_trap(path: &str, before: &[u8], after: &[u8]) -> bool {
    let Some(language) = Language::of(path) else {
        return false;
    };
    let [before, after] = [before, after].map(String::from_utf8_lossy);
    // A trap may bring a line break, or braces, with it.
    let bare = |text: &str| text.replace(|it: char| it.is_whitespace() || "{}".contains(it), "");
    let trap = language.masking.trap;
    after.contains(trap) && bare(&after.replacen(trap, "", 1)) == bare(&before)
}

/// `tree` with edits to one file, which must not overlap.
pub(crate) fn edited(tree: &Tree, path: &str, mut edits: Vec<Edit>) -> Result<Tree> {
    let mut patch = darner_domain::Patch::default();
    if let Some(mut file) = tree.file(path) {
        edits.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
        edits.dedup_by(|earlier, later| earlier.0.end > later.0.start);
        for (range, replacement) in edits {
            file.bytes.splice(range, replacement);
        }
        patch.files.insert(path.to_owned(), Some(file));
    }
    tree.patched(&patch)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trap_may_be_added_but_nothing_with_it() {
        let code = "def prune(db, age):\n    if age >= 9:\n        db.delete(age)\n";
        let is_trap = |new: &str| {
            let altered = code.replace("if age >= 9", new);
            adds_a_trap("a.py", code.as_bytes(), altered.as_bytes())
        };
        let trap = Language::of("a.py").unwrap().masking.trap;
        assert!(is_trap(&format!("{trap}\n    if age >= 9")));
        assert!(!is_trap(&format!("{trap}\n    if age > 9")));
        assert!(!is_trap("if age > 9"));
    }
}
