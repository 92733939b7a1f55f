use darner_domain::{MemoryTree, Repeated, SourceTree};

use super::*;
use crate::RepositoryPaths;

fn localized(mut failure: Failure, files: &[&str]) -> (String, Vec<String>) {
    let files: Vec<_> = files.iter().map(|it| it.to_string()).collect();
    let notes = RepositoryPaths::new(&files).localize(&mut failure);
    (failure.file.unwrap(), notes)
}

#[test]
fn a_java_package_finds_its_source_folder() {
    let (file, notes) = localized(
        only(sample("java.log")),
        &[
            "src/main/java/lib/Loans.java",
            "src/main/java/old/Loans.java",
        ],
    );
    assert_eq!(
        (file.as_str(), notes.len()),
        ("src/main/java/lib/Loans.java", 0)
    );
}

#[test]
fn a_package_in_two_modules_is_not_guessed() {
    let (file, notes) = localized(
        only(sample("java.log")),
        &["api/lib/Loans.java", "web/lib/Loans.java"],
    );
    assert_eq!(file, "lib/Loans.java");
    assert_eq!(
        notes,
        ["lib/Loans.java fits 2 files, such as api/lib/Loans.java or web/lib/Loans.java."]
    );
}

#[test]
fn a_go_import_path_finds_its_folder() {
    let failure = reading(sample("go-test-v.log")).defects.remove(0).failure;
    assert_eq!(
        localized(failure, &["loans/loans_test.go", "old/loans_test.go"]).0,
        "loans/loans_test.go"
    );
}

const MONOREPO: [(&str, &str); 9] = [
    ("package.json", r#"{"name": "shop"}"#),
    ("src/index.ts", ""),
    ("shop/src/index.ts", ""),
    ("apps/web/package.json", r#"{"name": "@shop/front"}"#),
    ("apps/web/src/index.ts", ""),
    ("api/package.json", "{}"),
    ("api/src/index.ts", ""),
    ("api/tests/test_a.py", ""),
    ("api/src/main/java/lib/Loans.java", ""),
];
const ERROR: &str = "src/index.ts(1,14): error TS2322: no\n";

fn in_the_monorepo(log: &str) -> Vec<String> {
    let others = [("tests/test_a.py", ""), ("web/lib/Loans.java", "")];
    let tree = MemoryTree::of(&[&MONOREPO[..], &others].concat());
    let paths = tree.paths();
    let repository = RepositoryPaths::new(&paths).with_packages_of(&tree);
    let place = |mut it: Repeated| {
        repository.localize(&mut it.failure);
        it.failure.test.or(it.failure.file).unwrap()
    };
    reading(log).defects.into_iter().map(place).collect()
}

#[test]
fn a_relative_path_starts_at_the_folder_of_its_step() {
    for (before, folder) in [
        (
            "> web@1.0.0 typecheck /ci/shop/apps/web\n> tsc\n\n",
            "apps/web/",
        ),
        ("> @shop/front@1.0.0 typecheck\n", "apps/web/"),
        ("$ cd apps\n$ cd web && npm ci\n$ tsc\n", "apps/web/"),
        ("##[group]Run cd api\n", "api/"),
        ("make[1]: Entering directory 'D:\\ci\\api'\n", "api/"),
        ("@shop/front:typecheck: ", "apps/web/"),
        ("apps/web typecheck: ", "apps/web/"),
        ("[api] ", "api/"),
        ("> shop@1.0.0 typecheck /ci/shop\n", ""),
        ("> shop@1.0.0 typecheck\n", ""),
        ("Running in /home/runner/work/api/api\n", ""),
        ("$ cd api\n$ cd ..\n", ""),
        ("$ cd api\n##[group]Run tsc\n", ""),
        (
            "make: Entering directory '/ci/api'\nmake: Leaving directory '/ci/api'\n",
            "",
        ),
    ] {
        assert_eq!(
            in_the_monorepo(&format!("{before}{ERROR}")),
            [format!("{folder}src/index.ts")],
            "{before}"
        );
    }
}

#[test]
fn one_path_in_two_packages_is_two_defects() {
    assert_eq!(
        in_the_monorepo(&format!("[api] {ERROR}apps/web build: {ERROR}")),
        ["api/src/index.ts", "apps/web/src/index.ts"]
    );
}

#[test]
fn the_folder_also_names_a_test_and_chooses_among_modules() {
    let pytest = "rootdir: /ci/shop/api\nFAILED tests/test_a.py::test_fee - no\n";
    for log in [pytest, "FAILED /ci/api/tests/test_a.py::test_fee - no\n"] {
        assert_eq!(in_the_monorepo(log), ["api/tests/test_a.py::test_fee"]);
    }
    assert_eq!(
        in_the_monorepo(&format!("> Task :api:run\n{}", sample("java.log"))),
        ["api/src/main/java/lib/Loans.java"]
    );
}
