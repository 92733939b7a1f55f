//! The modules that a project depends on: vendored, in the user's cache, or fetched by Darner.

use std::path::{Path, PathBuf};

use darner_domain::Result;
use darner_sandbox::{Command, Installed, Needs, Shell, host};

use super::compiler;
use super::installation::Installation;
use super::modules::{Modules, in_a_cache};
use crate::adapter::cannot_start;
use crate::site::Site;

const ROUTE_SETTINGS: [&str; 5] = ["GOPROXY", "GOSUMDB", "GOPRIVATE", "GONOPROXY", "GONOSUMDB"];

pub(super) struct Downloads {
    cache: PathBuf,
    /// A `vendor` folder that git ignores.
    vendor: Option<Installed>,
}

pub(super) fn cache_in(store: &Path) -> PathBuf {
    store.join("modules")
}

impl Downloads {
    pub(super) fn find(site: &Site<'_>, modules: &Modules, installation: &Installation) -> Self {
        let users = installation.module_cache();
        let required = modules.required();
        let held = |cache: &Path| required.iter().filter(|it| cache.join(it).exists()).count();
        let prepared = site.prepared.map(cache_in);
        let prepared = prepared.filter(|cache| held(cache) >= held(&users));
        let vendor = site.path("vendor/");
        Self {
            cache: prepared.unwrap_or(users),
            vendor: site
                .ignored
                .contains(&vendor)
                .then(|| site.installed(&vendor)),
        }
    }

    pub(super) fn lacking(&self, modules: &Modules) -> Vec<String> {
        let mut direct = modules.direct();
        let is_vendored = modules.is_vendored || self.vendor.is_some();
        direct.retain(|it| !is_vendored && !self.cache.join(in_a_cache(it)).exists());
        direct
    }

    /// Nothing for the module cache, as `go.sum` pins what comes from it.
    pub(super) fn tools(&self) -> Option<(String, String)> {
        Some((
            "vendor".to_owned(),
            host::stamp(&self.vendor.as_ref()?.from),
        ))
    }

    pub(super) fn needs(&self) -> Needs {
        let mut needs = Needs::default();
        needs.layered.insert(self.cache.clone());
        needs.installed.extend(self.vendor.clone());
        needs.set("GOMODCACHE", self.cache.display().to_string());
        needs.set("GOPROXY", "off");
        needs
    }
}

pub(super) fn fetch(
    shell: &Shell<'_>,
    store: &Path,
    modules: &Modules,
    installation: &Installation,
) -> Result<()> {
    let command = match modules.is_vendored {
        // This still fetches a newer Go, where one is needed.
        true => Command::new(["go", "version"]),
        false => Command::new(["go", "mod", "download"]),
    };
    let mut command = command.env("GOMODCACHE", cache_in(store).display().to_string());
    if installation.may_upgrade {
        command = command.env("GOTOOLCHAIN", "auto");
    }
    for name in ROUTE_SETTINGS {
        let value = installation.setting(name);
        // Falling back on the public proxy would tell it the names of private modules.
        if darner_redact::holds_secret(value) {
            return Err(cannot_start(
                format!("{name} holds a password, which the sandbox is not given."),
                "Run `go mod download` yourself; Darner uses your module cache.",
            ));
        }
        command = command.env(name, value);
    }
    let finished = shell.run(command.env("GOFLAGS", "-modcacherw"))?;
    if finished.succeeded() {
        return Ok(());
    }
    let reason = compiler::obstacle(shell, &finished.output);
    Err(cannot_start(
        format!(
            "`go mod download` failed:\n{}",
            reason.unwrap_or(finished.last_words())
        ),
        "It gets no credentials. If a module needs them, run `go mod download` yourself.",
    ))
}
