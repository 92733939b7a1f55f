//! Compares the installed versions of direct dependencies with the lock file.

use std::collections::BTreeSet;

use darner_domain::Mention;
use serde_json::Value;

use super::installation::Modules;
use super::manager::Kind;
use super::workspace::Workspace;

const MOST_NAMED: usize = 5;

pub(super) fn notes(workspace: &Workspace, modules: &Modules) -> Vec<String> {
    let mut notes = Vec::new();
    let lacking = modules.lacking(workspace);
    if !lacking.is_empty() {
        notes.push(format!(
            "Not installed: {}. {prepare} fetches the dependencies.",
            listed(lacking),
            prepare = Mention::Prepare
        ));
    }
    let Some((file, text)) = &workspace.manager.lock else {
        return notes;
    };
    let locked = match workspace.manager.kind {
        Kind::Npm => npm(text),
        Kind::Pnpm => pnpm(text),
        Kind::YarnClassic | Kind::YarnBerry => yarn(text),
    };
    let is_member = |name: &str| {
        workspace
            .members
            .iter()
            .any(|member| member.manifest.text("name") == Some(name))
    };
    let mut differing = BTreeSet::new();
    for member in &workspace.members {
        for name in member
            .manifest
            .dependencies()
            .filter(|name| !is_member(name))
        {
            let mut versions = locked
                .iter()
                .filter(|(package, _)| package == name)
                .peekable();
            if let Some(installed) = modules.version(&member.folder, name)
                && versions.peek().is_some()
                && versions.all(|(_, version)| *version != installed)
            {
                differing.insert(format!("{name} {installed}"));
            }
        }
    }
    if !differing.is_empty() {
        notes.push(format!(
            "Installed versions differ from {file}: {}.",
            listed(differing.iter().map(String::as_str).collect())
        ));
    }
    notes
}

fn listed(names: BTreeSet<&str>) -> String {
    let shown: Vec<_> = names.iter().take(MOST_NAMED).copied().collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

fn npm(lock: &str) -> Vec<(String, String)> {
    let lock: Value = serde_json::from_str(lock).unwrap_or_default();
    let packages = lock["packages"]
        .as_object()
        .or(lock["dependencies"].as_object());
    let versions = packages
        .into_iter()
        .flatten()
        .filter_map(|(path, package)| {
            let name = path.rsplit("node_modules/").next()?;
            Some((name.to_owned(), package["version"].as_str()?.to_owned()))
        });
    versions.collect()
}

/// Keys such as `'@scope/name@1.0.0(peer@2.0.0)':` or `/name/1.0.0:`.
fn pnpm(lock: &str) -> Vec<(String, String)> {
    darner_domain::pattern!(KEY = r"(?m)^  '?/?((?:@[^/\s]+/)?[^@/\s]+)[@/](\d[^(_':\s]*)");
    KEY.captures_iter(lock)
        .map(|found| (found[1].to_owned(), found[2].to_owned()))
        .collect()
}

fn yarn(lock: &str) -> Vec<(String, String)> {
    darner_domain::pattern!(ENTRY = r#"(?m)^"?(@?[^@\s"]+)@.*\n  version:? "?([^"\s]+)"#);
    ENTRY
        .captures_iter(lock)
        .map(|found| (found[1].to_owned(), found[2].to_owned()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_of_lock_file_gives_names_and_versions() {
        let expected = [("@a/b".to_owned(), "1.2.3".to_owned())];
        assert_eq!(
            npm(r#"{"packages": {"x/node_modules/@a/b": {"version": "1.2.3"}}}"#),
            expected
        );
        assert_eq!(
            npm(r#"{"dependencies": {"@a/b": {"version": "1.2.3"}}}"#),
            expected
        );
        assert_eq!(pnpm("packages:\n  '@a/b@1.2.3(c@2.0.0)':\n"), expected);
        assert_eq!(pnpm("packages:\n  /@a/b/1.2.3_c@2.0.0:\n"), expected);
        assert_eq!(yarn("\"@a/b@^1.0.0\":\n  version \"1.2.3\"\n"), expected);
        assert_eq!(yarn("\"@a/b@npm:^1.0.0\":\n  version: 1.2.3\n"), expected);
    }
}
