//! Whether the tests pin a small fix down: they pass with it, and fail with each similar edit.

use std::ops::Range;
use std::time::Instant;

use darner_domain::{Coverage, File, Patch, Result, SourceTree, pattern};
use darner_syntax::{Edit, Hunk, Kind, Side, SourceChange, identifiers, overlaps};
use darner_toolchains::Screened;

use super::Proving;
use super::experiment::Experiments;
use crate::alteration::edited;
use crate::runs::BASE_LIMIT;
use crate::{Screener, Target};

const MOST_TOKENS: usize = 3;
const MOST_VARIABLES: usize = 4;
/// Rarer confusions mostly mean the same as the fix, as `!=` does for `<` in a loop.
const LEAST_ODDS: f64 = 0.12;
const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];

pattern!(TOKEN = r#""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\.\.=?|[\w$]+|[-+*/%<>=!&|^?]+|\S"#);

impl Proving<'_> {
    pub(super) fn is_pinned(&mut self, target: &Target) -> Result<bool> {
        let files = self.prover.source_changes(self.patched)?;
        let hunks = Vec::from_iter(
            files
                .iter()
                .flat_map(|file| file.code_hunks().map(move |it| (file, it))),
        );
        let ([(file, hunk)], true) = (&hunks[..], files.len() == self.changed.len()) else {
            return Ok(false);
        };
        let said = String::from_iter(target.symptoms.failures.iter().map(|it| it.headline()));
        let Some(edits) = similar_edits(file, hunk, &said) else {
            return Ok(false);
        };
        let trees = (edits
            .into_iter()
            .map(|it| edited(self.patched, &file.path, vec![it])))
        .collect::<Result<Vec<_>>>()?;
        let patch_of = |file_of: Option<File>| Patch {
            files: [(file.path.clone(), file_of)].into(),
        };
        // The fix comes last. Unless it passes there, the others' failures show nothing.
        let all = trees.iter().chain([self.patched]);
        let patches = Vec::from_iter(all.map(|it| patch_of(it.file(&file.path))));

        let coverage = Coverage::default();
        let screener = Screener::new(self.prover, target, &coverage);
        let mut screened =
            screener.results_of(&Vec::from_iter(&patches), Instant::now() + BASE_LIMIT)?;
        if screened.get(trees.len()) != Some(&Screened::Survived) {
            screened.clear();
        }
        let bench = Experiments::new(self.prover, self.patched, target, self.comparison()?);
        for (position, tree) in trees.iter().enumerate() {
            let is_refused = match screened.get(position) {
                Some(Screened::StillFails | Screened::TimedOut | Screened::Breaks { .. }) => true,
                _ => bench.broken_in(tree)?.is_none_or(|it| !it.tests.is_empty()),
            };
            if !is_refused {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// The edits of the patched file that someone might have made in place of the hunk. `None` unless
/// it is a small fix. `said` is what the failures say.
fn similar_edits(file: &SourceChange, hunk: &Hunk, said: &str) -> Option<Vec<Edit>> {
    let (side, language) = (&file.after, file.after.source.language());
    let is_unknown = language.unknown_name.iter().any(|it| said.contains(it));
    let mut imports = side.source.imports().iter();
    if let Some(import) =
        imports.find(|it| hunk.removed.is_empty() && overlaps(&it.bytes, &hunk.added))
    {
        let is_missed = import
            .names()
            .last()
            .is_some_and(|name| identifiers(said).any(|it| it == name));
        let is_alone = side.text(&hunk.added).trim().lines().count() == 1 && import.alias.is_none();
        return (is_unknown && is_missed && is_alone).then(Vec::new);
    }
    let (removed, added, place) = changed_tokens(file, hunk)?;
    let [removed, added] =
        [&removed, &added].map(|it| Vec::from_iter(it.iter().map(String::as_str)));
    let is_compared = side.nodes(Kind::Operation).any(|it| {
        overlaps(&it.bytes, &place)
            && it
                .operators
                .iter()
                .any(|it| COMPARISONS.contains(&&*side.text(it)))
    });
    // A bound in a comparison is right for whole numbers alone, and one beside a division for some.
    let is_a_bound = !is_compared && !side.code(&hunk.added).contains(['/', '%']);
    let is_a_variable = side
        .source
        .nodes_at(&place)
        .any(|it| it.kind == Kind::Variable);
    let mut others: Vec<String> = match (&removed[..], &added[..]) {
        ([], ["+", "1"]) if is_a_bound => vec!["- 1".into(), "+ 2".into()],
        ([], ["-", "1"]) if is_a_bound => vec!["+ 1".into(), "- 2".into()],
        (["+", "1"], []) => vec![" - 1".into()],
        (["-", "1"], []) => vec![" + 1".into()],
        ([], [not]) | ([not], []) if *not == language.not.trim() => Vec::new(),
        ([old], [new])
            if !new.starts_with(|it: char| it.is_ascii_digit() || language.quotes.contains(it)) =>
        {
            let confused = [old, new]
                .into_iter()
                .flat_map(|it| language.confused_with(it));
            let mut others = Vec::from_iter(
                confused
                    .filter(|it| it.1 >= LEAST_ODDS)
                    .map(|it| it.0.to_owned()),
            );
            if others.is_empty() && is_a_variable {
                others = variables_near(side, &place);
            } else if others.is_empty() && !is_unknown {
                return None;
            }
            others.retain(|it| it != old && it != new);
            others
        }
        ([one, ",", other], [first, ",", second]) if (one, other) == (second, first) => {
            vec![format!("{one}, {one}"), format!("{other}, {other}")]
        }
        _ => return None,
    };
    others.sort();
    others.dedup();
    let mut edits = Vec::from_iter(
        others
            .into_iter()
            .map(|it| (place.clone(), it.into_bytes())),
    );
    // The tests must see both ways of a changed condition.
    let condition = side.around(&place, Kind::Condition).map(|it| &it.bytes);
    let is_a_loops = |it: &&Range<usize>| {
        side.text(&(hunk.added.start.min(it.start)..it.start))
            .contains("while")
    };
    if let Some(condition) = condition.filter(|it| !is_a_loops(it)) {
        edits.extend([true, false].map(|it| side.forcing(condition, it)));
    }
    // A name that did not exist has no rival.
    Some(edits).filter(|it| is_unknown || !it.is_empty())
}

/// The tokens that a hunk loses and gains, and where the gained ones are.
fn changed_tokens(
    file: &SourceChange,
    hunk: &Hunk,
) -> Option<(Vec<String>, Vec<String>, Range<usize>)> {
    let [old, new] =
        [(&file.before, &hunk.removed), (&file.after, &hunk.added)].map(|(side, bytes)| {
            let text = side.text(bytes);
            let token = |it: regex::Match<'_>| {
                (
                    it.as_str().to_owned(),
                    bytes.start + it.start()..bytes.start + it.end(),
                )
            };
            let tokens = TOKEN
                .find_iter(&text)
                .map(token)
                .filter(|it| !side.is_remark(&it.1));
            (text.len() == bytes.len()).then(|| Vec::from_iter(tokens))
        });
    let margins = |code: String| {
        let lines = code.lines().filter(|it| !it.trim().is_empty());
        Vec::from_iter(lines.map(|it| it.len() - it.trim_start().len()))
    };
    let keeps_its_layout = !file.after.source.language().indentation_has_meaning
        || margins(file.before.code(&hunk.removed)) == margins(file.after.code(&hunk.added));
    let (old, new) = old.zip(new).filter(|_| keeps_its_layout)?;
    let is_same = |(one, other): &(&(String, _), &(String, _))| one.0 == other.0;
    let start = old.iter().zip(&new).take_while(is_same).count();
    let end = (old[start..].iter().rev().zip(new[start..].iter().rev()))
        .take_while(is_same)
        .count();
    let (removed, added) = (&old[start..old.len() - end], &new[start..new.len() - end]);
    let place = match added.first().zip(added.last()) {
        Some((first, last)) => first.1.start..last.1.end,
        None => new
            .get(start.checked_sub(1)?)
            .map(|it| it.1.end..it.1.end)?,
    };
    let [removed, added] =
        [removed, added].map(|it| Vec::from_iter(it.iter().map(|it| it.0.clone())));
    (removed.len().max(added.len()) <= MOST_TOKENS).then_some((removed, added, place))
}

/// The names that the function binds before `place`, the nearest first.
fn variables_near(side: &Side, place: &Range<usize>) -> Vec<String> {
    let earlier = side
        .function_around(place)
        .map_or(place.start, |it| it.bytes.start)..place.start;
    let names = side
        .within(&earlier, Kind::Binding)
        .rev()
        .map(|it| side.text(&it.bytes).into_owned());
    names.take(MOST_VARIABLES + 2).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn similar(old: &str, new: &str) -> Option<Vec<String>> {
        let [before, after] =
            [old, new].map(|it| format!("def f(a, b, c):\n    {it}\n        pass\n"));
        let file = SourceChange::between("a.py", before.as_bytes(), after.as_bytes()).unwrap();
        let edits = similar_edits(&file, &file.hunks[0], "")?;
        Some(
            edits
                .into_iter()
                .map(|it| String::from_utf8(it.1).unwrap())
                .collect(),
        )
    }

    #[test]
    fn a_missing_import_is_a_small_fix_unless_it_gives_something_else_that_name() {
        let is_small = |import: &str| {
            let before = "def f(a):\n    return floor(a)\n";
            let after = format!("{import}\n{before}");
            let file = SourceChange::between("a.py", before.as_bytes(), after.as_bytes()).unwrap();
            let said = "NameError: name 'floor' is not defined";
            similar_edits(&file, &file.hunks[0], said).is_some()
        };
        assert!(is_small("from math import floor"));
        assert!(!is_small("from math import ceil as floor"));
    }

    #[test]
    fn a_small_fix_has_similar_edits_and_any_other_patch_has_none() {
        assert_eq!(similar("with a - b:", "with a + b:").unwrap(), ["*"]);
        assert_eq!(
            similar("with g(a):", "with g(a + 1):").unwrap(),
            ["+ 2", "- 1"]
        );
        assert_eq!(similar("with g(a):", "with g(b):").unwrap(), ["c"]);
        assert_eq!(
            similar("with g(a, b):", "with g(b, a):").unwrap(),
            ["a, a", "b, b"]
        );
        assert_eq!(
            similar("if a > b:", "if a >= b:").unwrap(),
            [
                "<",
                "<=",
                "==",
                "((a >= b) or True)",
                "((a >= b) and False)"
            ]
        );
        for (old, new) in [
            ("if a <= b:", "if a <= b - 1:"),
            ("with a // b:", "with a // b + 1:"),
            ("with a - b:", "with b - a:"),
            ("with a:", "with not a:"),
            ("with g(1000):", "with g(1001):"),
            ("with g(a):", "with g(abs(a)):"),
            ("with a.size:", "with a.count:"),
        ] {
            assert_eq!(similar(old, new), None, "{new}");
        }
    }
}
