//! The fixes that analysers and compilers give with what they report.

use std::collections::BTreeMap;

use darner_domain::{
    CandidateSource, Failure, File, Patch, Proposal, Replacement, SourceTree, SuggestedFix,
};

const LONGEST_QUOTE: usize = 30;

pub fn tool_proposals(tree: &dyn SourceTree, failures: &[Failure]) -> Vec<Proposal> {
    let fixes = failures
        .iter()
        .flat_map(|finding| finding.fixes.iter().map(move |fix| (finding, fix)));
    let proposal = |(finding, fix): (&Failure, &SuggestedFix)| {
        let path = finding.file.clone()?;
        let file = tree.file(&path)?;
        let text = String::from_utf8(file.bytes).ok()?;
        let described = summary(fix, &text);
        let bytes = applied(fix, text)?.into_bytes();
        Some(Proposal {
            patch: Patch {
                files: [(path, Some(File { bytes, ..file }))].into(),
            },
            source: CandidateSource::Tool,
            origin: origin(finding),
            summary: described.unwrap_or_else(|| darner_domain::mending(&finding.title())),
        })
    };
    together(tree, failures)
        .into_iter()
        .chain(fixes.filter_map(proposal))
        .collect()
}

/// The first fix of each, since nothing builds until every error is mended.
fn together(tree: &dyn SourceTree, failures: &[Failure]) -> Option<Proposal> {
    let fixable: Vec<_> = failures
        .iter()
        .filter_map(|it| Some((it.file.as_ref()?, it.fixes.first()?)))
        .collect();
    let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (path, fix) in &fixable {
        let known = by_file.entry(*path).or_default();
        known.extend(
            fix.replacements
                .iter()
                .filter(|it| !known.contains(*it))
                .cloned()
                .collect::<Vec<_>>(),
        );
    }
    let edited = |(path, replacements): (&String, _)| {
        let (file, fix) = (
            tree.file(path)?,
            SuggestedFix {
                description: String::new(),
                replacements,
            },
        );
        let bytes = applied(&fix, String::from_utf8(file.bytes).ok()?)?.into_bytes();
        Some((path.clone(), Some(File { bytes, ..file })))
    };
    let files = by_file.into_iter().map(edited).collect::<Option<_>>()?;
    (fixable.len() > 1).then(|| Proposal {
        patch: Patch { files },
        source: CandidateSource::Tool,
        origin: origin(&failures[0]),
        summary: format!("Apply the suggested fixes for {} errors", fixable.len()),
    })
}

/// It becomes a commit's subject. A compiler's help, such as "a similar name exists", is no sentence and names no edit.
fn summary(fix: &SuggestedFix, text: &str) -> Option<String> {
    let said = fix.description.lines().next()?;
    let edit = || {
        let [
            Replacement {
                start,
                end,
                text: new,
            },
        ] = &fix.replacements[..]
        else {
            return None;
        };
        let line = text
            .trim_start_matches('\u{feff}')
            .lines()
            .nth(start.0.checked_sub(1)? as usize)?;
        let old = line.chars().take(end.1.checked_sub(1)? as usize);
        let old = String::from_iter(old.skip(start.1.checked_sub(1)? as usize));
        let is_brief = |it: &str| (1..=LONGEST_QUOTE).contains(&it.len()) && !it.contains('\n');
        (start.0 == end.0 && is_brief(&old) && is_brief(new))
            .then(|| format!("Replace `{old}` with `{new}`"))
    };
    let mut letters = said.chars();
    let first = letters.next()?;
    let edit = first.is_lowercase().then(edit).flatten();
    Some(edit.unwrap_or_else(|| first.to_uppercase().chain(letters).collect()))
}

fn origin(failure: &Failure) -> String {
    failure
        .tool
        .clone()
        .unwrap_or_else(|| "the compiler".to_owned())
}

/// `None` when its places overlap or lie outside the file.
fn applied(fix: &SuggestedFix, mut text: String) -> Option<String> {
    // Tools do not count a byte order mark.
    let mark = text.len() - text.trim_start_matches('\u{feff}').len();
    let offset = |(line, column): (u32, u32)| {
        let mut lines = text[mark..].split_inclusive('\n').chain([""]);
        let start: usize = lines
            .by_ref()
            .take(line.checked_sub(1)? as usize)
            .map(str::len)
            .sum();
        let content = lines.next()?.trim_end_matches(['\r', '\n']);
        let within = content.char_indices().nth(column.checked_sub(1)? as usize);
        Some(mark + start + within.map_or(content.len(), |(offset, _)| offset))
    };
    let edits = fix
        .replacements
        .iter()
        .map(|it| Some((offset(it.start)?, offset(it.end)?, &it.text)));
    let mut edits = edits.collect::<Option<Vec<_>>>()?;
    edits.sort_by_key(|(start, end, _)| (*start, *end));
    let mut untouched = text.len();
    for (start, end, new) in edits.into_iter().rev() {
        if start > end || end > untouched {
            return None;
        }
        text.replace_range(start..end, new);
        untouched = start;
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn apply(edits: &[[u32; 4]]) -> Option<String> {
        let replacement = |[line, column, end_line, end_column]: &[u32; 4]| Replacement {
            start: (*line, *column),
            end: (*end_line, *end_column),
            text: "_".to_owned(),
        };
        let fix = SuggestedFix {
            description: String::new(),
            replacements: edits.iter().map(replacement).collect(),
        };
        applied(&fix, "größe = 1\r\nb\r\n".to_owned())
    }

    #[test]
    fn a_compilers_help_gives_way_to_the_edit() {
        let summarised = |description: &str, end: u32| {
            let fix = SuggestedFix {
                description: description.to_owned(),
                replacements: vec![Replacement {
                    start: (2, 5),
                    end: (2, end),
                    text: "count".to_owned(),
                }],
            };
            summary(&fix, "\né + cuont\n").unwrap()
        };
        assert_eq!(
            summarised("a similar name exists", 10),
            "Replace `cuont` with `count`"
        );
        assert_eq!(summarised("consider adding it", 5), "Consider adding it");
        assert_eq!(summarised("Use the counter", 10), "Use the counter");
    }

    #[test]
    fn columns_are_characters_and_bad_places_give_no_patch() {
        assert_eq!(
            apply(&[[2, 1, 3, 1], [1, 9, 1, u32::MAX]]).unwrap(),
            "größe = _\r\n_"
        );
        for bad in [
            &[[1, 1, 1, 5], [1, 3, 1, 7]][..],
            &[[9, 1, 9, 2]],
            &[[0, 1, 1, 2]],
        ] {
            assert_eq!(apply(bad), None);
        }
    }
}
