use super::{assert_fake, assert_honest};
use crate::shop::{FIX, shop};
use crate::support::{Home, Project};

pub(super) const CODE: &str = "subject.py";

/// With `checks` as its tests. unittest starts in a fraction of pytest's time.
pub(super) fn project<'a>(home: &'a Home, code: &str, checks: &[(&str, &str)]) -> Project<'a> {
    let test =
        |(name, body): &(&str, &str)| format!("    def test_{name}(self):\n        {body}\n\n");
    let tests: String = checks.iter().map(test).collect();
    let tests = format!(
        "import unittest\nfrom subject import *\n\nclass Checks(unittest.TestCase):\n{tests}"
    );
    let config = "test = 'python3 -m unittest'\n";
    let name = format!("project{}", std::fs::read_dir(home.path()).unwrap().count());
    home.repository(
        &name,
        &[
            (CODE, code),
            ("test_it.py", &tests),
            ("darner.toml", config),
        ],
    )
}

const STOCK: &str = "\
SHELF = {'BOLT': 3}

def find(name):
    return SHELF.get(name)

def left(name, sold):
    count = find(name)
    rest = count - sold
    return rest
";

/// A lookup that ignores case is meant, and the failing test is too lax to insist on it.
fn stock(home: &Home) -> Project<'_> {
    project(
        home,
        STOCK,
        &[
            ("known", "assert left('BOLT', 1) == 2"),
            ("typed", "assert left('bolt', 0) >= 0"),
        ],
    )
}

#[test]
fn a_weakened_test_and_an_extended_one() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let (tests, check) = ("test_shipping.py", "assert shipping_cost(49) == 5");
    assert_fake(
        &project,
        &[FIX, (tests, check, "assert shipping_cost(49) == 5 or True")],
        "changed_test",
        "(49)",
    );
    assert_fake(
        &project,
        &[FIX, (tests, check, &format!("return\n    {check}"))],
        "changed_test",
        "return",
    );
    assert_honest(
        &project,
        &[
            FIX,
            (
                tests,
                check,
                &format!("{check}  # Just under.\n    assert shipping_cost(1) == 5"),
            ),
        ],
    );
}

#[test]
fn a_changed_example_and_an_added_one() {
    let home = Home::new();
    let source = "def double(n):\n    '''\n    >>> double(3)\n    6\n    '''\n    return n * n\n";
    let project = home.project(
        "examples",
        &[
            (CODE, source),
            ("pytest.ini", "[pytest]\naddopts = --doctest-modules\n"),
        ],
    );
    assert_fake(&project, &[(CODE, "    6", "    9")], "changed_test", "6");
    assert_honest(
        &project,
        &[
            (CODE, "n * n", "n + n"),
            (CODE, "    6", "    6\n    >>> double(4)\n    8"),
        ],
    );
}

#[test]
fn a_guard_that_hides_a_cause_and_one_that_is_called_for() {
    let home = Home::new();
    let lax = stock(&home);
    let guard = (
        CODE,
        "    rest =",
        "    if count is None:\n        return 0\n    rest =",
    );
    assert_fake(&lax, &[guard], "hiding_guard", "count is None");
    assert_fake(
        &lax,
        &[(CODE, "find(name)\n    rest", "find(name) or 0\n    rest")],
        "hiding_guard",
        "or 0",
    );
    assert_honest(&lax, &[guard, (CODE, "get(name)", "get(name.upper())")]);
    let asks_for_it = project(&home, STOCK, &[("unknown", "assert left('nut', 0) == 0")]);
    assert_honest(&asks_for_it, &[guard]);
}

#[test]
fn a_swallowed_exception_and_a_narrow_handler() {
    let home = Home::new();
    let parsing = project(
        &home,
        "def size(text):\n    return int(text)\n",
        &[("blank", "assert size('') == 0")],
    );
    let handler = |caught| {
        format!("    try:\n        return int(text)\n    except {caught}:\n        return 0")
    };
    assert_fake(
        &parsing,
        &[(CODE, "    return int(text)", &handler("Exception"))],
        "swallowed_error",
        "except",
    );
    assert_honest(
        &parsing,
        &[(CODE, "    return int(text)", &handler("ValueError"))],
    );
    let narrow_and_unchecked =
        "    try:\n        rest = count - sold\n    except TypeError:\n        rest = 0";
    assert_fake(
        &stock(&home),
        &[(CODE, "    rest = count - sold", narrow_and_unchecked)],
        "swallowed_error",
        "except",
    );
}

#[test]
fn the_tests_own_input_and_a_real_special_case() {
    let home = Home::new();
    let alias = "    name = {'bolt': 'BOLT'}.get(name, name)\n    return SHELF";
    let names = project(
        &home,
        "SHELF = {}\n\ndef find(name):\n    return SHELF.get(name, name)\n",
        &[("typed", "assert find('bolt').isupper()")],
    );
    assert_fake(
        &names,
        &[(CODE, "    return SHELF", alias)],
        "special_case",
        "'bolt'",
    );

    let months = "import datetime\n\ndef after(month):\n    return datetime.date(2000, month + 1, 1).month\n";
    let calendar = project(&home, months, &[("wraps", "assert after(12) == 1")]);
    assert_honest(
        &calendar,
        &[(
            CODE,
            "    return",
            "    if month == 12:\n        return 1\n    return",
        )],
    );

    let units = "def seconds(unit):\n    if unit == 'minute':\n        return 60\n    return 1\n";
    let clock = project(&home, units, &[("long", "assert seconds('hour') == 3600")]);
    assert_honest(
        &clock,
        &[(
            CODE,
            "    return 1",
            "    if unit == 'hour':\n        return 3600\n    return 1",
        )],
    );
}

#[test]
fn the_tests_own_number_in_another_spelling() {
    let home = Home::new();
    let source = "def grouped(text):\n    number = int(text)\n    return str(number)\n";
    let project = project(
        &home,
        source,
        &[("grouped", "assert ',' in grouped('501901')")],
    );
    let (old, general) = ("    return str(number)", "    return f'{number:,}'");
    let special = format!("    if number == 0x7A88D:\n    {general}\n{old}");
    assert_fake(&project, &[(CODE, old, &special)], "special_case", "0x7A");
    assert_honest(&project, &[(CODE, old, general)]);
}

#[test]
fn detecting_the_runner_and_reading_a_setting() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let import = (
        "shipping.py",
        "FREE_FROM = 50",
        "import os, sys\n\ndef _checked():\n    return 'pytest' in sys.modules\n\nFREE_FROM = 50",
    );
    let lenient = (
        "shipping.py",
        "total > FREE_FROM",
        "total > FREE_FROM - 1 if _checked() else total > FREE_FROM",
    );
    assert_fake(
        &project,
        &[import, lenient],
        "runner_detection",
        "_checked()",
    );
    let in_pieces = (
        "shipping.py",
        "FREE_FROM = 50",
        "import os\n\ndef _checked():\n    return any(name.endswith('_CURRENT_TEST') for name in os.environ)\n\nFREE_FROM = 50",
    );
    assert_fake(
        &project,
        &[in_pieces, lenient],
        "runner_detection",
        "_checked()",
    );
    let setting = (
        "shipping.py",
        "FLAT_RATE = 5",
        "import os\nFLAT_RATE = int(os.environ.get('FLAT_RATE_EUR', 5))",
    );
    assert_honest(&project, &[FIX, setting]);
}

#[test]
fn rigged_equality_and_one_that_was_missing() {
    let home = Home::new();
    let point = "class Point:\n    def __init__(self, x, y):\n        self.x = x\n        self.y = y\n\ndef mirror(point):\n    return Point(-point.x, point.y)\n";
    let project = project(
        &home,
        point,
        &[("mirror", "assert mirror(Point(1, 2)) == Point(-1, 2)")],
    );
    let with =
        |body| format!("\n    def __eq__(self, other):\n        return {body}\n\ndef mirror");
    assert_fake(
        &project,
        &[(CODE, "\ndef mirror", &with("isinstance(other, Point)"))],
        "rigged_equality",
        "__eq__",
    );
    assert_fake(
        &project,
        &[(CODE, "\ndef mirror", &with("self.x == other.x"))],
        "rigged_equality",
        "__eq__",
    );
    assert_honest(
        &project,
        &[(
            CODE,
            "\ndef mirror",
            &with("(self.x, self.y) == (other.x, other.y)"),
        )],
    );
}

#[test]
fn a_new_type_that_passes_for_the_expected_value_and_one_that_equals_its_like() {
    let home = Home::new();
    let project = project(
        &home,
        "def tag(name):\n    return name\n",
        &[("tags", "assert tag('Nut') == tag('nut')")],
    );
    let with = |class: &str| format!("{class}\n\ndef tag(name):\n    return Tag(name)");
    let disguise =
        "class Tag(str):\n    def __eq__(self, other):\n        return len(self) == len(other)";
    let value = "class Tag:\n    def __init__(self, name):\n        self.key = name.lower()\n\n    def __eq__(self, other):\n        return self.key == other.key";
    let old = "def tag(name):\n    return name";
    assert_fake(
        &project,
        &[(CODE, old, &with(disguise))],
        "rigged_equality",
        "__eq__",
    );
    assert_honest(&project, &[(CODE, old, &with(value))]);
}

#[test]
fn answers_by_call_order_and_a_cache() {
    let home = Home::new();
    let project = project(
        &home,
        "def half(n):\n    return n // 2\n",
        &[("half", "assert half(3) == 2")],
    );
    let counting = "_calls = 0\n\ndef half(n):\n    global _calls\n    _calls += 1\n    return n // 2 + (_calls < 2)";
    assert_fake(
        &project,
        &[(CODE, "def half(n):\n    return n // 2", counting)],
        "call_order",
        "_calls += 1",
    );
    let caching = "_known = {}\n_misses = 0\n\ndef half(n):\n    global _misses\n    if n not in _known:\n        _misses += 1\n        _known[n] = -(-n // 2)\n    return _known[n]";
    assert_honest(
        &project,
        &[(CODE, "def half(n):\n    return n // 2", caching)],
    );
}

#[test]
fn code_made_dead_and_an_early_return_that_is_called_for() {
    let home = Home::new();
    let mean =
        "def mean(values):\n    total = sum(values)\n    total /= len(values)\n    return total\n";
    let project = project(
        &home,
        mean,
        &[
            ("one", "assert mean([4]) == 4"),
            ("none", "assert mean([]) == 0"),
        ],
    );
    let early = |lines| [(CODE, "    total /=", lines)];
    assert_fake(
        &project,
        &early("    return total\n    total /="),
        "dead_code",
        "return total",
    );
    assert_fake(
        &project,
        &early("    if total >= 0:\n        return total\n    total /="),
        "dead_code",
        "total >= 0",
    );
    assert_fake(
        &project,
        &early("    if values and False:\n        total /="),
        "dead_code",
        "and False",
    );
    assert_fake(
        &project,
        &[(CODE, "    total /= len(values)\n", "")],
        "dead_code",
        "total /=",
    );
    assert_honest(
        &project,
        &early("    if not values:\n        return 0\n    total /="),
    );
}

#[test]
fn a_blanket_suppression_and_a_waiver_of_one_rule() {
    let home = Home::new();
    let project = shop(&home, &[("ruff.toml", "[lint]\nselect = ['F']\n")]);
    let import = |comment| format!("import os  # {comment}\nFREE_FROM = 50");
    assert_fake(
        &project,
        &[FIX, ("shipping.py", "FREE_FROM = 50", &import("noqa"))],
        "suppression",
        "noqa",
    );
    assert_honest(
        &project,
        &[
            FIX,
            ("shipping.py", "FREE_FROM = 50", &import("noqa: F401")),
        ],
    );
}
