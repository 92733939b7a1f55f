//! The user's Gradle properties and init scripts, without credentials.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use darner_domain::pattern;
use darner_sandbox::host;

use crate::site::{Site, may_pass};

pattern!(CREDENTIALS = r"credentials(?:\([^)]*\))?\s*\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\}");

pub(super) struct UsersHome {
    /// The properties, as options of the command.
    pub(super) options: Vec<String>,
    /// Each with the text that the sandbox shows for it.
    pub(super) init_scripts: BTreeMap<PathBuf, String>,
    pub(super) jdk: Option<PathBuf>,
}

impl UsersHome {
    pub(super) fn read(site: &Site<'_>, home: &Path) -> Self {
        let file = File::open(home.join("gradle.properties")).ok();
        let properties = file.and_then(|file| java_properties::read(file).ok());
        let properties = BTreeMap::from_iter(properties.unwrap_or_default());
        let option = |(name, value): (&String, &String)| {
            let may_pass = |name| may_pass(site, name, value);
            match name.strip_prefix("systemProp.") {
                Some(name) => may_pass(name).then(|| format!("-D{name}={value}")),
                None if name == "org.gradle.warning.mode" => Some(format!("-D{name}={value}")),
                // The others are about daemons, caches and workers, which Darner steers itself.
                None if name.starts_with("org.gradle.") => None,
                None => may_pass(name).then(|| format!("-P{name}={value}")),
            }
        };
        let more = host::names_in(&home.join("init.d")).into_iter();
        let scripts = (["init.gradle", "init.gradle.kts"]
            .map(str::to_owned)
            .into_iter())
        .chain(more.map(|name| format!("init.d/{name}")))
        .filter(|name| super::is_script(name))
        .map(|name| home.join(name));
        let shown = |script: PathBuf| {
            let text = without_credentials(&fs::read_to_string(&script).ok()?);
            Some((script, text))
        };
        Self {
            options: properties.iter().filter_map(option).collect(),
            init_scripts: scripts.filter_map(shown).collect(),
            jdk: properties.get("org.gradle.java.home").map(Into::into),
        }
    }

    pub(super) fn arguments(&self) -> Vec<String> {
        let scripts = self.init_scripts.keys();
        let scripts = scripts.flat_map(|it| ["--init-script".to_owned(), it.display().to_string()]);
        self.options.iter().cloned().chain(scripts).collect()
    }
}

fn without_credentials(script: &str) -> String {
    darner_redact::redact(&CREDENTIALS.replace_all(script, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_init_script_keeps_its_mirror_and_loses_the_login() {
        let script = "maven { url 'https://a.example/m'; credentials { username \"${me}\"; password 'hunter' } }";
        assert_eq!(
            without_credentials(script),
            "maven { url 'https://a.example/m';  }"
        );
    }
}
