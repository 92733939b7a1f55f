//! Finds the places that read as an edited one did, and makes the same edit there.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use darner_domain::{CandidateSource, File, Patch, Proposal, SourceTree, pattern};
use darner_syntax::{Language, Source, TestFiles, is_generated, is_library_path};
use similar::{Algorithm, DiffTag, capture_diff_slices};

pattern!(TOKEN = r#""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[\w$]+|[-+*/%<>=!&|^]+|\S"#);

/// The origin of these proposals.
pub const SAME_PATTERN: &str = "same-pattern";
const LONGEST_HUNK: usize = 4;
/// A shorter pattern takes in the line before it, since it would match by chance.
const FEWEST_TOKENS: usize = 6;
const MOST_PLACES: usize = 10;

/// One edit, with the names that may differ from place to place.
struct Pattern {
    /// Where it was made.
    path: String,
    lines: Range<usize>,
    family: &'static str,
    old: Vec<String>,
    /// The replaced lines are the last so many tokens' worth of `old`.
    context: usize,
    /// Without the indent of the first replaced line.
    new: String,
    free: BTreeSet<String>,
}

/// For each place in `after` that has a pattern which the change from `before` mended, with its line.
pub fn same_edit_elsewhere(
    before: &dyn SourceTree,
    after: &dyn SourceTree,
    changed: &[String],
) -> Vec<(Proposal, u32)> {
    let test_files = TestFiles::of(after, &BTreeSet::new());
    let is_own = |path: &&String| {
        Language::of(path).is_some() && !test_files.holds(path) && !is_library_path(path)
    };
    let patterns: Vec<_> = changed
        .iter()
        .filter(is_own)
        .filter_map(|path| patterns(path, &before.text(path)?, &after.text(path)?))
        .flatten()
        .collect();
    let mut found: Vec<(Proposal, u32)> = Vec::new();
    for path in if patterns.is_empty() {
        Vec::new()
    } else {
        after.paths()
    }
    .iter()
    .filter(is_own)
    {
        let Some(file) = after.file(path).filter(|it| !is_generated(path, &it.bytes)) else {
            continue;
        };
        let Ok(text) = str::from_utf8(&file.bytes) else {
            continue;
        };
        for pattern in patterns.iter().filter(|it| it.could_be_in(path, text)) {
            for (range, replacement) in pattern.places(text) {
                let source = Source::parse(path, &file.bytes)
                    .filter(|it| !it.nodes_in(&range).is_empty() && !it.is_test_code(&range));
                let Some((bytes, line)) = source.and_then(|it| {
                    Some((it.replaced(&range, &replacement)?, it.line_of(range.start)))
                }) else {
                    continue;
                };
                let patch = Patch {
                    files: [(
                        path.clone(),
                        Some(File {
                            bytes,
                            mode: file.mode,
                        }),
                    )]
                    .into(),
                };
                let is_edited = patterns
                    .iter()
                    .any(|it| it.path == *path && it.lines.contains(&(line as usize)));
                if !is_edited && found.iter().all(|(known, _)| known.patch != patch) {
                    let file = match pattern.path == *path {
                        true => "line ".to_owned(),
                        false => format!("{}:", pattern.path),
                    };
                    let summary = format!("Edit {path}:{line} like {file}{}", pattern.lines.start);
                    found.push((
                        Proposal {
                            patch,
                            source: CandidateSource::Template,
                            origin: SAME_PATTERN.to_owned(),
                            summary,
                        },
                        line,
                    ));
                }
                if found.len() == MOST_PLACES {
                    return found;
                }
            }
        }
    }
    found
}

fn patterns(path: &str, before: &str, after: &str) -> Option<Vec<Pattern>> {
    let source = Source::parse(path, before.as_bytes())?;
    let [old, new] = [before, after].map(|text| text.lines().collect::<Vec<_>>());
    let tokens = |lines: &[&str]| -> Vec<String> {
        lines
            .iter()
            .flat_map(|it| TOKEN.find_iter(it))
            .map(|it| it.as_str().to_owned())
            .collect()
    };
    let changes = capture_diff_slices(Algorithm::Patience, &old, &new)
        .into_iter()
        .filter(|it| it.tag() != DiffTag::Equal);
    let pattern = |(mut gone, mut came): (Range<usize>, Range<usize>)| {
        // Added lines are known by the one that follows them.
        if gone.is_empty() {
            (gone.end, came.end) = (gone.end + 1, came.end + 1);
        }
        let (replaced, replacement) = (old.get(gone.clone())?, new.get(came.clone())?);
        let (own, theirs) = (tokens(replaced), tokens(replacement));
        let context = if own.len() < FEWEST_TOKENS {
            tokens(&old[gone.start.saturating_sub(1)..gone.start])
        } else {
            Vec::new()
        };
        let indent = &replaced[0][..replaced[0].len() - replaced[0].trim_start().len()];
        let start = source
            .lines(gone.start as u32 + 1, gone.start as u32 + 1)
            .start
            + indent.len();
        let locals = source.locals_at(&(start..start + 1));
        let all = [&context[..], &own].concat();
        // Otherwise `a - b` would stand for every subtraction.
        let is_anchored = all.iter().any(|it| {
            it.starts_with(char::is_alphanumeric)
                && !locals.contains(it.as_str())
                && !source.language().is_keyword(it)
        });
        let is_free = |token: &&String| {
            let is_kept_text =
                token.starts_with(['"', '\'']) && (theirs.contains(token) || !own.contains(token));
            is_anchored && locals.contains(token.as_str()) || is_kept_text
        };
        // A local that the edit brings in has no counterpart elsewhere.
        let is_portable = theirs
            .iter()
            .all(|it| all.contains(it) || !locals.contains(it.as_str()));
        (gone.len().max(came.len()) <= LONGEST_HUNK
            && all.len() >= FEWEST_TOKENS
            && own != theirs
            && !own.is_empty()
            && is_portable)
            .then(|| Pattern {
                path: path.to_owned(),
                lines: came.start + 1..came.end + 1,
                family: source.language().family,
                new: replacement
                    .iter()
                    .map(|it| it.strip_prefix(indent).unwrap_or(it))
                    .collect::<Vec<_>>()
                    .join("\n"),
                free: all.iter().filter(is_free).cloned().collect(),
                context: context.len(),
                old: all,
            })
    };
    Some(
        changes
            .filter_map(|it| pattern((it.old_range(), it.new_range())))
            .collect(),
    )
}

impl Pattern {
    fn could_be_in(&self, path: &str, text: &str) -> bool {
        Language::of(path).is_some_and(|it| it.family == self.family)
            && self
                .old
                .iter()
                .all(|it| self.free.contains(it) || text.contains(it))
    }

    /// Whole lines that match, and do not read as the edit would leave them already.
    fn places(&self, text: &str) -> Vec<(Range<usize>, String)> {
        let tokens: Vec<_> = TOKEN.find_iter(text).collect();
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let place = |window: &[regex::Match]| {
            let mut names = HashMap::new();
            for (ours, theirs) in self.old.iter().zip(window.iter().map(|it| it.as_str())) {
                let kind = |it: &str| {
                    it.chars().next().map(|first| {
                        (
                            first.is_alphabetic() || first == '_',
                            matches!(first, '"' | '\''),
                        )
                    })
                };
                let fits = match self.free.contains(ours) {
                    true => {
                        kind(ours) == kind(theirs)
                            && *names.entry(ours.as_str()).or_insert(theirs) == theirs
                    }
                    false => ours == theirs,
                };
                fits.then_some(())?;
            }
            let range = window[self.context].start()..window.last()?.end();
            let indent = text[..range.start].rsplit('\n').next()?;
            let renamed = TOKEN.replace_all(&self.new, |it: &regex::Captures| {
                names.get(&it[0]).map_or(&it[0], |name| name).to_owned()
            });
            let replacement = renamed.replace('\n', &format!("{newline}{indent}"));
            let is_done = !replacement.is_empty()
                && (text[..range.end].ends_with(&replacement)
                    || text[range.start..].starts_with(&replacement)
                        && replacement.len() > range.len());
            let is_whole = indent.trim().is_empty()
                && text[range.end..]
                    .lines()
                    .next()
                    .is_none_or(|it| it.trim().is_empty());
            (is_whole && !is_done).then_some((range, replacement))
        };
        tokens.windows(self.old.len()).filter_map(place).collect()
    }
}

#[cfg(test)]
mod tests {
    use darner_domain::MemoryTree;

    use super::*;

    fn elsewhere(old: &str, new: &str, other: &str) -> Vec<String> {
        let tree = |line: &str| {
            MemoryTree::of(&[
                ("a.py", &format!("def f(items, n):\n    {line}\n")),
                ("b.py", other),
                ("test_b.py", other),
            ])
        };
        let found = same_edit_elsewhere(&tree(old), &tree(new), &["a.py".to_owned()]);
        found
            .into_iter()
            .map(|(it, _)| {
                String::from_utf8(it.patch.files["b.py"].clone().unwrap().bytes).unwrap()
            })
            .collect()
    }

    #[test]
    fn local_names_may_differ_and_nothing_else() {
        let other = "def g(rows, k):\r\n\treturn rows[len(rows) - k]\r\n\treturn rows[len(cols) - k]\r\n\treturn rows[size(rows) - k]\r\n\t# return rows[len(rows) - k]\r\n";
        let found = elsewhere(
            "return items[len(items) - n]",
            "return items[len(items) - n - 1]",
            other,
        );
        assert_eq!(found, [other.replacen("- k]", "- k - 1]", 1)]);
    }

    #[test]
    fn an_edit_among_locals_alone_is_offered_only_for_the_same_names() {
        let other = "def g(items, n, a, b):\n    a = a - b * b\n    items = items - n * n\n";
        let found = elsewhere("items = items - n * n", "items = items + n * n", other);
        assert_eq!(found, [other.replace("- n", "+ n")]);
    }

    #[test]
    fn the_edited_place_is_not_offered() {
        let found = elsewhere(
            "send(items.head, 'a')",
            "if items:\n        send(items.head, 'a')",
            "",
        );
        assert_eq!(found, [""; 0]);
    }

    #[test]
    fn an_added_line_is_offered_only_where_it_is_missing() {
        let other = "def g(q):\n    if q:\n        send(q.head, 'x')\n    check(q)\n    send(q.head, 'y')\n";
        let found = elsewhere(
            "send(items.head, 'a')",
            "check(items)\n    send(items.head, 'a')",
            other,
        );
        assert_eq!(
            found,
            [other.replacen("send(", "check(q)\n        send(", 1)]
        );
    }
}
