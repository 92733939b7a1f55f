//! Reads the Test Anything Protocol, with subtests as in its version 14.

use darner_domain::{Failure, Frame, TestOutcome, TestResult, pattern};

pattern!(POINT = r"^(?<not>not )?ok(?: +\d+)?(?: +-)?(?: +(?<text>.*))?$");
pattern!(PLAN = r"^1\.\.(\d+)");
pattern!(DIRECTIVE = r"(?i)(?:^|\s)#\s*(?:(?<skip>skip|todo)|time=).*$");
pattern!(FIELD = r#"(?m)^\s*(?<name>\w+): (?:[|>]-?\n\s*(?<block>.*)|["']?(?<plain>.*?)["']?,?)$"#);
pattern!(THROWN = r"(?m)^\s*(?:type: |name: |stack: \|-?\n\s*)?'?([A-Z]\w*Error)\b");
pattern!(
    PLACE = r#"(?:(?<function>[\w$.<>]+) \()?(?:file://)?(?<file>[^\s('":]+\.\w+)(?::|,? line )(?<line>\d+)"#
);

#[derive(Debug)]
pub(crate) struct Test {
    /// Those of the tests around it, and then its own.
    pub(crate) titles: Vec<String>,
    pub(crate) result: TestResult,
    /// It failed, though nothing inside it did.
    pub(crate) is_unexplained: bool,
}

#[derive(Debug)]
pub(crate) struct Stream {
    pub(crate) tests: Vec<Test>,
    /// Whether it has as many results as it planned.
    pub(crate) is_complete: bool,
}

#[derive(Default)]
struct Point {
    indent: usize,
    title: String,
    failed: bool,
    skipped: bool,
    details: String,
    /// As opposed to one assertion of a test.
    is_test: bool,
    inner: Vec<Point>,
}

/// `None` when `output` is no TAP.
pub(crate) fn read(output: &str) -> Option<Stream> {
    let (mut points, mut announced) = (Vec::<Point>::new(), Vec::new());
    let (mut planned, mut counted, mut is_tap, mut has_bailed) = (None, 0, false, false);
    // tape names a test only in a comment before its assertions.
    let (mut has_headings, mut previous) = (false, "");
    let mut lines = output.lines();
    while let Some(line) = lines.next() {
        let text = line.trim();
        let indent = line.len() - line.trim_start().len();
        let comment = text.strip_prefix("# ").filter(|_| indent == 0);
        if let Some(title) = text.strip_prefix("# Subtest: ") {
            announced.push(unescaped(title));
        } else if let Some(found) = POINT.captures(text).filter(|_| indent % 4 == 0) {
            let mut point = Point::of(indent, &found);
            let outer = points.iter().rposition(|it| it.indent <= indent);
            point.inner = points.split_off(outer.map_or(0, |it| it + 1));
            point.is_test = announced.pop_if(|it| *it == point.title).is_some();
            point.is_test |= !point.inner.is_empty();
            counted += usize::from(indent == 0);
            match points.last_mut().filter(|_| has_headings && indent == 0) {
                Some(heading) => heading.inner.push(point),
                None => points.push(point),
            }
        } else if let Some(title) = comment.filter(|_| has_headings || is_version(previous)) {
            has_headings = true;
            points.push(Point {
                title: title.to_owned(),
                is_test: true,
                ..Point::default()
            });
        } else if text == "---" || text.starts_with('#') {
            let end = format!("{}...", &line[..indent]);
            let block = lines.by_ref().take_while(|it| it.trim_end() != end);
            let details = match text == "---" && indent > 0 {
                true => Vec::from_iter(block).join("\n"),
                false => text.trim_start_matches('#').to_owned(),
            };
            let last = points.last_mut();
            let last = last.and_then(|it| {
                if has_headings {
                    it.inner.last_mut()
                } else {
                    Some(it)
                }
            });
            last.into_iter()
                .for_each(|it| it.details += &format!("{details}\n"));
        } else if let Some(count) = PLAN
            .captures(line)
            .and_then(|it| it[1].parse::<usize>().ok())
        {
            planned = Some(count.saturating_add(planned.unwrap_or_default()));
        }
        is_tap |= is_version(text);
        has_bailed |= text.starts_with("Bail out!");
        previous = text;
    }
    points.retain(|it| !has_headings || !it.inner.is_empty());
    let mut tests = Vec::new();
    points
        .iter()
        .for_each(|point| point.flatten(&[], &mut tests));
    (is_tap || planned.is_some() && counted > 0).then_some(Stream {
        tests,
        is_complete: planned == Some(counted) && !has_bailed,
    })
}

fn is_version(line: &str) -> bool {
    line.starts_with("TAP version ")
}

fn unescaped(title: &str) -> String {
    title.trim().replace("\\#", "#").replace("\\\\", "\\")
}

impl Point {
    fn of(indent: usize, found: &regex::Captures<'_>) -> Self {
        let text = found.name("text").map_or("", |it| it.as_str());
        let skipped = DIRECTIVE
            .captures(text)
            .is_some_and(|it| it.name("skip").is_some());
        Self {
            indent,
            title: unescaped(&DIRECTIVE.replace(text, "")),
            failed: found.name("not").is_some() && !skipped,
            skipped,
            ..Self::default()
        }
    }

    fn flatten(&self, outer: &[String], tests: &mut Vec<Test>) {
        let titles = [outer, std::slice::from_ref(&self.title)].concat();
        let (subtests, assertions): (Vec<_>, Vec<_>) = self.inner.iter().partition(|it| it.is_test);
        let is_unexplained = self.failed && !self.inner.iter().any(|it| it.failed);
        let failed = assertions.iter().copied().find(|it| it.failed);
        let has_asserted = assertions.iter().any(|it| !it.skipped);
        if subtests.is_empty() || has_asserted || is_unexplained {
            let is_skipped = self.skipped || !assertions.is_empty() && !has_asserted;
            let result = match failed.or(is_unexplained.then_some(self)) {
                Some(point) if !self.skipped => TestResult::failed(point.failure()),
                _ if is_skipped => TestResult::SKIPPED,
                _ => TestResult::PASSED,
            };
            tests.push(Test {
                titles: titles.clone(),
                is_unexplained: is_unexplained && result.outcome == TestOutcome::Failed,
                result,
            });
        }
        subtests.iter().for_each(|it| it.flatten(&titles, tests));
    }

    fn failure(&self) -> Failure {
        let field = |wanted: &str| {
            let found = FIELD
                .captures_iter(&self.details)
                .filter(|it| &it["name"] == wanted);
            let mut values =
                found.filter_map(|it| Some(it.name("block").or(it.name("plain"))?.as_str()));
            values.find(|it| !it.is_empty())
        };
        let mut types = Vec::from_iter(
            THROWN
                .captures_iter(&self.details)
                .map(|it| it[1].to_owned()),
        );
        // AVA wraps whatever a test throws in an error of its own.
        types.sort_by_key(|it| it == "AssertionError");
        let mut frames = Vec::from_iter(PLACE.captures_iter(&self.details).filter_map(|found| {
            Some(Frame {
                file: found["file"].to_owned(),
                line: found["line"].parse().ok()?,
                function: found.name("function").map(|it| it.as_str().to_owned()),
            })
        }));
        frames.dedup();
        let message = ["error", "message", "assertion"]
            .into_iter()
            .find_map(field);
        Failure {
            error_type: types.into_iter().next(),
            message: message.unwrap_or(&self.title).to_owned(),
            frames,
            output: format!("{}\n{}", self.title, self.details),
            ..Failure::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcomes(output: &str) -> Vec<String> {
        let tests = read(output).unwrap().tests.into_iter();
        let line = |it: Test| format!("{} {:?}", it.titles.join(" > "), it.result.outcome);
        tests.map(line).collect()
    }

    const NESTED: &str = "\
TAP version 14
1..1
# Subtest: a.js
    # Subtest: cart
        ok 1 - should be equal
        # Subtest: \\#1
            not ok 1 - x is null
              ---
              stack: |
                total (src/cart.js:4:9)
              type: TypeError
              source: |
                ok 9 - quoted
              ...
            1..1
        not ok 2 - \\#1 # time=1ms
        1..2
    not ok 1 - cart # time=2ms
    # Subtest: empty
    ok 2 - empty
    1..2
not ok 1 - a.js # time=3ms
";

    #[test]
    fn a_subtest_is_one_test_however_many_assertions_it_has() {
        let expected = [
            "a.js > cart Passed",
            "a.js > cart > #1 Failed",
            "a.js > empty Passed",
        ];
        assert_eq!(outcomes(NESTED), expected);
        let failure = read(NESTED)
            .unwrap()
            .tests
            .remove(1)
            .result
            .failure
            .unwrap();
        assert_eq!(failure.headline(), "TypeError: x is null");
        assert_eq!(
            (&*failure.frames[0].file, failure.frames[0].line),
            ("src/cart.js", 4)
        );
    }

    #[test]
    fn comments_name_tests_only_in_a_stream_that_starts_with_one() {
        let headed = "TAP version 13\n# adds\nok 1 equal\nnot ok 2 equal\n# zero\nok 3 equal\n1..3\n# tests 3\n";
        assert_eq!(outcomes(headed), ["adds Failed", "zero Passed"]);
        let flat = "1..4\nnot ok 1 adds\n# (in test file a.bats, line 5)\nok 2 zero\nok 3 net # skip offline\nnot ok 4 - later # TODO\n";
        assert_eq!(
            outcomes(flat),
            ["adds Failed", "zero Passed", "net Skipped", "later Skipped"]
        );
    }

    #[test]
    fn a_stream_is_complete_only_when_it_keeps_its_plan() {
        assert!(read(NESTED).unwrap().is_complete);
        for cut_short in [
            "1..2\nok 1\n",
            "TAP version 13\nok 1\n",
            "1..1\nok 1\nBail out!\n",
        ] {
            assert!(!read(cut_short).unwrap().is_complete, "{cut_short}");
        }
        assert!(read("ok  \texample.com/shop\t0.1s\nok\n").is_none());
    }
}
