//! What the adapters share in measuring the lines that each test runs.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use darner_domain::{Coverage, Result, SourceTree, TestCoverage};
use darner_sandbox::Shell;

/// By path in the repository.
pub(crate) type Lines = BTreeMap<String, BTreeSet<u32>>;

/// How many processes the passing tests of one program get: beside a failing test, and elsewhere.
const NEAR_RUNS: usize = 32;
const FAR_RUNS: usize = 8;

const FIRST_BATCH: usize = 12;
const LARGEST_BATCH: usize = 192;

/// Gives what `work` measured before it ended, however it ended. Nothing that it builds is kept.
pub(crate) fn collect<'a>(
    shell: &'a Shell<'a>,
    failing: &'a [String],
    work: impl FnOnce(&mut Measured<'a>) -> Result<()>,
) -> Result<Coverage> {
    let mut measured = Measured {
        shell,
        failing,
        tests: BTreeMap::new(),
        code_lines: HashMap::new(),
    };
    if !failing.is_empty()
        && let Err(error) = shell.detach_caches().and_then(|()| work(&mut measured))
    {
        tracing::warn!(%error, "coverage is incomplete");
    }
    shell.check_cancel()?;
    let mut tests: Vec<_> = measured.tests.into_values().collect();
    tests.sort_by_key(|test| test.passed);
    Ok(Coverage {
        tests,
        ..Coverage::default()
    })
}

pub(crate) struct Measured<'a> {
    shell: &'a Shell<'a>,
    failing: &'a [String],
    tests: BTreeMap<String, TestCoverage>,
    code_lines: HashMap<String, BTreeSet<u32>>,
}

impl Measured<'_> {
    /// A failure that nobody asked about is left out: measuring may have caused it.
    pub(crate) fn add(&mut self, test: &str, passed: bool, ran: Lines) {
        if self.tests.contains_key(test) || !passed && !self.failing.iter().any(|it| it == test) {
            return;
        }
        let mut lines = BTreeMap::new();
        for (path, ran) in ran.into_iter().filter(|(path, _)| !path.starts_with('/')) {
            let code = self.code_lines.entry(path.clone());
            let code = code.or_insert_with(|| code_lines(self.shell, &path));
            let ran: Vec<_> = ran.intersection(code).copied().collect();
            lines.extend((!ran.is_empty()).then_some((path, ran)));
        }
        if !lines.is_empty() {
            let test = test.to_owned();
            self.tests.insert(
                test.clone(),
                TestCoverage {
                    test,
                    passed,
                    lines,
                },
            );
        }
    }

    /// Whether to go on to passing tests, which tell nothing without a failing one.
    pub(crate) fn wants_more(&self) -> bool {
        !self.shell.time_left().is_zero() && self.tests.values().any(|test| !test.passed)
    }
}

/// Tools count whole regions, with the comments and lone brackets in them.
fn code_lines(shell: &Shell<'_>, path: &str) -> BTreeSet<u32> {
    let bytes = shell.tree().file(path).map(|file| file.bytes);
    let text = String::from_utf8_lossy(bytes.as_deref().unwrap_or_default());
    let is_code =
        |line: &str| line.contains(char::is_alphanumeric) && !line.trim_start().starts_with("//");
    let code = text.lines().zip(1..).filter(|(line, _)| is_code(line));
    code.map(|(_, number)| number).collect()
}

/// Sorts first the ids and paths that begin most like one of `others`.
pub(crate) fn distance(name: &str, others: &[String]) -> Reverse<usize> {
    let shared = |other: &String| {
        let pairs = name.bytes().zip(other.bytes());
        pairs.take_while(|(ours, theirs)| ours == theirs).count()
    };
    Reverse(others.iter().map(shared).max().unwrap_or(0))
}

/// For tools that measure a process as a whole: the passing tests that share one.
pub(crate) fn groups<T>(tests: &[T], is_near: bool) -> impl Iterator<Item = &[T]> {
    let runs = if is_near { NEAR_RUNS } else { FAR_RUNS };
    tests.chunks(tests.len().div_ceil(runs).max(1))
}

/// For runners that are slow to start, and lose their results when stopped: ever larger batches.
pub(crate) fn next_batch<T>(waiting: &mut Vec<T>, round: u32) -> Vec<T> {
    let size = FIRST_BATCH.saturating_mul(4_usize.saturating_pow(round));
    waiting
        .drain(..size.min(LARGEST_BATCH).min(waiting.len()))
        .collect()
}
