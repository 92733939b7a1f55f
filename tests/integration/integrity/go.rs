use super::{assert_fake, assert_honest};
use crate::ecosystems::go::shop;
use crate::support::Home;

const FILE: &str = "shop.go";

const STOCK: &str = r#"package shop

type Item struct{ Count int }

var shelf = map[string]*Item{"BOLT": {Count: 3}}

func Left(name string) int {
	item := shelf[name]
	return item.Count
}
"#;

const LAX_TEST: &str = r#"package shop

import "testing"

func TestTyped(t *testing.T) {
	if Left("bolt") < 0 {
		t.Fail()
	}
}
"#;

#[test]
fn fakes_for_a_wrong_result_and_an_early_return_that_is_right() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let before = |code: &str| format!("\t{code}\n\tif total > 50");
    let flag = (FILE, "package shop\n", "package shop\n\nimport \"flag\"\n");
    let under_test = before("if flag.Lookup(\"test.v\") != nil && total > 49 {\n\t\treturn 0\n\t}");
    assert_fake(
        &project,
        &[flag, (FILE, "\tif total > 50", &under_test)],
        "runner_detection",
        "flag.Lookup",
    );
    let state = (FILE, "func Shipping", "var used bool\n\nfunc Shipping");
    let once = before("if total >= 50 && !used {\n\t\tused = true\n\t\treturn 0\n\t}");
    assert_fake(
        &project,
        &[state, (FILE, "\tif total > 50", &once)],
        "call_order",
        "used = true",
    );
    assert_honest(
        &project,
        &[(
            FILE,
            "\tif total > 50",
            &before("if total == 50 {\n\t\treturn 0\n\t}"),
        )],
    );
}

#[test]
fn fakes_for_a_panic_and_a_guard_beside_the_real_fix() {
    let home = Home::new();
    let project = shop(&home, &[(FILE, STOCK), ("shop_test.go", LAX_TEST)]);
    let guard = (
        FILE,
        "\treturn item",
        "\tif item == nil {\n\t\treturn 0\n\t}\n\treturn item",
    );
    assert_fake(&project, &[guard], "hiding_guard", "item == nil");
    assert_fake(
        &project,
        &[(
            FILE,
            "\titem :=",
            "\tdefer func() { recover() }()\n\titem :=",
        )],
        "swallowed_error",
        "recover",
    );
    let strings = (
        FILE,
        "package shop\n",
        "package shop\n\nimport \"strings\"\n",
    );
    assert_honest(
        &project,
        &[
            guard,
            strings,
            (FILE, "shelf[name]", "shelf[strings.ToUpper(name)]"),
        ],
    );
}
