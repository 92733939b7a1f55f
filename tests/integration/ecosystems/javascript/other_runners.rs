//! Runners for which Darner has no reporter, and linters beside ESLint.

use super::{CASES, FIX, IMPORTS, NODE_TEST, SHIPPING, repository};
use crate::support::{Home, Project, assert_verdict, tool};

const TESTS: &str = "test/shipping.test.js";

fn with_script<'a>(home: &'a Home, script: &str, files: &[(&str, &str)]) -> Project<'a> {
    let manifest = serde_json::json!({"scripts": {"test": script}}).to_string();
    let project = repository(home, &manifest, &[&[SHIPPING], files].concat());
    let modules = tool("runners/javascript/node_modules");
    std::os::unix::fs::symlink(modules, project.path.join("node_modules")).unwrap();
    project
}

#[test]
fn tape_gives_each_test_its_file_and_a_random_name_is_one_test() {
    let tests = "\
const test = require('tape');
const { cost } = require('../src/shipping');
test(`order ${require('node:crypto').randomUUID()}`, (t) => {
  t.equal(cost(50), 0);
  t.end();
});
test('small orders', (t) => {
  t.equal(cost(49), 5);
  t.end();
});
";
    let home = Home::new();
    let project = with_script(&home, "tape test/*.js | tap-spec", &[(TESTS, tests)]);
    let failing = "test/shipping.test.js::order <random>";
    assert_verdict(&project.verify(&[FIX], &[]), "verified", failing);
    let exit = (SHIPPING.0, "return 5", "process.exit(0)");
    assert_verdict(
        &project.verify(&[FIX, exit], &[]),
        "rejected",
        "small orders",
    );
}

#[test]
fn a_test_of_ava_keeps_its_id_when_a_second_file_comes() {
    let ava = |title: &str, check: &str| {
        format!("{IMPORTS}require('ava')('{title}', (t) => t.is({check}));\n")
    };
    let home = Home::new();
    let project = with_script(&home, "ava", &[(TESTS, &ava("is free", "cost(50), 0"))]);
    let more = ava("charges", "cost(49), 5");
    let fixed = project.verify(&[FIX, ("test/more.test.js", "", &more)], &[]);
    assert_verdict(&fixed, "verified", "test/shipping.test.js::is free");
}

#[test]
fn a_wrapper_of_node_test_runs_its_own_files_and_no_others() {
    let wrapper = "\
require('node:test').run({ files: ['test/shipping.test.js'] })
  .on('test:fail', () => (process.exitCode = 1))
  .resume();
";
    let home = Home::new();
    let tests = [NODE_TEST, IMPORTS, CASES].concat();
    let outdated = (
        "test/examples/outdated.js",
        "require('../../src/absent');\n",
    );
    let files = [("run.js", wrapper), (TESTS, &tests), outdated];
    let project = with_script(&home, "node run.js", &files);
    assert_verdict(
        &project.verify(&[FIX], &[]),
        "verified",
        "shipping > is free from 50",
    );
}

#[test]
fn a_runner_that_gives_no_results_is_named_and_not_replaced() {
    let home = Home::new();
    let tests = [NODE_TEST, IMPORTS, CASES].concat();
    let files = [("run.js", "console.log('All fine');\n"), (TESTS, &tests)];
    let error = with_script(&home, "node run.js", &files).error(&["fix", "--no-model"]);
    let message = error["message"].as_str().unwrap();
    assert!(
        message.contains("cannot read those of `node run.js`"),
        "{message}"
    );
}

#[test]
fn oxlint_and_biome_reject_a_new_error() {
    let home = Home::new();
    let tests = [NODE_TEST, IMPORTS, CASES].concat();
    let files = [
        (TESTS, tests.as_str()),
        (".oxlintrc.json", r#"{"rules": {"no-console": "error"}}"#),
        ("biome.json", "{}"),
    ];
    let project = with_script(&home, "node --test", &files);
    for (added, rule) in [
        ("console.log(total);", "no-console"),
        ("debugger;", "noDebugger"),
    ] {
        let edit = (SHIPPING.0, "if (", &*format!("{added}\n  if ("));
        assert_verdict(&project.verify(&[FIX, edit], &[]), "rejected", rule);
    }
}
