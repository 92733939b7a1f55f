//! npm, pnpm and yarn: which one a project uses, and how each installs.

use std::path::Path;

use darner_domain::{Result, pattern};
use darner_sandbox::Shell;

use super::manifest::Manifest;
use super::workspace::Workspace;
use crate::adapter::cannot_start;
use crate::site::Site;
use crate::words::quoted;

/// Folders of the store: the repository's `node_modules` folders, and pnpm or yarn itself.
pub(super) const MODULES: &str = "modules";
pub(super) const PROGRAMS: &str = "manager/node_modules/.bin";

pattern!(PINNED = r"^(npm|pnpm|yarn)@(\d+\.\d+\.\d+(?:-[\w.]+)?)");
pattern!(PNPM_FORMAT = r"lockfileVersion: '?(\d+)");

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Npm,
    Pnpm,
    YarnClassic,
    YarnBerry,
}

pub(super) struct Manager {
    pub(super) kind: Kind,
    version: String,
    /// The lock file's name and text.
    pub(super) lock: Option<(&'static str, String)>,
}

impl Manager {
    /// `site` is the root of the workspace.
    pub(super) fn of(site: &Site<'_>) -> Self {
        let manifest = Manifest::read(site, site.package).unwrap_or_default();
        let pinned = manifest
            .text("packageManager")
            .and_then(|field| PINNED.captures(field));
        let name = match &pinned {
            Some(found) => &found[1],
            None if site.has("pnpm-lock.yaml") || site.has("pnpm-workspace.yaml") => "pnpm",
            None if site.has("yarn.lock") => "yarn",
            None => "npm",
        };
        let files: &[_] = match name {
            "pnpm" => &["pnpm-lock.yaml"],
            "yarn" => &["yarn.lock"],
            _ => &["npm-shrinkwrap.json", "package-lock.json"],
        };
        let lock = files
            .iter()
            .find_map(|file| Some((*file, site.text(file)?)));
        let locked = lock.as_ref().map_or("", |(_, text)| text);
        let format = PNPM_FORMAT.captures(locked);
        let version = match (&pinned, name, format.as_ref().map(|found| &found[1])) {
            (Some(found), ..) => &found[2],
            (_, "pnpm", Some("5")) => "7",
            (_, "pnpm", Some("6")) => "8",
            (_, "pnpm", _) => "10",
            _ if locked.contains("\n__metadata:") => "4",
            _ => "1",
        };
        let kind = match name {
            "npm" => Kind::Npm,
            "pnpm" => Kind::Pnpm,
            _ if version.starts_with('1') => Kind::YarnClassic,
            _ => Kind::YarnBerry,
        };
        Self {
            kind,
            version: version.to_owned(),
            lock,
        }
    }

    pub(super) fn name(&self) -> &'static str {
        match self.kind {
            Kind::Npm => "npm",
            Kind::Pnpm => "pnpm",
            Kind::YarnClassic | Kind::YarnBerry => "yarn",
        }
    }

    /// The package that holds the manager itself. npm comes with node.
    fn package(&self) -> Option<String> {
        let name = match self.kind {
            Kind::Npm => return None,
            Kind::YarnBerry => "@yarnpkg/cli-dist",
            Kind::Pnpm | Kind::YarnClassic => self.name(),
        };
        Some(format!("{name}@{}", self.version))
    }

    /// Installs without scripts, since those of a broken project may fail; then runs them.
    fn install_and_rebuild(&self) -> (&'static str, &'static str) {
        match (self.kind, self.lock.is_some()) {
            (Kind::Npm, true) => ("npm ci --include=dev --ignore-scripts", "npm rebuild"),
            (Kind::Npm, false) => (
                "npm install --include=dev --ignore-scripts || npm install --include=dev --ignore-scripts --legacy-peer-deps",
                "npm rebuild",
            ),
            (Kind::Pnpm, _) => ("pnpm install --ignore-scripts", "pnpm rebuild --recursive"),
            (Kind::YarnClassic, _) => (
                "yarn install --frozen-lockfile --ignore-scripts --ignore-engines",
                "npm rebuild",
            ),
            (Kind::YarnBerry, true) => (
                "YARN_ENABLE_SCRIPTS=false yarn install --immutable",
                "yarn rebuild",
            ),
            (Kind::YarnBerry, false) => (
                "YARN_ENABLE_SCRIPTS=false yarn install --no-immutable",
                "yarn rebuild",
            ),
        }
    }
}

pub(super) fn install(workspace: &Workspace, shell: &Shell<'_>, store: &Path) -> Result<()> {
    let (manager, root) = (&workspace.manager, workspace.root());
    let in_store = |path: &str| quoted(&store.join(path).display().to_string());
    let run = |line: &str| {
        let line = format!("PATH={}:$PATH && {{ {line}; }}", in_store(PROGRAMS));
        let command = root
            .command(shell, &line)
            // Plug'n'Play needs yarn to start every program.
            .env("YARN_NODE_LINKER", "node-modules")
            .env("npm_config_audit", "false")
            .env("npm_config_fund", "false");
        shell.run(command)
    };
    let require = |line: &str| match run(line)? {
        finished if finished.succeeded() => Ok(()),
        finished => Err(cannot_start(
            format!("`{line}` failed:\n{}", finished.last_words()),
            format!(
                "Check that `{} install` works in the checkout; Darner uses what it installs.",
                manager.name()
            ),
        )),
    };
    if let Some(package) = manager.package() {
        require(&format!(
            "npm install --prefix {} {package}",
            in_store("manager")
        ))?;
    }
    let (install, rebuild) = manager.install_and_rebuild();
    require(install)?;
    let patches = root
        .manifest
        .uses("patch-package")
        .then_some("patch-package");
    for line in patches.into_iter().chain([rebuild]) {
        if !run(line)?.succeeded() {
            shell.note(&format!("`{line}` failed, so some packages may not work."));
        }
    }
    let copies = workspace.members.iter().map(|member| {
        let from = shell.root().join(&member.folder).join("node_modules");
        let from = quoted(&from.display().to_string());
        let to = in_store(&format!("{MODULES}/{}", member.folder));
        format!("{{ [ ! -d {from} ] || {{ mkdir -p {to} && cp -RPp {from} {to}; }}; }}")
    });
    copies.into_iter().try_for_each(|line| require(&line))
}
