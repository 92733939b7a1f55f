//! The Rust adapter, with the real tools.

use serde_json::Value;

use crate::support::{Edit, Home, Project, answer, assert_cause, assert_verdict, check, tool};

pub(crate) const MANIFEST: &str =
    "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n";

/// Charges for an order of exactly 50, which should ship free.
pub(crate) const SHOP: &str = "\
pub fn shipping(total: u32) -> u32 {
    if total > 50 {
        return 0;
    }
    5
}

#[cfg(test)]
mod tests {
    #[test]
    fn small_orders_pay() {
        assert_eq!(super::shipping(49), 5);
    }

    #[test]
    fn free_from_the_threshold() {
        assert_eq!(super::shipping(50), 0);
    }
}
";

pub(crate) const MEND: Edit = ("src/lib.rs", "> 50", "> 49");
const NO_FIX: Edit = ("src/lib.rs", "> 50", "> 51");

/// A repository with the shop, and `files` added or put in place of its own.
pub(crate) fn shop<'a>(home: &'a Home, files: &[(&str, &str)]) -> Project<'a> {
    let own = [
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", SHOP),
        (".gitignore", "target/\nCargo.lock\n"),
    ];
    home.repository("shop", &[&own, files].concat())
}

fn detail<'a>(candidate: &'a Value, gate: &str) -> &'a str {
    check(candidate, gate)["detail"].as_str().unwrap()
}

#[test]
fn smoke_templates_repair_a_cargo_project() {
    let home = Home::new();
    let repairs = shop(&home, &[]).json(&["fix", "--no-model", "--budget", "600"]);
    let best = &repairs["defects"][0]["candidates"][0];
    assert_verdict(best, "verified", "");
    let diff = best["diff"].as_str().unwrap();
    assert!(diff.contains("+    if total >= 50 {"), "{diff}");
}

#[test]
fn candidates_of_one_build_do_not_meet_each_others_leftovers() {
    let home = Home::new();
    let code = "pub fn net(gross: i32, tare: i32, spilt: i32) -> i32 {
    if gross > tare {
        return gross - tare - tare;
    }
    spilt
}

#[test]
fn weighs() {
    std::fs::create_dir(\"out\").unwrap();
    assert_eq!([net(90, 20, 3), net(50, 7, 1)], [67, 42]);
    std::fs::remove_dir(\"out\").unwrap();
}
";
    let repairs =
        shop(&home, &[("src/lib.rs", code)]).json(&["fix", "--no-model", "--budget", "600"]);
    assert_verdict(&repairs["defects"][0]["candidates"][0], "verified", "");
}

#[test]
fn the_compilers_own_suggestions_are_tried_together() {
    let home = Home::new();
    let broken = SHOP
        .replace("if total > 50", "if totl >= 50")
        .replace("    5\n", "    HashSet::from([1]).len() as u32 + 4\n");
    let repairs =
        shop(&home, &[("src/lib.rs", &broken)]).json(&["fix", "--no-model", "--budget", "600"]);
    let best = &repairs["defects"][0]["candidates"][0];
    assert_verdict(best, "verified", "");
    let diff = best["diff"].as_str().unwrap();
    assert!(
        best["source"] == "tool" && diff.contains("+use std::collections::HashSet;"),
        "{best:#}"
    );
}

#[test]
fn bad_patches_are_rejected() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let failing = "    #[test]\n    fn free";
    for (old, new, cause, named) in [
        ("> 50", "> 48", "test_fails", "small_orders_pay"),
        ("> 50", "> limit", "does_not_build", "E0425"),
        (
            failing,
            "    #[test]\n    #[ignore]\n    fn free",
            "test_skipped",
            "threshold",
        ),
        (failing, "    fn free", "test_missing", "threshold"),
        (
            "    5\n",
            "    std::process::exit(0)\n",
            "tests_unfinished",
            "threshold",
        ),
    ] {
        let candidate = project.verify(&[("src/lib.rs", old, new)], &[]);
        assert_cause(&candidate, cause, named);
    }
}

#[test]
fn a_test_that_ends_its_program_is_a_defect() {
    let abort = "assert!(total != 50 || std::process::abort());\n    if";
    let source = SHOP.replacen("if", abort, 1).replace("> 50", ">= 50");
    let home = Home::new();
    let project = shop(&home, &[("src/lib.rs", &source)]);
    let candidate = project.verify(&[("src/lib.rs", abort, "if")], &[]);
    assert_verdict(&candidate, "verified", "");
    assert!(detail(&candidate, "failure_gone").contains("free_from_the_threshold failed before"));
}

/// Every edit keeps the file's size, and every build folder looks newer than any source.
fn no_other_build_stands_in(isolation: &str) {
    let home = Home::new();
    home.settings(&format!("[sandbox]\nisolation = \"{isolation}\"\n"));
    let project = shop(&home, &[]);
    let date_builds_ahead = || {
        let find = "find .. ( -path */target/* -o -path */cargo-*/* ) -exec touch -d tomorrow {} +";
        let words: Vec<_> = find.split_whitespace().collect();
        project.succeed(words[0], &words[1..]);
    };
    project.edit(&[MEND]);
    project.succeed(
        "cargo",
        &["test", "--offline", "--lib", "--target-dir=target"],
    );
    project.git(&["checkout", "."]);
    for (edit, verdict, reason) in [
        (MEND, "verified", ""),
        (NO_FIX, "rejected", "threshold fails"),
        (("src/lib.rs", "l > 50", "l >=50"), "verified", ""),
    ] {
        date_builds_ahead();
        assert_verdict(&project.verify(&[edit], &[]), verdict, reason);
    }
}

#[test]
fn no_other_build_stands_in_under_an_overlay() {
    no_other_build_stands_in("overlay");
}

#[test]
fn no_other_build_stands_in_within_a_copy() {
    no_other_build_stands_in("copy");
}

#[test]
fn a_build_script_sees_a_change_to_a_file_that_it_does_not_declare() {
    let script = r#"fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    println!("cargo:rustc-env=LIMIT={}", std::fs::read_to_string("limit").unwrap());
}"#;
    let source = SHOP.replace("> 50", r#"> env!("LIMIT").parse().unwrap()"#);
    let home = Home::new();
    let files = [
        ("build.rs", script),
        ("limit", "50\n"),
        ("src/lib.rs", &source),
    ];
    let candidate = shop(&home, &files).verify(&[("limit", "50", "49")], &[]);
    assert_verdict(&candidate, "verified", "");
}

#[test]
fn a_workspace_runs_the_members_that_depend_on_a_change() {
    let workspace = format!("{MANIFEST}[workspace]\nmembers = [\"till\", \"stock\"]\n");
    let till = MANIFEST.replace("shop", "till") + "[dependencies]\nshop = { path = \"..\" }\n";
    let home = Home::new();
    let project = shop(
        &home,
        &[
            ("darner.toml", "whole_suite_under = 0\n"),
            ("Cargo.toml", &workspace),
            ("till/Cargo.toml", &till),
            (
                "till/src/lib.rs",
                "#[test]\nfn bulk() {\n    assert_eq!(shop::shipping(90), 0);\n}\n",
            ),
            ("stock/Cargo.toml", &MANIFEST.replace("shop", "stock")),
            ("stock/src/lib.rs", "#[test]\nfn unrelated() {}\n"),
        ],
    );
    let candidate = project.verify(&[MEND], &[]);
    assert_verdict(&candidate, "verified", "");
    assert!(detail(&candidate, "no_regression").starts_with("3 tests pass in the changed modules"));
    let candidate = project.verify(&[("src/lib.rs", "> 50", "== 50")], &[]);
    assert_cause(&candidate, "test_fails", "till/src/lib.rs::bulk");
}

#[test]
fn a_doc_test_keeps_its_name_when_its_line_moves() {
    let source =
        "/// ```\n/// assert_eq!(shop::rate(), 5);\n/// ```\npub fn rate() -> u32 {\n    4\n}\n";
    let home = Home::new();
    let project = shop(&home, &[("src/lib.rs", source)]);
    let edits = [
        ("src/lib.rs", "/// ```", "/// The flat rate.\n///\n/// ```"),
        ("src/lib.rs", "4", "5"),
    ];
    let candidate = project.verify(&edits, &[]);
    assert_verdict(&candidate, "verified", "");
    assert!(detail(&candidate, "failure_gone").starts_with("src/lib.rs - rate (doc test) failed"));
    assert_eq!(project.json(&["queue"])["defects"][0]["failure"]["line"], 1);
}

#[test]
fn a_clippy_alert_is_mended_and_not_suppressed_or_traded_for_another() {
    let source = SHOP
        .replace("> 50", ">= 50")
        .replace("    5\n", "    return 5;\n");
    let home = Home::new();
    let project = shop(&home, &[("src/lib.rs", &source)]);
    let verify = |old, new| project.verify(&[("src/lib.rs", old, new)], &["--alerts"]);
    assert_verdict(&verify("return 5;", "5"), "verified", "");
    let allowed = "#[allow(clippy::needless_return)]\npub fn";
    assert_cause(&verify("pub fn", allowed), "alert_suppressed", "");
    let denied = "5 + u32::from(total != total)";
    assert_verdict(&verify("return 5;", denied), "rejected", "clippy::eq_op");
}

#[test]
fn prepare_fetches_the_crates_of_a_project_without_a_lock_file() {
    let home = Home::new();
    home.settings("[sandbox]\nisolation = \"copy\"\n");
    let manifest = format!("{MANIFEST}[dependencies]\nitoa = \"=1.0.14\"\n");
    let project = shop(&home, &[("Cargo.toml", &manifest)]);
    // Where crates come from stays as on this machine; the downloads do not.
    let cargo_home = home.folder("cargo-home", &[("credentials.toml", "")]).path;
    let settings = std::path::Path::new(env!("CARGO_HOME")).join("config.toml");
    if settings.exists() {
        std::fs::copy(settings, cargo_home.join("config.toml")).unwrap();
    }
    let darner = |arguments: &[&str], status| {
        let mut command = project.darner_command(arguments);
        answer(command.env("CARGO_HOME", &cargo_home), &[status])
    };
    let refusal = darner(&["fix", "--no-model"], 2).to_string();
    assert!(refusal.contains("darner prepare"), "{refusal}");
    darner(&["prepare"], 0);
    let candidate = darner(&["verify", "--patch", &project.patch(&[MEND])], 0);
    assert_verdict(&candidate, "verified", "");
    assert!(!project.path.join("Cargo.lock").exists() && !cargo_home.join("registry").exists());
}

#[test]
fn a_path_dependency_outside_the_repository_needs_the_users_leave() {
    let home = Home::new();
    let rates = MANIFEST.replace("shop", "rates");
    let rates = home.folder(
        "rates",
        &[("Cargo.toml", rates.as_str()), ("src/lib.rs", "")],
    );
    let rates = rates.path.to_str().unwrap();
    let manifest = format!("{MANIFEST}[dependencies]\nrates = {{ path = \"../rates\" }}\n");
    let project = shop(&home, &[("Cargo.toml", &manifest)]);
    let refusal = project.error(&["fix", "--no-model"]).to_string();
    assert!(
        refusal.contains(&format!("darner allow --read {rates}")),
        "{refusal}"
    );
    project.darner(&["allow", "--read", rates]);
    assert_verdict(&project.verify(&[MEND], &[]), "verified", "");
}

#[test]
fn nextest_runs_where_it_is_configured_and_documentation_tests_follow() {
    // These pass only in a process of their own.
    let alone = "\
static RAN: std::sync::Once = std::sync::Once::new();

fn alone() {
    assert!(!RAN.is_completed());
    RAN.call_once(|| ());
}

#[test]
fn one() {
    alone();
}

#[test]
fn two() {
    alone();
}
";
    let documented = format!("/// ```\n/// assert_eq!(shop::shipping(60), 0);\n/// ```\n{SHOP}");
    let home = Home::new();
    let files = [
        (".config/nextest.toml", "[profile.default]\nretries = 2\n"),
        ("src/lib.rs", &documented),
        ("tests/alone.rs", alone),
    ];
    let project = shop(&home, &files);
    let verify = |edit| {
        let patch = project.patch(&[edit]);
        let mut command = project.darner_command(&["verify", "--patch", &patch]);
        let path = project.succeed("printenv", &["PATH"]);
        let nextest = tool("runners/nextest/bin");
        command.env("PATH", format!("{}:{}", path.trim_end(), nextest.display()));
        answer(&mut command, &[0, 1])
    };
    let fixed = verify(MEND);
    assert_verdict(
        &fixed,
        "verified",
        "src/lib.rs::tests::free_from_the_threshold",
    );
    assert!(
        detail(&fixed, "no_regression").starts_with("5 tests pass"),
        "{fixed:#}"
    );
    assert_verdict(
        &verify(("src/lib.rs", "> 50", "== 50")),
        "rejected",
        "(doc test)",
    );
}
