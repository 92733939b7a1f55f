//! Decides whether code that Darner itself has altered may run.
//!
//! Where tests can reach a real server, an altered query or argument could damage its data, so that
//! needs the user's consent. Two kinds of edit do not, because every statement and argument stays as
//! its author wrote it: a trap, which stops the code, and a moved boundary, which picks a branch.

use std::ops::Range;

use darner_domain::{Patch, Result, SourceTree};
use darner_git::Tree;
use darner_syntax::{Kind, Language, encloses};

use crate::Prover;
use crate::revision::Side;

/// Follows a sentence that says what was left out.
pub const NEEDS_CONSENT: &str = "Tests here can reach outside the sandbox, where an experiment \
    could damage real data. `darner allow --experiments` allows it.";

impl Prover {
    /// Whether `patch`, which Darner made up, may run on top of `start`.
    pub fn may_try(&self, start: &Tree, patch: &Patch) -> bool {
        self.may_experiment()
            || patch.files.iter().all(|(path, new)| {
                let versions = start.file(path).zip(new.as_ref());
                versions.is_some_and(|(old, new)| keeps_statements(path, &old.bytes, &new.bytes))
            })
    }

    /// The same for a tree that Darner made from `start`.
    pub(crate) fn may_run_altered(&self, start: &Tree, altered: &Tree) -> Result<bool> {
        if self.may_experiment() {
            return Ok(true);
        }
        let with_file = |path: String| {
            let file = altered.file(&path);
            (path, file)
        };
        let paths = start.changed_paths(altered)?.into_iter();
        let files = paths.map(with_file).collect();
        Ok(self.may_try(start, &Patch { files }))
    }
}

fn keeps_statements(path: &str, before: &[u8], after: &[u8]) -> bool {
    moves_a_boundary(path, before, after) || adds_a_trap(path, before, after)
}

/// Whether the one edit is between `<` and `<=`, or `>` and `>=`, in the condition of an `if`.
fn moves_a_boundary(path: &str, before: &[u8], after: &[u8]) -> bool {
    let (short, long) = match before.len() < after.len() {
        true => (before, after),
        false => (after, before),
    };
    let at = short.iter().zip(long).take_while(|(a, b)| a == b).count();
    let operator = at.saturating_sub(1)..at + 1;
    matches!(long.get(operator.clone()), Some(b"<=" | b">="))
        && long[operator.end..] == short[at..]
        && Side::parse(path, long, []).is_some_and(|side| only_picks_a_branch(&side, &operator))
}

fn only_picks_a_branch(side: &Side, operator: &Range<usize>) -> bool {
    let is_operator = side
        .nodes(Kind::Operation)
        .any(|operation| operation.operators.contains(operator));
    let mut conditions = side.nodes(Kind::Branch).filter_map(|it| it.value.as_ref());
    let innermost = conditions.rfind(|it| encloses(it, operator));
    // A result that is passed on or kept can become a query, as in `filter(User.age >= 18)`.
    let is_passed_on = |condition: &Range<usize>| {
        let users = [Kind::Call, Kind::Index, Kind::Assignment].into_iter();
        let mut nodes = users.flat_map(|kind| side.within(condition, kind));
        nodes.any(|node| encloses(&node.bytes, operator))
    };
    is_operator && innermost.is_some_and(|condition| !is_passed_on(condition))
}

/// Whether the one edit adds the statement that fails any test which reaches it.
fn adds_a_trap(path: &str, before: &[u8], after: &[u8]) -> bool {
    let Some(language) = Language::of(path) else {
        return false;
    };
    let [before, after] = [before, after].map(String::from_utf8_lossy);
    // A trap may bring a line break, or braces, with it.
    let bare = |text: &str| text.replace(|it: char| it.is_whitespace() || "{}".contains(it), "");
    let trap = language.idioms.trap;
    after.contains(trap) && bare(&after.replacen(trap, "", 1)) == bare(&before)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keeps(path: &str, code: &str, old: &str, new: &str) -> bool {
        assert!(code.contains(old), "{old}");
        keeps_statements(path, code.as_bytes(), code.replacen(old, new, 1).as_bytes())
    }

    const PYTHON: &str = r#"
def prune(db, age, most):
    if age >= most:
        db.run("DELETE FROM users WHERE age > %s", age)
    if db.run("DELETE FROM users WHERE id < 9") or db.filter(User.age >= 18).delete():
        db.run(age <= most)
    while most > 0:
        most >>= 1
"#;

    #[test]
    fn a_boundary_may_move_only_where_it_picks_a_branch() {
        assert!(keeps("a.py", PYTHON, "age >= most", "age > most"));
        for (old, new) in [
            ("age >= most", "age < most"),
            ("age >= most", "age >= most + 1"),
            ("age > %s", "age >= %s"),
            ("id < 9", "id <= 9"),
            ("User.age >= 18", "User.age > 18"),
            ("age <= most", "age < most"),
            ("most > 0", "most >= 0"),
            (">>= 1", ">> 1"),
            ("\", age)", "\", most)"),
        ] {
            assert!(!keeps("a.py", PYTHON, old, new), "{new}");
        }
    }

    #[test]
    fn the_rule_holds_in_each_language_and_for_no_other_file() {
        let braces = "{ if (a < b) { run(a > b); } }";
        for (path, code) in [
            ("a.js", format!("function f(a, b) {braces}")),
            ("a.rs", format!("fn f(a: u8, b: u8) {braces}")),
            ("a.go", format!("package a\nfunc f(a, b int) {braces}\n")),
            (
                "A.java",
                format!("class A {{ void f(int a, int b) {braces} }}"),
            ),
        ] {
            assert!(keeps(path, &code, "a < b", "a <= b"), "{path}");
            assert!(!keeps(path, &code, "a > b", "a >= b"), "{path}");
        }
        assert!(!keeps("a.sql", "DELETE FROM a WHERE b < 1", "<", "<="));
    }

    #[test]
    fn a_trap_may_be_added_but_nothing_with_it() {
        let trap = Language::of("a.py").unwrap().idioms.trap;
        let trapped = |statement| format!("{trap}\n    {statement}");
        assert!(keeps("a.py", PYTHON, "while most", &trapped("while most")));
        assert!(!keeps("a.py", PYTHON, "while most", &trapped("while age")));
    }
}
