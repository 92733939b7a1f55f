//! Reasons for which a test command fails apart from its tests, and whether a patch adds any.

use std::collections::{HashMap, HashSet};

use darner_domain::pattern;
use darner_sandbox::{Finished, storable};
use serde::{Deserialize, Serialize};

// What runners print when they fail a run, whatever its tests did.
pattern!(
    BESIDE_THE_TESTS = r"(?im)^.*(?:coverage.*(?:not met|does not meet|not reached|is less than)|Vitest caught \d+ unhandled).*$"
);
pattern!(
    COMPLAINT = r"(?i)error|\bfail|fatal|panic|exception|\bwarn|leak|unhandled|not met|not reached|violation|^\s*\S+:\d+[:\s]"
);
// Totals, and the names of passing tests.
pattern!(TALLY = r"(?i)\bpass(?:ed|ing)?\b|[✓✔]|^\W*\d+ (?:failed|failing)\b|^\s*ok\b");
pattern!(NUMBER = r"0x[0-9a-fA-F]+|\d+(?:\.\d+)?");
pattern!(PLURAL = r"s\b");

const MOST_LINES: usize = 2000;
const MOST_QUOTED: usize = 4;
const LINE_END: usize = 300;

/// Such as an unmet coverage threshold, a linter in the test script, or a crash at exit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunFailure {
    /// The command or program that failed.
    pub step: String,
    /// `None` when it was killed.
    status: Option<i32>,
    /// The lines of its output that complain of something.
    lines: Vec<String>,
    /// The lines that best explain it.
    pub reason: String,
    /// Whether the step runs the project's code, as opposed to reading it.
    pub runs_code: bool,
    /// The remedy, when the sandbox is known to be the cause.
    pub obstacle: Option<String>,
}

/// How a run's failure compares with those of the run without the patch.
#[derive(Debug, PartialEq)]
pub enum Difference<'a> {
    /// The step succeeded before, or failed with a lower status.
    Worse,
    /// It failed before too, but did not say this.
    Says(&'a str),
    Same,
}

impl RunFailure {
    pub fn of(step: &str, finished: &Finished) -> Self {
        let named = BESIDE_THE_TESTS.find(&finished.output);
        let lines = complaints(&finished.output);
        let reason = match (named, lines.as_slice()) {
            (Some(line), _) => line.as_str().trim().to_owned(),
            (None, []) => finished.last_words(),
            (None, lines) => lines[lines.len().saturating_sub(MOST_QUOTED)..].join("\n"),
        };
        Self {
            step: darner_redact::redact(step),
            status: finished.code,
            reason: storable(&reason, LINE_END * 4),
            lines,
            runs_code: true,
            obstacle: None,
        }
    }

    /// A linter has no passing tests to list, so each line that it prints may be a complaint.
    pub(crate) fn of_linter(step: &str, finished: &Finished) -> Self {
        let lines = finished
            .output
            .lines()
            .filter(|line| !shape_of(line).is_empty());
        Self {
            lines: lines
                .take(MOST_LINES)
                .map(|line| storable(line.trim(), LINE_END))
                .collect(),
            ..Self::of(step, finished).only_reading_code()
        }
    }

    pub fn because(self, reason: &str) -> Self {
        Self {
            reason: storable(reason, LINE_END * 4),
            ..self
        }
    }

    pub(crate) fn only_reading_code(self) -> Self {
        Self {
            runs_code: false,
            ..self
        }
    }

    pub(crate) fn in_the_sandbox(self, obstacle: Option<String>) -> Self {
        Self { obstacle, ..self }
    }

    /// For a run whose exit status says nothing, since tests failed in it too.
    pub(crate) fn beside_failing_tests(step: &str, finished: &Finished) -> Option<Self> {
        let named = BESIDE_THE_TESTS.is_match(&finished.output) && !finished.succeeded();
        named.then(|| Self::of(step, finished))
    }

    /// `None` when nothing in `output` is a complaint.
    pub fn printed(step: &str, output: &str) -> Option<Self> {
        let finished = Finished {
            code: Some(1),
            output: output.to_owned(),
            captured: String::new(),
        };
        Some(Self::of(step, &finished)).filter(|failure| !failure.lines.is_empty())
    }

    pub fn compared_with(&self, before: &[Self]) -> Difference<'_> {
        let earlier: Vec<_> = before.iter().filter(|it| it.step == self.step).collect();
        let rank = |failure: &Self| failure.status.unwrap_or(i32::MAX);
        if earlier.iter().all(|it| rank(it) < rank(self)) {
            return Difference::Worse;
        }
        let mut known: HashMap<String, Vec<&String>> = HashMap::new();
        for line in earlier.iter().flat_map(|it| &it.lines).rev() {
            known.entry(shape_of(line)).or_default().push(line);
        }
        let mut is_new = |line: &&String| match known.get_mut(&shape_of(line)).and_then(Vec::pop) {
            Some(old) => BESIDE_THE_TESTS.is_match(line) && covers_less(line, old),
            None => true,
        };
        (self.lines.iter().find(&mut is_new)).map_or(Difference::Same, |it| Difference::Says(it))
    }

    /// The complaints that `earlier`, the log of another run, lacks. They explain it best.
    pub fn news_beside(&self, earlier: &str) -> String {
        let known: HashSet<_> = earlier.lines().map(shape_of).collect();
        let new = self
            .lines
            .iter()
            .filter(|it| !known.contains(&shape_of(it)));
        match Vec::from_iter(new.take(MOST_QUOTED).cloned()) {
            lines if lines.is_empty() => self.reason.clone(),
            lines => lines.join("\n"),
        }
    }

    /// Such as "exits with status 1".
    pub fn ending(&self) -> String {
        match self.status {
            Some(code @ 129..=159) => format!("ends with signal {}", code - 128),
            Some(code) => format!("exits with status {code}"),
            None => "is stopped".to_owned(),
        }
    }
}

fn complaints(output: &str) -> Vec<String> {
    let lines = output.lines().filter(|line| {
        BESIDE_THE_TESTS.is_match(line) || COMPLAINT.is_match(line) && !TALLY.is_match(line)
    });
    let lines = lines.take(MOST_LINES);
    lines.map(|line| storable(line.trim(), LINE_END)).collect()
}

/// Without what differs between two runs of one fault: places, counts, times and alignment.
fn shape_of(line: &str) -> String {
    let plain = NUMBER.replace_all(line, "");
    PLURAL.replace_all(&plain, "").split_whitespace().collect()
}

fn covers_less(new: &str, old: &str) -> bool {
    let numbers = |line| {
        let found = NUMBER.find_iter(line);
        found.filter_map(|number| number.as_str().parse::<f64>().ok())
    };
    numbers(new).zip(numbers(old)).any(|(new, old)| new < old)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failure(step: &str, code: i32, output: &str) -> RunFailure {
        let finished = Finished {
            code: Some(code),
            output: output.to_owned(),
            captured: String::new(),
        };
        RunFailure::of(step, &finished)
    }

    #[test]
    fn a_step_is_worse_when_it_newly_fails_or_fails_harder() {
        let before = [failure("lint", 1, "")];
        assert_eq!(
            failure("tests", 1, "").compared_with(&before),
            Difference::Worse
        );
        assert_eq!(
            failure("lint", 139, "").compared_with(&before),
            Difference::Worse
        );
        assert_eq!(
            failure("lint", 1, "").compared_with(&before),
            Difference::Same
        );
    }

    #[test]
    fn moved_or_mended_complaints_are_the_same_and_one_more_is_not() {
        let unused = |line| format!("  {line}:7  error  'x' is unused\n");
        let before = [failure(
            "lint",
            1,
            &(unused(3) + &unused(9) + "2 errors\n1 failed, 1 passed"),
        )];
        let fewer = failure("lint", 1, &(unused(14) + "1 error\n2 passed, 1 warning"));
        assert_eq!(fewer.compared_with(&before), Difference::Same);
        let more = failure("lint", 1, &(unused(3) + &unused(9) + &unused(12)));
        assert_eq!(
            more.compared_with(&before),
            Difference::Says("12:7  error  'x' is unused")
        );
    }

    #[test]
    fn a_missed_threshold_may_not_be_missed_by_more() {
        let missed = |share| {
            format!("FAIL Required test coverage of 90% not reached. Total coverage: {share}%")
        };
        let before = [failure("tests", 1, &missed("75.00"))];
        assert_eq!(
            failure("tests", 1, &missed("80.00")).compared_with(&before),
            Difference::Same
        );
        let lower = missed("74.50");
        assert_eq!(
            failure("tests", 1, &lower).compared_with(&before),
            Difference::Says(&lower)
        );
    }
}
