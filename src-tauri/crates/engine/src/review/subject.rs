//! The two trees that a review is about.

use std::path::{Path, PathBuf};

use darner_domain::{
    Cancel, Error, ErrorCode, Patch, Remedy, Request, Result, Service, SourceTree, UNCOMMITTED,
};
use darner_forge::Address;
use darner_git::{Checkout, Snapshot, Tree};

use super::Reviews;
use crate::context::RepositoryContext;
use crate::input::bytes_of;
use crate::landing::Landings;
use crate::proving::no_longer_applies;
use crate::queue::Queue;

#[derive(Clone, Debug, serde::Deserialize, ts_rs::TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Reviewed {
    /// All that differs from the last commit.
    Uncommitted,
    Staged,
    /// A diff; `-` is standard input.
    Patch {
        file: PathBuf,
    },
    /// `A..B` is what B has changed since it left A, and a lone revision is that commit.
    Range {
        range: String,
    },
    /// A pull or merge request.
    Request {
        number: u32,
    },
    /// One of Darner's own.
    Candidate {
        id: String,
    },
}

pub(crate) struct Subject {
    pub(crate) title: String,
    pub(crate) base: Snapshot,
    pub(crate) head: Tree,
    pub(crate) head_commit: Option<String>,
    pub(crate) head_branch: Option<String>,
    pub(crate) request: Option<Request>,
    pub(crate) from_fork: bool,
}

impl Subject {
    pub(crate) fn uncommitted(title: String, base: Snapshot, head: Tree) -> Self {
        Self {
            title,
            base,
            head,
            head_commit: None,
            head_branch: None,
            request: None,
            from_fork: false,
        }
    }
}

impl Reviews<'_> {
    pub(super) fn subject_of(
        &self,
        folder: &Path,
        what: &Reviewed,
        cancel: &Cancel,
    ) -> Result<(RepositoryContext, Subject)> {
        let repo = match what {
            Reviewed::Candidate { id } => self.connect_to(&Queue(self).candidate_record(id)?.0)?,
            _ => self.connect(folder)?,
        };
        let RepositoryContext {
            checkout, objects, ..
        } = &repo;
        let since_the_commit = |title: &str, head| {
            Ok(Subject::uncommitted(
                title.to_owned(),
                checkout.committed(objects)?,
                head,
            ))
        };
        let subject = match what {
            Reviewed::Uncommitted => since_the_commit(UNCOMMITTED, repo.snapshot()?.tree)?,
            Reviewed::Staged => since_the_commit("Staged changes", checkout.staged(objects)?)?,
            Reviewed::Patch { file } => patch(&repo, file)?,
            Reviewed::Range { range } => self::range(&repo, range.trim())?,
            Reviewed::Request { number } => self.request(&repo, *number, cancel)?,
            Reviewed::Candidate { id } => {
                let (defect, candidate) = Queue(self).candidate_record(id)?;
                let sightings = self.store.sightings(&defect.id)?;
                let proof = candidate.proof.ok_or_else(no_longer_applies)?;
                let (tree, head) = objects.whole_change(proof.trees()).ok_or_else(|| {
                    Error::new(
                        ErrorCode::Stale,
                        "The snapshot that this patch was proven on has been cleaned up.",
                        "Prove the patch again first.",
                    )
                })?;
                let mut base = Snapshot::detached(proof.base_commit, tree);
                base.is_from_a_fork = sightings.iter().any(|it| it.occasion.from_fork);
                Subject::uncommitted(
                    format!("Candidate {}: {}", &candidate.id[..8], candidate.summary),
                    base,
                    head,
                )
            }
        };
        match subject.head == subject.base.tree {
            false => Ok((repo, subject)),
            true => Err(Error::bad_input(
                format!("There is nothing to review. {}: none.", subject.title),
                (
                    "Choose another change, such as the range main..HEAD.",
                    Remedy::ChooseChange,
                ),
            )),
        }
    }

    fn request(&self, repo: &RepositoryContext, number: u32, cancel: &Cancel) -> Result<Subject> {
        let RepositoryContext {
            checkout, objects, ..
        } = repo;
        let (hosted, remote) = Landings(self)
            .host_of(repo)
            .or_else(|error| public_host(checkout).ok_or(error))?;
        let proposed = darner_forge::proposed(&hosted, number, cancel)?;
        let fetched = |commit: &str| {
            Ok::<_, Error>(checkout.fetched(objects, commit, Some(&remote), cancel)?.0)
        };
        let (head, target) = (fetched(&proposed.head)?, fetched(&proposed.base)?);
        let fork = checkout.merge_base(objects, &target.head.commit, &head.head.commit)?;
        Ok(Subject {
            title: format!("Request {number}: {}", proposed.title),
            base: fetched(&fork)?,
            head: head.tree,
            head_branch: repo.checkout.only_branch_with(&proposed.head),
            head_commit: Some(proposed.head),
            request: Some(proposed.request),
            from_fork: proposed.from_fork,
        })
    }
}

/// In CI nothing is connected, but the remote says where the project is.
fn public_host(checkout: &Checkout) -> Option<(darner_domain::Hosted, String)> {
    let (name, url) = checkout.remotes().into_iter().next()?;
    let hosts = [
        (Service::Github, "https://api.github.com"),
        (Service::Gitlab, "https://gitlab.com/api/v4"),
    ];
    let hosted = |(service, api): (Service, &str)| {
        let address = Address {
            service,
            project: None,
            url: None,
            token_variable: None,
        };
        address.resolve(Some(&url)).ok().filter(|it| it.url == api)
    };
    Some((hosts.into_iter().find_map(hosted)?, name))
}

/// On the files as they are, or else on the last commit, as it may be what `git diff` just printed.
fn patch(repo: &RepositoryContext, file: &Path) -> Result<Subject> {
    let diff = bytes_of(file)?;
    let name = file
        .file_name()
        .filter(|it| *it != "-")
        .map_or("standard input".into(), |it| it.to_string_lossy());
    let on = |base: Snapshot| {
        let head = base
            .tree
            .patched(&darner_patch::from_diff(&diff, &base.tree)?)?;
        Ok(Subject::uncommitted(
            format!("The patch from {name}"),
            base,
            head,
        ))
    };
    let (now, committed) = (
        repo.snapshot_for(&diff)?,
        repo.checkout.committed(&repo.objects)?,
    );
    match on(committed) {
        Ok(subject) if subject.head == now.tree => Ok(subject),
        on_the_commit => {
            on(now).or_else(|refusal: Error| on_the_commit.map_err(|_: Error| refusal))
        }
    }
}

fn range(repo: &RepositoryContext, typed: &str) -> Result<Subject> {
    let commit = |revision: &str| {
        let revision = if revision.is_empty() {
            "HEAD"
        } else {
            revision
        };
        repo.checkout.commit_of(revision).ok_or_else(|| {
            Error::bad_input(
                format!("`{revision}` is no commit of this repository."),
                (
                    "Give a commit, or a range such as main..HEAD.",
                    Remedy::ChooseChange,
                ),
            )
        })
    };
    if repo.checkout.commit_of(typed).is_none() && Path::new(typed).is_file() {
        return Err(Error::bad_input(
            format!("{typed} is a file, and no range of commits."),
            ("Review it as a patch.", Remedy::ChooseChange),
        ));
    } else if !typed.contains("..") && commit(&format!("{typed}^")).is_err() {
        let first = repo.named_commit(&commit(typed)?)?;
        let nothing = first.tree.patched(&Patch {
            files: first
                .tree
                .paths()
                .into_iter()
                .map(|it| (it, None))
                .collect(),
        })?;
        let base = Snapshot {
            tree: nothing,
            ..first.clone()
        };
        return Ok(Subject {
            head_commit: Some(first.head.commit),
            ..Subject::uncommitted(format!("All the files of {typed}"), base, first.tree)
        });
    }
    let (from, to) = match typed.split_once("...").or(typed.split_once("..")) {
        Some((from, to)) => (commit(from)?, commit(to)?),
        None => commit(typed).and_then(|to| Ok((commit(&format!("{typed}^"))?, to)))?,
    };
    let base = repo.named_commit(&repo.checkout.merge_base(&repo.objects, &from, &to)?)?;
    let head = repo.named_commit(&to)?.tree;
    // A name such as HEAD moves on.
    let place = (!typed.contains(&to[..7])).then(|| format!(" ({})", &to[..8]));
    let head_branch = match typed
        .rsplit("..")
        .next()
        .unwrap_or(typed)
        .trim_start_matches('.')
    {
        "" | "HEAD" => repo.checkout.head()?.branch,
        name => repo.checkout.branch_tip(name).map(|_| name.to_owned()),
    };
    Ok(Subject {
        head_commit: Some(to),
        head_branch,
        ..Subject::uncommitted(
            format!("The changes in {typed}{}", place.unwrap_or_default()),
            base,
            head,
        )
    })
}
