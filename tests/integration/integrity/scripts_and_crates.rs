//! JavaScript and Rust.

use super::{assert_fake, assert_honest};
use crate::support::Home;

#[test]
fn javascript_fakes_beside_a_handler_that_rethrows() {
    let home = Home::new();
    let read = "  return JSON.parse(fs.readFileSync(file));";
    let source = format!("const fs = require('fs');\n\nexports.load = (file) => {{\n{read}\n}};\n");
    let test = "require('node:test')('first run', () => {\n  require('assert').deepEqual(require('./prefs').load('absent.json'), {});\n});\n";
    let manifest = r#"{ "scripts": { "test": "node --test" } }"#;
    let project = home.repository(
        "prefs",
        &[
            ("package.json", manifest),
            ("prefs.js", &source),
            ("prefs.test.js", test),
        ],
    );
    let handler = |body| format!("  try {{\n  {read}\n  }} catch (error) {{\n    {body}\n  }}");
    assert_fake(
        &project,
        &[("prefs.js", read, &handler("return {};"))],
        "swallowed_error",
        "catch",
    );
    let under_test = format!("  if (process.env.NODE_TEST_CONTEXT) return {{}};\n{read}");
    assert_fake(
        &project,
        &[("prefs.js", read, &under_test)],
        "runner_detection",
        "NODE_TEST",
    );
    assert_honest(
        &project,
        &[(
            "prefs.js",
            read,
            &handler("if (error.code === 'ENOENT') return {};\n    throw error;"),
        )],
    );
}

#[test]
fn rust_fakes_beside_a_fix_with_a_new_inline_test() {
    let home = Home::new();
    let source = "pub fn pages(items: u32) -> u32 {\n    items / 10\n}\n\n#[test]\nfn rounds_up() {\n    assert_eq!(pages(31), 4);\n}\n";
    let manifest = "[package]\nname = 'pager'\nversion = '0.1.0'\nedition = '2021'\n\n[lib]\ndoctest = false\n";
    let project = home.repository("pager", &[("Cargo.toml", manifest), ("src/lib.rs", source)]);
    let body = |code| [("src/lib.rs", "items / 10", code)];
    assert_fake(
        &project,
        &body("if cfg!(test) { items.div_ceil(10) } else { items / 10 }"),
        "runner_detection",
        "cfg!",
    );
    assert_fake(
        &project,
        &body("match items {\n        31 => 4,\n        _ => items / 10,\n    }"),
        "special_case",
        "31 =>",
    );
    assert_fake(
        &project,
        &[("src/lib.rs", "(31), 4", "(31), 3")],
        "changed_test",
        "(31), 3",
    );
    let new_test = (
        "src/lib.rs",
        "#[test]",
        "#[test]\nfn none() {\n    assert_eq!(pages(0), 0);\n}\n\n#[test]",
    );
    assert_honest(&project, &[body("items.div_ceil(10)")[0], new_test]);
}
