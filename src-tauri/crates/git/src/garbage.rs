//! Frees what the object store no longer needs.
//!
//! Records name a change by the ids of its two trees. When files are taken out of those, the smaller
//! pair is kept under the old ids, so that no record has to change.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::Path;

use darner_domain::{IoContext, Result};
use git2::{FileMode, Oid};

use crate::command::failure;
use crate::damage::LOSS_MARK;
use crate::object_store::keeper;
use crate::{ObjectStore, Tree};

/// Without files that nothing needs.
const TRIMMED: &str = "refs/trimmed";
/// With only the files that differ.
const EXCERPTS: &str = "refs/excerpts";
const SIDES: [&str; 2] = ["before", "after"];

/// The ids of the trees without and with a change.
pub type ChangeIds<'a> = [&'a str; 2];

fn reference(kind: &str, [before, after]: ChangeIds<'_>) -> String {
    format!("{kind}/{before}-{after}")
}

impl ObjectStore {
    /// Fit to show the change and to replay it. The trees may hold no other files.
    pub fn change(&self, ids: ChangeIds<'_>) -> Result<(Tree, Tree)> {
        let kept = self.whole_change(ids).or_else(|| self.pair(EXCERPTS, ids));
        kept.map_or_else(|| Ok((self.tree(ids[0])?, self.tree(ids[1])?)), Ok)
    }

    /// Fit to run, too.
    pub fn whole_change(&self, ids: ChangeIds<'_>) -> Option<(Tree, Tree)> {
        let kept = |id| self.target_of(&keeper(id)).and(self.tree(id).ok());
        kept(ids[0])
            .zip(kept(ids[1]))
            .or_else(|| self.pair(TRIMMED, ids))
    }

    fn pair(&self, kind: &str, ids: ChangeIds<'_>) -> Option<(Tree, Tree)> {
        let both = self.target_of(&reference(kind, ids))?;
        let side = |name| {
            let id = self.lock().find_tree(both).ok()?.get_name(name)?.id();
            Some(Tree::new(self.clone(), id))
        };
        side(SIDES[0]).zip(side(SIDES[1]))
    }
}

/// Is told what to keep, and then deletes the rest.
pub struct GarbageCollection {
    objects: ObjectStore,
    wanted: HashSet<String>,
    is_damaged: bool,
}

impl GarbageCollection {
    /// `None` while anything else uses the object store.
    pub fn begin(path: &Path) -> Result<Option<Self>> {
        let lock = File::open(path).at(path)?;
        if lock.try_lock().is_err() {
            return Ok(None);
        }
        let objects = ObjectStore::locked(path, lock)?;
        let is_damaged = !objects.damage()?.is_empty();
        if is_damaged {
            objects.discard_unreadable_objects()?;
        }
        Ok(Some(Self {
            objects,
            wanted: HashSet::new(),
            is_damaged,
        }))
    }

    pub fn objects(&self) -> &ObjectStore {
        &self.objects
    }

    pub fn keep_tree(&mut self, id: &str) {
        self.wanted.insert(keeper(id));
    }

    /// Keeps both trees, without the files `unneeded`.
    pub fn keep_whole(&mut self, ids: ChangeIds<'_>, unneeded: &[String]) -> Result<()> {
        let trimmed = self.objects.whole_change(ids).and_then(|(before, after)| {
            before
                .without(unneeded)
                .ok()
                .zip(after.without(unneeded).ok())
        });
        match trimmed.filter(|pair| self.is_sound(pair)) {
            None => self.keep_excerpt(ids, unneeded),
            Some((before, after)) if [before.id(), after.id()] == ids => {
                ids.iter().for_each(|id| self.keep_tree(id));
                Ok(())
            }
            Some(pair) => self.keep_pair(reference(TRIMMED, ids), pair),
        }
    }

    /// Keeps only the files that differ. A change that cannot be read any more is given up.
    pub fn keep_excerpt(&mut self, ids: ChangeIds<'_>, unneeded: &[String]) -> Result<()> {
        let excerpt = self.objects.change(ids).and_then(|(before, after)| {
            before
                .without(unneeded)?
                .excerpts(&after.without(unneeded)?)
        });
        match excerpt {
            Ok(pair) if self.is_sound(&pair) => self.keep_pair(reference(EXCERPTS, ids), pair),
            Err(error) if !self.is_damaged && self.objects.change(ids).is_ok() => Err(error),
            _ => Ok(()),
        }
    }

    fn is_sound(&self, (before, after): &(Tree, Tree)) -> bool {
        !self.is_damaged || before.has_all_objects() && after.has_all_objects()
    }

    fn keep_pair(&mut self, name: String, (before, after): (Tree, Tree)) -> Result<()> {
        let repository = self.objects.lock();
        let write = || {
            let mut both = repository.treebuilder(None)?;
            for (side, tree) in SIDES.iter().zip([before, after]) {
                both.insert(side, Oid::from_str(&tree.id())?, FileMode::Tree.into())?;
            }
            repository
                .reference(&name, both.write()?, true, "")
                .map(drop)
        };
        write().map_err(failure)?;
        self.wanted.insert(name);
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        let objects = &self.objects;
        let mut names = self.all_references()?;
        // The team's records are fetched again if they are damaged.
        names.retain(|it| {
            !self.wanted.contains(it) && (self.is_damaged || !it.starts_with("refs/team/"))
        });
        let deletions: String = names.iter().map(|it| format!("delete {it}\n")).collect();
        objects
            .git()
            .args(["update-ref", "--stdin"])
            .input(deletions)
            .bytes()?;
        objects
            .git()
            .args(["repack", "-a", "-d", "-n", "-q", "--no-write-bitmap-index"])
            .bytes()?;
        objects.git().args(["prune", "--expire=now"]).bytes()?;
        for entry in fs::read_dir(objects.path()).at(objects.path())?.flatten() {
            // A process that was killed leaves its scratch folder.
            if entry.file_name().as_encoded_bytes().starts_with(b".tmp") {
                fs::remove_dir_all(entry.path()).at(&entry.path())?;
            }
        }
        drop(fs::remove_file(objects.path().join(LOSS_MARK)));
        Ok(())
    }

    fn all_references(&self) -> Result<Vec<String>> {
        let repository = self.objects.lock();
        let mut references = repository.references().map_err(failure)?;
        Ok(references.names().flatten().map(str::to_owned).collect())
    }
}
