//! One checkout, with all that Darner keeps for it.

use std::path::{Path, PathBuf};

use darner_domain::{Cancel, IoContext, Repository, Result};
use darner_git::{Checkout, Snapshot, Vault};
use darner_verify::{Overrides, Policy, Prover, Setup, is_local_state};

use crate::Engine;
use crate::settings::Settings;

pub(crate) struct Connected {
    pub(crate) checkout: Checkout,
    pub(crate) repository: Repository,
    pub(crate) vault: Vault,
    pub(crate) settings: Settings,
    pub(crate) policy: Policy,
    pub(crate) cache: PathBuf,
    home: PathBuf,
}

impl Engine {
    pub(crate) fn connect(&self, folder: &Path) -> Result<Connected> {
        let checkout = Checkout::open(folder)?;
        let repository = checkout.repository()?;
        let settings = Settings::read(&self.home.settings())?;
        let cache = self.home.cache(&repository);
        std::fs::create_dir_all(&cache).at(&cache)?;
        Ok(Connected {
            vault: Vault::open(&self.home.vault(&repository))?,
            policy: settings.policy(&repository)?,
            home: self.home.path().to_owned(),
            cache,
            settings,
            checkout,
            repository,
        })
    }
}

impl Connected {
    pub(crate) fn snapshot(&self) -> Result<Snapshot> {
        let root = self.checkout.root();
        let home_inside = self.home.strip_prefix(root).ok();
        self.checkout.snapshot(&self.vault, &|path| {
            is_local_state(root, path)
                || home_inside.is_some_and(|home| Path::new(path).starts_with(home))
        })
    }

    pub(crate) fn setup(&self, base: Snapshot, overrides: &Overrides, cancel: &Cancel) -> Setup {
        Setup {
            checkout: self.checkout.clone(),
            base,
            cache: self.cache.clone(),
            policy: self.policy.clone(),
            overrides: overrides.clone(),
            fresh: false,
            preparing: false,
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
}
