//! Terminal output as plain text.

use std::borrow::Cow;

use darner_domain::pattern;

// Control sequences, commands to the terminal (titles, links and Buildkite's times) and character
// set switches.
pattern!(ESCAPE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]_][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])?");
pattern!(LINE_END = r"\r\r?\n|\r");

/// Lossy UTF-8 with LF line ends and no colour codes. Tabs are kept.
pub fn plain_text(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    LINE_END.replace_all(&uncoloured(&text), "\n").into_owned()
}

pub(crate) fn uncoloured(text: &str) -> Cow<'_, str> {
    match memchr::memchr(0x1b, text.as_bytes()).is_some() {
        true => ESCAPE.replace_all(text, ""),
        false => Cow::Borrowed(text),
    }
}

/// Text that is copied from a web page has no-break spaces.
pub(crate) fn plainly_spaced(text: &str) -> Cow<'_, str> {
    match text.is_ascii() {
        true => Cow::Borrowed(text),
        false => Cow::Owned(text.replace('\u{a0}', " ")),
    }
}

/// The start of `text`, within `bytes`.
pub(crate) fn clipped(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_and_links_go_and_tabs_stay() {
        let bytes = b"\x1b[1;31merror\x1b(B\x1b[m\t\x1b]8;;file:///a\x1b\\a.rs\x1b]8;;\x07\r\n";
        assert_eq!(plain_text(bytes), "error\ta.rs\n");
    }

    #[test]
    fn broken_bytes_and_progress_lines_are_readable() {
        assert_eq!(plain_text(b"10%\r\r99%\r\r\n\xff"), "10%\n\n99%\n\u{fffd}");
    }
}
