//! One checkout, with all that Darner keeps for it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use darner_domain::{
    Cancel, DefectRecord, Error, ErrorCode, Feed, IoContext, Occasion, Overrides, Remedy,
    Repository, Result, content_id, one_line,
};
use darner_git::{Checkout, ObjectStore, Snapshot, Untracked};
use darner_sandbox::Policy;
use darner_toolchains::is_local_state;
use darner_verify::{Prover, Setup, unneeded_among};

use crate::Engine;
use crate::settings::{Scorer, Settings};

pub(crate) struct RepositoryContext {
    pub(crate) checkout: Checkout,
    pub(crate) repository: Repository,
    pub(crate) objects: ObjectStore,
    pub(crate) settings: Settings,
    pub(crate) policy: Policy,
    pub(crate) cache: PathBuf,
    pub(crate) home: PathBuf,
    /// Untracked files that its snapshots hold, whatever they look like.
    pub(crate) also_stored: Vec<String>,
    locks: PathBuf,
    /// Of its records for the team, once git has been asked.
    pub(crate) author: std::sync::OnceLock<String>,
    syntax: darner_syntax::SyntaxCache,
}

impl Engine {
    pub fn repositories(&self) -> Result<Vec<Repository>> {
        self.store.checkouts()
    }

    pub(crate) fn connect(&self, folder: &Path) -> Result<RepositoryContext> {
        let repo = self.open_checkout(folder)?;
        repo.objects.discard_empty_objects()?;
        Ok(repo)
    }

    pub(crate) fn connect_to(&self, defect: &DefectRecord) -> Result<RepositoryContext> {
        let repo = self.connect(Path::new(&defect.repository.path))?;
        if repo.repository.id != defect.repository.id {
            return Err(Error::new(
                ErrorCode::Stale,
                format!("{} now holds another repository.", defect.repository.path),
                "Repair or verify it in a clone of the right one.",
            ));
        }
        Ok(repo)
    }

    /// For work that only reads. Its snapshots are gone when it ends.
    pub(crate) fn look_at(&self, folder: &Path) -> Result<RepositoryContext> {
        self.only_reading(self.open_checkout(folder)?)
    }

    pub(crate) fn only_reading(&self, repo: RepositoryContext) -> Result<RepositoryContext> {
        Ok(RepositoryContext {
            objects: repo.objects.view(&repo.checkout, &self.home.scratch())?,
            ..repo
        })
    }

    /// The object store of `repository`, with the commits of `checkout` too if that is there. Nothing is stored in it.
    pub(crate) fn objects_to_read(
        &self,
        repository: &Repository,
        checkout: Option<&Checkout>,
    ) -> Result<ObjectStore> {
        let objects = ObjectStore::open(&self.home.objects(repository))?;
        checkout.map_or(Ok(objects.clone()), |it| {
            objects.view(it, &self.home.scratch())
        })
    }

    fn open_checkout(&self, folder: &Path) -> Result<RepositoryContext> {
        let checkout = Checkout::open(folder)?;
        let repository = checkout.repository()?;
        let settings = Settings::read(&self.home.settings())?;
        Scorer::new(&settings, &repository)?;
        let (cache, policy) = (self.home.cache(&repository), settings.policy(&repository)?);
        std::fs::create_dir_all(&cache).at(&cache)?;
        crate::context::secrets::learn_from(&checkout, &policy)?;
        Ok(RepositoryContext {
            objects: ObjectStore::open(&self.home.objects(&repository))?,
            policy,
            home: self.home.path().to_owned(),
            locks: self.home.locks(),
            syntax: self.home.syntax_cache(),
            author: Default::default(),
            also_stored: Vec::new(),
            cache,
            settings,
            checkout,
            repository,
        })
    }

    /// The code that ran on an occasion, fetched if the checkout lacks it.
    pub(crate) fn state_of(
        &self,
        repo: &RepositoryContext,
        occasion: &Occasion,
        cancel: &Cancel,
    ) -> Result<Snapshot> {
        // A fork's branch may share its name with one of ours.
        let branch = (occasion.branch.clone())
            .or_else(|| {
                occasion
                    .on_default_branch
                    .then(|| repo.checkout.default_branch())?
            })
            .filter(|_| !occasion.from_fork);
        let Some(commit) = &occasion.commit else {
            return repo.files_of(branch.as_deref());
        };
        let sources = self.store.sources()?;
        let is_watched = |url: &str| {
            let mut feeds = sources.iter().map(|source| &source.feed);
            feeds.any(|feed| matches!(feed, Feed::Hosted(hosted) if darner_forge::is_remote_of(url, hosted)))
        };
        let remotes = repo.checkout.remotes();
        let remote = remotes
            .iter()
            .find(|(_, url)| is_watched(url))
            .or(remotes.first());
        let fetched = |id| {
            repo.checkout.fetched(
                &repo.objects,
                id,
                remote.map(|(name, _)| name.as_str()),
                cancel,
            )
        };
        // A fork writes its own log, and could name a merge that nobody consented to.
        let merge = occasion
            .merge_commit
            .as_deref()
            .filter(|_| !occasion.from_fork);
        let mut state = match merge.and_then(|merge| fetched(merge).ok()) {
            Some((merged, parents)) if parents.contains(commit) => merged,
            _ => fetched(commit)?.0,
        };
        state.head.branch = branch;
        state.is_from_a_fork = occasion.from_fork;
        Ok(state)
    }

    /// Held while a checkout is written to, or a decision about it is made. Clones share it, as they share defects.
    pub(crate) fn lock_checkout(&self, repository: &Repository) -> Result<std::fs::File> {
        let lock = self.home.lock(&content_id(["checkout", &repository.id]))?;
        self.settle_intents_of(repository).map(|()| lock)
    }

    /// `None` while another holds it.
    pub(crate) fn try_lock_checkout(
        &self,
        repository: &Repository,
    ) -> Result<Option<std::fs::File>> {
        let lock = self
            .home
            .try_lock(&content_id(["checkout", &repository.id]))?;
        lock.map(|it| self.settle_intents_of(repository).map(|()| it))
            .transpose()
    }

    /// Held while failures are sorted into defects.
    pub(crate) fn lock_defects(&self) -> Result<std::fs::File> {
        self.home.lock("defects")
    }
}

impl RepositoryContext {
    pub(crate) fn named_commit(&self, revision: &str) -> Result<Snapshot> {
        self.checkout
            .at_commit(&self.objects, revision)?
            .ok_or_else(|| {
                Error::bad_input(
                    format!("`{revision}` is no commit of this repository."),
                    "Fetch it, or name no commit.",
                )
            })
    }

    /// The patterns of the paths that no model is shown.
    pub(crate) fn withheld(&self) -> Result<Vec<String>> {
        let own = self.settings.withheld(&self.repository)?;
        Ok([own, darner_toolchains::withheld_by(self.checkout.root())?].concat())
    }

    pub(crate) fn tidy(&self) {
        self.syntax.tidy();
        // Its date says when it was last used.
        drop(
            std::fs::File::open(&self.cache)
                .and_then(|it| it.set_modified(std::time::SystemTime::now())),
        );
        if let Err(error) = self.objects.tidy() {
            tracing::warn!(%error, "the object store was not tidied");
        }
    }

    pub(crate) fn snapshot(&self) -> Result<Snapshot> {
        self.snapshot_for(b"")
    }

    /// It also holds the untracked files that the text of `patch` names.
    pub(crate) fn snapshot_for(&self, patch: &[u8]) -> Result<Snapshot> {
        let root = self.checkout.root();
        let home_inside = self.home.strip_prefix(root).ok();
        self.checkout.snapshot(&self.objects, |mut untracked| {
            untracked.retain(|path| {
                !is_local_state(root, path)
                    && !home_inside.is_some_and(|home| Path::new(path).starts_with(home))
            });
            if untracked.is_empty() {
                return Ok(Untracked::default());
            }
            let size_of = |path: &str| Some(root.join(path).symlink_metadata().ok()?.len());
            let (files, patch) = (
                self.checkout.working_files()?,
                String::from_utf8_lossy(patch),
            );
            let mut unstored =
                BTreeSet::from_iter(unneeded_among(&files, untracked.clone(), size_of, &patch));
            for path in self.objects.patched_paths().iter().chain(&self.also_stored) {
                unstored.remove(path);
            }
            untracked.retain(|it| !unstored.contains(it));
            Ok(Untracked {
                stored: untracked,
                unstored: unstored.into_iter().collect(),
            })
        })
    }

    pub(crate) fn setup(&self, base: Snapshot, overrides: &Overrides, cancel: &Cancel) -> Setup {
        // Patterns that cannot be read withhold everything. A repair says what is wrong with them.
        let covers = self
            .withheld()
            .and_then(|it| darner_locate::withheld_paths(&it));
        Setup {
            is_withheld: Box::new(move |path| covers.as_ref().map_or(true, |it| it(path))),
            checkout: self.checkout.clone(),
            shows_ignored: !base.is_from_a_fork,
            base,
            cache: self.cache.clone(),
            locks: self.locks.clone(),
            policy: self.policy.clone(),
            overrides: self.settings.overrides(&self.repository, overrides),
            fresh: false,
            preparing: false,
            history: None,
            cancel: cancel.clone(),
        }
    }

    pub(crate) fn prover(
        &self,
        base: Snapshot,
        overrides: &Overrides,
        cancel: &Cancel,
    ) -> Result<Prover> {
        Prover::new(self.setup(base, overrides, cancel))
    }

    /// A case must run as it will in an evaluation.
    pub(crate) fn prover_of_a_case(
        &self,
        base: Snapshot,
        overrides: &Overrides,
        cancel: &Cancel,
    ) -> Result<Prover> {
        Prover::new(Setup {
            shows_ignored: false,
            ..self.setup(base, overrides, cancel)
        })
    }
}

impl RepositoryContext {
    /// The files that are checked out, or the last commit of `branch` if that is another local one.
    pub(crate) fn files_of(&self, branch: Option<&str>) -> Result<Snapshot> {
        let current = self.checkout.head()?.branch;
        let found = branch.and_then(|it| self.checkout.find_branch(it));
        match found.filter(|it| Some(it) != current.as_ref()) {
            Some(other) => self.tip_of(&other),
            None => self.snapshot(),
        }
    }

    pub(crate) fn tip_of(&self, branch: &str) -> Result<Snapshot> {
        let reference = format!("refs/heads/{branch}");
        let tip = self.checkout.at_commit(&self.objects, &reference)?;
        let mut tip = tip.ok_or_else(|| which_branch(missing(branch)))?;
        tip.head.branch = Some(branch.to_owned());
        Ok(tip)
    }

    /// The default branch, if it holds all of `branch` and nobody has `branch` checked out.
    pub(crate) fn merged_into(&self, branch: &str) -> Option<String> {
        let checkout = &self.checkout;
        let default = checkout.default_branch().filter(|it| it != branch)?;
        let (tip, theirs) = (checkout.branch_tip(branch)?, checkout.branch_tip(&default)?);
        let is_merged = checkout.is_ancestor(&self.objects, &tip, &theirs);
        (is_merged && checkout.worktree_of(branch).ok()?.is_none()).then_some(default)
    }
}

pub(crate) fn actor(checkout: Option<&Checkout>) -> String {
    let account = || std::env::var("USER").unwrap_or_else(|_| "unknown".to_owned());
    checkout.and_then(Checkout::user).unwrap_or_else(account)
}

pub(crate) fn missing(branch: &str) -> String {
    format!(
        "The patch belongs to the branch {}, and there is no local branch of that name.",
        one_line(branch)
    )
}

pub(crate) fn which_branch(cause: String) -> Error {
    Error::new(
        ErrorCode::NeedsBranch,
        format!("{cause} Nothing was written."),
        (
            "Name the branch to write to. For a branch of a remote, first create it with `git switch BRANCH`.",
            Remedy::NameBranch,
        ),
    )
}
