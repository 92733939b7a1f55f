//! Answers an agent's requests for permission.

use std::path::{Component, Path, PathBuf};

use agent_client_protocol::v1::schema::{ToolCallContent, ToolCallUpdateFields, ToolKind};
use serde_json::Value;

/// Git and the agents take commands and servers to start from these.
const SETTINGS: [&str; 7] = [
    ".git",
    ".claude",
    ".codex",
    ".gemini",
    ".agents",
    ".mcp.json",
    ".env",
];

#[derive(Clone)]
pub(crate) enum Policy {
    Nothing,
    /// Reading and editing files in this folder, whose path has no symbolic link.
    EditsIn(PathBuf),
}

/// Whether a file at this relative path could make an agent run something outside the sandbox.
pub fn steers_an_agent(path: &Path) -> bool {
    path.iter()
        .any(|part| SETTINGS.iter().any(|it| part.eq_ignore_ascii_case(it)))
}

impl Policy {
    /// What is not known to stay in the folder is refused.
    pub(super) fn allows(&self, call: &ToolCallUpdateFields) -> bool {
        use ToolKind::{Delete, Edit, Move, Read, Search};
        let Self::EditsIn(folder) = self else {
            return false;
        };
        let edited = call.content.iter().flatten().filter_map(|it| match it {
            ToolCallContent::Diff(diff) => Some(&diff.path),
            _ => None,
        });
        let paths = Vec::from_iter(
            call.locations
                .iter()
                .flatten()
                .map(|it| &it.path)
                .chain(edited),
        );
        matches!(call.kind, Some(Read | Search | Edit | Delete | Move))
            && !paths.is_empty()
            && paths.iter().all(|it| is_within(folder, &folder.join(it)))
    }
}

/// The command that `call` would run, if it is one.
pub(super) fn command_of(call: &ToolCallUpdateFields) -> Option<String> {
    call.kind.filter(|it| *it == ToolKind::Execute)?;
    match call.raw_input.as_ref().map(|it| &it["command"]) {
        Some(Value::String(line)) => Some(line.clone()),
        _ => call.title.clone(),
    }
}

fn is_within(folder: &Path, path: &Path) -> bool {
    // The file may be new, so links are resolved in the part that exists.
    let resolved = path
        .ancestors()
        .find(|it| it.symlink_metadata().is_ok())
        .and_then(|existing| {
            Some(
                existing
                    .canonicalize()
                    .ok()?
                    .join(path.strip_prefix(existing).ok()?),
            )
        });
    let inner = resolved
        .as_ref()
        .and_then(|it| it.strip_prefix(folder).ok());
    inner.is_some_and(|it| {
        !steers_an_agent(it) && it.components().all(|it| it != Component::ParentDir)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_files_in_the_copy_may_be_read_and_edited() {
        let outer = tempfile::tempdir().unwrap();
        let copy = outer.path().canonicalize().unwrap().join("copy");
        std::fs::create_dir_all(copy.join("src")).unwrap();
        std::os::unix::fs::symlink(outer.path(), copy.join("out")).unwrap();
        std::os::unix::fs::symlink(outer.path().join("new"), copy.join("dangling")).unwrap();
        let call = |kind: &str, paths: &[&str]| {
            let locations = Vec::from_iter(paths.iter().map(|it| json!({"path": copy.join(it)})));
            serde_json::from_value(json!({"kind": kind, "locations": locations})).unwrap()
        };
        let policy = Policy::EditsIn(copy.clone());
        assert!(
            policy.allows(&call("edit", &["src/new/a.py"]))
                && policy.allows(&call("read", &["src"]))
        );
        assert!(!Policy::Nothing.allows(&call("read", &["src"])));
        for (kind, paths) in [
            ("edit", &["../a.py"][..]),
            ("edit", &["missing/../../a.py"]),
            ("edit", &["out/a.py"]),
            ("edit", &["dangling"]),
            ("edit", &[".git/config"]),
            ("edit", &["src/.claude/settings.json"]),
            ("move", &["src", "../src"]),
            ("edit", &[]),
            ("execute", &["src"]),
            ("fetch", &["src"]),
            ("other", &["src"]),
        ] {
            assert!(!policy.allows(&call(kind, paths)), "{kind} {paths:?}");
        }
    }
}
