//! Makes a value from production fit for a test, which will be committed.

use darner_syntax::identifiers;
use serde_json::Value;

pub(super) const MASK: &str = "[REDACTED";
const MOST_ITEMS: usize = 3;
/// A larger number may be an id, an amount or a code.
const LARGEST_PLAIN_NUMBER: f64 = 100.0;

/// With a made-up value for each that the redactor has masked.
fn with_stand_ins(value: &Value) -> Value {
    match value {
        Value::String(text) if text.contains("[REDACTED-EMAIL") => "user@example.com".into(),
        Value::String(text) if text.contains(MASK) || text == "[Filtered]" => "x".into(),
        Value::Array(items) => items.iter().map(with_stand_ins).collect(),
        Value::Object(fields) => {
            let fields = fields.iter().filter(|(key, _)| !key.contains(MASK));
            Value::Object(
                fields
                    .map(|(key, it)| (key.clone(), with_stand_ins(it)))
                    .collect(),
            )
        }
        other => other.clone(),
    }
}

/// Only its shape, and what the code or the crash's message says anyway. `known` is their text.
pub(super) fn blanked(value: &Value, known: &str) -> Value {
    match with_stand_ins(value) {
        Value::String(text) => {
            let is_quoted = ['"', '\'']
                .iter()
                .any(|it| known.contains(&format!("{it}{text}{it}")));
            let blank = |letter: char| match letter {
                _ if is_quoted => letter,
                _ if letter.is_numeric() => '1',
                _ if letter.is_alphabetic() => 'x',
                _ => letter,
            };
            String::from_iter(text.chars().map(blank)).into()
        }
        Value::Number(number) => match number.as_f64() {
            Some(it) if it.abs() > LARGEST_PLAIN_NUMBER => (it.signum() as i64).into(),
            _ => number.into(),
        },
        Value::Array(items) => items
            .iter()
            .take(MOST_ITEMS)
            .map(|it| blanked(it, known))
            .collect(),
        Value::Object(fields) => {
            let used = fields
                .into_iter()
                .filter(|(key, _)| identifiers(known).any(|it| it == key));
            Value::Object(used.map(|(key, it)| (key, blanked(&it, known))).collect())
        }
        other => other,
    }
}
