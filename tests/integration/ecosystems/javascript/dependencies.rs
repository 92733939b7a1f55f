use super::{CASES, FIX, IMPORTS, NODE_TEST, SHIPPING, installed, repository};
use crate::support::{Home, Project, assert_verdict};

/// `shipping` is built into `dist`, from where `cart` imports it. `cart` also needs a package from
/// the registry.
fn workspace<'a>(home: &'a Home, manager: &str, link: &str) -> Project<'a> {
    let root = format!(
        r#"{{"private": true, "packageManager": "{manager}", "workspaces": ["packages/*"],
            "scripts": {{"test": "npm test --workspaces"}}}}"#
    );
    let shipping = r#"{"name": "shipping", "version": "1.0.0", "main": "dist/shipping.js",
        "scripts": {"build": "cp -R src dist", "test": "node --test"}}"#;
    let cart = format!(
        r#"{{"name": "cart", "version": "1.0.0", "scripts": {{"test": "node --test"}},
            "dependencies": {{"shipping": "{link}", "is-number": "7.0.0"}}}}"#
    );
    let cart_tests = "const isNumber = require('is-number');\n\
        it('ships for a price', () => require('assert')(isNumber(require('shipping').cost(1))));\n";
    let label = r#"{"name": "label", "version": "1.0.0", "scripts": {"test": "node --test"}}"#;
    let files = [
        ("pnpm-workspace.yaml", "packages:\n  - 'packages/*' # all\n"),
        ("darner.toml", "whole_suite_under = 0\n"),
        ("packages/shipping/package.json", shipping),
        ("packages/shipping/src/shipping.js", SHIPPING.1),
        (
            "packages/shipping/test/a.js",
            &[NODE_TEST, IMPORTS, CASES].concat(),
        ),
        ("packages/cart/package.json", &cart),
        ("packages/cart/test/a.js", &[NODE_TEST, cart_tests].concat()),
        ("packages/label/package.json", label),
        (
            "packages/label/test/a.js",
            &[NODE_TEST, "it('prints', () => {});\n"].concat(),
        ),
    ];
    repository(home, &root, &files)
}

fn prepares_and_guards_dependents(manager: &str, link: &str, isolation: &str) {
    let home = Home::new();
    home.settings(&format!("[sandbox]\nisolation = \"{isolation}\"\n"));
    let project = workspace(&home, manager, link);
    project.darner(&["prepare"]);
    assert_eq!(project.git(&["status", "--porcelain", "--ignored"]), "");

    let source = "packages/shipping/src/shipping.js";
    let fix = (source, FIX.1, FIX.2);
    let fixed = project.verify(&[fix], &[]);
    assert_verdict(
        &fixed,
        "verified",
        "packages/shipping/test/a.js::shipping > is free",
    );
    let narrowed = "3 tests pass in the changed modules and all that depend on them";
    assert!(fixed.to_string().contains(narrowed), "{fixed:#}");

    let breaks_cart = (source, "return 5", "return total > 1 ? 5 : null");
    let broken = project.verify(&[fix, breaks_cart], &[]);
    assert_verdict(
        &broken,
        "rejected",
        "packages/cart/test/a.js::ships for a price",
    );
}

#[test]
fn npm_prepares_a_workspace() {
    prepares_and_guards_dependents("npm@10.9.0", "*", "overlay");
}

/// macOS lays a workspace out in the same way.
#[test]
fn without_mounts_a_member_imports_the_patched_code_of_another() {
    prepares_and_guards_dependents("npm@10.9.0", "*", "none");
}

#[test]
fn pnpm_prepares_a_workspace() {
    prepares_and_guards_dependents("pnpm@10.18.0", "workspace:*", "copy");
}

#[test]
fn yarn_prepares_a_workspace() {
    prepares_and_guards_dependents("yarn@4.9.2", "workspace:*", "overlay");
}

#[test]
fn a_missing_runner_points_to_prepare() {
    let home = Home::new();
    let project = repository(&home, r#"{"scripts": {"test": "jest"}}"#, &[SHIPPING]);
    let error = project.error(&["fix", "--no-model"]).to_string();
    assert!(
        error.contains("need jest") && error.contains("darner prepare"),
        "{error}"
    );
}

#[test]
fn a_version_that_differs_from_the_lock_file_is_noted() {
    let home = Home::new();
    let manifest = r#"{"scripts": {"test": "mocha"}, "devDependencies": {"mocha": "*"}}"#;
    let lock = "mocha@*:\n  version \"1.0.0\"\n";
    let project = installed(&home, manifest, &[SHIPPING, ("yarn.lock", lock)]);
    let detected = project.json(&["add"]).to_string();
    assert!(
        detected.contains("differ from yarn.lock: mocha 11."),
        "{detected}"
    );
}
