//! Writes calls as tests, and finds the one that repeats a crash.

use darner_domain::{Example, Failure, FailureKind, File, Patch, Result, SourceTree};
use darner_git::Tree;
use darner_syntax::{Callee, Surroundings, identifiers, is_test_of};

use crate::reproducer::{fails_like, has_same_words};
use crate::{Prover, Target};

/// The comment in a derived test. By it, any later proof of the patch knows what the test is worth.
pub const DERIVED: &str = "Derived from a crash. It checks no result yet.";
/// A part of its name, in plain words.
pub const DERIVED_NAME: &str = "does not crash";

/// How many tests the patch brings that were derived from a crash.
pub(crate) fn derived_tests(base: &Tree, patched: &Tree, changed: &[String]) -> usize {
    let count =
        |tree: &Tree, path: &str| tree.text(path).map_or(0, |it| it.matches(DERIVED).count());
    let added = |path: &String| count(patched, path).saturating_sub(count(base, path));
    changed.iter().map(added).sum()
}

/// Whether the patch brings a derived test, and no ordinary test has the same crash without the patch.
pub(crate) fn rests_on_a_derived_test(
    base: &Tree,
    patched: &Tree,
    changed: &[String],
    target: &Target,
) -> bool {
    // One test may run under several ids, so only its name tells it from another.
    let (derived, ordinary): (Vec<_>, Vec<_>) = (target.symptoms.of_kind(FailureKind::TestFailure))
        .partition(|it| letters(&it.title()).contains(&letters(DERIVED_NAME)));
    let is_checked = |crash: &&Failure| ordinary.iter().any(|it| fails_like(crash, it, base));
    derived_tests(base, patched, changed) > 0
        && (derived.is_empty() || !derived.iter().all(is_checked))
}

/// Each language joins the words of a name in its own way, and keeps only their letters.
fn letters(name: &str) -> String {
    name.to_lowercase()
        .replace(|it: char| !it.is_alphabetic(), "")
}

impl Prover {
    /// `None` unless one of the project's packages holds the function.
    pub fn surroundings_of(&self, callee: &Callee) -> Option<Surroundings<'_>> {
        let (base, path) = (self.base(), &callee.path);
        let packages = self
            .project
            .packages
            .iter()
            .filter(|it| it.holds_source(path));
        let package = packages.max_by_key(|it| it.folder.len())?;
        let test_files = self.test_files();
        let declares_tests =
            darner_domain::pattern!(r"def test|\b(?:it|test)\s*\(|@Test|node:test");
        let stem = path.rsplit('/').next()?.split('.').next()?;
        let mut paths = base.paths();
        paths.retain(|it| test_files.holds(it) && package.holds_source(it));
        let files = paths
            .into_iter()
            .filter_map(|it| Some((base.text(&it)?, it)));
        // Playwright's tests look like any others, but another runner takes them.
        let files = files
            .filter(|(text, _)| declares_tests.is_match(text) && !text.contains("@playwright/"));
        let closeness = |(text, test): &(String, String)| {
            let shared = test
                .split('/')
                .zip(path.split('/'))
                .take_while(|(a, b)| a == b);
            (
                is_test_of(test, path),
                identifiers(text).any(|it| it == stem),
                shared.count(),
            )
        };
        Some(Surroundings {
            tree: base,
            package: &package.folder,
            neighbour: files.max_by_key(closeness).map(|(text, path)| (path, text)),
        })
    }

    /// The base with these tests, each of which has a name in plain words; and the file that has them.
    pub fn with_calls(
        &self,
        callee: &Callee,
        around: &Surroundings,
        tests: &[(String, Example)],
    ) -> Result<Option<(String, Tree)>> {
        let (path, start) = callee.test_file(around);
        let plain = start.replace("\r\n", "\n");
        let in_its_style = || {
            let (.., caller) = self.caller_for(&callee.path)?;
            let add = |text: String, (name, call): &(String, Example)| {
                caller.with_test(&path, &text, name, call)
            };
            Some(
                tests
                    .iter()
                    .fold(plain.clone(), add)
                    .trim_start_matches('\n')
                    .to_owned(),
            )
        };
        let old = self.base().file(&path);
        let is_text = old
            .as_ref()
            .is_none_or(|it| str::from_utf8(&it.bytes).is_ok());
        let Some(mut text) = callee
            .with_tests(&plain, tests)
            .or_else(in_its_style)
            .filter(|_| is_text)
        else {
            return Ok(None);
        };
        if start.contains("\r\n") {
            text = text.replace('\n', "\r\n");
        }
        let file = File {
            bytes: text.into_bytes(),
            ..old.unwrap_or_else(|| File::regular(""))
        };
        let files = [(path.clone(), Some(file))].into();
        Ok(Some((path, self.base().patched(&Patch { files })?)))
    }

    /// The first of `calls` that fails as `crash` did, in one run of them all.
    pub fn first_to_crash(
        &self,
        crash: &Failure,
        callee: &Callee,
        around: &Surroundings,
        calls: &[Example],
    ) -> Result<Option<usize>> {
        // A name may hold only letters.
        let name = |number: usize| {
            let letters = [number / 26 % 26, number % 26].map(|it| char::from(b'a' + it as u8));
            format!("attempt {} here", String::from_iter(letters))
        };
        let tests = Vec::from_iter((0..).map(name).zip(calls.iter().cloned()));
        let Some((path, tree)) = self.with_calls(callee, around, &tests)? else {
            return Ok(None);
        };
        let changed = [path];
        let plan = self.scope(&changed, &[])?.plan;
        let before = self.base_tests(&plan)?;
        for (package, _) in &plan {
            self.build(&tree, *package, &changed)?;
        }
        let runs = self.run_tests(&tree, &plan, &before)?;
        let alike = runs
            .failures()
            .filter(|it| fails_like(crash, it, self.base()) && has_same_words(crash, it));
        let crashed = Vec::from_iter(alike.filter_map(|it| it.test.as_deref()).map(letters));
        Ok((tests.iter())
            .position(|(name, _)| crashed.iter().any(|it| it.contains(&letters(name)))))
    }
}
