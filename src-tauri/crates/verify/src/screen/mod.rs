//! A quick look that can only discard: whatever passes still meets every gate, in a clean process.

mod schema;
mod single;
mod warm;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use darner_domain::{Check, Coverage, Gate, Patch, Result, SourceTree, TestOutcome, content_id};
use darner_git::Tree;
use darner_toolchains::{ByteEdit, Screened, Selection};
use parking_lot::Mutex;

use crate::run_results::StepRuns;
use crate::{Prover, Target};

const MOST_KILLERS: usize = 5;
/// One declined batch may come from a busy machine. After more, no batch is tried.
const MOST_DECLINED: usize = 2;

/// Screens the candidates for one target. Several threads may share it.
pub struct Screener<'a> {
    prover: &'a Prover,
    target: &'a Target,
    coverage: &'a Coverage,
    /// The one package that holds the failing tests, with their ids in it, if they fail by themselves.
    package: Option<(usize, Vec<String>)>,
    /// Of how many batches the warm process could tell nothing.
    declined: AtomicUsize,
    /// How many candidates each passing test has ruled out.
    kills: Mutex<BTreeMap<String, usize>>,
    /// Digests of the patches that failed on this base, in any run.
    ruled_out: Mutex<BTreeSet<String>>,
}

impl<'a> Screener<'a> {
    pub fn new(prover: &'a Prover, target: &'a Target, coverage: &'a Coverage) -> Self {
        let symptoms = &target.symptoms;
        let is_plain = !target.needs_suite
            && symptoms.repro.is_none()
            && symptoms.failures.iter().all(|it| it.test.is_some());
        let package = match prover.plan_for(&symptoms.tests()).as_slice() {
            [(position, Selection::Tests(tests))] if is_plain => Some((*position, tests.clone())),
            _ => None,
        };
        let ruled_out = prover
            .known
            .load(&question(prover, target))
            .unwrap_or_default();
        Self {
            prover,
            target,
            coverage,
            package,
            declined: AtomicUsize::default(),
            kills: Mutex::default(),
            ruled_out: Mutex::new(ruled_out),
        }
    }

    /// How many candidates like `patch` are best screened at once.
    pub fn appetite(&self, patch: &Patch) -> usize {
        let can_switch = patch.files.keys().all(|path| schema::applies_to(path));
        let in_one_build = (self.package.is_some() && can_switch).then_some(schema::BATCH);
        self.warm_batch().or(in_one_build).unwrap_or(1)
    }

    fn warm_batch(&self) -> Option<usize> {
        let has_declined = self.declined.load(Ordering::Relaxed) >= MOST_DECLINED;
        let (position, _) = self.package.as_ref().filter(|_| !has_declined)?;
        self.prover.project.packages[*position]
            .toolchain
            .warm_batch()
    }

    /// What becomes of the first of `patches`, and of as many more as time and luck allow.
    pub fn screen_many(&self, patches: &[&Patch], deadline: Instant) -> Result<Vec<Screened>> {
        let results = self.results_of(patches, deadline)?;
        for (patch, result) in patches.iter().zip(&results) {
            self.remember(patch, result);
        }
        Ok(results)
    }

    /// The same, without ruling any patch out for later runs.
    pub(crate) fn results_of(
        &self,
        patches: &[&Patch],
        deadline: Instant,
    ) -> Result<Vec<Screened>> {
        let mut originals: HashMap<String, Option<Rc<[u8]>>> = HashMap::new();
        let mut original = |path: &str| {
            let read = || self.start().file(path).map(|it| it.bytes.into());
            originals
                .entry(path.to_owned())
                .or_insert_with(read)
                .clone()
        };
        let edits: Vec<_> = patches
            .iter()
            .map_while(|patch| ByteEdit::of(patch, &mut original))
            .collect();
        let mut results = match &self.package {
            Some((position, failing)) if edits.len() > 1 => match self.warm_batch() {
                Some(_) => {
                    let results = self.in_a_warm_process(*position, failing, edits, deadline)?;
                    (self.declined).fetch_add(results.is_empty().into(), Ordering::Relaxed);
                    results
                }
                None => self.in_one_build(*position, failing, &edits, deadline)?,
            },
            _ => Vec::new(),
        };
        self.prover.cancel.check()?;
        if results.is_empty() {
            results.resize(patches.len().min(schema::BATCH), Screened::Undecided);
        }
        Ok(results)
    }

    /// Never `Undecided`.
    pub fn screen(&self, patch: &Patch) -> Result<Screened> {
        let patched = self.start().patched(patch)?;
        let result = match self.prover.screened(&patched, self.target)? {
            Screened::Survived => self
                .killer_of(&patched)?
                .map_or(Screened::Survived, |test| Screened::Breaks { test }),
            other => other,
        };
        self.remember(patch, &result);
        Ok(result)
    }

    /// Whether it failed on this very base before.
    pub fn has_ruled_out(&self, patch: &Patch) -> bool {
        self.ruled_out.lock().contains(&digest(patch))
    }

    /// Takes note of the tests that a proof saw break.
    pub fn learn(&self, checks: &[Check]) {
        let changes = checks
            .iter()
            .filter(|it| it.name == Gate::NoRegression)
            .flat_map(|it| &it.tests);
        let broken = changes.filter(|it| {
            (it.before, it.after) == (Some(TestOutcome::Passed), Some(TestOutcome::Failed))
        });
        for change in broken.take(1) {
            *self.kills.lock().entry(change.test.clone()).or_default() += 1;
        }
    }

    fn start(&self) -> &Tree {
        self.target.with_reproducer().unwrap_or(self.prover.base())
    }

    /// The tests that have ruled out most come first.
    fn killers(&self) -> Vec<String> {
        let mut kills: Vec<_> = self.kills.lock().clone().into_iter().collect();
        kills.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        kills
            .into_iter()
            .take(MOST_KILLERS)
            .map(|(test, _)| test)
            .collect()
    }

    fn killer_of(&self, patched: &Tree) -> Result<Option<String>> {
        let killers = self.killers();
        let plan = self.prover.plan_for(&killers);
        let before = self.prover.base_tests(&plan)?;
        let after: StepRuns = self.prover.run_tests(patched, &plan, &before)?;
        let is_broken = |test: &String| {
            (before.outcome(test), after.outcome(test))
                == (Some(TestOutcome::Passed), Some(TestOutcome::Failed))
        };
        Ok(killers.into_iter().find(is_broken))
    }

    fn remember(&self, patch: &Patch, result: &Screened) {
        if let Screened::Breaks { test } = result {
            *self.kills.lock().entry(test.clone()).or_default() += 1;
        }
        if matches!(
            result,
            Screened::StillFails | Screened::Breaks { .. } | Screened::RaisesAnAlert
        ) {
            self.ruled_out.lock().insert(digest(patch));
        }
    }

    /// For one of the failing tests.
    fn patience(&self, failing: &[String]) -> Option<Duration> {
        let selection = Selection::Screen(failing.to_vec());
        self.prover.patience(self.start(), Some(&selection))
    }

    /// For one run of the failing tests.
    fn limit(&self, position: usize, failing: &[String]) -> Result<Duration> {
        let base = self
            .prover
            .base_tests(&vec![(position, Selection::Tests(failing.to_vec()))])?;
        Ok(Duration::from_secs_f64(
            single::GRACE + base.seconds() * single::SLACK,
        ))
    }
}

impl Drop for Screener<'_> {
    fn drop(&mut self) {
        self.prover
            .known
            .save(&question(self.prover, self.target), &*self.ruled_out.lock());
    }
}

fn question(prover: &Prover, target: &Target) -> impl serde::Serialize {
    let start = target.with_reproducer().unwrap_or(prover.base()).id();
    let failures: Vec<_> = target
        .symptoms
        .failures
        .iter()
        .map(|it| (it.test.clone(), it.line, it.fingerprint()))
        .collect();
    ("ruled out", start, failures, target.symptoms.repro.clone())
}

fn digest(patch: &Patch) -> String {
    let files = patch.files.iter();
    content_id(
        files.flat_map(|(path, file)| [path.as_bytes(), file.as_ref().map_or(&[], |it| &it.bytes)]),
    )
}
