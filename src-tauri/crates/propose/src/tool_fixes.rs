//! The fixes that analysers give with their findings.

use darner_domain::{CandidateSource, Failure, File, Patch, Proposal, SourceTree, SuggestedFix};

pub fn tool_proposals(tree: &dyn SourceTree, failures: &[Failure]) -> Vec<Proposal> {
    let fixes = failures
        .iter()
        .flat_map(|finding| finding.fixes.iter().map(move |fix| (finding, fix)));
    let proposal = |(finding, fix): (&Failure, &SuggestedFix)| {
        let path = finding.file.clone()?;
        let file = tree.file(&path)?;
        let bytes = applied(fix, String::from_utf8(file.bytes).ok()?)?.into_bytes();
        let described = fix.description.lines().next().map(str::to_owned);
        Some(Proposal {
            patch: Patch {
                files: [(path, Some(File { bytes, ..file }))].into(),
            },
            source: CandidateSource::Tool,
            origin: finding.tool.clone().unwrap_or_default(),
            summary: described.unwrap_or_else(|| format!("Fix {}", finding.title())),
        })
    };
    fixes.filter_map(proposal).collect()
}

/// `None` when its places overlap or lie outside the file.
fn applied(fix: &SuggestedFix, mut text: String) -> Option<String> {
    let offset = |(line, column): (u32, u32)| {
        let mut lines = text.split_inclusive('\n').chain([""]);
        let start: usize = lines
            .by_ref()
            .take(line.checked_sub(1)? as usize)
            .map(str::len)
            .sum();
        let content = lines.next()?.trim_end_matches(['\r', '\n']);
        let within = content.char_indices().nth(column.checked_sub(1)? as usize);
        Some(start + within.map_or(content.len(), |(offset, _)| offset))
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
    use darner_domain::Replacement;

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
