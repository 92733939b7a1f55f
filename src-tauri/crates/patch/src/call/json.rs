//! Calls written as JSON, in the wrappings of the common models and servers.

use darner_domain::{Result, pattern};
use serde_json::{Deserializer, Map, Value};

use super::{Call, TOOLS, bad_call, tool_named};
use crate::refusal::malformed;

const NAME: [&str; 6] = ["name", "tool", "tool_name", "function", "action", "type"];
const ARGUMENTS: [&str; 7] = [
    "arguments",
    "parameters",
    "input",
    "args",
    "params",
    "action_input",
    "tool_input",
];

// An object or a list of objects, or a line's last bracket, after which one may follow.
pattern!(START = r#"(?:\[\s*)?\{\s*(?:["']|$)|\[\s*$"#);
// `update_file(`, `<function=update_file>` or `update_file[ARGS]`, before bare arguments.
pattern!(NAME_BEFORE = &format!(r"\b({})(?:\[ARGS\]|[\s(>:])*$", TOOLS.join("|")));
pattern!(
    MENTION = &format!(
        r#"["']\s*:\s*["'](?:\w+\.)?(?:{tools})["']|^\W*(?:{tools})\("#,
        tools = TOOLS.join("|")
    )
);

pub(super) fn calls_at(text: &str) -> Result<Option<(Vec<Call>, usize)>> {
    let line = text.lines().next().unwrap_or_default();
    let Some(start) = START.find(line).map(|it| it.start()) else {
        return none_in(line);
    };
    let name = NAME_BEFORE
        .captures(&line[..start])
        .map(|it| it[1].to_owned());
    let mut values = Deserializer::from_str(&text[start..]).into_iter::<Value>();
    let value = match values.next() {
        Some(Ok(value)) => value,
        Some(Err(error)) => {
            let mut read = text.lines().take(error.line());
            if error.is_eof() || name.is_some() || read.any(|line| MENTION.is_match(line)) {
                let cause = if error.is_eof() {
                    "it is cut off".to_owned()
                } else {
                    error.to_string()
                };
                return Err(malformed("a tool call's JSON", cause));
            }
            return Ok(None);
        }
        None => return Ok(None),
    };
    let mut found = Vec::new();
    match name {
        Some(name) => found.push((name, value)),
        None => collect(&value, &mut found)?,
    }
    let is_edit = |(name, arguments): &(String, Value)| {
        tool_named(name).is_some() || super::PATH.iter().any(|key| arguments.get(key).is_some())
    };
    if !found.iter().any(is_edit) {
        return none_in(line);
    }
    let calls = found
        .iter()
        .map(|(name, arguments)| Call::new(name, arguments));
    Ok(Some((
        calls.collect::<Result<_>>()?,
        start + values.byte_offset(),
    )))
}

/// Passing over a call would apply only part of what the reply meant.
fn none_in(line: &str) -> Result<Option<(Vec<Call>, usize)>> {
    if MENTION.is_match(line) {
        return Err(malformed("a tool call", "it is not a whole JSON object"));
    }
    Ok(None)
}

fn collect(value: &Value, found: &mut Vec<(String, Value)>) -> Result<()> {
    match value {
        Value::Array(items) => items.iter().try_for_each(|item| collect(item, found)),
        Value::Object(fields) => {
            if let Some(call) = as_call(fields) {
                found.push(call);
                return Ok(());
            }
            if value["choices"].get(1).is_some() {
                return Err(bad_call("a tool", "the reply offers several choices"));
            }
            fields.iter().try_for_each(|(key, inner)| {
                if tool_named(key).is_some() {
                    found.push((key.clone(), inner.clone()));
                    return Ok(());
                }
                collect(inner, found)
            })
        }
        _ => Ok(()),
    }
}

fn as_call(fields: &Map<String, Value>) -> Option<(String, Value)> {
    let (key, name) = NAME
        .iter()
        .find_map(|&key| Some((key, fields.get(key)?.as_str()?)))?;
    if let Some(arguments) = ARGUMENTS.iter().find_map(|&key| fields.get(key)) {
        return Some((name.to_owned(), arguments.clone()));
    }
    tool_named(name)?;
    let mut beside = fields.clone();
    beside.retain(|other, _| ![key, "id", "type"].contains(&other.as_str()));
    Some((name.to_owned(), Value::Object(beside)))
}
