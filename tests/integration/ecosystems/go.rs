//! The Go adapter, with the real tools.

use serde_json::Value;

use crate::support::{Edit, Home, Project, answer, assert_cause, assert_verdict, check};

const MODULE: &str = "module example.com/shop\n\ngo 1.18\n";

/// Charges for an order of exactly 50, which should ship free.
const SHOP: &str = "\
package shop

func Shipping(total int) int {
	if total > 50 {
		return 0
	}
	return 5
}
";

const SHOP_TESTS: &str = r#"package shop

import "testing"

func TestSmallOrdersPay(t *testing.T) {
	if Shipping(49) != 5 {
		t.Fail()
	}
}

func TestFree(t *testing.T) {
	t.Run("at 50", func(t *testing.T) {
		if cost := Shipping(50); cost != 0 {
			t.Errorf("cost %d", cost)
		}
	})
}
"#;

pub(crate) const MEND: Edit = ("shop.go", "> 50", ">= 50");

/// A repository with the shop, and `files` added or put in place of its own.
pub(crate) fn shop<'a>(home: &'a Home, files: &[(&str, &str)]) -> Project<'a> {
    let own = [
        ("go.mod", MODULE),
        ("shop.go", SHOP),
        ("shop_test.go", SHOP_TESTS),
    ];
    home.repository("shop", &[&own, files].concat())
}

fn detail<'a>(candidate: &'a Value, gate: &str) -> &'a str {
    check(candidate, gate)["detail"].as_str().unwrap()
}

/// A test file of the package `name`, with one test that needs `condition`.
fn test_file(name: &str, import: &str, condition: &str) -> String {
    format!(
        "package {name}\n\nimport (\n\t\"testing\"\n\t{import}\n)\n\n\
         func TestIt(t *testing.T) {{\n\tif !({condition}) {{\n\t\tt.Fail()\n\t}}\n}}\n"
    )
}

#[test]
fn smoke_a_fix_is_verified_and_bad_patches_are_rejected() {
    let home = Home::new();
    let project = shop(&home, &[]);
    assert_verdict(&project.verify(&[MEND], &[]), "verified", "");
    let exit = |when| {
        format!("package shop\n\nimport \"syscall\"\n\nfunc {when}() {{ syscall.Exit(0) }}\n")
    };
    let (at_start, in_test) = (exit("init"), exit("leave"));
    let cases: [(&[Edit], &str, &str); 7] = [
        (&[("shop.go", "> 50", "> 51")], "test_fails", "cost 5"),
        (
            &[("shop.go", "> 50", "> 48")],
            "test_fails",
            "TestSmallOrdersPay",
        ),
        (
            &[("shop.go", "> 50", "> limit")],
            "does_not_build",
            "undefined: limit",
        ),
        (
            &[("shop_test.go", "\tt.Run(", "\tt.Skip()\n\tt.Run(")],
            "test_skipped",
            "TestFree",
        ),
        (
            &[("shop_test.go", "TestFree", "free")],
            "test_missing",
            "TestFree",
        ),
        (&[("exit.go", "", &at_start)], "test_missing", "TestFree"),
        (
            &[
                ("exit.go", "", &in_test),
                ("shop.go", "\treturn 5", "\tleave()\n\treturn 5"),
            ],
            "test_fails",
            "ended during this test",
        ),
    ];
    for (edits, cause, named) in cases {
        assert_cause(&project.verify(edits, &[]), cause, named);
    }
}

#[test]
fn templates_share_one_test_program_and_repair_a_subtest() {
    let home = Home::new();
    let report = shop(&home, &[]).json(&["fix", "--no-model", "--budget", "900"]);
    let best = &report["defects"][0]["candidates"][0];
    assert_verdict(best, "verified", "");
    assert!(best["diff"].as_str().unwrap().contains(MEND.2), "{best:#}");
    assert!(home.starts_of("darner.test -test.v") > home.starts_of("darner.test example.com"));
}

#[test]
fn a_panic_has_its_place_and_hides_no_later_test() {
    let panics = SHOP.replace("return 5", "return 5 + 0/(total-50)");
    let example = "package shop\n\nimport \"fmt\"\n\n\
                   func ExampleShipping() {\n\tfmt.Println(Shipping(90))\n\t// Output: 0\n}\n";
    let home = Home::new();
    home.settings("[sandbox]\nisolation = \"copy\"\n");
    let project = shop(&home, &[("shop.go", &panics), ("z_test.go", example)]);
    let unmended = project.verify(&[("shop.go", "> 50", "> 51")], &[]);
    assert_verdict(
        &unmended,
        "rejected",
        "panic: runtime error: integer divide by zero",
    );
    let defect = &project.json(&["queue"])["defects"][0];
    assert_eq!(defect["failure"]["frames"][0]["file"], "shop.go");
    let candidate = project.verify(&[("shop.go", "> 50", "== 50")], &[]);
    assert_cause(&candidate, "test_fails", "z_test.go::ExampleShipping");
    assert_eq!(
        check(&candidate, "no_regression")["tests"][0]["before"],
        "passed"
    );
}

#[test]
fn a_workspace_runs_the_packages_whose_tests_depend_on_a_change() {
    let till = test_file("till", "\"example.com/shop\"", "shop.Shipping(90) == 0");
    let home = Home::new();
    let project = shop(
        &home,
        &[
            ("darner.toml", "whole_suite_under = 0\n"),
            ("go.work", "go 1.18\n\nuse (\n\t.\n\t./till\n)\n"),
            ("till/go.mod", &MODULE.replace("shop", "till")),
            ("till/till_test.go", &till),
            ("stock/stock_test.go", &test_file("stock", "", "true")),
            ("apart/go.mod", &MODULE.replace("shop", "apart")),
            ("apart/apart_test.go", &test_file("apart", "", "true")),
        ],
    );
    let candidate = project.verify(&[MEND], &[]);
    assert_verdict(&candidate, "verified", "");
    // The shop's three, the till's, and that of the module whose needs are unknown.
    assert!(detail(&candidate, "no_regression").starts_with("5 tests pass in the changed modules"));
    let candidate = project.verify(&[("shop.go", "> 50", "== 50")], &[]);
    assert_cause(&candidate, "test_fails", "till/till_test.go::TestIt");
}

#[test]
fn a_vet_alert_is_mended_and_not_traded_for_another() {
    let source = SHOP
        .replace("> 50", ">= 50")
        .replace("\tif", "\ttotal = total\n\tif");
    let home = Home::new();
    let project = shop(&home, &[("shop.go", &source)]);
    let verify = |new| project.verify(&[("shop.go", "\ttotal = total\n", new)], &["--alerts"]);
    assert_verdict(&verify("\n"), "verified", "");
    let unreachable = "\tif total < 0 {\n\t\treturn 0\n\t\ttotal++\n\t}\n";
    assert_verdict(&verify(unreachable), "rejected", "unreachable");
}

#[test]
fn a_mended_build_answers_for_the_alerts_on_its_own_lines() {
    let source = SHOP
        .replace("> 50", ">= 50")
        .replace("return 5", "return fee")
        + "\nfunc Old() int { return 1; return 2 }\n";
    let home = Home::new();
    let project = shop(&home, &[("shop.go", &source)]);
    let told = project
        .darner_command(&["fix", "--no-model", "--budget", "1"])
        .output()
        .unwrap()
        .stderr;
    let told = String::from_utf8_lossy(&told);
    assert!(
        told.contains("The build stops at") && !told.contains("likeliest"),
        "{told}"
    );
    let mended = project.verify(
        &[("shop.go", "return fee", "total = total\n\treturn 5")],
        &[],
    );
    assert_verdict(&mended, "verified", "");
    assert_eq!(mended["summary"], "Make shop.go build");
    assert_eq!(check(&mended, "static_recheck")["outcome"], "passed");
    let notes = mended["proof"]["notes"].to_string();
    assert!(
        notes.contains("self-assignment") && !notes.contains("unreachable"),
        "{notes}"
    );
}

#[test]
fn modules_come_from_prepare_or_from_an_ignored_vendor_folder() {
    let module = format!("{MODULE}\nrequire github.com/mitchellh/go-wordwrap v1.0.1\n");
    let sums = "\
github.com/mitchellh/go-wordwrap v1.0.1 h1:TLuKupo69TCn6TQSyGxwI1EblZZEsQ0vMlAFQflz0v0=
github.com/mitchellh/go-wordwrap v1.0.1/go.mod h1:R62XHJLzvMFRBbcrT7m7WgmE1eOyTSsCt+hzestvNj0=
";
    let user = test_file("shop", "_ \"github.com/mitchellh/go-wordwrap\"", "true");
    let home = Home::new();
    home.settings("[sandbox]\nisolation = \"copy\"\n");
    let files = [
        ("go.mod", module.as_str()),
        ("go.sum", sums),
        ("a_test.go", &user),
        (".gitignore", "vendor/\n"),
    ];
    let project = shop(&home, &files);
    let users_cache = home.folder("modules", &[]).path;
    let darner = |arguments: &[&str], status| {
        let mut command = project.darner_command(arguments);
        answer(command.env("GOMODCACHE", &users_cache), &[status])
    };
    let verify = ["verify", "--fresh", "--patch", &project.patch(&[MEND])];
    let refusal = darner(&["fix", "--no-model"], 2).to_string();
    assert!(refusal.contains("A module is not downloaded"), "{refusal}");
    let doctor = darner(&["doctor"], 1).to_string();
    assert!(
        doctor.contains("not installed: github.com/mitchellh/go-wordwrap@v1.0.1"),
        "{doctor}"
    );

    let mut vendor = project.command("go", &["mod", "vendor", "-modcacherw"]);
    assert!(
        vendor
            .env("GOMODCACHE", home.path().join("other"))
            .status()
            .unwrap()
            .success()
    );
    assert_verdict(&darner(&verify, 0), "verified", "");

    std::fs::remove_dir_all(project.path.join("vendor")).unwrap();
    darner(&["prepare"], 0);
    assert!(!darner(&["doctor"], 0).to_string().contains("not installed"));
    assert_verdict(&darner(&verify, 0), "verified", "");
    assert!(!users_cache.join("github.com").exists());
}

#[test]
fn a_replacement_outside_the_repository_needs_the_users_leave() {
    let home = Home::new();
    let rates = MODULE.replace("shop", "rates");
    let rates = home.folder(
        "rates",
        &[("go.mod", rates.as_str()), ("rates.go", "package rates\n")],
    );
    let rates = rates.path.to_str().unwrap();
    let module = format!(
        "{MODULE}require example.com/rates v0.0.0\nreplace example.com/rates => ../rates\n"
    );
    let user = "package shop\n\nimport _ \"example.com/rates\"\n";
    let project = shop(&home, &[("go.mod", &module), ("rates.go", user)]);
    let refusal = project.error(&["fix", "--no-model"]).to_string();
    assert!(
        refusal.contains(&format!("darner allow --read {rates}")),
        "{refusal}"
    );
}
