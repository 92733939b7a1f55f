//! Runs the project's formatter on the lines that a patch changed, and on no others.

use std::ops::Range;
use std::time::Duration;

use darner_domain::{File, Patch, Result, SourceTree};
use darner_git::Tree;
use darner_sandbox::{Command, Shell};
use darner_toolchains::formatters;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

use crate::Prover;

const PATIENCE: Duration = Duration::from_secs(60);

impl Prover {
    /// The result is a new patch, which has yet to be proven.
    pub fn formatted(&self, patched: &Tree) -> Result<Tree> {
        let mut patch = Patch::default();
        for path in self.base().changed_paths(patched)? {
            let packages = self
                .project
                .packages
                .iter()
                .filter(|it| it.holds_source(&path));
            let (Some(package), Some(file)) = (
                packages.max_by_key(|it| it.folder.len()),
                patched.file(&path),
            ) else {
                continue;
            };
            let Ok(after) = str::from_utf8(&file.bytes) else {
                continue;
            };
            let before = self.base().text(&path).unwrap_or_default();
            let formatted = self.with_tree(patched, |workspace| {
                let shell = self.shell(workspace, package, PATIENCE).without_services();
                let run = |line: &str, text: &str| {
                    format(&shell, line, &path[package.folder.len()..], text)
                };
                // A formatter is the project's if it would leave the file as it was.
                let usual = || {
                    formatters(&path)
                        .iter()
                        .copied()
                        .find(|line| run(line, &before).is_some_and(|it| it == before))
                };
                Ok(self
                    .config
                    .format
                    .as_deref()
                    .or_else(usual)
                    .and_then(|line| run(line, after)))
            })?;
            if let Some(formatted) = formatted {
                let bytes = on_changed_lines(&before, after, &formatted).into_bytes();
                patch.files.insert(path, Some(File { bytes, ..file }));
            }
        }
        self.cancel.check()?;
        patched.patched(&patch)
    }
}

fn format(shell: &Shell<'_>, line: &str, path: &str, text: &str) -> Option<String> {
    let input = shell.provide("format/input", text).ok()?;
    let command = Command::script(&format!("exec < \"$DARNER_INPUT\"; {line}"));
    let finished = shell
        .run(
            command
                .env("DARNER_INPUT", input)
                .env("DARNER_FILE", path)
                .capture(),
        )
        .ok()?;
    (finished.succeeded() && !finished.captured.is_empty()).then_some(finished.captured)
}

/// `after`, with those of the formatter's changes that touch what differs from `before`.
fn on_changed_lines(before: &str, after: &str, formatted: &str) -> String {
    let [before, after, formatted] =
        [before, after, formatted].map(|it| it.split_inclusive('\n').collect::<Vec<_>>());
    let is_change = |it: &&DiffOp| it.tag() != DiffTag::Equal;
    let edits = capture_diff_slices(Algorithm::Myers, &before, &after);
    let touches = |lines: &Range<usize>| {
        let mut edited = edits.iter().filter(is_change).map(DiffOp::new_range);
        edited.any(|it| {
            it.start < lines.end && lines.start < it.end
                || lines.is_empty() && (it.start..=it.end).contains(&lines.start)
        })
    };
    let mut result = String::new();
    for change in capture_diff_slices(Algorithm::Myers, &after, &formatted) {
        let (old, new) = (change.old_range(), change.new_range());
        if old.len() == new.len() {
            result.extend(old.zip(new).map(|(old, new)| {
                if touches(&(old..old + 1)) {
                    formatted[new]
                } else {
                    after[old]
                }
            }));
        } else {
            result += &if touches(&old) {
                &formatted[new]
            } else {
                &after[old]
            }
            .concat();
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_that_the_patch_left_alone_keep_their_layout() {
        let formatted = on_changed_lines(
            "a=1\nb=2\n\nc=[3]\n",
            "a=1\nb=5\n\nc=[3]\n",
            "a = 1\nb = 5\n\nc = [\n3]\n",
        );
        assert_eq!(formatted, "a=1\nb = 5\n\nc=[3]\n");
    }
}
