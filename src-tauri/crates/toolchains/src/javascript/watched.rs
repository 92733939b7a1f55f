//! Hands some functions and classes of a source file to `record.cjs` as they are defined.

use std::collections::BTreeSet;

use darner_domain::pattern;
use darner_syntax::{Function, Kind, Node, Source};
use regex::bytes::Regex;

/// Ends the file. It is hoisted, and does nothing without `record.cjs`.
const CONNECTION: &str = r#"
;function darnerWatch(name, original) {
  var scope = (function () {}).constructor("return this")();
  var watch = scope.process && scope.process.darnerWatch;
  return watch ? watch(FILE, name, original) : original;
}
"#;

// What must stay at the start of a file.
pattern!(PROLOGUE: Regex = r#"\A(?:\u{feff})?(?:#!.*\n)?(?:(?:\s|//.*|/\*(?s:.*?)\*/)*["']use strict["'];?)?"#);
pattern!(FUNCTION: Regex = r"\A(?:async\s+)?function\b");
pattern!(KEY: Regex = r"\A[\w$]+\s*:");

pub(super) fn source(path: &str, bytes: &[u8], names: &BTreeSet<String>) -> Option<Vec<u8>> {
    let source = Source::parse(path, bytes)?;
    let (flow, top) = (source.flow(), PROLOGUE.find(bytes)?.end());
    let is_value = |start: usize| matches!(bytes[..start].trim_ascii_end(), [.., b'=' | b':']);
    let rebinding = |name: &str| format!(";{name} = darnerWatch(\"{name}\", {name});");
    let mut insertions = Vec::new();
    for function in source.definitions() {
        let Function {
            name, bytes: at, ..
        } = function;
        if function.is_constant || !names.contains(name) {
            continue;
        }
        let text = &bytes[at.clone()];
        let is_own = |it: &&Node| it.kind == Kind::Assignment && it.bytes == *at;
        let assigned = flow.iter().find(is_own).and_then(|it| it.value.as_ref());
        let start = match (assigned, KEY.find(text), FUNCTION.is_match(text)) {
            (Some(value), ..) => value.start,
            (_, Some(key), _) => at.start + key.end(),
            (.., true) if is_value(at.start) => at.start,
            // A declaration is hoisted, and may be exported before its line.
            (.., true) => {
                insertions.push((top, rebinding(name)));
                continue;
            }
            _ => continue,
        };
        insertions.push((start, format!("darnerWatch(\"{name}\", ")));
        insertions.push((at.end, ")".to_owned()));
    }
    for class in source
        .nodes()
        .iter()
        .filter(|it| it.kind == Kind::Container)
    {
        let name = class.name.as_ref().map(|it| source.text(it));
        let name = name.filter(|it| names.contains(it.as_ref()));
        insertions.extend(name.map(|it| (class.bytes.end, rebinding(&it))));
    }
    insertions.sort();
    let mut watched = bytes.to_vec();
    for (at, text) in insertions.into_iter().rev() {
        watched.splice(at..at, text.into_bytes());
    }
    let file = serde_json::json!(path).to_string();
    watched.extend(CONNECTION.replace("FILE", &file).bytes());
    if watched
        .first()
        .is_some_and(|it| it.is_ascii() && *it != b'#')
    {
        watched.splice(..0, *b"// @ts-nocheck\n");
    }
    Some(watched)
}
