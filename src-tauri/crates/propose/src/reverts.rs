//! Takes back parts of the change that brought a failure.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use darner_domain::{File, Patch, Result, SourceTree};
use darner_syntax::{Source, TestFiles};
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

/// Each costs a run to leave out.
const MOST_HUNKS: usize = 24;

/// The hunks that would take the change back, tests aside.
pub struct Revert {
    /// Each file as it is, and as it would be.
    files: BTreeMap<String, [Option<File>; 2]>,
    hunks: Vec<Hunk>,
}

struct Hunk {
    path: String,
    /// Lines, of each version.
    lines: [Range<usize>; 2],
}

impl Revert {
    pub fn between(
        base: &dyn SourceTree,
        reverted: &dyn SourceTree,
        paths: &[String],
        test_files: &TestFiles,
    ) -> Self {
        let (mut files, mut hunks) = (BTreeMap::new(), Vec::new());
        for path in paths.iter().filter(|path| !test_files.holds(path)) {
            let versions = [base.file(path), reverted.file(path)];
            let changes = capture_diff_slices(
                Algorithm::Patience,
                &lines(&versions[0]),
                &lines(&versions[1]),
            );
            let sources = versions
                .each_ref()
                .map(|it| Source::parse(path, &it.as_ref()?.bytes));
            let is_test_code = |change: &DiffOp| {
                let sides = sources.iter().zip([change.old_range(), change.new_range()]);
                sides
                    .filter(|(_, lines)| !lines.is_empty())
                    .any(|(source, lines)| {
                        source.as_ref().is_some_and(|it| {
                            it.is_test_code(&it.lines(lines.start as u32 + 1, lines.end as u32))
                        })
                    })
            };
            let changes = changes
                .iter()
                .filter(|it| it.tag() != DiffTag::Equal && !is_test_code(it));
            hunks.extend(changes.map(|it| Hunk {
                path: path.clone(),
                lines: [it.old_range(), it.new_range()],
            }));
            files.insert(path.clone(), versions);
        }
        Self { files, hunks }
    }

    /// The fewest hunks that `passes` accepts, as far as trying each alone and leaving each out finds,
    /// with the number of lines that they change.
    pub fn smallest(
        &self,
        mut passes: impl FnMut(&Patch) -> Result<bool>,
    ) -> Result<Option<(Patch, usize)>> {
        let size = |hunk: &usize| {
            self.hunks[*hunk]
                .lines
                .iter()
                .map(Range::len)
                .sum::<usize>()
        };
        let mut by_size: Vec<_> = (0..self.hunks.len()).collect();
        by_size.sort_by_key(size);
        let mut kept: BTreeSet<_> = by_size.iter().copied().collect();
        let is_whole_good = !kept.is_empty() && passes(&self.patch(&kept))?;
        for hunk in by_size
            .iter()
            .take(if kept.len() > 1 { MOST_HUNKS } else { 0 })
        {
            let alone = self.patch(&[*hunk].into());
            if passes(&alone)? {
                return Ok(Some((alone, size(hunk))));
            }
        }
        if !is_whole_good {
            return Ok(None);
        }
        for hunk in by_size.iter().rev().take(MOST_HUNKS) {
            let fewer = &kept - &[*hunk].into();
            if fewer.len() > 1 && passes(&self.patch(&fewer))? {
                kept = fewer;
            }
        }
        Ok(Some((self.patch(&kept), kept.iter().map(size).sum())))
    }

    fn patch(&self, chosen: &BTreeSet<usize>) -> Patch {
        let mut patch = Patch::default();
        for (path, [now, then]) in &self.files {
            let own: Vec<_> = chosen
                .iter()
                .map(|it| &self.hunks[*it])
                .filter(|it| it.path == *path)
                .collect();
            let (mut text, old) = (lines(now), lines(then));
            for hunk in own.iter().rev() {
                text.splice(
                    hunk.lines[0].clone(),
                    old[hunk.lines[1].clone()].iter().copied(),
                );
            }
            if !own.is_empty() {
                let mode = now
                    .as_ref()
                    .or(then.as_ref())
                    .filter(|_| then.is_some())
                    .map(|it| it.mode);
                patch.files.insert(
                    path.clone(),
                    mode.map(|mode| File {
                        bytes: text.concat(),
                        mode,
                    }),
                );
            }
        }
        patch
    }
}

fn lines(file: &Option<File>) -> Vec<&[u8]> {
    file.iter()
        .flat_map(|it| it.bytes.split_inclusive(|byte| *byte == b'\n'))
        .collect()
}

#[cfg(test)]
mod tests {
    use darner_domain::MemoryTree;

    use super::*;

    #[test]
    fn an_inline_test_stays() {
        let text = |n| {
            format!("fn f() -> u8 {{ {n} }}\n\n#[test]\nfn t() {{\n    assert_eq!(f(), {n});\n}}\n")
        };
        let [now, then] = [2, 1].map(|n| MemoryTree::of(&[("a.rs", &text(n))]));
        assert_eq!(
            Revert::between(&now, &then, &now.paths(), &TestFiles::default())
                .hunks
                .len(),
            1
        );
    }

    #[test]
    fn only_the_hunks_that_are_needed_go_back() {
        let [now, then] = ["A\n.\nB\n.\nC\n", "a\n.\nb\n.\nc\n"]
            .map(|text| MemoryTree::of(&[("x", text), ("test_x.py", text)]));
        let revert = Revert::between(&now, &then, &now.paths(), &TestFiles::default());
        let smallest = |needed: &str| {
            let text =
                |patch: &Patch| String::from_utf8(patch.files["x"].clone().unwrap().bytes).unwrap();
            let found = revert.smallest(|patch| {
                Ok(patch.files.len() == 1 && needed.chars().all(|it| text(patch).contains(it)))
            });
            found
                .unwrap()
                .map(|(patch, _)| text(&patch).replace(['\n', '.'], ""))
        };
        assert_eq!(
            [smallest("b"), smallest("ac"), smallest("z")],
            [Some("AbC".into()), Some("aBc".into()), None]
        );
    }
}
