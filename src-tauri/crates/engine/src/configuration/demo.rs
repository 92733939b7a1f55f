//! The sample repository. Only its files are built in; it is repaired like any other.

use std::path::Path;

use darner_domain::{Error, IoContext, Repository, Result};
use darner_git::Checkout;
use include_dir::{Dir, include_dir};

use super::Configuration;

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../../demo");

impl Configuration<'_> {
    /// Creates it in `folder`, which must be new or empty, or else in Darner's home.
    pub fn create_demo(&self, folder: Option<&Path>) -> Result<Repository> {
        let folder = folder.map_or_else(|| self.unused_demo_folder(), Path::to_owned);
        std::fs::create_dir_all(&folder).at(&folder)?;
        if folder.read_dir().at(&folder)?.next().is_some() {
            return Err(Error::bad_input(
                format!("{} is not empty.", folder.display()),
                "Name a new folder, or none.",
            ));
        }
        FILES.extract(&folder).at(&folder)?;
        std::fs::rename(folder.join("gitignore"), folder.join(".gitignore")).at(&folder)?;
        // A repository is known by its first commit, so two samples must not share one.
        let message = format!(
            "Start the lending library\n\nSample {}",
            darner_domain::unique_id()
        );
        self.add_repository(Checkout::create(&folder, &message)?.root())
    }

    /// An earlier sample may hold the user's commits, so it is never replaced.
    fn unused_demo_folder(&self) -> std::path::PathBuf {
        let samples = self.home.path().join("samples");
        let mut folder = samples.join("lending");
        for number in 2.. {
            if !folder.exists() {
                break;
            }
            folder = samples.join(format!("lending-{number}"));
        }
        folder
    }
}
