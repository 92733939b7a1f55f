//! Stands in for the user's home where the sandbox cannot show one file in place of another.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use darner_domain::{IoContext, Result};

use crate::host;

pub(crate) struct PrivateHome(pub(crate) PathBuf);

impl PrivateHome {
    /// Where a file or folder of the user's has its stand-in.
    pub(crate) fn place_of(&self, path: &Path) -> PathBuf {
        match path.strip_prefix(host::home()) {
            Ok(inside) => self.0.join(inside),
            Err(_) => (self.0.join("outside")).join(path.strip_prefix("/").unwrap_or(path)),
        }
    }

    /// Fills the empty folder with `files`, and with links to the user's own `linked`.
    pub(crate) fn fill<'a>(
        &self,
        files: impl IntoIterator<Item = (&'a PathBuf, &'a String)>,
        linked: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<()> {
        let made = |path: &Path| {
            let place = self.place_of(&host::normalized(path));
            fs::create_dir_all(place.parent().unwrap_or(&place)).at(&place)?;
            Ok::<_, darner_domain::Error>(place)
        };
        // Files come first, and inner links before outer ones, so that nothing is written through a link.
        for (file, content) in files {
            fs::write(made(file)?, content).at(file)?;
        }
        let mut linked = Vec::from_iter(linked.into_iter().filter(|it| it.exists()));
        linked.sort();
        for path in linked.into_iter().rev() {
            let link = made(path)?;
            if link.symlink_metadata().is_err() {
                symlink(path, &link).at(&link)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_written_to_the_users_own_folders() {
        let folder = tempfile::tempdir().unwrap();
        let users = folder.path().join("cargo");
        let [settings, registry, index] =
            ["config.toml", "registry", "registry/index"].map(|it| users.join(it));
        let crates = users.join("git");
        fs::create_dir_all(&index).unwrap();
        fs::create_dir_all(&crates).unwrap();
        fs::write(&settings, "token").unwrap();
        let before = host::stamp(&users);

        let home = PrivateHome(folder.path().join("home"));
        let linked = [&users, &registry, &index, &crates];
        home.fill([(&settings, &"safe".to_owned())], linked)
            .unwrap();
        assert_eq!(fs::read(home.place_of(&settings)).unwrap(), b"safe");
        assert_eq!(home.place_of(&crates).read_link().unwrap(), crates);
        assert_eq!(host::stamp(&users), before);
    }
}
