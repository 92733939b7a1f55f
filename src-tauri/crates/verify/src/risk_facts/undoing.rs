//! Tells whether a patch takes back what a recent commit did, wholly or in part.

use darner_domain::one_line;

use super::tokens::{hunks, lines_of};
use crate::Prover;

/// The days before the branch's last commit, and the most changes to one file that are read.
const RECENT: (i64, usize) = (90, 20);
/// Pairs of tokens. Anything that would take longer to compare counts as undone.
const LARGEST_COMPARISON: usize = 25_000_000;

pub(super) fn bar(prover: &Prover, path: &str, base: &str, patched: &str) -> Option<String> {
    let unknown = |cause: &str| {
        format!("Darner cannot tell whether it undoes a recent commit to {path}: {cause}")
    };
    let (objects, head) = (prover.base().objects(), &prover.snapshot().head.commit);
    let changes = match prover
        .checkout()
        .recent_changes(objects, head, path, RECENT)
    {
        Ok(changes) => changes,
        Err(error) => return Some(unknown(&error.message)),
    };
    changes.iter().find_map(|change| {
        let Some(before) = &change.before else {
            return Some(unknown("this clone lacks part of the history."));
        };
        moves_back(path, &String::from_utf8_lossy(before), base, patched).then(|| {
            format!(
                "It undoes all or part of commit {:.8}, \"{}\". That change may have been intended.",
                change.commit,
                one_line(&change.subject)
            )
        })
    })
}

/// Whether a hunk of the patch brings back code that `earlier` had, or removes code that was added since.
fn moves_back(path: &str, earlier: &str, base: &str, patched: &str) -> bool {
    let [earlier, base, patched] = [earlier, base, patched].map(|it| lines_of(path, it));
    let since = hunks(&earlier, &base);
    hunks(&base, &patched).iter().any(|hunk| {
        // One line of slack, since a diff can place an insertion on either side of an equal line.
        let mut near = since
            .iter()
            .filter(|it| it.new.start <= hunk.old.end + 1 && hunk.old.start <= it.new.end + 1);
        let Some(first) = near.next() else {
            return false;
        };
        let last = near.next_back().unwrap_or(first);
        let (start, end) = (
            hunk.old.start.min(first.new.start),
            hunk.old.end.max(last.new.end),
        );
        let then = first.old.start - (first.new.start - start)..last.old.end + (end - last.new.end);
        let (then, now) = (earlier[then].concat(), base[start..end].concat());
        let with_the_hunk = [
            &base[start..hunk.old.start],
            &patched[hunk.new.clone()],
            &base[hunk.old.end..end],
        ];
        let with_the_hunk = with_the_hunk.concat().concat();
        if then.len() * now.len().max(with_the_hunk.len()) > LARGEST_COMPARISON {
            return true;
        }
        let (kept, restored) = (in_common(&then, &now), in_common(&then, &with_the_hunk));
        restored > kept
            || in_any_order(&then, &with_the_hunk) > in_any_order(&then, &now)
            || with_the_hunk.len() - restored < now.len() - kept
    })
}

/// How many tokens the two share. `a >= b` and `b <= a` share all of theirs.
fn in_any_order(one: &[&str], other: &[&str]) -> usize {
    let mirrored = |token: &&str| token.replace('<', ">");
    let mut left: Vec<_> = other.iter().map(mirrored).collect();
    let is_shared = |token: &String| {
        let position = left.iter().position(|it| it == token);
        position.map(|it| left.swap_remove(it)).is_some()
    };
    one.iter().map(mirrored).filter(is_shared).count()
}

/// The length of the longest common subsequence.
fn in_common(one: &[&str], other: &[&str]) -> usize {
    let mut row = vec![0; other.len() + 1];
    for token in one {
        let mut diagonal = 0;
        for (position, theirs) in other.iter().enumerate() {
            let above = row[position + 1];
            row[position + 1] = match token == theirs {
                true => diagonal + 1,
                false => above.max(row[position]),
            };
            diagonal = above;
        }
    }
    row[other.len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn going_back_is_found_however_it_is_written() {
        for (path, earlier, base, patched) in [
            ("a.py", "if a >= 5:", "if a > 5:", "if a >= 5:  # 5 counts"),
            (
                "a.py",
                "if a >= 5:",
                "if a > LIMIT and b:",
                "if a >= LIMIT and b:",
            ),
            (
                "a.py",
                "for a in b:\n  c()\n  d()",
                "for a in b:\n  c()\nd()",
                "for a in b:\n  c()\n  d()",
            ),
            ("a.py", "if a >= 5:", "if a > 5:", "if 5 <= a:"),
            ("a.go", "f(a, b)", "f(b, a)", "f(a, b)"),
            (
                "a.js",
                "open()\nread()",
                "open()\ncheck()\nread()",
                "open()\n// check()\nread()",
            ),
            (
                "a.rs",
                "open();\ncheck();\nread();",
                "open();\nread();",
                "open();\ncheck();\nread();",
            ),
            (
                "A.java",
                "a();\nb();\nc();",
                "b();\nc();\na();",
                "a();\nb();\nc();",
            ),
            (
                "a.c",
                "x\nreturn a + b;",
                "w\ny\nx\nreturn a - b;",
                "w\ny\nx\nreturn b + a;",
            ),
            ("a.py", "RATE = 5", "", "RATE = 5"),
        ] {
            assert!(
                moves_back(path, earlier, base, patched),
                "{base} -> {patched}"
            );
        }
    }

    #[test]
    fn a_new_edit_to_recent_code_undoes_nothing() {
        for (earlier, base, patched) in [
            ("x = 1", "x = 1\nif a > b: go()", "x = 1\nif a >= b: go()"),
            (
                "x = 1\nb\nc\nd\ny = a - b",
                "x = 2\nb\nc\nd\ny = a - b",
                "x = 2\nb\nc\nd\ny = a",
            ),
            ("if a > low:", "if a > high:", "if a >= high:"),
        ] {
            assert!(
                !moves_back("a.py", earlier, base, patched),
                "{base} -> {patched}"
            );
        }
    }
}
