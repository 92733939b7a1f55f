//! What the gates need of the sandbox, so that their tests can do without one.

use std::cell::Cell;
use std::time::Duration;

use darner_domain::Result;
use darner_git::Tree;
use darner_toolchains::{Package, Selection};

use crate::Prover;
use crate::hangs::LEAST_PATIENCE;
use crate::loop_guards::needs_guards;
use crate::run_results::StepRun;

#[derive(Clone, Copy)]
pub(crate) enum Task<'a> {
    /// With the patch's paths in the package.
    Build(&'a [String]),
    BuildAhead(&'a Selection),
    Test(&'a Selection),
    /// With all else that decides how the user's command ends.
    TestWithChecks(&'a Selection),
    /// The same for the whole suite, which also measures lines for so long.
    Measure(Duration),
}

pub(crate) type Runner = fn(&Prover, &Tree, &Package, Task<'_>, Duration) -> Result<StepRun>;

pub(crate) fn in_the_sandbox(
    prover: &Prover,
    tree: &Tree,
    package: &Package,
    task: Task<'_>,
    limit: Duration,
) -> Result<StepRun> {
    let toolchain = &package.toolchain;
    let selection = match task {
        Task::Build(changed) => {
            return prover.step(tree, package, limit, |shell| {
                toolchain.build(shell, changed)
            });
        }
        Task::BuildAhead(selection) => {
            return prover.step(tree, package, limit, |shell| {
                toolchain.build_ahead(shell, selection)
            });
        }
        Task::Test(selection) | Task::TestWithChecks(selection) => selection,
        Task::Measure(_) => &Selection::All,
    };
    let is_unexplained = Cell::new(false);
    let run = |patience, silence| {
        prover.step_with_patience(tree, package, (limit, patience), |shell| {
            shell.limit_silence(silence);
            if let Task::Measure(time) = task {
                shell.measure_for(time);
            }
            let report = match task {
                Task::Test(_) => toolchain.test(shell, selection),
                _ => toolchain.test_with_checks(shell, selection),
            };
            is_unexplained.set(shell.unexplained_stalls() > 0);
            report.map(Some)
        })
    };
    let patience = prover.patience(tree, Some(selection));
    let guarding = patience.filter(|_| needs_guards(tree, package));
    let guarded = |patience| prover.test_guarded(tree, package, selection, (limit, patience));
    if let Some(patience) = guarding.filter(|it| *it < LEAST_PATIENCE) {
        return guarded(patience);
    }
    let mut first = run(
        patience,
        guarding.and_then(|it| prover.longest_silence(package, it)),
    )?;
    let only_discards = matches!(selection, Selection::Screen(_) | Selection::Quietly(_));
    // A test would seem to fail by itself if it was a program of its own that Darner ended.
    if is_unexplained.get() && !only_discards {
        match guarding.map(guarded).transpose()? {
            // A hang that no guard stops would use up the time limit once more.
            Some(again)
                if again.hangs().next().is_some() || again.seconds >= limit.as_secs_f64() =>
            {
                first = again;
            }
            again => {
                if again.is_some() {
                    prover.note_a_harmless_silence(package);
                }
                return run(None, None);
            }
        }
    }
    if tree == prover.base() {
        prover.note_hangs(&first, patience);
    }
    Ok(first)
}
