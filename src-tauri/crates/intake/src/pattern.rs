use regex::Regex;

/// For patterns written in this crate, where a mistake is a bug and not bad input.
pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid built-in pattern")
}
