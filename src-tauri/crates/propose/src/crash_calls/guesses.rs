//! Values for a parameter of which the trace says nothing.

use darner_domain::pattern;
use darner_syntax::{Callee, Parameter, identifiers};
use regex::Regex;
use serde_json::{Map, Value, json};

use super::recorded::MASK;

const MOST_FROM_THE_MESSAGE: usize = 3;
const MOST_KEYS: usize = 8;

/// An ordinary value comes first, by how the function uses it. Then come those that the crash's
/// message quotes, and those on which code often trips.
pub(super) fn of(callee: &Callee, parameter: &Parameter, message: &str) -> Vec<Value> {
    let (code, quoted) = (callee.text(), quoted_in(message));
    let mut values = by_use(&parameter.name, &code, &quoted);
    let item = uses(
        r"(\w+) +(?:in|of) +NAME\b|\bNAME\.\w+\(\(?(\w+)(?:, *\w+)*\)? *=>",
        &parameter.name,
        &code,
    );
    if let Some(item) = item.last() {
        // `reduce` gives the item second.
        let second = uses(r"\bNAME\.reduce\(\(\w+, *(\w+)", &parameter.name, &code);
        let items = by_use(second.first().unwrap_or(item), &code, &quoted);
        values.splice(..1, items.into_iter().map(|it| json!([it])));
    }
    let ordinary = [json!(1), json!("a"), json!([1]), json!(["a"]), json!(true)];
    // A declared type may refuse the first value, and its own ordinary one must then lead.
    let fits = |it: &Value| callee.literal(it, &parameter.type_name).is_some();
    if !fits(&values[0]) {
        values.splice(..1, ordinary.iter().find(|it| fits(it)).cloned());
    }
    let mut edges = [
        json!(0),
        json!(""),
        json!([]),
        Value::Null,
        json!({}),
        json!(-1),
        json!(false),
        json!(" "),
    ];
    // An empty text often crashes where an empty list does, but a test should pass what callers pass.
    if values.first().is_some_and(Value::is_array) {
        edges.sort_by_key(|it| !it.is_array());
    }
    let in_lists = quoted.iter().map(|it| json!([it]));
    [
        values,
        quoted.clone(),
        edges.into(),
        ordinary.into(),
        in_lists.collect(),
    ]
    .concat()
}

/// An ordinary value; and for a record, its forms with one field missing or odd.
fn by_use(name: &str, code: &str, quoted: &[Value]) -> Vec<Value> {
    let keys = keys_of(name, code);
    if keys.is_empty() {
        return vec![ordinary(name, code)];
    }
    let field = |key: &String| {
        (
            key.clone(),
            ordinary(&format!("{key}\"]"), &code.replace("']", "\"]")),
        )
    };
    let member = |key: &String| match code.contains(&format!(".{key}")) {
        true => (key.clone(), ordinary(key, code)),
        false => field(key),
    };
    let whole = Map::from_iter(keys.iter().map(member));
    let changed = |key: &String, value: Option<&Value>| {
        let mut record = whole.clone();
        match value {
            Some(value) => record.insert(key.clone(), value.clone()),
            None => record.remove(key),
        };
        Value::Object(record)
    };
    let odd = [quoted, &[json!(0), Value::Null, json!(""), json!([])]].concat();
    let missing = keys.iter().map(|key| changed(key, None));
    let spoilt = odd
        .iter()
        .flat_map(|value| keys.iter().map(move |key| (key, value)));
    let spoilt = spoilt.map(|(key, value)| changed(key, Some(value)));
    [Value::Object(whole.clone())]
        .into_iter()
        .chain(missing)
        .chain(spoilt)
        .collect()
}

fn ordinary(name: &str, code: &str) -> Value {
    let is_used_as = |form| !uses(form, name, code).is_empty();
    if is_used_as(
        r"(\bNAME)\.(?:r?split|[lr]?strip|lower|upper|trim|to\w+Case|starts[wW]ith|replace|charAt)\b",
    ) {
        json!("a")
    } else if is_used_as(
        r"(\bNAME)(?:\[|\.(?:length|map|filter|reduce|forEach)\b)|\b((?:len|sum|max|min|sorted)\(NAME\))",
    ) {
        json!([1])
    } else if is_used_as(
        r"(\bNAME) *(?:[-+*/%<>]|\.toFixed)|([-+*/%<>]=? *(?:\w+\.|\w+\[.)?NAME)|(range\(NAME)",
    ) {
        json!(1)
    } else {
        json!("a")
    }
}

/// The fields that the code reads of it, or that a pattern takes from it.
fn keys_of(name: &str, code: &str) -> Vec<String> {
    let mut keys = match name.starts_with('{') {
        true => identifiers(name).map(str::to_owned).collect(),
        false => uses(
            r#"\bNAME(?:\[["'](\w+)["']\]|\.get\(["'](\w+)["']|\??\.(\w+)\b(?:[^(]|$))"#,
            name,
            code,
        ),
    };
    keys.retain(|it| it != "length");
    super::without_repeats(keys)
        .into_iter()
        .take(MOST_KEYS)
        .collect()
}

/// What the groups of `form` find in `code`, with `name` for its `NAME`.
fn uses(form: &str, name: &str, code: &str) -> Vec<String> {
    let Ok(regex) = Regex::new(&form.replace("NAME", &regex::escape(name))) else {
        return Vec::new();
    };
    let group =
        |found: regex::Captures| Some(found.iter().skip(1).flatten().next()?.as_str().to_owned());
    regex.captures_iter(code).filter_map(group).collect()
}

fn quoted_in(message: &str) -> Vec<Value> {
    let line = message.lines().next().unwrap_or_default();
    let value = pattern!(r#"\B'([^']*)'|"([^"]*)"|(-?\b\d{1,9}\b)"#);
    let read = |found: regex::Captures| match found.get(1).or(found.get(2)) {
        Some(text) => (!text.as_str().contains(MASK)).then(|| text.as_str().into()),
        None => found[3].parse::<i64>().ok().map(Value::from),
    };
    value
        .captures_iter(line)
        .filter_map(read)
        .take(MOST_FROM_THE_MESSAGE)
        .collect()
}
