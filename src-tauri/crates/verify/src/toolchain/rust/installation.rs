//! Finds the Rust toolchain and the downloaded crates.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use darner_domain::Result;

use crate::host;
use crate::needs::Needs;
use crate::toolchain::{Site, cannot_start};

pub(super) struct Installation {
    cargo: PathBuf,
    version: String,
}

impl Installation {
    pub(super) fn find(site: &Site<'_>) -> Result<Self> {
        let cargo = match host::program("rustup") {
            Some(rustup) => {
                host::ask(&rustup, &["which", "cargo"], &site.folder()).map(PathBuf::from)
            }
            None => host::program("cargo"),
        };
        let cargo = cargo.filter(|cargo| !site.holds(cargo)).ok_or_else(|| {
            cannot_start(
                "This is a Cargo project, but the Rust toolchain that it asks for is not installed.",
                "Install Rust, or run `rustup toolchain install` in the project.",
            )
        })?;
        let version = host::ask(
            &cargo.with_file_name("rustc"),
            &["--version"],
            Path::new("/"),
        );
        Ok(Self {
            version: version
                .unwrap_or_default()
                .trim_start_matches("rustc ")
                .to_owned(),
            cargo,
        })
    }

    pub(super) fn tools(&self) -> BTreeMap<String, String> {
        [("rustc".to_owned(), self.version.clone())].into()
    }

    pub(super) fn needs(&self, site: &Site<'_>) -> Needs {
        let home = host::folder("CARGO_HOME", ".cargo");
        let mut needs = Needs::default();
        needs.read.extend(host::installation(&self.cargo));
        needs.path.extend(self.cargo.parent().map(Into::into));
        needs
            .layered
            .extend([home.join("registry"), home.join("git")]);
        if let Some(settings) = settings_without_credentials(&home) {
            needs.masked.insert(home.join("config.toml"), settings);
        }
        // A library often ignores its lock file, which still names the crates that were downloaded.
        let lock = site.path("Cargo.lock");
        if site.ignored.contains(&lock) && !site.root.join(&lock).is_symlink() {
            needs.installed.push(site.installed(&lock));
        }
        needs.set("CARGO_HOME", home.display().to_string());
        needs.set("CARGO_NET_OFFLINE", "true");
        needs.set("CARGO_TERM_QUIET", "false");
        needs.set("CARGO_TERM_VERBOSE", "false");
        needs.set("RUST_BACKTRACE", "1");
        needs
    }
}

/// The user's Cargo settings that decide where crates come from and how they are built.
fn settings_without_credentials(home: &Path) -> Option<String> {
    let mut settings: toml::Table = std::fs::read_to_string(home.join("config.toml"))
        .ok()?
        .parse()
        .ok()?;
    settings.retain(|section, _| ["source", "registries", "profile"].contains(&section));
    let registries = settings
        .get_mut("registries")
        .and_then(toml::Value::as_table_mut);
    for (_, registry) in registries.into_iter().flatten() {
        registry.as_table_mut()?.retain(|key, _| key == "index");
    }
    Some(darner_intake::redact(&settings.to_string()))
}
