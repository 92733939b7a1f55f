//! Writes an example as a test, in the style of the file that it joins.

use darner_domain::{Example, pattern};
use darner_syntax::identifiers;
use regex::Regex;

use crate::words::usual_quote;

pattern!(DECLARER = r"(?m)(?:^|[^.\w])(it|test)(?:\.\w+)*\s*\(");
pattern!(MODULE_SYNTAX = r"(?m)^import\b");
pattern!(JEST = r"\)\s*\.(?:\w+\.)?to[A-Z]");
pattern!(CHAI = r"\)\s*\.to\.");
pattern!(INDENT = r"\{\n+([ \t]+)\S");
// The names that a statement at the top level binds, and the module that they come from.
pattern!(
    IMPORT =
        r#"(?m)^(?:import|const|let|var)\s([\w$\s,{}]+?)(?:from\s*|=\s*require\()["']([^"']+)["']"#
);

#[derive(Clone, Copy, PartialEq)]
enum Assertions {
    /// Also Vitest's.
    Jest,
    Chai,
    Node,
}

pub(super) fn added(path: &str, text: &str, function: &str, example: &Example) -> String {
    let quote = usual_quote(text);
    let assertions = match (JEST.is_match(text), CHAI.is_match(text)) {
        (true, _) => Assertions::Jest,
        (_, true) if !example.raises => Assertions::Chai,
        _ => Assertions::Node,
    };
    // What the file lacks is imported inside the test, where it hides none of the file's names.
    let import = |names: &str, from: &str| match (MODULE_SYNTAX.is_match(text), names) {
        (false, _) => format!("const {names} = require({quote}{from}{quote})"),
        (true, _) if names.starts_with('{') => {
            format!("const {names} = await import({quote}{from}{quote})")
        }
        (true, _) => format!("const {{ default: {names} }} = await import({quote}{from}{quote})"),
    };
    let mut lines = Vec::new();
    let is_checked = !example.value.is_empty();
    if is_checked
        && assertions == Assertions::Node
        && !has(text, "assert", |from| from.contains("assert"))
    {
        lines.push(import("assert", "node:assert"));
    }
    for (file, names) in &example.imports {
        if !has(text, names, |from| from.starts_with('.')) {
            lines.push(import(names, &specifier(path, text, file)));
        }
    }
    lines.extend(example.setup.iter().cloned());
    lines.push(match example.raises {
        true => throws(assertions, example),
        false if !is_checked => example.call.clone(),
        false => equals(assertions, &example.call, &example.value),
    });
    let afterwards = example.afterwards.iter();
    lines.extend(afterwards.map(|(actual, expected)| equals(assertions, actual, expected)));

    let first = |pattern: &Regex| Some(pattern.captures(text)?.get(1)?.as_str());
    let (declarer, indent) = (
        first(&DECLARER).unwrap_or("it"),
        first(&INDENT).unwrap_or("  "),
    );
    let end = if text.contains(";\n") { ";" } else { "" };
    let body: String = lines
        .iter()
        .map(|it| {
            format!(
                "{indent}{it}{}\n",
                if it.starts_with("//") { "" } else { end }
            )
        })
        .collect();
    let manner = if body.contains("await ") {
        "async "
    } else {
        ""
    };
    let title = format!("{quote}{function} (regression){quote}");
    let tests = text.trim_end();
    format!("{tests}\n\n{declarer}({title}, {manner}() => {{\n{body}}}){end}\n")
}

fn equals(assertions: Assertions, actual: &str, expected: &str) -> String {
    match assertions {
        Assertions::Jest => format!("expect({actual}).toEqual({expected})"),
        Assertions::Chai => format!("expect({actual}).to.deep.equal({expected})"),
        Assertions::Node => format!("assert.deepStrictEqual({actual}, {expected})"),
    }
}

/// By the error's name, since its class may not be exported, or belong to another context.
fn throws(assertions: Assertions, Example { call, value, .. }: &Example) -> String {
    let error = format!("{{ name: {value} }}");
    match (assertions, call.contains("await ")) {
        (Assertions::Jest, true) => {
            format!("await expect((async () => {call})()).rejects.toMatchObject({error})")
        }
        (Assertions::Jest, false) => {
            format!("expect(() => {call}).toThrow(expect.objectContaining({error}))")
        }
        (_, true) => format!("await assert.rejects(async () => {call}, {error})"),
        (_, false) => format!("assert.throws(() => {call}, {error})"),
    }
}

/// Whether the file binds the name as `names` does: in braces, or as the module's default.
fn has(text: &str, names: &str, is_module: impl Fn(&str) -> bool) -> bool {
    let name = identifiers(names).next().unwrap_or_default();
    IMPORT.captures_iter(text).any(|import| {
        let (default, named) = import[1].split_once('{').unwrap_or((&import[1], ""));
        let bound = if names.starts_with('{') {
            named
        } else {
            default
        };
        is_module(&import[2]) && bound.split([',', '}']).any(|it| it.trim() == name)
    })
}

/// How the test at `path` names `file`.
fn specifier(path: &str, text: &str, file: &str) -> String {
    let (from, to): (Vec<_>, Vec<_>) = (path.split('/').collect(), file.split('/').collect());
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let up = match from.len().saturating_sub(shared + 1) {
        0 => "./".to_owned(),
        levels => "../".repeat(levels),
    };
    let whole = up + &to[shared..].join("/");
    let stem = whole.rsplit_once('.').map_or("", |(stem, _)| stem);
    let is_same = |it: &String| it == stem || it.rsplit_once('.').is_some_and(|it| it.0 == stem);
    let mut known = IMPORT.captures_iter(text).map(|it| it[2].to_owned());
    let usual = whole.strip_suffix(".ts").unwrap_or(&whole);
    known.find(is_same).unwrap_or_else(|| usual.to_owned())
}
