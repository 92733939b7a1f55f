//! Runs the tests on probed sources: the failing ones' classes, and then the others.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use darner_domain::{Coverage, Result, SourceTree, TestOutcome};
use darner_sandbox::Shell;

use super::probed::{self, FLAGS, LOG, Probed};
use super::sources::module_and_class;
use crate::adapter::Toolchain;
use crate::coverage::{Measured, collect, distance, next_batch};
use crate::report::{Report, Selection};

/// A build stops at the first module that does not compile.
const MOST_BUILDS: usize = 4;

pub(super) fn measure(
    build: &dyn Toolchain,
    shell: &Shell<'_>,
    failing: &[String],
) -> Result<Coverage> {
    collect(shell, failing, |measured| {
        let mut probed = probed::install(shell, failing)?;
        let mut waiting = std::mem::take(&mut probed.test_classes);
        waiting.retain(|class| build.owns(class));
        waiting.sort_by_cached_key(|class| distance(class, failing));
        let mut batch = failing.to_vec();
        for round in 0.. {
            let report = run(build, shell, &mut probed, batch)?;
            let records = Records::parse(&shell.take_reports(LOG)?.concat());
            // The next run's JVMs may get the same process ids.
            shell.take_reports(&format!("{FLAGS}*"))?;
            records.attribute(&report, &probed, measured);
            let ran = report
                .tests
                .keys()
                .filter_map(|it| it.split([':', '$']).next());
            let ran: Vec<_> = ran.collect();
            waiting.retain(|class| !ran.contains(&class.as_str()));
            batch = next_batch(&mut waiting, round);
            if batch.is_empty() || !measured.wants_more() {
                break;
            }
        }
        Ok(())
    })
}

/// A file that does not compile with probes goes without.
fn run(
    build: &dyn Toolchain,
    shell: &Shell<'_>,
    probed: &mut Probed,
    tests: Vec<String>,
) -> Result<Report> {
    let selection = Selection::Tests(tests);
    let mut report = build.test(shell, &selection)?;
    for _ in 1..MOST_BUILDS {
        let is_blamed = |path: &mut String| {
            report
                .errors
                .iter()
                .any(|it| it.file.as_ref() == Some(path))
        };
        if !report.tests.is_empty() {
            break;
        }
        let originals: Vec<_> = (probed.paths.extract_if(.., is_blamed))
            .filter_map(|path| Some((path.clone(), shell.tree().file(&path)?.bytes)))
            .collect();
        if originals.is_empty() {
            break;
        }
        shell.overwrite(&originals)?;
        report = build.test(shell, &selection)?;
    }
    Ok(report)
}

/// For each `CLASS::METHOD`, the probes that each of its runs hit.
struct Records(HashMap<String, Vec<Vec<usize>>>);

impl Records {
    fn parse(log: &str) -> Self {
        let mut records: HashMap<_, Vec<_>> = HashMap::new();
        for mut words in log.lines().map(|line| line.split(' ')) {
            let method = words.next().unwrap_or_default().to_owned();
            let probes = words.filter_map(|word| word.parse().ok());
            records.entry(method).or_default().push(probes.collect());
        }
        Self(records)
    }

    fn runs(&self, class: &str, method: &str) -> &[Vec<usize>] {
        self.0
            .get(&format!("{class}::{method}"))
            .map_or(&[], Vec::as_slice)
    }

    fn attribute(&self, report: &Report, probed: &Probed, measured: &mut Measured<'_>) {
        let mut by_method: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (test, result) in &report.tests {
            if let (Some((_, class)), Some((_, name))) =
                (module_and_class(test), test.split_once("::"))
                && result.outcome != TestOutcome::Skipped
            {
                let method = name.split(['(', '[', '{', ' ']).next().unwrap_or(name);
                let case = (
                    case_number(name),
                    test,
                    result.outcome == TestOutcome::Passed,
                );
                by_method.entry((class, method)).or_default().push(case);
            }
        }
        for ((class, method), mut cases) in by_method {
            cases.sort_unstable();
            let runs = self.runs(class, method);
            let is_in_order = runs.len() == cases.len() && cases.iter().all(|it| it.0.is_some());
            let all_passed = cases.iter().all(|(.., passed)| *passed);
            let outer = class.match_indices('$').map(|(at, _)| &class[..at]);
            let fixtures = outer.chain([class]).flat_map(|class| self.runs(class, ""));
            let fixtures: BTreeSet<_> = fixtures.flatten().copied().collect();
            for (position, (_, test, passed)) in cases.into_iter().enumerate() {
                let own = match is_in_order {
                    true => &runs[position..=position],
                    // Cases that cannot be told apart: no passing one may get a failing one's lines.
                    false if !passed || all_passed && position == 0 => runs,
                    false => continue,
                };
                let hit = own.iter().flatten().chain(&fixtures).copied();
                measured.add(test, passed, probed.probes.lines(hit));
            }
        }
    }
}

/// The number in `total(int)[2]` or `total[2: empty]`.
fn case_number(name: &str) -> Option<u32> {
    let rest = name.split_once(")[").or(name.split_once('['))?.1;
    rest.split([']', ':']).next()?.parse().ok()
}
