//! In every ecosystem, a total is wrong in `checkout` because of a fee in `rates`: orders from 50 on
//! pay 1, and should ship free. No stack holds the cause.

use serde_json::Value;

use super::{go, java, javascript};
use crate::support::{Home, Project, assert_verdict};

/// The suspects of a project whose checkout stays as it was.
pub(super) fn suspects(project: &Project<'_>) -> Vec<Value> {
    let status = || project.git(&["status", "--porcelain", "--ignored"]);
    let before = status();
    // Coverage gets a quarter of the budget, and the usual one is too short for Gradle on a busy machine.
    let found = project.json(&["locate", "--budget", "3600"]);
    assert_eq!(status(), before);
    found["suspects"].as_array().unwrap().clone()
}

/// Checks that `file` is among the first five, for a reason that only coverage gives.
#[track_caller]
pub(super) fn assert_covered(suspects: &[Value], file: &str, passing: &str) {
    let suspect = suspects.iter().take(5).find(|it| it["file"] == file);
    let reasons = suspect.map_or_else(String::new, |it| it["reasons"].to_string());
    let is_covered = reasons.contains("1 failing test") && reasons.contains(passing);
    assert!(is_covered, "{file}, {passing}: {:#}", Value::from(suspects));
}

/// One test fails and one passes. Both run `symptom`, and only the first runs the faulty line.
#[track_caller]
fn assert_located(project: &Project<'_>, cause: &str, symptom: &str) {
    let suspects = suspects(project);
    assert_covered(&suspects, cause, "no passing test");
    assert_covered(&suspects, symptom, "1 passing test");
}

#[test]
fn python() {
    let home = Home::new();
    let rates = "def fee(goods):\n    if goods >= 50:\n        return 1\n    return 5\n";
    let checkout = "from rates import fee\n\ndef total(goods):\n    return goods + fee(goods)\n";
    let tests = "from checkout import total\n
def test_small():\n    assert total(49) == 54\n
def test_large():\n    assert total(50) == 50\n";
    let files = [
        ("rates.py", rates),
        ("checkout.py", checkout),
        ("test_checkout.py", tests),
    ];
    assert_located(&home.project("shop", &files), "rates.py", "checkout.py");
}

#[test]
fn go_with_a_row_of_a_table_that_panics() {
    let home = Home::new();
    let rates = "package rates\n
func Fee(goods int) int {\n\tif goods >= 50 {\n\t\treturn 1\n\t}\n\treturn 5\n}\n";
    let checkout = "package shop\n\nimport \"example.com/shop/rates\"\n
func Total(goods int) int {\n\treturn goods + rates.Fee(goods)\n}\n";
    let tests = r#"package shop

import "testing"

func TestTotal(t *testing.T) {
	for _, row := range [][2]int{{50, 50}, {49, 54}} {
		t.Run("an order (any)", func(t *testing.T) {
			if Total(row[0]) != row[1] {
				panic("wrong total")
			}
		})
	}
}
"#;
    let files = [
        ("rates/rates.go", rates),
        ("shop.go", checkout),
        ("shop_test.go", tests),
    ];
    assert_located(&go::shop(&home, &files), "rates/rates.go", "shop.go");
}

#[test]
fn rust_leaves_nothing_instrumented_in_the_build_cache() {
    let manifest = "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\
                    [lib]\ndoctest = false\ntest = false\n";
    let rates = "pub fn fee(goods: u32) -> u32 {\n    if goods >= 50 {\n        return 1;\n    }\n    5\n}\n";
    let checkout =
        "mod rates;\n\npub fn total(goods: u32) -> u32 {\n    goods + rates::fee(goods)\n}\n";
    let tests = "#[test]\nfn small() {\n    assert_eq!(shop::total(49), 54);\n}\n
#[test]\nfn large() {\n    assert_eq!(shop::total(50), 50);\n}\n";
    let files = [
        ("Cargo.toml", manifest),
        ("src/rates.rs", rates),
        ("src/lib.rs", checkout),
        ("tests/checkout.rs", tests),
    ];
    for isolation in ["overlay", "copy", "none"] {
        let home = Home::new();
        home.settings(&format!("[sandbox]\nisolation = \"{isolation}\"\n"));
        let project = home.repository("shop", &files);
        assert_located(&project, "src/rates.rs", "src/lib.rs");

        let libraries = |filter: &str| {
            let find = format!("find ../data/cache/*/work/*/cache -name 'libshop*.rlib' {filter}");
            project.succeed("sh", &["-c", &find]).lines().count()
        };
        assert_eq!(libraries(""), 1, "{isolation}");
        assert_eq!(
            libraries(r"-exec grep -q __llvm_prf {} \; -print"),
            0,
            "{isolation}"
        );
    }
}

#[test]
fn java_with_maven() {
    let home = Home::new();
    let rates = "package shop;\n\nclass Rates {
    Rates() { this(0); }
    Rates(int unused) { super(); }
    static int fee(int goods) {
        if (goods >= 50)\n            return 1;\n        return 5;\n    }\n}\n";
    let checkout = "package shop;\n\nclass Shipping {\n    static int total(int goods) {
        return goods + Rates.fee(goods);\n    }\n}\n";
    let tests = "package shop;\n
import static org.junit.Assert.assertEquals;\n
public class ShippingTest {
    @org.junit.Test public void small() { assertEquals(54, Shipping.total(49)); }
    @org.junit.Test public void large() { assertEquals(50, Shipping.total(50)); }\n}\n";
    let cause = "src/main/java/shop/Rates.java";
    let files = [
        (cause, rates),
        (java::SHIPPING, checkout),
        (java::SHIPPING_TEST, tests),
    ];
    assert_located(&java::shop(&home, &files), cause, java::SHIPPING);
}

/// Written so that a probe in the wrong place would change what it does, or break it.
const RATES: &str = "function fee(goods) {
  'use strict'
  if ((function () { return this })()) throw new Error('not strict')
  rows: for (const row of [1]) continue rows
  if (goods < 50) return 5 // flat
  else
    return 1
}\n";
const TOTAL: &str = "const total = (goods) =>\n  goods + fee(goods)\n";
const CASES: &str = "describe('total', () => {
  it('adds the fee', async () => assert.equal(total(await 49), 54));
  it('ships free', async () => assert.equal(total(await 50), 50));
});\n";

const NODE_TEST: &str = "const { describe, it } = require('node:test');\n";

fn scripted_shop<'a>(home: &'a Home, script: &str, imports: &str) -> Project<'a> {
    let manifest = serde_json::json!({ "scripts": { "test": script } }).to_string();
    let rates = format!("{RATES}exports.fee = fee\n");
    let checkout = format!("const {{ fee }} = require('./rates')\n{TOTAL}exports.total = total\n");
    let tests = format!(
        "{imports}const assert = require('node:assert');\nconst {{ total }} = require('../checkout');\n{CASES}"
    );
    let files = [
        ("rates.js", &*rates),
        ("checkout.js", &checkout),
        ("test/total.test.js", &tests),
    ];
    javascript::installed(home, &manifest, &files)
}

fn locates_with(script: &str, imports: &str) {
    let home = Home::new();
    let project = scripted_shop(&home, script, imports);
    assert_located(&project, "rates.js", "checkout.js");
}

#[test]
fn javascript_with_node_test() {
    locates_with("node --test", NODE_TEST);
}

#[test]
fn javascript_with_jest_and_options_of_its_own() {
    locates_with("NODE_OPTIONS=--no-warnings jest", "");
}

#[test]
fn javascript_with_mocha() {
    locates_with("mocha", "");
}

#[test]
fn typescript_with_vitest() {
    let home = Home::new();
    let typed = |code: &str| code.replacen("(goods)", "(goods: number): number", 1);
    let rates = format!("export {}", typed(RATES));
    let checkout = format!("import {{ fee }} from './rates'\nexport {}", typed(TOTAL));
    let tests = format!(
        "import {{ assert, describe, it }} from 'vitest';\nimport {{ total }} from './checkout';\n{CASES}"
    );
    let files = [
        ("rates.ts", &*rates),
        ("checkout.ts", &checkout),
        ("total.test.ts", &tests),
    ];
    let project = javascript::installed(&home, r#"{"scripts": {"test": "vitest"}}"#, &files);
    assert_located(&project, "rates.ts", "checkout.ts");
}

#[test]
fn no_probe_is_left_for_a_proof_where_there_is_no_overlay() {
    let home = Home::new();
    home.settings("[sandbox]\nisolation = \"copy\"\n");
    let project = scripted_shop(&home, "node --test", NODE_TEST);
    let fails_with_probes = "require('node:test').it('is as written', () => {
  require('node:assert').doesNotMatch(String(require('../checkout').total), /darner/);
});\n";
    project.write("test/source.test.js", fails_with_probes);
    project.commit("Test the source");
    assert_located(&project, "rates.js", "checkout.js");
    let fixed = project.verify(&[("rates.js", "return 1", "return 0")], &[]);
    assert_verdict(&fixed, "verified", "");
}
