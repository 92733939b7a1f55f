use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use darner_domain::{Error, ErrorCode, IoContext, Remedy, Result};
use git2::{OdbLookupFlags, Oid, Repository};
use parking_lot::{Mutex, MutexGuard};
use tempfile::TempDir;

use crate::command::{Git, failure, nul_separated};
use crate::{Checkout, Tree};

const PATCHED_PATHS: &str = "patched-paths";

/// Darner's own object store for one repository. It holds snapshots and patched trees whole, so
/// they outlive the checkout and anything done to its history.
#[derive(Clone)]
pub struct ObjectStore {
    path: PathBuf,
    repository: Arc<Mutex<Repository>>,
    role: Arc<Role>,
}

enum Role {
    /// The lock keeps a sweep from taking objects that are in use.
    Real {
        _lock: File,
    },
    View {
        real: ObjectStore,
        _folder: TempDir,
    },
}

impl ObjectStore {
    pub fn open(path: &Path) -> Result<Self> {
        if !path.exists() {
            create(path)?;
        }
        let lock = File::open(path).at(path)?;
        lock.lock_shared().at(path)?;
        Self::locked(path, lock)
    }

    pub(crate) fn locked(path: &Path, lock: File) -> Result<Self> {
        Self::with_role(path.to_owned(), Role::Real { _lock: lock })
    }

    fn with_role(path: PathBuf, role: Role) -> Result<Self> {
        Ok(Self {
            repository: Arc::new(Mutex::new(Repository::open_bare(&path).map_err(failure)?)),
            role: Arc::new(role),
            path,
        })
    }

    /// For work that only reads. It shows this store and the objects of `checkout`, and what is
    /// written to it is gone when it is dropped.
    pub fn view(&self, checkout: &Checkout, scratch: &Path) -> Result<Self> {
        let folder = tempfile::tempdir_in(scratch).at(scratch)?;
        let path = folder.path().to_owned();
        for name in ["objects/info", "objects/pack", "refs"] {
            fs::create_dir_all(path.join(name)).at(&path)?;
        }
        let (ours, theirs) = (self.objects_folder(), checkout.git_path("objects")?);
        let alternates = format!("{}\n{}\n", ours.display(), theirs.display());
        fs::write(path.join("objects/info/alternates"), alternates).at(&path)?;
        fs::write(path.join("HEAD"), "ref: refs/heads/main\n").at(&path)?;
        let real = self.real().clone();
        Self::with_role(
            path,
            Role::View {
                real,
                _folder: folder,
            },
        )
    }

    /// The object store behind a view.
    pub(crate) fn real(&self) -> &Self {
        match &*self.role {
            Role::Real { .. } => self,
            Role::View { real, .. } => real,
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub fn tree(&self, id: &str) -> Result<Tree> {
        let found = Oid::from_str(id).and_then(|id| Ok(self.lock().find_tree(id)?.id()));
        let id = found.map_err(|_| self.damaged(format!("the snapshot {id} is missing")))?;
        Ok(Tree::new(self.clone(), id))
    }

    pub(crate) fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(
            ErrorCode::Storage,
            format!(
                "Cannot read or write the objects in {}: {cause}.",
                self.real().path.display()
            ),
            (
                "Check the free disk space, and look for damage.",
                Remedy::Doctor,
            ),
        )
    }

    pub(crate) fn target_of(&self, reference: &str) -> Option<Oid> {
        self.real().lock().refname_to_id(reference).ok()
    }

    /// The files that patches have edited in uncommitted work. Snapshots hold them even when git does not track them.
    pub fn patched_paths(&self) -> Vec<String> {
        let listing = fs::read_to_string(self.real().path.join(PATCHED_PATHS)).unwrap_or_default();
        listing.split_terminator('\0').map(str::to_owned).collect()
    }

    pub fn note_patched(&self, mut paths: Vec<String>) -> Result<()> {
        let (known, file) = (self.patched_paths(), self.path.join(PATCHED_PATHS));
        paths.retain(|it| !known.contains(it));
        let opened = File::options().create(true).append(true).open(&file);
        opened
            .and_then(|mut it| it.write_all(&nul_separated(paths)))
            .at(&file)
    }

    /// Drops the trees of candidates that were tried and never stored.
    pub fn tidy(&self) -> Result<()> {
        // The delay spares objects that another process is still working with.
        self.git()
            .args(["prune", "--expire=1.day.ago"])
            .bytes()
            .map(drop)
    }

    pub(crate) fn git(&self) -> Git {
        Git::at(&self.path).args(["--git-dir=."])
    }

    /// Writes `paths` of `tree` below `folder` as git would check them out: through the user's
    /// filters and line-end settings, and dated now.
    pub fn write_files(
        &self,
        checkout: &Checkout,
        tree: &Tree,
        paths: &[&str],
        folder: &Path,
    ) -> Result<()> {
        let scratch = self.scratch()?;
        let index = scratch.path().join("index");
        let git = || {
            checkout
                .git()
                .env("GIT_OBJECT_DIRECTORY", self.objects_folder())
                .private_index(&index)
        };
        git().args(["read-tree", &tree.id()]).bytes()?;
        git()
            .args(["checkout-index", "--force", "-z", "--stdin"])
            .args([format!("--prefix={}/", folder.display())])
            .input(nul_separated(paths))
            .bytes()
            .map(drop)
    }

    /// Copies a committed tree into the object store, and keeps it, so that later snapshots copy only what differs.
    pub fn import(&self, checkout: &Checkout, id: &str) -> Result<Tree> {
        let tree = self.copy_in(checkout, id)?;
        tree.keep()?;
        Ok(tree)
    }

    /// Copies a tree of the checkout's into the object store. It goes again unless it is kept.
    pub(crate) fn copy_in(&self, checkout: &Checkout, id: &str) -> Result<Tree> {
        if self.target_of(&keeper(id)).is_some() && !self.has_lost_objects() {
            return self.tree(id);
        }
        let listing = self
            .writing_here(checkout)?
            .args(["ls-tree", "-r", "-t", "-z", "--full-tree", id])
            .entries()?;
        let listed = listing.iter().filter_map(|entry| {
            let mut fields = entry.split([' ', '\t']).skip(1);
            (fields.next()? != "commit").then(|| fields.next())?
        });
        self.take_over(checkout, listed.chain([id]))?;
        self.tree(id)
    }

    /// Copies those of the checkout's objects that the object store lacks.
    pub(crate) fn take_over<'a>(
        &self,
        checkout: &Checkout,
        ids: impl Iterator<Item = &'a str>,
    ) -> Result<()> {
        let missing = self.missing(ids).map_err(failure)?;
        if !missing.is_empty() {
            self.writing_here(checkout)?
                .args(["pack-objects", "--quiet", "--window=0"])
                .args([self.objects_folder().join("pack/pack")])
                .input(missing.join("\n") + "\n")
                .bytes()?;
        }
        Ok(())
    }

    fn missing<'a>(
        &self,
        ids: impl Iterator<Item = &'a str>,
    ) -> std::result::Result<Vec<&'a str>, git2::Error> {
        let repository = self.lock();
        let database = repository.odb()?;
        database.refresh()?;
        let present = |id| {
            Oid::from_str(id).is_ok_and(|id| database.exists_ext(id, OdbLookupFlags::NO_REFRESH))
        };
        Ok(ids.filter(|id| !present(id)).collect())
    }

    /// git in the checkout, reading its objects but writing new ones to the object store.
    pub(crate) fn writing_here(&self, checkout: &Checkout) -> Result<Git> {
        checkout.writing_to(&self.objects_folder())
    }

    pub(crate) fn scratch(&self) -> Result<TempDir> {
        tempfile::tempdir_in(&self.path).at(&self.path)
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, Repository> {
        self.repository.lock()
    }

    pub(crate) fn objects_folder(&self) -> PathBuf {
        self.path.join("objects")
    }
}

/// The ref that protects a tree from clean-up.
pub(crate) fn keeper(tree: &str) -> String {
    format!("refs/trees/{tree}")
}

/// Built aside and renamed, so that a second process never sees half an object store.
fn create(path: &Path) -> Result<()> {
    let parent = path.parent().unwrap_or(path);
    fs::create_dir_all(parent).at(parent)?;
    let draft = tempfile::tempdir_in(parent).at(parent)?;
    Repository::init_bare(draft.path()).map_err(failure)?;
    match fs::rename(draft.path(), path) {
        Err(_) if path.exists() => Ok(()),
        renamed => renamed.at(path),
    }
}
