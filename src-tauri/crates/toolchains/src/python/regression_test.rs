//! Writes an example as a test, in the style of the file that it joins.

use darner_domain::{Example, pattern};
use darner_syntax::{identifiers, words};

pattern!(TEST_CASE = r"(?m)^class \w+\([^)]*TestCase\)");
pattern!(FROM_IMPORT = r"(?m)^from ([\w.]+) import (\([^)]*\)|.*)");
pattern!(MAIN = r"(?m)^if __name__ ==");
pattern!(INDENT = r"(?m):\n+([ \t]+)\S");

pub(super) fn added(text: &str, function: &str, example: &Example) -> String {
    let indent = INDENT.captures(text).and_then(|it| it.get(1));
    let indent = indent.map_or("    ", |it| it.as_str());
    let is_unittest = TEST_CASE.is_match(text);
    let name = words(function).join("_");
    let is_free = |name: &String| identifiers(text).all(|it| it != name);
    let free = |name: String| {
        let numbered = (2..).map(|number| format!("{name}{number}"));
        let mut names = std::iter::once(name.clone()).chain(numbered);
        names.find(is_free).unwrap_or_default()
    };
    let body = body(text, example, is_unittest, indent);
    let indented = |depth: usize| -> String {
        let line = |line: &String| match line.is_empty() {
            true => "\n".to_owned(),
            false => format!("{}{line}\n", indent.repeat(depth)),
        };
        body.iter().map(line).collect()
    };
    let test = if is_unittest {
        let capitalised = |word: &String| {
            let mut letters = word.chars();
            let first = letters.next().into_iter().flat_map(char::to_uppercase);
            first.chain(letters).collect::<String>()
        };
        let title: String = words(function).iter().map(capitalised).collect();
        let class = free(format!("Test{title}Regression"));
        let (import, base) = match (
            has(text, "unittest", "TestCase") || has(text, "django.test", "TestCase"),
            imports(text, "unittest"),
        ) {
            (true, _) => ("", "TestCase"),
            (_, true) => ("", "unittest.TestCase"),
            _ => ("import unittest\n\n\n", "unittest.TestCase"),
        };
        let head = format!("{import}class {class}({base}):\n{indent}def test_{name}(self):");
        format!("{head}\n{}", indented(2))
    } else {
        let name = free(format!("test_{name}_regression"));
        let returns = if text.contains(") -> None:") {
            " -> None"
        } else {
            ""
        };
        format!("def {name}(){returns}:\n{}", indented(1))
    };
    match MAIN.find(text).map(|it| text.split_at(it.start())) {
        Some((tests, main)) => format!("{}\n\n\n{test}\n\n{main}", tests.trim_end()),
        None => format!("{}\n\n\n{test}", text.trim_end()),
    }
}

/// What the file lacks is imported inside the test, where it hides none of the file's names.
fn body(text: &str, example: &Example, is_unittest: bool, indent: &str) -> Vec<String> {
    let Example { call, value, .. } = example;
    let mut lines = Vec::new();
    if example.raises && !is_unittest && !imports(text, "pytest") {
        lines.extend(["import pytest".to_owned(), String::new()]);
    }
    let lacking = (example.imports.iter()).filter(|(module, name)| !has(text, module, name));
    lines.extend(lacking.map(|(module, name)| format!("from {module} import {name}")));
    if lines.last().is_some_and(|it| !it.is_empty()) {
        lines.push(String::new());
    }
    lines.extend(example.setup.iter().cloned());
    let check = |actual: &str, expected: &str| match (is_unittest, expected) {
        (true, "None") => format!("self.assertIsNone({actual})"),
        (true, "True" | "False") => format!("self.assertIs({actual}, {expected})"),
        (true, _) => format!("self.assertEqual({actual}, {expected})"),
        (false, "None" | "True" | "False") => format!("assert {actual} is {expected}"),
        (false, _) => format!("assert {actual} == {expected}"),
    };
    lines.extend(match (example.raises, is_unittest) {
        (false, _) if value.is_empty() => vec![call.clone()],
        (false, _) => vec![check(call, value)],
        (_, true) => vec![
            format!("with self.assertRaises({value}):"),
            format!("{indent}{call}"),
        ],
        (_, false) => vec![
            format!("with pytest.raises({value}):"),
            format!("{indent}{call}"),
        ],
    });
    let afterwards = example.afterwards.iter();
    lines.extend(afterwards.map(|(actual, expected)| check(actual, expected)));
    lines
}

fn imports(text: &str, module: &str) -> bool {
    text.lines().any(|line| line == format!("import {module}"))
}

fn has(text: &str, module: &str, name: &str) -> bool {
    FROM_IMPORT.captures_iter(text).any(|import| {
        let mut names = import[2].split([',', '(', ')', '#']);
        import[1] == *module && names.any(|it| it.trim() == name)
    })
}
