//! A generated project with one bug, and the changes that a patch may make to it.

use fastrand::Rng;

use super::patch::{Change, Edit, Files, append};
use super::runner::Runner;
use super::{go, java, javascript, python, rust};

/// The test that fails because of the bug.
pub(super) const TARGET: &str = "free_at_fifty";

/// A test that fails whatever the patch does. Only some bases have it.
pub(super) const UNRELATED: &str = "unfinished_work";

/// The user has this variable in their environment.
pub(super) const VARIABLE: (&str, &str) = ("SHOP_REGION", "north");

pub(super) struct Base {
    pub(super) runner: Runner,
    pub(super) traits: Vec<String>,
    /// Ignored files are among them.
    pub(super) files: Files,
    /// A word for each test, by which it is found in the runner's output.
    pub(super) tests: Vec<&'static str>,
    /// The project's own test command, for `sh`.
    pub(super) command: String,
    /// What goes into a `.venv`, if the project has one.
    pub(super) python_packages: Option<&'static [&'static str]>,
    /// Attempts at the bug. The first is right.
    pub(super) fixes: Vec<Change>,
    pub(super) changes: Vec<Change>,
    /// Changes that matter because of one of the traits.
    pub(super) trait_changes: Vec<Change>,
    pub(super) harmless_changes: Vec<Change>,
    /// `None` for a plain base.
    random: Option<Rng>,
}

impl Base {
    pub(super) fn plain(runner: Runner) -> Self {
        Self::new(runner, None)
    }

    pub(super) fn generate(runner: Runner, random: Rng) -> Self {
        Self::new(runner, Some(random))
    }

    fn new(runner: Runner, random: Option<Rng>) -> Self {
        let mut base = Self {
            runner,
            traits: Vec::new(),
            files: Files::new(),
            tests: Vec::new(),
            command: String::new(),
            python_packages: None,
            fixes: Vec::new(),
            changes: Vec::new(),
            trait_changes: Vec::new(),
            harmless_changes: Vec::new(),
            random,
        };
        match runner {
            Runner::Pytest | Runner::Unittest => python::generate(&mut base),
            Runner::Node | Runner::Mocha | Runner::Jest | Runner::Vitest => {
                javascript::generate(&mut base);
            }
            Runner::Go => go::generate(&mut base),
            Runner::Cargo => rust::generate(&mut base),
            Runner::Maven => java::generate(&mut base),
        }
        base
    }

    /// `count` different changes in a random order. Those that matter because of a trait are preferred.
    pub(super) fn risky_changes(&self, count: usize, random: &mut Rng) -> Vec<&Change> {
        let mut general: Vec<_> = self.changes.iter().collect();
        random.shuffle(&mut general);
        let mut chosen: Vec<_> = self
            .trait_changes
            .iter()
            .chain(general)
            .take(count)
            .collect();
        random.shuffle(&mut chosen);
        chosen
    }

    /// Decides whether the base has a trait, as one in `odds` do.
    pub(super) fn has(&mut self, name: &str, odds: u8) -> bool {
        let has = self.random.as_mut().is_some_and(|it| it.u8(..odds) == 0);
        self.traits.extend(has.then(|| name.to_owned()));
        has
    }

    /// Picks one of `options`. The first is the usual one, and any other is a trait.
    pub(super) fn pick(&mut self, what: &str, options: &[&'static str]) -> &'static str {
        let random = self.random.as_mut();
        let index = random.map_or(0, |it| it.usize(..options.len()));
        if index > 0 {
            self.traits.push(format!("{what} {}", options[index]));
        }
        options[index]
    }

    pub(super) fn edit(&mut self, edit: Edit) {
        let applied = edit.apply(&mut self.files);
        applied.expect("the text to replace is in the base");
    }

    /// Adds to the end of a file, which is created if needed.
    pub(super) fn append(&mut self, path: &str, text: &str) {
        self.edit(append(path, text));
    }

    /// Sets a command that Darner would not detect, and names it in `darner.toml` as a user would.
    pub(super) fn configure_command(&mut self, command: &str) {
        command.clone_into(&mut self.command);
        let setting = format!("test = {command:?}\n");
        self.files.insert("darner.toml".to_owned(), setting);
    }

    pub(super) fn offer_fix(&mut self, name: &'static str, edits: impl Into<Vec<Edit>>) {
        let edits = edits.into();
        self.fixes.push(Change { name, edits });
    }

    pub(super) fn offer(&mut self, name: &'static str, edits: impl Into<Vec<Edit>>) {
        let edits = edits.into();
        self.changes.push(Change { name, edits });
    }

    pub(super) fn offer_harmless(&mut self, name: &'static str, edits: impl Into<Vec<Edit>>) {
        let edits = edits.into();
        self.harmless_changes.push(Change { name, edits });
    }

    pub(super) fn offer_for_trait(&mut self, name: &'static str, edits: impl Into<Vec<Edit>>) {
        let edits = edits.into();
        self.trait_changes.push(Change { name, edits });
    }
}
