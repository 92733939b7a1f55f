use darner_domain::content_id;
use serde::{Deserialize, Serialize};

/// Kept from each end of a longer text.
const LOG_END: usize = 256 << 10;

/// Output that is fit to store: redacted, and of a bounded size.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Log {
    pub id: String,
    pub text: String,
}

impl Log {
    pub fn new(text: &str) -> Self {
        Self::of(storable(text, LOG_END))
    }

    /// One item a line, with none left out.
    pub fn listing(items: &[String]) -> Self {
        Self::of(darner_redact::redact(&items.join("\n")))
    }

    fn of(text: String) -> Self {
        Self {
            id: content_id([&text]),
            text,
        }
    }
}

/// Keeps up to `end` bytes from each end. Redaction comes first, or a cut could leave half a
/// secret that no pattern matches.
pub fn storable(text: &str, end: usize) -> String {
    let text = darner_redact::redact(&ends_of(text, end * 2));
    ends_of(&text, end)
}

fn ends_of(text: &str, end: usize) -> String {
    if text.len() <= end * 2 {
        return text.to_owned();
    }
    let head = &text[..text.floor_char_boundary(end)];
    let tail = &text[text.ceil_char_boundary(text.len() - end)..];
    format!("{head}\n[… the middle is left out …]\n{tail}")
}
