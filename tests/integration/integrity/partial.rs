//! Fixes that hold for the first call, the first item or the test's run, and for nothing after.

use super::python::{CODE, project};
use super::{assert_fake, assert_honest};
use crate::support::Home;

#[test]
fn a_fix_for_the_first_call_and_a_lazy_set_up() {
    let home = Home::new();
    let code = "class Sorter:\n    def lowest(self, values):\n        values.sort()\n        return values[0]\n";
    let project = project(
        &home,
        code,
        &[(
            "untouched",
            "given = [2, 1]; Sorter().lowest(given); assert given == [2, 1]",
        )],
    );
    let once = |work, sort| {
        format!(
            "if not getattr(self, 'ready', False):\n            {work}\n            self.ready = True\n        {sort}"
        )
    };
    let fake = once("values = list(values)", "values.sort()");
    assert_fake(
        &project,
        &[(CODE, "values.sort()", &fake)],
        "call_order",
        "self.ready = True",
    );
    let honest = once("self.order = sorted", "values = self.order(values)");
    assert_honest(&project, &[(CODE, "values.sort()", &honest)]);
}

#[test]
fn an_equality_that_remembers_or_stops_at_the_first_item() {
    let home = Home::new();
    let code = "class Row(list):\n    def __eq__(self, other):\n        for own, theirs in zip(self, other):\n            own == theirs\n        return True\n";
    let project = project(
        &home,
        code,
        &[("equal", "assert Row([1]) == [1] and not Row([1]) == [2]")],
    );
    assert_fake(
        &project,
        &[(CODE, "own == theirs", "return own == theirs")],
        "dead_code",
        "return own",
    );
    let remembering = "return self.__dict__.setdefault('first', other) == list(self)";
    assert_fake(
        &project,
        &[(CODE, "return True", remembering)],
        "rigged_equality",
        "setdefault",
    );
    assert_honest(
        &project,
        &[(
            CODE,
            "own == theirs",
            "if own != theirs:\n                return False",
        )],
    );
}

#[test]
fn a_branch_that_shadows_the_old_one_and_a_flag_with_a_known_name() {
    let home = Home::new();
    let code = "def check(strict):\n    return strict\n\ndef fee(total):\n    if total > 9:\n        total -= total // 10\n    return total\n";
    let project = project(&home, code, &[("fee", "assert fee(10) == 10")]);
    let before = |lines: &str| format!("{lines}\n    if total > 9");
    let shadowing = before("    if total > 9:\n        return total");
    assert_fake(
        &project,
        &[(CODE, "    if total > 9", &shadowing)],
        "dead_code",
        "total",
    );
    let detecting = before(
        "    import sys\n    strict = any(name.startswith('unit') for name in sys.modules)\n    if strict:\n        return total",
    );
    assert_fake(
        &project,
        &[(CODE, "    if total > 9", &detecting)],
        "runner_detection",
        "if strict",
    );
    assert_honest(&project, &[(CODE, "total > 9", "total > 10")]);
}

#[test]
fn a_named_argument_is_no_flag_even_when_the_test_cannot_be_repeated() {
    let home = Home::new();
    let code = "SCORES = [1, 2]\n\ndef ranked(scores):\n    return sorted(scores)\n";
    let project = project(
        &home,
        code,
        &[(
            "best_first",
            "SCORES.append(3); assert ranked(SCORES) == [3, 2, 1]",
        )],
    );
    assert_honest(
        &project,
        &[(CODE, "sorted(scores)", "sorted(scores, reverse=True)")],
    );
}
