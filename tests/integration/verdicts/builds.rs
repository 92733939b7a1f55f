//! What the test command does not build must still build and parse.

use crate::ecosystems::{go, rust};
use crate::shop::{FIX, quick_shop};
use crate::support::{Home, answer, assert_cause, assert_verdict};

#[test]
fn every_changed_file_with_a_grammar_still_parses() {
    let home = Home::new();
    let files = [
        ("static/app.js", "function show(x) {\n  return x + 1;\n}\n"),
        ("deploy.yml", "ports: [80]\n"),
    ];
    let project = quick_shop(&home, "shop", &files);
    let script = project.verify(&[FIX, ("static/app.js", "+ 1", "+ (1")], &[]);
    assert_verdict(&script, "rejected", "static/app.js:2");
    let settings = project.verify(&[FIX, ("deploy.yml", "]", "")], &[]);
    assert_cause(&settings, "does_not_parse", "deploy.yml");
    let fixture = project.verify(&[FIX, ("tests/fixtures/broken.json", "", "{")], &[]);
    assert_verdict(&fixture, "verified", "threshold");
}

#[test]
fn code_behind_a_cargo_feature_is_built() {
    let home = Home::new();
    let manifest = format!("{}\n[features]\nreport = []\n", rust::MANIFEST);
    let gated = "\npub fn fee() -> u32 {\n    5\n}\n\n#[cfg(feature = \"report\")]\npub fn report() -> u32 {\n    fee()\n}\n";
    let files = [
        ("Cargo.toml", manifest.as_str()),
        ("src/lib.rs", &(rust::SHOP.to_owned() + gated)),
    ];
    let renamed = ("src/lib.rs", "fn fee", "fn rate");
    let candidate = rust::shop(&home, &files).verify(&[rust::MEND, renamed], &[]);
    assert_cause(&candidate, "does_not_build", "`--features=report`");
}

#[test]
fn the_users_own_strictness_holds_in_the_sandbox() {
    let home = Home::new();
    let project = rust::shop(&home, &[]);
    let patch = project.patch(&[
        rust::MEND,
        ("src/lib.rs", "    5\n", "    let unused = 1;\n    5\n"),
    ]);
    let mut verify = project.darner_command(&["verify", "--patch", &patch]);
    let candidate = answer(verify.env("RUSTFLAGS", "--deny warnings"), &[1]);
    assert_verdict(&candidate, "rejected", "unused variable");
}

#[test]
fn code_behind_a_go_build_tag_is_built() {
    let home = Home::new();
    let files = [
        ("fee.go", "package shop\n\nfunc Fee() int { return 5 }\n"),
        (
            "report.go",
            "//go:build report\n\npackage shop\n\nfunc Report() int { return Fee() }\n",
        ),
    ];
    let candidate = go::shop(&home, &files).verify(&[go::MEND, ("fee.go", "Fee", "Rate")], &[]);
    assert_cause(&candidate, "does_not_build", "`-tags=report`");
}
