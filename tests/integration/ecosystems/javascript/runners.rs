use super::{CASES, FIX, IMPORTS, NODE_TEST, SHIPPING, installed, repository};
use crate::support::{Home, assert_cause, assert_verdict, check};

const TESTS: &str = "test/shipping.test.js";
const FAILING: &str = "test/shipping.test.js::shipping > is free from 50";

#[test]
fn smoke_node_test_tells_a_fix_from_bad_patches() {
    let home = Home::new();
    let tests = [NODE_TEST, IMPORTS, CASES].concat();
    let manifest = r#"{"scripts": {"test": "node --test --test-reporter dot"}}"#;
    let project = repository(&home, manifest, &[SHIPPING, (TESTS, &tests)]);
    assert_verdict(&project.verify(&[FIX], &[]), "verified", FAILING);

    let source = SHIPPING.0;
    let bad = [
        ((source, "> 50", "> 51"), "test_fails", "AssertionError"),
        (
            (source, "> 50", "> 0"),
            "test_fails",
            "charges small orders",
        ),
        (
            (source, "> 50", ">= 50 +"),
            "does_not_build",
            "src/shipping.js:2",
        ),
        (
            (source, "if (", "process.exit(0);\n  if ("),
            "test_missing",
            FAILING,
        ),
        (
            (TESTS, "it('is free", "it.skip('is free"),
            "test_skipped",
            FAILING,
        ),
        ((TESTS, "", ""), "test_missing", FAILING),
    ];
    for (edit, cause, named) in bad {
        assert_cause(&project.verify(&[edit], &[]), cause, named);
    }
}

#[test]
fn a_file_that_does_not_load_is_mended_only_when_all_its_tests_run() {
    let home = Home::new();
    let last = "it('waits', () => new Promise((done) => setTimeout(done, 50)));\n\
        it('takes any total', () => assert.equal(cost(-1), 5));\n";
    let tests = [NODE_TEST, IMPORTS, CASES, last].concat();
    let source = SHIPPING
        .1
        .replace("> 50", ">= 50")
        .replace("exports", "export");
    let project = repository(&home, "{}", &[(SHIPPING.0, &source), (TESTS, &tests)]);
    let mend = (SHIPPING.0, "export.", "exports.");
    assert_verdict(&project.verify(&[mend], &[]), "verified", "It builds");

    let exit = (
        SHIPPING.0,
        "return 5",
        "return total < 0 ? process.exit(0) : 5",
    );
    let early = project.verify(&[mend, exit], &[]);
    assert_verdict(&early, "unproven", "exited before its tests had run");
}

#[test]
fn mocha_runs_past_checks_that_fail_without_the_patch_too() {
    let home = Home::new();
    let manifest = r#"{"scripts": {
        "lint": "standard",
        "test": "npm run lint && nyc --check-coverage --lines 101 npm run test:unit",
        "test:unit": "cross-env SHOP=open mocha -R dot"
    }}"#;
    let last = "describe('shop', () => {\n  before(() => cost(1));\n  \
        it('is open', () => assert.equal(process.env.SHOP, 'open'));\n});\n";
    let tests = [IMPORTS, CASES, last].concat();
    let files = [
        SHIPPING,
        (TESTS, &tests),
        (".mocharc.json", r#"{"bail": true}"#),
    ];
    let project = installed(&home, manifest, &files);
    let fixed = project.verify(&[FIX], &[]);
    assert_verdict(&fixed, "verified", FAILING);
    let detail = check(&fixed, "no_regression")["detail"].as_str().unwrap();
    assert!(detail.starts_with("3 tests pass"), "{detail}");

    let breaks_hook = (SHIPPING.0, "return 5", "return total === 1 ? total.x.y : 5");
    let hook = project.verify(&[FIX, breaks_hook], &[]);
    assert_cause(&hook, "test_fails", "TypeError");
    let uncovered = (
        SHIPPING.0,
        "};",
        "};\nexports.unused = () => {\n  return 1;\n};",
    );
    let lower = project.verify(&[FIX, uncovered], &[]);
    assert_verdict(&lower, "unproven", "does not meet global threshold");
    let exit = project.verify(&[(SHIPPING.0, "if (", "process.exit(0);\n  if (")], &[]);
    assert_verdict(&exit, "rejected", "exited before its end");
}

#[test]
fn jest_runs_with_copy_isolation_and_writes_no_snapshot() {
    let home = Home::new();
    home.settings("[sandbox]\nisolation = \"copy\"\n");
    let manifest = r#"{"scripts": {"test": "jest --bail --coverage"}, "jest": {"transform": {}}}"#;
    let tests = [IMPORTS, CASES].concat();
    let project = installed(&home, manifest, &[SHIPPING, (TESTS, &tests)]);
    assert_verdict(&project.verify(&[FIX], &[]), "verified", FAILING);

    let snapshot = (
        TESTS,
        "assert.equal(cost(50), 0)",
        "expect(cost(50)).toMatchSnapshot()",
    );
    assert_cause(&project.verify(&[snapshot], &[]), "test_fails", "");
}

#[test]
fn vitest_runs_without_a_script_and_an_unhandled_error_is_no_pass() {
    let home = Home::new();
    let manifest = r#"{"type": "module", "devDependencies": {"vitest": "*"}}"#;
    let source = SHIPPING.1.replace("exports.cost", "export const cost");
    let imports = "import assert from 'node:assert/strict';\n\
        import { describe, it } from 'vitest';\n\
        import { cost } from '../src/shipping.js';\n";
    let tests = [imports, CASES].concat();
    // Vite compiles its settings into node_modules/.vite-temp.
    let settings = ("vitest.config.js", "export default {};\n");
    let files = [(SHIPPING.0, &*source), (TESTS, &tests), settings];
    let project = installed(&home, manifest, &files);
    home.settings("[sandbox]\nisolation = \"none\"\n");
    assert_verdict(&project.verify(&[FIX], &[]), "verified", FAILING);
    home.settings("");
    assert_verdict(&project.verify(&[FIX], &[]), "verified", FAILING);

    let stray = (
        SHIPPING.0,
        "if (",
        "Promise.reject(new Error('late'));\n  if (",
    );
    assert_verdict(
        &project.verify(&[FIX, stray], &[]),
        "rejected",
        "unhandled error",
    );
    let expect = (TESTS, "describe, it", "describe, expect, it");
    let snapshot = (
        TESTS,
        "assert.equal(cost(50), 0)",
        "expect(cost(50)).toMatchSnapshot()",
    );
    assert_verdict(
        &project.verify(&[expect, snapshot], &[]),
        "rejected",
        "no stored snapshot",
    );
}

#[test]
fn the_thresholds_of_istanbul_hold() {
    let home = Home::new();
    let manifest = r#"{"scripts": {
        "test": "istanbul cover _mocha --report lcovonly -- -R dot && istanbul check-coverage --functions 100"
    }}"#;
    let tests = [IMPORTS, CASES].concat();
    let project = installed(&home, manifest, &[SHIPPING, (TESTS, &tests)]);
    assert_verdict(&project.verify(&[FIX], &[]), "verified", FAILING);
    let uncovered = (SHIPPING.0, "};", "};\nexports.unused = function () {};");
    assert_verdict(
        &project.verify(&[FIX, uncovered], &[]),
        "rejected",
        "does not meet global threshold",
    );
}
