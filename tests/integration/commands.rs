//! Projects that say how they are run, in `darner.toml`.

use serde_json::json;

use crate::shop::{FIX, assert_says, shop};
use crate::support::{
    Home, SHIPPING, SHIPPING_TESTS, assert_cause, assert_error, assert_verdict, check,
};

const RUNNER: &str = r#"
. ./total.sh
result() { [ "$(total $2)" = "$3" ] || wrong='<failure message="wrong total"/>'; echo "<testcase classname='total' name='$1'>$wrong</testcase>"; wrong=; }
mkdir -p out
{ echo '<testsuite>'; result zero '0 0' 0; result sum '2 3' 5; echo '</testsuite>'; } > out/junit.xml
"#;

/// Reports each line that holds `TODO`.
const ANALYSER: &str = r#"
import json
place = lambda number: {"physicalLocation": {"artifactLocation": {"uri": "shipping.py"}, "region": {"startLine": number}}}
results = [
    {"ruleId": rule, "level": "warning", "message": {"text": rule}, "locations": [place(number)]}
    for number, line in enumerate(open("shipping.py"), 1)
    for rule in ["TODO", "XXX"] if rule in line and "noqa" not in line
]
if "ALL" in open("shipping.py").read():
    results.append({"ruleId": "ALL", "level": "error", "message": {"text": "About the whole project"}})
print(json.dumps({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "Leftovers"}}, "results": results}]}))
"#;

#[test]
fn any_toolchain_works_through_commands_and_a_junit_file() {
    let home = Home::new();
    let project = home.repository(
        "sums",
        &[
            ("total.sh", "total() { echo $(($1 * $2)); }\n"),
            ("check.sh", RUNNER),
        ],
    );
    project.darner(&["init"]);
    assert_eq!(project.error(&["fix"])["code"], "no_test_command");
    project.edit(&[
        (
            "darner.toml",
            "# build = \"make\"",
            "build = 'sh -n total.sh'",
        ),
        (
            "darner.toml",
            "# test = \"make test\"",
            "test = 'sh check.sh'",
        ),
        (
            "darner.toml",
            "# junit = \"build/junit.xml\"",
            "junit = 'out/*.xml'",
        ),
    ]);
    project.commit("Say how to test");
    assert_says(&project.error(&["init"]), "exists already");

    assert_verdict(
        &project.verify(&[("total.sh", "*", "+")], &[]),
        "verified",
        "total::sum",
    );
    assert_verdict(
        &project.verify(&[("total.sh", "$1 * $2", "5")], &[]),
        "rejected",
        "total::zero",
    );
    assert_cause(
        &project.verify(&[("total.sh", "}", "")], &[]),
        "does_not_build",
        "",
    );
    assert_cause(
        &project.verify(&[("total.sh", "total()", "exit 0\ntotal()")], &[]),
        "test_missing",
        "",
    );
    let own_command = ("darner.toml", "sh check.sh", "true");
    assert_cause(
        &project.verify(&[own_command], &[]),
        "test_fails",
        "total::sum",
    );
}

#[test]
fn a_monorepo_runs_the_changed_package_its_dependents_and_the_smoke_tests() {
    let home = Home::new();
    let config = "\
whole_suite_under = 0
smoke = ['mail/test_mail.py::test_smoke']
[[package]]
path = 'shop'
depends_on = []
[[package]]
path = 'till'
test = 'PYTHONPATH=../shop python3 -m pytest'
depends_on = ['shop']
[[package]]
path = 'mail'
depends_on = []
";
    let project = home.repository(
        "mono",
        &[
            ("darner.toml", config),
            ("shop/shipping.py", SHIPPING.1),
            ("shop/test_shipping.py", SHIPPING_TESTS.1),
            (
                "till/test_till.py",
                "import shipping\n\ndef test_limit():\n    assert shipping.FREE_FROM == 50\n",
            ),
            (
                "mail/test_mail.py",
                "def test_smoke(): pass\ndef test_other(): pass\n",
            ),
        ],
    );
    let fix = ("shop/shipping.py", FIX.1, FIX.2);
    let good = project.verify(&[fix], &[]);
    assert_verdict(&good, "verified", "shop/test_shipping.py::test_free");
    assert_says(
        check(&good, "no_regression"),
        "5 tests pass in the changed modules",
    );
    let breaks_a_dependent = project.verify(&[("shop/shipping.py", "= 50", "= 49")], &[]);
    assert_verdict(
        &breaks_a_dependent,
        "rejected",
        "till/test_till.py::test_limit",
    );
}

#[test]
fn any_analyser_that_writes_sarif_is_rechecked() {
    let home = Home::new();
    let source = SHIPPING.1.replace(FIX.1, FIX.2) + "# TODO: round\n";
    let project = shop(
        &home,
        &[("shipping.py", &source), ("tools/leftovers.py", ANALYSER)],
    );
    let alert = home.path().join("alert.sarif").display().to_string();
    std::fs::write(&alert, project.succeed("python3", &["tools/leftovers.py"])).unwrap();
    let verify = |new| {
        project.verify(
            &[
                ("shipping.py", "# TODO: round\n", new),
                ("shipping.py", "FREE", "\n\nFREE"),
            ],
            &["--from", &alert],
        )
    };
    assert_cause(&verify(""), "not_reproduced", "[[analyser]]");

    project.write(
        "darner.toml",
        "[[analyser]]\nname = 'leftovers'\ncommand = 'python3 tools/leftovers.py'\n",
    );
    project.commit("Connect the analyser");
    assert_verdict(&verify(""), "verified", "TODO");
    assert_cause(&verify("# TODO: round up\n"), "alert_remains", "");
    assert_cause(&verify("# TODO: round  # noqa\n"), "alert_suppressed", "");
    assert_cause(&verify("# XXX: round\n"), "new_alert", "XXX");
    assert_cause(&verify("# ALL\n"), "new_alert", "About the whole project");
}

#[test]
fn an_analyser_that_is_missing_or_crashes_gives_no_clean_bill() {
    let home = Home::new();
    let source = SHIPPING.1.replace(FIX.1, FIX.2) + "# TODO: round\n";
    let tool = "tools/leftovers.py";
    let project = shop(&home, &[("shipping.py", &source), (tool, ANALYSER)]);
    home.settings("[watch]\nbudget = 1\n");
    let refusal = || project.error(&["fix", "--alerts"]);
    assert_error(&refusal(), "tests_cannot_start", "[[analyser]]");

    project.json(&["connect", "commits"]);
    let status_with = |path: &str, text: &str| {
        project.write(path, text);
        project.commit("Change the analyser");
        project.json(&["watch", "--once"]);
        project.json(&["queue", "--all"])["defects"][0]["status"].take()
    };
    let settings = format!("[[analyser]]\nname = 'leftovers'\ncommand = 'python3 {tool}'\n");
    assert_eq!(status_with("darner.toml", &settings), "no_fix");
    assert_ne!(
        status_with(tool, "exit('Out of memory')\n"),
        "fixed_elsewhere"
    );
    assert_says(&refusal(), "Out of memory");

    project.edit(&[("shipping.py", "# TODO: round\n", "")]);
    assert_eq!(status_with(tool, ANALYSER), "fixed_elsewhere");
    assert_eq!(
        project.json(&["fix", "--alerts"])["summary"],
        "Nothing fails."
    );
}

#[test]
fn a_draft_changes_nothing_until_it_is_edited() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let detected = project.json(&["add"])["detection"].take();
    assert_eq!(detected["problems"], json!([]));
    project.darner(&["init"]);
    assert_eq!(project.json(&["add"])["detection"], detected);
    project.edit(&[(
        "darner.toml",
        "# test = \"python3 -m pytest",
        "test = \"python3 -m pytest -k orders",
    )]);
    assert_eq!(
        project.json(&["fix"])["summary"],
        "Nothing fails: 2 tests passed."
    );
}
