//! Where a value ends.

use std::ops::Range;

/// The quote at the start of `text`, with the escapes that JSON or XML around it have added.
pub(super) fn quote(text: &str) -> Option<&str> {
    let slashes = text.bytes().take(7).take_while(|&it| it == b'\\').count();
    if text[slashes..].starts_with(['"', '\'', '`']) {
        return Some(&text[..=slashes]);
    }
    let entities = ["&quot;", "&#34;", "&apos;", "&#39;", "&#x27;"];
    entities.into_iter().find(|it| text.starts_with(it))
}

/// The length of a string's content, and whether its closing quote is on the same line.
pub(super) fn quoted(text: &str, quote: &str) -> (usize, bool) {
    let bytes = text.as_bytes();
    let mut at = 0;
    while at < bytes.len() {
        if bytes[at..].starts_with(quote.as_bytes()) {
            return (at, true);
        }
        match bytes[at] {
            b'\n' | b'\r' => break,
            // The end of a JSON string around this one.
            b'"' if quote != "'" || !bytes.get(at + 1).is_some_and(u8::is_ascii_alphanumeric) => {
                break;
            }
            b'\\' if !matches!(bytes.get(at + 1), None | Some(b'\n' | b'\r')) => at += 2,
            _ => at += 1,
        }
    }
    (at, false)
}

/// The length of a value without quotes. A password may hold punctuation, so a comma or a bracket
/// ends the value only where it seems to belong to the text around it.
pub(super) fn bare(text: &str) -> usize {
    let mut depth = 0;
    let mut has_digit = false;
    for (at, letter) in text.char_indices() {
        let rest = || &text[at + 1..];
        match letter {
            '"' | '\'' | '`' | '\\' | '<' => return at,
            _ if letter.is_whitespace() || letter.is_control() => return at,
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' if depth > 0 => depth -= 1,
            '?' if text[at + 1..].starts_with(char::is_alphabetic) && !goes_on(rest()) => {
                return at;
            }
            ',' | ';' | '&' | ')' | ']' | '}' if !has_digit || !goes_on(rest()) => return at,
            '>' if !text[..at].ends_with('-') && !goes_on(rest()) => return at,
            _ => has_digit |= letter.is_ascii_digit() || "!@#%^".contains(letter),
        }
    }
    text.len()
}

/// Whether more of a value follows, and not the next field.
fn goes_on(rest: &str) -> bool {
    let is_name = |it: &u8| it.is_ascii_alphanumeric() || b"_-.".contains(it);
    let word = rest.bytes().take(40).take_while(is_name).count();
    let is_entity =
        rest.starts_with("amp;") || rest.starts_with("quot;") || rest.starts_with("lt;");
    let is_field = rest[word..].starts_with(['=', ':']) || rest.starts_with("User ");
    rest.starts_with(|it: char| it.is_ascii_alphanumeric() || "!@$%^".contains(it))
        && !is_field
        && !is_entity
}

/// The start of `text`, cut so that looking at it takes a fixed time.
pub(super) fn head(text: &str, most: usize) -> &str {
    &text[..text.floor_char_boundary(most)]
}

/// The end of `text`, cut in the same way.
pub(super) fn tail(text: &str, most: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(most))..]
}

/// Where `part`, which must be a slice of `text`, lies in it.
pub(super) fn place(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}
