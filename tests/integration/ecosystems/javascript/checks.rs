use super::{CASES, IMPORTS, NODE_TEST, SHIPPING, installed};
use crate::support::{Home, assert_cause, assert_verdict};

#[test]
fn typescript_is_compiled_from_the_patch_and_a_type_error_rejects_it() {
    let home = Home::new();
    let manifest = r#"{"scripts": {"pretest": "tsc", "test": "node --test"}}"#;
    let settings = r#"{
        "compilerOptions": {"outDir": "dist", "types": [], "lib": ["es5"], "skipLibCheck": true},
        "include": ["src"]
    }"#;
    let source = "export const cost = (total: number): number => (total > 50 ? 0 : 5);\n";
    let tests = [NODE_TEST, &IMPORTS.replace("src", "dist"), CASES].concat();
    let files = [
        ("tsconfig.json", settings),
        ("src/shipping.ts", source),
        ("test/shipping.test.js", &tests),
    ];
    let project = installed(&home, manifest, &files);
    // The user's own build output passes the tests, and must not be what runs.
    project.write("dist/shipping.js", &SHIPPING.1.replace("> 50", ">= 50"));

    let fix = ("src/shipping.ts", "> 50", ">= 50");
    assert_verdict(&project.verify(&[fix], &[]), "verified", "is free from 50");
    let mistyped = project.verify(&[fix, ("src/shipping.ts", "): number", "): string")], &[]);
    assert_verdict(&mistyped, "rejected", "src/shipping.ts:1: TS2322");
}

#[test]
fn eslints_own_fix_is_narrowed_to_one_alert() {
    let home = Home::new();
    let manifest = r#"{"scripts": {"lint": "eslint src", "test": "node --test"}}"#;
    let source = SHIPPING.1.replace("> 50", ">= 50")
        + "let one = 1;\nlet two = 2;\nexports.both = [one, two];\n";
    let tests = [NODE_TEST, IMPORTS, CASES].concat();
    let rules = "module.exports = [{ rules: { 'prefer-const': 'error' } }];\n";
    let files = [
        (SHIPPING.0, source.as_str()),
        ("test/shipping.test.js", &tests),
        ("eslint.config.js", rules),
    ];
    let report = installed(&home, manifest, &files).json(&[
        "fix",
        "--alerts",
        "--no-model",
        "--budget",
        "600",
    ]);
    let best = &report["defects"][0]["candidates"][0];
    assert_verdict(best, "verified", "eslint");
    assert_eq!(
        (
            best["source"].as_str(),
            best["diff"].as_str().unwrap().matches("+const ").count()
        ),
        (Some("tool"), 1)
    );
}

#[test]
fn an_eslint_alert_must_be_mended_and_not_silenced() {
    let home = Home::new();
    let manifest = r#"{"scripts": {"lint": "eslint --fix --cache src", "test": "node --test"}}"#;
    let source = SHIPPING.1.replace("> 50", "== 50");
    let tests = [NODE_TEST, IMPORTS, CASES].concat();
    let files = [
        (SHIPPING.0, source.as_str()),
        ("test/shipping.test.js", &tests),
        (
            "eslint.config.js",
            "module.exports = [{ rules: { eqeqeq: 'error' } }];\n",
        ),
    ];
    let project = installed(&home, manifest, &files);
    let fix = (SHIPPING.0, "== 50", "=== 50");
    assert_verdict(&project.verify(&[fix], &[]), "verified", "eslint");

    let silence = (SHIPPING.0, "return 0;", "return 0; // eslint-disable-line");
    assert_cause(&project.verify(&[silence], &[]), "alert_suppressed", "");
    let broken = project.verify(&[fix, ("eslint.config.js", "eqeqeq", "absent")], &[]);
    assert_verdict(&broken, "rejected", "Could not find \"absent\"");
}
