use super::*;
use crate::{RepositoryPaths, combined};

fn fingerprint(log: &str) -> String {
    let files = ["loans.py", "fees.py", "a.ts"].map(String::from);
    let mut failure = only(log);
    RepositoryPaths::new(&files).localize(&mut failure);
    failure.fingerprint()
}

#[test]
fn a_fingerprint_survives_moved_lines_other_machines_and_other_data() {
    for (one, other) in [
        (TRACEBACK, TRACEBACK.replace("line 5", "line 50").as_str()),
        (TRACEBACK, &TRACEBACK.replace("/app/", "D:\\ci\\")),
        (TRACEBACK, &TRACEBACK.replace("film", "game")),
        (
            "a.ts(1,7): error TS2304: No fee.",
            "a.ts(9,2): error TS2304: No fee.",
        ),
        (
            "loans.py:1:8: F401 `os` unused",
            "loans.py:4:8: F401 `os` unused",
        ),
        (
            "FAILED t.py::test_fee[1] - assert 1",
            "FAILED t.py::test_fee[2] - KeyError",
        ),
    ] {
        assert_eq!(fingerprint(one), fingerprint(other), "{other}");
    }
}

#[test]
fn another_error_function_or_file_is_another_failure() {
    for (from, to) in [
        ("KeyError", "TypeError"),
        ("in fee", "in due"),
        ("loans", "fees"),
    ] {
        assert_ne!(
            fingerprint(TRACEBACK),
            fingerprint(&TRACEBACK.replace(from, to)),
            "{to}"
        );
    }
}

#[test]
fn crashes_are_counted_within_a_log_and_across_logs() {
    let log = TRACEBACK.repeat(2) + &TRACEBACK.replace("film", "game");
    let whole = combined(vec![reading(log), reading(TRACEBACK)], Vec::new());
    assert!(matches!(&whole.defects[..], [crash] if crash.count == 4));
}

#[test]
fn a_test_that_is_printed_again_is_one_failure() {
    for log in ["pytest.log", "jest.log", "maven.log"].map(sample) {
        assert_eq!(reading(log.repeat(3)).defects, reading(log).defects);
    }
}
