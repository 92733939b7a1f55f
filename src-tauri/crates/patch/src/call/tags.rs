//! Calls written as tags: `<function=NAME>`, `<invoke name="NAME">` or `<NAME>`.

use darner_domain::{Result, pattern};
use serde_json::{Map, Value};

use super::{CONTENT, Call, TOOLS, bad_call};

pattern!(
    CALL = &format!(
        r#"^\s*(?:<\w+>\s*)??<(?:(function)=|(invoke) name=")?({})"?>"#,
        TOOLS.join("|")
    )
);
pattern!(ARGUMENT = r#"^\s*<(?:(parameter)(?:=| name="))?(\w+)"?>"#);

pub(super) fn call_at(text: &str) -> Result<Option<(Call, usize)>> {
    let Some(opening) = CALL.captures(text.lines().next().unwrap_or_default()) else {
        return Ok(None);
    };
    let name = &opening[3];
    let mut rest = &text[opening[0].len()..];
    if opening[0].len() < text.lines().next().unwrap_or_default().len() && rest.starts_with('{') {
        return Ok(None);
    }
    let cut_off = || bad_call(name, "it is cut off, or its tags do not pair up");
    let mut fields = Map::new();
    while let Some(argument) = ARGUMENT.captures(rest) {
        let key = &argument[2];
        let closing = format!("</{}>", argument.get(1).map_or(key, |it| it.as_str()));
        let (value, after) = rest[argument[0].len()..]
            .split_once(&closing)
            .ok_or_else(cut_off)?;
        if fields
            .insert(key.to_owned(), unpadded(key, value).into())
            .is_some()
        {
            return Err(bad_call(name, &format!("it gives `{key}` twice")));
        }
        rest = after;
    }
    let tag = opening
        .get(1)
        .or(opening.get(2))
        .map_or(name, |it| it.as_str());
    let after = rest
        .trim_start()
        .strip_prefix(&format!("</{tag}>"))
        .ok_or_else(cut_off)?;
    Ok(Some((
        Call::new(name, &Value::Object(fields))?,
        text.len() - after.len(),
    )))
}

/// Tags on lines of their own add a line end on each side. A file keeps its last one.
fn unpadded<'a>(key: &str, value: &'a str) -> &'a str {
    let Some(inner) = value.strip_prefix('\n').or(value.strip_prefix("\r\n")) else {
        return value;
    };
    if CONTENT.contains(&key) && !inner.ends_with("\n\n") {
        return inner;
    }
    inner
        .strip_suffix("\r\n")
        .or(inner.strip_suffix('\n'))
        .unwrap_or(inner)
}
