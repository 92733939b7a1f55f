//! The packages that are installed in an environment.

use std::fs;
use std::path::{Path, PathBuf};

use darner_sandbox::host;

pub(super) struct Distribution {
    /// As `canonical_name` gives it.
    pub(super) name: String,
    pub(super) version: String,
    pub(super) site_packages: PathBuf,
    metadata: PathBuf,
}

impl Distribution {
    pub(super) fn all_in(folders: &[PathBuf]) -> Vec<Self> {
        let each = folders.iter().flat_map(|folder| {
            let entries = host::names_in(folder).into_iter();
            entries.filter_map(|entry| Self::at(folder, &entry))
        });
        each.collect()
    }

    fn at(site_packages: &Path, entry: &str) -> Option<Self> {
        let stem = entry
            .strip_suffix(".dist-info")
            .or_else(|| entry.strip_suffix(".egg-info"))?;
        let mut parts = stem.split('-');
        Some(Self {
            name: canonical_name(parts.next()?),
            version: parts.next()?.to_owned(),
            site_packages: site_packages.to_owned(),
            metadata: site_packages.join(entry),
        })
    }

    /// The folder that it was installed from, if it came from one.
    pub(super) fn origin(&self) -> Option<PathBuf> {
        let text = fs::read_to_string(self.metadata.join("direct_url.json")).ok()?;
        let record: serde_json::Value = serde_json::from_str(&text).ok()?;
        record.get("dir_info")?;
        let url = url::Url::parse(record["url"].as_str()?).ok()?;
        url.to_file_path().ok()
    }

    /// What it put in `site_packages`, relative to that.
    pub(super) fn files(&self) -> Vec<String> {
        let record = fs::read_to_string(self.metadata.join("RECORD")).unwrap_or_default();
        let paths = record.lines().filter_map(|line| line.split(',').next());
        paths
            .filter(|path| !path.starts_with('/') && !path.split('/').any(|part| part == ".."))
            .map(str::to_owned)
            .collect()
    }
}

/// The one spelling of a name that packaging tools treat as equal to its others.
pub(super) fn canonical_name(name: &str) -> String {
    name.to_lowercase().replace(['_', '.'], "-")
}

/// The folders that a `.pth` file puts on the import path.
pub(super) fn folders_added_by(file: &Path) -> Vec<PathBuf> {
    let text = fs::read_to_string(file).unwrap_or_default();
    let paths = text.lines().map(|line| host::normalized(Path::new(line)));
    paths
        .filter(|path| path.is_absolute() && path.is_dir())
        .collect()
}
