//! A model's reply: edits among prose and reasoning.

use darner_domain::{Patch, Result, SourceTree};

use crate::draft::Draft;
use crate::lines::{self, is_blank, is_fence};
use crate::refusal::{malformed, refusal};
use crate::search_replace::{Block, closes_block, opens_block};
use crate::udiff::{FileDiff, Setting, starts_file};

const THINK_START: &[u8] = b"<think>";
const THINK_END: &[u8] = b"</think>";

enum Edit<'a> {
    Diff(Box<FileDiff>),
    Block(Block<'a>),
}

/// Applies the SEARCH/REPLACE blocks and unified diffs in a reply to `tree`, all or nothing. A reply
/// that changes nothing is refused.
pub fn from_reply(reply: &str, tree: &dyn SourceTree) -> Result<Patch> {
    let edits = edits_in(lines::split(reply.as_bytes()))?;
    let mut draft = Draft::new(tree);
    let mut last_file = None;
    for edit in &edits {
        match edit {
            Edit::Diff(diff) => diff.apply_to(&mut draft)?,
            Edit::Block(block) => last_file = Some(block.apply_to(&mut draft, last_file)?),
        }
    }
    let patch = draft.finish()?;
    if patch.files.is_empty() {
        return Err(refusal(
            if edits.is_empty() {
                "The reply holds no edit."
            } else {
                "The reply's edits change nothing."
            },
            "Give the change as SEARCH/REPLACE blocks or as a unified diff.",
        ));
    }
    Ok(patch)
}

/// Reasoning is recognised only between edits, since code may hold the same tags.
fn edits_in(mut lines: Vec<&[u8]>) -> Result<Vec<Edit<'_>>> {
    let mut edits = Vec::new();
    let mut caption = None;
    let mut in_fence = false;
    let mut index = 0;
    while let Some(&line) = lines.get(index) {
        let mut rest = &lines[index..];
        let trimmed = line.trim_ascii();
        let place = || format!("line {} of the reply", index + 1);
        if trimmed.starts_with(THINK_START)
            || trimmed.starts_with(THINK_END)
            || trimmed.ends_with(THINK_END)
        {
            // Some servers put the opening tag in the prompt, so all up to here was reasoning.
            if !trimmed.starts_with(THINK_START) {
                (edits, caption, in_fence) = (Vec::new(), None, false);
            }
            let (skipped, remainder) = end_of_reasoning(rest)
                .ok_or_else(|| malformed(place(), "it is cut off inside <think>"))?;
            index += skipped;
            lines[index] = remainder;
            continue;
        }
        if opens_block(line) {
            edits.push(Edit::Block(Block::read(
                &mut rest,
                edits.len() + 1,
                caption.take(),
            )?));
        } else if starts_file(rest) {
            let setting = if in_fence {
                Setting::CodeFence
            } else {
                Setting::Prose
            };
            edits.push(Edit::Diff(Box::new(FileDiff::read(&mut rest, setting)?)));
        } else if is_stray_edit(trimmed) {
            return Err(malformed(
                place(),
                format!("`{}` belongs to no whole edit", lines::text(trimmed)),
            ));
        } else {
            if is_fence(trimmed) {
                in_fence = !in_fence;
            } else if !is_blank(line) {
                caption = Some(lines::text(line));
            }
            rest = &rest[1..];
        }
        index = lines.len() - rest.len();
    }
    if in_fence && !edits.is_empty() {
        return Err(malformed(
            "the end of the reply",
            "it is cut off inside a code fence",
        ));
    }
    Ok(edits)
}

/// The line that closes the reasoning, and what follows the tag on it.
fn end_of_reasoning<'a>(lines: &[&'a [u8]]) -> Option<(usize, &'a [u8])> {
    lines.iter().enumerate().find_map(|(index, line)| {
        let tag = line
            .windows(THINK_END.len())
            .position(|window| window == THINK_END)?;
        Some((index, &line[tag + THINK_END.len()..]))
    })
}

/// Passing over a piece of an edit would apply only part of what the reply meant.
fn is_stray_edit(line: &[u8]) -> bool {
    line.starts_with(b"@@")
        || line.starts_with(b"<<<<<")
        || line.starts_with(b"*** Begin Patch")
        || closes_block(line)
}
