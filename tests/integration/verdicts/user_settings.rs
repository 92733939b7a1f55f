//! The tests run with the settings that the user's own run has.

use serde_json::Value;

use super::{CART_FIX, cart, node_test};
use crate::ecosystems::{go, rust};
use crate::shop::{FIX, quick_shop, shop};
use crate::support::{Edit, Home, Project, answer, assert_verdict};

fn verify_with(project: &Project<'_>, (name, value): (&str, &str), edits: &[Edit<'_>]) -> Value {
    let mut command = project.darner_command(&["verify", "--patch", &project.patch(edits)]);
    answer(command.env(name, value), &[0, 1])
}

#[test]
fn node_gets_the_users_options_and_is_not_told_that_it_runs_in_ci() {
    let home = Home::new();
    let local = node_test("if (!process.env.CI) assert.equal(cart.count([2, 2]), 2)");
    let project = cart(&home, "node --test", &[("test/count.test.js", &local)]);
    let harm = ("src/cart.js", "prices.length", "new Set(prices).size");
    assert_verdict(
        &project.verify(&[CART_FIX, harm], &[]),
        "rejected",
        "count.test.js",
    );

    let old = (
        "src/cart.js",
        "exports.count",
        "process.emitWarning('old way', 'DeprecationWarning');\nexports.count",
    );
    let strict = (
        "NODE_OPTIONS",
        "--require /opt/editor/absent.js --throw-deprecation",
    );
    assert_verdict(
        &verify_with(&project, strict, &[CART_FIX, old]),
        "rejected",
        "",
    );
    assert_verdict(&verify_with(&project, strict, &[CART_FIX]), "verified", "");
}

#[test]
fn pytest_gets_the_users_options() {
    let home = Home::new();
    let warns = (
        "shipping.py",
        "return FLAT",
        "__import__('warnings').warn('old rate')\n    return FLAT",
    );
    let candidate = verify_with(
        &shop(&home, &[]),
        ("PYTEST_ADDOPTS", "-W error"),
        &[FIX, warns],
    );
    assert_verdict(&candidate, "rejected", "old rate");
}

#[test]
fn a_patch_that_reads_a_variable_which_the_sandbox_lacks_is_unproven() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let reads = (
        "shipping.py",
        "FLAT_RATE = 5",
        "import os\nFLAT_RATE = int(os.getenv('SHOP_RATE', 5))",
    );
    let candidate = verify_with(&project, ("SHOP_RATE", "7"), &[FIX, reads]);
    assert_verdict(&candidate, "unproven", "darner allow --env SHOP_RATE");
}

#[test]
fn go_gets_the_users_flags() {
    let home = Home::new();
    let project = go::shop(
        &home,
        &[("rate.go", "package shop\n\nvar rate = \"low\"\n")],
    );
    let harm = ("shop.go", "return 5", "return len(rate) + 2");
    let flags = ("GOFLAGS", "-v -ldflags=-X=example.com/shop.rate=high");
    assert_verdict(
        &verify_with(&project, flags, &[go::MEND, harm]),
        "rejected",
        "TestSmallOrdersPay",
    );
}

#[test]
fn cargo_gets_the_users_variables_and_a_secret_one_waits_for_consent() {
    let home = Home::new();
    let test = |variable| {
        format!(
            "#[test]\nfn large_orders() {{\n    let Ok(_) = std::env::var(\"{variable}\") else {{ return }};\n    assert_eq!(shop::shipping(900), 0);\n}}\n"
        )
    };
    let project = rust::shop(&home, &[("tests/large.rs", &test("SHOP_MODE"))]);
    let settings = "[env]\nSHOP_MODE = 'thorough'\nSHOP_TOKEN = { value = 'Zq8hunter2' }\n";
    let cargo_home = home.folder("cargo-home", &[("config.toml", settings)]).path;
    let harm = ("src/lib.rs", "total > 50", "(50..100).contains(&total)");
    let verify = || {
        verify_with(
            &project,
            ("CARGO_HOME", cargo_home.to_str().unwrap()),
            &[harm],
        )
    };
    assert_verdict(&verify(), "rejected", "large_orders");

    project.write("tests/large.rs", &test("SHOP_TOKEN"));
    project.commit("Ask for a token");
    assert_verdict(&verify(), "unproven", "darner allow --env SHOP_TOKEN");
    project.darner(&["allow", "--env", "SHOP_TOKEN"]);
    assert_verdict(&verify(), "rejected", "large_orders");
}
