use super::*;

fn lines(crash: &Failure) -> Vec<u32> {
    crash.frames.iter().map(|frame| frame.line).collect()
}

#[test]
fn a_chain_is_one_crash_at_its_cause() {
    assert_samples(
        &["python-chain.log"],
        &["crash /ci/library/shop/loans.py:5 KeyError"],
    );
    assert_samples(
        &["java.log"],
        &["crash lib/Loans.java:3 java.lang.ArithmeticException"],
    );
    assert_samples(
        &["node-cause.log"],
        &["crash /ci/library/src/loans.js:1 TypeError"],
    );
    assert_eq!(lines(&only(sample("python-chain.log"))), [5, 10, 12]);
}

#[test]
fn a_chain_goes_on_past_a_message_of_several_lines() {
    let wrapper = TRACEBACK
        .replace("line 5", "line 9")
        .replace("KeyError", "FeeError");
    let log = format!(
        "{TRACEBACK}DETAIL: no such key\n\nDuring handling of the above exception, another exception occurred:\n\n{wrapper}"
    );
    let crash = only(log);
    assert_eq!((brief(&crash).as_str(), lines(&crash)), (CRASH, vec![5, 9]));
}

#[test]
fn an_exception_group_gives_its_members() {
    assert_samples(
        &["python-group.log"],
        &["crash /ci/library/group.py:2 KeyError"],
    );
}

#[test]
fn panics() {
    assert_samples(
        &["go-panic.log"],
        &["crash /ci/library/loans/loans.go:3 panic"],
    );
    assert_samples(&["rust-panic.log"], &["crash src/lib.rs:6 panic"]);
    assert_eq!(
        found("thread 'main' panicked at 'too dear', src/old.rs:2:5"),
        ["crash src/old.rs:2 panic"]
    );
}

#[test]
fn traces_of_several_languages_in_one_log() {
    let log = [
        "python-chain.log",
        "java.log",
        "node-cause.log",
        "go-panic.log",
        "rust-panic.log",
    ]
    .map(sample);
    assert_eq!(found(log.concat()), log.map(found).concat());
}
