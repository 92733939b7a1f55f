//! Runs the user's reproducer: a command that fails while the defect is there.

mod likeness;
mod start;

use std::time::Duration;

use darner_domain::{Failure, FailureKind, Reproduction, Result, SourceTree, Symptoms};
use darner_git::Tree;
use darner_intake::RepositoryPaths;
use darner_sandbox::{Command, Finished, Log};
use darner_toolchains::Report;
pub(crate) use likeness::{fails_like, has_same_words};

use crate::reproduce::{FEWEST_REPEATS, MOST_REPEATS, repeat};
use crate::run_results::StepRun;
use crate::runs::BASE_LIMIT;
use crate::{Prover, Showing, Target};

/// The `tool` of a failure that Darner saw by running the reproducer. Any other comes from a trace.
const REPRODUCER: &str = "reproducer";
/// Of the failures that one run prints.
const MOST_FAILURES: usize = 20;

/// What one run of the reproducer says about the defect.
enum Attempt<'a> {
    Succeeds,
    Shows(&'a Failure),
    /// With the reason and the remedy.
    DoesNotCount(String),
}

impl Prover {
    pub(crate) fn reproduce_command(&self, symptoms: Symptoms) -> Result<Target> {
        let command = symptoms.repro.clone().unwrap_or_default();
        let mut runs = Vec::new();
        repeat(FEWEST_REPEATS..=MOST_REPEATS, || {
            runs.push(self.run_reproducer(self.base(), &command, self.time_limit(BASE_LIMIT))?);
            Ok(runs[0].report.incomplete.is_none())
        })?;
        let (mut shown, mut objection) = (Vec::new(), None);
        for run in &runs {
            match attempt(run, &symptoms, self.base()) {
                Attempt::Succeeds => {}
                Attempt::Shows(failure) => shown.push(failure),
                Attempt::DoesNotCount(why) => objection = objection.or(Some(why)),
            }
        }
        let (failed, of) = (shown.len(), runs.len());
        let mut target = match (shown.first(), objection) {
            (None, Some(why)) => Target::new(symptoms, Reproduction::NotReproduced, why),
            (None, None) => Target::absent(
                symptoms,
                "The reproducer succeeds without the patch. It must exit with an error while the defect is there.",
            ),
            (Some(seen), _) if failed == of => Target::new(
                as_shown(symptoms, seen, &runs[0], self.base()),
                Reproduction::Real,
                format!("The reproducer failed in all {of} runs."),
            ),
            (Some(_), _) => Target::new(
                symptoms,
                Reproduction::Flaky,
                format!(
                    "The reproducer showed the failure in {failed} of {of} runs, so a success would prove nothing."
                ),
            ),
        };
        target.log = Some(Log::new(&runs[0].log));
        Ok(target)
    }

    /// What becomes of a reproduced failure in another state of the code.
    pub(crate) fn reproducer_showing(
        &self,
        tree: &Tree,
        command: &str,
        symptoms: &Symptoms,
    ) -> Result<Showing> {
        let run = self.run_reproducer(tree, command, self.time_limit(BASE_LIMIT))?;
        let is_ours =
            |seen: &Failure| own_records(symptoms).any(|it| likeness::is_repeat_of(it, seen));
        Ok(match run.report.errors.iter().any(is_ours) {
            true => Showing::Fails,
            false if run.report.is_blocked() => Showing::Unknown,
            false => Showing::Passes,
        })
    }

    /// Runs in the repository's root. The report's errors are the failures that it printed.
    pub(crate) fn run_reproducer(
        &self,
        tree: &Tree,
        command: &str,
        limit: Duration,
    ) -> Result<StepRun> {
        let package = &self.project.packages[0];
        self.step(tree, package, limit, |shell| {
            package.toolchain.build(shell, &[])?;
            let root = shell.root().display().to_string();
            let script =
                Command::new(["sh", "-c", "cd \"$1\" && eval \"$2\"", "sh", &root, command]);
            let finished = shell.run(script)?;
            Ok(Some(Report::of_errors(failures_of(&finished, tree))))
        })
    }
}

/// Read as a trace is, so that the two can be compared. At least one, unless the command succeeded.
fn failures_of(finished: &Finished, tree: &dyn SourceTree) -> Vec<Failure> {
    if finished.succeeded() {
        return Vec::new();
    }
    let output = &finished.output;
    let read = darner_intake::read(output.as_bytes()).map_or(Vec::new(), |it| it.defects);
    let mut failures = Vec::from_iter(read.into_iter().take(MOST_FAILURES).map(|it| it.failure));
    if failures.is_empty() {
        let last_line = output.lines().rfind(|line| !line.trim().is_empty());
        failures.push(Failure {
            kind: FailureKind::Crash,
            message: last_line.map_or_else(|| finished.last_words(), str::to_owned),
            frames: darner_intake::frames(output),
            ..Failure::default()
        });
    }
    let paths = tree.paths();
    let repository = RepositoryPaths::new(&paths);
    for failure in &mut failures {
        repository.localize(failure);
        failure.output.clone_from(output);
    }
    failures
}

fn own_records(symptoms: &Symptoms) -> impl Iterator<Item = &Failure> {
    symptoms.failures.iter().filter(|it| is_own_record(it))
}

fn is_own_record(failure: &Failure) -> bool {
    failure.tool.as_deref() == Some(REPRODUCER)
}

fn attempt<'a>(run: &'a StepRun, symptoms: &Symptoms, base: &dyn SourceTree) -> Attempt<'a> {
    if let Some(reason) = &run.report.incomplete {
        return Attempt::DoesNotCount(format!("The reproducer could not run: {reason}"));
    }
    let seen = &run.report.errors;
    let Some(first) = seen.first() else {
        return Attempt::Succeeds;
    };
    let crashes = || symptoms.of_kind(FailureKind::Crash);
    let trace = crashes().find(|it| !is_own_record(it));
    // An earlier run matched the trace. Its record still fits when the lines have moved since.
    let is_the_crash = |seen: &&Failure| {
        crashes().any(|known| match is_own_record(known) {
            true => trace.is_some() && likeness::is_repeat_of(known, seen),
            false => fails_like(known, seen, base),
        })
    };
    if let Some(same) = seen.iter().find(is_the_crash) {
        return Attempt::Shows(same);
    }
    let command = symptoms.repro.as_deref().unwrap_or_default();
    match (start::obstacle(command, seen, base), trace) {
        (Some(why), _) => Attempt::DoesNotCount(why),
        (None, None) => Attempt::Shows(first),
        (None, Some(trace)) => Attempt::DoesNotCount(format!(
            "The reproducer fails in another way than the trace. The trace shows {}. The reproducer gives {}. \
             Change the reproducer so that it triggers the error of the trace.",
            described(trace),
            described(first)
        )),
    }
}

/// The crashes of the trace that `run` shows, and Darner's own record of the run. A crash that it
/// does not show is left out, or it would close with a patch that was never tried against it.
fn as_shown(
    mut symptoms: Symptoms,
    seen: &Failure,
    run: &StepRun,
    base: &dyn SourceTree,
) -> Symptoms {
    let was_matched_before = own_records(&symptoms).next().is_some();
    let is_shown = |crash: &Failure| {
        let mut seen = run.report.errors.iter();
        crash.kind != FailureKind::Crash || seen.any(|it| fails_like(crash, it, base))
    };
    symptoms
        .failures
        .retain(|it| !is_own_record(it) && (was_matched_before || is_shown(it)));
    symptoms.failures.push(Failure {
        kind: FailureKind::Crash,
        test: None,
        tool: Some(REPRODUCER.to_owned()),
        ..seen.clone()
    });
    symptoms
}

fn described(failure: &Failure) -> String {
    let place = match (&failure.file, failure.line) {
        (Some(file), Some(line)) => format!(" at {file}:{line}"),
        (Some(file), None) => format!(" in {file}"),
        (None, _) => String::new(),
    };
    format!("“{}”{place}", failure.headline())
}
