//! Objects that a power cut or a failing disk has spoiled.

use std::fs;
use std::path::PathBuf;

use darner_domain::{IoContext, Result};
use git2::Oid;

use crate::ObjectStore;

/// While this file is there, a tree that is kept may lack objects.
pub(crate) const LOSS_MARK: &str = "lost-objects";

impl ObjectStore {
    /// git's complaints, one for each line.
    pub fn damage(&self) -> Result<Vec<String>> {
        let output = self
            .git()
            .args(["fsck", "--no-dangling", "--no-progress"])
            .output()?;
        let said = String::from_utf8_lossy(&[output.output, output.captured].concat()).into_owned();
        let lines = said.lines().filter(|it| !it.starts_with("notice:"));
        Ok(lines
            .filter(|_| !output.status.success())
            .map(str::to_owned)
            .collect())
    }

    /// git takes such a file for the object, and never writes it again. This check is cheap.
    pub fn discard_empty_objects(&self) -> Result<()> {
        self.discard_objects(|file, _| file.metadata().is_ok_and(|it| it.len() == 0))
    }

    pub(crate) fn discard_unreadable_objects(&self) -> Result<()> {
        self.discard_objects(|_, id| {
            self.lock()
                .odb()
                .and_then(|it| it.read(id).map(drop))
                .is_err()
        })
    }

    pub(crate) fn has_lost_objects(&self) -> bool {
        self.real().path().join(LOSS_MARK).exists()
    }

    fn discard_objects(&self, is_spoiled: impl Fn(&PathBuf, Oid) -> bool) -> Result<()> {
        let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
        for folder in entries(self.objects_folder()).filter(|it| it.file_name().len() == 2) {
            for entry in entries(folder.path()) {
                let name = format!(
                    "{}{}",
                    folder.file_name().display(),
                    entry.file_name().display()
                );
                let file = entry.path();
                if Oid::from_str(&name).is_ok_and(|id| is_spoiled(&file, id)) {
                    fs::write(self.path().join(LOSS_MARK), "").at(self.path())?;
                    // Another process may have been faster.
                    drop(fs::remove_file(file));
                }
            }
        }
        Ok(())
    }
}
