//! Gives tools the user's settings without their credentials, where the sandbox cannot show a mask
//! at the file's own path. The masks then lie in the workspace's home.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use darner_domain::Result;

use super::Workspace;
use crate::private_home::PrivateHome;

impl Workspace {
    pub(super) fn fill_home(&self) -> Result<()> {
        let needs = &self.shared.needs;
        let beside = needs.read.iter().chain(&needs.layered);
        let beside = beside.filter(|it| it.parent().is_some_and(|it| self.holds_settings(it)));
        self.home().fill(self.settings(), beside)
    }

    /// In a command line, such as Gradle's with the user's init scripts.
    pub(crate) fn name_stand_ins(&self, argv: &mut [String]) {
        for word in argv {
            if self.settings().any(|it| it.0 == Path::new(word)) {
                self.redirect(word);
            }
        }
    }

    /// Such as `CARGO_HOME`.
    pub(crate) fn move_tool_homes(&self, env: &mut BTreeMap<String, String>) {
        for (name, value) in env {
            if name.ends_with("_HOME") && self.holds_settings(Path::new(value)) {
                self.redirect(value);
            }
        }
    }

    fn redirect(&self, path: &mut String) {
        *path = self.home().place_of(Path::new(path)).display().to_string();
    }

    fn holds_settings(&self, folder: &Path) -> bool {
        self.settings().any(|it| it.0.parent() == Some(folder))
    }

    /// An empty mask needs no stand-in.
    fn settings(&self) -> impl Iterator<Item = (&PathBuf, &String)> {
        let masked = self.shared.needs.masked.iter();
        masked.filter(|it| !self.shared.sandbox.relocates() && !it.1.is_empty())
    }

    fn home(&self) -> PrivateHome {
        PrivateHome(self.folder.join("home"))
    }
}
