//! Separates what a patch does to the tests from what it does to the code.

use std::collections::BTreeSet;
use std::sync::Arc;

use darner_domain::{Failure, File, Patch, Result, SourceTree};
use darner_git::Tree;
use darner_syntax::{SourceChange, TestFiles, UsedBy, inline_tests, is_test_path};
use darner_toolchains::ECOSYSTEMS;
use parking_lot::Mutex;

use crate::Prover;

/// What the runs of the base have shown about which files are tests.
#[derive(Default)]
pub(crate) struct Collected(Mutex<(BTreeSet<String>, Option<Arc<TestFiles>>)>);

impl Collected {
    pub(crate) fn add(&self, files: &BTreeSet<String>) {
        let (collected, decided) = &mut *self.0.lock();
        for file in files.iter().filter(|file| !is_test_path(file)) {
            if collected.insert(file.clone()) {
                *decided = None;
            }
        }
    }
}

impl Prover {
    /// The one answer to what is a test. Ask after the base's tests have run.
    pub fn test_files(&self) -> Arc<TestFiles> {
        let (collected, decided) = &mut *(self.collected.0.lock());
        Arc::clone(decided.get_or_insert_with(|| Arc::new(TestFiles::of(self.base(), collected))))
    }

    /// The same, with the files that `patched` adds.
    pub fn test_files_with(&self, patched: &Tree) -> Result<Arc<TestFiles>> {
        let mut added = self.base().changed_paths(patched)?;
        added.retain(|path| self.base().file(path).is_none());
        Ok(match added.is_empty() {
            true => self.test_files(),
            false => Arc::new(self.test_files().with_new_files(patched, &added)),
        })
    }

    /// The base, with the tests and the test configuration of `patched`.
    pub(crate) fn with_only_tests_of(&self, patched: &Tree) -> Result<Tree> {
        with_tests_of(self.base(), patched, &*self.test_files_with(patched)?)
    }

    /// The base, with no part of `patched` but what is known to be the product that `failures` are about.
    pub(crate) fn with_only_product_of(
        &self,
        patched: &Tree,
        failures: &[Failure],
    ) -> Result<Tree> {
        let files = self.test_files_with(patched)?;
        merged(patched, self.base(), &|path| {
            files.used_by(path) != UsedBy::Product || files.only_serves(path, failures)
        })
    }
}

/// Whether a test runner, an analyser or Darner reads its settings from the file.
pub fn is_configuration(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name == darner_toolchains::FILE_NAME
        || path.contains("semgrep") && darner_syntax::Language::of(path).is_none()
        || ECOSYSTEMS
            .iter()
            .any(|ecosystem| (ecosystem.is_configuration)(name))
}

/// The code of one tree with the tests and test configuration of another.
pub fn with_tests_of(code: &Tree, tests: &Tree, files: &TestFiles) -> Result<Tree> {
    merged(code, tests, &|path| files.holds(path))
}

fn merged(code: &Tree, tests: &Tree, is_test: &dyn Fn(&str) -> bool) -> Result<Tree> {
    let mut patch = Patch::default();
    for path in code.changed_paths(tests)? {
        if is_test(&path) || is_configuration(&path) {
            patch.files.insert(path.clone(), tests.file(&path));
        } else if let (Some(ours), Some(theirs)) = (code.file(&path), tests.file(&path)) {
            let bytes = with_inline_tests_of(&path, &ours.bytes, &theirs.bytes);
            patch.files.insert(path, Some(File { bytes, ..ours }));
        }
    }
    code.patched(&patch)
}

fn with_inline_tests_of(path: &str, code: &[u8], tests: &[u8]) -> Vec<u8> {
    let mut wanted = inline_tests(path, tests);
    let mut merged = Vec::new();
    let mut copied = 0;
    for ours in inline_tests(path, code) {
        merged.extend(&code[copied..ours.bytes.start]);
        copied = ours.bytes.end;
        if let Some(position) = wanted.iter().position(|theirs| theirs.name == ours.name) {
            merged.extend(&tests[wanted.remove(position).bytes]);
        }
    }
    merged.extend(&code[copied..]);
    for theirs in wanted {
        merged.push(b'\n');
        merged.extend(&tests[theirs.bytes]);
        merged.push(b'\n');
    }
    merged
}

impl Prover {
    /// The changed source files that are still there.
    pub(crate) fn source_changes(&self, patched: &Tree) -> Result<Vec<SourceChange>> {
        let (base, test_files) = (self.base(), self.test_files_with(patched)?);
        let changed = base.changed_paths(patched)?;
        Ok(SourceChange::of_paths(base, patched, changed, &test_files))
    }
}
