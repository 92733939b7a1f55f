//! Which part of a change makes a test fail.

use darner_domain::{Broken, Failure, Place, Result};
use darner_syntax::{Hunk, SourceChange};

use crate::Prover;
use crate::alteration::edited;
use crate::gates::{Comparison, Proving};
use crate::run_results::{StepRun, StepRuns};

/// Each costs a run of the failing tests.
const MOST_UNDONE: usize = 8;

impl Prover {
    /// Stands in for the base's runs of `tests`, where only the time that they may take is needed.
    pub(super) fn limits_for(&self, tests: &[String], suite: &StepRuns) -> StepRuns {
        let run = StepRun {
            seconds: suite.seconds(),
            ..StepRun::clone(&StepRuns::of(Default::default()).0[0])
        };
        StepRuns(vec![run.into(); self.plan_for(tests).len()])
    }
}

impl Proving<'_> {
    pub(super) fn blame(&self, failing: &[String], runs: &Comparison) -> Result<Vec<Broken>> {
        let files = self.prover.source_changes(self.patched)?;
        let mut hunks: Vec<_> = files
            .iter()
            .flat_map(|file| file.code_hunks().map(move |it| (file, it)))
            .collect();
        let mut left: Vec<_> = failing
            .iter()
            .filter_map(|it| runs.after.failure_of(it).cloned())
            .collect();
        hunks.sort_by_key(|(file, hunk)| !left.iter().any(|it| line_in(it, file, hunk).is_some()));
        let mut broken = Vec::new();
        let mut add = |failures: Vec<Failure>, place: Option<Place>, blame: &str| {
            let is_new = |it: &Failure| {
                it.test
                    .as_ref()
                    .is_some_and(|it| runs.before.outcome(it).is_none())
            };
            let are_new = failures.iter().all(is_new);
            broken.extend((!failures.is_empty()).then(|| Broken {
                place,
                blame: blame.to_owned(),
                failures,
                are_new,
            }));
        };
        let place = |failures: &[Failure], (file, hunk): (&SourceChange, &Hunk)| {
            let line = failures.iter().find_map(|it| line_in(it, file, hunk));
            Some(line.map_or_else(
                || file.place_of(hunk),
                |line| Place {
                    file: file.path.clone(),
                    line,
                    removed: false,
                },
            ))
        };
        for &(file, hunk) in hunks.iter().take(MOST_UNDONE).filter(|_| hunks.len() > 1) {
            let tests = Vec::from_iter(left.iter().filter_map(|it| it.test.clone()));
            let (plan, undone) = (
                self.prover.plan_for(&tests),
                edited(self.patched, &file.path, vec![file.undoing(hunk)])?,
            );
            for (package, _) in &plan {
                self.prover.build(&undone, *package, &self.changed)?;
            }
            let without = self.prover.run_tests(
                &undone,
                &plan,
                &self.prover.limits_for(&tests, &runs.before),
            )?;
            let mended: Vec<_> = left
                .extract_if(.., |it| without.all_pass(it.test.as_slice()))
                .collect();
            let at = place(&mended, (file, hunk));
            add(mended, at, "With these lines alone taken back, it passes.");
        }
        let first = hunks.first().and_then(|it| place(&left, *it));
        let blame = match hunks.len() {
            0 => "",
            1 => "This is the only change to the code.",
            _ => "No one part of the change was found to be at fault by itself.",
        };
        add(left, first, blame);
        Ok(broken)
    }
}

/// The line of the hunk that the failure passes through.
fn line_in(failure: &Failure, file: &SourceChange, hunk: &Hunk) -> Option<u32> {
    let mut frames = failure.frames.iter().filter(|it| it.file == file.path);
    frames
        .find(|it| {
            hunk.added
                .contains(&file.after.source.lines(it.line, it.line).start)
        })
        .map(|it| it.line)
}
