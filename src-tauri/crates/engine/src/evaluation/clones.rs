//! Finds the code that a case is about on this machine.

use std::collections::HashMap;
use std::path::PathBuf;

use darner_domain::{Case, Error, Remedy, RepositoryId, Result};
use darner_git::{Checkout, History, ObjectStore};

use super::Evaluations;
use super::trial_setup::cannot_run;
use crate::Engine;
use crate::context::RepositoryContext;

impl Evaluations<'_> {
    /// The checkouts of a repository, the ones that have `commit` first.
    pub(super) fn checkouts_of(
        &self,
        repository_id: &RepositoryId,
        commit: Option<&str>,
    ) -> Vec<Checkout> {
        let known = self.store.checkouts().unwrap_or_default().into_iter();
        let paths = known
            .filter(|it| it.id == *repository_id)
            .map(|it| PathBuf::from(it.path));
        let is_own = |it: &Checkout| it.repository().is_ok_and(|it| it.id == *repository_id);
        let opened = paths
            .chain([".".into()])
            .filter_map(|it| Checkout::open(&it).ok());
        let mut checkouts: Vec<_> = opened.filter(is_own).collect();
        checkouts.sort_by_cached_key(|it| commit.and_then(|id| it.commit_of(id)).is_none());
        checkouts
    }

    pub(super) fn clone_of(
        &self,
        repository_id: &RepositoryId,
        name: &str,
        commit: Option<&str>,
    ) -> Result<RepositoryContext> {
        let checkout = self.checkouts_of(repository_id, commit).into_iter().next();
        let checkout = checkout.ok_or_else(|| no_clone(name))?;
        self.connect(checkout.root())
    }
}

/// Opens each repository once, for a listing of many cases.
pub(super) struct Clones<'a> {
    engine: &'a Engine,
    by_repository: HashMap<RepositoryId, Vec<(ObjectStore, History)>>,
}

impl<'a> Clones<'a> {
    pub(super) fn of(engine: &'a Engine) -> Self {
        Self {
            engine,
            by_repository: HashMap::new(),
        }
    }

    /// What this machine lacks to run `case`, and how to get it.
    pub(super) fn lack(&mut self, case: &Case) -> Option<String> {
        let engine = self.engine;
        let open = |checkout: Checkout| {
            let objects =
                ObjectStore::open(&engine.home.objects(&checkout.repository().ok()?)).ok()?;
            let history = checkout.history(Some(&objects)).ok()?;
            Some((objects, history))
        };
        let clones = self
            .by_repository
            .entry(case.repository_id.clone())
            .or_insert_with(|| {
                let checkouts = Evaluations(engine).checkouts_of(&case.repository_id, None);
                checkouts.into_iter().filter_map(open).collect()
            });
        let has_base = |(objects, history): &(ObjectStore, History)| {
            let (commit, proof) = (case.base_commit.as_ref(), case.proof.as_ref());
            commit.is_some_and(|it| history.tree_id(it).is_some())
                || proof.is_some_and(|it| objects.whole_change(it.trees()).is_some())
        };
        let error = match clones.is_empty() {
            true => no_clone(&case.repository),
            false if clones.iter().any(has_base) => return None,
            false => no_commit(case),
        };
        Some(error.in_full())
    }
}

fn no_clone(repository: &str) -> Error {
    cannot_run(
        format!("No clone of {repository} is known here."),
        ("Add a clone of it.", Remedy::AddRepository),
    )
}

pub(super) fn no_commit(case: &Case) -> Error {
    let commit = case.base_commit.as_deref().unwrap_or_default();
    cannot_run(
        format!(
            "The clone of {} lacks the commit {commit}.",
            case.repository
        ),
        "Fetch it.",
    )
}
