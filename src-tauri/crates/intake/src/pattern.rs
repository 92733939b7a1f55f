use regex::Regex;

/// For patterns written in this crate, where a mistake is a bug and not bad input.
pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid built-in pattern")
}

/// A built-in pattern at the place of its use, compiled once.
macro_rules! compiled {
    ($source:expr) => {{
        static COMPILED: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| $crate::pattern::pattern($source));
        &*COMPILED
    }};
}
pub(crate) use compiled;
