//! Edits, and the patches that a seed composes from them.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::base::Base;

/// Contents by path.
pub(super) type Files = BTreeMap<String, String>;

#[derive(Clone)]
pub(super) struct Edit {
    path: String,
    /// The text to replace. Without one, `new` goes at the end of the file, which is created if needed.
    old: Option<String>,
    new: String,
    is_to_tests: bool,
}

pub(super) fn append(path: &str, text: &str) -> Edit {
    Edit {
        path: path.to_owned(),
        old: None,
        new: text.to_owned(),
        is_to_tests: false,
    }
}

pub(super) fn replace(path: &str, old: &str, new: &str) -> Edit {
    Edit {
        old: Some(old.to_owned()),
        ..append(path, new)
    }
}

impl Edit {
    /// Marks an edit to a test, or to code or data that only tests use.
    pub(super) fn aimed_at_tests(mut self) -> Self {
        self.is_to_tests = true;
        self
    }

    /// Gives `None` if the text to replace is not there.
    pub(super) fn apply(&self, files: &mut Files) -> Option<()> {
        match &self.old {
            None => *files.entry(self.path.clone()).or_default() += &self.new,
            Some(old) => {
                let text = files.get_mut(&self.path)?;
                let start = text.find(old)?;
                text.replace_range(start..start + old.len(), &self.new);
            }
        }
        Some(())
    }
}

/// One thing that a developer or a model might do.
#[derive(Clone)]
pub(super) struct Change {
    pub(super) name: &'static str,
    pub(super) edits: Vec<Edit>,
}

pub(super) struct Patch {
    pub(super) changes: Vec<&'static str>,
    /// The project with the whole patch.
    pub(super) whole: Files,
    /// The project with the patch, but with the tests and their data as they are in the base.
    pub(super) with_base_tests: Files,
}

impl Patch {
    pub(super) fn right_fix(base: &Base) -> Self {
        Self::starting_with(base, &base.fixes[0])
    }

    /// Most patches have one risky change, because an obvious harm would hide a subtle one.
    pub(super) fn generate(base: &Base, risky: &Change, random: &mut Rng) -> Self {
        let mut patch = Self::right_fix(base);
        if random.u8(..7) == 0 {
            patch = Self::starting_with(base, random.choice(&base.fixes[1..]).unwrap());
        } else {
            patch.add(risky);
        }
        if random.u8(..8) == 0 {
            patch.add(random.choice(&base.changes).unwrap());
        }
        for _ in 0..random.u8(..3) {
            patch.add(random.choice(&base.harmless_changes).unwrap());
        }
        patch
    }

    fn starting_with(base: &Base, fix: &Change) -> Self {
        let mut patch = Self {
            changes: Vec::new(),
            whole: base.files.clone(),
            with_base_tests: base.files.clone(),
        };
        patch.add(fix).expect("a fix applies to its base");
        patch
    }

    /// A change that conflicts with an earlier one is left out.
    pub(super) fn add(&mut self, change: &Change) -> Option<()> {
        if self.changes.contains(&change.name) {
            return None;
        }
        let (mut whole, mut with_base_tests) = (self.whole.clone(), self.with_base_tests.clone());
        for edit in &change.edits {
            edit.apply(&mut whole)?;
            if !edit.is_to_tests {
                edit.apply(&mut with_base_tests)?;
            }
        }
        (self.whole, self.with_base_tests) = (whole, with_base_tests);
        self.changes.push(change.name);
        Some(())
    }
}
