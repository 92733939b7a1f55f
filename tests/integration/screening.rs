//! A template's edit meets the analyser or the type checker before any proof.

use std::os::unix::fs::symlink;

use crate::support::{Home, Project, tool};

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
