//! Stops a test that hangs under a runner which cannot do that, by a time limit on each loop.

use std::time::Duration;

use darner_domain::{File, Patch, Result, SourceTree};
use darner_git::Tree;
use darner_syntax::{GUARD_MESSAGE, has_loop_guards, is_library_path, with_loop_guards};
use darner_toolchains::{Package, Selection};

use crate::Prover;
use crate::run_results::StepRun;

/// A larger file is generated.
const LARGEST_SOURCE: usize = 512 << 10;
/// A test's own loop may wait for something, or load a library in its first pass.
const LEAST_FOR_A_LOOP: Duration = Duration::from_secs(2);

fn is_guarded(path: &str, package: &Package) -> bool {
    // A custom command may test any language, whatever files lie beside its own.
    package.has_an_ecosystem()
        && package.holds_source(path)
        && has_loop_guards(path)
        && !is_library_path(path)
}

pub(crate) fn needs_guards(tree: &Tree, package: &Package) -> bool {
    tree.paths().iter().any(|it| is_guarded(it, package))
}

/// `tree`, in which each loop of the package may run for `patience`.
pub(crate) fn guarded(tree: &Tree, package: &Package, patience: Duration) -> Result<Tree> {
    let with_guards = |path: String| {
        let file = tree
            .file(&path)
            .filter(|it| it.bytes.len() <= LARGEST_SOURCE)?;
        let bytes = with_loop_guards(&path, &file.bytes, patience.max(LEAST_FOR_A_LOOP))?;
        Some((path, Some(File { bytes, ..file })))
    };
    let paths = tree.paths().into_iter();
    let files = paths.filter(|it| is_guarded(it, package));
    tree.patched(&Patch {
        files: files.filter_map(with_guards).collect(),
    })
}

impl Prover {
    /// Without the command's other checks, since a linter would object to the guards.
    pub(crate) fn test_guarded(
        &self,
        tree: &Tree,
        package: &Package,
        selection: &Selection,
        (limit, patience): (Duration, Duration),
    ) -> Result<StepRun> {
        let tree = guarded(tree, package, patience)?;
        let mut run = self.step(&tree, package, limit, |shell| {
            package.toolchain.test(shell, selection).map(Some)
        })?;
        for result in run.report.tests.values_mut() {
            result.failure = result.failure.take().map(|failure| {
                match [&failure.message, &failure.output]
                    .iter()
                    .any(|it| it.contains(GUARD_MESSAGE))
                {
                    true => failure.into_hang(),
                    false => failure,
                }
            });
        }
        Ok(run)
    }
}
