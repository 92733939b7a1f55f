//! Prints what the detector finds in files, to measure false alarms and speed.
//!
//! `find DIR -type f | cargo run -p darner-redact --example hits -- secrets` (or `personal`)

use std::time::{Duration, Instant};

use darner_redact::detect;

fn main() {
    let find = match std::env::args().nth(1).as_deref() {
        Some("personal") => detect::personal_data,
        _ => detect::secrets,
    };
    let short = "FAILED tests/test_shop.py::test_total - assert 5 == 77";
    for call in ["first", "second"] {
        let start = Instant::now();
        find(short);
        eprintln!("{call} call: {:?}", start.elapsed());
    }
    let (mut files, mut bytes, mut hits, mut time) = (0, 0, 0, Duration::ZERO);
    for path in std::io::stdin().lines().map_while(Result::ok) {
        let Ok(text) = std::fs::read_to_string(&path) else {
            continue;
        };
        let start = Instant::now();
        let found = find(&text);
        time += start.elapsed();
        (files, bytes, hits) = (files + 1, bytes + text.len(), hits + found.len());
        for detect::Found { range, kind } in found {
            let before =
                &text[text.floor_char_boundary(range.start.saturating_sub(40))..range.start];
            let before = before.rsplit('\n').next().unwrap_or_default().trim_start();
            let value: String = text[range].chars().take(50).collect();
            println!("{path}\t{kind:?}\t{before}«{}»", value.escape_debug());
        }
    }
    eprintln!("{files} files, {bytes} bytes, {hits} hits, {time:?}");
}
