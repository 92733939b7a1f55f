//! What a command sees of a workspace and of the machine, and where.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use darner_domain::{Error, ErrorCode, IoContext, Isolation, Result, SourceTree, content_id};

use super::Workspace;
use super::links::link_packages;
use crate::attendant::Duties;
use crate::files::{copy_folder, crosses_link, empty};
use crate::host;
use crate::isolation::{Access, Mount};
use crate::needs::Installed;
use crate::ports::Ports;

/// Where Darner's own folders appear in the sandbox.
pub const SEEN_AT: &str = "/darner";

impl Workspace {
    /// Where commands see the tree: at the repository's own path, if the sandbox can do that.
    pub fn root(&self) -> &Path {
        if self.shared.sandbox.relocates() {
            self.shared.checkout.root()
        } else {
            self.mirror.folder()
        }
    }

    /// Where commands see the workspace's folder `name`.
    pub fn seen(&self, name: &str) -> PathBuf {
        if self.shared.sandbox.relocates() {
            Path::new(SEEN_AT).join(name)
        } else {
            self.folder.join(name)
        }
    }

    /// An empty, writable home and folder for temporary files.
    pub(crate) fn home_and_temp(&self) -> (PathBuf, PathBuf) {
        match &self.temp {
            None => (host::home(), PathBuf::from("/tmp")),
            Some(temp) => (self.folder.join("home"), temp.path().join("t")),
        }
    }

    pub(crate) fn mounts(&self) -> Result<Vec<Mount>> {
        let mut mounts = self.machine_mounts();
        let own = |name, access| Mount::new(self.folder.join(name), self.seen(name), access);
        mounts.extend([own("out", Access::Write), own("given", Access::Read)]);
        let access = match self.has_overlay() {
            true => Access::Layer(self.folder.join("layer")),
            false => Access::Write,
        };
        mounts.push(Mount::new(self.mirror.folder(), self.root(), access));
        if self.shared.sandbox.relocates() {
            mounts.extend(self.history_mounts()?);
            mounts.extend(self.beside_mounts());
            for installed in &self.shared.needs.installed {
                mounts.extend(self.installed_mounts(installed)?);
            }
            mounts.extend(self.cache_mounts()?);
        } else {
            let installed = self.shared.needs.installed.iter();
            mounts.extend(installed.map(|item| Mount::new(&item.from, &item.from, Access::Read)));
            let temp = self.home_and_temp().1;
            mounts.extend([
                Mount::new(&temp, &temp, Access::Write),
                own("home", Access::Write),
                own(self.caches(), Access::Write),
            ]);
        }
        mounts.retain(|mount| matches!(mount.access, Access::Empty) || mount.from.exists());
        Ok(mounts)
    }

    /// Only the base writes to it, so that nothing of one patch reaches the proof of another.
    pub(crate) fn compiled_mount(&self) -> Mount {
        let folder = (self.shared.compiled).get_or_init(|| self.folder.join("compiled"));
        let at = match self.shared.sandbox.relocates() {
            true => self.seen("compiled"),
            false => folder.clone(),
        };
        match self.tree == self.shared.base.tree {
            true => Mount::new(folder, at, Access::Write),
            false => Mount::new(folder, at, Access::Read),
        }
    }

    fn machine_mounts(&self) -> Vec<Mount> {
        let needs = &self.shared.needs;
        let root = self.shared.checkout.root();
        // Whatever lies in the checkout comes from the snapshot, or is named as installed.
        let outside = |path: &&PathBuf| !path.starts_with(root) && !host::home().starts_with(path);
        let layered = if self.has_overlay() {
            Access::Discard
        } else {
            Access::Read
        };
        let read = needs
            .read
            .iter()
            .filter(outside)
            .chain(&self.shared.policy.read)
            .chain(&self.shared.policy.sockets);
        let mut mounts = vec![Mount::new("", host::home(), Access::Empty)];
        mounts.extend(read.map(|path| Mount::new(path, path, Access::Read)));
        mounts.extend(
            needs
                .layered
                .iter()
                .filter(outside)
                .map(|path| Mount::new(path, path, layered.clone())),
        );
        mounts.extend(
            needs
                .masked
                .keys()
                .map(|path| Mount::new(self.mask_of(path), path, Access::Read)),
        );
        mounts
    }

    /// A read-only `.git` with the history and none of the user's configuration, for builds that
    /// ask git for the commit.
    fn history_mounts(&self) -> Result<[Mount; 2]> {
        let git = self.place_in_tree(".git")?;
        Ok([
            Mount::new(self.folder.join("git"), &git, Access::Read),
            Mount::new(&self.shared.objects, git.join("objects"), Access::Read),
        ])
    }

    fn beside_mounts(&self) -> Vec<Mount> {
        let (beside, root) = (&self.shared.beside, self.shared.checkout.root());
        let mut mounts = Vec::new();
        for path in &beside.mounted {
            let (from, inside) = (root.join(path), format!("{path}/"));
            // The tree's own files come first.
            let is_free = !self.mirror.holds_files_under(&inside) && self.tree.file(path).is_none();
            if !is_free || self.place_in_tree(path).is_err() || crosses_link(root, path) {
                continue;
            }
            let access = match from.is_dir() && self.has_overlay() {
                true => Access::Layer(self.layer_of(path)),
                false => Access::Read,
            };
            mounts.push(Mount::new(&from, &from, access));
            let hidden = beside.hidden.iter().filter(|it| it.starts_with(&inside));
            mounts.extend(hidden.filter_map(|it| self.hiding(it)));
        }
        mounts
    }

    /// Shows a file or folder of the checkout as an empty one.
    pub(crate) fn hiding(&self, path: &str) -> Option<Mount> {
        let found = self.shared.checkout.root().join(path).symlink_metadata();
        let (found, at) = (
            found.ok().filter(|it| !it.is_symlink())?,
            self.place_in_tree(path).ok()?,
        );
        Some(match found.is_dir() {
            true => Mount::new("", at, Access::Empty),
            false => Mount::new(self.folder.join("masks/empty"), at, Access::Read),
        })
    }

    pub(super) fn layer_of(&self, mounted: &str) -> PathBuf {
        self.folder.join("layer/beside").join(content_id([mounted]))
    }

    /// What the attendant is to do around a command, and the mounts that it needs. `None` if nothing.
    pub(crate) fn attended(&self, has_services: bool) -> Result<Option<([String; 3], Vec<Mount>)>> {
        let shared = &self.shared;
        let relocates = shared.sandbox.relocates();
        let ports = shared
            .ports
            .as_ref()
            .filter(|_| relocates && !shared.policy.network);
        let duties = Duties {
            ports: ports.map(Ports::answering).unwrap_or_default(),
            sockets: self.seen("ports"),
            services: if has_services {
                shared.services.clone()
            } else {
                Vec::new()
            },
            data: self.seen("services"),
            root: self.root().to_owned(),
        };
        if duties.ports.is_empty() && duties.services.is_empty() {
            return Ok(None);
        }
        if shared.sandbox.isolation() == Isolation::SandboxExec {
            let mut services = duties.services.iter();
            services.try_for_each(|it| it.check_shared_port(&shared.policy))?;
        }
        // An AppImage's window does not start without the libraries beside it.
        let own = match darner_process::app_image_folder() {
            Some(folder) => folder.join("usr/bin/darner"),
            None => std::env::current_exe().at(Path::new("Darner's own program"))?,
        };
        let program = if relocates {
            self.seen("attendant")
        } else {
            own.clone()
        };
        let mut mounts = vec![
            Mount::new(own, &program, Access::Read),
            Mount::new(self.folder.join("services"), &duties.data, Access::Write),
        ];
        mounts.extend(ports.map(|it| Mount::new(it.folder(), &duties.sockets, Access::Read)));
        Ok(Some((duties.argv(&program), mounts)))
    }

    fn installed_mounts(&self, installed: &Installed) -> Result<Vec<Mount>> {
        let at = self.place_in_tree(&installed.at)?;
        if installed.scratch.is_empty() {
            return Ok(vec![Mount::new(&installed.from, at, Access::Read)]);
        } else if self.has_overlay() {
            return Ok(vec![Mount::new(&installed.from, at, Access::Discard)]);
        }
        let scratch = installed
            .scratch
            .iter()
            .map(|name| Mount::new("", at.join(name), Access::Empty));
        Ok(scratch
            .chain([Mount::new(self.copy_of(installed), &at, Access::Read)])
            .collect())
    }

    /// Only the base writes to a cache, where there are overlays: what one patch builds cannot
    /// reach the proof of another.
    fn cache_mounts(&self) -> Result<Vec<Mount>> {
        let is_base = self.tree == self.shared.base.tree;
        let mount = |cache: &crate::needs::Cache| {
            let name = format!("{}/{}", self.caches(), cache.name);
            let at = match &cache.at {
                Some(at) => self.place_in_tree(at)?,
                None => self.seen(&name),
            };
            let layer = |layers| Access::Layer(self.folder.join(layers).join(&cache.name));
            let access = match self.has_overlay() {
                true if self.is_detached.get() => layer("layer/cache"),
                true if !is_base => layer("cache-layers"),
                _ => Access::Write,
            };
            Ok(Mount::new(self.folder.join(name), at, access))
        };
        self.shared.needs.caches.iter().map(mount).collect()
    }

    /// bwrap makes mount points before it drops its view of the machine, so a link on the way to
    /// one could lead it out of the workspace.
    fn place_in_tree(&self, relative: &str) -> Result<PathBuf> {
        let layers = [self.mirror.folder(), &self.folder.join("layer/upper")];
        if layers.iter().any(|layer| crosses_link(layer, relative)) {
            return Err(Error::new(
                ErrorCode::TestsCannotStart,
                format!(
                    "`{relative}` lies behind a symbolic link, so it cannot be shown in the sandbox."
                ),
                "Make it a real folder, or have git ignore the link.",
            ));
        }
        Ok(self.root().join(relative))
    }

    /// Creates the parts that stay the same from one tree to the next.
    pub(super) fn lay_out(&self) -> Result<()> {
        for name in [
            "given",
            "compiled",
            "masks",
            "git",
            "git/objects",
            "git/refs",
        ] {
            empty(&self.folder.join(name))?;
        }
        let write = |file: PathBuf, content: &str| fs::write(&file, content).at(&file);
        write(self.folder.join("masks/empty"), "")?;
        let head = &self.shared.base.head;
        let mut references = BTreeMap::from_iter(self.shared.references.iter().cloned());
        let branch = head.branch.as_ref().map(|it| format!("refs/heads/{it}"));
        references.extend(branch.clone().map(|it| (it, head.commit.clone())));
        let packed = references.iter().map(|(name, id)| format!("{id} {name}\n"));
        write(
            self.folder.join("git/packed-refs"),
            &String::from_iter(packed),
        )?;
        let named = branch.map_or(head.commit.clone(), |it| format!("ref: {it}"));
        write(self.folder.join("git/HEAD"), &format!("{named}\n"))?;
        for (name, file) in &self.shared.git_files {
            if let Ok(content) = fs::read(file) {
                let copy = self.folder.join("git").join(name);
                fs::write(&copy, content).at(&copy)?;
            }
        }
        for (path, content) in &self.shared.needs.masked {
            write(self.mask_of(path), content)?;
        }
        if self.shared.sandbox.relocates() && !self.has_overlay() {
            self.copy_installed()?;
        }
        Ok(())
    }

    /// A mount point cannot be made in a read-only folder, so scratch folders need a copy.
    fn copy_installed(&self) -> Result<()> {
        let wanted = self
            .shared
            .needs
            .installed
            .iter()
            .filter(|item| !item.scratch.is_empty());
        let copies = self.folder.join("installed");
        fs::create_dir_all(&copies).at(&copies)?;
        for copy in host::names_in(&copies).iter().map(|name| copies.join(name)) {
            if wanted
                .clone()
                .all(|installed| self.copy_of(installed) != copy)
            {
                super::remove_all(&copy)?;
            }
        }
        for installed in wanted.filter(|installed| !self.copy_of(installed).exists()) {
            let draft = self.folder.join("draft");
            empty(&draft)?;
            copy_folder(&installed.from, &draft)?;
            for name in &installed.scratch {
                empty(&draft.join(name))?;
            }
            fs::rename(&draft, self.copy_of(installed)).at(&draft)?;
        }
        Ok(())
    }

    pub(super) fn link_what_cannot_be_mounted(&self) -> Result<()> {
        if self.shared.sandbox.relocates() {
            return Ok(());
        }
        let needs = &self.shared.needs;
        let (plain, with_scratch): (Vec<_>, Vec<_>) =
            needs.installed.iter().partition(|it| it.scratch.is_empty());
        for installed in with_scratch {
            let at = self.place_in_tree(&installed.at)?;
            if !at.exists() {
                link_packages(installed, &at, [self.shared.checkout.root(), self.root()])?;
            }
        }
        let installed = plain.iter().map(|item| (&item.at, item.from.clone()));
        let caches = needs.caches.iter().filter_map(|cache| {
            Some((
                cache.at.as_ref()?,
                self.folder.join(self.caches()).join(&cache.name),
            ))
        });
        for (at, target) in installed.chain(caches) {
            let link = self.place_in_tree(at)?;
            if !link.exists() {
                fs::create_dir_all(link.parent().unwrap_or(&link)).at(&link)?;
                std::os::unix::fs::symlink(target, &link).at(&link)?;
            }
        }
        Ok(())
    }

    /// Makes the links anew, as the caches have moved.
    pub(super) fn relink(&self) -> Result<()> {
        if self.shared.sandbox.relocates() {
            return Ok(());
        }
        let needs = &self.shared.needs;
        let installed = needs.installed.iter().map(|item| &item.at);
        let caches = needs.caches.iter().filter_map(|cache| cache.at.as_ref());
        for link in installed.chain(caches).map(|at| self.root().join(at)) {
            if link.is_symlink() {
                fs::remove_file(&link).at(&link)?;
            }
        }
        self.link_what_cannot_be_mounted()
    }

    fn mask_of(&self, path: &Path) -> PathBuf {
        self.folder
            .join("masks")
            .join(content_id([path.as_os_str().as_encoded_bytes()]))
    }

    fn copy_of(&self, installed: &Installed) -> PathBuf {
        let from = installed.from.to_string_lossy();
        self.folder
            .join("installed")
            .join(content_id([&*from, &installed.stamp]))
    }
}
