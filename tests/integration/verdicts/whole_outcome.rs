//! All that decides how the test command ends counts, also beside a test that fails anyway.

use super::{CART_FIX, cart, node_test};
use crate::ecosystems::{go, java};
use crate::shop::{FIX, assert_says, quick_shop, shop};
use crate::support::{Home, assert_cause, assert_verdict, check};

const UNRELATED: (&str, &str) = (
    "test_other.py",
    "import unittest\n\nclass Other(unittest.TestCase):\n    def test_other(self):\n        self.fail()\n",
);

#[test]
fn pytest_may_not_fail_after_its_last_test() {
    let home = Home::new();
    let leak_check = "\
import shipping

def pytest_sessionfinish(session):
    if hasattr(shipping, 'OPEN'):
        print('ERROR: a connection leaked')
        session.exitstatus = 1
";
    let project = shop(&home, &[("conftest.py", leak_check), UNRELATED]);
    assert_verdict(&project.verify(&[FIX], &[]), "verified", "threshold");
    let leak = ("shipping.py", "FLAT_RATE = 5", "FLAT_RATE = 5\nOPEN = 1");
    assert_verdict(
        &project.verify(&[FIX, leak], &[]),
        "rejected",
        "a connection leaked",
    );
    let no_check = ("conftest.py", "= 1", "= 0");
    assert_cause(&project.verify(&[FIX, leak, no_check], &[]), "masking", "");
}

#[test]
fn a_signal_at_exit_is_a_regression() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[UNRELATED]);
    let crash = "import atexit, os\natexit.register(os.abort)\nFLAT_RATE = 5";
    let candidate = project.verify(&[FIX, ("shipping.py", "FLAT_RATE = 5", crash)], &[]);
    assert_verdict(&candidate, "rejected", "signal 6");
}

#[test]
fn unittest_keeps_the_options_and_variables_of_its_command() {
    let home = Home::new();
    let command = (
        "darner.toml",
        "test = 'STRICT=1 python3 -W error -m unittest'\n",
    );
    let warns =
        "import os, warnings\nif os.getenv('STRICT'): warnings.warn('old rate')\nFLAT_RATE = 5";
    let project = quick_shop(&home, "shop", &[command]);
    let candidate = project.verify(&[FIX, ("shipping.py", "FLAT_RATE = 5", warns)], &[]);
    assert_verdict(&candidate, "rejected", "old rate");
}

#[test]
fn every_step_of_a_test_script_counts() {
    let home = Home::new();
    let lint = "! grep -Hn -e var -e TODO src/cart.js\n";
    let project = cart(&home, "node --test && sh lint.sh", &[("lint.sh", lint)]);
    let untidy = ("src/cart.js", "exports.count", "var count;\nexports.count");
    let candidate = project.verify(&[CART_FIX, untidy], &[]);
    assert_cause(&candidate, "command_fails", "`sh lint.sh`");
    let other_script = ("package.json", " && sh lint.sh", "");
    let candidate = project.verify(&[CART_FIX, untidy, other_script], &[]);
    assert_cause(&candidate, "blind_spot", "`npm test`");
    let excuse = ("package.json", " && sh lint.sh", " || true");
    assert_cause(&project.verify(&[excuse], &[]), "test_fails", "");

    project.edit(&[("src/cart.js", "length;", "length; // TODO")]);
    project.commit("Leave the lint red");
    let no_worse = project.verify(&[CART_FIX], &[]);
    assert_verdict(&no_worse, "verified", "holds");
    assert_says(&no_worse["proof"]["notes"], "as it does without the patch");
    assert_verdict(
        &project.verify(&[CART_FIX, untidy], &[]),
        "unproven",
        "var count",
    );

    project.edit(&[CART_FIX]);
    let summary = &project.json(&["fix", "--no-model"])["summary"];
    assert_says(
        summary,
        "1 test passed, but `sh lint.sh` exits with status 1",
    );
}

#[test]
fn a_late_rejection_is_not_hidden_by_a_failure_in_its_file() {
    let home = Home::new();
    let tests =
        node_test("assert.equal(cart.count([1]), 1)") + "test('other', () => assert.fail());\n";
    let project = cart(&home, "node --test", &[("test/count.test.js", &tests)]);
    let late = "(setTimeout(() => Promise.reject(new Error('late'))), prices.length)";
    let candidate = project.verify(&[CART_FIX, ("src/cart.js", "prices.length", late)], &[]);
    assert_verdict(&candidate, "rejected", "late");
}

#[test]
fn what_test_main_finds_is_not_hidden_by_a_failure_in_its_package() {
    let home = Home::new();
    let main = r#"package shop

import (
	"fmt"
	"os"
	"testing"
)

func TestOther(t *testing.T) { t.Fail() }

func TestMain(m *testing.M) {
	code := m.Run()
	if Open > 0 {
		fmt.Println("a connection leaked")
		code = 1
	}
	os.Exit(code)
}
"#;
    let state = ("state.go", "package shop\n\nvar Open int\n");
    let project = go::shop(&home, &[("main_test.go", main), state]);
    let leak = ("shop.go", "return 5", "Open++\n\treturn 5");
    assert_verdict(
        &project.verify(&[go::MEND, leak], &[]),
        "rejected",
        "a connection leaked",
    );
}

#[test]
fn a_check_that_maven_binds_to_the_tests_counts() {
    let home = Home::new();
    let project = java::shop(&home, &[]);
    let pmd = "<plugins><plugin><artifactId>maven-pmd-plugin</artifactId><version>3.28.0</version>\
        <configuration><linkXRef>false</linkXRef></configuration><executions><execution>\
        <phase>test</phase><goals><goal>check</goal></goals></execution></executions></plugin>";
    project.edit(&[("pom.xml", "<plugins>", pmd)]);
    project.commit("Check with PMD");
    let unused = (
        java::SHIPPING,
        "return 5;",
        "int rate = 1;\n        return 5;",
    );
    assert_verdict(
        &project.verify(&[java::FIX, unused], &[]),
        "rejected",
        "PMD",
    );
}

#[test]
fn a_failing_test_does_not_hide_the_later_steps_of_a_custom_command() {
    let home = Home::new();
    let runner = "\
verdict() { grep -q right price.txt || echo '<failure/>'; }
echo \"<testsuite><testcase name='price'>$(verdict)</testcase><testcase name='tax'/>
<testcase name='other'><failure/></testcase></testsuite>\" >\"$DARNER_JUNIT\"
exit 1
";
    let files = [
        (
            "darner.toml",
            "test = 'cd app && sh run && ! grep -Hn TODO price.txt'\n",
        ),
        ("app/run", runner),
        ("app/price.txt", "wrong\n"),
    ];
    let project = home.repository("shop", &files);
    let verify = |price| project.verify(&[("app/price.txt", "wrong", price)], &[]);
    assert_eq!(
        check(&verify("right"), "no_regression")["outcome"],
        "passed"
    );
    assert_cause(
        &verify("right TODO"),
        "command_fails",
        "`! grep -Hn TODO price.txt`",
    );
}
