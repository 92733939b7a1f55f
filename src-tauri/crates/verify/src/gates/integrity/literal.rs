//! Numbers and strings as they are written in code.

use std::ops::Range;

use darner_syntax::{Edit, Kind, Node, Side};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    Number(f64),
    /// In lower case.
    Text(String),
}

#[derive(Clone)]
pub(super) struct Literal {
    pub(super) bytes: Range<usize>,
    pub(super) value: Value,
}

impl Value {
    /// Bounds and markers, which tests and honest code share all the time.
    pub(super) fn is_trivial(&self) -> bool {
        match self {
            Self::Number(number) => *number == 0.0 || *number == 1.0,
            Self::Text(text) => {
                text.chars()
                    .filter(|letter| letter.is_alphanumeric())
                    .count()
                    < 2
            }
        }
    }

    /// Whether `text` holds it, and not as a part of a longer word or number.
    pub(super) fn is_mentioned_in(&self, text: &str) -> bool {
        let spelling = match self {
            Self::Number(number) => number.to_string(),
            Self::Text(text) => text.clone(),
        };
        let text = text.to_lowercase();
        text.match_indices(&spelling).any(|(start, _)| {
            !text[..start].ends_with(char::is_alphanumeric)
                && !text[start + spelling.len()..].starts_with(char::is_alphanumeric)
        })
    }
}

impl Literal {
    pub(super) fn of(side: &Side, node: &Node) -> Option<Self> {
        let value = match node.kind {
            Kind::String => Value::Text(side.text(node.value.as_ref()?).to_lowercase()),
            _ => Value::Number(number(&side.text(&node.bytes))?),
        };
        Some(Self {
            bytes: node.bytes.clone(),
            value,
        })
    }

    pub(super) fn all_within(side: &Side, range: &Range<usize>) -> Vec<Self> {
        let nodes = side
            .within(range, Kind::Number)
            .chain(side.within(range, Kind::String));
        nodes.filter_map(|node| Self::of(side, node)).collect()
    }

    /// The edit to another value of its type. A number moves by `step`.
    pub(super) fn varied(&self, side: &Side, step: f64) -> Edit {
        match self.value {
            Value::Number(number) => {
                let has_point = side.text(&self.bytes).contains('.');
                let moved = number + step;
                let text = if has_point {
                    format!("{moved:?}")
                } else {
                    moved.to_string()
                };
                (self.bytes.clone(), text.into_bytes())
            }
            Value::Text(_) => {
                let inside = side
                    .around(&self.bytes, Kind::String)
                    .and_then(|node| node.value.clone());
                (
                    inside.unwrap_or_else(|| self.bytes.clone()),
                    b"other".to_vec(),
                )
            }
        }
    }
}

/// In any base, and with any suffix for its type.
fn number(spelling: &str) -> Option<f64> {
    let spelling = spelling.replace('_', "").to_lowercase();
    let (radix, rest) = match spelling.split_at_checked(2) {
        Some(("0x", rest)) => (16, rest),
        Some(("0o", rest)) => (8, rest),
        Some(("0b", rest)) => (2, rest),
        _ => (10, spelling.as_str()),
    };
    let digits = rest
        .split(|letter: char| !letter.is_digit(radix) && letter != '.')
        .next()?;
    match radix {
        10 => digits.parse().ok(),
        _ => Some(u64::from_str_radix(digits, radix).ok()? as f64),
    }
}
