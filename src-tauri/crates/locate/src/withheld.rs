//! The paths that the user keeps from models.

use aho_corasick::{AhoCorasick, MatchKind};
use darner_domain::{Error, File, Result, SourceTree};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

/// A shorter line could be anywhere.
const SHORTEST_LINE: usize = 6;
const STAND_IN: &str = "[withheld]";

/// A tree without the withheld files.
pub struct Withheld<'a> {
    tree: &'a dyn SourceTree,
    globs: GlobSet,
    hides_anything: bool,
    /// Finds the lines of those files.
    lines: AhoCorasick,
}

/// Tells whether `patterns` cover a path, whether or not a tree has it.
pub fn withheld_paths(patterns: &[String]) -> Result<impl Fn(&str) -> bool + use<>> {
    globs(patterns).map(|globs| move |path: &str| globs.is_match(path))
}

impl<'a> Withheld<'a> {
    /// The patterns are as in `.gitignore`, but without exceptions, and blind to case.
    pub fn new(tree: &'a dyn SourceTree, patterns: &[String]) -> Result<Self> {
        Self::in_redacted_logs(tree, patterns, str::to_owned)
    }

    /// The same, when a log shows each line as `redact` leaves it.
    pub fn in_redacted_logs(
        tree: &'a dyn SourceTree,
        patterns: &[String],
        redact: fn(&str) -> String,
    ) -> Result<Self> {
        let globs = globs(patterns)?;
        let paths = if globs.is_empty() {
            Vec::new()
        } else {
            tree.paths()
        };
        let covered = paths.iter().filter(|path| globs.is_match(path));
        let texts: Vec<_> = covered
            .filter_map(|path| tree.text(path))
            .filter(|it| !it.contains('\0'))
            .collect();
        let redacted: Vec<_> = texts.iter().map(|text| redact(text)).collect();
        let lines = texts
            .iter()
            .chain(&redacted)
            .flat_map(|text| text.lines())
            .map(str::trim);
        let lines = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .build(lines.filter(|line| line.len() >= SHORTEST_LINE))
            .map_err(|error| unusable(&patterns.join(" "), &error))?;
        Ok(Self {
            hides_anything: paths.iter().any(|path| globs.is_match(path)),
            tree,
            globs,
            lines,
        })
    }

    pub fn hides_anything(&self) -> bool {
        self.hides_anything
    }

    pub fn covers(&self, path: &str) -> bool {
        self.globs.is_match(path)
    }

    /// A tool's output without the lines that it quotes from withheld files.
    pub fn scrub(&self, output: &str) -> String {
        let mut scrubbed = String::new();
        self.lines
            .replace_all_with(output, &mut scrubbed, |_, _, scrubbed| {
                scrubbed.push_str(STAND_IN);
                true
            });
        scrubbed
    }

    pub(crate) fn whole_tree(&self) -> &'a dyn SourceTree {
        self.tree
    }
}

impl SourceTree for Withheld<'_> {
    fn paths(&self) -> Vec<String> {
        let mut paths = self.tree.paths();
        paths.retain(|path| !self.covers(path));
        paths
    }

    fn file(&self, path: &str) -> Option<File> {
        self.tree.file(path).filter(|_| !self.covers(path))
    }
}

fn globs(patterns: &[String]) -> Result<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for typed in patterns {
        let pattern = typed.trim().replace('\\', "/");
        let pattern = pattern.trim_end_matches('/');
        let inside = pattern.trim_start_matches("./").trim_start_matches('/');
        if inside.is_empty()
            || inside.starts_with('!')
            || inside.split('/').any(|it| matches!(it, "." | ".."))
        {
            return Err(unusable(typed, &"it names nothing inside the repository"));
        }
        let anywhere = if pattern.contains('/') { "" } else { "**/" };
        // A name such as `[id].tsx` is meant to the letter.
        for name in [inside.to_owned(), globset::escape(inside)] {
            for below in ["", "/**"] {
                let glob = format!("{anywhere}{name}{below}");
                let glob = GlobBuilder::new(&glob)
                    .literal_separator(true)
                    .case_insensitive(true)
                    .build();
                set.add(glob.map_err(|error| unusable(typed, error.kind()))?);
            }
        }
    }
    set.build()
        .map_err(|error| unusable(&patterns.join(" "), &error))
}

fn unusable(pattern: &str, cause: &dyn std::fmt::Display) -> Error {
    Error::bad_input(
        format!("`{pattern}` cannot be used as a pattern: {cause}."),
        "Give a path from the repository's root, or a pattern such as `*.pem` or `billing/**`.",
    )
}

#[cfg(test)]
mod tests {
    use darner_domain::MemoryTree;

    use super::*;

    #[test]
    fn a_line_is_blanked_after_its_secret_was_taken_out() {
        let tree = MemoryTree::of(&[("conf.py", "    connect('private', 'pw')\n")]);
        let withheld =
            Withheld::in_redacted_logs(&tree, &["conf.py".to_owned()], |it| it.replace("pw", "*"))
                .unwrap();
        assert_eq!(withheld.scrub("> connect('private', '*')"), "> [withheld]");
    }
}
