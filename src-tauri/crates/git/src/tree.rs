use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use darner_domain::{Error, ErrorCode, File, FileMode, Patch, Result, SourceTree};
use git2::build::TreeUpdateBuilder;
use git2::{
    Diff, DiffOptions, ErrorClass, ObjectType, Oid, Repository, TreeWalkMode, TreeWalkResult,
};

use crate::ObjectStore;
use crate::command::failure;
use crate::object_store::keeper;

type GitResult<T> = std::result::Result<T, git2::Error>;

const SUBMODULE: i32 = 0o160_000;

/// A tree in the object store.
#[derive(Clone)]
pub struct Tree {
    objects: ObjectStore,
    id: Oid,
    /// `SourceTree` cannot fail, so the first damage that it meets is kept here.
    damage: Arc<OnceLock<Error>>,
}

impl PartialEq for Tree {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Tree {
    pub(crate) fn new(objects: ObjectStore, id: Oid) -> Self {
        Self {
            objects,
            id,
            damage: Arc::default(),
        }
    }

    /// Fails if a file was taken for absent only because it could not be read.
    pub fn require_intact(&self) -> Result<()> {
        self.damage.get().cloned().map_or(Ok(()), Err)
    }

    fn noting_damage<T: Default>(&self, read: Result<T>) -> T {
        read.unwrap_or_else(|error| {
            self.damage.get_or_init(|| error);
            T::default()
        })
    }

    pub fn id(&self) -> String {
        self.id.to_string()
    }

    pub fn objects(&self) -> &ObjectStore {
        &self.objects
    }

    /// Protects the tree from clean-up.
    pub fn keep(&self) -> Result<()> {
        let repository = self.objects.lock();
        let name = keeper(&self.id());
        match repository.reference(&name, self.id, false, "") {
            Err(error)
                if !matches!(
                    error.code(),
                    git2::ErrorCode::Exists | git2::ErrorCode::Locked
                ) =>
            {
                Err(failure(error))
            }
            _ => Ok(()),
        }
    }

    /// Each file with a value that changes whenever its content or mode does.
    pub fn versions(&self) -> Result<BTreeMap<String, String>> {
        let files = self
            .entries()?
            .into_iter()
            .filter(|entry| entry.1 != SUBMODULE);
        Ok(files
            .map(|(path, mode, id)| (path, format!("{mode:o} {id}")))
            .collect())
    }

    pub fn submodules(&self) -> Result<Vec<String>> {
        let links = self
            .entries()?
            .into_iter()
            .filter(|entry| entry.1 == SUBMODULE);
        Ok(links.map(|entry| entry.0).collect())
    }

    pub fn patched(&self, patch: &Patch) -> Result<Self> {
        let id = self.with(|repository, tree| {
            // Removals go first and apart, so that a file may give way to a folder.
            let mut removals = TreeUpdateBuilder::new();
            let mut writes = TreeUpdateBuilder::new();
            for (path, file) in &patch.files {
                match file {
                    Some(file) => writes.upsert(
                        path.as_str(),
                        repository.blob(&file.bytes)?,
                        git_mode(file.mode),
                    ),
                    None => removals.remove(path.as_str()),
                };
            }
            let pruned = repository.find_tree(removals.create_updated(repository, tree)?)?;
            writes.create_updated(repository, &pruned)
        });
        let id = id.map_err(|error| match error.code {
            ErrorCode::Storage => error,
            _ => Error::new(
                ErrorCode::PatchRefused,
                format!("The patch does not fit the repository: {}", error.message),
                "Check its paths; a patch cannot reach into a submodule.",
            ),
        })?;
        Ok(Self::new(self.objects.clone(), id))
    }

    pub fn without(&self, paths: &[String]) -> Result<Self> {
        let present = paths.iter().filter(|it| self.entry(it).is_some());
        self.patched(&Patch {
            files: present.map(|it| (it.clone(), None)).collect(),
        })
    }

    /// This tree and `other`, each with only the files that differ.
    pub(crate) fn excerpts(&self, other: &Self) -> Result<(Self, Self)> {
        let paths = self.changed_paths(other)?;
        Ok((self.only(&paths)?, other.only(&paths)?))
    }

    pub(crate) fn only(&self, paths: &[String]) -> Result<Self> {
        let mut writes = TreeUpdateBuilder::new();
        for path in paths {
            if let Some((id, mode)) = self.entry(path) {
                writes.upsert(path.as_str(), id, mode);
            }
        }
        let id = self.with(|repository, _| {
            let empty = repository.find_tree(repository.treebuilder(None)?.write()?)?;
            writes.create_updated(repository, &empty)
        })?;
        Ok(Self::new(self.objects.clone(), id))
    }

    /// In bytes, without reading the file.
    pub fn size_of(&self, path: &str) -> Option<u64> {
        let (id, _) = self.entry(path)?;
        Some(self.objects.lock().odb().ok()?.read_header(id).ok()?.0 as u64)
    }

    pub(crate) fn has_all_objects(&self) -> bool {
        let Ok(entries) = self.entries() else {
            return false;
        };
        let repository = self.objects.lock();
        let is_there = |database: &git2::Odb<'_>, id| database.read_header(id).is_ok();
        repository.odb().is_ok_and(|database| {
            entries
                .iter()
                .all(|(_, mode, id)| *mode == SUBMODULE || is_there(&database, *id))
        })
    }

    /// Of anything but a folder.
    fn entry(&self, path: &str) -> Option<(Oid, git2::FileMode)> {
        let entry = self.with(|_, tree| tree.get_path(Path::new(path))).ok()?;
        let mode = match entry.filemode() {
            0o040_000 => return None,
            0o100_755 => git2::FileMode::BlobExecutable,
            0o120_000 => git2::FileMode::Link,
            SUBMODULE => git2::FileMode::Commit,
            _ => git2::FileMode::Blob,
        };
        Some((entry.id(), mode))
    }

    /// The paths that differ in `other`.
    pub fn changed_paths(&self, other: &Self) -> Result<Vec<String>> {
        self.with(|repository, tree| changed_between(repository, tree, other.id))
    }

    /// The diff to `other`, for `git apply`.
    pub fn diff(&self, other: &Self) -> Result<String> {
        let parts = self.with(|repository, tree| file_diffs(repository, tree, other.id))?;
        Ok(parts.into_iter().map(|(_, part)| part).collect())
    }

    /// This tree with the change from `from` to `to` merged in, or `None` on a conflict.
    pub fn replay(&self, from: &Self, to: &Self) -> Result<Option<Self>> {
        if self == from {
            return Ok(Some(to.clone()));
        }
        let merged = self.with(|repository, tree| {
            let (from, to) = (repository.find_tree(from.id)?, repository.find_tree(to.id)?);
            let mut index = repository.merge_trees(&from, tree, &to, None)?;
            (!index.has_conflicts())
                .then(|| index.write_tree_to(repository))
                .transpose()
        })?;
        Ok(merged.map(|id| Self::new(self.objects.clone(), id)))
    }

    /// Whether the change from `from` to `to` is in this tree already.
    pub fn holds(&self, from: &Self, to: &Self) -> Result<bool> {
        Ok(self.replay(from, to)?.as_ref() == Some(self))
    }

    fn entries(&self) -> Result<Vec<(String, i32, Oid)>> {
        let mut entries = Vec::new();
        self.with(|_, tree| {
            tree.walk(TreeWalkMode::PreOrder, |folder, entry| {
                // Names that are not UTF-8 stay in the tree, but nothing can refer to them.
                let Ok(name) = entry.name() else {
                    return TreeWalkResult::Skip;
                };
                if entry.kind() != Some(git2::ObjectType::Tree) {
                    entries.push((format!("{folder}{name}"), entry.filemode(), entry.id()));
                }
                TreeWalkResult::Ok
            })
        })?;
        Ok(entries)
    }

    fn with<T>(
        &self,
        read: impl FnOnce(&Repository, &git2::Tree<'_>) -> GitResult<T>,
    ) -> Result<T> {
        let repository = self.objects.lock();
        let done = repository
            .find_tree(self.id)
            .and_then(|tree| read(&repository, &tree));
        done.map_err(|error| match is_damage(&error) {
            true => self.objects.damaged(error.message()),
            false => failure(error),
        })
    }
}

impl SourceTree for Tree {
    fn paths(&self) -> Vec<String> {
        self.noting_damage(self.versions()).into_keys().collect()
    }

    fn file(&self, path: &str) -> Option<File> {
        self.noting_damage(self.with(|repository, tree| {
            let entry = match tree.get_path(Path::new(path)) {
                Ok(entry) if entry.kind() == Some(ObjectType::Blob) => entry,
                Err(error) if is_damage(&error) => return Err(error),
                _ => return Ok(None),
            };
            Ok(Some(File {
                bytes: repository.find_blob(entry.id())?.content().to_vec(),
                mode: match entry.filemode() {
                    0o100_755 => FileMode::Executable,
                    0o120_000 => FileMode::Symlink,
                    _ => FileMode::Regular,
                },
            }))
        }))
    }
}

fn is_damage(error: &git2::Error) -> bool {
    use ErrorClass::{Filesystem, Object, Odb, Os, Zlib};
    matches!(error.class(), Os | Filesystem | Odb | Zlib | Object)
}

fn git_mode(mode: FileMode) -> git2::FileMode {
    match mode {
        FileMode::Regular => git2::FileMode::Blob,
        FileMode::Executable => git2::FileMode::BlobExecutable,
        FileMode::Symlink => git2::FileMode::Link,
    }
}

pub(crate) fn changed_between(
    repository: &Repository,
    from: &git2::Tree<'_>,
    to: Oid,
) -> GitResult<Vec<String>> {
    let mut paths: Vec<_> = diff(repository, from, to, false)?
        .deltas()
        .map(path_of)
        .collect();
    paths.dedup();
    Ok(paths)
}

/// Each path with its diff. A change that is not UTF-8 is given in git's binary form, which alone
/// keeps it exact inside a string.
pub(crate) fn file_diffs(
    repository: &Repository,
    from: &git2::Tree<'_>,
    to: Oid,
) -> GitResult<Vec<(String, String)>> {
    let as_text = diff(repository, from, to, false)?;
    let paths: Vec<_> = as_text.deltas().map(path_of).collect();
    let part = |(position, path)| {
        let text = match String::from_utf8(file_diff(&as_text, position)?) {
            Ok(text) => text,
            Err(_) => {
                let as_binary = diff(repository, from, to, true)?;
                String::from_utf8_lossy(&file_diff(&as_binary, position)?).into_owned()
            }
        };
        Ok((path, text))
    };
    paths.into_iter().enumerate().map(part).collect()
}

fn path_of(delta: git2::DiffDelta<'_>) -> String {
    String::from_utf8_lossy(delta.new_file().path_bytes().unwrap_or_default()).into_owned()
}

fn diff<'a>(
    repository: &'a Repository,
    from: &git2::Tree<'_>,
    to: Oid,
    binary: bool,
) -> GitResult<Diff<'a>> {
    let mut options = DiffOptions::new();
    options
        .old_prefix("a/")
        .new_prefix("b/")
        .id_abbrev(40)
        .indent_heuristic(true)
        .show_binary(true)
        .force_binary(binary);
    repository.diff_tree_to_tree(
        Some(from),
        Some(&repository.find_tree(to)?),
        Some(&mut options),
    )
}

fn file_diff(diff: &Diff<'_>, position: usize) -> GitResult<Vec<u8>> {
    match git2::Patch::from_diff(diff, position)? {
        Some(mut patch) => Ok(patch.to_buf()?.to_vec()),
        None => Ok(Vec::new()),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::Checkout;

    #[test]
    fn a_lost_object_is_damage_and_an_absent_file_is_not() {
        let folder = tempfile::tempdir().unwrap();
        let [root, store] = ["project", "store"].map(|it| folder.path().join(it));
        fs::create_dir_all(root.join("src")).unwrap();
        fs::write(root.join("src/a.py"), "").unwrap();
        let objects = ObjectStore::open(&store).unwrap();
        let checkout = Checkout::create(&root, "Start").unwrap();
        let files = [("b.py".to_owned(), Some(File::regular("B = 1".to_owned())))].into();
        let base = checkout.committed(&objects).unwrap().tree;
        let tree = base.patched(&Patch { files }).unwrap();
        for absent in ["c.py", "src", "src/a.py/x", "", "../a.py", "/a.py"] {
            assert_eq!(tree.file(absent), None);
        }
        assert_eq!(tree.require_intact(), Ok(()));

        let blob = tree.entry("b.py").unwrap().0.to_string();
        fs::remove_file(store.join("objects").join(&blob[..2]).join(&blob[2..])).unwrap();
        let tree = Tree::new(ObjectStore::open(&store).unwrap(), tree.id);
        assert_eq!(tree.file("b.py"), None);
        assert_eq!(
            tree.require_intact().unwrap_err().code,
            darner_domain::ErrorCode::Storage
        );
    }
}
