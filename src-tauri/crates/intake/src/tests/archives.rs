use darner_domain::Conclusion;
use flate2::{Compression, write::GzEncoder};

use super::*;

#[test]
fn a_github_zip_holds_each_job_twice_and_is_read_once() {
    let job = github_step(TRACEBACK, true);
    let zip = zipped(&[
        ("0_test.txt", &job),
        ("test/3_Run.txt", &job),
        ("1_lint.txt", PASSED),
        ("logo.ico", "a\0b\0c\0d\0"),
    ]);
    let reading = reading(zip);
    assert!(matches!(&reading.defects[..], [it] if it.count == 1 && brief(&it.failure) == CRASH));
    assert!(reading.notes.is_empty());
}

#[test]
fn a_broken_file_is_named_and_the_whole_is_not_green() {
    let reading = reading(zipped(&[("a.log", PASSED), ("b.xml", "<testsuite>")]));
    assert_eq!(reading.conclusion, Conclusion::NotUnderstood);
    assert!(reading.summary.starts_with("b.xml: "));
}

#[test]
fn a_zip_that_is_cut_short_is_refused() {
    assert!(refusal(&zipped(&[("a.log", TRACEBACK)])[..60]).contains("damaged or cut short"));
}

#[test]
fn gzip() {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(TRACEBACK.as_bytes()).unwrap();
    assert_eq!(found(gzip.finish().unwrap()), [CRASH]);
}
