//! Frees the snapshots that no decision cites, and takes unrelated files out of those that stay.

use std::collections::HashMap;
use std::path::Path;
use std::time::{Duration, Instant};

use darner_domain::{
    Error, Remedy, Repository, RepositoryId, Result, Review, SourceTree, Timestamp, UNCOMMITTED,
};
use darner_git::{ChangeIds, Checkout, GarbageCollection, ObjectStore, Tree};
use darner_redact::detect::is_secret_file;
use darner_syntax::is_test_path;
use darner_verify::unneeded_among;

use super::Maintenance;
use crate::context::{Work, work_of};

/// For the watcher's look at a checkout, or a run that was asked to stop.
const PATIENCE: Duration = Duration::from_secs(10);

impl Maintenance<'_> {
    /// Each stored patch can still be shown and proven again afterwards.
    pub(crate) fn collect_garbage(&self, repository_id: &RepositoryId) -> Result<()> {
        let mut clones = self.store.all_checkouts()?;
        clones.retain(|it| it.id == *repository_id);
        let path = self.home.object_stores().join(&**repository_id);
        if !path.exists() {
            return Ok(());
        }
        let mut collect_garbage = begin(&path)?;
        let open = |it: &Repository| Checkout::open(Path::new(&it.path)).ok();
        let mut sorter = Sorter {
            checkouts: clones.iter().filter_map(open).collect(),
            objects: collect_garbage.objects().clone(),
            unneeded: HashMap::new(),
            upgraded_at: self.store.upgraded_at()?,
        };
        for change in self.store.proven_changes(repository_id)? {
            let ids = [change.trees[0].as_str(), &change.trees[1]];
            match change.is_wanted {
                true => collect_garbage.keep_whole(
                    ids,
                    &sorter.unneeded_in(ids, &change.base_commit, change.proved_at),
                )?,
                false => collect_garbage.keep_excerpt(ids, &[])?,
            }
        }
        let cases = self.store.cases()?.into_iter().map(|it| it.0);
        for proof in cases
            .filter(|it| it.repository_id == *repository_id)
            .filter_map(|it| it.proof)
        {
            collect_garbage.keep_whole(
                proof.trees(),
                &sorter.unneeded_in(proof.trees(), &proof.base_commit, proof.proved_at),
            )?;
        }
        let is_listed = self
            .store
            .checkouts()?
            .iter()
            .any(|it| it.id == *repository_id);
        let marked = self.store.marked_findings()?;
        for review in self
            .store
            .reviews()?
            .iter()
            .filter(|it| it.repository.id == *repository_id)
        {
            let ids = [review.base_tree.as_str(), &review.head_tree];
            let unneeded = sorter.unneeded_in_review(review);
            match is_listed || marked.iter().any(|it| it.review_id == review.id) {
                true => collect_garbage.keep_whole(ids, &unneeded)?,
                false => collect_garbage.keep_excerpt(ids, &unneeded)?,
            }
        }
        for intent in self.store.intents()? {
            if let Work::Git(write) = work_of(&intent)? {
                write.trees().for_each(|id| collect_garbage.keep_tree(id));
            }
        }
        collect_garbage.finish()
    }
}

fn begin(objects: &Path) -> Result<GarbageCollection> {
    let started = Instant::now();
    loop {
        if let Some(collect_garbage) = GarbageCollection::begin(objects)? {
            return Ok(collect_garbage);
        } else if started.elapsed() > PATIENCE {
            return Err(Error::bad_input(
                format!(
                    "Another Darner is using {}, so that was not cleaned.",
                    objects.display()
                ),
                ("Wait for it, then clean up again.", Remedy::CleanUp),
            ));
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// Finds the untracked files that the first release put into every snapshot.
struct Sorter {
    checkouts: Vec<Checkout>,
    objects: ObjectStore,
    /// Later snapshots have no such files.
    upgraded_at: Timestamp,
    /// By the id of the tree that holds them.
    unneeded: HashMap<String, Vec<String>>,
}

impl Sorter {
    fn unneeded_in(&mut self, ids: ChangeIds<'_>, commit: &str, at: Timestamp) -> Vec<String> {
        // This also brings back committed files that were damaged.
        let committed = self.committed(commit);
        let Some((before, after)) = self
            .objects
            .whole_change(ids)
            .filter(|_| at < self.upgraded_at)
        else {
            return Vec::new();
        };
        let changed = before.changed_paths(&after).unwrap_or_default();
        let mut unneeded = self.untracked_and_unneeded(&before, committed.as_ref());
        let diff = (!unneeded.is_empty())
            .then(|| before.diff(&after).ok())
            .flatten()
            .unwrap_or_default();
        let is_named = |path: &String| !is_secret_file(path) && diff.contains(path.as_str());
        unneeded.retain(|it| !changed.contains(it) && !is_named(it));
        unneeded
    }

    /// A review of uncommitted work took every untracked file for a part of the change.
    fn unneeded_in_review(&mut self, review: &Review) -> Vec<String> {
        let ids = [review.base_tree.as_str(), &review.head_tree];
        let mut unneeded = self.unneeded_in(ids, &review.base_commit, review.at);
        if let Some((before, after)) = self
            .objects
            .whole_change(ids)
            .filter(|_| review.title == UNCOMMITTED && review.at < self.upgraded_at)
        {
            let mut added = self.untracked_and_unneeded(&after, Some(&before));
            added.retain(|it| {
                is_secret_file(it) || review.issues.iter().all(|issue| issue.file != *it)
            });
            unneeded.extend(added);
        }
        unneeded
    }

    /// With nothing to tell what was tracked, only secret files are taken for untracked ones.
    fn untracked_and_unneeded(&mut self, tree: &Tree, committed: Option<&Tree>) -> Vec<String> {
        let find = || match committed {
            None => tree
                .paths()
                .into_iter()
                .filter(|it| is_secret_file(it) && !is_test_path(it))
                .collect(),
            Some(committed) => {
                let mut added = committed.changed_paths(tree).unwrap_or_default();
                added.retain(|it| committed.size_of(it).is_none());
                unneeded_among(tree, added, |it| tree.size_of(it), "")
            }
        };
        self.unneeded.entry(tree.id()).or_insert_with(find).clone()
    }

    /// That commit's files, or today's if it is gone.
    fn committed(&self, commit: &str) -> Option<Tree> {
        let at = |revision: &str| {
            let mut checkouts = self.checkouts.iter();
            checkouts.find_map(|it| it.at_commit(&self.objects, revision).ok()?)
        };
        at(commit).or_else(|| at("HEAD")).map(|it| it.tree)
    }
}
