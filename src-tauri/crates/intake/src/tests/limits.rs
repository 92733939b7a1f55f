use std::io::{self, Read};

use super::*;
use crate::limits::{Bounded, LARGEST_INPUT, MOST_ENTRIES, MOST_FAILURES};

fn endless(start: &str, filler: u8) -> String {
    let input = start.as_bytes().chain(io::repeat(filler));
    crate::read(input).unwrap_err().message
}

#[test]
fn a_file_is_refused_by_its_size_alone() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(LARGEST_INPUT + 1).unwrap();
    let message = crate::read_file(file.path()).unwrap_err().message;
    assert!(message.starts_with(file.path().to_str().unwrap()));
    assert!(message.ends_with("it is over the limit of 1024 MB."));
}

#[test]
fn a_stream_fails_at_its_limit_instead_of_ending() {
    let copy = |left| {
        io::copy(
            &mut Bounded {
                source: &b"four"[..],
                left,
            },
            &mut io::sink(),
        )
    };
    assert_eq!(copy(4).unwrap(), 4);
    assert!(copy(3).unwrap_err().to_string().contains("over the limit"));
}

#[test]
fn an_endless_line() {
    assert!(endless("ready\n", b'x').contains("line 2 is over the limit of 8 MB"));
}

#[test]
fn an_endless_report() {
    assert!(endless("<testsuite>", b'x').contains("the report is over the limit of 64 MB"));
}

#[test]
fn deep_nesting() {
    for opening in ["<testsuite>", "{\"a\":", "["] {
        assert!(
            refusal(opening.repeat(10_000)).contains("nests over 128 deep"),
            "{opening}"
        );
    }
}

/// With the expanded size in its index changed.
fn zip_that_claims(size: u32) -> Vec<u8> {
    let mut zip = zipped(&[("a.log", TRACEBACK)]);
    let entry = zip.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
    zip[entry + 24..entry + 28].copy_from_slice(&size.to_le_bytes());
    zip
}

#[test]
fn a_zip_is_refused_by_what_it_would_expand_to() {
    assert!(refusal(zip_that_claims(2 << 30)).contains("expands to over the limit of 1024 MB"));
}

#[test]
fn an_entry_is_not_read_past_the_size_that_it_claims() {
    let reading = reading(zip_that_claims(10));
    assert!(reading.defects.is_empty() && reading.summary.starts_with("a.log: It was not read"));
}

#[test]
fn a_zip_of_too_many_files() {
    let names: Vec<_> = (0..=MOST_ENTRIES).map(|it| it.to_string()).collect();
    let files: Vec<_> = names.iter().map(|name| (name.as_str(), "")).collect();
    assert!(refusal(zipped(&files)).contains("over 10000 files"));
}

#[test]
fn failures_past_the_limit_are_noted() {
    let log: String = (0..=MOST_FAILURES)
        .map(|line| format!("a.c:{line}: error: no\n"))
        .collect();
    let reading = reading(log);
    assert_eq!(reading.defects.len(), MOST_FAILURES);
    assert_eq!(
        reading.notes,
        ["It holds more: only the first 1000 failures are kept."]
    );
}

#[test]
fn a_long_trace_keeps_its_innermost_frames_and_both_ends() {
    let outer = "  File \"/app/loans.py\", line 9, in renew\n".repeat(500);
    let crash = only(TRACEBACK.replacen('\n', &format!("\n{outer}"), 1));
    assert_eq!((brief(&crash).as_str(), crash.frames.len()), (CRASH, 100));
    assert!(crash.output.len() <= 16 << 10);
    assert!(crash.output.starts_with("Traceback") && crash.output.ends_with("'film'"));
}
