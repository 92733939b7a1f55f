//! Adds a call and its result to the project's tests.

use darner_domain::{
    Error, ErrorCode, Example, File, Patch, Remedy, Result, SourceTree, TestOutcome,
};
use darner_git::Tree;

use crate::Prover;

impl Prover {
    /// `patched`, with a test of `example` at the end of `test_file`.
    pub fn with_regression_test(
        &self,
        patched: &Tree,
        test_file: &str,
        function: &str,
        example: &Example,
    ) -> Result<Tree> {
        let cannot = || {
            Error::new(
                ErrorCode::Stale,
                format!("No test can be added to {test_file}."),
                (
                    "Repair it again, to compare the patches on the files as they are now.",
                    Remedy::Fix,
                ),
            )
        };
        let (.., caller) = self.caller_for(test_file).ok_or_else(cannot)?;
        let File { bytes, mode } = patched.file(test_file).ok_or_else(cannot)?;
        let text = String::from_utf8(bytes).map_err(|_| cannot())?;
        let mut longer =
            caller.with_test(test_file, &text.replace("\r\n", "\n"), function, example);
        if text.contains("\r\n") {
            longer = longer.replace('\n', "\r\n");
        }
        let bytes = longer.into_bytes();
        let files = [(test_file.to_owned(), Some(File { bytes, mode }))].into();
        self.formatted(&patched.patched(&Patch { files })?)
    }

    /// Whether a test that `tested` adds to `patched` is run, and passes.
    pub fn passes_more_tests(&self, patched: &Tree, tested: &Tree) -> Result<bool> {
        let plan = self.scope(&patched.changed_paths(tested)?, &[])?.plan;
        let reference = self.base_tests(&plan)?;
        let passing = |tree: &Tree| -> Result<usize> {
            let changed = self.base().changed_paths(tree)?;
            for (package, _) in &plan {
                self.build(tree, *package, &changed)?;
            }
            Ok(self
                .run_tests(tree, &plan, &reference)?
                .count(TestOutcome::Passed))
        };
        Ok(passing(tested)? > passing(patched)?)
    }
}
