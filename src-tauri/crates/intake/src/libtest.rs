//! The text output of Rust's test harness.
//!
//! A run is a listing of results, then what the failed tests printed, then their names, then a
//! summary. Tests and their child processes can print anything into the first two parts.

use std::collections::HashMap;

use darner_domain::{TestOutcome, TestResult, pattern};

use crate::rust_failure::{death_of, failure_of};

pattern!(RUNNING = r"^running (\d+) tests?$");
// Not anchored, since a child process may have left half a line before it.
pattern!(
    ENTRY = concat!(
        r"test (\S+|[^ ]+(?: [^ ]+)*? - .*?\(line \d+\))",
        r"(?: - (?:should panic|compile fail|compile))? +\.\.\.(?: |$)(.*)",
    )
);
pattern!(
    SUMMARY = r"^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored; (\d+) measured;"
);
pattern!(OVERFLOW = r"^thread '(.+)'(?: \(\d+\))? has overflowed its stack");

#[derive(Clone, Debug, PartialEq)]
pub struct LibtestRun {
    /// A test that began and never finished has failed. Only a run on one thread names it.
    pub tests: Vec<(String, TestResult)>,
    /// Whether every run reached its summary, and the summary agrees with `tests`.
    pub complete: bool,
}

/// Reads the output of one test binary or of rustdoc, which may hold several runs.
pub fn libtest(output: &str) -> LibtestRun {
    let lines: Vec<&str> = output.lines().collect();
    let mut rest = lines.as_slice();
    let mut tests = Vec::new();
    let mut runs_agree = Vec::new();
    while let Some((line, after)) = rest.split_first() {
        rest = after;
        if let Some(announced) = announced_in(line) {
            let run = read_run(announced, &mut rest);
            tests.extend(run.tests);
            runs_agree.push(run.complete);
        }
    }
    LibtestRun {
        tests,
        complete: !runs_agree.is_empty() && !runs_agree.contains(&false),
    }
}

struct Entry<'a> {
    name: &'a str,
    outcome: Option<TestOutcome>,
    /// What was printed before the next entry, which is all there is without capturing.
    printed: Vec<&'a str>,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Counts {
    passed: usize,
    failed: usize,
    ignored: usize,
}

struct Ending<'a> {
    counts: Counts,
    failed: Vec<&'a str>,
    captured: &'a [&'a str],
}

fn read_run<'a>(announced: usize, rest: &mut &'a [&'a str]) -> LibtestRun {
    let mut entries = read_listing(announced, rest);
    let ending = read_ending(announced, &entries, rest);
    let complete = ending
        .as_ref()
        .is_some_and(|ending| settle(&mut entries, ending));
    let last = entries.last().filter(|_| ending.is_none());
    let unfinished = last.filter(|entry| entry.outcome.is_none()).map(|entry| {
        let failure = death_of(entry.name, &entry.printed.join("\n"));
        (entry.name.to_owned(), TestResult::failed(failure))
    });
    let mut captured = ending
        .map(|ending| captured_by_test(&ending))
        .unwrap_or_default();
    let tests = entries.into_iter().filter_map(|entry| {
        let result = match entry.outcome? {
            TestOutcome::Passed => TestResult::PASSED,
            TestOutcome::Skipped => TestResult::SKIPPED,
            TestOutcome::Failed => {
                let output = captured.remove(entry.name).unwrap_or(entry.printed);
                TestResult::failed(failure_of(entry.name, &output.join("\n")))
            }
        };
        Some((entry.name.to_owned(), result))
    });
    LibtestRun {
        tests: tests.chain(unfinished).collect(),
        complete,
    }
}

fn read_listing<'a>(announced: usize, rest: &mut &'a [&'a str]) -> Vec<Entry<'a>> {
    let mut own = Vec::new();
    let mut during_child_runs = Vec::new();
    let mut open_child_runs = 0;
    while let Some((&line, after)) = rest.split_first() {
        let is_summary = SUMMARY.is_match(line);
        let opens_details =
            matches!(line, "failures:" | "successes:") && after.first() == Some(&"");
        if open_child_runs == 0 && (is_summary || opens_details) {
            break;
        }
        *rest = after;
        if RUNNING.is_match(line) {
            open_child_runs += 1;
        } else if is_summary {
            open_child_runs -= 1;
        } else if open_child_runs > 0 {
            read_line(line, &mut during_child_runs);
        } else {
            read_line(line, &mut own);
        }
    }
    // Tests on other threads go on finishing while a child runs a harness of its own.
    if own.len() < announced {
        during_child_runs.retain(|entry| own.iter().all(|known| known.name != entry.name));
        own.append(&mut during_child_runs);
    }
    own
}

fn read_line<'a>(line: &'a str, entries: &mut Vec<Entry<'a>>) {
    let mut text = line;
    if let Some(found) = ENTRY.captures(line) {
        let (_, [name, after]) = found.extract();
        entries.push(Entry {
            name,
            outcome: None,
            printed: Vec::new(),
        });
        text = after;
    } else if let Some(found) = OVERFLOW.captures(line) {
        // The process aborts, so the harness never reports this test.
        let (_, [name]) = found.extract();
        entries.retain(|entry| entry.name != name);
        entries.push(Entry {
            name,
            outcome: Some(TestOutcome::Failed),
            printed: vec![line],
        });
        return;
    }
    let Some(entry) = entries.last_mut() else {
        return;
    };
    match outcome_in(text) {
        Some(TestOutcome::Passed) if entry.outcome.is_some() => {}
        Some(outcome) => entry.outcome = Some(outcome),
        None => entry.printed.push(text),
    }
}

fn outcome_in(text: &str) -> Option<TestOutcome> {
    match text {
        "ok" => Some(TestOutcome::Passed),
        "FAILED" => Some(TestOutcome::Failed),
        _ if text == "ignored" || text.starts_with("ignored, ") => Some(TestOutcome::Skipped),
        _ => None,
    }
}

/// Finds the summary that belongs to this run, passing over any in a test's captured output.
fn read_ending<'a>(
    announced: usize,
    entries: &[Entry],
    rest: &mut &'a [&'a str],
) -> Option<Ending<'a>> {
    let lines = std::mem::take(rest);
    lines.iter().enumerate().find_map(|(index, line)| {
        let counts = counts_in(line).filter(|it| it.total() == announced)?;
        let (captured, failed) = split_closing_list(&lines[..index])?;
        let is_listed = |name: &&str| entries.iter().any(|entry| entry.name == *name);
        (failed.len() == counts.failed && failed.iter().all(is_listed)).then(|| {
            *rest = &lines[index + 1..];
            Ending {
                counts,
                failed,
                captured,
            }
        })
    })
}

/// Splits what precedes a summary into the captured output and the names of the failed tests.
fn split_closing_list<'a>(lines: &'a [&'a str]) -> Option<(&'a [&'a str], Vec<&'a str>)> {
    let Some(heading) = lines
        .iter()
        .rposition(|line| !line.is_empty() && !line.starts_with("    "))
    else {
        return Some((lines, Vec::new()));
    };
    let names = lines[heading + 1..]
        .iter()
        .filter_map(|line| line.strip_prefix("    "));
    match lines[heading] {
        "failures:" => Some((&lines[..heading], names.collect())),
        "successes:" if lines[0] == "successes:" => Some((&[], Vec::new())),
        _ => None,
    }
}

/// Fills in the results that other output garbled, provided that the summary then adds up.
fn settle(entries: &mut [Entry], ending: &Ending) -> bool {
    let settled = |entry: &Entry| match entry.outcome {
        _ if ending.failed.contains(&entry.name) => TestOutcome::Failed,
        Some(TestOutcome::Skipped) => TestOutcome::Skipped,
        _ => TestOutcome::Passed,
    };
    let count = |outcome| {
        entries
            .iter()
            .filter(|entry| settled(entry) == outcome)
            .count()
    };
    let counted = Counts {
        passed: count(TestOutcome::Passed),
        failed: count(TestOutcome::Failed),
        ignored: count(TestOutcome::Skipped),
    };
    let agrees = counted == ending.counts;
    for entry in entries {
        if agrees || ending.failed.contains(&entry.name) {
            entry.outcome = Some(settled(entry));
        }
    }
    agrees
}

fn captured_by_test<'a>(ending: &Ending<'a>) -> HashMap<&'a str, Vec<&'a str>> {
    let mut captured: HashMap<_, Vec<_>> = HashMap::new();
    let mut current = None;
    for &line in ending.captured {
        let heading = line
            .strip_prefix("---- ")
            .and_then(|it| it.strip_suffix(" stdout ----"));
        if let Some(name) = heading.filter(|name| ending.failed.contains(name)) {
            current = Some(name);
        } else if let Some(name) = current {
            captured.entry(name).or_default().push(line);
        }
    }
    captured
}

fn announced_in(line: &str) -> Option<usize> {
    RUNNING.captures(line)?[1].parse().ok()
}

fn counts_in(line: &str) -> Option<Counts> {
    let (_, numbers) = SUMMARY.captures(line)?.extract();
    let [passed, failed, ignored, _measured] = numbers.map(|number| number.parse().ok());
    Some(Counts {
        passed: passed?,
        failed: failed?,
        ignored: ignored?,
    })
}

impl Counts {
    fn total(self) -> usize {
        self.passed
            .saturating_add(self.failed)
            .saturating_add(self.ignored)
    }
}

#[cfg(test)]
mod tests {
    use TestOutcome::*;
    use darner_domain::Failure;

    use super::*;

    const UNIT: &str = include_str!("../samples/libtest-unit.txt");
    const DOC: &str = include_str!("../samples/libtest-doc.txt");

    fn outcomes(run: &LibtestRun) -> Vec<(&str, TestOutcome)> {
        run.tests
            .iter()
            .map(|(name, result)| (name.as_str(), result.outcome))
            .collect()
    }

    fn failure(output: &str, test: &str) -> Failure {
        let (_, result) = libtest(output)
            .tests
            .into_iter()
            .find(|(name, _)| name == test)
            .unwrap();
        result.failure.unwrap()
    }

    fn summary(passed: u32, failed: u32) -> String {
        format!(
            "\ntest result: ok. {passed} passed; {failed} failed; 0 ignored; 0 measured; 0 filtered out\n"
        )
    }

    #[test]
    fn captured_output_and_child_processes_do_not_change_results() {
        let run = libtest(UNIT);
        assert!(run.complete);
        assert_eq!(
            outcomes(&run),
            [
                ("tests::child", Passed),
                ("tests::err", Failed),
                ("tests::no_panic", Failed),
                ("tests::overflow", Failed),
                ("tests::panics", Passed),
                ("tests::slow", Skipped),
                ("tests::wrong_panic", Failed),
            ]
        );
    }

    #[test]
    fn a_panic_has_its_message_place_and_frames() {
        let panic = failure(UNIT, "tests::overflow");
        assert_eq!(panic.message, "attempt to add with overflow");
        assert_eq!(
            (panic.file.as_deref(), panic.line),
            (Some("lib.rs"), Some(19))
        );
        let own = panic.frames.iter().filter(|frame| frame.file == "lib.rs");
        assert_eq!(
            own.map(|frame| frame.line).collect::<Vec<_>>(),
            [19, 21, 21]
        );
        assert!(panic.output.starts_with("test fake ... ok"));
    }

    #[test]
    fn failures_without_a_panic_say_why() {
        assert_eq!(failure(UNIT, "tests::err").message, "Error: \"bad\"");
        assert_eq!(failure(UNIT, "tests::no_panic").line, Some(23));
    }

    #[test]
    fn doc_tests_may_come_in_two_runs() {
        let merged = format!(
            "running 1 test\ntest my src/a.rs - (line 2) ... ok\n{}",
            summary(1, 0)
        );
        let run = libtest(&(merged + DOC));
        assert!(run.complete);
        assert_eq!(run.tests.len(), 7);
        assert!(outcomes(&run).contains(&("lib.rs - add (line 4)", Passed)));
        assert_eq!(
            failure(DOC, "lib.rs - add (line 10)").headline(),
            "E0308: mismatched types"
        );
        assert_eq!(failure(DOC, "lib.rs - add (line 13)").line, Some(13));
    }

    #[test]
    fn a_run_cut_off_anywhere_is_incomplete() {
        let end = UNIT.rfind("test result:").unwrap();
        for (cut, _) in UNIT[..end].match_indices('\n') {
            assert!(!libtest(&UNIT[..cut]).complete, "{}", &UNIT[..cut]);
        }
    }

    #[test]
    fn counts_must_agree_with_the_listing() {
        for listing in [
            "test a ... ok\n",
            "test a ... ok\ntest b ... ok\ntest c ... ok\n",
        ] {
            assert!(!libtest(&format!("running 2 tests\n{listing}{}", summary(2, 0))).complete);
        }
        assert!(libtest(&format!("running 0 tests\n{}", summary(0, 0))).complete);
    }

    #[test]
    fn a_childs_own_harness_does_not_speak_for_the_parent() {
        let child = format!("\nrunning 1 test\ntest a ... ok\n{}", summary(1, 0));
        let ending = format!("FAILED\n\nfailures:\n\nfailures:\n    a\n{}", summary(0, 1));
        let run = libtest(&format!("running 1 test\ntest a ... {child}{ending}"));
        assert!(run.complete);
        assert_eq!(outcomes(&run), [("a", Failed)]);
    }

    #[test]
    fn a_stack_overflow_or_an_exit_fails_its_test() {
        let run =
            libtest("running 2 tests\ntest a ... ok\n\nthread 'b' (7) has overflowed its stack\n");
        assert_eq!(
            (outcomes(&run), run.complete),
            (vec![("a", Passed), ("b", Failed)], false)
        );
        let run = libtest("running 1 test\ntest a ... ");
        assert_eq!((outcomes(&run), run.complete), (vec![("a", Failed)], false));
    }
}
