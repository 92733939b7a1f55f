//! One `package.json`. Real ones hold fields of any shape, so none is required.

use darner_domain::SourceTree;
use serde_json::Value;

use crate::site::Site;

#[derive(Clone, Default)]
pub(super) struct Manifest(Value);

impl Manifest {
    /// `folder` is relative to the repository's root.
    pub(super) fn read(site: &Site<'_>, folder: &str) -> Option<Self> {
        let text = site.tree.text(&format!("{folder}package.json"))?;
        Self::parse(&text)
    }

    pub(super) fn parse(text: &str) -> Option<Self> {
        serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .ok()
            .map(Self)
    }

    pub(super) fn text(&self, field: &str) -> Option<&str> {
        self.0[field].as_str()
    }

    pub(super) fn has(&self, field: &str) -> bool {
        !self.0[field].is_null()
    }

    pub(super) fn script(&self, name: &str) -> Option<&str> {
        self.0["scripts"][name].as_str()
    }

    pub(super) fn script_names(&self) -> impl Iterator<Item = &str> {
        self.keys("scripts")
    }

    /// Those that an installation for development brings in.
    pub(super) fn dependencies(&self) -> impl Iterator<Item = &str> {
        self.keys("dependencies")
            .chain(self.keys("devDependencies"))
    }

    pub(super) fn uses(&self, package: &str) -> bool {
        self.dependencies()
            .chain(self.keys("peerDependencies"))
            .chain(self.keys("optionalDependencies"))
            .any(|name| name == package)
    }

    pub(super) fn workspaces(&self) -> Vec<&str> {
        let field = &self.0["workspaces"];
        strings(field.get("packages").unwrap_or(field))
    }

    /// The files through which other packages use this one.
    pub(super) fn entries(&self) -> impl Iterator<Item = &str> {
        ["main", "exports", "bin"]
            .into_iter()
            .flat_map(|field| strings(&self.0[field]))
            .map(|path| path.trim_start_matches("./"))
    }

    fn keys(&self, field: &str) -> impl Iterator<Item = &str> {
        let entries = self.0[field].as_object().into_iter().flatten();
        entries.map(|(name, _)| name.as_str())
    }
}

fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
