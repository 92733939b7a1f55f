//! The private folders in which one worker runs one tree after another.

mod beside;
mod layout;
mod letter_case;
mod links;
mod mirror;
mod stand_ins;

use std::cell::Cell;
use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use beside::Beside;
use darner_domain::{Error, ErrorCode, IoContext, Isolation, Remedy, Result, SourceTree};
use darner_git::{Checkout, Snapshot, Tree};
use globset::GlobMatcher;
pub use layout::SEEN_AT;
use mirror::Mirror;
use tempfile::TempDir;

use crate::files::{copy_folder, empty, remove_all, size_of};
use crate::isolation::Sandbox;
use crate::needs::{Cache, Needs};
use crate::policy::Policy;
use crate::ports::Ports;
use crate::service::Service;

/// A larger build folder takes longer to copy than to build again.
const LARGEST_SEED: u64 = 4 << 30;
const LEAST_ROOM: u64 = 1 << 20;

/// What all the workspaces of one run share.
pub struct SharedSetup {
    pub checkout: Checkout,
    pub base: Snapshot,
    pub beside: Beside,
    pub services: Vec<Service>,
    /// Set if the policy has any.
    pub ports: Option<Ports>,
    pub sandbox: Sandbox,
    pub policy: Policy,
    /// Of every package together: one may use another's toolchain.
    pub needs: Needs,
    /// Darner's cache for this checkout.
    pub cache: PathBuf,
    /// The checkout's git objects.
    pub objects: PathBuf,
    /// The other files of its `.git` that commands see, by their names.
    pub git_files: [(&'static str, PathBuf); 2],
    /// Its branches and tags, each a full name with an object's id.
    pub references: Vec<(String, String)>,
    /// The first workspace's folder for compiled code, which all use.
    pub compiled: OnceLock<PathBuf>,
}

pub struct Workspace {
    shared: Arc<SharedSetup>,
    folder: PathBuf,
    mirror: Mirror,
    tree: Tree,
    /// Set by `detach_caches`.
    is_detached: Cell<bool>,
    /// Holds the folder for temporary files, where the sandbox has no `/tmp` of its own.
    temp: Option<TempDir>,
    // Declared last, so that it is released last.
    _lock: File,
}

impl Workspace {
    /// Takes the first workspace that no other worker or process holds.
    pub fn claim(shared: &Arc<SharedSetup>) -> Result<Self> {
        let (folder, lock) = first_free(&shared.cache.join("work"))?;
        for cache in &shared.needs.caches {
            create_cache(&folder, cache)?;
        }
        remove_all(&folder.join("cache-layers"))?;
        let workspace = Self {
            shared: Arc::clone(shared),
            mirror: Mirror::open(folder.join("tree"), shared.beside.newest)?,
            tree: shared.base.tree.clone(),
            is_detached: Cell::new(false),
            temp: (!shared.sandbox.relocates())
                .then(|| temp_folder(&folder))
                .transpose()?,
            folder,
            _lock: lock,
        };
        workspace.lay_out()?;
        Ok(workspace)
    }

    /// Shows `tree`, with no trace of earlier runs but the build caches.
    pub fn load(&mut self, tree: &Tree) -> Result<()> {
        if *tree != self.tree {
            self.refuse_twins(tree)?;
            remove_all(&self.folder.join("cache-layers"))?;
        }
        self.remove_what_runs_wrote()?;
        self.is_detached.set(false);
        self.mirror
            .sync(&self.shared.checkout, tree, &self.shared.beside)?;
        self.tree = tree.clone();
        self.fill_home()?;
        self.link_what_cannot_be_mounted()
    }

    fn refuse_twins(&self, tree: &Tree) -> Result<()> {
        let git = self.shared.checkout.root().join(".git");
        if ![self.mirror.folder(), &git]
            .into_iter()
            .any(letter_case::is_ignored_at)
        {
            return Ok(());
        }
        match letter_case::new_twins(&self.shared.base.tree.paths(), &tree.paths()) {
            None => Ok(()),
            Some([one, other]) => Err(Error::new(
                ErrorCode::PatchRefused,
                format!(
                    "With the patch there are both `{one}` and `{other}`. This disk takes them for the same name."
                ),
                "Give one of them another name.",
            )),
        }
    }

    fn remove_what_runs_wrote(&mut self) -> Result<()> {
        remove_all(&self.folder.join("layer"))?;
        for name in ["out", "home", "services"] {
            empty(&self.folder.join(name))?;
        }
        if self.temp.is_some() {
            empty(&self.home_and_temp().1)?;
        }
        if !self.has_overlay() {
            self.mirror.scrub()?;
        }
        Ok(())
    }

    /// Until the next `load`, commands see the build caches as they are, and cannot change them.
    pub fn detach_caches(&self) -> Result<()> {
        let caches = self.folder.join("cache");
        if self.is_detached.replace(true) || self.has_overlay() || !caches.exists() {
            return Ok(());
        }
        copy_folder(&caches, &self.folder.join(self.caches()))?;
        self.relink()
    }

    /// The workspace's folder that holds the build caches which commands see.
    pub fn caches(&self) -> &'static str {
        match self.is_detached.get() && !self.has_overlay() {
            true => "layer/cache",
            false => "cache",
        }
    }

    /// Whether the build caches were last filled from the base. Recorded by `mark_warm`.
    pub fn is_warm(&self) -> bool {
        let warmed = fs::read_to_string(self.folder.join("warm")).unwrap_or_default();
        self.shared.needs.caches.is_empty() || warmed == self.warmth()
    }

    pub fn mark_warm(&self) -> Result<()> {
        let marker = self.folder.join("warm");
        fs::write(&marker, self.warmth()).at(&marker)
    }

    fn warmth(&self) -> String {
        format!(
            "{} {:?}",
            self.shared.base.tree.id(),
            self.shared.beside.newest
        )
    }

    /// A run on a full disk fails in any number of ways, and none says anything about the code.
    pub fn refuse_if_disk_is_full(&self) -> Result<()> {
        let disk = rustix::fs::statvfs(&self.folder).at(&self.folder)?;
        // Some file systems give no size, or no count of files.
        let lacks_room = disk.f_blocks > 0 && disk.f_bavail * disk.f_frsize < LEAST_ROOM;
        match lacks_room || disk.f_files > 0 && disk.f_favail == 0 {
            false => Ok(()),
            true => Err(Error::new(
                ErrorCode::Storage,
                format!(
                    "The disk that holds {} is full, so the run shows nothing.",
                    self.shared.cache.display()
                ),
                ("Free some disk space, then try again.", Remedy::CleanUp),
            )),
        }
    }

    pub fn shared(&self) -> &SharedSetup {
        &self.shared
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// Puts a file of Darner's where commands can read it, and gives its path there.
    pub fn provide(&self, name: &str, content: &[u8]) -> Result<PathBuf> {
        let file = self.folder.join("given").join(name);
        fs::create_dir_all(file.parent().unwrap_or(&file)).at(&file)?;
        fs::write(&file, content).at(&file)?;
        Ok(self.seen("given").join(name))
    }

    /// Reads and removes the matching files of the folder for reports.
    pub fn take_reports(&self, pattern: &GlobMatcher) -> Result<Vec<(String, Vec<u8>)>> {
        take(files_in(self.folder.join("out"), ""), pattern)
    }

    /// Reads and removes the matching files that commands wrote into the tree. A report that came
    /// with the tree does not count.
    pub fn take_written(&self, pattern: &GlobMatcher) -> Result<Vec<(String, Vec<u8>)>> {
        take(self.written(), pattern)
    }

    /// The files that commands wrote into the tree, each by its path there and its real one.
    pub fn written(&self) -> impl Iterator<Item = (String, PathBuf)> {
        let own = match self.has_overlay() {
            true => self.folder.join("layer/upper"),
            false => self.mirror.folder().to_owned(),
        };
        let mounted = self.shared.beside.mounted.iter();
        let mounted = mounted.flat_map(|it| files_in(self.layer_of(it).join("upper"), it));
        files_in(own, "").chain(mounted).filter(|(path, file)| {
            let mut installed = self.shared.needs.installed.iter();
            !installed.any(|it| !it.scratch.is_empty() && Path::new(path).starts_with(&it.at))
                && !(file.metadata()).is_ok_and(|it| self.mirror.is_untouched(path, &it))
        })
    }

    fn has_overlay(&self) -> bool {
        self.shared.sandbox.isolation() == Isolation::Overlay
    }
}

/// Tests write logs and reports, which may hold secrets.
impl Drop for Workspace {
    fn drop(&mut self) {
        let removed = self.remove_what_runs_wrote();
        let clear = |name| empty(&self.folder.join(name));
        if let Err(error) = removed.and(clear("given")).and(clear("compiled")) {
            tracing::warn!(%error, "a workspace was not cleaned");
        }
    }
}

/// Each with its path, as if `folder` were at `place`.
fn files_in(folder: PathBuf, place: &str) -> impl Iterator<Item = (String, PathBuf)> {
    let entries = walkdir::WalkDir::new(&folder)
        .sort_by_file_name()
        .into_iter();
    let files = entries.flatten().filter(|it| it.file_type().is_file());
    files.filter_map(move |file| {
        let path = Path::new(place).join(file.path().strip_prefix(&folder).ok()?);
        Some((path.to_string_lossy().into_owned(), file.into_path()))
    })
}

fn take(
    files: impl Iterator<Item = (String, PathBuf)>,
    pattern: &GlobMatcher,
) -> Result<Vec<(String, Vec<u8>)>> {
    let mut taken = Vec::new();
    for (path, file) in files.filter(|it| pattern.is_match(&it.0)) {
        let content = fs::read(&file).and_then(|it| fs::remove_file(&file).and(Ok(it)));
        // The project's own code has made the file, and may have locked it.
        let content = content.at(&file).map_err(|error| Error {
            code: ErrorCode::TestsCannotStart,
            ..error
        })?;
        taken.push((path, content));
    }
    Ok(taken)
}

/// Tools make Unix sockets in it, and the path of a socket has at most 103 bytes on macOS.
/// Elsewhere it lies in the workspace, since `/tmp` may not let a test program run.
fn temp_folder(workspace: &Path) -> Result<TempDir> {
    let parent = match cfg!(target_os = "macos") {
        true => Path::new("/tmp"),
        false => workspace,
    };
    let mut builder = tempfile::Builder::new();
    builder
        .prefix("darner-")
        .permissions(fs::Permissions::from_mode(0o700));
    builder
        .tempdir_in(parent.canonicalize().at(parent)?)
        .at(parent)
}

fn first_free(parent: &Path) -> Result<(PathBuf, File)> {
    let mut number = 0;
    loop {
        let folder = parent.join(number.to_string());
        fs::create_dir_all(&folder).at(&folder)?;
        let lock = File::create(folder.join("lock")).at(&folder)?;
        match lock.try_lock() {
            Ok(()) => return Ok((folder, lock)),
            Err(fs::TryLockError::WouldBlock) => number += 1,
            Err(fs::TryLockError::Error(error)) => return Err(error).at(&folder),
        }
    }
}

fn create_cache(workspace: &Path, cache: &Cache) -> Result<()> {
    let folder = workspace.join("cache").join(&cache.name);
    if folder.exists() {
        return Ok(());
    }
    // The seed was built from other sources, so every file of the tree must be newer than it.
    remove_all(&workspace.join("tree"))?;
    remove_all(&workspace.join("warm"))?;
    let draft = workspace.join("draft");
    empty(&draft)?;
    let seeds = cache.seeds.iter().filter(|(from, _)| from.is_dir());
    if seeds.clone().map(|(from, _)| size_of(from)).sum::<u64>() <= LARGEST_SEED {
        let copied: Result<()> = seeds
            .clone()
            .try_for_each(|(from, to)| copy_folder(from, &draft.join(to)));
        if let Err(error) = copied {
            tracing::warn!(%error, "starting with an empty build cache");
            empty(&draft)?;
        }
    }
    fs::create_dir_all(workspace.join("cache")).at(workspace)?;
    fs::rename(&draft, &folder).at(&folder)
}
