//! A test whose name holds a random value is the same test in every run.

use darner_domain::{RANDOM_PART, pattern};

// A UUID, a time, an address, a digest and a long number.
pattern!(
    VOLATILE = concat!(
        r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}",
        r"|(?:\d{4}-\d\d-\d\d[T _])?\d\d:\d\d:\d\d(?:\.\d+)?",
        r"|0x[0-9a-f]{8,}|\b[0-9a-f]{16,}\b|\d{10,}(?:\.\d+)?|\b\d+\.\d{9,}",
    )
);

/// `name` with a mark for each such value. One that `source`, the text of the test's file, spells
/// out is no random value.
pub(crate) fn steady(name: &str, source: impl FnOnce() -> Option<String>) -> String {
    if !VOLATILE.is_match(name) {
        return name.to_owned();
    }
    let source = source().unwrap_or_default();
    let masked = |found: &regex::Captures<'_>| match source.contains(&found[0]) {
        true => found[0].to_owned(),
        false => RANDOM_PART.to_owned(),
    };
    VOLATILE.replace_all(name, masked).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_value_that_the_file_does_not_spell_is_masked() {
        let source = || Some("it('parses 2024-01-02T03:04:05')".to_owned());
        for (name, expected) in [
            (
                "order 1b4e28ba-2fa1-41d2-883f-0016d3cca427 ships",
                "order <random> ships",
            ),
            ("TestSave[at_1798788247123]", "TestSave[at_<random>]"),
            ("rounds 0.8444218515250481", "rounds <random>"),
            ("parses 2027-01-01T07:24:07.123Z", "parses <random>Z"),
            ("parses 2024-01-02T03:04:05", "parses 2024-01-02T03:04:05"),
            ("adds 1000 and 0.25", "adds 1000 and 0.25"),
        ] {
            assert_eq!(steady(name, source), expected);
        }
    }
}
