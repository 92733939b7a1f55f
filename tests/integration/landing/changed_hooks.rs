//! A hook that a patch changes runs outside the sandbox only when the user says so.

use super::{commits, hook, refused};
use crate::shop::{FIX, assert_says, id, quick_shop};
use crate::support::{Home, Project, assert_verdict};

const SCRIPT: &str = "#!/bin/sh\n# Nothing yet.\n";

/// The id of the right fix, together with an edit after which `script` leaves a mark when it runs.
fn fix_that_changes(project: &Project<'_>, script: &str) -> String {
    let mark = format!("touch {}", project.home.path().join("mark").display());
    let candidate = project.verify(&[FIX, (script, "# Nothing yet.", &mark)], &[]);
    assert_verdict(&candidate, "verified", "");
    id(&candidate).to_owned()
}

fn has_run(project: &Project<'_>) -> bool {
    std::fs::remove_file(project.home.path().join("mark")).is_ok()
}

#[test]
fn accept_revert_and_undo_do_not_run_it_unasked_however_it_is_installed() {
    let home = Home::new();
    let script = "tools/reference-transaction";
    let project = quick_shop(&home, "shop", &[(script, SCRIPT)]);
    project.succeed("chmod", &["+x", script]);
    project.commit("Make it executable");
    let id = &fix_that_changes(&project, script);
    let assert_asks = |command: &[&str]| {
        let error = refused(&project, command);
        assert_eq!(error["code"], "changes_hooks", "{error}");
        assert_says(&error, script);
    };

    hook(&project, "commit-msg", &format!("sh {script}"));
    assert_asks(&["accept", id]);
    assert_asks(&["accept", id, "--branch", "mend"]);
    project.succeed("rm", &[".git/hooks/commit-msg"]);
    project.succeed(
        "ln",
        &["-s", &format!("../../{script}"), ".git/hooks/post-commit"],
    );
    assert_asks(&["accept", id]);
    project.json(&["accept", id, "--run-changed-hooks"]);
    assert!(has_run(&project));

    project.git(&["config", "core.hooksPath", "tools"]);
    assert_asks(&["revert", id]);
    project.json(&["revert", id, "--no-verify"]);
    assert_eq!(commits(&project), "4");
    project.json(&["undo", id]);
    project.json(&["undo", id]);
    assert_asks(&["accept", id]);
    project.json(&["accept", id, "--no-verify"]);
    assert_eq!(commits(&project), "3");
    assert!(!has_run(&project));
}

#[test]
fn a_script_that_husky_reaches_through_npm_counts_as_a_hook() {
    let home = Home::new();
    let manifest = r#"{ "scripts": { "test": "node --test", "check": "node tools/check.js" } }"#;
    let test = "const { test } = require('node:test');\ntest('adds', () => require('node:assert').equal(require('./sum')(2, 3), 5));\n";
    let project = home.repository(
        "sum",
        &[
            ("package.json", manifest),
            ("sum.js", "module.exports = (a, b) => a - b;\n"),
            ("sum.test.js", test),
            ("tools/check.js", "require('./rules');\n"),
            ("tools/rules.js", "console.log('fine');\n"),
            (".husky/pre-commit", "npm run check\n"),
        ],
    );
    project.write(".husky/_/.gitignore", "*\n");
    project.write(
        ".husky/_/pre-commit",
        "#!/bin/sh\nsh -e \"$(dirname \"$0\")/../$(basename \"$0\")\"\n",
    );
    project.succeed("chmod", &["+x", ".husky/_/pre-commit"]);
    project.git(&["config", "core.hooksPath", ".husky/_"]);
    let fix = ("sum.js", "a - b", "a + b");

    let both = project.verify(&[fix, ("tools/rules.js", "fine", "changed")], &[]);
    assert_says(
        &refused(&project, &["accept", id(&both)]),
        "tools/rules.js, which your git hooks",
    );
    let plain = project.verify(&[fix], &[]);
    assert_eq!(
        project.json(&["accept", id(&plain)])["decision"],
        "accepted"
    );
}
