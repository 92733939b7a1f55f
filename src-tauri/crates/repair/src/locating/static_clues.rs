//! The clues that can be had without running anything.

use std::sync::Arc;

use darner_domain::{
    Breakage, Channel, Coverage, Error, Failure, FailureKind, Result, SourceTree, Suspect,
};
use darner_git::{Checkout, History, Until, WorkingFiles};
use darner_locate::{Changes, Clues};
use darner_syntax::{SyntaxCache, TestFiles};
use serde::Serialize;

use crate::records::Hints;

const GREENS_KEPT: usize = 3;

/// One state of the code, with its past.
pub struct StaticLocator<'a> {
    tree: &'a dyn SourceTree,
    head: String,
    /// The paths in which `tree` differs from `head`.
    pub(super) edited: Vec<String>,
    /// By convention alone, unless tests have run.
    pub(super) test_files: Arc<TestFiles>,
    pub(super) history: History,
    /// In the history of `head`, newest first.
    pub(super) greens: Vec<String>,
    /// What analysers reported earlier, for when they cannot be run.
    filed_alerts: Vec<Failure>,
    cache: SyntaxCache,
}

impl<'a> StaticLocator<'a> {
    /// It takes no snapshot, and so stays quick in a large repository.
    pub fn of_files(checkout: &Checkout, files: &'a WorkingFiles, hints: Hints) -> Result<Self> {
        let head = checkout.commit_of("HEAD").unwrap_or_default();
        let mut statically = Self::new(checkout, files, head, checkout.history(None)?, hints)?;
        if !statically.greens.is_empty() {
            statically.edited = checkout.edited_paths()?;
        }
        Ok(statically)
    }

    pub(super) fn new(
        checkout: &Checkout,
        tree: &'a dyn SourceTree,
        head: String,
        history: History,
        hints: Hints,
    ) -> Result<Self> {
        let mut filed_alerts = hints.open_failures;
        // One whose line has changed since is about other code.
        filed_alerts.retain(|alert| alert.kind == FailureKind::Finding && is_in_place(alert, tree));
        let is_earlier = |green: &String| history.leads_to(green, &head);
        let unknown = |typed| {
            Error::bad_input(
                format!("`{typed}` is no commit in the history of this checkout."),
                "Name one at which the failure was not there yet, or leave it out.",
            )
        };
        let greens = match hints.named_green {
            Some(typed) => vec![
                checkout
                    .commit_of(&typed)
                    .filter(is_earlier)
                    .ok_or_else(|| unknown(typed))?,
            ],
            None => hints
                .greens
                .into_iter()
                .filter(is_earlier)
                .take(GREENS_KEPT)
                .collect(),
        };
        Ok(Self {
            cache: hints.cache,
            edited: Vec::new(),
            test_files: Arc::default(),
            tree,
            head,
            history,
            greens,
            filed_alerts,
        })
    }

    pub fn locate(
        &self,
        failures: &[Failure],
        coverage: Coverage,
        alerts: &[Failure],
        breakage: Option<Breakage>,
        channels: &[Channel],
    ) -> Location {
        let is_repeated = |filed: &&Failure| alerts.iter().any(|it| it.is_same_as(filed));
        let filed = self.filed_alerts.iter().filter(|it| !is_repeated(it));
        let alerts: Vec<_> = alerts.iter().chain(filed).cloned().collect();
        let suspects = darner_locate::suspects(&Clues {
            tree: self.tree,
            test_files: Arc::clone(&self.test_files),
            failures,
            coverage,
            alerts: &alerts,
            changes: self.changes(breakage.as_ref()),
            revisions: Some(&|paths| self.history.revisions(&self.head, self.tree, paths)),
            cache: self.cache.clone(),
            channels,
        });
        Location { suspects, breakage }
    }

    fn changes(&self, breakage: Option<&Breakage>) -> Changes {
        let today = Until::Files {
            head: &self.head,
            edited: &self.edited,
        };
        let changed = |from: &str, to| self.history.changed(self.tree, from, to);
        let mut changes = Changes::default();
        match breakage {
            Some(Breakage {
                commit: Some(commit),
                among: 1,
                ..
            }) => {
                let parent = self.history.parent(commit).unwrap_or_default();
                changes.breaking = changed(&parent, Until::Commit(commit));
            }
            Some(Breakage {
                green, among: 1, ..
            }) => changes.breaking = changed(green, today),
            Some(Breakage { green, commit, .. }) => {
                changes.since_green =
                    changed(green, commit.as_deref().map_or(today, Until::Commit));
            }
            None => changes.since_green.extend(
                self.greens
                    .first()
                    .into_iter()
                    .flat_map(|it| changed(it, today)),
            ),
        }
        changes
    }
}

fn is_in_place(alert: &Failure, tree: &dyn SourceTree) -> bool {
    let code = || {
        let text = tree.text(alert.file.as_ref()?)?;
        Some(
            text.lines()
                .nth((alert.line? as usize).checked_sub(1)?)?
                .trim()
                == alert.output.trim(),
        )
    };
    code().unwrap_or_default()
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Location {
    /// Best first.
    pub suspects: Vec<Suspect>,
    pub breakage: Option<Breakage>,
}
