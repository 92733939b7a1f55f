//! The values that a trace gives of a frame's variables.

use darner_domain::{Variable, pattern};
use regex::Captures;
use serde_json::{Value, json};

/// Only a call near the crash can become a test.
const MOST_FRAMES: usize = 4;
const MOST_IN_A_FRAME: usize = 30;
/// As JSON.
const LARGEST_VALUE: usize = 2 << 10;

/// `frames` are the application's own, innermost first, each with its place in the trace. What the
/// redactor finds is masked, and a value is left out if that would spoil it.
pub(crate) fn kept(frames: impl Iterator<Item = (usize, Vec<(String, Value)>)>) -> Vec<Variable> {
    let masked = |frame: usize, (name, value): (String, Value)| {
        // The name says whether the value is a password or an address.
        let text = json!({ &name: value }).to_string();
        let text = (text.len() <= LARGEST_VALUE).then(|| darner_redact::redact_personal(&text))?;
        let value = serde_json::from_str::<Value>(&text)
            .ok()?
            .get(&name)?
            .clone();
        Some(Variable { frame, name, value })
    };
    let of_frame = |(frame, values): (usize, Vec<_>)| {
        let values = values.into_iter().take(MOST_IN_A_FRAME);
        values.filter_map(move |it| masked(frame, it))
    };
    frames.take(MOST_FRAMES).flat_map(of_frame).collect()
}

/// Sentry's SDK for Python keeps lists and dictionaries, and writes all else as `repr` does.
pub(crate) fn from_python_sdk(value: &Value) -> Option<Value> {
    let inner = |it: &Value| from_python_sdk(it).unwrap_or_default();
    match value {
        Value::String(text) => from_repr(text),
        Value::Array(items) => Some(items.iter().map(inner).collect()),
        Value::Object(fields) => {
            let fields = fields.iter().map(|(key, it)| (key.clone(), inner(it)));
            Some(Value::Object(fields.collect()))
        }
        other => Some(other.clone()),
    }
}

/// `None` for anything but plain data.
pub(crate) fn from_repr(text: &str) -> Option<Value> {
    let token =
        pattern!(r#"'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|\b(?:None|True|False)\b|\(|,?\)"#);
    let as_json = |found: &Captures| match (found.get(1).or(found.get(2)), &found[0]) {
        (Some(content), _) => {
            let escape = |it: &Captures| match &it[0] {
                "\"" => "\\\"".to_owned(),
                "\\'" => "'".to_owned(),
                other => other.replace("\\x", "\\u00"),
            };
            let content = pattern!(r#"\\.|""#).replace_all(content.as_str(), escape);
            format!("\"{content}\"")
        }
        (_, "None") => "null".to_owned(),
        (_, "(") => "[".to_owned(),
        (_, ")" | ",)") => "]".to_owned(),
        (_, truth) => truth.to_lowercase(),
    };
    serde_json::from_str(&token.replace_all(text, as_json)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_python_data_is_read_and_objects_are_not() {
        assert_eq!(
            from_repr(r#"{'a': [None, True, (1.5,)], "it's": 'say "(None)" \'\x41\n'}"#),
            Some(json!({"a": [null, true, [1.5]], "it's": "say \"(None)\" 'A\n"}))
        );
        for object in [
            "<Loan 3>",
            "Decimal('1')",
            "[Filtered]",
            "b'a'",
            "{1: 2}",
            "'cut...",
        ] {
            assert_eq!(from_repr(object), None, "{object}");
        }
    }
}
