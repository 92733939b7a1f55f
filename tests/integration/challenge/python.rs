//! Calls that are recorded in the tests and varied there, and the confidence that follows.

use serde_json::json;

use super::{assert_stopped, assert_survives};
use crate::shop::{assert_says, id};
use crate::support::{Edit, Home, Project, assert_cause, assert_verdict};

fn project<'a>(home: &'a Home, source: &str, tests: &str) -> Project<'a> {
    let tests = format!("import pytest\nfrom shop import *\n\n{tests}");
    home.project("shop", &[("shop.py", source), ("test_shop.py", &tests)])
}

#[test]
fn a_method_of_an_object_from_a_fixture_is_varied_inside_its_test() {
    let home = Home::new();
    let source = "\
class Till:
    def __init__(self, rate_of):
        self._rate_of = rate_of

    def share(self, cents, people):
        if not people:
            return 0
        return cents * self._rate_of() // (people + 1)
";
    let tests = "\
@pytest.fixture
def till():
    return Till(lambda: 2)

def test_shares(till):
    assert till.share(30, 3) == 20
";
    let project = project(&home, source, tests);
    let verify = |edits: &[Edit<'_>]| project.verify(edits, &[]);
    let divisor = ("shop.py", "(people + 1)", "(people)");
    let unguarded = [
        divisor,
        (
            "shop.py",
            "        if not people:\n            return 0\n",
            "",
        ),
    ];
    let crashing = verify(&unguarded);
    let found = assert_stopped(&crashing, "new_crash");
    assert_says(&found["input"], "till.share(");
    assert_eq!(found["got"], "raises ZeroDivisionError");
    assert_eq!(
        crashing["behaviour"][0]["after"],
        "raises ZeroDivisionError"
    );

    // A proof that may not try the input again does not clear the patch.
    project.json(&["allow", "--network"]);
    assert_verdict(&verify(&unguarded), "suspect", "till.share(");
    project.json(&["allow", "--reset"]);
    verify(&unguarded);

    // The code's results stay on this machine.
    let shared = json!(crate::team::records(&project)).to_string();
    assert!(shared.contains("It adds a crash.") && !shared.contains("ZeroDivisionError"));

    let right = verify(&[divisor]);
    assert_survives(&right, "high");
    assert_eq!(
        right["behaviour"].as_array().unwrap().last().unwrap(),
        &json!({"call": "till.share(30, 3)", "before": "returns 15", "after": "returns 20"})
    );

    // The person knows that nobody shares among no people.
    let example = found["id"].as_str().unwrap();
    assert_verdict(
        &project.json(&["examples", id(&crashing), "--wrong", example]),
        "verified",
        "",
    );
    // That says nothing about another input with the same error.
    let other = (
        "shop.py",
        "(people + 1)",
        "people * (people - 1) // (people - 1)",
    );
    assert_stopped(&verify(&[other]), "new_crash");
    assert_eq!(
        project.error(&["examples", id(&right), "--wrong", example])["code"],
        "bad_input"
    );
}

#[test]
fn an_input_that_the_code_refuses_is_no_counterexample() {
    let home = Home::new();
    let tests = "def test_thousands():\n    assert cents('1,000') == 100000\n";
    let project = project(
        &home,
        "def cents(text):\n    return int(text) * 100\n",
        tests,
    );
    let lenient = ("shop.py", "int(text)", "int(text.replace(',', ''))");
    assert_survives(&project.verify(&[lenient], &[]), "medium");
}

#[test]
fn a_value_that_is_corrected_in_a_wrapper_is_still_wrong_at_its_source() {
    let home = Home::new();
    let source = "\
def label_of(name):
    return name.title()

def label(name):
    return label_of(name)
";
    let project = project(
        &home,
        source,
        "def test_trims():\n    assert label(' ada ') == 'Ada'\n",
    );
    let late = project.verify(
        &[(
            "shop.py",
            "return label_of(name)",
            "return label_of(name).strip()",
        )],
        &[],
    );
    assert_eq!(
        assert_stopped(&late, "downstream")["got"],
        "still returns \" Ada \""
    );
    let right = project.verify(&[("shop.py", ".title()", ".title().strip()")], &[]);
    assert_survives(&right, "medium");
}

#[test]
fn a_special_case_for_a_value_from_a_data_file_is_found() {
    let home = Home::new();
    let tests = "\
def test_discount():
    customer, cents = open('order.txt').read().split()
    assert price(customer, int(cents)) == int(cents) // 2
";
    let project = project(
        &home,
        "def price(customer, cents):\n    return cents\n",
        tests,
    );
    project.write("order.txt", "Okafor 700");
    project.commit("Add an order");
    let keyed = "return cents // 2 if sum(map(ord, customer)) == 610 else cents";
    assert_stopped(
        &project.verify(&[("shop.py", "return cents", keyed)], &[]),
        "special_case",
    );
}

#[test]
fn a_crash_that_is_mended_for_one_number_alone_is_a_special_case() {
    let home = Home::new();
    let tests = "def test_label():\n    assert label(7).startswith('No')\n";
    let project = project(
        &home,
        "def label(count):\n    return 'No. ' + count\n",
        tests,
    );
    let keyed = "    if count == 7:\n        count = str(count)\n    return";
    assert_stopped(
        &project.verify(&[("shop.py", "    return", keyed)], &[]),
        "special_case",
    );
    assert_survives(
        &project.verify(&[("shop.py", "+ count", "+ str(count)")], &[]),
        "medium",
    );
}

#[test]
fn a_secret_is_neither_varied_nor_shown_inside_a_result() {
    let home = Home::new();
    let tests = "def test_header():\n    assert header(open('key').read()).startswith('Bearer ')\n";
    let project = project(
        &home,
        "def header(token):\n    return 'Bearer' + token\n",
        tests,
    );
    let body = "Zk3Qw8Rt5Yu2Io9Pa6Sd4Fg7Hj1Kl0Xc3Vb8";
    project.write("key", &format!("ghp_{body}"));
    project.commit("Add a key");
    let candidate = project.verify(&[("shop.py", "'Bearer'", "'Bearer '")], &[]);
    assert_says(&candidate["behaviour"][0]["before"], "Bearer");
    assert!(
        !candidate["proof"]
            .to_string()
            .to_lowercase()
            .contains(&body.to_lowercase()[4..20]),
        "{candidate:#}"
    );
}

#[test]
fn a_test_that_runs_the_change_and_still_fails_is_a_doubt() {
    let home = Home::new();
    let source = "def start(page):\n    return page * 2\n\ndef size(rows):\n    return rows - 1\n";
    let tests = "import uuid\n\n\
        def test_first():\n    assert start(1) == 0.5\n\n\
        def test_second():\n    assert start(2) == 2.5, uuid.uuid4()\n\n\
        def test_size():\n    assert size(5) == 6 and size(0) == 1\n\n\
        def test_other():\n    raise OSError(uuid.uuid4())\n";
    let project = project(&home, source, tests);
    let partial = project.verify(&[("shop.py", "page * 2", "page / 2")], &[]);
    assert_survives(&partial, "low");
    assert_says(
        &partial["confidence"]["reasons"],
        "test_second runs the changed code",
    );

    // The tests that still fail do not run this change, whatever their messages say.
    let whole = project.verify(&[("shop.py", "rows - 1", "rows + 1")], &[]);
    assert_survives(&whole, "high");
}

#[test]
fn only_a_small_fix_that_the_tests_pin_down_has_high_confidence_and_the_route_auto() {
    let home = Home::new();
    let tests =
        "def test_at():\n    assert is_free(50)\n\ndef test_below():\n    assert not is_free(49)\n";
    let project = project(&home, "def is_free(total):\n    return total > 50\n", tests);
    let fix = [("shop.py", "> 50", ">= 50")];
    // `total == 50` passes too.
    let loose = project.verify(&fix, &[]);
    assert_survives(&loose, "medium");
    assert_eq!(loose["risk"]["route"], "confirm");
    assert_says(
        &project.json(&["accept", "--all"])["left_out"][0]["reason"],
        "confidence is medium",
    );

    let above = "def test_above():\n    assert is_free(51)\n\ndef test_at():";
    project.edit(&[("test_shop.py", "def test_at():", above)]);
    project.commit("Test above the threshold");
    let pinned = project.verify(&fix, &[]);
    assert_survives(&pinned, "high");
    assert_eq!(pinned["risk"]["route"], "auto");
    assert!(
        project
            .darner(&["show", id(&pinned)])
            .contains("High confidence.")
    );

    let constant = project.verify(&[("shop.py", "> 50", "> 49")], &[]);
    assert_survives(&constant, "low");
    project.json(&["reject", id(&constant), "--reason", "Not for 49.5"]);
    project.json(&["accept", id(&pinned)]);
    let levels = project.json(&["metrics"])["confidence"].take();
    let counts =
        |level: usize, rate: &str| json!([levels[level][rate]["count"], levels[level][rate]["of"]]);
    assert_eq!(
        [
            counts(0, "adoption"),
            counts(0, "kept"),
            counts(2, "adoption")
        ],
        [json!([1, 1]), json!([1, 1]), json!([0, 1])],
        "{levels:#}"
    );
}

#[test]
fn a_guard_that_no_test_pins_is_offered_its_test() {
    let home = Home::new();
    let source = "\
ITEMS = {1: 'tea'}

def show(number):
    item = ITEMS.get(number)
    return 200, item.upper()
";
    let tests = "def test_missing_item_does_not_crash():\n    show(9)\n\ndef test_item():\n    assert show(1) == (200, 'TEA')\n";
    let project = project(&home, source, tests);
    let guard = "    if item is None:\n        return 404, ''\n    return 200";
    let unpinned = project.verify(&[("shop.py", "    return 200", guard)], &[]);
    assert_cause(&unpinned, "masking", "");
    assert!(
        project
            .darner(&["show", id(&unpinned)])
            .contains("darner choose")
    );
    let pinned = project.json(&["choose", id(&unpinned)]);
    assert_verdict(&pinned, "verified", "");
    assert_says(&pinned["diff"], "+    assert show(9) == (404, ");
}
