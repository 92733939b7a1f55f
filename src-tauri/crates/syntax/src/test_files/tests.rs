use darner_domain::MemoryTree;

use super::*;
use UsedBy::{Product, Tests, Unknown};

const SHOP: (&str, &str) = ("shop.py", "def total(items):\n    return sum(items)\n");

#[track_caller]
fn assert_used(files: &[(&str, &str)], collected: &[&str], expected: &[(&str, UsedBy)]) {
    let collected = collected.iter().map(|it| (*it).to_owned()).collect();
    let tests = TestFiles::of(&MemoryTree::of(files), &collected);
    for (path, user) in expected {
        assert_eq!(tests.used_by(path), *user, "{path}");
    }
}

#[test]
fn a_collected_file_is_a_test_whatever_its_name() {
    let files = [
        SHOP,
        ("verify.py", "from shop import total\n\ndef check(): ...\n"),
    ];
    assert_used(&files, &[], &[("verify.py", Product)]);
    assert_used(
        &files,
        &["verify.py"],
        &[("verify.py", Tests), (SHOP.0, Product)],
    );
}

#[test]
fn data_belongs_to_the_code_that_names_it_most_exactly() {
    let product = r#"
def load(language):
    return open("data/rates.json"), open(f"locales/{language}.po"), open("config.json")

def cases():
    return {"cases": 1}
"#;
    let test = r#"
from shop import load
EXPECTED = open("data/total.txt"), open("data/rates.json"), Path("samples") / "config.json"
CASES = glob("cases/*.txt"), open("golden/" + name), run("shop --out=out/report.csv")
"#;
    assert_used(
        &[("shop.py", product), ("test_shop.py", test)],
        &[],
        &[
            ("data/total.txt", Tests),
            ("samples/config.json", Tests),
            ("cases/a.txt", Tests),
            ("golden/deep/a.html", Tests),
            ("out/report.csv", Tests),
            ("test_shop/test_total.yml", Tests),
            ("data/rates.json", Product),
            ("config.json", Product),
            ("locales/de.po", Product),
            ("src/main/resources/application.properties", Product),
            ("migrations/0001.sql", Product),
            ("README.md", Product),
            ("go.mod", Product),
            (".coveragerc", Unknown),
            ("Makefile", Unknown),
        ],
    );
}

#[test]
fn a_golden_file_can_be_code_or_prose() {
    let test = "import shop\nopen('site.css'), glob('expected/*.c'), glob('golden/*.js'), glob('pages/*.md'), run('tool.sh')\n";
    let files = [
        SHOP,
        ("test_shop.py", test),
        ("site.css", "a {}"),
        ("expected/main.c", "int main() {}"),
        ("golden/out.js", "function f() {}"),
        ("tool.sh", "echo"),
    ];
    assert_used(
        &files,
        &[],
        &[
            ("site.css", Tests),
            ("expected/main.c", Tests),
            ("golden/out.js", Tests),
            ("pages/total.md", Unknown),
            ("tool.sh", Product),
        ],
    );
}

#[test]
fn inline_tests_name_their_own_data_and_modules() {
    let library = r#"
mod cart;
pub const RATES: &str = include_str!("rates.txt");

#[cfg(test)]
mod checks;

#[test]
fn total() {
    use cart::total;
    assert_eq!(total(), include_str!("total.txt"));
}
"#;
    let files = [
        ("src/lib.rs", library),
        ("src/cart.rs", "pub fn total() {}\n"),
        ("src/checks.rs", "fn expected() -> u8 { 31 }\n"),
    ];
    assert_used(
        &files,
        &[],
        &[
            ("src/total.txt", Tests),
            ("src/checks.rs", Tests),
            ("src/rates.txt", Product),
            ("src/cart.rs", Product),
            ("src/lib.rs", Product),
        ],
    );
}

#[test]
fn a_helper_looks_like_one_and_only_tests_use_it() {
    let test = "import shop, numbers, helpers, asserts, prices, report, limits\n";
    let files = [
        ("shop.py", "from prices import FEE\n\ndef total(): ...\n"),
        ("test_all.py", test),
        ("numbers.py", "TOTAL = 31\n"),
        ("helpers.py", "def total():\n    return 31\n"),
        ("asserts.py", "import pytest\n\ndef same(a, b): ...\n"),
        ("prices.py", "FEE = 1\n"),
        ("report.py", "def render(): ...\n"),
        ("limits.py", "MOST = 3\n"),
        ("test_limits.py", "import limits\n"),
        ("run-tests.sh", "pytest\n"),
    ];
    let (helpers, product) = (
        ["numbers.py", "helpers.py", "asserts.py", "run-tests.sh"].map(|it| (it, Tests)),
        ["shop.py", "prices.py", "report.py", "limits.py"].map(|it| (it, Product)),
    );
    assert_used(&files, &[], &[helpers, product].concat());
}

#[test]
fn helpers_are_found_in_a_folder_of_tests_and_in_a_go_package() {
    let files = [
        ("src/cart.js", "exports.total = () => 1;\n"),
        (
            "qa/all.js",
            "require('../src/cart'); require('./common');\n",
        ),
        ("qa/common.js", "exports.sum = () => 31;\n"),
        (
            "cart/cart.go",
            "package cart\n\nfunc Total() int { return fee }\n",
        ),
        ("cart/fee.go", "package cart\n\nconst fee = 1\n"),
        ("cart/want.go", "package cart\n\nconst wantTotal = 31\n"),
        (
            "cart/cart_test.go",
            "package cart\n\nvar _ = Total() == wantTotal + fee\n",
        ),
    ];
    assert_used(
        &files,
        &["qa/all.js"],
        &[
            ("qa/common.js", Tests),
            ("cart/want.go", Tests),
            ("src/cart.js", Product),
            ("cart/fee.go", Product),
        ],
    );
}

#[test]
fn a_helper_with_tests_of_its_own_only_serves_the_other_tests() {
    let go = "package testutil\n\nfunc Same(a, b int) bool { return a == b }\n";
    let files = [
        ("shop/cart.py", "import lab.testing\n\ndef total(): ...\n"),
        ("shop/testkit.py", "def same(a, b): ...\n"),
        ("lab/testing.py", "import stubs\n\ndef assay(): ...\n"),
        ("stubs.py", "def stub(): ...\n"),
        ("testlib/cart.py", "def check(): ...\n"),
        (
            "tests/test_cart.py",
            "import shop.testkit, lab.testing, factories, stubs, testlib.cart\n",
        ),
        ("factories.py", "def cart(): ...\n"),
        ("tests/test_factories.py", "import factories\n"),
        ("tests/cart.test.js", "require('../test-utils');\n"),
        ("cart/cart_test.go", "import \"shop/testutil\"\n"),
        ("tests/test_testkit.py", "import shop.testkit\n"),
        ("tests/test_testing.py", "import lab.testing\n"),
        ("test-utils/index.js", "exports.same = () => true;\n"),
        ("testutil/same.go", go),
        ("testutil/same_test.go", "package testutil\n"),
    ];
    let tests = TestFiles::of(&MemoryTree::of(&files), &BTreeSet::new());
    let of_test = |id: &str, file: Option<&str>| Failure {
        kind: darner_domain::FailureKind::TestFailure,
        test: Some(id.to_owned()),
        file: file.map(str::to_owned),
        ..Failure::default()
    };
    let other = of_test("tests/test_cart.py::test_total", None);
    let alert = Failure {
        kind: darner_domain::FailureKind::Finding,
        ..Failure::default()
    };
    for (path, failure, only_serves) in [
        ("shop/testkit.py", other.clone(), true),
        ("factories.py", other.clone(), true),
        ("test-utils/index.js", other.clone(), true),
        ("testutil/same.go", other.clone(), true),
        ("shop/cart.py", other.clone(), false),
        ("testlib/cart.py", other.clone(), true),
        // The product uses these.
        ("stubs.py", other.clone(), false),
        ("lab/testing.py", other, false),
        ("shop/testkit.py", alert, false),
        (
            "shop/testkit.py",
            of_test("tests/test_testkit.py::test_same", None),
            false,
        ),
        (
            "testutil/same.go",
            of_test("shop/testutil::TestSame", Some("testutil/same_test.go")),
            false,
        ),
    ] {
        assert_eq!(tests.only_serves(path, &[failure]), only_serves, "{path}");
    }
}

#[test]
fn a_patch_decides_only_about_the_files_that_it_adds() {
    let test = (
        "test_shop.py",
        "import shop\nopen('total.txt'), open('tax.txt')\n",
    );
    let base = TestFiles::of(&MemoryTree::of(&[SHOP, test]), &BTreeSet::new());
    let naming = "def total():\n    return open('total.txt'), open('tax.txt'), open('fee.txt')\n";
    let patched = MemoryTree::of(&[("shop.py", naming), test]);
    let files = base.with_new_files(&patched, &["tax.txt".to_owned(), "fee.txt".to_owned()]);
    assert!(files.holds("total.txt") && files.holds("tax.txt"));
    assert_eq!(files.used_by("fee.txt"), Product);
}
