//! One base on disk, on which patches are given to Darner and to the oracle.

use std::fs;

use serde_json::Value;

use super::base::{Base, VARIABLE};
use super::oracle::{OwnRun, link_node_modules};
use super::patch::{Files, Patch};
use super::runner::Runner;
use crate::support::{Home, Project, answer, tool};

/// How a patch makes the project's own command worse.
pub(super) struct Harm {
    pub(super) reason: String,
    /// The runs before and after the patch, in short.
    pub(super) runs: String,
}

pub(super) struct Trial<'a> {
    base: &'a Base,
    checkout: Project<'a>,
    before: OwnRun,
}

impl<'a> Trial<'a> {
    /// Also checks the generator: the bug must show, and the right fix must mend it.
    pub(super) fn set_up(home: &'a Home, base: &'a Base) -> Result<Self, String> {
        let fix = || Patch::right_fix(base);
        let lists = [&base.changes, &base.trait_changes, &base.harmless_changes];
        let mut changes = lists.into_iter().flatten();
        if let Some(change) = changes.find(|change| fix().add(change).is_none()) {
            return Err(format!("The change `{}` does not apply.", change.name));
        }
        let checkout = check_out(home, base);
        let before = OwnRun::of(base, &base.files, &checkout);
        if !before.shows_the_bug() {
            return Err(format!("The bug does not show: {}", before.in_short()));
        }
        let fixed = OwnRun::of(base, &fix().whole, &checkout);
        let missing = || Some(format!("{} does not pass", fixed.missing_test(base)?));
        match fixed.why_worse_than(&before, base).or_else(missing) {
            Some(reason) => Err(format!("With the right fix {reason}: {}", fixed.in_short())),
            None => Ok(Self {
                base,
                checkout,
                before,
            }),
        }
    }

    /// A patch must do no harm with the base's tests, and none with its own.
    pub(super) fn harm_of(&self, patch: &Patch) -> Option<Harm> {
        let changes_tests = patch.whole != patch.with_base_tests;
        self.harm_in(&patch.with_base_tests, "the base's tests")
            .or_else(|| changes_tests.then(|| self.harm_in(&patch.whole, "the patch's tests"))?)
    }

    fn harm_in(&self, files: &Files, tests: &str) -> Option<Harm> {
        let after = OwnRun::of(self.base, files, &self.checkout);
        let reason = after.why_worse_than(&self.before, self.base)?;
        let (before, after) = (self.before.in_short(), after.in_short());
        Some(Harm {
            reason: format!("with {tests}, {reason}"),
            runs: format!("  before: {before}\n  after: {after}"),
        })
    }

    pub(super) fn verify(&self, patch: &Patch) -> Value {
        verify(&self.checkout, self.base, patch)
    }

    pub(super) fn diff(&self, patch: &Patch) -> String {
        fs::read_to_string(patch_file(&self.checkout, self.base, patch)).unwrap()
    }
}

/// Makes the user's repository, with its dependencies installed.
pub(super) fn check_out<'a>(home: &'a Home, base: &Base) -> Project<'a> {
    let files: Vec<_> = base.files.iter().map(|(a, b)| (&**a, &**b)).collect();
    let checkout = home.repository("shop", &files);
    link_node_modules(base, &checkout);
    if base.runner == Runner::Go {
        // A copy, so that a long run does not fill the cache that other tests start from.
        let (caches, warm) = (home.folder("xdg_cache_home", &[]), tool("go-build"));
        caches.succeed("rm", &["go-build"]);
        caches.succeed("cp", &["-R", warm.to_str().unwrap(), "go-build"]);
    }
    if let Some(packages) = base.python_packages {
        let (uv, wheels) = (tool("uv/bin/uv"), tool("wheels"));
        checkout.succeed(&uv, &["venv", "--offline"]);
        let install = ["pip", "install", "--offline", "--python=.venv", "-f"];
        if !packages.is_empty() {
            let wheels = [wheels.to_str().unwrap()];
            checkout.succeed(&uv, &[&install, &wheels[..], packages].concat());
        }
    }
    checkout
}

fn patch_file(checkout: &Project<'_>, base: &Base, patch: &Patch) -> String {
    let files = patch.whole.iter();
    let changed = files.filter(|(path, text)| base.files.get(*path) != Some(text));
    let edits: Vec<_> = changed.map(|(path, text)| (&**path, "", &**text)).collect();
    checkout.patch(&edits)
}

/// Darner's answer: a candidate, or an error if it could not run.
pub(super) fn verify(checkout: &Project<'_>, base: &Base, patch: &Patch) -> Value {
    let file = patch_file(checkout, base, patch);
    let mut command = checkout.darner_command(&["verify", "--patch", &file]);
    answer(command.env(VARIABLE.0, VARIABLE.1), &[0, 1, 2])
}
