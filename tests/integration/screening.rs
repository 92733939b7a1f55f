//! A template's edit meets the failing tests, the analyser or the type checker before any proof.

use std::os::unix::fs::symlink;

use crate::ecosystems::javascript;
use crate::shop::assert_says;
use crate::support::{Home, Project, assert_verdict, tool};

/// The edits that were taken to the gates.
fn proven(project: &Project<'_>, flags: &[&str]) -> String {
    let mut fix = project.darner_command(&[&["fix", "--budget", "300"], flags].concat());
    let progress = String::from_utf8(fix.output().unwrap().stderr).unwrap();
    let proofs = progress.lines().filter(|it| it.starts_with("Proving: "));
    Vec::from_iter(proofs).join("\n")
}

#[test]
fn an_edit_that_keeps_an_alert_or_trades_it_for_another_is_not_proven() {
    let home = Home::new();
    // Without the comparison, its alert is gone and `total` is unused.
    let code = "def over(total, limit):\n    print(limit)\n    return total > total\n";
    let settings = "[tool.ruff.lint]\nselect = ['ARG001', 'PLR0124']\n";
    let project = home.project(
        "shop",
        &[
            ("shop.py", code),
            ("pyproject.toml", settings),
            ("test_shop.py", "def test_nothing():\n    assert True\n"),
        ],
    );
    let proven = proven(&project, &["--alerts"]);
    assert!(proven.contains("`total` with `limit`"), "{proven}");
    assert!(
        !proven.contains("`return total") && !proven.contains("`>` with"),
        "{proven}"
    );
}

#[test]
fn an_edit_that_keeps_a_type_error_is_not_proven() {
    let home = Home::new();
    let manifest = r#"{"scripts": {"test": "node --test", "typecheck": "tsc"}, "devDependencies": {"typescript": "*"}}"#;
    let settings = r#"{"compilerOptions": {"noEmit": true, "types": [], "lib": ["es5"], "skipLibCheck": true}}"#;
    let code = "export function over(total: number, limit: number, name: string): boolean {\n  return total > name;\n}\n";
    let project = home.repository(
        "shop",
        &[
            ("package.json", manifest),
            ("tsconfig.json", settings),
            ("shop.ts", code),
            (
                "shop.test.js",
                "require('node:test')('nothing', () => {});\n",
            ),
            (".gitignore", "node_modules\n"),
        ],
    );
    symlink(
        tool("javascript/node_modules"),
        project.path.join("node_modules"),
    )
    .unwrap();
    let proven = proven(&project, &[]);
    assert!(
        proven.contains("`name` with `limit`") && !proven.contains("`>`"),
        "{proven}"
    );
}

/// The code counts its calls, and allows two. So the fix is found only if each edit loads it anew.
/// The failing test needs the one before it.
fn assert_screened_warm([exported, imports]: [&str; 2], manifest: &str) {
    let code = format!(
        "let calls = 0;\n{exported} = (total) => {{\n  if (++calls > 2) throw new Error();\n  return total > 50 ? 0 : 5;\n}};\n"
    );
    let tests = format!(
        "{imports}\nlet total = 49;\nit('costs', () => expect(cost(total++)).toBe(5));\nit('is then free', () => expect(cost(total)).toBe(0));\n"
    );
    let home = Home::new();
    let files = [("cost.js", &*code), ("cost.test.js", &tests)];
    let project = javascript::installed(&home, manifest, &files);
    let defect = project.json(&["fix", "--no-model", "--budget", "900"])["defects"][0].take();
    let best = &defect["candidates"][0];
    assert_verdict(best, "verified", "");
    assert_says(&best["diff"], "total >= 50");
    let screened = defect["search"]["screened"].as_u64().unwrap() as usize;
    // With those of the proofs.
    let starts = home.starts_of("screen.cjs") + home.starts_of("--bail=0");
    assert!(starts < screened, "{starts} starts for {screened} edits");
}

#[test]
fn edits_share_a_process_of_jest_and_no_state() {
    assert_screened_warm(
        ["exports.cost", "const { cost } = require('./cost');"],
        r#"{"scripts": {"test": "jest --coverage"}, "jest": {"transform": {}}}"#,
    );
}

#[test]
fn edits_share_a_process_of_vitest_and_no_state() {
    let imports = "import { expect, it } from 'vitest';\nimport { cost } from './cost.js';";
    assert_screened_warm(
        ["export const cost", imports],
        r#"{"type": "module", "scripts": {"test": "vitest run"}}"#,
    );
}
