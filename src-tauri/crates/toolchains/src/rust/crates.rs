//! The downloaded crates: the user's own, or those that `darner prepare` fetched.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use darner_domain::{IoContext, Result, content_id};
use darner_sandbox::{Command, Needs, Shell, host};
use serde::Deserialize;

use super::cargo;
use super::diagnostics::why_cargo_failed;
use super::settings::{self, Settings};
use crate::adapter::cannot_start;
use crate::site::Site;

const LOCK: &str = "Cargo.lock";
const CREDENTIALS: [&str; 2] = ["credentials", "credentials.toml"];

pub(super) struct Crates {
    users_home: PathBuf,
    /// The Cargo home that runs use.
    home: PathBuf,
    lock: Lock,
    settings: Option<Settings>,
}

enum Lock {
    Tracked,
    /// Ignored by git, as in many libraries, or written by `darner prepare`.
    Untracked(String),
    Absent,
}

impl Crates {
    pub(super) fn find(site: &Site<'_>) -> Self {
        let users_home = host::folder("CARGO_HOME", ".cargo");
        let ignored = site.ignored.contains(&site.path(LOCK));
        let ignored = ignored.then(|| site.folder()).into_iter();
        let mut folders = ignored.chain(site.prepared.map(Path::to_owned));
        let untracked = folders.find_map(|folder| plain_file(&folder.join(LOCK)));
        let tracked = site.text(LOCK);
        let wanted = locked_crates(tracked.as_ref().or(untracked.as_ref()));
        let prepared = site.prepared.map(|store| store.join("home"));
        let is_as_full = |home: &PathBuf| held(home, &wanted) >= held(&users_home, &wanted);
        Self {
            home: prepared.filter(is_as_full).unwrap_or(users_home.clone()),
            settings: Settings::read(site, &users_home),
            users_home,
            lock: match (tracked, untracked) {
                (Some(_), _) => Lock::Tracked,
                (None, Some(text)) => Lock::Untracked(text),
                (None, None) => Lock::Absent,
            },
        }
    }

    pub(super) fn untracked_lock(&self) -> Option<String> {
        match &self.lock {
            Lock::Untracked(text) => Some(text.clone()),
            Lock::Tracked | Lock::Absent => None,
        }
    }

    /// Of whatever decides the crates' versions from outside the tree.
    pub(super) fn digest(&self) -> String {
        match &self.lock {
            Lock::Tracked => "as in Cargo.lock".to_owned(),
            Lock::Untracked(text) => content_id([text]),
            Lock::Absent => {
                let registries = registries(&self.home.join("registry/cache"));
                content_id(registries.iter().flat_map(|it| host::names_in(it)))
            }
        }
    }

    /// Those of `names` of which no version has been downloaded.
    pub(super) fn lacking(&self, site: &Site<'_>, names: BTreeSet<String>) -> Vec<String> {
        let is_vendored = site.files().any(|it| it.ends_with("/.cargo-checksum.json"));
        let registries = registries(&self.home.join("registry/cache"));
        let files: Vec<_> = registries
            .iter()
            .flat_map(|it| host::names_in(it))
            .collect();
        let is_held = |name: &String| {
            let mut versions = files
                .iter()
                .filter_map(|it| it.strip_prefix(name)?.strip_prefix('-'));
            versions.any(|it| it.starts_with(|first: char| first.is_ascii_digit()))
        };
        names
            .into_iter()
            .filter(|it| !is_vendored && !is_held(it))
            .collect()
    }

    pub(super) fn note(&self) -> Option<String> {
        matches!(self.lock, Lock::Absent).then(|| {
            "There is no Cargo.lock, so dependencies are the newest already downloaded.".to_owned()
        })
    }

    pub(super) fn needs(&self) -> Needs {
        let mut needs = Needs::default();
        let downloads = ["registry", "git"].map(|part| self.home.join(part));
        needs.layered.extend(downloads);
        // A Cargo home under /usr is visible as a whole.
        for name in [settings::NAMES, CREDENTIALS].concat() {
            let file = self.users_home.join(name);
            needs
                .masked
                .extend(file.exists().then(|| (file, String::new())));
        }
        if let Some(settings) = &self.settings {
            needs.inherit_file(self.home.join(settings.name), settings.text.clone());
            needs.withheld.clone_from(&settings.withheld);
        }
        needs.set("CARGO_HOME", self.home.display().to_string());
        needs.set("CARGO_NET_OFFLINE", "true");
        needs
    }

    pub(super) fn fetch(&self, shell: &Shell<'_>, store: &Path) -> Result<()> {
        let home = store.join("home");
        std::fs::create_dir_all(&home).at(&home)?;
        if let Some(settings) = &self.settings {
            std::fs::write(home.join(settings.name), &settings.text).at(&home)?;
        }
        let fetch = cargo::command(shell, "fetch")
            .env("CARGO_HOME", home.display().to_string())
            .env("CARGO_NET_OFFLINE", "false");
        let mut finished = shell.run(fetch)?;
        if finished.succeeded() {
            finished = shell.run(Command::new(["cp", LOCK, &store.display().to_string()]))?;
        }
        match finished.succeeded() {
            true => Ok(()),
            false => Err(cannot_start(
                format!(
                    "`cargo fetch` failed:\n{}",
                    why_cargo_failed(shell, &finished)
                ),
                "It gets no credentials. If a registry needs them, run `cargo fetch` yourself.",
            )),
        }
    }
}

/// A link could bring any file of the machine into the sandbox.
fn plain_file(path: &Path) -> Option<String> {
    path.symlink_metadata().ok().filter(|it| it.is_file())?;
    std::fs::read_to_string(path).ok()
}

/// Each as `NAME-VERSION`.
fn locked_crates(lock: Option<&String>) -> Vec<String> {
    #[derive(Deserialize)]
    struct LockFile {
        package: Vec<Locked>,
    }
    #[derive(Deserialize)]
    struct Locked {
        name: String,
        version: String,
    }
    let lock = lock.and_then(|text| toml::from_str::<LockFile>(text).ok());
    let packages = lock.into_iter().flat_map(|lock| lock.package);
    packages
        .map(|it| format!("{}-{}", it.name, it.version))
        .collect()
}

/// How many of `crates` lie unpacked in a Cargo home.
fn held(home: &Path, crates: &[String]) -> usize {
    let registries = registries(&home.join("registry/src"));
    let is_held = |name: &&String| registries.iter().any(|it| it.join(name).exists());
    crates.iter().filter(is_held).count()
}

fn registries(folder: &Path) -> Vec<PathBuf> {
    let names = host::names_in(folder);
    names.iter().map(|name| folder.join(name)).collect()
}
