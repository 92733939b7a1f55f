//! SEARCH/REPLACE blocks.

use darner_domain::{File, Result, pattern};
use regex::bytes::Regex;

use crate::apply::apply;
use crate::draft::Draft;
use crate::hunk::{Hunk, Origin};
use crate::lines::{self, content};
use crate::path::undecorated;
use crate::refusal::{malformed, refusal};

pattern!(LINE_NUMBER: Regex = r"^ *L?([0-9]+)(?: ?(\||│)|(\t|→|:)| *$)");

pub(crate) struct Block<'a> {
    label: String,
    /// The last line of prose before the block, which should name its file.
    caption: Option<String>,
    search: Vec<&'a [u8]>,
    replace: Vec<&'a [u8]>,
}

pub(crate) fn opens_block(line: &[u8]) -> bool {
    line.starts_with(b"<<<<<") && line.trim_ascii_end().ends_with(b"SEARCH")
}

pub(crate) fn closes_block(line: &[u8]) -> bool {
    line.starts_with(b">>>>>") && line.trim_ascii_end().ends_with(b"REPLACE")
}

impl<'a> Block<'a> {
    /// Takes a block off the front of `rest`, where [`opens_block`] holds.
    pub(crate) fn read(
        rest: &mut &[&'a [u8]],
        number: usize,
        caption: Option<String>,
    ) -> Result<Self> {
        let label = format!("block {number}");
        let inside = &rest[1..];
        let end = inside
            .iter()
            .position(|line| closes_block(line) || opens_block(line));
        let Some(end) = end.filter(|&end| closes_block(inside[end])) else {
            return Err(malformed(label, "it is cut off before >>>>>>> REPLACE"));
        };
        let body: Vec<&[u8]> = inside[..end].iter().map(|line| content(line)).collect();
        let parts: Vec<_> = body
            .split(|line| line.trim_ascii_end() == b"=======")
            .collect();
        let [search, replace] = parts[..] else {
            return Err(malformed(label, "it needs exactly one ======= line"));
        };
        *rest = &inside[end + 1..];
        Ok(Self {
            label,
            caption,
            search: search.to_vec(),
            replace: replace.to_vec(),
        })
    }

    /// Returns the file that it changed, where a following block without a name belongs too.
    pub(crate) fn apply_to(&self, draft: &mut Draft, previous: Option<String>) -> Result<String> {
        let path = self.named_file(draft).or(previous).ok_or_else(|| {
            refusal(
                format!("SEARCH/REPLACE {} does not name its file.", self.label),
                "Put the file's path on a line of its own before the block.",
            )
        })?;
        let is_new = self.search.is_empty() && !draft.holds(&path);
        let file = if is_new {
            File::regular("")
        } else {
            draft.read_text(&path)?
        };
        let attempt = |hunk| apply(&path, &file.bytes, &[hunk], Origin::Reply);
        let bytes = attempt(Hunk::between(
            &self.label,
            &self.search,
            &self.replace,
            None,
        ))
        .or_else(|error| {
            self.without_line_numbers(&file.bytes)
                .map_or(Err(error), attempt)
        })?;
        draft.write(&path, Some(File { bytes, ..file }))?;
        Ok(path)
    }

    fn named_file(&self, draft: &Draft) -> Option<String> {
        let caption = self.caption.as_deref()?.trim();
        let whole = undecorated(
            caption
                .trim_start_matches(['#', '*', ' '])
                .trim_start_matches("File:"),
        );
        let is_one_word = !whole.is_empty() && !whole.contains(' ');
        let is_bare_new_name = self.search.is_empty() && whole == caption;
        if draft.holds(whole) || (is_one_word && (whole.contains(['/', '.']) || is_bare_new_name)) {
            return Some(whole.to_owned());
        }
        let mut mentioned = caption
            .split(' ')
            .map(undecorated)
            .filter(|word| draft.holds(word));
        let first = mentioned.next()?;
        mentioned
            .all(|other| other == first)
            .then(|| first.to_owned())
    }

    /// Models copy the margin of a numbered listing, such as `12 | `, `12→` or `12: `.
    fn without_line_numbers(&self, file: &[u8]) -> Option<Hunk> {
        let (first, sign, code) = margin_of(self.search.first()?)?;
        let in_file = lines::contents(file).get(first.wrapping_sub(1)).copied();
        let is_padded = ![&b"\t"[..], "→".as_bytes()].contains(&sign) && in_file != Some(code);
        let numbered =
            |line: &&'a [u8]| margin_of(line).filter(|it| it.1 == sign || it.1.is_empty());
        let stripped = |lines: &[&'a [u8]]| {
            let unpadded = |code: &'a [u8]| {
                code.strip_prefix(b" ")
                    .filter(|_| is_padded)
                    .unwrap_or(code)
            };
            Option::<Vec<_>>::from_iter(lines.iter().map(|it| Some(unpadded(numbered(it)?.2))))
        };
        let is_numbered = self
            .replace
            .iter()
            .filter_map(numbered)
            .any(|it| it.1 == sign);
        // The keys of a table look like this margin, so its numbers must be true.
        let are_true = in_file.is_some_and(|it| it.trim_ascii() == code.trim_ascii())
            && (!is_numbered
                || self
                    .replace
                    .first()
                    .and_then(numbered)
                    .is_some_and(|it| it.0 == first));
        if sign.is_empty() || sign == b":" && !are_true {
            return None;
        }
        let replace = match is_numbered {
            true => stripped(&self.replace)?,
            false => self.replace.clone(),
        };
        Some(Hunk::between(
            &self.label,
            &stripped(&self.search)?,
            &replace,
            first.checked_sub(1),
        ))
    }
}

/// A line's number, the sign after it, and its code. An empty line may have lost its sign.
fn margin_of(line: &[u8]) -> Option<(usize, &[u8], &[u8])> {
    let found = LINE_NUMBER.captures(line)?;
    let sign = found.iter().skip(2).flatten().next();
    let number = lines::text(&found[1]).parse().ok()?;
    Some((
        number,
        sign.map_or(&[], |it| it.as_bytes()),
        &line[found.get_match().end()..],
    ))
}

#[cfg(test)]
mod tests {
    use darner_domain::MemoryTree;

    use super::*;

    fn edited(search: &str, replace: &str) -> Option<String> {
        let code = "def f():\n    a = 1\n\n    return a\nCODES = {\n    2: 'b',\n}\n";
        let tree = MemoryTree([("a.py".to_owned(), File::regular(code))].into());
        let reply =
            format!("a.py\n<<<<<<< SEARCH\n{search}\n=======\n{replace}\n>>>>>>> REPLACE\n");
        let file = crate::from_reply(&reply, &tree)
            .ok()?
            .files
            .remove("a.py")??;
        String::from_utf8(file.bytes).ok()
    }

    #[test]
    fn a_viewers_line_numbers_are_taken_off() {
        let expected = edited("    a = 1\n\n    return a", "    a = 2\n\n    return a");
        assert!(
            expected
                .as_ref()
                .is_some_and(|it| it.contains("\n    a = 2\n\n"))
        );
        for margin in ["N | ", "N|", "     N\t", "   N→", "N: ", "LN: ", "N │ "] {
            let numbered = |value: u8| {
                let lines = [
                    (2, format!("    a = {value}")),
                    (3, String::new()),
                    (4, "    return a".to_owned()),
                ];
                let line = |(number, code): (u8, String)| {
                    (margin.replace('N', &number.to_string()) + &code)
                        .trim_end()
                        .to_owned()
                };
                lines.map(line).join("\n")
            };
            assert_eq!(edited(&numbered(1), &numbered(2)), expected, "{margin}");
            assert_eq!(
                edited(&numbered(1), "    a = 2\n\n    return a"),
                expected,
                "{margin}"
            );
        }
    }

    #[test]
    fn the_keys_of_a_table_are_no_line_numbers() {
        assert_eq!(edited("    1: CODES = {", "    1: CODES = ["), None);
        assert_eq!(edited("6:     2: 'b',", "    3: 'c',"), None);
        assert!(
            edited("6:     2: 'b',", "6:     3: 'c',")
                .is_some_and(|it| it.contains("\n    3: 'c',\n"))
        );
    }
}
