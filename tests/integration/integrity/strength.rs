//! How strong a verified patch's proof is.

use serde_json::json;

use crate::shop::{FIX, assert_says, shop};
use crate::support::{Home, SHIPPING, SHIPPING_TESTS, assert_verdict};

#[test]
fn tests_are_counted_for_each_line_and_the_smaller_patch_is_offered() {
    let home = Home::new();
    let source = SHIPPING.1.to_owned() + "\n\ndef express_cost():\n    return 9\n";
    let project = shop(&home, &[(SHIPPING.0, &source)]);
    let candidate = project.verify(&[FIX, (SHIPPING.0, "return 9", "return 12")], &[]);
    assert_verdict(&candidate, "verified", "");
    let strength = &candidate["proof"]["strength"];
    let place = |line| json!({ "file": "shipping.py", "line": line, "removed": false });
    let run = |line, tests| json!({ "place": place(line), "tests": tests, "at_least": false });
    assert_eq!(strength["lines"], json!([run(6, 3), run(12, 0)]));
    assert_eq!(strength["droppable"], json!([place(12)]));
    assert_says(&strength["summary"], "No test runs shipping.py:12.");

    project.json(&["accept", strength["smaller"].as_str().unwrap()]);
    assert_eq!(project.read(SHIPPING.0), source.replace(FIX.1, FIX.2));
}

#[test]
fn an_import_is_kept_for_code_that_no_test_runs() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let import = (SHIPPING.0, "FREE_FROM = 50", "import math\nFREE_FROM = 50");
    let uses_it = (
        SHIPPING.0,
        "total > FREE_FROM",
        "total >= FREE_FROM or total < 0 and math.isinf(total)",
    );
    let candidate = project.verify(&[import, uses_it], &[]);
    assert_verdict(&candidate, "verified", "");
    assert_eq!(candidate["proof"]["strength"]["droppable"], json!([]));
}

#[test]
fn in_a_large_suite_the_near_tests_answer_unless_they_need_the_others() {
    let many = "import os, pytest\n\n@pytest.mark.parametrize('it', range(130))\n\
                def test_many(it):\n    os.environ['WARM'] = 'yes'\n";
    let dependent = "\n\ndef test_warm():\n    import os\n    assert os.environ['WARM']\n";
    for (more, at_least) in [("", true), (dependent, false)] {
        let home = Home::new();
        let near = SHIPPING_TESTS.1.to_owned() + more;
        let project = shop(&home, &[("test_many.py", many), (SHIPPING_TESTS.0, &near)]);
        // The recording cannot tell whether the second statement of a line ran.
        let on_one_line = (SHIPPING.0, ":\n        return 0", ": return 0");
        let candidate = project.verify(&[FIX, on_one_line], &[]);
        let lines = candidate["proof"]["strength"]["lines"].as_array().unwrap();
        let counts = lines.iter().map(|it| json!([it["tests"], it["at_least"]]));
        assert_eq!(
            Vec::from_iter(counts),
            [json!([3, true]), json!([2, at_least])]
        );
    }
}
