//! Numbers and strings as they are written in code.

use std::ops::Range;

use darner_syntax::{Kind, Node};

use crate::revision::{Edit, Side};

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
            _ => {
                let digits = side.text(&node.bytes).replace('_', "");
                let end = digits.find(|letter: char| !letter.is_ascii_digit() && letter != '.');
                Value::Number(digits[..end.unwrap_or(digits.len())].parse().ok()?)
            }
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
