//! From a real analyser's alert to a verdict.

use super::{FIX, MANIFEST, PRICES, add_to_path, detected, shop};
use crate::shop::{assert_says, id};
use crate::support::{Home, Project, answer, assert_cause, assert_verdict, check, tool};

const LABELS: &str = "src/shop/labels.py";

/// A shop whose tests pass, with `settings` in its manifest and one more module.
fn analysed<'a>(home: &'a Home, settings: &str, labels: &str) -> Project<'a> {
    let manifest = format!("{MANIFEST}\n{settings}");
    let project = shop(home, &[("pyproject.toml", &manifest), (LABELS, labels)]);
    project.edit(&[FIX]);
    project.commit("Add the tax");
    project
}

#[test]
fn a_ruff_alert_is_mended_and_not_silenced() {
    let home = Home::new();
    let settings = "[tool.ruff]\nfix = true\nlint.select = ['F']\n";
    let project = analysed(&home, settings, "import os\n\nNAME = 'shop'\n");
    let arguments = "check --no-fix --no-cache --exit-zero --output-format=sarif";
    let arguments: Vec<_> = arguments.split(' ').collect();
    let report = home.path().join("ruff.sarif");
    std::fs::write(&report, project.succeed(tool("venv/bin/ruff"), &arguments)).unwrap();
    let verify = |edits: &[_]| project.verify(edits, &["--from", report.to_str().unwrap()]);

    let mend = (LABELS, "import os\n\n", "");
    assert_verdict(&verify(&[mend]), "verified", "");
    let silence = (LABELS, "import os", "import os  # noqa: F401");
    assert_cause(&verify(&[silence]), "alert_suppressed", "");
    let undefined = (LABELS, "'shop'", "shop");
    assert_verdict(&verify(&[mend, undefined]), "rejected", "F821");
}

#[test]
fn a_mypy_alert_is_mended_and_not_silenced() {
    let home = Home::new();
    let labels = "def label(price: int) -> str:\n    return price\n";
    let project = analysed(&home, "[tool.mypy]\npretty = true\n", labels);
    let verify = |edit| project.verify(&[edit], &["--alerts"]);

    let mended = verify((LABELS, "return price", "return str(price)"));
    assert_verdict(&mended, "verified", "");
    let silenced = verify((LABELS, "return price", "return price  # type: ignore"));
    assert_cause(&silenced, "alert_suppressed", "");
}

#[test]
fn mypys_cache_of_the_base_hides_no_edit_of_the_same_size() {
    let home = Home::new();
    let labels = "def label(price: int) -> str:\n    return price\n";
    let settings = "[tool.mypy]\n";
    let project = analysed(&home, settings, &format!("{labels}\nCENTS: int = 100\n"));
    // With alerts as the defect, mypy has run on the base before it meets the patch.
    let edits = [
        (LABELS, "return price", "return 'ten'"),
        (LABELS, "100", "'1'"),
    ];
    let candidate = project.verify(&edits, &["--alerts"]);
    assert_eq!(check(&candidate, "failure_gone")["outcome"], "passed");
    assert_verdict(&candidate, "rejected", "labels.py:4");
}

#[test]
fn an_analyser_that_fails_does_not_look_clean() {
    let home = Home::new();
    let settings = "[tool.ruff]\nline-length = 'long'\n[tool.mypy]\nfiles = 'absent.py'\n";
    let project = shop(
        &home,
        &[("pyproject.toml", &format!("{MANIFEST}\n{settings}"))],
    );

    let candidate = project.verify(&[FIX], &[]);
    assert_eq!(check(&candidate, "static_recheck")["outcome"], "skipped");
    for note in ["ruff did not run", "mypy did not run"] {
        assert!(candidate.to_string().contains(note), "{candidate:#}");
    }
}

#[test]
fn tools_on_path_are_not_imposed_on_a_project() {
    let home = Home::new();
    let project = shop(&home, &[(PRICES, "import os\n")]);
    assert_eq!(detected(&project)["analysers"], serde_json::json!([]));
}

#[test]
fn semgrep_applies_the_rules_of_the_repository() {
    let rules = "\
rules:
  - id: no-eval
    pattern: eval(...)
    message: eval runs whatever it is given
    languages: [python]
    severity: ERROR
";
    let home = Home::new();
    let project = analysed(&home, "", "def price(text):\n    return eval(text)\n");
    project.write(".semgrep/python.yml", rules);
    project.commit("Forbid eval");
    let verify = |edits: &[_]| {
        let patch = project.patch(edits);
        let mut command = project.darner_command(&["verify", "--alerts", "--patch", &patch]);
        add_to_path(&mut command, &["semgrep/bin"]);
        answer(&mut command, &[0, 1])
    };

    let mend = (LABELS, "eval(text)", "int(text)");
    assert_verdict(&verify(&[mend]), "verified", "");
    let silence = (LABELS, "eval(text)", "eval(text)  # nosemgrep");
    assert_cause(&verify(&[silence]), "alert_suppressed", "");
    let broken = (".semgrep/more.yml", "", "rules: [{id: incomplete}]\n");
    assert_cause(&verify(&[mend, broken]), "analyser_fails", "Semgrep");
}

const RUFF: &str = "[tool.ruff]\nlint.select = ['F']\n";

#[test]
fn a_proof_goes_stale_when_its_defect_gains_an_alert() {
    let home = Home::new();
    // The two alerts differ in nothing but their place.
    let labels =
        "def net():\n    spare = 1\n    return 2\n\n\ndef gross():\n    spare = 1\n    return 3\n";
    let project = analysed(&home, RUFF, labels);
    let net = (LABELS, "    spare = 1\n    return 2", "    return 2");
    let gross = (LABELS, "    spare = 1\n    return 3", "    return 3");
    let part = project.verify(&[net], &["--alerts"]);
    assert_verdict(&part, "verified", "");
    let whole = project.verify(&[net, gross], &["--alerts"]);
    assert_eq!(whole["defect_id"], part["defect_id"]);

    let stale = |candidate| project.json(&["show", id(candidate)])["stale"].take();
    assert_says(&stale(&part), "has joined the defect");
    assert!(stale(&whole).is_null());
    let head = project.git(&["rev-parse", "HEAD"]);
    let refusal = project.json(&["accept", id(&part)]);
    assert_says(&refusal["error"], "ruff still reports");
    assert_eq!(project.git(&["rev-parse", "HEAD"]), head);
}

#[test]
fn an_edit_must_mend_both_the_test_and_the_alert_of_its_defect() {
    let home = Home::new();
    let manifest = format!("{MANIFEST}\n{RUFF}");
    let labels = (LABELS, "import os\n\nNAME = 'shop'\n");
    let project = shop(&home, &[("pyproject.toml", &manifest), labels]);
    let tidy = (LABELS, "import os\n\n", "");
    let failed = "FAILED tests/test_prices.py::test_tax_is_added - assert 0 == 4\n";
    project.write("../tests.log", failed);
    let whole = project.verify(&[FIX, tidy], &["--alerts", "--from", "../tests.log"]);
    assert_verdict(&whole, "verified", "ruff");

    let edit = |edits: &[_]| project.json(&["edit", id(&whole), "--patch", &project.patch(edits)]);
    assert_cause(&edit(&[tidy]), "test_fails", "");
    assert_cause(&edit(&[FIX]), "alert_remains", "ruff");
    let reworded = edit(&[
        FIX,
        (LABELS, "import os\n", "# What the shop calls itself.\n"),
    ]);
    assert_verdict(&reworded, "verified", "ruff");
    assert!(reworded["stale"].is_null(), "{reworded:#}");
}
