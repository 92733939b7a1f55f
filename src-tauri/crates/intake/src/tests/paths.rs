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
