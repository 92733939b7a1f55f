//! What a model is shown of a defect.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Pack {
    /// The failures, with their places, messages and output.
    pub defect: String,
    /// In the order of their files and lines.
    pub parts: Vec<PackPart>,
    /// Most useful first.
    pub dropped: Vec<Dropped>,
    /// An estimate, as by [`tokens_in`].
    pub tokens: u32,
    pub budget: u32,
    /// What the user has told the model about the defect.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub hint: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PackPart {
    pub path: String,
    /// The first and the last. Null for an outline or a diff.
    pub lines: Option<(u32, u32)>,
    /// Why it is there.
    pub roles: Vec<String>,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Dropped {
    pub path: String,
    pub role: String,
    /// Of its function or constant, by which a model may ask for it.
    pub name: Option<String>,
    pub tokens: u32,
    /// The user keeps this path from models. Otherwise it did not fit, or is unlikely to matter.
    pub withheld: bool,
}

/// What would be sent to a model about one defect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Preview {
    pub title: String,
    pub pack: Pack,
    /// The first prompt, to the letter.
    pub prompt: String,
    /// The patterns of the paths that are never sent.
    pub withheld: Vec<String>,
}

/// Models count differently, so this is an estimate: 3.5 bytes of ASCII, or one other character.
pub fn tokens_in(text: &str) -> u32 {
    let sevenths: usize = text
        .chars()
        .map(|it| if it.is_ascii() { 2 } else { 7 })
        .sum();
    u32::try_from(sevenths.div_ceil(7)).unwrap_or(u32::MAX)
}

/// Keeps both ends, where tools put the error, and says what is missing.
pub fn clipped(text: &str, tokens: u32) -> String {
    let whole = tokens_in(text);
    if whole <= tokens {
        return text.to_owned();
    }
    let end = text.len() * tokens as usize / whole as usize / 2;
    let head = text.floor_char_boundary(end);
    let tail = text.ceil_char_boundary(text.len() - end);
    let missing = tail - head;
    format!(
        "{}\n[{missing} bytes left out]\n{}",
        &text[..head],
        &text[tail..]
    )
}
