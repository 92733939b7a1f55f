//! Queues a check for each new commit, branch or saved state of a checkout.

use std::collections::BTreeSet;

use darner_domain::{Job, Occasion, Result, Source, SourceTree, Task, content_id, now};
use darner_git::Snapshot;
use darner_store::Scope;
use darner_syntax::Language;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::reader::Tell;
use crate::Engine;
use crate::context::RepositoryContext;
use crate::intake::{Clears, IncomingLog, Intake};
use crate::queue::Queue;

/// No branch can have this name.
const DETACHED: &str = "a detached HEAD";

#[derive(Default, Deserialize, Serialize)]
struct Cursor {
    /// The branch, commit and saved work that were last queued.
    state: [String; 3],
    /// Those that were checked, and still exist.
    branches: BTreeSet<String>,
}

pub(super) fn read(
    engine: &Engine,
    repo: &RepositoryContext,
    source: &Source,
    on_save: bool,
    tell: Tell<'_>,
) -> Result<()> {
    let RepositoryContext {
        checkout, objects, ..
    } = repo;
    let mut cursor: Cursor =
        serde_json::from_value(engine.store.cursor(&source.id)?).unwrap_or_default();
    let files = if on_save {
        repo.snapshot()?
    } else {
        checkout.committed(objects)?
    };
    let branch = files
        .head
        .branch
        .clone()
        .unwrap_or_else(|| DETACHED.to_owned());
    for earlier in cursor.branches.clone() {
        if earlier != branch
            && checkout
                .at_commit(objects, &format!("refs/heads/{earlier}"))?
                .is_none()
        {
            let arrival = IncomingLog {
                scope: Scope {
                    source_id: source.id.clone(),
                    name: format!("{earlier}\n"),
                },
                occasion: Occasion {
                    at: now(),
                    ..Occasion::default()
                },
                clears: Clears::AllUnlisted,
                ..IncomingLog::of(darner_intake::of_failures(Vec::new()))
            };
            Intake(engine).file(repo, arrival)?;
            cursor.branches.remove(&earlier);
        }
    }
    let state = [
        branch.clone(),
        files.head.commit.clone(),
        work_in(&files, repo)?,
    ];
    if state != cursor.state {
        let commit = Some(files.head.commit.clone()).filter(|_| !files.has_uncommitted_work());
        let what = commit.as_ref().map_or("the saved files".to_owned(), |it| {
            format!("commit {}", &it[..8])
        });
        let occasion = Occasion {
            label: "A check on this machine".to_owned(),
            on_default_branch: checkout.is_default_branch(&branch),
            branch: files.head.branch,
            commit,
            at: now(),
            ..Occasion::default()
        };
        let task = Task::Check {
            source_id: source.id.clone(),
            scope: format!("{branch}\n"),
        };
        let title = format!("Check {what} on {branch}");
        engine.store.add_job(&Queue(engine).job(
            &source.repository,
            task,
            &title,
            &occasion,
            Job::CHECK_PRIORITY,
        )?)?;
        tell(format!("Queued a check of {what} on {branch}."));
        cursor.state = state;
        cursor.branches.insert(branch);
    }
    engine.store.save_cursor(&source.id, &json!(cursor))
}

/// Changes with each tracked file and each new source file. Other new files, such as a log that
/// grows, would have it checked without end.
fn work_in(files: &Snapshot, repo: &RepositoryContext) -> Result<String> {
    let tracked = repo
        .objects
        .import(&repo.checkout, &files.head.tree)?
        .paths();
    let mut versions = files.tree.versions()?;
    versions.retain(|path, _| tracked.binary_search(path).is_ok() || Language::of(path).is_some());
    Ok(content_id(
        versions.iter().flat_map(|(path, version)| [path, version]),
    ))
}
