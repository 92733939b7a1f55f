//! The packages that are installed together, and which of them use which.

use darner_domain::SourceTree;
use globset::GlobBuilder;

use super::manager::Manager;
use super::manifest::Manifest;
use super::member::Member;
use crate::site::Site;

pub(super) struct Workspace {
    pub(super) manager: Manager,
    /// Sorted by folder, so the root is first.
    pub(super) members: Vec<Member>,
}

impl Workspace {
    /// The workspace that holds the package, or else the package alone.
    pub(super) fn around(site: &Site<'_>) -> Self {
        let folders = site
            .upwards()
            .map(|root| member_folders(site, root))
            .find(|folders| folders.len() > 1 && folders.contains(&site.package))
            .unwrap_or_else(|| vec![site.package]);
        let manager = Manager::of(&Site {
            package: folders[0],
            ..*site
        });
        let members = folders.iter().map(|&package| {
            let own = Site {
                package,
                command: site.command.filter(|_| package == site.package),
                ..*site
            };
            let manifest = Manifest::read(site, package).unwrap_or_default();
            Member::read(&own, manifest, manager.name(), folders.len() == 1)
        });
        Self {
            members: members.collect(),
            manager,
        }
    }

    pub(super) fn root(&self) -> &Member {
        &self.members[0]
    }

    /// The innermost member that holds a path of the repository.
    pub(super) fn holder(&self, path: &str) -> Option<&Member> {
        self.members
            .iter()
            .rfind(|member| path.starts_with(&member.folder))
    }

    /// The members whose output `users` need, each after those that it needs itself.
    pub(super) fn to_build<'a>(&'a self, users: &[&'a Member]) -> Vec<&'a Member> {
        let (mut seen, mut order) = (Vec::new(), Vec::new());
        for user in users {
            // The root's runner may run the tests of every member.
            let is_everyones = user.folder == self.root().folder && !user.plan.steps.is_empty();
            for member in &self.members {
                let is_used = match is_everyones {
                    true => self.members.iter().any(|other| uses(other, member)),
                    false => uses(user, member),
                };
                if is_used
                    || member.tests_need_build && (is_everyones || member.folder == user.folder)
                {
                    self.visit(member, &mut seen, &mut order);
                }
            }
        }
        order
    }

    fn visit<'a>(
        &'a self,
        member: &'a Member,
        seen: &mut Vec<&'a str>,
        order: &mut Vec<&'a Member>,
    ) {
        if seen.contains(&member.folder.as_str()) {
            return;
        }
        seen.push(&member.folder);
        for needed in self.members.iter().filter(|other| uses(member, other)) {
            self.visit(needed, seen, order);
        }
        order.push(member);
    }

    /// The folders of the members that hold `changed` or depend on one that does, and the root's.
    /// `None` when a change lies outside the inner members, since any of them may read it.
    pub(super) fn affected(&self, changed: &[String]) -> Option<Vec<String>> {
        let root = self.root();
        let holders = changed.iter().map(|path| {
            self.holder(path)
                .filter(|member| member.folder != root.folder)
        });
        let mut affected: Vec<_> = holders.collect::<Option<_>>()?;
        while let Some(next) = self.members.iter().find(|member| {
            affected.iter().all(|known| known.folder != member.folder)
                && affected
                    .iter()
                    .any(|known| uses(member, known) || uses(root, known))
        }) {
            affected.push(next);
        }
        let mut folders: Vec<_> = affected
            .iter()
            .chain([&root])
            .map(|member| member.folder.clone())
            .collect();
        folders.sort();
        folders.dedup();
        Some(folders)
    }
}

fn uses(user: &Member, used: &Member) -> bool {
    used.manifest
        .text("name")
        .is_some_and(|name| user.manifest.uses(name))
}

/// `root` and the folders that it names as its workspaces.
fn member_folders<'a>(site: &Site<'a>, root: &'a str) -> Vec<&'a str> {
    let manifest = Manifest::read(site, root).unwrap_or_default();
    let pnpm = site
        .tree
        .text(&format!("{root}pnpm-workspace.yaml"))
        .unwrap_or_default();
    let patterns = [manifest.workspaces(), pnpm_packages(&pnpm)].concat();
    let matchers = |excluding: bool| {
        let chosen = patterns
            .iter()
            .filter(|pattern| pattern.starts_with('!') == excluding);
        let globs = chosen.filter_map(|pattern| {
            let pattern = pattern
                .trim_start_matches('!')
                .trim_start_matches("./")
                .trim_end_matches('/');
            GlobBuilder::new(&format!("{pattern}/package.json"))
                .literal_separator(true)
                .build()
                .ok()
        });
        globs.map(|glob| glob.compile_matcher()).collect::<Vec<_>>()
    };
    let (included, excluded) = (matchers(false), matchers(true));
    let members = site.paths.iter().filter_map(|path| {
        let (folder, inner) = (path.strip_suffix("package.json")?, path.strip_prefix(root)?);
        let is_member = included.iter().any(|glob| glob.is_match(inner))
            && !excluded.iter().any(|glob| glob.is_match(inner))
            && !inner.contains("node_modules/");
        is_member.then_some(folder)
    });
    let mut folders: Vec<_> = members.chain([root]).collect();
    folders.sort_unstable();
    folders.dedup();
    folders
}

/// The list under `packages:`, in block or flow style.
fn pnpm_packages(yaml: &str) -> Vec<&str> {
    let mut lines = yaml
        .lines()
        .skip_while(|line| !line.starts_with("packages:"));
    let first = lines.next().and_then(|line| line.strip_prefix("packages:"));
    let rest = lines.take_while(|line| !line.starts_with(char::is_alphabetic));
    first
        .into_iter()
        .chain(rest)
        .filter_map(|line| line.split('#').next())
        .flat_map(|line| line.trim_start().trim_start_matches("- ").split(','))
        .map(|item| item.trim_matches([' ', '\r', '[', ']', '"', '\'']))
        .filter(|item| !item.is_empty())
        .collect()
}
