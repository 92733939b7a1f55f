//! Patterns that are compiled only when a text gives a reason.

use std::sync::OnceLock;

use regex::bytes::Regex;

use super::{Found, Kind, pattern};

pub(super) struct Shape {
    kind: Kind,
    /// A cheap pattern that every match holds.
    clue: Deferred,
    /// The first group that takes part in a match is the value.
    whole: Deferred,
    accepts: fn(&str) -> bool,
}

impl Shape {
    pub(super) const fn new(
        kind: Kind,
        clue: &'static str,
        whole: &'static str,
        accepts: fn(&str) -> bool,
    ) -> Self {
        Self {
            kind,
            clue: Deferred(clue, OnceLock::new()),
            whole: Deferred(whole, OnceLock::new()),
            accepts,
        }
    }

    pub(super) fn find(&self, text: &str) -> Vec<Found> {
        if !self.clue.regex().is_match(text.as_bytes()) {
            return Vec::new();
        }
        let kind = self.kind;
        let matches = self.whole.regex().captures_iter(text.as_bytes());
        matches
            .filter_map(|groups| groups.iter().skip(1).flatten().next())
            .map(|value| value.range())
            .filter(|range| text.get(range.clone()).is_some_and(self.accepts))
            .map(|range| Found { range, kind })
            .collect()
    }
}

struct Deferred(&'static str, OnceLock<Regex>);

impl Deferred {
    fn regex(&self) -> &Regex {
        self.1.get_or_init(|| pattern(self.0))
    }
}
