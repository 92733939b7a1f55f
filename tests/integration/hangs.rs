//! Tests that do not end on the base, and slow ones that only look so.

use serde_json::json;

use crate::ecosystems::{cpp, java};
use crate::shop::{FIX, assert_says, shop};
use crate::support::{Home, Project, SHIPPING, assert_cause, assert_verdict, check};

#[test]
fn an_endless_loop_is_one_defect_and_gets_its_patch() {
    let code = "\
def digits(n):
    count = 0
    while n >= 0:
        n //= 10
        count += 1
    return count
";
    let tests = "\
from counting import digits

def test_three():
    assert digits(123) == 3

def test_one():
    assert digits(1) == 1

def test_after_them():
    assert digits(-1) == 0
";
    let home = Home::new();
    let project = home.project("loop", &[("counting.py", code), ("test_it.py", tests)]);
    let report = project.json(&["fix", "--no-model"]);
    let [defect] = &report["defects"].as_array().unwrap()[..] else {
        panic!("{report:#}");
    };
    assert_eq!(defect["tests"].as_array().unwrap().len(), 2);
    assert_eq!(defect["failure"]["error_type"], "EndlessLoop");
    assert_eq!(defect["failure"]["file"], "counting.py");
    let best = &defect["candidates"][0];
    assert_verdict(best, "verified", "2 tests");
    assert_says(&best["diff"], "+    while n > 0:");
    assert_says(&best["checks"], "3 tests pass in the whole suite");
}

#[test]
fn a_hang_takes_no_time_from_the_screening_of_another_defect() {
    let tests = "\
import time
from shipping import shipping_cost

def test_free():
    assert shipping_cost(50) == 0
    end = time.process_time() + 0.6
    while time.process_time() < end:
        pass
    assert shipping_cost(49) == 5
";
    let spins = "def test_spins():\n    n = 1\n    while n:\n        n = 1\n";
    let home = Home::new();
    let files = [SHIPPING, ("test_a.py", tests), ("test_b.py", spins)];
    let defects = home.project("shop", &files).json(&["fix", "--no-model"])["defects"].take();
    let mut defects = defects.as_array().unwrap().iter();
    let free = defects.find(|it| it["tests"][0] == "test_a.py::test_free");
    assert_verdict(&free.unwrap()["candidates"][0], "verified", "");
}

/// With the shortest budget, a test may compute for five seconds.
#[track_caller]
fn assert_hangs(project: &Project<'_>, test: &str) {
    let defect = project.json(&["fix", "--budget", "1"])["defects"][0].take();
    assert_says(&defect["title"], test);
    assert_eq!(defect["reproduction"], "real");
    assert_eq!(defect["failure"]["error_type"], "Hang");
}

#[test]
fn a_go_test_that_hangs_is_named() {
    let code =
        "package m\n\nfunc Drain(n int) int {\n\tfor n >= 0 {\n\t\tn /= 10\n\t}\n\treturn n\n}\n";
    let tests = "package m\n\nimport \"testing\"\n\nconst start, end = 123, 0\n\nfunc TestDrain(t *testing.T) {\n\tif Drain(start) != end {\n\t\tt.Fail()\n\t}\n}\n";
    let home = Home::new();
    let files = [
        ("go.mod", "module m\n\ngo 1.20\n"),
        ("m.go", code),
        ("m_test.go", tests),
    ];
    let project = home.repository("go", &files);
    assert_hangs(&project, "TestDrain");
}

#[test]
fn a_rust_test_that_hangs_is_named() {
    let code = "pub fn drain(mut n: i64) -> i64 {\n    while n >= 0 {\n        n /= 10;\n    }\n    n\n}\n";
    let tests = "const START: i64 = 123;\nconst END: i64 = 0;\n\n#[test]\nfn drains() {\n    assert_eq!(m::drain(START), END);\n}\n";
    let home = Home::new();
    let files = [
        ("Cargo.toml", "[package]\nname = 'm'\nedition = '2021'\n"),
        ("src/lib.rs", code),
        ("tests/it.rs", tests),
    ];
    let project = home.repository("rust", &files);
    assert_hangs(&project, "drains");
}

#[test]
fn a_javascript_test_that_hangs_is_named_with_its_loop() {
    let code = "exports.drain = (n) => {\n  while (n >= 0) n = Math.floor(n / 10)\n  return n\n}\n";
    let tests = "const { test } = require('node:test');\nconst { equal } = require('node:assert');\nconst { drain } = require('./m.js');\nconst [start, end] = [123, 0];\n\ntest('drains', () => equal(drain(start), end));\ntest('after it', () => equal(drain(-1), -1));\n";
    let home = Home::new();
    let files = [
        ("package.json", r#"{"scripts": {"test": "node --test"}}"#),
        ("m.js", code),
        ("m.test.js", tests),
    ];
    let project = home.repository("javascript", &files);
    let defect = project.json(&["fix", "--budget", "1"])["defects"][0].take();
    assert_eq!(defect["tests"], json!(["m.test.js::drains"]), "{defect:#}");
    assert_eq!(defect["reproduction"], "real");
    let failure = &defect["failure"];
    assert_eq!(failure["error_type"], "Hang");
    assert_eq!(
        (&failure["file"], &failure["line"]),
        (&json!("m.js"), &json!(2))
    );
}

#[test]
fn a_java_test_that_hangs_is_named() {
    let home = Home::new();
    let project = java::shop(&home, &[]);
    let endless = "while (total == 50) {\n}\n        if (total > 50)";
    project.edit(&[(java::SHIPPING, "if (total > 50)", endless)]);
    assert_hangs(&project, "freeFromTheThreshold");
}

#[test]
fn a_cpp_case_that_hangs_is_named_and_hides_no_later_one() {
    let code = "int shipping(int total) {\n    for (volatile int n = total; n == 50;) {}\n    return 5;\n}\n";
    let tests = "#include <gtest/gtest.h>\n#include \"shop.h\"\n\
        TEST(Shipping, Spins) { EXPECT_EQ(shipping(50), 0); }\n\
        TEST(Shipping, Pays) { EXPECT_EQ(shipping(49), 5); }\n";
    let home = Home::new();
    let project = cpp::with_framework(&home, "GTest::gtest_main", code, tests);
    let defects = project.json(&["fix", "--budget", "1"])["defects"].take();
    assert_eq!(defects.as_array().unwrap().len(), 1, "{defects:#}");
    assert_eq!(
        defects[0]["tests"],
        json!(["shop_test.cpp::Shipping::Spins"])
    );
    assert_eq!(defects[0]["failure"]["error_type"], "Hang");
}

#[test]
fn a_test_that_catches_its_stop_has_still_hung() {
    let tests = "\
import itertools

def test_counts():
    try:
        for _ in itertools.count():
            pass
    except BaseException:
        pass
";
    let home = Home::new();
    assert_hangs(
        &home.project("catches", &[("test_it.py", tests)]),
        "test_counts",
    );
}

#[test]
fn a_slow_loop_is_no_endless_one_even_if_its_condition_stands_still() {
    let slow = "\
import signal
import time
import pytest
from shipping import shipping_cost

def test_slow():
    passes, is_done = 0, False
    while passes < 1:
        for _ in [0] * 30_000_000:
            pass
        passes += 1
    end = time.process_time() + 1
    while not is_done:
        is_done = time.process_time() > end
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.alarm(2)
    with pytest.raises(KeyboardInterrupt):
        while True:
            passes += 1
    assert shipping_cost(0) == 5
";
    let home = Home::new();
    let project = shop(&home, &[("test_a_slow.py", slow)]);
    let breaks_it = (FIX.0, FIX.1, "total >= FREE_FROM or not total");
    let candidate = project.verify(&[breaks_it], &[]);
    assert_cause(&candidate, "test_fails", "test_slow");
    assert_eq!(
        check(&candidate, "no_regression")["tests"][0]["before"],
        "passed"
    );
}
