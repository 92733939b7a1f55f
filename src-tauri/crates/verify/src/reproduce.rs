//! Classes a failure before anything is spent on it.

use std::ops::RangeInclusive;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use darner_domain::{
    Failure, FailureKind, Mention, Reproduction, Result, SourceTree, Symptoms, TestOutcome, Wanted,
};
use darner_git::Tree;
use darner_sandbox::Log;
use darner_toolchains::same_error;

use crate::Prover;
use crate::run_results::StepRuns;
use crate::runs::{Plan, quietly};

pub(crate) const FEWEST_REPEATS: usize = 2;
/// A flaky test that is taken for real lets any patch pass by luck, so the base gets most runs.
pub(crate) const MOST_REPEATS: usize = 6;
/// Repeats beyond the fewest are made only while they are this cheap.
pub(crate) static REPEAT_TIME: LazyLock<Duration> = LazyLock::new(|| {
    let chosen = std::env::var("DARNER_REPEAT_SECONDS").ok();
    Duration::from_secs(chosen.and_then(|it| it.parse().ok()).unwrap_or(3))
});

/// A defect as it showed itself here.
#[derive(Clone)]
pub struct Target {
    pub symptoms: Symptoms,
    pub reproduction: Reproduction,
    /// What was seen, and for anything but a real failure, the next step.
    pub note: String,
    /// What the user could allow, for one that is environmental.
    pub wanted: Option<Wanted>,
    pub log: Option<Log>,
    /// It was looked for and is not there, as opposed to not being able to run.
    pub is_absent: bool,
    /// Its tests fail only after others have run, so running them alone shows nothing.
    pub(crate) needs_suite: bool,
    /// The tree on which it fails, when the patch brings the test that shows it.
    pub(crate) with_new_tests: Option<Tree>,
}

impl Target {
    pub(crate) fn new(
        symptoms: Symptoms,
        reproduction: Reproduction,
        note: impl Into<String>,
    ) -> Self {
        Self {
            symptoms,
            reproduction,
            note: note.into(),
            wanted: None,
            log: None,
            is_absent: false,
            needs_suite: false,
            with_new_tests: None,
        }
    }

    pub(crate) fn absent(symptoms: Symptoms, note: impl Into<String>) -> Self {
        Self {
            is_absent: true,
            ..Self::new(symptoms, Reproduction::NotReproduced, note)
        }
    }

    /// The base, with the tests that were written to show the failure.
    pub fn with_reproducer(&self) -> Option<&Tree> {
        self.with_new_tests.as_ref()
    }

    /// Whether a patch could be proven to mend it.
    pub(crate) fn fails_steadily(&self) -> bool {
        matches!(
            self.reproduction,
            Reproduction::Real | Reproduction::Environmental
        )
    }
}

/// Repeats `attempt` for as long as that is cheap, or until it gives `false`.
pub(crate) fn repeat(
    times: RangeInclusive<usize>,
    mut attempt: impl FnMut() -> Result<bool>,
) -> Result<usize> {
    let started = Instant::now();
    let mut made = 0;
    while made < *times.start() || made < *times.end() && started.elapsed() < *REPEAT_TIME {
        made += 1;
        if !attempt()? {
            break;
        }
    }
    Ok(made)
}

impl Prover {
    pub fn reproduce(&self, symptoms: Symptoms) -> Result<Target> {
        let kind = symptoms.failures.first().map(|failure| failure.kind);
        let mut target = match kind {
            _ if symptoms.repro.is_some() => self.reproduce_command(symptoms)?,
            Some(FailureKind::TestFailure) => self.reproduce_tests(self.base(), symptoms)?,
            Some(FailureKind::BuildError) => self.reproduce_errors(symptoms)?,
            Some(FailureKind::Finding) => self.reproduce_findings(symptoms)?,
            Some(FailureKind::Crash) | None => Target::new(
                symptoms,
                Reproduction::NotReproduced,
                format!(
                    "Nothing here triggers it. Give {reproducer}, or bring a test with the patch. Without the patch, the command or the test must fail with the error of the trace, at the same place.",
                    reproducer = Mention::Reproducer
                ),
            ),
        };
        let paths = self.base().paths();
        let obstacles: Option<Vec<_>> = target
            .symptoms
            .failures
            .iter()
            .map(|failure| self.lack_behind(failure, &paths))
            .collect();
        if let Some(lack) = obstacles.and_then(|mut lacks| lacks.pop())
            && target.reproduction == Reproduction::Real
            && kind != Some(FailureKind::Finding)
        {
            (target.reproduction, target.note) = (Reproduction::Environmental, lack.sentence);
            target.wanted = lack.wanted;
        }
        self.mark_private(&mut target)?;
        Ok(target)
    }

    pub(crate) fn reproduce_tests(&self, tree: &Tree, symptoms: Symptoms) -> Result<Target> {
        let tests = symptoms.tests();
        let mut runs = self.repeated(tree, &self.plan_for(&tests))?;
        let fails =
            |runs: &StepRuns, test: &String| runs.outcome(test) == Some(TestOutcome::Failed);
        let needs_suite = !runs
            .iter()
            .any(|run| tests.iter().any(|test| fails(run, test)));
        let mut seen_before = false;
        if needs_suite && tree == self.base() {
            let suite = self.base_tests(&self.whole_suite())?;
            seen_before = tests.iter().any(|test| fails(&suite, test));
            if seen_before {
                runs = self.repeated(tree, &self.whole_suite())?;
            }
        }
        let failed = |test: &String| runs.iter().filter(|run| fails(run, test)).count();
        let steady: Vec<_> = tests
            .iter()
            .filter(|test| failed(test) == runs.len())
            .filter_map(|test| runs[0].failure_of(test))
            .cloned()
            .collect();
        let most_failed = tests.iter().map(failed).max().unwrap_or_default();
        let mut target = if !steady.is_empty() {
            let company = if needs_suite {
                ", but only when the whole suite runs"
            } else {
                ""
            };
            Target::new(
                Symptoms::of(steady),
                Reproduction::Real,
                format!("It failed in all {} runs{company}.", runs.len()),
            )
        } else if most_failed > 0 || seen_before {
            let earlier = usize::from(seen_before);
            let (failed, of) = (most_failed + earlier, runs.len() + earlier);
            let note = format!(
                "It failed in {failed} of {of} runs of the same code, so a pass would prove nothing. Make it fail every time first."
            );
            Target::new(symptoms, Reproduction::Flaky, note)
        } else if runs[0].all_pass(&tests) {
            let note = format!(
                "It passed in all {} runs here. Compare the environment in which it failed.",
                runs.len()
            );
            Target::absent(symptoms, note)
        } else {
            Target::new(
                symptoms,
                Reproduction::NotReproduced,
                "It did not run here: it is skipped, or no test has that name.",
            )
        };
        target.needs_suite = needs_suite;
        target.log = Some(Log::new(&runs[0].log()));
        Ok(target)
    }

    /// At least one of the runs is made now: a remembered failure proves nothing about a patch.
    pub(crate) fn repeated(&self, tree: &Tree, plan: &Plan) -> Result<Vec<StepRuns>> {
        let reference = self.base_tests(plan)?;
        let is_base = tree == self.base();
        let question = ("steady in runs", plan);
        let mut runs = Vec::new();
        if is_base && reference.0.iter().all(|run| !run.remembered) {
            runs.push(reference.clone());
        } else if is_base && let Some(earlier) = self.known.load::<(usize, Duration)>(&question) {
            runs.push(self.run_tests(tree, plan, &reference)?);
            if earlier.1 >= *REPEAT_TIME && runs[0].outcomes() == reference.outcomes() {
                runs.resize(1 + earlier.0, reference);
                return Ok(runs);
            }
        }
        let is_steady =
            |runs: &[StepRuns]| (runs.iter()).all(|run| run.outcomes() == runs[0].outcomes());
        let (hangs, quiet) = (reference.failures().any(Failure::is_a_hang), quietly(plan));
        let started = Instant::now();
        while runs.len() < FEWEST_REPEATS
            || runs.len() < MOST_REPEATS
                && !hangs
                && started.elapsed() < *REPEAT_TIME
                && (is_steady(&runs) || runs.len() < FEWEST_REPEATS * 2)
        {
            let count = if self.has_a_free_core() { 2 } else { 1 };
            // Only the first report is shown. Once any test has hung, a quiet run gets little time.
            let is_quiet = !runs.is_empty() && self.patience(tree, None).is_none() && !hangs;
            let plan = if is_quiet { &quiet } else { plan };
            let wanted = vec![plan; count.min(MOST_REPEATS - runs.len())];
            runs.extend(self.in_pairs(&wanted, |it| self.run_tests(tree, it, &reference))?);
        }
        if is_base {
            let agrees = is_steady(&runs) && runs[0].outcomes() == reference.outcomes();
            let steady = agrees.then_some((runs.len(), *REPEAT_TIME));
            self.known.save(&question, &steady);
        }
        Ok(runs)
    }

    fn reproduce_errors(&self, symptoms: Symptoms) -> Result<Target> {
        let baseline = self.baseline(&Symptoms::default())?;
        let mut today = baseline
            .defects
            .iter()
            .flat_map(|defect| defect.of_kind(FailureKind::BuildError));
        let mut target = match today.any(|error| {
            symptoms
                .failures
                .iter()
                .any(|named| same_error(named, error))
        }) {
            true => Target::new(symptoms, Reproduction::Real, "It does not build."),
            false => Target::absent(
                symptoms,
                "It builds here. Compare the toolchain with which it failed.",
            ),
        };
        target.log = baseline.log;
        Ok(target)
    }
}
