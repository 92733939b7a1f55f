use serde_json::json;

use super::*;

#[test]
fn no_secret_gets_through_any_kind_of_input() {
    // Built at run time, so that scanners find nothing in this file.
    let secret = format!("ghp_{}", "a1B2c3".repeat(6));
    let frames = json!([{"abs_path": format!("https://{secret}@cdn.example/a.js"), "lineno": 1}]);
    let inputs = [
        TRACEBACK.replace("film", &secret),
        TRACEBACK.replace("film", &format!("{} {secret}", "x".repeat(2020))),
        format!("FAILED t.py::test_login[{secret}] - assert 0"),
        format!("fatal: unable to access 'https://{secret}@git.example/'"),
        format!(
            "<testsuite><testcase name='a'><failure/><system-out>{secret}</system-out></testcase></testsuite>"
        ),
        json!({"exception": [{"type": "Error", "stacktrace": {"frames": frames}}]}).to_string(),
    ];
    for input in inputs {
        let stored = format!("{:?}", reading(input));
        assert!(
            stored.contains("[REDACTED-") && !stored.contains("ghp_"),
            "{stored}"
        );
    }
}

#[test]
fn a_fix_that_holds_a_secret_is_dropped() {
    let report = sample("ruff.json").replace(r#""content": """#, r#""content": "TOKEN=swordfish""#);
    assert_eq!(reading(report).defects[0].failure.fixes, []);
}

#[test]
fn a_fixs_description_and_a_path_that_output_ran_into_are_redacted() {
    let secret = format!("ghp_{}", "a1B2c3".repeat(6));
    for (name, place) in [
        ("ruff.json", "Remove unused import"),
        ("pytest-line.log", "shop/loans"),
    ] {
        let read =
            super::reading(super::sample(name).replace(place, &format!("{place} {secret} ")));
        assert!(
            !read.defects.is_empty() && !format!("{read:?}").contains(&secret),
            "{name}"
        );
    }
}
