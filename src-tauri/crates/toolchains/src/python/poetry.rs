//! Finds the environment that Poetry keeps for a project, without running Poetry and its plugins.

use std::fs;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE;
use darner_sandbox::host;
use sha2::{Digest, Sha256};

use super::environment::{Environment, Place};
use crate::site::Site;

pub(super) fn environment(site: &Site<'_>) -> Option<Environment> {
    let home = environments_folder();
    let chosen = table(&home.join("envs.toml"));
    // Each is named `<project>-<digest of its path>-py<version>`.
    let marker = format!("-{}-py", path_digest(site)?);
    let ranked = host::names_in(&home).into_iter().filter_map(|name| {
        let (stem, version) = name.rsplit_once("-py").filter(|_| name.contains(&marker))?;
        let minor = chosen.get(stem).and_then(|it| it.get("minor")?.as_str());
        let folder = home.join(&name);
        let made = folder.metadata().and_then(|it| it.modified()).ok()?;
        Some((minor == Some(version), made, folder))
    });
    let (_, _, folder) = ranked.max()?;
    Environment::at(&folder, "poetry run python".to_owned(), Place::Elsewhere)
}

/// By this, Poetry and Hatch tell projects of one name apart.
pub(super) fn path_digest(site: &Site<'_>) -> Option<String> {
    let project = site.folder().canonicalize().ok()?;
    let digest = URL_SAFE.encode(Sha256::digest(project.as_os_str().as_encoded_bytes()));
    Some(digest[..8].to_owned())
}

/// By the user's settings alone: a repository's `poetry.toml` must not choose what is shown to it.
fn environments_folder() -> PathBuf {
    let (settings, cache) = match cfg!(target_os = "macos") {
        true => (
            host::home().join("Library/Application Support"),
            host::home().join("Library/Caches"),
        ),
        false => (
            host::folder("XDG_CONFIG_HOME", ".config"),
            host::folder("XDG_CACHE_HOME", ".cache"),
        ),
    };
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let settings = variable("POETRY_CONFIG_DIR").map_or(settings.join("pypoetry"), Into::into);
    let settings = table(&settings.join("config.toml"));
    let text = |value: Option<&toml::Value>| value?.as_str().map(str::to_owned);
    let cache = variable("POETRY_CACHE_DIR")
        .or_else(|| text(settings.get("cache-dir")))
        .unwrap_or_else(|| cache.join("pypoetry").display().to_string());
    let folder = variable("POETRY_VIRTUALENVS_PATH")
        .or_else(|| text(settings.get("virtualenvs")?.get("path")))
        .unwrap_or_else(|| "{cache-dir}/virtualenvs".to_owned())
        .replace("{cache-dir}", &cache);
    host::home().join(folder.trim_start_matches("~/"))
}

fn table(file: &Path) -> toml::Table {
    let text = fs::read_to_string(file).unwrap_or_default();
    text.parse().unwrap_or_default()
}
