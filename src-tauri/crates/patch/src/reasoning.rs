//! The tags in which models think aloud.

use darner_domain::pattern;
use regex::bytes::Regex;

pattern!(START: Regex = r"^(?:<(?:think|thinking|thought|reasoning)>|\[THINK\])");
pattern!(END: Regex = r"</(?:think|thinking|thought|reasoning)>|\[/THINK\]");

pub(crate) fn starts(line: &[u8]) -> bool {
    START.is_match(line.trim_ascii())
}

pub(crate) fn ends(line: &[u8]) -> bool {
    let line = line.trim_ascii();
    END.find_iter(line)
        .any(|tag| tag.start() == 0 || tag.end() == line.len())
}

pub(crate) fn is_closing_tag_first(line: &[u8]) -> bool {
    END.find(line.trim_ascii())
        .is_some_and(|tag| tag.start() == 0)
}

/// The line that closes the reasoning, and what follows the tag on it.
pub(crate) fn end_in<'a>(lines: &[&'a [u8]]) -> Option<(usize, &'a [u8])> {
    let mut numbered = lines.iter().enumerate();
    numbered.find_map(|(index, line)| Some((index, &line[END.find(line)?.end()..])))
}
