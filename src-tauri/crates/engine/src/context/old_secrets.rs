//! Takes the secrets that the first release missed out of a home, once.

use std::path::{Path, PathBuf};

use darner_domain::{IoContext, Result};
use darner_sandbox::remove_all;

use crate::Engine;

impl Engine {
    /// After a kill or a failure, the next command does it again.
    pub(crate) fn mask_old_secrets(&self) -> Result<()> {
        if !self.store.may_hold_old_secrets()? {
            return Ok(());
        }
        let _alone = self.home.lock("backup")?;
        // Another process may have done it meanwhile.
        if !self.store.may_hold_old_secrets()? {
            return Ok(());
        }
        // A process may have its log open, and would go on writing to a deleted one.
        for log in entries_of(&self.home.logs()) {
            std::fs::write(&log, "").at(&log)?;
        }
        remove_all(&self.home.trials())?;
        for cache in entries_of(&self.home.caches()).filter(|it| it.is_dir()) {
            remove_all(&cache.join("base"))?;
        }
        self.learn_from_all_checkouts()?;
        self.store.mask_old_secrets()
    }
}

fn entries_of(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.map(|it| it.path())
}
