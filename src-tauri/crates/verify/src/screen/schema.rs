//! Builds many candidates at once. A function gets one body for each, and a variable chooses.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;
use std::time::{Instant, SystemTime};

use darner_domain::{Failure, File, Patch, Result, SourceTree, TestOutcome};
use darner_git::Tree;
use darner_syntax::{Language, Source, Switch};
use darner_toolchains::{ByteEdit, Report, Screened, Selection};

use super::Screener;
use crate::loop_guards::guarded;
use crate::run_results::StepRuns;
use crate::runs::for_the_repository;

pub(super) const BATCH: usize = 64;
/// A compiler reports some errors only once others are gone.
const MOST_BUILDS: usize = 4;

pub(super) fn applies_to(path: &str) -> bool {
    Language::of(path).is_some_and(|it| it.snippets.switch.is_some())
}

/// One file, with the candidates for each of its functions.
struct Host {
    source: Source,
    switch: &'static Switch,
    /// By where the body starts and ends.
    bodies: BTreeMap<(usize, usize), Vec<usize>>,
}

/// Where a candidate's body lies in the built tree.
type Places = BTreeMap<usize, (String, RangeInclusive<u32>)>;

impl Screener<'_> {
    pub(super) fn in_one_build(
        &self,
        position: usize,
        failing: &[String],
        edits: &[ByteEdit],
        deadline: Instant,
    ) -> Result<Vec<Screened>> {
        let prover = self.prover;
        let package = &prover.project.packages[position];
        let mut results = vec![Screened::Undecided; edits.len()];
        let hosts = hosts(self.start(), edits);
        let Some((tree, places)) = self.built(position, &hosts, edits, &mut results)? else {
            return Ok(results);
        };
        let tree = match prover.patience(&tree, None) {
            Some(patience) => guarded(&tree, package, patience)?,
            None => tree,
        };
        let (limit, tests) = (self.limit(position, failing)?, self.target.symptoms.tests());
        let quick = Selection::Screen(failing.to_vec());
        let build_limit = prover.build_limit(position)?;
        prover.with_tree(&tree, |workspace| {
            let shell = prover.shell(workspace, package, build_limit);
            let tester = package.toolchain.tester(&shell, &quick).ok();
            let Some(tester) = tester.filter(|_| shell.stopped().is_none()) else {
                return Ok(());
            };
            let built = SystemTime::now();
            let numbers = Vec::from_iter(places.into_keys());
            let mut waiting = &numbers[..];
            while let [first, ..] = waiting {
                // So that no candidate meets the files that the last one left.
                if !tester.builds_in_the_tree {
                    workspace.load(&tree)?;
                }
                let shell = prover
                    .shell(workspace, package, limit)
                    .with_patience(self.patience(failing))
                    .with_variable(Switch::VARIABLE, first.to_string());
                // A candidate without a report stays undecided.
                let reports = (tester.run)(&shell, waiting).unwrap_or_default();
                prover.cancel.check()?;
                let is_new = |file: PathBuf| {
                    file.metadata()
                        .and_then(|it| it.modified())
                        .is_ok_and(|it| it > built)
                };
                if tester.builds_in_the_tree && workspace.written().any(|it| is_new(it.1)) {
                    // The tests write files, so each candidate needs a run of its own.
                    break;
                }
                let (done, later) = waiting.split_at(reports.len().clamp(1, waiting.len()));
                let (last, has_reports) = (done[done.len() - 1], !reports.is_empty());
                for (number, report) in done.iter().zip(reports) {
                    results[*number] = judged(for_the_repository(report, package), &tests);
                }
                if has_reports && shell.stopped().is_some() {
                    results[last] = Screened::TimedOut;
                }
                if Instant::now() >= deadline {
                    results.truncate(last + 1);
                    break;
                }
                waiting = later;
            }
            Ok(())
        })?;
        Ok(results)
    }

    /// Leaves out the candidates that the compiler refuses, until the rest builds.
    fn built(
        &self,
        position: usize,
        hosts: &BTreeMap<String, Host>,
        edits: &[ByteEdit],
        results: &mut [Screened],
    ) -> Result<Option<(Tree, Places)>> {
        for _ in 0..MOST_BUILDS {
            let (mut patch, mut places) = (Patch::default(), Places::new());
            for (path, host) in hosts {
                host.write(
                    path,
                    edits,
                    |number| results[number] == Screened::Undecided,
                    &mut patch,
                    &mut places,
                );
            }
            if places.is_empty() {
                break;
            }
            let tree = self.start().patched(&patch)?;
            let report = self
                .prover
                .build(&tree, position, &Vec::from_iter(patch.files.into_keys()))?
                .report;
            if !report.is_blocked() {
                return Ok(Some((tree, places)));
            }
            let owner = |error: &Failure| {
                let holds = |(path, lines): &(String, RangeInclusive<u32>)| {
                    error.file.as_ref() == Some(path)
                        && error.line.is_some_and(|it| lines.contains(&it))
                };
                places
                    .iter()
                    .find(|(_, place)| holds(place))
                    .map(|(number, _)| *number)
            };
            // An error elsewhere means that this code cannot be given several bodies.
            let Some(refused) = report
                .errors
                .iter()
                .map(owner)
                .collect::<Option<Vec<_>>>()
                .filter(|it| !it.is_empty())
            else {
                break;
            };
            let is_everyone =
                |body: &Vec<usize>| body.len() > 1 && body.iter().all(|it| refused.contains(it));
            if hosts
                .values()
                .flat_map(|it| it.bodies.values())
                .all(is_everyone)
            {
                break;
            }
            refused
                .into_iter()
                .for_each(|number| results[number] = Screened::StillFails);
        }
        Ok(None)
    }
}

fn judged(report: Report, tests: &[String]) -> Screened {
    let (is_blocked, run) = (report.is_blocked(), StepRuns::of(report));
    let outcomes = Vec::from_iter(tests.iter().filter_map(|it| run.outcome(it)));
    let all_pass = outcomes.iter().all(|it| *it == TestOutcome::Passed);
    match all_pass {
        true if outcomes.len() == tests.len() => Screened::Survived,
        // A tester may run only a part of the tests.
        true if !outcomes.is_empty() && !is_blocked => Screened::Undecided,
        _ if run.failures().any(Failure::may_only_be_slow) => Screened::TimedOut,
        _ => Screened::StillFails,
    }
}

fn hosts(tree: &Tree, edits: &[ByteEdit]) -> BTreeMap<String, Host> {
    let mut hosts = BTreeMap::new();
    for path in edits
        .iter()
        .map(|it| &it.path)
        .collect::<std::collections::BTreeSet<_>>()
    {
        let Some(source) = tree
            .file(path)
            .and_then(|file| Source::parse(path, &file.bytes))
        else {
            continue;
        };
        let Some(switch) = &source.language().snippets.switch else {
            continue;
        };
        let (all, mut bodies) = (source.switchable_bodies(), BTreeMap::<_, Vec<_>>::new());
        for (number, edit) in edits.iter().enumerate().filter(|(_, it)| it.path == *path) {
            if let Some(body) = all
                .iter()
                .find(|it| it.start < edit.start && edit.end < it.end)
            {
                bodies
                    .entry((body.start, body.end))
                    .or_default()
                    .push(number);
            }
        }
        hosts.insert(
            path.clone(),
            Host {
                source,
                switch,
                bodies,
            },
        );
    }
    hosts
}

impl Host {
    fn write(
        &self,
        path: &str,
        edits: &[ByteEdit],
        is_in: impl Fn(usize) -> bool,
        patch: &mut Patch,
        places: &mut Places,
    ) {
        let old = |range: Range<usize>| &self.source.bytes()[range];
        let line = |bytes: &[u8]| bytes.iter().filter(|it| **it == b'\n').count() as u32 + 1;
        let (mut bytes, mut done) = (self.switch.preamble().into_bytes(), 0);
        for (&(start, end), numbers) in &self.bodies {
            bytes.extend(old(done..start));
            bytes.extend(b"{\n");
            for &number in numbers.iter().filter(|it| is_in(**it)) {
                let edit = &edits[number];
                bytes.extend(self.switch.opening(number).bytes());
                // After the brace, so that each body has lines of its own.
                let first = line(&bytes) + 1;
                let body = [
                    b"{\n",
                    old(start + 1..edit.start),
                    &edit.new,
                    old(edit.end..end),
                ];
                bytes.extend(self.switch.relabelled(body.concat(), number));
                places.insert(number, (path.to_owned(), first..=line(&bytes)));
                bytes.extend(b" else ");
            }
            bytes.extend([b"{\n", old(start + 1..end), b"\n}"].concat());
            done = end;
        }
        bytes.extend(old(done..self.source.bytes().len()));
        if let Some((name, text)) = self.switch.helper(path, &self.source) {
            patch.files.insert(name, Some(File::regular(text)));
        }
        patch
            .files
            .insert(path.to_owned(), Some(File::regular(bytes)));
    }
}
