//! What a diff removes and adds, for measuring it without the files that it changes.

use super::body::{self, Setting};
use crate::hunk::Role;
use crate::lines;

/// Changed lines with no other between them.
pub struct ChangedLines {
    /// In the old file, from 1.
    pub line: usize,
    pub removed: Vec<String>,
    pub added: Vec<String>,
}

impl ChangedLines {
    pub fn size(&self) -> usize {
        self.removed.len().max(self.added.len())
    }
}

/// A hunk that cannot be read is left out.
pub fn changed_lines(diff: &str) -> Vec<ChangedLines> {
    // With a line that ends it, a last hunk is read even if its counts are wrong.
    let diff = format!("{}\ndiff ends here\n", diff.trim_end_matches('\n'));
    let all = lines::split(diff.as_bytes());
    let headings = (0..all.len()).filter(|at| all[*at].starts_with(b"@@ "));
    let read = |at| body::read(&mut &all[at..], String::new(), Setting::PatchFile).ok();
    let mut found = Vec::new();
    for hunk in headings.filter_map(read) {
        let mut line = hunk.stated_start.unwrap_or_default() + 1;
        for run in (hunk.lines).chunk_by(|a, b| (a.role == Role::Kept) == (b.role == Role::Kept)) {
            let [removed, added] = [Role::Removed, Role::Added].map(|role| {
                let own = run.iter().filter(|it| it.role == role);
                Vec::from_iter(own.map(|it| lines::text(&it.bytes)))
            });
            let next = line + run.len() - added.len();
            if run[0].role != Role::Kept {
                found.push(ChangedLines {
                    line,
                    removed,
                    added,
                });
            }
            line = next;
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_have_their_place_in_the_old_file() {
        let diff = "--- a/x\n+++ b/x\n@@ -3,9 +3,4 @@\n a\n-b\n+c\n+d\n e\n--- f";
        let runs = changed_lines(diff).into_iter();
        let runs =
            Vec::from_iter(runs.map(|it| (it.line, it.removed.join("|"), it.added.join("|"))));
        assert_eq!(
            runs,
            [
                (4, "b".into(), "c|d".into()),
                (6, "-- f".into(), String::new())
            ]
        );
    }
}
