//! Keeps a build of one tree from standing in for another.
//!
//! Cargo decides by dates, and only of the files that it knows to be inputs. That misses what a
//! build script or a macro reads without saying so, and everything once a clock is set back.

use std::collections::BTreeMap;

use darner_domain::{Result, content_id};
use darner_sandbox::{Command, Shell};

use super::members::Members;
use crate::adapter::cannot_start;

const REFRESH: &str = include_str!("refresh.sh");

/// Where cargo builds.
pub(super) fn target_folder(shell: &Shell<'_>) -> String {
    shell.folder().join("target").display().to_string()
}

pub(super) fn forget_other_trees(shell: &Shell<'_>, members: &Members) -> Result<()> {
    let finished = shell.run(Command::new([
        "sh".to_owned(),
        shell.provide("cargo/refresh.sh", REFRESH)?,
        target_folder(shell),
        shell.provide("cargo/digests", digests(shell, members)?)?,
    ]))?;
    match finished.succeeded() {
        true => Ok(()),
        false => Err(cannot_start(
            format!("An earlier build is in the way: {}", finished.last_words()),
            "Check that the disk has room.",
        )),
    }
}

/// The lines that `refresh.sh` reads.
fn digests(shell: &Shell<'_>, members: &Members) -> Result<String> {
    let folder = shell.folder();
    let versions = shell.tree().versions()?;
    let mut inputs = Vec::new();
    let mut own_sources: BTreeMap<&str, Vec<&String>> = BTreeMap::new();
    for (path, version) in &versions {
        let file = shell.root().join(path);
        if file.starts_with(&folder) {
            inputs.push(path);
            match members.source_holder(&file) {
                Some(member) => own_sources.entry(member).or_default().push(version),
                None => inputs.push(version),
            }
        }
    }
    let mut sources: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for member in members.names() {
        let digest = content_id(own_sources.get(member).into_iter().flatten());
        for user in members.with_users([member].into()) {
            sources.entry(user).or_default().push(digest.clone());
        }
    }
    let inputs = content_id(inputs);
    let line = |(member, digests)| format!("{member} {inputs} {}\n", content_id(digests));
    Ok(sources.into_iter().map(line).collect())
}
