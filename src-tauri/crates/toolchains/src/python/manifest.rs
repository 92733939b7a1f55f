//! What a package declares that it needs.

use std::collections::BTreeSet;

use darner_domain::pattern;
use toml::Value;

use super::distribution::canonical_name;
use crate::site::Site;

const FOR_TESTS: [&str; 3] = ["test", "tests", "testing"];
/// Often far more than the tests need, so it is taken only when nothing is named for them.
const FOR_DEVELOPMENT: [&str; 3] = ["dev", "develop", "development"];
const FOR_ANALYSERS: [&str; 6] = ["lint", "linting", "typing", "ruff", "mypy", "pyright"];

pattern!(SETUP_NAME = r#"(?m)(?:^\s*|\()name\s*=\s*["']?([\w.-]+)"#);
pattern!(SETUP_EXTRA = r#"(?m)["'](\w+)["']\s*:|^\s*(\w+)\s*="#);
pattern!(
    REQUIREMENTS_FILE = r"^(?:requirements|requirements[-_/.](\w+)|(\w+)[-_/]requirements)\.txt$"
);
// One with a marker may be for another platform.
pattern!(PLAIN_REQUIREMENT = r"^([A-Za-z0-9][\w.-]*)\s*(?:[\[(<>=!~@#][^;]*)?$");
pattern!(
    TOX_DEPENDENCIES = r"(?m)^\[testenv\]\s*\n(?:(?:[^\[\n].*)?\n)*?deps[ \t]*=(.*(?:\n[ \t]+.*)*)"
);

pub(super) struct Manifest {
    pyproject: Value,
    /// `setup.py` and `setup.cfg`, which are searched and never run.
    setup: String,
    has_setup_script: bool,
    /// Each requirements file, with its purpose where its name gives one.
    files: Vec<(String, Option<String>)>,
    tox: String,
}

/// The parts of a manifest that its tests need.
pub(super) struct Wanted {
    pub(super) extras: Vec<String>,
    pub(super) groups: Vec<String>,
    pub(super) files: Vec<String>,
}

impl Manifest {
    pub(super) fn read(site: &Site<'_>) -> Self {
        let text = |file| site.text(file).unwrap_or_default();
        let files = site.files().filter_map(|file| {
            let purpose = REQUIREMENTS_FILE
                .captures(file)?
                .iter()
                .skip(1)
                .flatten()
                .next();
            Some((file.to_owned(), purpose.map(|it| it.as_str().to_owned())))
        });
        Self {
            pyproject: Value::Table(text("pyproject.toml").parse().unwrap_or_default()),
            setup: text("setup.py") + "\n" + &text("setup.cfg"),
            has_setup_script: site.has("setup.py"),
            files: files.collect(),
            tox: text("tox.ini"),
        }
    }

    /// The value at a dotted path of `pyproject.toml`.
    pub(super) fn get(&self, path: &str) -> Option<&Value> {
        path.split('.').try_fold(&self.pyproject, Value::get)
    }

    fn keys(&self, path: &str) -> impl Iterator<Item = &str> {
        let table = self.get(path).and_then(Value::as_table);
        table.into_iter().flatten().map(|(key, _)| key.as_str())
    }

    fn list(&self, path: &str) -> impl Iterator<Item = &Value> {
        self.get(path)
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
    }

    pub(super) fn name(&self) -> Option<String> {
        let declared = ["project.name", "tool.poetry.name"]
            .into_iter()
            .find_map(|path| self.get(path)?.as_str());
        declared
            .or_else(|| Some(SETUP_NAME.captures(&self.setup)?.get(1)?.as_str()))
            .map(canonical_name)
    }

    /// An application may list its dependencies without being a package itself.
    pub(super) fn is_installable(&self) -> bool {
        self.has_setup_script
            || self.get("build-system").is_some()
            || self.get("tool.setuptools").is_some()
    }

    pub(super) fn uses_poetry(&self) -> bool {
        self.keys("tool.poetry")
            .any(|key| ["dependencies", "group", "package-mode"].contains(&key))
    }

    /// `with_analysers` is for locked projects, where no further package can upset the resolution.
    pub(super) fn wanted(&self, with_analysers: bool) -> Wanted {
        let in_setup = SETUP_EXTRA
            .captures_iter(&self.setup)
            .filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str()));
        let extras: BTreeSet<_> = self
            .keys("project.optional-dependencies")
            .chain(self.keys("tool.poetry.extras"))
            .chain(in_setup.filter(|_| self.get("project").is_none()))
            .collect();
        let groups: BTreeSet<_> = self
            .keys("dependency-groups")
            .chain(self.keys("tool.poetry.group"))
            .collect();
        let purposes = self.files.iter().filter_map(|(_, it)| it.as_deref());
        let mut named = purposes.chain(extras.union(&groups).copied());
        let mut names = match named.any(|name| FOR_TESTS.contains(&name)) {
            true => FOR_TESTS.to_vec(),
            false => FOR_DEVELOPMENT.to_vec(),
        };
        names.extend(FOR_ANALYSERS.into_iter().filter(|_| with_analysers));
        let among = |offered: &BTreeSet<&str>| {
            let found = names.iter().filter(|name| offered.contains(*name));
            found.map(ToString::to_string).collect()
        };
        let files = self.files.iter().filter(|(_, purpose)| {
            let purpose = purpose.as_deref();
            purpose.is_none_or(|purpose| purpose == "base" || names.contains(&purpose))
        });
        Wanted {
            extras: among(&extras),
            groups: among(&groups),
            files: files.map(|(file, _)| file.clone()).collect(),
        }
    }

    /// The arguments with which `pip install` gets the package and all of `wanted` but its files.
    pub(super) fn requirements(&self, wanted: &Wanted) -> Vec<String> {
        let mut requirements = Vec::new();
        if self.is_installable() {
            requirements.push(format!(".[{}]", wanted.extras.join(",")).replace("[]", ""));
        }
        requirements.extend(self.listed(wanted, !self.is_installable()));
        if wanted.extras.is_empty() && wanted.groups.is_empty() {
            requirements.extend(self.tox_dependencies());
        }
        requirements
    }

    /// The names of what the package and its tests need on every platform.
    pub(super) fn declared(&self, site: &Site<'_>) -> BTreeSet<String> {
        let wanted = self.wanted(false);
        let mut lines = self.listed(&wanted, true);
        for text in wanted.files.iter().filter_map(|file| site.text(file)) {
            lines.extend(text.lines().map(str::to_owned));
        }
        let poetry = self
            .get("tool.poetry.dependencies")
            .and_then(Value::as_table);
        let plain = poetry
            .into_iter()
            .flatten()
            .filter(|(name, it)| *name != "python" && it.is_str());
        lines.extend(plain.map(|(name, _)| name.clone()));
        let own = self.name();
        lines
            .iter()
            .filter_map(|line| Some(canonical_name(&PLAIN_REQUIREMENT.captures(line.trim())?[1])))
            .filter(|name| Some(name) != own.as_ref())
            .collect()
    }

    /// The requirements of the wanted groups, and by choice those of the project and its wanted extras.
    fn listed(&self, wanted: &Wanted, with_the_projects: bool) -> Vec<String> {
        let (mut lists, mut requirements) = (Vec::new(), Vec::new());
        if with_the_projects {
            lists.push("project.dependencies".to_owned());
            let extras = wanted.extras.iter();
            lists.extend(extras.map(|extra| format!("project.optional-dependencies.{extra}")));
        }
        let groups = wanted.groups.iter();
        lists.extend(groups.map(|group| format!("dependency-groups.{group}")));
        let mut seen = BTreeSet::new();
        while let Some(list) = lists.pop() {
            for entry in self.list(&list).filter(|_| !seen.contains(&list)) {
                requirements.extend(entry.as_str().map(str::to_owned));
                let included = entry.get("include-group").and_then(Value::as_str);
                lists.extend(included.map(|group| format!("dependency-groups.{group}")));
            }
            seen.insert(list);
        }
        requirements
    }

    /// Those that hold for every environment, and use none of tox's substitutions.
    fn tox_dependencies(&self) -> Vec<String> {
        let found = TOX_DEPENDENCIES.captures(&self.tox);
        let lines = found.iter().flat_map(|found| found[1].lines());
        lines
            .filter_map(|line| Some(line.split('#').next()?.trim()))
            .filter(|line| line.starts_with(char::is_alphanumeric) && !line.contains([':', '{']))
            .map(str::to_owned)
            .collect()
    }
}
