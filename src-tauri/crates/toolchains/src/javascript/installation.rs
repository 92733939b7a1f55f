//! Finds node, and the `node_modules` folders with which a project's tests run.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use darner_domain::{Result, content_id};
use darner_sandbox::{Installed, Needs, host};

use super::manager::{MODULES, PROGRAMS};
use super::manifest::Manifest;
use super::workspace::Workspace;
use crate::adapter::cannot_start;
use crate::site::Site;

/// Folders of `node_modules` to which tools write while they run.
const SCRATCH: [&str; 6] = [
    ".cache",
    ".tmp",
    ".vite",
    ".vite-temp",
    ".vitest",
    ".vitest-cache",
];
const VERSIONED: [&str; 10] = [
    "jest",
    "vitest",
    "mocha",
    "tape",
    "tap",
    "ava",
    "typescript",
    "eslint",
    "oxlint",
    "@biomejs/biome",
];

pub(super) struct Node {
    program: PathBuf,
    version: String,
}

impl Node {
    /// The first on the user's PATH, past any version manager's shim.
    pub(super) fn find(site: &Site<'_>) -> Result<Self> {
        let program = host::programs("node")
            .into_iter()
            .find(|program| !site.holds(program));
        let question = ["-p", "process.execPath + '\\n' + process.version"];
        let answer = program.and_then(|program| host::ask(&program, &question, &site.folder()));
        let found = answer.as_deref().and_then(|answer| answer.split_once('\n'));
        let (program, version) = found.ok_or_else(|| {
            cannot_start(
                "This is a JavaScript project, but node is not on PATH.",
                "Install Node.js.",
            )
        })?;
        Ok(Self {
            program: program.into(),
            version: version.to_owned(),
        })
    }
}

#[derive(Default)]
pub(super) struct Modules {
    folders: Vec<Installed>,
    /// Set when they come from `darner prepare`.
    store: Option<PathBuf>,
}

impl Modules {
    /// The user's own, unless they lack something and `darner prepare` has run.
    pub(super) fn find(site: &Site<'_>, workspace: &Workspace) -> Self {
        if site.preparing {
            return Self::default();
        }
        let mut modules = Self::under(site.root, site, workspace);
        if let Some(store) = site
            .prepared
            .filter(|_| modules.is_empty() || !modules.lacking(workspace).is_empty())
        {
            modules = Self::under(&store.join(MODULES), site, workspace);
            modules.store = Some(store.to_owned());
        }
        for folder in &mut modules.folders {
            let names = host::names_in(&folder.from).into_iter();
            let packages = names.filter(|name| !SCRATCH.contains(&name.as_str()));
            let packages = packages.map(|name| folder.from.join(name));
            // A link leads to a member of the workspace, or to a folder that is stamped itself.
            folder.stamp = content_id(packages.map(|path| match path.read_link() {
                Ok(target) => target.display().to_string(),
                Err(_) => host::stamp(&path),
            }));
        }
        modules
    }

    fn under(top: &Path, site: &Site<'_>, workspace: &Workspace) -> Self {
        let members = workspace
            .members
            .iter()
            .map(|member| member.folder.as_str());
        let folders: BTreeSet<_> = members.chain(site.upwards()).collect();
        let found = folders.into_iter().filter_map(|folder| {
            let at = format!("{folder}node_modules");
            let from = top.join(&at);
            // A committed link is the repository's word, and could name any folder of the user's.
            let is_committed = site.paths.binary_search(&at).is_ok();
            (from.is_dir() && !is_committed).then(|| Installed {
                at,
                from,
                scratch: SCRATCH.into(),
                ..Installed::default()
            })
        });
        Self {
            folders: found.collect(),
            store: None,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.folders.is_empty()
    }

    /// Where node finds `path` from the repository's `folder`. A link may lead nowhere out here.
    fn resolve(&self, folder: &str, path: &str) -> Option<PathBuf> {
        let visible = self
            .folders
            .iter()
            .rev()
            .filter(|modules| folder.starts_with(modules.at.trim_end_matches("node_modules")));
        visible
            .map(|modules| modules.from.join(path))
            .find(|path| path.symlink_metadata().is_ok())
    }

    pub(super) fn has_program(&self, folder: &str, name: &str) -> bool {
        self.resolve(folder, &format!(".bin/{name}")).is_some()
    }

    pub(super) fn version(&self, folder: &str, package: &str) -> Option<String> {
        let text = fs::read_to_string(self.resolve(folder, package)?.join("package.json")).ok()?;
        Manifest::parse(&text)?.text("version").map(str::to_owned)
    }

    /// Declared dependencies that are not installed.
    pub(super) fn lacking<'a>(&self, workspace: &'a Workspace) -> BTreeSet<&'a str> {
        let lacking = workspace.members.iter().flat_map(|member| {
            member
                .manifest
                .dependencies()
                .filter(|name| self.resolve(&member.folder, name).is_none())
        });
        lacking.collect()
    }

    pub(super) fn tools(&self, node: &Node, folder: &str) -> BTreeMap<String, String> {
        let versions = VERSIONED
            .iter()
            .filter_map(|name| Some(((*name).to_owned(), self.version(folder, name)?)));
        let stamps = content_id(self.folders.iter().map(|modules| &modules.stamp));
        versions
            .chain([
                ("Node.js".to_owned(), node.version.clone()),
                ("set of npm packages".to_owned(), stamps),
            ])
            .collect()
    }

    pub(super) fn needs(&self, site: &Site<'_>, node: &Node, manager: &str) -> Needs {
        let mut needs = Needs {
            installed: self.folders.clone(),
            ..Needs::default()
        };
        if let Some(store) = &self.store {
            needs.read.insert(store.join("manager"));
            needs.path.push(store.join(PROGRAMS));
        }
        let managers = ["npm", manager].into_iter().filter_map(host::program);
        for program in std::iter::once(node.program.clone())
            .chain(managers)
            .filter(|program| !site.holds(program))
        {
            needs.read.extend(host::installation(&program));
            needs.path.extend(program.parent().map(Into::into));
        }
        // Where corepack keeps the pnpm and yarn that its shims start.
        let corepack = host::folder("COREPACK_HOME", ".cache/node/corepack");
        needs.set("COREPACK_HOME", corepack.display().to_string());
        if site.preparing {
            let settings = host::home().join(".npmrc");
            let text = fs::read_to_string(&settings).unwrap_or_default();
            needs.masked.insert(settings, without_credentials(&text));
            // Package managers then ask no questions.
            needs.set("CI", "true");
        } else {
            needs.read.insert(corepack);
            needs.inherit(&["NODE_ENV", "NODE_OPTIONS"]);
        }
        // Its cache goes by dates, and may come in with the user's node_modules.
        needs.set("BABEL_DISABLE_CACHE", "1");
        needs.set("npm_config_update_notifier", "false");
        needs
    }
}

/// Only the lines of an `.npmrc` that say how to reach a registry or node's headers.
fn without_credentials(npmrc: &str) -> String {
    let is_kept = |line: &&str| {
        line.split_once('=').is_some_and(|(key, value)| {
            let key = key.trim();
            (key.ends_with(":registry")
                || [
                    "registry",
                    "proxy",
                    "https-proxy",
                    "noproxy",
                    "cafile",
                    "nodedir",
                    "legacy-peer-deps",
                ]
                .contains(&key))
                && !value.contains(['@', '$'])
                && !darner_redact::holds_secret(value)
        })
    };
    npmrc
        .lines()
        .filter(is_kept)
        .flat_map(|line| [line, "\n"])
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_npmrc_keeps_its_registries_and_loses_its_credentials() {
        let npmrc = "@shop:registry=https://npm.example.com/\n\
            //npm.example.com/:_authToken=abc\n\
            _auth=abc\n\
            registry=https://me:abc@example.com/\n";
        assert_eq!(
            without_credentials(npmrc),
            "@shop:registry=https://npm.example.com/\n"
        );
    }
}
