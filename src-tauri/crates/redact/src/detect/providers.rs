//! Keys that are known by their shape alone. The list of providers is kept by `redact-secret`.

use std::sync::LazyLock;

use darner_domain::pattern;
use redact_secret::{BuiltInRegistry, DefaultPolicy, DetectionSelection, WholeInputLimits};
use regex::bytes::Regex;

use super::looks::is_dense;
use super::{Found, Kind, listed};

/// These detectors read names and syntax. Ours do that, and can tell source code from data.
const DONE_HERE: [&str; 4] = [
    "generic-token",
    "bearer-token",
    "connection-string",
    "private-key",
];
/// Prefixes of digests and of the ids of public objects, such as `req_...`.
const NOT_KEYS: &str = "sha md req msg call toolu chatcmpl cmpl resp run file org user cus ch pi pm \
    in sub evt acct price prod txn id pk test tmp temp index chunk main";
/// The library gets short texts only, so our time is linear whatever its detectors do.
const CONTEXT: usize = 96;
const LONGEST_PIECE: usize = 16 * 1024;

static REGISTRY: LazyLock<BuiltInRegistry> = LazyLock::new(|| {
    let all = BuiltInRegistry::with_built_in().expect("the built-in detectors are valid");
    all.with_detection(&DetectionSelection::exclude(DONE_HERE))
        .expect("the library has these detectors")
});
// Every key has a long run without spaces. Most text has none, and needs no closer look.
pattern!(LONG_RUN: Regex = r"(?-u)[\w+/=.~-]{20,}");
pattern!(PREFIXED: Regex = r"(?-u)(?:\\[nrt]|[^\w/.+\\-]|^)(([a-z]{2,8})(?:[_-][a-z]{2,8}\d{0,2}){0,2}[_-](?:\d+-){0,3}([A-Za-z0-9]{24,})[\w-]*|eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]*|ya29\.[\w.-]{20,})");

pub(super) fn find(text: &str) -> Vec<Found> {
    let mut found = Vec::new();
    let pieces = pieces(text);
    for &(start, end) in &pieces {
        found.extend(known(text, start, end));
    }
    if !pieces.is_empty() {
        found.extend(prefixed(text));
    }
    found
}

/// The surroundings of long runs that do not read as words.
fn pieces(text: &str) -> Vec<(usize, usize)> {
    let mut pieces: Vec<(usize, usize)> = Vec::new();
    for run in LONG_RUN.find_iter(text.as_bytes()) {
        let bytes = run.as_bytes();
        let capitals = bytes.iter().filter(|it| it.is_ascii_uppercase()).count();
        if capitals < 6 && !bytes.iter().any(u8::is_ascii_digit) {
            continue;
        }
        let start = text.floor_char_boundary(run.start().saturating_sub(CONTEXT));
        let end = text.ceil_char_boundary(run.end().min(start + LONGEST_PIECE) + CONTEXT);
        match pieces.last_mut() {
            Some(last) if start <= last.1 && end - last.0 <= LONGEST_PIECE => last.1 = end,
            _ => pieces.push((start, end)),
        }
    }
    pieces
}

fn known(text: &str, start: usize, end: usize) -> Vec<Found> {
    // Inside JSON a key can follow `\n`, where the library would see no start of a word.
    let piece = text[start..end].replace("\\n", " \n").replace("\\t", "  ");
    let limits = WholeInputLimits::default();
    let Ok(findings) = REGISTRY.scan_with_limits(&piece, &DefaultPolicy, &limits) else {
        // What cannot be searched is not let through.
        let (range, kind) = (start..end, Kind::Secret);
        return vec![Found { range, kind }];
    };
    let found = findings.iter().map(|finding| Found {
        range: start + finding.range().start()..start + finding.range().end(),
        kind: match finding.type_name().ends_with("key") {
            true => Kind::Key,
            false => Kind::Token,
        },
    });
    found.collect()
}

/// The library is strict about lengths, and cannot know every provider. Most keys are a short
/// prefix and a long random body, so that form is taken from anybody.
fn prefixed(text: &str) -> impl Iterator<Item = Found> {
    let matches = PREFIXED.captures_iter(text.as_bytes());
    matches.filter_map(|groups| {
        let part = |index| groups.get(index).map(|it| &text[it.range()]);
        let is_key = part(2).is_none_or(|it| !listed(NOT_KEYS, it)) && part(3).is_none_or(is_dense);
        let (range, kind) = (groups.get(1)?.range(), Kind::Token);
        is_key.then_some(Found { range, kind })
    })
}
