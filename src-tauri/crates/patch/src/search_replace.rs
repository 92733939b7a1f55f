//! SEARCH/REPLACE blocks.

use darner_domain::{File, Result, pattern};
use regex::bytes::Regex;

use crate::apply::apply;
use crate::draft::Draft;
use crate::hunk::{Hunk, Origin};
use crate::lines::{self, content};
use crate::path::undecorated;
use crate::refusal::{malformed, refusal};

pattern!(LINE_NUMBER: Regex = r"^ *([0-9]+) ?\| ?");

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
        .or_else(|error| self.without_line_numbers().map_or(Err(error), attempt))?;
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

    /// Models copy the `12 | ` margin of a numbered listing.
    fn without_line_numbers(&self) -> Option<Hunk> {
        let stripped = |lines: &[&'a [u8]]| -> Option<Vec<&'a [u8]>> {
            lines
                .iter()
                .map(|line| Some(&line[LINE_NUMBER.find(line)?.end()..]))
                .collect()
        };
        let first: usize = lines::text(&LINE_NUMBER.captures(self.search.first()?)?[1])
            .parse()
            .ok()?;
        let is_numbered = self.replace.iter().any(|line| LINE_NUMBER.is_match(line));
        let replace = if is_numbered {
            stripped(&self.replace)?
        } else {
            self.replace.clone()
        };
        Some(Hunk::between(
            &self.label,
            &stripped(&self.search)?,
            &replace,
            first.checked_sub(1),
        ))
    }
}
