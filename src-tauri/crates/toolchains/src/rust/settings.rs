//! The part of the user's Cargo settings that decides where crates come from, and how they are
//! built and run.

use std::collections::BTreeMap;
use std::path::Path;

use toml::{Table, Value};

use crate::site::{Site, may_pass};

pub(super) const NAMES: [&str; 2] = ["config", "config.toml"];
const SECTIONS: [&str; 6] = ["source", "registries", "profile", "build", "target", "env"];

pub(super) struct Settings {
    pub(super) name: &'static str,
    pub(super) text: String,
    /// The variables of `[env]` that `text` lacks.
    pub(super) withheld: BTreeMap<String, String>,
}

impl Settings {
    pub(super) fn read(site: &Site<'_>, home: &Path) -> Option<Self> {
        let read = |name| Some((name, std::fs::read_to_string(home.join(name)).ok()?));
        let (name, text) = NAMES.into_iter().find_map(read)?;
        let mut settings: Table = text.parse().ok()?;
        settings.retain(|section, _| SECTIONS.contains(&section));
        let is_flags = |key: &str| ["rustflags", "rustdocflags"].contains(&key);
        if let Some(build) = section(&mut settings, "build") {
            build.retain(|key, _| is_flags(key));
        }
        for target in subsections(&mut settings, "target") {
            // A linker that is named by its path is not in the sandbox, and changes no result.
            let is_name = |value: &Value| value.as_str().is_some_and(|it| !it.contains('/'));
            target.retain(|key, value| {
                is_flags(key) || key == "runner" || key == "linker" && is_name(value)
            });
        }
        for registry in subsections(&mut settings, "registries") {
            registry.retain(|key, _| key == "index");
        }
        let mut withheld = BTreeMap::new();
        if let Some(variables) = section(&mut settings, "env") {
            variables.retain(|name, entry| {
                let value = entry.get("value").unwrap_or(entry).as_str().unwrap_or("");
                let may_pass = may_pass(site, name, value);
                withheld.extend((!may_pass).then(|| (name.to_owned(), value.to_owned())));
                may_pass
            });
        }
        Some(Self {
            name,
            text: darner_redact::redact(&settings.to_string()),
            withheld,
        })
    }
}

fn section<'a>(settings: &'a mut Table, name: &str) -> Option<&'a mut Table> {
    settings.get_mut(name)?.as_table_mut()
}

fn subsections<'a>(settings: &'a mut Table, name: &str) -> Vec<&'a mut Table> {
    let entries = section(settings, name).into_iter().flatten();
    entries.filter_map(|(_, it)| it.as_table_mut()).collect()
}
