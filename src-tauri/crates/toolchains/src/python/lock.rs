//! The versions that a package has locked, and how an environment differs from them.

use std::collections::BTreeMap;

use darner_domain::{Mention, SourceTree, pattern};

use super::distribution::canonical_name;
use super::environment::Environment;
use crate::site::Site;

pub(super) const FILES: [&str; 3] = ["uv.lock", "poetry.lock", "pdm.lock"];
const MOST_NAMED: usize = 5;

pattern!(PIN = r"(?m)^([A-Za-z0-9][\w.-]*)(?:\[.*\])?\s*==\s*([\w.!+]+)(?:[\s;]|$)");

#[derive(Default)]
pub(super) struct Lock {
    files: Vec<String>,
    /// A lock may hold several versions of a package, for different platforms.
    versions: BTreeMap<String, Vec<String>>,
}

impl Lock {
    /// The nearest lock file, or else the pins of the `requirements` files.
    pub(super) fn read(site: &Site<'_>, requirements: &[String]) -> Self {
        let mut lock = Self::default();
        let mut candidates = site
            .upwards()
            .flat_map(|folder| FILES.map(|name| format!("{folder}{name}")));
        if let Some((text, file)) = candidates.find_map(|file| Some((site.tree.text(&file)?, file)))
        {
            let table: toml::Table = text.parse().unwrap_or_default();
            let packages = table.get("package").and_then(toml::Value::as_array);
            for package in packages.into_iter().flatten() {
                let field = |name| package.get(name)?.as_str();
                if let (Some(name), Some(version)) = (field("name"), field("version")) {
                    lock.add(&file, name, version);
                }
            }
            return lock;
        }
        for file in requirements {
            for pin in PIN.captures_iter(&site.text(file).unwrap_or_default()) {
                lock.add(&site.path(file), &pin[1], &pin[2]);
            }
        }
        lock
    }

    fn add(&mut self, file: &str, name: &str, version: &str) {
        if self.files.last().is_none_or(|last| last != file) {
            self.files.push(file.to_owned());
        }
        let versions = self.versions.entry(canonical_name(name)).or_default();
        versions.push(version.to_owned());
    }

    /// An absent package is no drift: a lock also covers other platforms and optional groups.
    pub(super) fn drift(&self, environment: &Environment) -> Vec<String> {
        let differing = self.versions.iter().filter_map(|(name, locked)| {
            let installed = environment.distribution(name)?;
            let version = &installed.version;
            let agrees = locked.iter().any(|it| release(it) == release(version));
            (!agrees && installed.origin().is_none())
                .then(|| format!("{name} {version} (locked: {})", locked.join(" or ")))
        });
        differing.collect()
    }

    pub(super) fn note(&self, environment: &Environment) -> Option<String> {
        let mut drift = self.drift(environment);
        if drift.len() > MOST_NAMED {
            let others = drift.split_off(MOST_NAMED).len();
            drift.push(format!("and {others} more"));
        }
        (!drift.is_empty()).then(|| {
            format!(
                "Installed packages differ from {}: {}. Install them again, or run {prepare}.",
                self.files.join(" and "),
                drift.join(", "),
                prepare = Mention::Prepare
            )
        })
    }
}

/// `==1.2` is met by 1.2.0, and by 1.2+cpu.
fn release(version: &str) -> &str {
    let public = version.split('+').next().unwrap_or(version);
    public.trim_end_matches(".0")
}
