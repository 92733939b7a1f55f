//! Which files are runs of the same thing, so that a later one can speak for an earlier one.

use darner_domain::pattern;

/// A file's path without its run number, date or rotation. Other numbers, such as a shard's or a
/// pull request's, tell different things apart and stay.
pub(crate) fn series_of(path: &str) -> String {
    pattern!(
        COUNTER = r"(?i)(?<word>build|run|pipeline|attempt)[-_ #]?\d+|\d{9,}|20\d\d[-_]?[01]\d[-_]?[0-3]\d(?:[-_:t]?\d\d)*|(?<log>\.log)\.\d+$"
    );
    format!("{}\n", COUNTER.replace_all(path, "$word$log"))
}

/// False for a name with a long id. That may be a job's id, so its series can mix different jobs.
pub(super) fn names_its_job(path: &str) -> bool {
    path.split(|it: char| !it.is_ascii_digit())
        .all(|number| number.len() < 9)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_form_a_series_and_shards_do_not() {
        for (one, other) in [
            ("build-9.log", "build-10.log"),
            ("ci/2026-01-31T10-00.xml", "ci/2026-02-01T09-30.xml"),
            ("app.log", "app.log.1"),
        ] {
            assert_eq!(series_of(one), series_of(other));
        }
        for (one, other) in [
            ("shard-1.xml", "shard-2.xml"),
            ("pr-1234.log", "pr-1235.log"),
        ] {
            assert_ne!(series_of(one), series_of(other));
        }
    }
}
