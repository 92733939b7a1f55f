//! Whether a finding is about code that is there, and that the change touched.

use std::collections::HashMap;

use darner_domain::{Finding, FindingStatus, content_id, name_of, pattern};

use crate::Change;
use crate::change::anchor;

/// A model may miscount by this many lines.
const MISCOUNT: u32 = 3;

pattern!(ROW_START = r"(?m)^ *(\d+ +[+-]?|[+-])");

/// Moves the finding onto the changed line that it quotes, or calls it invented.
pub fn check_place(finding: &mut Finding, change: &Change) {
    // A model may copy a diff's prefix for paths, or a row's number and mark.
    if let Some(path) = ["a/", "b/"]
        .iter()
        .find_map(|it| finding.file.strip_prefix(it))
        .filter(|_| change.file(&finding.file).is_none())
    {
        finding.file = path.to_owned();
    }
    if quoted_line(finding, change).is_err() {
        finding.quote = ROW_START.replace_all(&finding.quote, "").into_owned();
    }
    match quoted_line(finding, change) {
        Ok(line) => finding.line = line,
        Err(why) => finding.settle(FindingStatus::Invented, why),
    }
}

fn quoted_line(finding: &Finding, change: &Change) -> Result<u32, String> {
    let Finding {
        file: path, line, ..
    } = finding;
    let file = change
        .file(path)
        .ok_or_else(|| format!("{path} is no part of the change."))?;
    let [old, new] =
        [&file.old_text, &file.new_text].map(|it| Vec::from_iter(it.lines().map(bare)));
    if *line as usize
        > new.len().max(1) + usize::from(file.hunks.last().is_some_and(|it| it.1.is_empty()))
    {
        return Err(format!("{path} has no line {line}."));
    } else if file.hunks.is_empty() {
        return Ok(1);
    }
    let quote = bare(&finding.quote);
    // The lines that each copy of the quote covers.
    let copies = |lines: &[String]| -> Vec<std::ops::Range<usize>> {
        let ends: Vec<_> = lines
            .iter()
            .scan(0, |end, it| Some(*end + it.len()).inspect(|it| *end = *it))
            .collect();
        let line_at = |offset| ends.partition_point(|end| *end <= offset);
        let (text, length) = (lines.concat(), quote.len());
        let found = text.match_indices(&quote).filter(|_| length > 0);
        found
            .map(|(at, _)| line_at(at)..line_at(at + length - 1) + 1)
            .collect()
    };
    let (in_old, in_new, mut places) = (copies(&old), copies(&new), Vec::new());
    for (removed, added) in &file.hunks {
        // What lies on either side of a removal is changed by it too.
        let touched = if added.is_empty() {
            added.start.saturating_sub(1)..added.end + 1
        } else {
            added.clone()
        };
        let overlapping = in_new
            .iter()
            .filter(|it| it.start < touched.end && touched.start < it.end);
        places.extend(overlapping.map(|it| {
            (
                it.start.max(touched.start) as u32 + 1,
                it.start as u32 + 1..=it.end as u32,
            )
        }));
        if in_old
            .iter()
            .any(|it| it.start < removed.end && removed.start < it.end)
        {
            places.push((
                anchor(added),
                anchor(added)..=anchor(added).max(added.end as u32),
            ));
        }
    }
    let distance = |lines: &std::ops::RangeInclusive<u32>| {
        line.abs_diff((*line).clamp(*lines.start(), *lines.end()))
    };
    let nearest = places.into_iter().min_by_key(|it| distance(&it.1));
    match (nearest, in_new.is_empty()) {
        (Some((place, lines)), _) if distance(&lines) <= MISCOUNT => Ok(place),
        (Some(_), _) => Err(format!("The code that it quotes is not at line {line}.")),
        (None, false) => Err("The code that it quotes is not changed.".to_owned()),
        (None, true) => Err(format!("The code that it quotes is not in {path}.")),
    }
}

fn bare(code: &str) -> String {
    code.replace(char::is_whitespace, "")
}

/// Gives each finding its fingerprint and its id.
pub fn identify(findings: &mut [Finding], change: &Change, review_id: &str) {
    let mut seen: HashMap<String, u32> = HashMap::new();
    for finding in findings {
        let code = change
            .file(&finding.file)
            .and_then(|it| it.line(finding.line))
            .map(bare);
        let rule = finding
            .failures
            .first()
            .and_then(|it| it.tool.as_ref().and(it.error_type.clone()));
        let kind = [
            name_of(finding.category),
            name_of(finding.source),
            finding.is_shown().to_string(),
        ]
        .join(" ");
        let alike = content_id([
            finding.file.clone(),
            code.unwrap_or_default(),
            kind,
            rule.unwrap_or_default(),
        ]);
        let number = seen.entry(alike.clone()).or_default();
        *number += 1;
        finding.fingerprint = content_id([alike, number.to_string()]);
        finding.id = content_id([review_id, &finding.fingerprint]).into();
    }
}

#[cfg(test)]
mod tests {
    use darner_domain::{Finder, Topic};

    use super::*;
    use crate::change::change_of;

    #[test]
    fn a_finding_must_quote_changed_code_near_its_line() {
        let filler = "    step()\n".repeat(8);
        let old = format!("def f(a):\n    check(a)\n    start()\n{filler}    return a\n");
        let change = change_of(
            "a.py",
            &old,
            &format!("def f(a):\n    start()\n{filler}    return  a + 1\n"),
        );
        for (file, line, quote, expected) in [
            ("a.py", 11, "return a+1", Ok(11)),
            ("a.py", 9, "step()\n    return a + 1", Ok(11)),
            ("b/a.py", 11, "   11 +     return a + 1", Ok(11)),
            ("a.py", 2, "check(a)", Ok(1)),
            ("a.py", 2, "start()", Ok(2)),
            ("a.py", 4, "return a + 1", Err("is not at line 4")),
            ("a.py", 6, "step()", Err("is not changed")),
            ("a.py", 11, "return a - 1", Err("is not in a.py")),
            ("a.py", 11, " ", Err("is not in a.py")),
            ("a.py", 12, "return a + 1", Err("has no line 12")),
            ("b.py", 11, "return a + 1", Err("no part of the change")),
        ] {
            let mut finding = Finding {
                quote: quote.into(),
                ..Finding::new(
                    Finder::Model,
                    (file.into(), line),
                    Topic::Logic,
                    String::new(),
                )
            };
            check_place(&mut finding, &change);
            match (
                finding
                    .is_shown()
                    .then_some(finding.line)
                    .ok_or(finding.evidence),
                expected,
            ) {
                (Err(why), Err(words)) => assert!(why.contains(words), "{why}"),
                (found, expected) => assert_eq!(found.ok(), expected.ok(), "{quote}"),
            }
        }
    }
}
