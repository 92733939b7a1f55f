//! Which hooks git would run, and which files of the working tree they are.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use darner_domain::{IoContext, Result};

use crate::Checkout;
use crate::hooks::is_executable;

/// As in Linux. It ends a loop of links.
const MOST_LINKS: usize = 40;

/// Those that making a commit and moving a branch can start.
const OF_A_COMMIT: [&str; 6] = [
    "pre-commit",
    "prepare-commit-msg",
    "commit-msg",
    "post-commit",
    "post-index-change",
    "reference-transaction",
];

/// Paths are relative to the root of the working tree.
#[derive(Debug, Default)]
pub struct InstalledHooks {
    /// The folder that holds them, if it lies in the working tree.
    pub folder: Option<String>,
    /// Every path on the way to a hook, links included. It need not exist yet.
    pub paths: BTreeSet<String>,
    /// The name and the text of each hook that would run.
    pub scripts: Vec<(String, String)>,
}

impl Checkout {
    /// The hooks of a commit, and with `pushes` also that of a push.
    pub fn installed_hooks(&self, pushes: bool) -> Result<InstalledHooks> {
        // `--git-path` can resolve links, and a patch can change a link.
        let configured = self.git().args(["config", "--path", "core.hooksPath"]);
        let folder = match configured.line() {
            Ok(folder) => self.root().join(folder),
            Err(_) => self.common_folder()?.join("hooks"),
        };
        let inside = |path: &Path| Some(path.strip_prefix(self.root()).ok()?.to_str()?.to_owned());
        let mut hooks = InstalledHooks {
            folder: inside(&resolve(&folder, &mut Vec::new())).filter(|it| !it.is_empty()),
            ..InstalledHooks::default()
        };
        for name in OF_A_COMMIT.into_iter().chain(pushes.then_some("pre-push")) {
            let mut visited = Vec::new();
            let file = resolve(&folder.join(name), &mut visited);
            hooks
                .paths
                .extend(visited.iter().filter_map(|it| inside(it)));
            if is_executable(&file) {
                let bytes = fs::read(&file).at(&file)?;
                let text = String::from_utf8_lossy(&bytes).into_owned();
                hooks.scripts.push((name.to_owned(), text));
            }
        }
        Ok(hooks)
    }
}

/// Follows links as the system does, and notes each path on the way. The end may be missing.
fn resolve(path: &Path, visited: &mut Vec<PathBuf>) -> PathBuf {
    let (mut resolved, mut rest, mut links) = (PathBuf::new(), path.to_owned(), 0);
    loop {
        let mut components = rest.components();
        let Some(first) = components.next() else {
            return resolved;
        };
        let mut next = components.as_path().to_owned();
        match first {
            Component::CurDir => {}
            Component::ParentDir => {
                resolved.pop();
            }
            name => {
                resolved.push(name);
                visited.push(resolved.clone());
                if let Some(target) = fs::read_link(&resolved).ok().filter(|_| links < MOST_LINKS) {
                    resolved.pop();
                    next = target.join(next);
                    links += 1;
                }
            }
        }
        rest = next;
    }
}
