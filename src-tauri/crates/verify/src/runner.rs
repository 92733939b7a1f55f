//! What the gates need of the sandbox, so that their tests can do without one.

use std::time::Duration;

use darner_domain::Result;
use darner_git::Tree;
use darner_toolchains::{Package, Selection};

use crate::Prover;
use crate::runs::StepRun;

#[derive(Clone, Copy)]
pub(crate) enum Task<'a> {
    /// With the patch's paths in the package.
    Build(&'a [String]),
    Test(&'a Selection),
    /// With all else that decides how the user's command ends.
    TestWithChecks(&'a Selection),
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
    prover.step(tree, package, limit, |shell| match task {
        Task::Build(changed) => toolchain.build(shell, changed),
        Task::Test(selection) => toolchain.test(shell, selection).map(Some),
        Task::TestWithChecks(selection) => toolchain.test_with_checks(shell, selection).map(Some),
    })
}
