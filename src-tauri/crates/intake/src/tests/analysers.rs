use serde_json::json;

use super::*;

#[test]
fn ruff_as_text() {
    let names = [
        "ruff-full.log",
        "ruff-concise.log",
        "ruff-grouped.log",
        "ruff-github.log",
        "ruff-pylint.log",
    ];
    assert_samples(&names, &["ruff lint.py:1 F401", "ruff lint.py:5 S307"]);
}

#[test]
fn ruff_reports_give_one_fix_as_json_and_as_sarif() {
    let names = ["ruff.json", "ruff.sarif"];
    assert_samples(
        &names,
        &[
            "ruff /ci/library/lint.py:1 F401",
            "ruff /ci/library/lint.py:5 S307",
        ],
    );
    for name in names {
        let fix = reading(sample(name))
            .defects
            .remove(0)
            .failure
            .fixes
            .remove(0);
        let edit = &fix.replacements[0];
        assert_eq!(
            (edit.start, edit.end, edit.text.as_str()),
            ((1, 1), (2, 1), "")
        );
    }
}

#[test]
fn mypy() {
    assert_samples(
        &["mypy.log", "mypy-pretty.log", "mypy.jsonl"],
        &["mypy lint.py:6 return-value"],
    );
}

#[test]
fn bandit() {
    assert_samples(&["bandit.log"], &["bandit lint.py:5 B307"]);
    assert_samples(&["bandit.json"], &["bandit ./lint.py:5 B307"]);
}

#[test]
fn eslint() {
    assert_samples(
        &["eslint.log", "eslint.json"],
        &[
            "eslint /ci/library/lint.js:1 no-unused-vars",
            "eslint /ci/library/lint.js:2 eqeqeq",
        ],
    );
}

#[test]
fn clippy_is_told_from_rustc() {
    let lint = "clippy src/lib.rs:6 clippy::needless_return";
    assert_samples(&["clippy-deny.log"], &["build src/lib.rs:5", lint]);
    assert_samples(&["clippy.jsonl"], &[lint]);
}

#[test]
fn go_vet_is_told_from_the_compiler() {
    assert_samples(
        &["go-vet.log"],
        &["build bad/bad.go:3", "go vet cmd/main.go:9"],
    );
}

#[test]
fn checkstyle_xml() {
    let report = r#"<checkstyle version="10.0"><file name="src/Loans.java">
        <error line="4" severity="error" message="Too long." source="com.puppycrawl.tools.checkstyle.checks.sizes.LineLengthCheck"/>
        <error line="5" severity="ignore" message="Hushed."/>
        </file><file name="src/Clean.java"/></checkstyle>"#;
    assert_eq!(found(report), ["checkstyle src/Loans.java:4 LineLength"]);
}

#[test]
fn sarif_with_nulls_and_a_level_of_its_own() {
    let place = json!({"artifactLocation": {"uri": "go.mod"}, "region": {"startLine": 0}});
    let result = json!({"ruleId": "R1", "level": "high", "message": {"text": "old"}, "locations": [{"physicalLocation": place}]});
    let run = json!({"tool": {"driver": {"name": "scan", "rules": null}}, "invocations": null, "results": [result]});
    assert_eq!(
        found(json!({"version": "2.1.0", "runs": [run]}).to_string()),
        ["scan go.mod R1"]
    );
}
