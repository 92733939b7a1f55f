//! A revert is tested for what else it breaks.

use super::{commits, refused};
use crate::shop::{FIX, assert_says, id, quick_shop};
use crate::support::{Home, assert_error, assert_verdict};

#[test]
fn a_revert_that_breaks_later_work_is_refused_with_its_name_unless_the_user_insists() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let helper = "def is_free(total):\n    return total >= FREE_FROM\n\n\ndef shipping_cost(total):\n    if is_free(total):";
    let old = "def shipping_cost(total):\n    if total > FREE_FROM:";
    let patch = project.verify(&[("shipping.py", old, helper)], &[]);
    let id = id(&patch);
    project.json(&["accept", id]);
    let test = "import unittest, shipping\n\nclass Banner(unittest.TestCase):\n    def test_banner(self):\n        self.assertTrue(shipping.is_free(60))\n";
    project.write("test_banner.py", test);
    project.commit("Show a banner");

    let error = refused(&project, &["revert", id]);
    assert_eq!(error["code"], "unsafe_revert");
    assert_says(&error, "test_banner");
    assert!(!error.to_string().contains("test_threshold"), "{error}");

    project.write("darner.toml", "test = [\n");
    project.commit("Break the settings");
    assert_error(
        &refused(&project, &["revert", id]),
        "unsafe_revert",
        "override",
    );
    assert_eq!(
        project.json(&["revert", id, "--override"])["decision"],
        "reverted"
    );
    assert_eq!(commits(&project), "5");
}

#[test]
fn a_revert_that_breaks_the_build_of_another_go_package_is_refused() {
    let home = Home::new();
    let test = "package sum\n\nimport \"testing\"\n\nfunc TestTotal(t *testing.T) {\n\tif Total(2, 3) != 5 {\n\t\tt.Fatal(\"wrong\")\n\t}\n}\n";
    let project = home.repository(
        "sum",
        &[
            ("go.mod", "module sum\n\ngo 1.19\n"),
            (
                "sum.go",
                "package sum\n\nfunc Total(a, b int) int { return a - b }\n",
            ),
            ("sum_test.go", test),
        ],
    );
    let helper = "return Add(a, b) }\n\nfunc Add(a, b int) int { return a + b }";
    let patch = project.verify(&[("sum.go", "return a - b }", helper)], &[]);
    assert_verdict(&patch, "verified", "");
    project.json(&["accept", id(&patch)]);
    let cart =
        "package cart\n\nimport \"sum\"\n\nfunc Double(a int) int { return sum.Add(a, a) }\n";
    project.write("cart/cart.go", cart);
    project.commit("Add the cart");
    assert_says(&refused(&project, &["revert", id(&patch)]), "cart/cart.go");
}

#[test]
fn after_a_revert_another_version_of_the_patch_has_low_confidence() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let needless = ("shipping.py", "FLAT_RATE = 5", "FLAT_RATE = int(5)");
    let whole = project.verify(&[FIX, needless], &[]);
    let smaller = whole["proof"]["strength"]["smaller"].as_str().unwrap();
    let level = || project.json(&["show", smaller])["confidence"]["level"].take();
    assert_ne!(level(), "low");
    project.json(&["accept", id(&whole)]);
    project.json(&["revert", id(&whole)]);
    assert_eq!(level(), "low");
}
