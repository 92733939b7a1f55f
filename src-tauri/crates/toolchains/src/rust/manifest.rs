use std::collections::BTreeSet;

use crate::site::Site;

const DEPENDENCIES: [&str; 3] = ["dependencies", "dev-dependencies", "build-dependencies"];

/// A `Cargo.toml`. One that does not parse is empty here, and left for cargo to report.
pub(super) struct Manifest(toml::Table);

impl Manifest {
    /// `folder` is empty, or else ends in a slash.
    pub(super) fn read(site: &Site<'_>, folder: &str) -> Option<Self> {
        let text = site.text(&format!("{folder}Cargo.toml"))?;
        Some(Self(text.parse().unwrap_or_default()))
    }

    pub(super) fn is_workspace(&self) -> bool {
        self.0.contains_key("workspace")
    }

    pub(super) fn has_default_members(&self) -> bool {
        self.workspace_list("default-members").next().is_some()
    }

    /// The subfolders whose packages `cargo test` here knows nothing of, or only builds.
    pub(super) fn independent_folders(&self, site: &Site<'_>) -> Vec<String> {
        let stands_alone = |folder: &&str| {
            let mut excluded = self.workspace_list("exclude");
            !self.is_workspace()
                || excluded.any(|path| std::path::Path::new(folder).starts_with(path))
                || Self::read(site, folder).is_some_and(|nested| nested.is_workspace())
        };
        let nested = site
            .files()
            .filter_map(|path| path.strip_suffix("Cargo.toml"))
            .filter(|folder| folder.ends_with('/'));
        nested.filter(stands_alone).map(str::to_owned).collect()
    }

    /// The registry's crates that it and its members need, whatever the platform and the features.
    pub(super) fn crates(&self, site: &Site<'_>) -> BTreeSet<String> {
        let independent = self.independent_folders(site);
        let members = site
            .files()
            .filter_map(|path| path.strip_suffix("Cargo.toml"))
            .filter(|folder| !independent.iter().any(|it| folder.starts_with(it)))
            .filter_map(|folder| Self::read(site, folder));
        let shared = self
            .0
            .get("workspace")
            .and_then(|it| it.get("dependencies"));
        let mut crates = BTreeSet::new();
        for member in members {
            let tables = DEPENDENCIES
                .iter()
                .filter_map(|it| member.0.get(*it)?.as_table());
            for (name, own) in tables.flatten() {
                let inherited = own.get("workspace").and(shared).and_then(|it| it.get(name));
                let field = |key: &str| own.get(key).or_else(|| inherited?.get(key));
                if ["path", "git", "optional"]
                    .into_iter()
                    .all(|key| field(key).is_none())
                {
                    let renamed = field("package").and_then(toml::Value::as_str);
                    crates.insert(renamed.unwrap_or(name).to_owned());
                }
            }
        }
        let patches = self.0.get("patch").and_then(toml::Value::as_table);
        let is_patched = |name: &String| {
            patches
                .into_iter()
                .flatten()
                .any(|(_, it)| it.get(name).is_some())
        };
        crates.retain(|name| !is_patched(name));
        crates
    }

    fn workspace_list(&self, key: &str) -> impl Iterator<Item = &str> {
        let list = self
            .0
            .get("workspace")
            .and_then(|it| it.get(key)?.as_array());
        let paths = list.into_iter().flatten().filter_map(toml::Value::as_str);
        paths.map(|path| path.trim_start_matches("./"))
    }
}
